// A selection that outlasts an edit. Ids change with each compilation, and line numbers with each
// line inserted above, so a bookmark knows its line by the text.
//
//   near=LINE.DIGEST.FROM.LENGTH    the line counts from the function's first

/** @import { Model, Scene } from "./types.js" */
/** @import { Patch } from "./address.js" */

import { NOTHING } from "./address.js";
import { digest } from "./dom.js";
import { inlineStack, lineAt } from "./model.js";

/** @param {Scene} scene @returns {Patch} */
export function bookmarkOf({ model, address, selection: { line, places } }) {
  const [body] = model.bodies;
  const [lo, hi] = address.span?.split(".").map(Number) ?? [];
  const place = address.span ? { lo, hi } : inlineStack(places[0] ?? line?.body.call).at(-1);
  const isLine = line?.body === body;
  const number = isLine ? line.number : place && lineAt(body, place.lo);
  if (number === undefined) return { ...NOTHING, run: null };
  const at = number - body.unit.line;
  const columns = !isLine && place ? [place.lo - body.lineStarts[at], place.hi - place.lo] : [];
  const near = [at, digest(body.unit.text.split("\n")[at] ?? ""), ...columns].join(".");
  return { ...NOTHING, run: null, near, fixes: address.fixes ?? null };
}

/** What a bookmark selects now. @param {Model} model @param {string} near @returns {Patch} */
export function findBookmark({ bodies: [body] }, near) {
  const [was, wanted, from, length] = near.split(".").map(Number);
  const texts = body.unit.text.split("\n");
  const same = [...texts.keys()].filter((at) => digest(texts[at]) === wanted);
  const [at = Math.min(was, texts.length - 1)] = same.sort(
    (a, b) => Math.abs(a - was) - Math.abs(b - was),
  );
  if (same.length === 0 || !length) return { near: null, line: `0.${body.unit.line + at}` };
  const lo = body.lineStarts[at] + from;
  const place = body.places.find((it) => it.lo === lo && it.hi === lo + length);
  return place ? { near: null, at: place.id } : { near: null, span: `${lo}.${lo + length}` };
}
