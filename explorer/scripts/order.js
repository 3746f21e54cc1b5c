// The pipeline as a list whose steps can be ticked and moved.

/** @import { Step } from "./types.js" */

import { el } from "./dom.js";

/** @param {HTMLElement} list @param {Step[]} steps @param {(steps: Step[]) => void} changed */
export function drawOrder(list, steps, changed) {
  let dragged = -1;
  const update = (/** @type {Step[]} */ next, /** @type {number} */ focus) => {
    drawOrder(list, next, changed);
    list.querySelectorAll("input")[focus]?.focus();
    changed(next);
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
      const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
      if (!event.altKey || !direction) return;
      event.preventDefault();
      move(at, at + direction);
    });
    const item = el("li", "", el("label", "", box, pass));
    item.draggable = true;
    item.addEventListener("dragstart", () => (dragged = at));
    item.addEventListener("dragover", (event) => event.preventDefault());
    item.addEventListener("drop", () => move(dragged, at));
    return item;
  });
  list.replaceChildren(...items);
}
