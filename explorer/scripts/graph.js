// The IR as a graph. The browser sizes the blocks and layers, and `wires.js` then draws the edges.

/** @import { Diff, DiffBlock, Selection } from "./types.js" */
/** @import { Flow, Region } from "./flow.js" */
/** @import { Item } from "./layers.js" */

import { counted, el } from "./dom.js";
import { blocksOf } from "./flow.js";
import { arrange } from "./layers.js";
import { drawBlockTitle, drawRow, isShown, markClass } from "./rows.js";
import { drawWires } from "./wires.js";

/** A larger graph shows only the neighbourhood of the selection. */
const WHOLE_GRAPH = 150;
const ABOVE = 6;
const BELOW = 14;
/** More unchanged phis than this share one row. */
const MOST_PHIS = 4;
/** A wide graph shrinks to fit, but stays readable. */
const SMALLEST_SCALE = 0.8;

/**
 * Fills `pane`, and returns what shows a selection in it.
 * @param {HTMLElement} pane
 * @param {Diff} diff
 * @param {Flow} flow
 */
export function drawGraph(pane, diff, flow) {
  const blocks = flow.order.flatMap((id) => diff.blocks.get(id) ?? []);
  /** @type {Map<number, HTMLElement>} */
  let shown = new Map();
  /** @type {Set<DiffBlock>} */
  let lit = new Set();
  return (/** @type {Selection} */ selection) => {
    const holding = blocks.filter(({ rows }) =>
      rows.some(({ value }) => selection.values.has(value)),
    );
    const isChanged = (/** @type {DiffBlock} */ { rows }) =>
      rows.some(({ mark }) => mark && mark !== "!");
    const focus = holding.find(isChanged) ?? holding[0] ?? blocks.find(isChanged) ?? blocks[0];
    const draw = (/** @type {DiffBlock} */ block) => [
      drawBlockTitle(block, flow),
      drawNodeRows(diff, block, selection),
    ];
    if (shown.has(focus.id)) {
      for (const block of [...lit, ...holding])
        shown.get(block.id)?.replaceChildren(...draw(block));
    } else shown = layOut(pane, diff, flow, focus.id, draw);
    lit = new Set(holding);
    return holding.length > 0 || blocks.length > BELOW ? shown.get(focus.id) : undefined;
  };
}

/**
 * @param {HTMLElement} pane
 * @param {Diff} diff
 * @param {Flow} flow
 * @param {number} focus
 * @param {(block: DiffBlock) => HTMLElement[]} draw
 */
function layOut(pane, diff, flow, focus, draw) {
  const targetsOf = (/** @type {number} */ id) => diff.blocks.get(id)?.targets ?? [];
  const large = flow.order.length > WHOLE_GRAPH;
  const sourcesOf = (/** @type {number} */ id) => flow.sources.get(id) ?? [];
  const visible = new Set(
    large ? [...reach(focus, sourcesOf, ABOVE), ...reach(focus, targetsOf, BELOW)] : flow.order,
  );
  const isFoldedLoop = (/** @type {Region} */ loop) => large && !blocksOf(loop).includes(focus);
  const isVisible = (/** @type {number} */ id) => visible.has(id) && diff.blocks.has(id);
  const { root, wires } = arrange(
    flow,
    (id) => targetsOf(id).concat(drawableCuts(diff, flow, id)),
    isVisible,
    isFoldedLoop,
  );

  /** @type {Map<Item | number, HTMLElement>} */
  const elements = new Map();
  /** @type {Map<number, HTMLElement>} */
  const shown = new Map();
  /** @param {Item} item @returns {HTMLElement} */
  const build = (item) => {
    const element = el("div", item.kind);
    elements.set(item, element);
    if (item.kind === "box") {
      element.classList.toggle("loop", item.region.parent !== null);
      element.append(...item.layers.map((layer) => el("div", "layer", ...layer.map(build))));
    } else if (item.kind === "node") {
      for (const id of item.blocks) elements.set(id, element);
      const block = /** @type {DiffBlock} */ (diff.blocks.get(item.blocks[0]));
      const panics = block.rows.at(-1)?.value.form.kind === "panic";
      element.className = `node ${markClass(block.mark)} ${panics ? "stub" : ""} ${block.isReached ? "" : "unreachable"}`;
      if (item.blocks.length > 1) element.append(foldedLoop(item.blocks));
      else {
        element.dataset.id = String(block.id);
        element.append(...draw(block));
        shown.set(block.id, element);
      }
    }
    return element;
  };
  const canvas = el("div", "graph", build(root));
  const hint = `${counted(flow.order.length, "block")} in all. These are the nearest to the selection: click a block's name to move on.`;
  pane.replaceChildren(large ? el("p", "hint", hint) : "", canvas);
  canvas.prepend(drawWires(canvas, diff, wires, elements));
  const scale = Math.max(SMALLEST_SCALE, pane.clientWidth / canvas.offsetWidth);
  const slack = (/** @type {number} */ size) => `${size * (scale - 1)}px`;
  const margin = `0 ${slack(canvas.offsetWidth)} ${slack(canvas.offsetHeight)} 0`;
  if (scale < 1) Object.assign(canvas.style, { scale, margin });
  return shown;
}

/**
 * The blocks that are fewest steps from `start`.
 * @param {number} start
 * @param {(id: number) => number[]} next
 * @param {number} count
 */
function reach(start, next, count) {
  const found = new Set([start]);
  for (const id of found)
    for (const near of next(id).slice(0, 3)) if (found.size < count) found.add(near);
  return found;
}

/** @param {Diff} diff @param {DiffBlock} block @param {Selection} selection */
function drawNodeRows(diff, block, selection) {
  const quiet = block.rows.filter(
    ({ value, mark }) => block.id > 0 && value.form.kind === "param" && !mark,
  );
  const hidden = new Set(quiet.length > MOST_PHIS ? quiet : []);
  const lit = quiet.some(({ value }) => selection.values.has(value)) ? "selected" : "";
  const rows = block.rows.filter((row) => isShown(diff, row) && !hidden.has(row));
  const drawn = rows.map((row) =>
    drawRow(diff, row, selection, row.mark === "-" ? diff.before : diff.after),
  );
  return el(
    "div",
    "rows",
    hidden.size > 0 && el("div", `row phis ${lit}`, `⋯ ${hidden.size} phis`),
    ...drawn,
  );
}

/**
 * The lost edges of a block that can be drawn downward, without entering a loop from the side.
 * @param {Diff} diff
 * @param {Flow} flow
 * @param {number} from
 */
function drawableCuts(diff, flow, from) {
  return (diff.blocks.get(from)?.cut ?? []).filter((to) => {
    const region = flow.regionOf.get(to);
    const outer = region?.header === to ? region.parent : region;
    return (
      outer && blocksOf(outer).includes(from) && flow.order.indexOf(to) > flow.order.indexOf(from)
    );
  });
}

/** @param {number[]} blocks */
function foldedLoop(blocks) {
  const link = el(
    "a",
    "target folded",
    `A loop of ${counted(blocks.length, "block")} at b${blocks[0]}`,
  );
  link.dataset.block = String(blocks[0]);
  return link;
}
