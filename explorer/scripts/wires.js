// The edges of a graph whose blocks the browser has already placed.

/** @import { Diff, Snapshot } from "./types.js" */
/** @import { Item, Wire } from "./layers.js" */

import { argsOf } from "./replay.js";
import { markClass } from "./rows.js";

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
export function drawWires(canvas, diff, wires, elements) {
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
    // The edges of a switch leave close together, so their cases stand where they arrive.
    const isCrowded = siblings.length > 2 && !around;
    const at = isCrowded
      ? { x: path.x + 7, y: measure(target).top - 5 }
      : { x: x + 5, y: source.bottom + 13 };
    const text = svg("text", at);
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
    return { x, line, arrow: `M${x - 4} ${y}h8l-4 7z` };
  }
  // Into a `goto` cycle it comes from above, as other blocks may stand beside its target.
  const [side, bottom, top] = stray
    ? [loop.left - 10, y + 20, target.top - 16]
    : [loop.left + 9, loop.bottom - 9, target.top + 12];
  line += `V${bottom - 6}q0 6 -6 6H${side + 6}q-6 0 -6 -6V${top + 6}q0 -6 6 -6`;
  return stray
    ? { x, line: `${line}H${target.left + 10}v9`, arrow: `M${target.left + 6} ${top + 9}h8l-4 7z` }
    : { x, line: `${line}H${target.left - 7}`, arrow: `M${target.left - 7} ${top - 4}v8l7 -4z` };
}

/** @param {Diff} diff @param {Wire} wire @returns {{ label: string, mark: "" | "+" | "-" }} */
function describeEdge({ before, after }, { from, to }) {
  const [old, now] = [before, after].map((snapshot) => {
    const edges = snapshot.blocks[from]?.edges ?? [];
    const index = edges.findIndex(([target]) => target === to);
    const last = snapshot.model.values[snapshot.blocks[from]?.insts.at(-1) ?? -1];
    if (index < 0 || last.form.kind === "jump") return index < 0 ? null : "";
    if (last.form.name === "branch") return index === 0 ? "true" : "false";
    if (edges.at(-1)?.[0] === to) return "else";
    return caseLabel(
      snapshot,
      last.id,
      [...edges.keys()].filter((at) => edges[at][0] === to),
    );
  });
  return {
    label: now ?? old ?? "",
    mark: (old === null) === (now === null) ? "" : old === null ? "+" : "-",
  };
}

/**
 * The cases of one edge. A table counts from its lowest case, and the reader from zero.
 * @param {Snapshot} snapshot
 * @param {number} id The switch.
 * @param {number[]} indices
 */
function caseLabel(snapshot, id, indices) {
  const operands = (/** @type {number} */ of) =>
    argsOf(snapshot, of).map((it) => snapshot.model.values[it]);
  let [subject] = operands(id);
  let lowest = 0n;
  const [shifted, constant] = operands(subject.id);
  const sign = { sub: 1n, add: -1n }[subject.form.name];
  if (sign && constant.form.name === "const")
    [subject, lowest] = [shifted, sign * BigInt(constant.form.readable[0])];
  if (subject.form.name === "convert") [subject] = operands(subject.id);
  const wrap = subject.type.startsWith("i") ? BigInt.asIntN : BigInt.asUintN;
  const spelled = (/** @type {number} */ index) => wrap(64, lowest + BigInt(index));
  const starts = indices.filter((index) => !indices.includes(index - 1));
  const ends = indices.filter((index) => !indices.includes(index + 1));
  const runs = starts.map((start, at) =>
    start === ends[at] ? `${spelled(start)}` : `${spelled(start)}…${spelled(ends[at])}`,
  );
  return `${subject.label} = ${runs.join(", ")}`;
}
