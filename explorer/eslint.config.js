import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["editor/codemirror.js"] },
  js.configs.recommended,
  { files: ["scripts/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["browser/**", "editor/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
