// Starts a page, and draws it again from the address whenever that changes.

/** @import { Model, Scene } from "./types.js" */

import { NOTHING, change, loadScript, loaded, openPage, readAddress, visit } from "./address.js";
import { drawChanges, showStepInChanges } from "./changes.js";
import { all, byId, hit, remembered } from "./dom.js";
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
import { dataFor, lineOnly, showSwitches, toggle } from "./switches.js";
import { drawWhy } from "./why.js";

const PAGE = document.body.dataset.page ?? "";

/** In lines. */
const SHORT_FUNCTION = 16;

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
else addEventListener("recompiled", () => location.reload());

function start() {
  const scene = () => current;
  watchKeys(scene);
  watchSearch(() => current.model);
  watchSource(byId("source"));
  if (PAGE !== "index") watchMiddle(scene);
  if (document.getElementById("slider")) watchStepper(scene);
  for (const box of all("input.switch")) {
    box.addEventListener("change", () => toggle(box.getAttribute("value") ?? "", current));
  }
  addEventListener("popstate", refresh);
  addEventListener("recompiled", reloadData);
  refresh();
}

/** Under `phiscope serve`, follows an edit without loading the page again. */
async function reloadData() {
  const files = all("script[src]").map((script) => script.getAttribute("src") ?? "");
  await Promise.all(
    files
      .filter((file) => /^(data|tokens|ast)\.js$/.test(file))
      .map((file) => loadScript(`${file}?${Date.now()}`)),
  );
  const { file, line } = loaded().base?.units[0] ?? {};
  document.querySelector(".location")?.replaceChildren(`${file}:${line}`);
  change(lineOnly(current.selection));
}

function refresh() {
  const address = readAddress();
  const data = dataFor(address);
  if (data instanceof Promise) data.then(refresh);
  else show(sceneOf(lastModel(data), address));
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
  lastSwitches(model, PAGE, address.off ?? "");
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
  document.body.dataset.ready = "";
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
  if (link.dataset.page) openPage(link.dataset.page, patch);
  else if (file) visit(file, hash && `#${hash}`);
  else change(patch);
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
