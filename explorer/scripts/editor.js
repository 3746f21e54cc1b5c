// Colours the text of the editor, and puts each compile error on its line.

/** @import { Problem } from "./types.js" */

import { el } from "./dom.js";
import { tokenLines } from "./highlight.js";

/** @param {HTMLElement} sheet @param {string} text @param {Problem[]} problems */
export function paint(sheet, text, problems) {
  let start = 0;
  const texts = text.split("\n");
  const lines = tokenLines(text).map((tokens, at) => {
    const problem = problems.find(({ line }) => line === at + 1);
    const isFault = (/** @type {number} */ column) =>
      problem && problem.from <= column && column < problem.to;
    const pieces = tokens.map(({ kind, offset, text }) =>
      el("span", isFault(offset - start) ? "fault" : kind, text),
    );
    start += texts[at].length + 1;
    return el(
      "div",
      problem ? "wrong" : "",
      ...pieces,
      problem && el("span", "message", problem.message),
    );
  });
  sheet.replaceChildren(...lines);
}

/**
 * Tab indents, and Enter keeps the indentation. Escape leaves the editor.
 * @param {HTMLTextAreaElement} area
 */
export function watchIndentation(area) {
  area.addEventListener("keydown", (event) => {
    if (event.key === "Escape") area.blur();
    const line = area.value.slice(0, area.selectionStart).split("\n").pop() ?? "";
    const typed = { Tab: "\t", Enter: `\n${/^\s*/.exec(line)?.[0]}` }[event.key];
    if (typed === undefined || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    // Nothing else inserts text and keeps the browser's undo.
    document.execCommand("insertText", false, typed);
  });
}

/** @param {HTMLTextAreaElement} area @param {Problem} problem */
export function goToProblem(area, { line, from, to }) {
  const before = area.value.split("\n").slice(0, line - 1);
  const start = before.reduce((sum, text) => sum + text.length + 1, 0);
  area.setSelectionRange(start + from, start + to);
  area.focus();
}
