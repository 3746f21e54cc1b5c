// The function before and after some rewrites, as one list of rows. The marks come from the log.

/** @import { Diff, DiffBlock, Mark, Model, Rewrite, Row } from "./types.js" */

import { plainText, spell } from "./print.js";
import { CHANGE, replay, valuesIn } from "./replay.js";

/** @param {Model} model @param {number} first @param {number} end @param {boolean} exact */
export function diffOf(model, first, end, exact) {
  const before = replay(model, first);
  const after = first === end ? before : replay(model, end);
  /** @type {Diff} */
  const diff = { before, after, exact, blocks: new Map(), marked: new Set() };
  const touches = touchedBy(diff, model.rewrites.slice(first, end));
  for (let id = 0; id < after.blocks.length; id++) {
    const [old, now] = [before.blocks[id], after.blocks[id]];
    if (!old && !now) continue;
    const rows = mergeRows(diff, id, touches);
    const kept = new Set(now?.edges.map(([target]) => target));
    const dropped = [...new Set(old?.edges.map(([target]) => target))].filter(
      (to) => !kept.has(to),
    );
    // An old edge between two blocks that still run would hide the loops that there are now.
    const toGhost = (/** @type {number} */ to) => !now || !after.incoming.has(to);
    const targets = [...kept, ...dropped.filter(toGhost)];
    const cut = dropped.filter((to) => !toGhost(to));
    const mark = old && now ? "" : now ? "+" : "-";
    diff.blocks.set(id, {
      id,
      mark,
      rows,
      targets,
      cut,
      isReached: id === 0 || after.incoming.has(id),
      cold: Boolean((now ?? old)?.cold),
    });
    for (const { value, mark, rewrite } of rows) {
      if (mark && (value.form.kind !== "plumbing" || rewrite?.subject === value))
        diff.marked.add(value.id);
    }
  }
  return diff;
}

/** @typedef {Map<number, { how: "moved" | "edited" | "kept", rewrite: Rewrite }>} Touches */

/**
 * What was done to the values that are there both before and after.
 * @param {Diff} diff
 * @param {Rewrite[]} rewrites
 */
function touchedBy({ after }, rewrites) {
  /** @type {Touches} */
  const touches = new Map();
  for (const rewrite of rewrites) {
    if (rewrite.refused) touches.set(rewrite.subject.id, { how: "kept", rewrite });
    for (const { id } of rewrite.edited) touches.set(id, { how: "edited", rewrite });
    for (const { id } of rewrite.moved) touches.set(id, { how: "moved", rewrite });
    for (const [kind, block] of rewrite.changes) {
      const setsEdge = kind === CHANGE.setEdge || kind === CHANGE.appendEdgeArg;
      const terminator = setsEdge ? after.blocks[block]?.insts.at(-1) : undefined;
      if (terminator !== undefined) touches.set(terminator, { how: "edited", rewrite });
    }
  }
  return touches;
}

/**
 * A block's rows now, with those that left it put back where they were.
 * @param {Diff} diff
 * @param {number} block
 * @param {Touches} touches
 */
function mergeRows(diff, block, touches) {
  const { before, after } = diff;
  const old = valuesIn(before.blocks[block]);
  const stays = (/** @type {number} */ id) => after.blockOf.get(id) === block;
  /** @type {Row[]} */
  const rows = [];
  let next = 0;
  const addLeavers = () => {
    for (; next < old.length && !stays(old[next]); next++) {
      const value = after.model.values[old[next]];
      const [to, touch] = [after.blockOf.get(value.id), touches.get(value.id)];
      if (to === undefined) rows.push({ value, mark: "-", rewrite: value.died, note: "" });
      else if (touch?.how === "moved") {
        rows.push({ value, mark: "-", rewrite: touch.rewrite, note: `moved to b${to}` });
      }
    }
  };
  for (const id of valuesIn(after.blocks[block])) {
    addLeavers();
    rows.push(presentRow(diff, id, touches));
    if (before.blockOf.get(id) === block) next++;
  }
  addLeavers();
  return rows;
}

/** @param {Diff} diff @param {number} id @param {Touches} touches @returns {Row} */
function presentRow(diff, id, touches) {
  const value = diff.after.model.values[id];
  const from = diff.before.blockOf.get(id);
  if (from === undefined) return { value, mark: "+", rewrite: value.born, note: "" };
  const { how, rewrite = null } = touches.get(id) ?? {};
  if (how === "moved") return { value, mark: "~", rewrite, note: `moved from b${from}` };
  if (how === "kept") return { value, mark: "!", rewrite, note: "" };
  const shows = (/** @type {Diff["after"]} */ snapshot) => plainText(spell(snapshot, value, diff));
  const edited = how === "edited" && shows(diff.before) !== shows(diff.after);
  return { value, mark: edited ? "~" : "", rewrite: edited ? rewrite : null, note: "" };
}
