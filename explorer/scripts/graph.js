// The IR as a graph. The browser sizes the blocks and layers, and then we draw the edges.

/** @import { Diff, DiffBlock, Selection } from "./types.js" */
/** @import { Flow, Region } from "./flow.js" */
/** @import { Item, Wire } from "./layers.js" */

import { counted, el } from "./dom.js";
import { blocksOf } from "./flow.js";
import { arrange } from "./layers.js";
import { drawBlockTitle, drawRow, isShown, markClass } from "./rows.js";

/** A larger graph shows only the neighbourhood of the selection. */
const WHOLE_GRAPH = 150;
const NEIGHBOURHOOD = 40;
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
    const focus =
      holding[0] ?? blocks.find(({ rows }) => rows.some((row) => row.mark)) ?? blocks[0];
    const draw = (/** @type {DiffBlock} */ block) => {
      const rows = block.rows.filter((row) => isShown(diff, row));
      const drawn = rows.map((row) =>
        drawRow(diff, row, selection, row.mark === "-" ? diff.before : diff.after),
      );
      return [drawBlockTitle(block, flow), el("div", "rows", ...drawn)];
    };
    if (shown.has(focus.id)) {
      for (const block of [...lit, ...holding])
        shown.get(block.id)?.replaceChildren(...draw(block));
    } else shown = layOut(pane, diff, flow, focus.id, draw);
    lit = new Set(holding);
    return holding.length > 0 || blocks.length > NEIGHBOURHOOD ? shown.get(focus.id) : undefined;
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
  const visible = new Set(large ? [focus] : flow.order);
  for (const id of large ? visible : []) {
    if (visible.size >= NEIGHBOURHOOD) break;
    for (const near of targetsOf(id).concat(flow.sources.get(id) ?? [])) visible.add(near);
  }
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
      element.className = `node ${markClass(block.mark)} ${panics ? "stub" : ""}`;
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

/** @param {string} tag @param {Record<string, string | number>} attributes */
function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * @param {HTMLElement} canvas
 * @param {Diff} diff
 * @param {Wire[]} wires
 * @param {Map<Item | number, HTMLElement>} elements
 */
function drawWires(canvas, diff, wires, elements) {
  const origin = canvas.getBoundingClientRect();
  const measure = (/** @type {?Element | undefined} */ element) => {
    const { x, y, width, height } = (element ?? canvas).getBoundingClientRect();
    return new DOMRect(x - origin.x, y - origin.y, width, height);
  };
  const layer = svg("svg", { width: origin.width, height: origin.height });
  for (const wire of wires) {
    const siblings = wires.filter(({ from }) => from === wire.from);
    const source = measure(elements.get(wire.from));
    const x = source.x + (source.width * (siblings.indexOf(wire) + 1)) / (siblings.length + 1);
    const floor = measure(elements.get(wire.from)?.parentElement).bottom;
    const lanes = wire.lanes.map((lane) => measure(elements.get(lane)));
    const loop = wire.loop && measure(elements.get(wire.loop));
    const target = elements.get(wire.to);
    const around = loop ?? (wire.stray ? measure(target?.parentElement?.closest(".box")) : null);
    const path = route(
      new DOMPoint(x, source.bottom),
      floor,
      lanes,
      around,
      measure(target),
      wire.stray,
    );
    const { label, mark } = describeEdge(diff, wire);
    const group = svg("g", {
      class: `${markClass(mark)} ${wire.loop || wire.stray ? "back" : ""}`,
    });
    const text = svg("text", { x: x + 5, y: source.bottom + 13 });
    text.textContent = label;
    group.append(
      svg("path", { d: path.line }),
      svg("path", { d: path.arrow, class: "arrow" }),
      text,
    );
    layer.append(group);
  }
  return layer;
}

/**
 * Goes straight down to the `floor` of its own layer and through each lane, and bends only in the
 * space between layers.
 * @param {DOMPoint} start
 * @param {number} floor
 * @param {DOMRect[]} lanes
 * @param {?DOMRect} loop The box whose side it climbs, if it goes back.
 * @param {DOMRect} target
 * @param {boolean} stray
 */
function route(start, floor, lanes, loop, target, stray) {
  let [x, y] = [start.x, floor];
  let line = `M${x} ${start.y}V${y}`;
  const bendTo = (/** @type {number} */ toX, /** @type {number} */ toY) => {
    const middle = (y + toY) / 2;
    line += `C${x} ${middle} ${toX} ${middle} ${toX} ${toY}`;
    [x, y] = [toX, toY];
  };
  for (const lane of lanes) {
    bendTo(lane.x + lane.width / 2, lane.top);
    line += `V${(y = lane.bottom)}`;
  }
  if (!loop) {
    bendTo(Math.min(Math.max(x, target.left + 24), target.right - 24), target.top - 7);
    return { line, arrow: `M${x - 4} ${y}h8l-4 7z` };
  }
  // Into a `goto` cycle it comes from above, as other blocks may stand beside its target.
  const [side, bottom, top] = stray
    ? [loop.left - 10, y + 20, target.top - 16]
    : [loop.left + 9, loop.bottom - 9, target.top + 12];
  line += `V${bottom - 6}q0 6 -6 6H${side + 6}q-6 0 -6 -6V${top + 6}q0 -6 6 -6`;
  return stray
    ? { line: `${line}H${target.left + 10}v9`, arrow: `M${target.left + 6} ${top + 9}h8l-4 7z` }
    : { line: `${line}H${target.left - 7}`, arrow: `M${target.left - 7} ${top - 4}v8l7 -4z` };
}

/** @param {Diff} diff @param {Wire} wire @returns {{ label: string, mark: "" | "+" | "-" }} */
function describeEdge({ before, after }, { from, to }) {
  const [old, now] = [before, after].map((snapshot) => {
    const edges = snapshot.blocks[from]?.edges ?? [];
    const index = edges.findIndex(([target]) => target === to);
    const last = snapshot.model.values[snapshot.blocks[from]?.insts.at(-1) ?? -1];
    if (index < 0 || last.form.kind === "jump") return index < 0 ? null : "";
    if (last.form.name === "branch") return index === 0 ? "true" : "false";
    return index === edges.length - 1 ? "else" : String(index);
  });
  return {
    label: now ?? old ?? "",
    mark: (old === null) === (now === null) ? "" : old === null ? "+" : "-",
  };
}
