// Draws the rows and blocks of the IR, for the listings and the graph alike.

/** @import { Diff, DiffBlock, Row, Selection, Snapshot } from "./types.js" */
/** @import { Flow } from "./flow.js" */
/** @import { Piece } from "./print.js" */

import { loaded } from "./address.js";
import { el, withTip } from "./dom.js";
import { lineName } from "./model.js";
import { isFolded, plainText, spell, spellUse } from "./print.js";

const MARK_CLASS = { "": "", "+": "added", "-": "removed", "~": "changed", "!": "kept" };

/** @param {keyof MARK_CLASS} mark */
export function markClass(mark) {
  return MARK_CLASS[mark];
}

/**
 * A sign in its colour, so that colour is never the only signal.
 * @param {keyof MARK_CLASS} mark
 */
export function sign(mark, after = "") {
  return el("span", `sign ${markClass(mark)}`, mark.replace("-", "−") + after);
}

/**
 * Whether a row is worth showing.
 * @param {Diff} diff
 * @param {Row} row
 */
export function isShown(diff, { value, rewrite }) {
  return !isFolded(value, diff) || rewrite?.subject === value;
}

/** @param {Diff} diff @param {Row} row @param {Selection} selection @param {Snapshot} [side] */
export function drawRow(diff, row, selection, side) {
  const { value, mark, rewrite } = row;
  const snapshot = side ?? (mark === "-" ? diff.before : diff.after);
  const pieces = spell(snapshot, value, diff).map((piece) => drawPiece(piece, selection));
  const chosen = selection.values.has(value) ? "selected" : "";
  const element = el(
    "div",
    `row ${markClass(mark)} ${chosen}`,
    sign(mark),
    el("code", "", ...pieces),
  );
  element.dataset.value = String(value.id);
  const guard = loaded().frame.marks[value.id];
  if (guard) element.append(withTip(el("span", "chip guard", guard[0]), guard[1]));
  if (side) return element;
  const reason = row.note || fateOf(diff, row);
  if (reason && rewrite) {
    const marker = withTip(el("button", "marker", reason), rewrite.text);
    marker.dataset.rewrite = String(rewrite.id);
    element.append(marker);
  }
  element.append(
    el("span", "where", value.place ? lineName(value.place).replace("line ", "") : ""),
  );
  return element;
}

/** @param {DiffBlock} block @param {Flow} flow */
export function drawBlockTitle(block, flow) {
  const region = flow.regionOf.get(block.id);
  const looping = region?.header === block.id ? "loop header" : region?.parent ? "in a loop" : "";
  const role = !region || !block.isReached ? "unreachable" : block.id === 0 ? "entry" : looping;
  const lined = block.rows.find(({ value }) => value.place && value.form.kind !== "param");
  const line = lined?.value.place ? lineName(lined.value.place) : "";
  const fate = { "+": "new", "-": "removed" }[/** @type {string} */ (block.mark)];
  const facts = [fate, role, block.cold && "rarely run", line].filter(Boolean).join(" · ");
  return el("h3", markClass(block.mark), el("b", "", `b${block.id}`), facts);
}

/**
 * The name of the rule, and what a replaced value became.
 * @param {Diff} diff
 * @param {Row} row
 */
function fateOf(diff, { value, mark, rewrite }) {
  const heir = mark === "-" && value.replacement;
  const became = heir ? `→ ${plainText(spellUse(diff.after, heir.id, diff))}` : "";
  const isSubject = rewrite?.subject === value;
  const rule = isSubject || (mark === "-" && !heir) ? rewrite?.rule || "why" : "";
  return `${rule} ${became}`.trim();
}

/** @param {Piece} piece @param {Selection} selection */
function drawPiece({ text, about, value, block }, selection) {
  if (block !== undefined) {
    const link = el("a", "target", text);
    link.dataset.block = String(block);
    return link;
  }
  if (!value) return about ? withTip(el("span", "operation", text), about) : text;
  const kind = value.form.kind === "constant" ? "literal" : about ? "operation" : "name";
  const use = el("a", `${kind} ${selection.value === value ? "lit" : ""}`, text);
  use.dataset.value = String(value.id);
  return withTip(use, about ?? `\`v${value.id}\` has type \`${value.type}\``);
}
