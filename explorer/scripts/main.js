// Starts a page, and draws it again from the address whenever that changes.

/** @import { Model, Scene } from "./types.js" */

import { IS_LIVE, NOTHING, change, fragment, loadScript, loaded } from "./address.js";
import { openPage, readAddress, visit, wish } from "./address.js";
import { bookmarkOf, findBookmark } from "./bookmark.js";
import { drawChanges, showStepInChanges } from "./changes.js";
import { all, byId, hit, remembered, reveal } from "./dom.js";
import { selectedSpans } from "./dumps.js";
import { drawGrid } from "./grid.js";
import { colour } from "./highlight.js";
import { watchForTips } from "./hints.js";
import { watchKeys } from "./keys.js";
import { showMiddle, watchMiddle } from "./middle.js";
import { unpack } from "./model.js";
import { watchSearch } from "./search.js";
import { selectionOf } from "./selection.js";
import { drawSource, watchSource } from "./source.js";
import { moment, showStepper, watchStepper } from "./steps.js";
import { dataFor, showSwitches, switchOff, toggle } from "./switches.js";
import { drawWhy } from "./why.js";

const PAGE = document.body.dataset.page ?? "";

/** In lines. */
const SHORT_FUNCTION = 16;

/** Where `narrow.css` stacks the panes. */
const STACKED = matchMedia("(width < 1000px)");

const lastModel = remembered(unpack);
const lastSwitches = remembered(showSwitches);
const lastChanges = remembered(drawChanges);
const lastSource = remembered((/** @type {Model} */ model, /** @type {number} */ count) => {
  const margin = PAGE === "index" ? drawGrid(byId("columns"), model) : () => [];
  return drawSource(byId("source"), model, count, margin);
});

/** @type {Scene} */
let current;

watchForTips();
document.addEventListener("click", followLink);
document.getElementById("filter")?.addEventListener("input", filterRows);
for (const code of all("pre.go")) colour(code);
if (loaded().base) start();
else {
  loaded().reload = () => location.reload();
  wish({ spot: { symbol: null, page: "index", hash: "" } });
  document.body.dataset.ready = "";
}

function start() {
  const scene = () => current;
  // All of a function's pages share these. The templates that wrote them escaped them.
  byId("pipeline").innerHTML = loaded().frame.bar;
  document.body.insertAdjacentHTML("beforeend", loaded().dialogs);
  document.querySelector(`#pipeline [data-page="${PAGE}"]`)?.setAttribute("aria-current", "page");
  watchKeys(scene);
  watchSearch(() => current.model);
  watchSource(byId("source"));
  if (PAGE !== "index") watchMiddle(scene);
  if (document.getElementById("slider")) watchStepper(scene);
  for (const box of all("input.switch")) {
    box.addEventListener("change", () => toggle(box.getAttribute("value") ?? "", current));
  }
  addEventListener("popstate", refresh);
  Object.assign(loaded(), { reload: reloadData, bookmark: () => fragment(bookmarkOf(current)) });
  refresh();
  reveal(document.querySelector("#pipeline [aria-current]"));
}

/** Beside an editor, follows an edit without loading the page again. */
async function reloadData() {
  const before = loaded().base;
  const files = ["data.js", ...(loaded().syntax ? [`${PAGE}.js`] : [])];
  await Promise.all(files.map((file) => loadScript(`${file}?${Date.now()}`)));
  if (loaded().base !== before) history.replaceState(null, "", fragment(bookmarkOf(current)));
  refresh();
}

function refresh() {
  const data = dataFor(readAddress());
  if (data instanceof Promise) return void data.then(refresh);
  const [model, { near }] = [lastModel(data), readAddress()];
  if (near) history.replaceState(null, "", fragment(findBookmark(model, near)));
  show(sceneOf(model, readAddress()));
  wish({ spot: { symbol: loaded().frame.symbol, page: PAGE, hash: location.hash } });
}

/** @param {Model} model @param {Record<string, string>} address @returns {Scene} */
function sceneOf(model, address) {
  const selection = selectionOf(model, address);
  const rewrite = model.rewrites[Number(address.e)];
  const step = rewrite?.run.pass === PAGE ? rewrite : null;
  const runs = model.runs.filter(({ pass }) => pass === PAGE);
  const run =
    step?.run ??
    runs.find(({ at }) => String(at) === address.run) ??
    runs.find(({ first, end }) => end > first) ??
    runs[0] ??
    null;
  return { model, page: PAGE, address, selection, run, step };
}

/** @param {Scene} scene */
function show(scene) {
  current = scene;
  const { model, address, selection, run, step } = scene;
  document.body.classList.toggle("short", model.bodies[0].lineStarts.length <= SHORT_FUNCTION);
  document.body.classList.toggle("selecting", selection.values.size > 0 || selection.line !== null);
  const { file, line } = model.bodies[0].unit;
  if (file) document.querySelector(".location")?.replaceChildren(`${file}:${line}`);
  lastSwitches(model, PAGE, IS_LIVE ? loaded().frame.off.join(",") : (address.off ?? ""));
  const count =
    PAGE === "index" ? model.optimized : Math.min(run?.end ?? moment(scene), model.optimized);
  const showInSource = lastSource(model, count);
  drawWhy(byId("why"), scene);
  if (run) {
    lastChanges(byId("changes"), model, run);
    showStepper(scene, run);
  }
  if (PAGE !== "index") showMiddle(scene);
  showInSource(selection, selectedSpans(scene));
  if (run) showStepInChanges(byId("changes"), step);
  if (STACKED.matches) showAboveSheet();
  document.body.dataset.ready = "";
}

/** The explanation covers the bottom of a narrow screen, so the page scrolls to the selection. */
function showAboveSheet() {
  const sheet = all(".explanation")[0].getBoundingClientRect();
  const rows = all("#listing .selected").concat(all("#source .selected"));
  const isClear = (/** @type {Element} */ row) => {
    const { top, bottom } = row.getBoundingClientRect();
    return top >= 0 && bottom <= sheet.top;
  };
  if (rows.length > 0 && !rows.some(isClear))
    scrollBy(0, rows[0].getBoundingClientRect().top - sheet.top / 2);
}

/**
 * Links are plain links without scripts. With them, they carry the selection along.
 * @param {MouseEvent} event
 */
function followLink(event) {
  const link = hit(event, "a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const [file, hash = ""] = (link.getAttribute("href") ?? "").split("#");
  const patch = hash ? { ...NOTHING, ...Object.fromEntries(new URLSearchParams(hash)) } : {};
  if (link.dataset.symbol) wish({ open: link.dataset.symbol });
  else if (link.dataset.off) switchOff(link.dataset.off.split(","), current);
  else if (link.dataset.page) openPage(link.dataset.page, patch);
  else if (file) visit(file, hash && `#${hash}`);
  else change(patch);
  // Beside an editor, asking for fixes is enough to have them sought.
  if (link.matches(".fixes")) wish({ fixes: true });
}

/**
 * Narrows a table of functions or symbols.
 * @param {Event} event
 */
function filterRows({ target }) {
  const query = /** @type {HTMLInputElement} */ (target).value.toLowerCase();
  for (const row of all("[data-name]"))
    row.hidden = !row.dataset.name?.toLowerCase().includes(query);
}
