// The keys. A button with `data-key` does what its key does.

/** @import { Scene } from "./types.js" */

import { IS_LIVE, NOTHING, change, openPage, openRewrite, selectValue, wish } from "./address.js";
import { byId, hit } from "./dom.js";
import { announce, copy } from "./hints.js";
import { snapshotsOf } from "./middle.js";
import { argsOf, resolve } from "./replay.js";
import { stepChange, stepPass, stepRewrite } from "./steps.js";
import { commandFor, toggle } from "./switches.js";

/** @type {Record<string, (scene: Scene) => void>} */
const ACTIONS = {
  "[": (scene) => stepPass(scene, scene.model.rewrites, -1),
  "]": (scene) => stepPass(scene, scene.model.rewrites, 1),
  "{": (scene) => stepPass(scene, scene.selection.rewrites, -1),
  "}": (scene) => stepPass(scene, scene.selection.rewrites, 1),
  k: (scene) => stepChange(scene, -1),
  j: (scene) => stepChange(scene, 1),
  ",": (scene) => stepRewrite(scene, -1),
  ".": (scene) => stepRewrite(scene, 1),
  d: goToDefinition,
  u: goToUse,
  w: goToReason,
  1: () => change({ view: "changes" }),
  2: () => change({ view: "sides" }),
  3: () => change({ view: "full" }),
  4: () => change({ view: "graph" }),
  t: togglePass,
  r: ({ address }) => change({ exact: address.exact ? null : 1 }),
  "/": () => showDialog("search"),
  "?": () => showDialog("help"),
  y: () => (IS_LIVE ? wish({ share: true }) : copy(location.href, "link")),
  c: ({ address }) => copy(commandFor(address), "command"),
  i: () => openPage("index"),
  Escape: () => change(NOTHING),
};

/** @param {() => Scene} scene */
export function watchKeys(scene) {
  document.addEventListener("keydown", (event) => {
    const busy = hit(event, "input[type=search]") || document.querySelector("dialog[open]");
    const isShortcut =
      (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (busy || isShortcut || !Object.hasOwn(ACTIONS, event.key)) return;
    event.preventDefault();
    ACTIONS[event.key](scene());
  });
  document.addEventListener("click", (event) => {
    ACTIONS[hit(event, "[data-key]")?.dataset.key ?? ""]?.(scene());
    if (event.target instanceof HTMLDialogElement) event.target.close();
  });
}

/**
 * Switches the pass that has the focus in the bar, or else that of this page.
 * @param {Scene} scene
 */
function togglePass(scene) {
  const focused = document.activeElement?.closest("#pipeline li")?.querySelector("input");
  const box = focused ?? document.querySelector(`input.switch[value="${scene.page}"]`);
  if (box) toggle(box.getAttribute("value") ?? "", scene);
  else announce("Open a pass's page first");
}

/** @param {string} id */
function showDialog(id) {
  /** @type {HTMLDialogElement} */ (byId(id)).showModal();
  byId(id).querySelector("input")?.select();
}

/**
 * Shows the selected value where it was made.
 * @param {Scene} scene
 */
function goToDefinition({ selection }) {
  const value = selection.value ?? [...selection.values][0];
  if (!value) return announce("Select a value first");
  if (value.born) openRewrite(value.born, { ...NOTHING, v: value.id });
  else openPage("ssa", { ...NOTHING, v: value.id });
}

/** The value whose uses are being visited, and the use last selected. */
let visiting = { definition: -1, use: -1 };

/**
 * Selects each use of the selected value in turn.
 * @param {Scene} scene
 */
function goToUse(scene) {
  const { model, selection } = scene;
  const selected = selection.value?.id ?? -1;
  const definition = selected === visiting.use ? visiting.definition : selected;
  const snapshot = snapshotsOf(scene).find(({ blockOf }) => blockOf.has(definition));
  const users = (snapshot?.blocks ?? []).flatMap((block) => {
    if (!block || !snapshot) return [];
    const passed = block.edges.flatMap((edge) => edge.slice(1)).map((id) => resolve(snapshot, id));
    const operands = (/** @type {number} */ id) =>
      argsOf(snapshot, id).concat(id === block.insts.at(-1) ? passed : []);
    return block.insts.filter((id) => operands(id).includes(definition));
  });
  if (users.length === 0)
    return announce(definition < 0 ? "Select a value first" : "Nothing uses it here");
  const at = (users.indexOf(selected) + 1) % users.length;
  visiting = { definition, use: users[at] };
  selectValue(model.values[users[at]]);
  announce(`Use ${at + 1} of ${users.length} of ${model.values[definition].label}`);
}

/**
 * Shows the last thing that an optimization said about the selection.
 * @param {Scene} scene
 */
function goToReason({ model, selection }) {
  const reason = selection.rewrites.findLast(({ id }) => id < model.optimized);
  if (reason) openRewrite(reason);
  else announce("No pass has said anything about it");
}
