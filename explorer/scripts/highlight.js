// Splits Go source into tokens, for colouring and for clicking. It need not reject anything.

import { el } from "./dom.js";

const GO_KEYWORDS =
  "break|case|chan|const|continue|default|defer|else|fallthrough|for|func|goto|go|if|import|" +
  "interface|map|package|range|return|select|struct|switch|type|var";

const GO_TOKEN = new RegExp(
  [
    String.raw`(?<comment>//.*|/[*][^]*?[*]/)`,
    String.raw`(?<literal>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\x60[^\x60]*\x60|\d[\w.]*)`,
    String.raw`(?<keyword>(?:${GO_KEYWORDS})(?![\p{L}\p{N}_]))`,
    String.raw`[\p{L}\p{N}_]+|\s+|:=|<-|\+\+|--|&&|\|\||(?:<<|>>|&\^|[-+*/%&|^<>=!])=?|[^]`,
  ].join("|"),
  "gu",
);

/** @typedef {{ text: string, offset: number, kind: string }} Token */

/**
 * The tokens of each line.
 * @param {string} source
 */
export function tokenLines(source) {
  /** @type {Token[][]} */
  const lines = [[]];
  for (const match of source.matchAll(GO_TOKEN)) {
    const groups = match.groups ?? {};
    const kind = ["comment", "literal", "keyword"].find((name) => groups[name]) ?? "";
    let offset = match.index;
    match[0].split("\n").forEach((text, at) => {
      if (at > 0) lines.push([]);
      if (text) lines[lines.length - 1].push({ text: text.replace("\r", ""), offset, kind });
      offset += text.length + 1;
    });
  }
  return lines;
}

/**
 * Colours the Go source that an element holds.
 * @param {HTMLElement} element
 */
export function colour(element) {
  const lines = tokenLines(element.textContent ?? "");
  element.replaceChildren(
    ...lines.flatMap((tokens) => [...tokens.map(({ kind, text }) => el("span", kind, text)), "\n"]),
  );
}
