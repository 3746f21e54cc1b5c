// What the pages of a run share.

/** @import { Child } from "../dom.js" */

import { el } from "../dom.js";
import { tokenLines } from "../highlight.js";

/** Three digits and a unit. @param {number} nanoseconds */
export function duration(nanoseconds) {
  const power = [9, 6, 3].find((each) => nanoseconds >= 10 ** each) ?? 0;
  const unit = ["ns", "µs", "ms", "s"][power / 3];
  return `${Number((nanoseconds / 10 ** power).toPrecision(3))} ${unit}`;
}

/** @param {number} count */
export function numeral(count) {
  return count.toLocaleString("en");
}

/** @param {{ file: string, line: number }} spot */
export function placeOf({ file, line }) {
  return `${file.split("/").at(-1)}:${line}`;
}

/** Each line of some Go, in colour. @param {string} source */
export function goLines(source) {
  return tokenLines(source).map((tokens) =>
    el("code", "", ...tokens.map(({ kind, text }) => el("span", kind, text))),
  );
}

/** @param {string} href @param {Child[]} children */
export function linkTo(href, ...children) {
  const link = el("a", "", ...children);
  link.setAttribute("href", href);
  return link;
}

/** @param {string} title @param {Child[]} sentences */
export function introduction(title, ...sentences) {
  return el("header", "intro", el("div", "", el("h1", "", title), el("p", "", ...sentences)));
}

/** @param {string[]} headings @param {Child[][]} rows */
export function tableOf(headings, rows) {
  const row = (/** @type {string} */ tag, /** @type {Child[]} */ cells) =>
    el("tr", "", ...cells.map((cell) => el(tag, "", cell)));
  const body = el("tbody", "");
  for (const cells of rows) body.append(row("td", cells));
  return el("div", "across", el("table", "", el("thead", "", row("th", headings)), body));
}

/**
 * A section that is drawn when it is first opened.
 * @param {string} summary
 * @param {() => Node[]} draw
 */
export function folded(summary, draw) {
  const section = el("details", "", el("summary", "", summary));
  const fill = () => draw().forEach((part) => section.append(part));
  section.addEventListener("toggle", fill, { once: true });
  return section;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}
