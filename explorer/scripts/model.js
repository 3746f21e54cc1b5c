// Unpacks a function's data, and indexes it: what happened to each value, and what each
// expression became.

/** @import { Body, Model, Place, RawEvent, RawFunction, Rewrite, Run, Value } from "./types.js" */

import { CHANGE } from "./replay.js";

/** @param {RawFunction} raw @returns {Model} */
export function unpack(raw) {
  const { bodies, places } = unpackSource(raw);
  const values = unpackValues(raw, places);
  /** @type {Model} */
  const model = { raw, bodies, places, values, runs: [], rewrites: [], optimized: 0 };
  const busy = new Map(raw.runs);
  raw.pipeline.forEach((pass, at) => {
    const round = model.runs.filter((run) => run.pass === pass).length + 1;
    const [role, cleansUp, events] = busy.get(at) ?? ["", false, []];
    const run = { at, pass, role, cleansUp, round, first: model.rewrites.length, end: 0 };
    for (const event of events) model.rewrites.push(unpackEvent(model, run, event));
    run.end = model.rewrites.length;
    if (pass !== "lower") model.optimized = run.end;
    model.runs.push(run);
  });
  for (const [id, heir, number] of raw.merges) {
    const [value, rewrite] = [values[id], model.rewrites[number]];
    value.merge = { heir: values[heir], rewrite };
    if (!value.rewrites.includes(rewrite)) value.rewrites.push(rewrite);
  }
  return model;
}

/** @param {Body} body @param {number} offset */
export function lineAt(body, offset) {
  let [low, high] = [0, body.lineStarts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (body.lineStarts[middle] <= offset) low = middle;
    else high = middle;
  }
  return body.unit.line + low;
}

/**
 * A line as a reader would name it. Lines of callees carry their file.
 * @param {Place} place
 */
export function lineName({ body, line }) {
  return body.call ? `${body.unit.file}:${line}` : `line ${line}`;
}

/**
 * A place, then the calls that it was inlined through.
 * @param {?Place} place
 */
export function inlineStack(place) {
  const stack = [];
  for (let at = place; at; at = at.body.call) stack.push(at);
  return stack;
}

/**
 * Constants, phis and jumps cost next to nothing, so counts leave them out.
 * @param {Value} value
 */
export function isWork({ form }) {
  return form.kind !== "constant" && form.kind !== "param" && form.kind !== "jump";
}

/**
 * Whether a value is there after the first `count` rewrites.
 * @param {Value} value
 * @param {number} count
 */
export function livesAt({ born, died }, count) {
  return (!born || born.id < count) && (!died || died.id >= count);
}

/** @param {Rewrite} rewrite */
export function signOf({ refused, created, removed }) {
  if (refused) return "!";
  if (created.length === 0) return removed.length > 0 ? "-" : "~";
  return created.some((value) => value.place?.body.call === removed[0]?.place) ? "+" : "~";
}

/** @param {RawFunction} raw */
function unpackSource(raw) {
  /** @type {Body[]} */
  const bodies = raw.bodies.map(([index], id) => {
    const unit = raw.units[index];
    const lineStarts = [0, ...[...unit.text.matchAll(/\n/g)].map((match) => match.index + 1)];
    return { id, unit, call: null, lineStarts, places: [] };
  });
  /** @type {Place[]} */
  const places = raw.places.map(([index, lo, hi, point], id) => {
    const body = bodies[index];
    return { id, body, lo, hi, point, line: lineAt(body, point), values: [], inlined: [] };
  });
  for (const place of places) place.body.places.push(place);
  for (const body of bodies) {
    body.call = places[raw.bodies[body.id][1]] ?? null;
    body.call?.inlined.push(body);
  }
  return { bodies, places };
}

/** @param {RawFunction} raw @param {Place[]} places @returns {Value[]} */
function unpackValues(raw, places) {
  const { strings } = raw;
  const forms = raw.forms.map(([name, kind, about, readable, exact]) => {
    return { name: strings[name], kind, about: strings[about], readable, exact };
  });
  const holders = new Uint32Array(strings.length);
  for (const [, , , name] of raw.values) holders[name] += 1;
  return raw.values.map(([form, type, place, name, declared, ...args], id) => {
    const variable = strings[name] ?? "";
    // The function's parameters all have the position of its name.
    const isDeclared = declared >= 0 && raw.blocks[0][0].includes(id);
    /** @type {Value} */
    const value = {
      ...{ id, form: forms[form], type: strings[type] ?? "", args, variable },
      label: variable ? (holders[name] > 1 ? `${variable}.${id}` : variable) : `v${id}`,
      place: places[isDeclared ? declared : place] ?? places[declared] ?? null,
      ...{ born: null, died: null, replacement: null, merge: null, rewrites: [] },
    };
    for (const at of new Set([place, declared])) places[at]?.values.push(value);
    return value;
  });
}

/** @param {Model} model @param {Run} run @param {RawEvent} event */
function unpackEvent(model, run, [refused, subject, place, text, rule, notes, causes, changes]) {
  const { values, raw } = model;
  const sentence = (/** @type {number[]} */ pieces) =>
    pieces.map((at) => raw.strings[at]).join("`");
  /** @type {Rewrite} */
  const rewrite = {
    id: model.rewrites.length,
    run,
    refused: refused === 1,
    subject: values[subject],
    place: model.places[place] ?? values[subject].place,
    text: sentence(text),
    rule: raw.strings[rule] ?? "",
    notes: notes.map(([note, value]) => ({ text: sentence(note), value: values[value] ?? null })),
    causes: causes.map((cause) => values[cause]),
    changes,
    created: [],
    removed: [],
    moved: [],
    edited: [],
  };
  for (const change of changes) noteChange(values, rewrite, change);
  // Moving a terminator splits or joins blocks. What goes along with it runs when it always did.
  if (rewrite.moved.some(isTerminator)) rewrite.moved = [];
  // To mend SSA form, a rewrite may add phis and change operands far from what it is about.
  const made = rewrite.created.filter(({ form }) => form.kind !== "param");
  for (const value of [rewrite.subject].concat(made, rewrite.removed, rewrite.moved)) {
    if (value.rewrites.at(-1) !== rewrite) value.rewrites.push(rewrite);
  }
  return rewrite;
}

/** @param {Value} value */
export function isTerminator({ form }) {
  return ["jump", "branch", "return", "panic"].includes(form.kind);
}

/** @param {Value[]} values @param {Rewrite} rewrite @param {number[]} change */
function noteChange(values, rewrite, [kind, id, other]) {
  const value = values[id];
  if (kind === CHANGE.create) {
    value.born = rewrite;
    rewrite.created.push(value);
  } else if (kind === CHANGE.remove || kind === CHANGE.replace) {
    value.died = rewrite;
    value.replacement = values[other] ?? null;
    rewrite.removed.push(value);
  } else if (kind === CHANGE.move) rewrite.moved.push(value);
  else if (kind === CHANGE.setArg) rewrite.edited.push(value);
}
