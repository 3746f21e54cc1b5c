// The IR as text: only what changed, before beside after, or in full.

/** @import { Diff, DiffBlock, Row, Selection } from "./types.js" */
/** @import { Flow } from "./flow.js" */

import { button, counted, el } from "./dom.js";
import { drawNow, drawSoon } from "./lazy.js";
import { argsOf } from "./replay.js";
import { drawBlockTitle, drawRow, isShown } from "./rows.js";

const CONTEXT_ROWS = 2;
const FIRST_SCREEN = 12;
const CHUNK_ROWS = 8;

/**
 * Fills `pane`, and returns what shows a selection in it and finds the row to scroll to.
 * @param {HTMLElement} pane
 * @param {Diff} diff
 * @param {Flow} flow
 * @param {string} view
 */
export function drawListing(pane, diff, flow, view) {
  const unreachable = [...diff.blocks.keys()].filter((id) => !flow.regionOf.has(id));
  const blocks = flow.order.concat(unreachable).flatMap((id) => diff.blocks.get(id) ?? []);
  const brief = view === "changes" && diff.marked.size > 0;
  const sections = blocks.map((block) => {
    const element = el("section", `block ${view}`);
    element.dataset.id = String(block.id);
    element.style.setProperty("--depth", String(flow.regionOf.get(block.id)?.depth ?? 0));
    element.style.setProperty("--rows", String(block.rows.length));
    return { block, element, changed: block.rows.some((row) => row.mark), lit: true };
  });
  const columns = el("div", "pair columns", el("span", "", "Before"), el("span", "", "After"));
  pane.replaceChildren(view === "sides" ? columns : "");
  for (const { element } of sections) pane.append(element);

  return (/** @type {Selection} */ selection) => {
    const holds = (/** @type {Row} */ row) => selection.values.has(row.value);
    const uses = (/** @type {Row} */ row) =>
      selection.value !== null && argsOf(diff.after, row.value.id).includes(selection.value.id);
    for (const section of sections) {
      const { block, element } = section;
      const lit = block.rows.some((row) => holds(row) || uses(row));
      if (!lit && !section.lit) continue;
      section.lit = lit;
      element.hidden = brief && !section.changed && !block.rows.some(holds);
      const draw = (shortened = brief) => {
        const rows = drawRows(diff, block, selection, view, shortened ? () => draw(false) : null);
        element.replaceChildren(drawBlockTitle(block, flow), ...inChunks(rows));
      };
      if (!element.hidden) drawSoon(element, draw);
    }
    const holding = sections.filter(({ block }) => block.rows.some(holds));
    const focus =
      holding.find(({ block }) => block.rows.some((row) => row.value === selection.value)) ??
      holding.find(({ block }) => block.rows.some((row) => row.mark && holds(row))) ??
      holding[0];
    const shown = sections.filter(({ element }) => !element.hidden);
    const from = Math.max(0, shown.indexOf(focus) - FIRST_SCREEN / 3);
    for (const { element } of shown.slice(from, from + FIRST_SCREEN)) drawNow(element);
    return focus?.element;
  };
}

/**
 * @param {Diff} diff
 * @param {DiffBlock} block
 * @param {Selection} selection
 * @param {string} view
 * @param {?() => void} expand Given when rows far from any change are to be left out.
 */
function drawRows(diff, block, selection, view, expand) {
  const rows = block.rows.filter((row) => isShown(diff, row) || isPicked(row, selection));
  if (view === "sides") return rows.map((row) => drawPair(diff, row, selection));
  const matters = rows.map((row) => row.mark !== "" || selection.values.has(row.value));
  const isNear = (/** @type {number} */ at) =>
    matters.slice(Math.max(0, at - CONTEXT_ROWS), at + CONTEXT_ROWS + 1).includes(true);
  const drawn = [];
  for (let at = 0; at < rows.length; at++) {
    let end = at;
    while (expand && end < rows.length && !isNear(end)) end++;
    if (expand && end > at + 1) {
      drawn.push(button("gap", expand, `⋯ ${counted(end - at, "unchanged row")}`));
      at = end - 1;
    } else drawn.push(drawRow(diff, rows[at], selection));
  }
  return drawn;
}

/**
 * A selected value gets a row even if it is normally written where it is used.
 * @param {Row} row
 * @param {Selection} selection
 */
function isPicked({ value }, selection) {
  return value === selection.value;
}

/** @param {Diff} diff @param {Row} row @param {Selection} selection */
function drawPair(diff, row, selection) {
  const arrived = row.mark === "+" || row.note.startsWith("moved from");
  const left = arrived ? el("div", "row absent") : drawRow(diff, row, selection, diff.before);
  const right =
    row.mark === "-" ? el("div", "row absent") : drawRow(diff, row, selection, diff.after);
  return el("div", "pair", left, right);
}

/**
 * The browser skips the chunks of a long block that are out of sight.
 * @param {HTMLElement[]} rows
 */
function inChunks(rows) {
  if (rows.length <= CHUNK_ROWS) return rows;
  return Array.from({ length: Math.ceil(rows.length / CHUNK_ROWS) }, (_, at) => {
    const chunk = el("div", "chunk", ...rows.slice(at * CHUNK_ROWS, (at + 1) * CHUNK_ROWS));
    chunk.style.setProperty("--rows", String(chunk.childElementCount));
    return chunk;
  });
}
