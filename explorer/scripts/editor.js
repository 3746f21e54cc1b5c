// The editor: CodeMirror, with a history for each file, and the compile errors on their lines.

/** @import { Problem } from "./types.js" */

import * as CodeMirror from "../editor/parts.js";

/** @param {HTMLElement} parent @param {(text: string) => void} typed */
export function createEditor(parent, typed) {
  const { EditorState, EditorView, Transaction } = CodeMirror;
  const extensions = [
    CodeMirror.lineNumbers(),
    CodeMirror.history(),
    CodeMirror.goLanguage,
    CodeMirror.syntaxHighlighting(CodeMirror.classHighlighter),
    CodeMirror.indentUnit.of("\t"),
    CodeMirror.indentOnInput(),
    CodeMirror.bracketMatching(),
    // Escape, and then Tab, leaves the editor.
    CodeMirror.keymap.of([
      { key: "Tab", run: CodeMirror.insertTab, shift: CodeMirror.indentLess },
      ...CodeMirror.defaultKeymap,
      ...CodeMirror.historyKeymap,
    ]),
    EditorView.contentAttributes.of({ "aria-label": "Source" }),
    EditorView.updateListener.of(({ transactions, state }) => {
      if (transactions.some((it) => it.docChanged && !it.annotation(Transaction.remote)))
        typed(state.doc.toString());
    }),
  ];
  const view = new EditorView({ parent });
  /** @type {Map<string, CodeMirror.EditorState>} */
  const closed = new Map();
  let open = "";

  /** @param {Problem} problem */
  const rangeOf = ({ line, from, to }) => {
    const { doc } = view.state;
    const text = doc.line(Math.min(line, doc.lines));
    return { from: Math.min(text.from + from, text.to), to: Math.min(text.from + to, text.to) };
  };

  return {
    /** New text for the open file is one step that can be undone. @param {string} name @param {string} text */
    show(name, text) {
      if (name !== open) {
        closed.set(open, view.state);
        view.setState(closed.get(name) ?? EditorState.create({ doc: text, extensions }));
        open = name;
      }
      const old = view.state.doc.toString();
      const annotations = [Transaction.remote.of(true), CodeMirror.isolateHistory.of("full")];
      if (old !== text) view.dispatch({ changes: difference(old, text), annotations });
    },
    /** @param {Problem[]} problems */
    mark(problems) {
      const severity = /** @type {const} */ ("error");
      const marks = problems.map((it) => ({ ...rangeOf(it), severity, message: it.message }));
      view.dispatch(CodeMirror.setDiagnostics(view.state, marks));
    },
    /** @param {Problem} problem */
    goTo(problem) {
      const { from, to } = rangeOf(problem);
      view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
      view.focus();
    },
  };
}

/**
 * The one change that leaves both ends of a text alone, and with them the cursor.
 * @param {string} old
 * @param {string} text
 */
function difference(old, text) {
  const shorter = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === text[start]) start++;
  while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}
