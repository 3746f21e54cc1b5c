// Opens one page of a site that is packed into a single file. `?page=` says which.

/** @import { Loaded } from "./types.js" */

/** @type {Record<string, string>} */
const FILES = JSON.parse(document.getElementById("files")?.textContent ?? "{}");
const WANTED = new URLSearchParams(location.search).get("page") ?? "";
const SHOWN = Object.hasOwn(FILES, WANTED) ? WANTED : "index.html";

/** @param {string} file Relative to the page on show. */
function packedPath(file) {
  return new URL(file, new URL(SHOWN, "file:///")).pathname.slice(1);
}

/** @param {string} file @param {string} type */
function packedAddress(file, type) {
  return URL.createObjectURL(new Blob([FILES[packedPath(file)]], { type }));
}

/** @type {Loaded} */
const HOOKS = {
  packedScript: (file) => packedAddress(file, "text/javascript;charset=utf-8"),
  packedPage: (file) => `?page=${packedPath(file)}`,
};

addEventListener("DOMContentLoaded", () => {
  Reflect.set(window, "phiscope", HOOKS);
  const page = new DOMParser().parseFromString(FILES[SHOWN], "text/html");
  for (const unneeded of page.querySelectorAll("noscript")) unneeded.remove();
  const scripts = [...page.querySelectorAll("script")].map(
    (script) => script.getAttribute("src") ?? "",
  );
  const style = document.createElement("style");
  style.textContent = FILES["app.css"];
  document.head.append(style);
  document.title = page.title;
  document.body = document.adoptNode(page.body);
  for (const file of scripts) {
    const script = document.createElement("script");
    Object.assign(script, { async: false, src: HOOKS.packedScript?.(file) });
    document.head.append(script);
  }
});
