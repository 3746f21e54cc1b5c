// All that the reader has chosen lives in the URL's fragment, so it survives a change of page,
// a reload, Back, and being sent to a colleague.
//
//   v=12  a value    at=7  an expression    line=0.8  a line of a body    e=3  a rewrite
//   span=4.9  offsets in the text    run=5  a run of the pass    view=graph    exact=1    off=inline,bce    y=120  the height

/** @import { Loaded, Place, Rewrite, Value, Wish } from "./types.js" */
/** @typedef {Record<string, string | number | null>} Patch */

import { all } from "./dom.js";
import { announce } from "./hints.js";

export const NOTHING = { v: null, at: null, line: null, span: null, e: null, fixes: null };

/** @returns {Loaded} */
export function loaded() {
  return Reflect.get(window, "phiscope");
}

export const IS_LIVE = document.body.matches(".live");

/**
 * Asks something of the editor around a live page. Returns false if that refuses.
 * @param {Wish} detail
 */
export function wish(detail) {
  return !IS_LIVE || parent.dispatchEvent(new CustomEvent("wish", { detail, cancelable: true }));
}

/**
 * The only way to read a file from a page that is on the disk.
 * @param {string} file
 */
export function loadScript(file) {
  return new Promise((done) => {
    const script = document.createElement("script");
    script.src = loaded().packedScript?.(file) ?? file;
    script.onload = script.onerror = () => {
      URL.revokeObjectURL(script.src);
      done(script.remove());
    };
    document.head.append(script);
  });
}

export function readAddress() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Patch} patch */
export function fragment(patch) {
  const entries = Object.entries({ ...readAddress(), y: null, ...patch });
  const kept = entries.filter(([, value]) => value !== null && value !== "");
  return `#${kept.map(([key, value]) => `${key}=${value}`).join("&")}`;
}

/** @param {Patch} patch */
export function change(patch) {
  const next = fragment(patch);
  if (next !== (location.hash || "#")) history.pushState(null, "", next);
  dispatchEvent(new Event("popstate"));
}

/**
 * Opens a page of the site, given relative to this one.
 * @param {string} file
 */
export function visit(file, hash = "") {
  if (wish({ leave: true })) location.href = (loaded().packedPage?.(file) ?? file) + hash;
  else announce("The server has stopped");
}

/**
 * Opens the page of a stage or pass, keeping the selection.
 * @param {string} page
 * @param {Patch} patch
 */
export function openPage(page, patch = {}) {
  if (page === document.body.dataset.page) return change(patch);
  const file = all("a[data-page]").find((link) => link.dataset.page === page);
  const row = document.querySelector("#listing .selected");
  const top = (/** @type {?Element} */ element) => element?.getBoundingClientRect().top ?? 0;
  const y = row && Math.max(0, Math.round(top(row) - top(row.closest(".scroll"))));
  visit(file?.getAttribute("href") ?? "index.html", fragment({ run: null, y, ...patch }));
}

/** @param {Value} value */
export function selectValue(value) {
  change({ ...NOTHING, v: value.id });
}

/** @param {Place} place */
export function selectPlace(place) {
  change({ ...NOTHING, at: place.id });
}

/**
 * Shows one rewrite on the page of its pass.
 * @param {Rewrite} rewrite
 * @param {Patch} patch
 */
export function openRewrite(rewrite, patch = {}) {
  openPage(rewrite.run.pass, { ...patch, e: rewrite.id, run: rewrite.run.at });
}
