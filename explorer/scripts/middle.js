// The middle pane of a stage's page: it picks the view, and answers clicks on what is in it.

/** @import { Diff, Model, Scene } from "./types.js" */

import { NOTHING, change, openRewrite, selectValue } from "./address.js";
import { diffOf } from "./diff.js";
import { all, byId, hit, remembered, reveal } from "./dom.js";
import { DUMPS, drawDump } from "./dumps.js";
import { flowOf } from "./flow.js";
import { drawGraph } from "./graph.js";
import { drawListing } from "./listing.js";
import { moment } from "./steps.js";

const SETTLING_FRAMES = 8;

const lastDiff = remembered(diffOf);
const lastDump = remembered(drawDump);
const lastView = remembered((/** @type {Diff} */ diff, /** @type {string} */ view) => {
  const [pane, flow] = [byId("listing"), flowOf(diff.blocks)];
  return view === "graph" ? drawGraph(pane, diff, flow) : drawListing(pane, diff, flow, view);
});

/** @param {Scene} scene */
function diffOnShow(scene) {
  const { model, run, step, address } = scene;
  const first = step?.id ?? moment(scene);
  return lastDiff(model, first, step ? first + 1 : (run?.end ?? first), "exact" in address);
}

/**
 * The function after what is on show, and before it.
 * @param {Scene} scene
 */
export function snapshotsOf(scene) {
  const { before, after } = diffOnShow(scene);
  return [after, before];
}

/** @param {Scene} scene */
export function showMiddle(scene) {
  const { model, page, address, selection } = scene;
  let section;
  const tabs = all("[data-view]");
  const view = (tabs.find((tab) => tab.dataset.view === address.view) ?? tabs[0])?.dataset.view;
  for (const tab of tabs) tab.ariaPressed = String(tab.dataset.view === view);
  const isWide = view === "graph" || view === "sides" || page === "isel" || page === "regalloc";
  document.body.classList.toggle("wide", isWide);
  if (page in DUMPS)
    section = lastDump(byId("listing"), model, view === "sides" ? "beside" : page)(scene);
  else {
    byId("exact").ariaPressed = String("exact" in address);
    section = lastView(diffOnShow(scene), view ?? "full")(selection);
  }
  const own = section?.querySelector(`.row[data-value="${selection.value?.id}"]`);
  const row = own ?? section?.querySelector(".selected") ?? section;
  // A row that lies past its section's guessed end could never bring that section into sight.
  if (section instanceof HTMLElement) section.style.contentVisibility = "visible";
  // Blocks out of sight have only guessed heights until a frame has drawn them, and each scroll
  // brings others into sight.
  const show = (/** @type {number} */ frames) => {
    if (!row?.isConnected) return;
    reveal(row, address.y ? Number(address.y) : undefined);
    if (frames > 0) requestAnimationFrame(() => show(frames - 1));
  };
  show(SETTLING_FRAMES);
}

/** @param {() => Scene} scene */
export function watchMiddle(scene) {
  byId("listing").addEventListener("click", (event) => {
    const picked = hit(event, "[data-rewrite], [data-block], [data-value], [data-span]")?.dataset;
    if (!picked || !getSelection()?.isCollapsed) return;
    const { model, step } = scene();
    if (picked.rewrite) openRewrite(model.rewrites[Number(picked.rewrite)], NOTHING);
    else if (picked.span) change({ ...NOTHING, span: picked.span });
    else if (picked.value) change({ ...NOTHING, v: picked.value, e: step?.id ?? null });
    else {
      const rows = diffOnShow(scene()).blocks.get(Number(picked.block))?.rows ?? [];
      const first = rows.find(({ value }) => value.form.kind !== "constant");
      if (first) selectValue(first.value);
    }
  });
}
