// One search over the rewrites of all passes, the lines, the variables and the operations.

/** @import { Model } from "./types.js" */
/** @typedef {{ kind: string, text: string, where: string, words: string, names: string[], go: () => void }} Entry */

import { NOTHING, change, openPage, openRewrite, selectValue } from "./address.js";
import { all, button, byId, el, prose, remembered, reveal } from "./dom.js";
import { lineName } from "./model.js";

const MOST_RESULTS = 40;

const entriesOf = remembered((/** @type {Model} */ model) => {
  /** @type {Entry[]} */
  const entries = [];
  /**
   * @param {string} kind
   * @param {string} text
   * @param {string} where
   * @param {string[]} names What finds it exactly.
   * @param {() => void} go
   */
  const add = (kind, text, where, names, go) => {
    const words = `${kind} ${text} ${where} ${names.join(" ")}`.toLowerCase();
    entries.push({ kind, text, where, words, names, go });
  };
  const addRewrites = (/** @type {Model["rewrites"]} */ rewrites) => {
    for (const rewrite of rewrites) {
      const where = rewrite.place ? lineName(rewrite.place) : "";
      add(rewrite.run.pass, rewrite.text, where, [rewrite.rule], () =>
        openRewrite(rewrite, NOTHING),
      );
    }
  };
  const variables = new Map(model.values.toReversed().map((value) => [value.variable, value]));
  variables.delete("");
  for (const [name, value] of variables)
    add("variable", `\`${name}\``, "", [name], () => selectValue(value));
  addRewrites(model.rewrites.slice(0, model.optimized));
  // Of the copies of one callee, the first stands for all.
  const bodies = new Map(model.bodies.toReversed().map((body) => [body.unit, body]));
  for (const { id, unit, call } of [...bodies.values()].sort((a, b) => a.id - b.id)) {
    unit.text.split("\n").forEach((text, at) => {
      const number = unit.line + at;
      const names = [`${unit.file}:${number}`, ...(call ? [] : [`line ${number}`, `${number}`])];
      const go = () => change({ ...NOTHING, line: `${id}.${number}` });
      const code = `\`${text.trim().replaceAll("`", "'")}\``;
      if (text.trim()) add("source", code, names[call ? 0 : 1], names, go);
    });
  }
  for (const { id, label, form, place, born } of model.values.filter(({ place }) => place)) {
    const go = () =>
      openPage(born?.run.pass ?? "ssa", { ...NOTHING, v: id, run: born?.run.at ?? null });
    add("operation", `\`${label} = ${form.name}\``, place ? lineName(place) : "", [`v${id}`], go);
  }
  addRewrites(model.rewrites.slice(model.optimized));
  return entries;
});

/**
 * Exact names come first, then whole words, and then whatever holds the letters.
 * @param {Entry[]} entries
 * @param {string} query
 */
function bestFirst(entries, query) {
  // As an error message or `phiscope why` spells a place: with folders, and perhaps a column.
  const name = /([^/\\]+\.go:\d+)(:\d+)?:?$/.exec(query)?.[1] ?? query;
  const terms = name.toLowerCase().split(/\s+/);
  const found = entries.filter(({ words }) => terms.every((term) => words.includes(term)));
  const rankOf = (/** @type {Entry} */ { names, words }) => {
    if (names.includes(name)) return 0;
    const whole = words.split(/[^\p{L}\p{N}_]+/u);
    return terms.every((term) => whole.includes(term)) ? 1 : 2;
  };
  const ranked = found.map((entry) => ({ entry, rank: rankOf(entry) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ entry }) => entry);
}

/** @param {() => Model} model */
export function watchSearch(model) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("search"));
  const input = /** @type {HTMLInputElement} */ (byId("query"));
  const results = byId("results");
  input.addEventListener("input", () => {
    const query = input.value.trim();
    const found = query ? bestFirst(entriesOf(model()), query) : [];
    const items = found.slice(0, MOST_RESULTS).map(({ kind, text, where, go }) => {
      const pick = () => {
        dialog.close();
        go();
      };
      return button("item", pick, el("span", "chip", kind), prose(text), el("small", "", where));
    });
    items[0]?.classList.add("current");
    results.replaceChildren(
      ...(query && found.length === 0 ? [el("p", "hint", "Nothing matches.")] : items),
    );
  });
  input.addEventListener("keydown", (event) => {
    const items = all(".item", results);
    const at = items.findIndex((item) => item.matches(".current"));
    const move = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (move === undefined || at < 0) return;
    event.preventDefault();
    if (move === 0) return items[at].click();
    const next = items.at((at + move) % items.length);
    items[at].classList.remove("current");
    next?.classList.add("current");
    reveal(next);
  });
}
