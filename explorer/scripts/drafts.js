// What the reader has typed and ticked. The browser keeps it, through a reload or a restart.

/** @import { SourceFile, State, Step } from "./types.js" */

/**
 * `base` is the saved text that the draft began from.
 * @typedef {{ text: string, base: string }} Draft
 */

import { byId } from "./dom.js";

/** The number is the version of what is stored. */
const STORAGE_PREFIX = "phiscope/1/";

/** What the browser refused to keep. @type {Map<string, unknown>} */
const unstored = new Map();
addEventListener("beforeunload", (event) => {
  if ([...unstored.values()].some(Boolean)) event.preventDefault();
});

/** @param {string} key */
function recall(key) {
  if (unstored.has(key)) return unstored.get(key);
  try {
    return JSON.parse(localStorage.getItem(STORAGE_PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value */
function store(key, value) {
  try {
    if (value) localStorage.setItem(STORAGE_PREFIX + key, JSON.stringify(value));
    else localStorage.removeItem(STORAGE_PREFIX + key);
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
    byId("kept").textContent =
      "This browser will not store your edits. They last only in this tab.";
  }
}

/** The editor has one kind of line ending. @param {SourceFile} file */
export function savedText(file) {
  return file.text.replace(/\r\n?/g, "\n");
}

/** @param {State} state @param {SourceFile} file @returns {?Draft} */
export function draftOf({ project }, file) {
  return recall(`text/${project}/${file.name}`);
}

/**
 * A text that equals the saved file needs no draft.
 * @param {State} state
 * @param {SourceFile} file
 * @param {string} text
 */
export function keepDraft(state, file, text, base = draftOf(state, file)?.base ?? savedText(file)) {
  store(`text/${state.project}/${file.name}`, text === savedText(file) ? null : { text, base });
}

/**
 * The steps as the reader left them, unless the compiler now starts with others.
 * @param {State} state
 * @returns {?Step[]}
 */
export function keptSteps({ project, first_steps, passes }) {
  const { steps, base } = recall(`steps/${project}`) ?? {};
  const isKnown = (/** @type {Step} */ { pass }) => passes.includes(pass);
  return base === JSON.stringify(first_steps) ? steps.filter(isKnown) : null;
}

/** @param {State} state @param {?Step[]} steps */
export function keepSteps({ project, first_steps }, steps) {
  store(`steps/${project}`, steps && { steps, base: JSON.stringify(first_steps) });
}
