// What floats over a page: definitions on hover or focus, and short notices.

import { byId, hit, prose } from "./dom.js";

export function watchForTips() {
  const tip = byId("tip");
  const show = (/** @type {Event} */ event) => {
    const term = hit(event, "[data-tip]");
    tip.hidden = !term;
    if (!term) return;
    tip.replaceChildren(prose(term.dataset.tip ?? ""));
    const box = term.getBoundingClientRect();
    const below = box.bottom + tip.offsetHeight + 12 < innerHeight;
    tip.style.left = `${Math.max(8, Math.min(box.left, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${below ? box.bottom + 6 : box.top - tip.offsetHeight - 6}px`;
  };
  document.addEventListener("mouseover", show);
  document.addEventListener("focusin", show);
  document.addEventListener("click", () => (tip.hidden = true), true);
}

/** @param {string} text */
export function announce(text) {
  const notice = byId("notice");
  notice.textContent = text;
  notice.animate({ opacity: [1, 1, 1, 1, 0] }, 2500);
}

/** @param {string} text @param {string} what */
export function copy(text, what) {
  // A page that came over plain HTTP has no clipboard.
  (navigator.clipboard?.writeText(text) ?? Promise.reject()).then(
    () => announce(`Copied the ${what}`),
    () => prompt(`Copy the ${what}:`, text),
  );
}
