// Spells one instruction, as Go would or as the IR's text form does.

/** @import { Diff, Pattern, Snapshot, Value } from "./types.js" */

/**
 * Plain text, an operation with its definition, a value, or a block.
 * @typedef {{ text: string, about?: string, value?: Value, block?: number }} Piece
 * @typedef {Pick<Diff, "exact" | "marked">} Manner
 */

import { argsOf, resolve } from "./replay.js";

const DEEPEST_NESTING = 3;
/** A phi with more edges than this lists only the different values that it can take. */
const MOST_NAMED_EDGES = 2;

/** @param {Snapshot} snapshot @param {Value} value @param {Manner} manner @returns {Piece[]} */
export function spell(snapshot, value, manner) {
  const name = { text: manner.exact ? `v${value.id}` : value.label, value };
  const { form, type } = value;
  if (form.kind === "param") return [name, ...spellParam(snapshot, value, manner)];
  const pattern = manner.exact ? form.exact : form.readable;
  const operation = fill(pattern, snapshot, value, manner, 0);
  const result = type ? [name, { text: manner.exact ? `: ${type} = ` : " = " }] : [];
  return [...result, ...operation, ...spellEdges(snapshot, value, manner)];
}

/** @param {Piece[]} pieces */
export function plainText(pieces) {
  return pieces.map((piece) => piece.text).join("");
}

/**
 * Whether the readable IR writes a value out where it is used, and gives it no row.
 * @param {Value} value
 * @param {Manner} manner
 */
export function isFolded({ id, form, variable }, { exact, marked }) {
  if (exact) return false;
  return form.kind === "constant" || (form.kind === "plumbing" && !variable && !marked.has(id));
}

/** @param {Snapshot} snapshot @param {number} id @param {Manner} manner @returns {Piece[]} */
export function spellUse(snapshot, id, manner, depth = 0) {
  const value = snapshot.model.values[resolve(snapshot, id)];
  if (!isFolded(value, manner) || (depth >= DEEPEST_NESTING && value.args.length > 0)) {
    return [{ text: manner.exact ? `v${value.id}` : value.label, value }];
  }
  const pieces = fill(value.form.readable, snapshot, value, manner, depth + 1);
  return pieces.map((piece) => ({ value, ...piece }));
}

/**
 * @param {Pattern} pattern
 * @param {Snapshot} snapshot
 * @param {Value} value
 * @param {Manner} manner
 * @param {number} depth
 */
function fill(pattern, snapshot, value, manner, depth) {
  const args = argsOf(snapshot, value.id);
  /** @type {Piece[]} */
  const pieces = [];
  for (const part of pattern) {
    if (typeof part === "string") {
      // `xs.data[i]` is `xs[i]`.
      if (part === "[" && pieces.at(-1)?.text === ".data") pieces.pop();
      pieces.push({ text: part, about: value.form.about });
      continue;
    }
    const operands = part < 0 ? args.slice(-part - 1) : [args[part]];
    const spelled = commas(operands.map((arg) => spellUse(snapshot, arg, manner, depth)));
    // `*&x` is `x`, and `&(&x).f` is `&x.f`.
    const sigil = pieces.length === 1 && spelled[0]?.text === "&" ? pieces[0].text : "";
    if (sigil === "*" || sigil === "&") spelled.shift();
    if (sigil === "*") pieces.pop();
    pieces.push(...spelled);
  }
  return pieces;
}

/** @param {Snapshot} snapshot @param {Value} value @param {Manner} manner @returns {Piece[]} */
function spellParam(snapshot, value, manner) {
  const block = snapshot.blockOf.get(value.id) ?? 0;
  if (manner.exact) return [{ text: `: ${value.type}`, about: value.form.about }];
  if (block === 0) return [{ text: " = parameter", about: "What the caller passed." }];
  const index = snapshot.blocks[block]?.params.indexOf(value.id) ?? 0;
  const edges = (snapshot.incoming.get(block) ?? []).filter(([, edge]) => index + 1 < edge.length);
  const passed = edges.map(([, edge]) => resolve(snapshot, edge[index + 1]));
  const inputs =
    edges.length > MOST_NAMED_EDGES
      ? [...new Set(passed)].map((id) => spellUse(snapshot, id, manner))
      : edges.map(([from], at) => [
          ...spellUse(snapshot, passed[at], manner),
          { text: " from " },
          blockName(from),
        ]);
  return [
    { text: " = " },
    { text: "φ(", about: value.form.about },
    ...commas(inputs),
    { text: ")" },
  ];
}

/** @param {Snapshot} snapshot @param {Value} value @param {Manner} manner @returns {Piece[]} */
function spellEdges(snapshot, value, manner) {
  if (value.form.kind !== "jump" && value.form.kind !== "branch") return [];
  const edges = snapshot.blocks[snapshot.blockOf.get(value.id) ?? -1]?.edges ?? [];
  const targets = edges.map(([target, ...args]) => {
    if (!manner.exact || args.length === 0) return [blockName(target)];
    const passed = commas(args.map((arg) => spellUse(snapshot, arg, manner)));
    return [blockName(target), { text: "(" }, ...passed, { text: ")" }];
  });
  if (manner.exact) return [{ text: value.args.length > 0 ? ", " : " " }, ...commas(targets)];
  return [{ text: " " }, ...commas(targets, value.form.name === "branch" ? " else " : ", ")];
}

/** @param {number} block @returns {Piece} */
function blockName(block) {
  return { text: `b${block}`, block };
}

/** @param {Piece[][]} items @returns {Piece[]} */
function commas(items, text = ", ") {
  return items.flatMap((item, at) => (at > 0 ? [{ text }, ...item] : item));
}
