// Rebuilds the function at any moment from its first form and the log, as `ir::Change` defines.

/** @import { Block, Model, Snapshot } from "./types.js" */

import { fileUnder } from "./dom.js";

/** The first number of a change. `explorer/src/data/log.rs` says what follows it. */
export const CHANGE = {
  create: 0,
  replace: 1,
  remove: 2,
  move: 3,
  setArg: 4,
  createBlock: 5,
  removeBlock: 6,
  markCold: 7,
  setEdge: 8,
  appendEdgeArg: 9,
};

/**
 * The function after the first `count` rewrites.
 * @param {Model} model
 * @param {number} count
 */
export function replay(model, count) {
  const blocks = model.raw.blocks.map((block) => {
    if (!block) return undefined;
    const [params, insts, edges, cold] = block;
    return { params: [...params], insts: [...insts], edges: [...edges], cold: cold === 1 };
  });
  /** @type {Snapshot} */
  const snapshot = {
    model,
    blocks,
    blockOf: new Map(),
    replaced: new Map(),
    args: new Map(),
    incoming: new Map(),
  };
  blocks.forEach((block, id) => {
    for (const value of valuesIn(block)) snapshot.blockOf.set(value, id);
  });
  for (const rewrite of model.rewrites.slice(0, count)) {
    for (const change of rewrite.changes) applyChange(snapshot, change);
  }
  blocks.forEach((block, from) => {
    for (const edge of block?.edges ?? []) fileUnder(snapshot.incoming, edge[0], [from, edge]);
  });
  return snapshot;
}

/** @param {Block | undefined} block */
export function valuesIn(block) {
  return block ? block.params.concat(block.insts) : [];
}

/**
 * What stands for a value now.
 * @param {Snapshot} snapshot
 * @param {number} id
 */
export function resolve(snapshot, id) {
  for (let next; (next = snapshot.replaced.get(id)) !== undefined;) id = next;
  return id;
}

/** @param {Snapshot} snapshot @param {number} id */
export function argsOf(snapshot, id) {
  const args = snapshot.args.get(id) ?? snapshot.model.values[id].args;
  return args.map((arg) => resolve(snapshot, arg));
}

/** @param {Snapshot} snapshot @param {number[]} change */
function applyChange(snapshot, change) {
  const [kind, id, first, second] = change;
  const block = /** @type {Block} */ (snapshot.blocks[id]);
  if (kind === CHANGE.create) insertValue(snapshot, id, first);
  else if (kind === CHANGE.remove || kind === CHANGE.replace) {
    takeValue(snapshot, id);
    if (kind === CHANGE.replace) snapshot.replaced.set(id, first);
  } else if (kind === CHANGE.move) {
    const edges = takeValue(snapshot, id);
    const to = insertValue(snapshot, id, first);
    if (edges) to.edges = edges;
  } else if (kind === CHANGE.setArg)
    snapshot.args.set(id, argsOf(snapshot, id).with(first, second));
  else if (kind === CHANGE.createBlock) {
    snapshot.blocks[id] = { params: [], insts: [], edges: [], cold: false };
  } else if (kind === CHANGE.removeBlock) snapshot.blocks[id] = undefined;
  else if (kind === CHANGE.markCold) block.cold = true;
  else if (kind === CHANGE.setEdge) block.edges[first] = change.slice(3);
  else if (kind === CHANGE.appendEdgeArg) block.edges[first] = [...block.edges[first], second];
}

/**
 * Puts a value before the value `where`, or for a negative `where` last in block `-where - 1`.
 * @param {Snapshot} snapshot
 * @param {number} id
 * @param {number} where
 */
function insertValue(snapshot, id, where) {
  const blockId = where < 0 ? -where - 1 : /** @type {number} */ (snapshot.blockOf.get(where));
  const block = /** @type {Block} */ (snapshot.blocks[blockId]);
  snapshot.blockOf.set(id, blockId);
  if (snapshot.model.values[id].form.kind === "param") block.params.push(id);
  else if (where < 0) block.insts.push(id);
  else block.insts.splice(block.insts.indexOf(where), 0, id);
  return block;
}

/**
 * Takes a value out of its block. A terminator's edges go too, and are returned.
 * @param {Snapshot} snapshot
 * @param {number} id
 */
function takeValue(snapshot, id) {
  const block = /** @type {Block} */ (snapshot.blocks[snapshot.blockOf.get(id) ?? -1]);
  const { kind } = snapshot.model.values[id].form;
  const list = kind === "param" ? block.params : block.insts;
  list.splice(list.indexOf(id), 1);
  snapshot.blockOf.delete(id);
  return kind === "jump" || kind === "branch" ? block.edges.splice(0) : null;
}
