// Arranges a control-flow graph in layers, after Sugiyama, with each loop as a box of layers of
// its own. An edge that skips a layer gets a lane through it, so that it crosses no block.

/** @import { Flow, Region } from "./flow.js" */

/**
 * `lanes` are the gaps that the edge passes through, from the top. An edge that closes `loop`
 * runs to the bottom of that box and up its side. One that is `stray` goes up into a `goto` cycle.
 * @typedef {{ from: number, to: number, lanes: Lane[], loop: ?Box, stray: boolean }} Wire
 * @typedef {{ kind: "lane", wire: Wire }} Lane
 * @typedef {{ kind: "box", region: Region, layers: Item[][] }} Box
 * @typedef {{ kind: "node", blocks: number[] }} GraphNode A block, or a folded loop.
 * @typedef {Lane | Box | GraphNode} Item
 */

import { blocksOf } from "./flow.js";

/**
 * @param {Flow} flow
 * @param {(block: number) => number[]} targetsOf
 * @param {(block: number) => boolean} isVisible
 * @param {(loop: Region) => boolean} isFoldedLoop
 */
export function arrange(flow, targetsOf, isVisible, isFoldedLoop) {
  /** @type {Wire[]} */
  const wires = [];

  /**
   * Lays out a part, and gives the wires that leave it, from the left.
   * @param {Region | number} part
   * @returns {{ item: Item, leaving: Wire[] }}
   */
  function place(part) {
    if (typeof part !== "number" && !(part.parent && isFoldedLoop(part))) return placeRegion(part);
    const blocks = blocksOf(part);
    const inside = new Set(typeof part === "number" ? [] : blocks);
    const targets = new Set(
      blocks.flatMap(targetsOf).filter((to) => isVisible(to) && !inside.has(to)),
    );
    const leaving = [...targets].map((to) => ({
      from: blocks[0],
      to,
      lanes: [],
      loop: null,
      stray: false,
    }));
    wires.push(...leaving);
    return { item: { kind: "node", blocks }, leaving };
  }

  /** @param {Region} region */
  function placeRegion(region) {
    const parts = region.parts.filter((part) => blocksOf(part).some(isVisible));
    const indexOf = new Map(parts.flatMap((part, at) => blocksOf(part).map((id) => [id, at])));
    const placed = parts.map((part) => ({ ...place(part), layer: 0 }));
    /** @type {Box} */
    const box = { kind: "box", region, layers: [] };
    const endOf = (/** @type {Wire} */ wire) =>
      wire.loop ? undefined : placed[indexOf.get(wire.to) ?? -1];
    placed.forEach(({ leaving, layer }, at) => {
      for (const wire of leaving) {
        if (wire.to === region.header) wire.loop = box;
        const end = endOf(wire);
        wire.stray ||= end !== undefined && placed.indexOf(end) <= at;
        if (end && !wire.stray) end.layer = Math.max(end.layer, layer + 1);
      }
    });
    /** @type {Wire[]} */
    let falling = [];
    for (let layer = 0; placed.some((each) => each.layer === layer); layer++) {
      // Each block goes where the wires into it come down, and a block with none goes last.
      const arrivals = placed.filter((each) => each.layer === layer);
      const slots = falling.map((wire) => {
        const end = endOf(wire);
        return end?.layer === layer ? end : wire;
      });
      const row = [...new Set([...slots, ...arrivals])];
      box.layers.push(row.map((slot) => ("item" in slot ? slot.item : laneFor(slot))));
      falling = row
        .flatMap((slot) => ("item" in slot ? slot.leaving : [slot]))
        .filter((wire) => !wire.stray);
    }
    return { item: box, leaving: falling.filter((wire) => wire.loop !== box) };
  }

  return { root: placeRegion(flow.root).item, wires };
}

/** @param {Wire} wire */
function laneFor(wire) {
  /** @type {Lane} */
  const lane = { kind: "lane", wire };
  wire.lanes.push(lane);
  return lane;
}
