// What the editor takes from CodeMirror. `npm run editor` bundles it into `codemirror.js`.

export { defaultKeymap, history, historyKeymap, indentLess, insertTab } from "@codemirror/commands";
export { isolateHistory } from "@codemirror/commands";
export { goLanguage } from "@codemirror/lang-go";
export { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
export { syntaxHighlighting } from "@codemirror/language";
export { setDiagnostics } from "@codemirror/lint";
export { EditorState, Transaction } from "@codemirror/state";
export { EditorView, keymap, lineNumbers } from "@codemirror/view";
export { classHighlighter } from "@lezer/highlight";
