// The pipeline as a list whose steps can be ticked and moved.

/** @import { Step } from "./types.js" */

import { el } from "./dom.js";

/** @param {HTMLElement} list @param {Step[]} steps @param {(steps: Step[]) => void} changed */
export function drawOrder(list, steps, changed) {
  const boxes = () => [...list.querySelectorAll("input")];
  if (list.dataset.steps === JSON.stringify(steps)) return;
  list.dataset.steps = JSON.stringify(steps);
  let dragged = -1;
  const update = (/** @type {Step[]} */ next, /** @type {number} */ focus) => {
    changed(next);
    boxes()[focus]?.focus();
  };
  const move = (/** @type {number} */ from, /** @type {number} */ to) => {
    if (steps[from] && steps[to])
      update(steps.toSpliced(from, 1).toSpliced(to, 0, steps[from]), to);
  };
  const items = steps.map(({ pass, on }, at) => {
    const box = Object.assign(document.createElement("input"), {
      type: "checkbox",
      checked: on,
      value: pass,
    });
    box.addEventListener("change", () => update(steps.with(at, { pass, on: box.checked }), at));
    box.addEventListener("keydown", (event) => {
      if (event.key === "t" && !event.ctrlKey && !event.metaKey) box.click();
      const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
      if (!direction) return;
      event.preventDefault();
      if (event.altKey) move(at, at + direction);
      else boxes()[at + direction]?.focus();
    });
    const item = el("li", "", el("label", "", box, pass));
    item.draggable = true;
    item.addEventListener("dragstart", (event) => {
      event.dataTransfer?.setData("application/x-pass", pass);
      dragged = at;
    });
    item.addEventListener("dragover", (event) => event.preventDefault());
    item.addEventListener("drop", (event) => {
      event.preventDefault();
      move(dragged, at);
    });
    return item;
  });
  list.replaceChildren(...items);
}
