// The list of what a run of a pass did, and of what it left undone.

/** @import { Model, Rewrite, Run } from "./types.js" */

import { NOTHING, change } from "./address.js";
import { all, button, el, fileUnder, prose, reveal } from "./dom.js";
import { inlineStack, signOf } from "./model.js";
import { sign } from "./rows.js";

/** A rule that was applied more often than this gets one line, which opens. */
const LONGEST_UNGROUPED = 15;
const ITEMS_AT_ONCE = 100;

/** @param {HTMLElement} pane @param {Model} model @param {Run} run */
export function drawChanges(pane, model, run) {
  const rewrites = model.rewrites.slice(run.first, run.end);
  const done = rewrites.filter(({ refused }) => !refused);
  const refused = rewrites.filter((rewrite) => rewrite.refused);
  pane.replaceChildren(drawGroup("Changes", done), drawGroup("Not done", refused));
}

/** @param {HTMLElement} pane @param {?Rewrite} step */
export function showStepInChanges(pane, step) {
  for (const item of all(".current", pane)) item.classList.remove("current");
  const item = pane.querySelector(`[data-rewrite="${step?.id}"]`);
  item?.classList.add("current");
  reveal(item);
}

/** @param {string} title @param {Rewrite[]} rewrites */
function drawGroup(title, rewrites) {
  /** @type {Map<string, Rewrite[]>} */
  const rules = new Map();
  for (const rewrite of rewrites) fileUnder(rules, rewrite.rule || rewrite.text, rewrite);
  const common = [...rules].filter(([, group]) => group.length > LONGEST_UNGROUPED);
  const grouped = new Set(common.flatMap(([, group]) => group));
  const section = el("section", "", el("h4", "", `${title} (${rewrites.length})`));
  addItems(
    section,
    rewrites.filter((rewrite) => !grouped.has(rewrite)),
  );
  for (const [rule, group] of common) {
    const details = el(
      "details",
      "",
      el(
        "summary",
        "",
        el("b", "", `${group.length} ×`),
        " ",
        prose(group[0].rule ? `\`${rule}\`` : rule),
      ),
    );
    details.addEventListener("toggle", () => addItems(details, group), { once: true });
    section.append(details);
  }
  return section;
}

/** @param {HTMLElement} list @param {Rewrite[]} rewrites */
function addItems(list, rewrites) {
  for (const rewrite of rewrites.slice(0, ITEMS_AT_ONCE)) {
    const line = el("small", "", String(inlineStack(rewrite.place).at(-1)?.line ?? ""));
    const show = () => change({ ...NOTHING, e: rewrite.id, run: rewrite.run.at });
    const item = button("item", show, sign(signOf(rewrite)), line, prose(rewrite.text));
    item.dataset.rewrite = String(rewrite.id);
    list.append(item);
  }
  const rest = rewrites.slice(ITEMS_AT_ONCE);
  const showRest = () => {
    more.remove();
    addItems(list, rest);
  };
  const more = button("gap", showRest, `⋯ ${rest.length} more`);
  if (rest.length > 0) list.append(more);
}
