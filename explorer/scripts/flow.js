// The shape of a function's control flow: its blocks in reading order, nested in their loops.
// The order depends only on the order of the edges, so it holds still from pass to pass.

/** @import { DiffBlock } from "./types.js" */

/**
 * The whole function, or a loop. A loop's first part is its header.
 * @typedef {{ header: number, parent: ?Region, depth: number, parts: (Region | number)[] }} Region
 *
 * @typedef {object} Flow
 * @property {Region} root
 * @property {number[]} order The reachable blocks, with those of each loop together.
 * @property {Map<number, Region>} regionOf The innermost region of each reachable block.
 * @property {Map<number, number[]>} sources The predecessors of each block.
 */

import { fileUnder } from "./dom.js";

/** @param {Map<number, Pick<DiffBlock, "targets">>} blocks @returns {Flow} */
export function flowOf(blocks) {
  const targetsOf = (/** @type {number} */ id) =>
    blocks.get(id)?.targets.filter((target) => blocks.has(target)) ?? [];
  const order = reversePostorder(targetsOf);
  /** @type {Map<number, number[]>} */
  const sources = new Map();
  for (const id of order) for (const target of targetsOf(id)) fileUnder(sources, target, id);
  const rank = new Map(order.map((id, at) => [id, at]));
  /** @type {Region} */
  const root = { header: -1, parent: null, depth: 0, parts: [] };
  const regionOf = new Map(order.map((id) => [id, root]));
  // A header comes before the headers inside its loop, so inner loops overwrite outer ones.
  for (const id of order) {
    let region = regionOf.get(id) ?? root;
    const body = loopBody(id, sources, rank);
    if (body) {
      region.parts.push(
        (region = { header: id, parent: region, depth: region.depth + 1, parts: [] }),
      );
      for (const member of body) regionOf.set(member, region);
    }
    region.parts.push(id);
  }
  return { root, order: blocksOf(root), regionOf, sources };
}

/** @param {Region | number} part @returns {number[]} */
export function blocksOf(part) {
  return typeof part === "number" ? [part] : part.parts.flatMap(blocksOf);
}

/** @param {(id: number) => number[]} targetsOf */
function reversePostorder(targetsOf) {
  const finished = [];
  const seen = new Set([0]);
  const path = [{ id: 0, pending: targetsOf(0) }];
  for (let top; (top = path.at(-1));) {
    const id = top.pending.pop();
    if (id === undefined) {
      finished.push(top.id);
      path.pop();
    } else if (!seen.has(id)) {
      seen.add(id);
      path.push({ id, pending: targetsOf(id) });
    }
  }
  return finished.reverse();
}

/**
 * The blocks that reach an edge back to `header` without passing it. If one of them comes before
 * the header, a `goto` enters the cycle from the side, and it is no loop.
 * @param {number} header
 * @param {Map<number, number[]>} sources
 * @param {Map<number, number>} rank
 */
function loopBody(header, sources, rank) {
  const isEarlier = (/** @type {number} */ id) => (rank.get(id) ?? 0) < (rank.get(header) ?? 0);
  const body = new Set(sources.get(header)?.filter((id) => !isEarlier(id)));
  if (body.size === 0) return null;
  for (const id of body) {
    if (isEarlier(id)) return null;
    if (id !== header) for (const source of sources.get(id) ?? []) body.add(source);
  }
  return body.add(header);
}
