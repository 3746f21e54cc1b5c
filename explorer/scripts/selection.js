// What the address selects, as values: one set for the source, the IR and the machine code.

/** @import { Model, Place, Rewrite, Selection, Value } from "./types.js" */

import { isWork } from "./model.js";

/** @param {Model} model @param {Record<string, string>} address @returns {Selection} */
export function selectionOf(model, { v, at, line, span, e }) {
  const [body, number] = (line ?? "-1").split(".").map(Number);
  const value = model.values[Number(v)] ?? null;
  const place = model.places[Number(at)];
  const rewrite = model.rewrites[Number(e)];
  const none = { value: null, places: [], line: null };
  if (value) return selecting({ ...none, value }, lineage(value));
  if (place) return selecting({ ...none, places: [place] }, valuesAt(place));
  if (model.bodies[body]) {
    const places = model.bodies[body].places.filter((each) => each.line === number);
    const chosen = { value: null, places, line: { body: model.bodies[body], number } };
    return selecting(chosen, places.flatMap(valuesAt));
  }
  if (span) {
    const [lo, hi] = span.split(".").map(Number);
    const inside = model.bodies[0].places.filter((each) => lo <= each.lo && each.hi <= hi);
    const places = inside.filter((each) => each.lo === lo && each.hi === hi);
    const values = inside.flatMap(valuesAt);
    if (values.some((value) => isWork(value) || value.variable))
      return selecting({ ...none, places }, values);
    // A token such as `+` computes nothing alone, so it stands for the expression that it is in.
    const around = model.bodies[0].places.filter(
      (each) => each.lo <= lo && hi <= each.hi && valuesAt(each).some(isWork),
    );
    const smallest = around.sort((a, b) => a.hi - a.lo - (b.hi - b.lo)).slice(0, 1);
    return selecting({ ...none, places: smallest }, values.concat(smallest.flatMap(valuesAt)));
  }
  if (rewrite) return selecting({ ...none, value: rewrite.subject }, lineage(rewrite.subject));
  return selecting(none, []);
}

/**
 * Everything that ever stood for an expression, and all that was inlined at it.
 * @param {Place} place
 * @returns {Value[]}
 */
export function valuesAt(place) {
  return place.values.concat(place.inlined.flatMap((body) => body.places.flatMap(valuesAt)));
}

/**
 * @param {Pick<Selection, "value" | "places" | "line">} chosen
 * @param {Value[]} values
 * @returns {Selection}
 */
function selecting(chosen, values) {
  const rewrites = [...new Set(values.flatMap((value) => value.rewrites))];
  const places = chosen.value?.place ? [chosen.value.place] : chosen.places;
  // Once a value is merged into another, that one is what is left of it.
  const family = new Set(values);
  for (const { merge } of family)
    for (const heir of merge ? lineage(merge.heir) : []) family.add(heir);
  return {
    ...chosen,
    places,
    values: family,
    rewrites: rewrites.sort((a, b) => a.id - b.id),
  };
}

/**
 * A value, what it was rewritten from, and all that it was rewritten to.
 * @param {Value} value
 */
function lineage(value) {
  let origin = value;
  while (origin.born && heirsOf(origin.born.subject).includes(origin)) origin = origin.born.subject;
  const family = new Set([origin]);
  for (const member of family) for (const heir of heirsOf(member)) family.add(heir);
  return [...family];
}

/**
 * What the rewrite of a value made for it.
 * @param {Value} value
 */
function heirsOf(value) {
  const { died, place } = value;
  if (died?.subject !== value) return [];
  const brought = new Set(place && value.form.kind === "call" ? valuesAt(place) : []);
  const isHeir = (/** @type {Value} */ made) =>
    made.place === place || made === value.replacement || brought.has(made);
  return died.created.filter((made) => made.id > value.id && isHeir(made));
}
