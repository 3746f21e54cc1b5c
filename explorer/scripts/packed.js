// Opens one page of a site that is not in files: it is packed into this page, or the playground
// around this frame has just compiled it. `?page=` says which.

/** @import { Loaded } from "./types.js" */

import { inflate } from "./compression.js";

/** @param {string} json Pieces of an ASCII text, each spelled out or copied from earlier in it. */
function joined(json) {
  /** @type {(string | [from: number, length: number])[]} */
  const pieces = JSON.parse(json);
  const lengthOf = (/** @type {(typeof pieces)[0]} */ it) =>
    Array.isArray(it) ? it[1] : it.length;
  const bytes = new Uint8Array(pieces.reduce((sum, it) => sum + lengthOf(it), 0));
  const encoder = new TextEncoder();
  let at = 0;
  for (const it of pieces) {
    if (Array.isArray(it)) bytes.copyWithin(at, it[0], it[0] + it[1]);
    else encoder.encodeInto(it, bytes.subarray(at));
    at += lengthOf(it);
  }
  return new TextDecoder().decode(bytes);
}

addEventListener("DOMContentLoaded", async () => {
  const packed = document.getElementById("files")?.textContent;
  const unpacked = packed && Object.fromEntries(JSON.parse(joined(await inflate(packed))));
  /** @type {() => Record<string, string>} */
  const files = () => unpacked || Reflect.get(parent, "phiscopePages");
  const wanted = new URLSearchParams(location.search).get("page") ?? "";
  const shown = wanted.endsWith(".html") && Object.hasOwn(files(), wanted) ? wanted : "index.html";
  const pathOf = (/** @type {string} */ file) =>
    new URL(file, new URL(shown, "file:///")).pathname.slice(1);
  const type = "text/javascript;charset=utf-8";

  /** @type {Partial<Loaded>} */
  const hooks = {
    packedScript: (file) => URL.createObjectURL(new Blob([files()[pathOf(file)]], { type })),
    packedPage: (file) => `?page=${pathOf(file)}`,
  };
  Reflect.set(window, "phiscope", hooks);
  const page = new DOMParser().parseFromString(files()[shown], "text/html");
  const scripts = [...page.querySelectorAll("script")].map(
    (script) => script.getAttribute("src") ?? "",
  );
  const style = document.createElement("style");
  style.textContent = files()["app.css"];
  document.head.append(style);
  document.title = page.title;
  document.body = document.adoptNode(page.body);
  document.getElementById(location.hash.slice(1) || "top")?.scrollIntoView();
  for (const file of scripts) {
    const script = document.createElement("script");
    Object.assign(script, { async: false, src: hooks.packedScript?.(file) });
    document.head.append(script);
  }
});
