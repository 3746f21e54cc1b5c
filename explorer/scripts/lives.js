// Register allocation: a column for each register and stack slot, and a bar for each value's life.

/** @import { Model, Scene, Snapshot } from "./types.js" */
/** @import { DumpLine } from "./dumps.js" */

import { el, prose, withTip } from "./dom.js";
import { plainText, spellUse } from "./print.js";
import { replay } from "./replay.js";
import { READABLE } from "./tiles.js";

/** A long bar repeats its name after this many rows. */
const NAMED_EVERY = 12;
const PART_NAMES = {
  slice: ["data", "len", "cap"],
  string: ["data", "len"],
  iface: ["type", "data"],
};

/** @param {Model} model @returns {DumpLine[]} */
export function lifeLines(model) {
  const { finish, homes, lives } = model.raw;
  const snapshot = replay(model, model.rewrites.length);
  /** @type {(typeof lives)[]} */
  const alive = finish.map(() => []);
  for (const life of lives) for (let row = life[3]; row < life[4]; row++) alive[row].push(life);
  return finish.map(([text, id], row) => {
    const draw = (/** @type {Scene} */ { selection }) => {
      const bars = alive[row].map(([held, part, home, first, end]) => {
        const name = nameOf(snapshot, held, part);
        const lit = selection.values.has(model.values[held]) ? "lit" : "";
        const ends = `${row === first ? "first" : ""} ${row === end - 1 ? "last" : ""}`;
        const kind = homes[home].startsWith("[") ? "spilled" : "";
        const bar = el("a", `life ${kind} ${ends} ${lit}`, (row - first) % NAMED_EVERY ? "" : name);
        bar.style.gridColumn = String(home + 1);
        bar.dataset.value = String(held);
        return withTip(bar, `\`${name}\` is in \`${homes[home]}\``);
      });
      const code = withTip(
        el("code", "", text.split("  ; ")[0].trim()),
        text.split("  ; ")[1] ?? "",
      );
      return [code, el("span", "homes", ...bars)];
    };
    return {
      value: model.values[id],
      values: alive[row].map(([held]) => model.values[held]),
      draw,
    };
  });
}

/**
 * What stands above the bars: each spill with its cause, and the names of the columns.
 * @param {HTMLElement} pane
 * @param {Model} model
 */
export function drawLifeHeading(pane, model) {
  const { homes, spills, strings } = model.raw;
  const snapshot = replay(model, model.rewrites.length);
  pane.style.setProperty("--homes", String(homes.length));
  const items = spills.map(([id, part, cause]) => {
    const link = el("a", "", el("code", "", nameOf(snapshot, id, part)));
    link.dataset.value = String(id);
    return el("li", "", link, prose(` waits on the stack ${strings[cause]}.`));
  });
  const names = el("span", "homes", ...homes.map((home) => el("b", "", home.replace("rsp", "sp"))));
  return [
    items.length > 0 ? el("ul", "spills", ...items) : "",
    el("div", "row columns regalloc", el("code", "", "Before finishing"), names),
  ];
}

/** @param {Snapshot} snapshot @param {number} id @param {number} part */
function nameOf(snapshot, id, part) {
  const { type } = snapshot.model.values[id];
  const name = plainText(spellUse(snapshot, id, READABLE));
  const word = Reflect.get(PART_NAMES, type)?.[part] ?? (part > 0 ? part : null);
  return word === null ? name : `${name}.${word}`;
}
