// The stages that are lists of lines: tokens, the syntax tree, and those of the backend.

/** @import { Model, Place, RawCode, Scene, Value } from "./types.js" */

/**
 * A line of a dump stands for a value, or for a span of the function's own text.
 * @typedef {object} DumpLine
 * @property {(scene: Scene) => HTMLElement[]} draw
 * @property {Value} [value]
 * @property {Value[]} [values] All that it shows, if it shows several.
 * @property {[number, number]} [span]
 */

import { loaded } from "./address.js";
import { besideLines, drawBesideHeading } from "./beside.js";
import { el, withTip } from "./dom.js";
import { drawNow, drawSoon } from "./lazy.js";
import { drawLifeHeading, lifeLines } from "./lives.js";
import { inlineStack, lineName } from "./model.js";
import { tileLines } from "./tiles.js";

/** The lines of each page or view, and what stands above them.
 * @type {Record<string, [(model: Model) => DumpLine[], ((pane: HTMLElement, model: Model) => (Node | string)[])?]>}
 */
export const DUMPS = {
  tokens: [syntaxLines],
  ast: [syntaxLines],
  clif: [(model) => textLines(model, "clif")],
  isel: [tileLines],
  regalloc: [lifeLines, drawLifeHeading],
  finish: [(model) => textLines(model, "finish")],
  asm: [codeLines],
  beside: [besideLines, drawBesideHeading],
};

const SECTION_LINES = 20;
const SECTIONS_ON_SCREEN = 3;

/**
 * Fills `pane`, and returns what shows a selection in it.
 * @param {HTMLElement} pane
 * @param {Model} model
 * @param {string} page
 */
export function drawDump(pane, model, page) {
  const [linesOf, drawHeading] = DUMPS[page];
  const lines = linesOf(model);
  const sections = Array.from({ length: Math.ceil(lines.length / SECTION_LINES) }, (_, at) => {
    const element = el("section", `block dump ${page}`);
    const own = lines.slice(at * SECTION_LINES, (at + 1) * SECTION_LINES);
    element.style.setProperty("--rows", String(own.length));
    return { element, own, lit: true };
  });
  const absent = lines.length === 0 ? el("p", "hint", "This function has no such stage.") : "";
  pane.replaceChildren(
    absent,
    ...(drawHeading?.(pane, model) ?? []),
    ...sections.map(({ element }) => element),
  );

  return (/** @type {Scene} */ scene) => {
    const spans = selectedSpans(scene).filter(({ body }) => !body.call);
    const isChosen = (/** @type {DumpLine} */ { value, values = [], span }) =>
      span
        ? spans.some(({ lo, hi }) => lo <= span[0] && span[1] <= hi)
        : [value, ...values].some((it) => it && scene.selection.values.has(it));
    for (const section of sections) {
      const lit = section.own.some(isChosen);
      const draw = () =>
        section.element.replaceChildren(
          ...section.own.map((line) => drawLine(line, isChosen(line), scene)),
        );
      if (lit || section.lit) drawSoon(section.element, draw);
      section.lit = lit;
    }
    const focus = sections.find(({ lit }) => lit);
    const from = Math.max(0, focus ? sections.indexOf(focus) - 1 : 0);
    for (const { element } of sections.slice(from, from + SECTIONS_ON_SCREEN)) drawNow(element);
    return focus?.element;
  };
}

/**
 * The stretches of source that are selected.
 * @param {Scene} scene
 * @returns {Pick<Place, "body" | "lo" | "hi">[]}
 */
export function selectedSpans({ model, address, selection: { line, places } }) {
  if (address.span) {
    const [lo, hi] = address.span.split(".").map(Number);
    return [{ body: model.bodies[0], lo, hi }];
  }
  if (!line) return places.flatMap(inlineStack);
  const { lineStarts, unit } = line.body;
  const at = line.number - unit.line;
  return [
    { body: line.body, lo: lineStarts[at], hi: (lineStarts[at + 1] ?? unit.text.length + 1) - 1 },
  ];
}

/** @param {DumpLine} line @param {boolean} chosen @param {Scene} scene */
function drawLine({ draw, value, span }, chosen, scene) {
  const row = el("div", `row ${chosen ? "selected" : ""}`, ...draw(scene));
  if (value) row.dataset.value = String(value.id);
  if (span) row.dataset.span = span.join(".");
  return row;
}

/** @returns {DumpLine[]} */
function syntaxLines() {
  return (loaded().syntax ?? []).map(([kind, text, depth, lo, hi]) => {
    const draw = () => {
      const indent = el("span", "indent");
      indent.style.setProperty("--depth", String(depth));
      return [indent, el("span", "kind", kind), el("code", "", text)];
    };
    return { draw, span: [lo, hi] };
  });
}

/** @param {Model} model @param {"clif" | "finish"} page @returns {DumpLine[]} */
function textLines(model, page) {
  return model.raw[page].map(([text, id]) => {
    const value = model.values[id];
    return {
      value,
      draw: () => [
        el("code", /^(block|function|})/.test(text) ? "label" : "", text),
        origin(value),
      ],
    };
  });
}

/** @param {Model} model @returns {DumpLine[]} */
function codeLines(model) {
  const jumps = model.raw.code.flatMap(([from, , text]) => {
    const [, to] = /^(?:j\w+|\.case) +(0x[\da-f]+|\d+)$/.exec(text) ?? [];
    return to ? [{ from, to: Number(to) }] : [];
  });
  const landings = new Set(jumps.map(({ to }) => to));
  const backward = new Map(
    jumps.filter(({ from, to }) => to <= from).map(({ from, to }) => [to, from]),
  );
  const lastReturn = model.raw.code.findLast(([, , text]) => text === "ret")?.[0] ?? Infinity;
  // What stands after the last return runs rarely, and jumps back without being a loop.
  const loops = [...backward].filter(([, end]) => end < lastReturn);
  return model.raw.code.map((inst) => {
    const [offset, bytes, , id] = inst;
    const value = model.values[id];
    const draw = () => {
      const address = el(
        "span",
        `offset ${landings.has(offset) ? "landing" : ""}`,
        offset.toString(16).padStart(4, "0"),
      );
      const depth = loops.filter(([start, end]) => start <= offset && offset <= end).length;
      const bars = withTip(
        el("span", "loops"),
        depth > 0 ? "A later instruction jumps back over this one." : "",
      );
      bars.style.setProperty("--depth", String(depth));
      return [
        address,
        el("span", "bytes", bytes),
        bars,
        drawInstruction(model, inst),
        origin(value, true),
      ];
    };
    return { value, draw };
  });
}

/** @param {Model} model @param {RawCode} inst */
export function drawInstruction(model, [, , text, id, about]) {
  const [mnemonic, ...operands] = text.split(/ +/);
  const name = withTip(el("span", "mnemonic", mnemonic), model.raw.strings[about] ?? "");
  name.tabIndex = 0;
  const element = el("code", "", name, " ", operands.join(" "));
  if (id >= 0) element.dataset.value = String(id);
  return element;
}

/** @param {Value | undefined} value */
export function origin(value, quoted = false) {
  const place = value?.place;
  if (!place) return el("span", "where");
  const text =
    quoted &&
    place.body.unit.text.slice(place.lo, Math.min(place.hi, place.lo + 80)).split("\n")[0];
  return el(
    "span",
    "origin",
    text && el("span", "quote", text),
    el("span", "where", lineName(place).replace("line ", "")),
  );
}
