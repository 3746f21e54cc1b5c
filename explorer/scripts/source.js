// The reader's own code: each expression can be clicked, shows its fate, and unfolds what was
// inlined at it.

/** @import { Body, Model, Place, Selection } from "./types.js" */
/** @import { Token } from "./highlight.js" */
/** @typedef {(body: Body, line: number) => HTMLElement[]} Margin What to put after a line. */

import { NOTHING, change } from "./address.js";
import { el, fileUnder, hit, reveal } from "./dom.js";
import { tokenLines } from "./highlight.js";
import { inlineStack, isWork, lineAt, livesAt } from "./model.js";
import { valuesAt } from "./selection.js";

/**
 * @typedef {object} DrawnBody
 * @property {HTMLElement[]} lines
 * @property {{ offset: number, element: HTMLElement }[][]} tokens
 */

/** @param {HTMLElement} pane */
export function watchSource(pane) {
  pane.addEventListener("click", (event) => {
    const picked = hit(event, "[data-place], [data-line]")?.dataset;
    if (picked) change({ ...NOTHING, at: picked.place ?? null, line: picked.line ?? null });
  });
}

/**
 * Fills `pane` with the source as the first `count` rewrites left it, and returns what shows a
 * selection in it.
 * @param {HTMLElement} pane
 * @param {Model} model
 * @param {number} count
 * @param {Margin} margin
 */
export function drawSource(pane, model, count, margin) {
  /** @type {Map<Body, DrawnBody>} */
  const drawn = new Map();
  /** @type {Map<Body, () => void>} */
  const unfold = new Map();

  /** @param {Body} body @param {HTMLElement} into */
  function drawBody(body, into) {
    if (drawn.has(body)) return;
    /** @type {DrawnBody} */
    const parts = { lines: [], tokens: [] };
    drawn.set(body, parts);
    const owners = ownersIn(body);
    const fates = new Map(body.places.map((place) => [place, fateOfPlace(place, count)]));
    /** @type {Map<number, Body[]>} */
    const inlined = new Map();
    for (const place of body.places)
      for (const copy of place.inlined) fileUnder(inlined, place.line, copy);
    tokenLines(body.unit.text).forEach((tokens, at) => {
      const number = body.unit.line + at;
      const elements = tokens.map((token) => drawToken(token, owners[token.offset], fates));
      parts.tokens.push(
        elements.map((element, index) => ({ offset: tokens[index].offset, element })),
      );
      const gutter = el("button", "number", String(number));
      gutter.dataset.line = `${body.id}.${number}`;
      parts.lines.push(
        el("div", "line", gutter, el("code", "", ...elements), ...margin(body, number)),
      );
      const share = body.unit.heat?.find(([line]) => line === number)?.[1];
      if (share) {
        gutter.title = `${(100 * share).toFixed(1)}% of the profile`;
        parts.lines[at].classList.add("hot");
        parts.lines[at].style.setProperty("--heat", `${6 + 34 * Math.sqrt(share)}%`);
      }
      into.append(parts.lines[at], ...(inlined.get(number) ?? []).map(drawInlined));
    });
  }

  /** @param {Body} body */
  function drawInlined(body) {
    const { name, file, line } = body.unit;
    const title = el("summary", "", "inlined ", el("code", "", name), ` ${file}:${line}`);
    const details = el("details", "inlined", title);
    details.addEventListener("toggle", () => drawBody(body, details));
    // An example of the tour is mostly about what it calls.
    details.toggleAttribute("open", document.querySelector(".caption") !== null);
    unfold.set(body, () => {
      details.toggleAttribute("open", true);
      drawBody(body, details);
    });
    return details;
  }

  pane.replaceChildren(
    model.bodies[0].unit.text ? "" : el("p", "hint", "This function has no source."),
  );
  if (model.bodies[0].unit.text) drawBody(model.bodies[0], pane);
  /** @type {HTMLElement[]} */
  let lit = [];
  return (
    /** @type {Selection} */ selection,
    /** @type {Pick<Place, "body" | "lo" | "hi">[]} */ spans,
  ) => {
    for (const element of lit) element.classList.remove("lit", "selected");
    lit = [];
    const { line, places } = selection;
    const opened = line ? [line.body] : places.flatMap((place) => [place.body, ...place.inlined]);
    for (const body of opened) {
      for (const call of inlineStack(body.call).reverse()) unfold.get(call.body)?.();
      unfold.get(body)?.();
    }
    for (const span of spans) lit.push(...tokensWithin(drawn.get(span.body), span));
    for (const element of lit) element.classList.add("lit");
    const body = line?.body ?? spans[0]?.body;
    const number = line?.number ?? places[0]?.line ?? (body && lineAt(body, spans[0].lo));
    const row = body && drawn.get(body)?.lines[number - body.unit.line];
    if (!row) return;
    row.classList.add("selected");
    lit.push(row);
    reveal(row);
  };
}

/** @param {DrawnBody | undefined} parts @param {Pick<Place, "body" | "lo" | "hi">} span */
function tokensWithin(parts, { body, lo, hi }) {
  const [first, last] = [lo, hi].map((offset) => lineAt(body, offset) - body.unit.line);
  const tokens = parts?.tokens.slice(first, last + 1).flat() ?? [];
  return tokens.filter(({ offset }) => lo <= offset && offset < hi).map(({ element }) => element);
}

/**
 * For each offset, the smallest expression that does work there. A statement owns only one line.
 * @param {Body} body
 */
function ownersIn(body) {
  /** @type {(Place | undefined)[]} */
  const owners = new Array(body.unit.text.length);
  const working = body.places.filter(
    (place) =>
      place.values.some((value) => isWork(value) || value.variable) || place.inlined.length > 0,
  );
  for (const place of working.sort((a, b) => b.hi - b.lo - (a.hi - a.lo))) {
    const at = place.line - body.unit.line;
    const end = body.lineStarts[at + 1] ?? owners.length;
    owners.fill(place, Math.max(place.lo, body.lineStarts[at]), Math.min(place.hi, end));
  }
  return owners;
}

/** @param {Token} token @param {Place | undefined} owner @param {Map<Place, string>} fates */
function drawToken({ text, kind }, owner, fates) {
  const element = el("span", `${kind} ${(owner && fates.get(owner)) ?? ""}`.trim(), text);
  if (owner) element.dataset.place = String(owner.id);
  return element;
}

/**
 * An expression is gone if none of its work is left, and nothing stands in for it.
 * @param {Place} place
 * @param {number} count
 */
function fateOfPlace(place, count) {
  const values = valuesAt(place).filter((value) => (value.born?.id ?? -1) < count);
  const work = values.filter(isWork);
  const left = work.filter((value) => livesAt(value, count));
  if (left.some((value) => value.form.kind === "check" && value.place === place)) return "checked";
  const isDead = (/** @type {typeof work[0]} */ value) => {
    let last = value;
    while (last.replacement && !livesAt(last, count)) last = last.replacement;
    // What became a constant was computed, if not at run time.
    return !livesAt(last, count) && !last.merge && last.form.kind !== "constant";
  };
  const discarded = work.some((value) => value.type !== "" || value.form.kind !== "check");
  return left.length === 0 && discarded && work.every(isDead) ? "gone" : "";
}
