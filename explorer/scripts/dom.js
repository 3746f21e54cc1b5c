// Building elements. Text only ever enters a page as text nodes, so it is never read as markup.

/** @typedef {Node | string | null | false | undefined} Child */

/**
 * @param {string} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function el(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(className, action, ...children) {
  const element = el("button", className, ...children);
  element.addEventListener("click", (event) => {
    event.preventDefault();
    event.stopPropagation();
    action();
  });
  return element;
}

/**
 * A sentence in which code stands between backquotes.
 * @param {string} text
 */
export function prose(text) {
  const pieces = text.replace(/^[a-z]/, (first) => first.toUpperCase()).split("`");
  return el("span", "", ...pieces.map((piece, at) => (at % 2 ? el("code", "", piece) : piece)));
}

/** @param {HTMLElement} element @param {string} text */
export function withTip(element, text) {
  if (text) element.dataset.tip = text;
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} selector @param {ParentNode} within */
export function all(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/** @param {Event} event @param {string} selector */
export function hit(event, selector) {
  const { target } = event;
  return /** @type {?HTMLElement} */ (target instanceof Element ? target.closest(selector) : null);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Scrolls only the element's own pane: to put it `top` pixels down, or else just into view.
 * @param {?Element | undefined} element
 * @param {number} [top]
 */
export function reveal(element, top) {
  const pane = element?.closest(".scroll");
  if (!element || !pane) return;
  const [box, frame] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  const visible = box.top >= frame.top && Math.min(box.bottom, box.top + 40) <= frame.bottom;
  if (top !== undefined || !visible)
    pane.scrollTop += box.top - frame.top - (top ?? frame.height / 3);
  if (box.left > frame.right - 60 || box.right < frame.left) {
    pane.scrollLeft += (box.left + box.right - frame.left - frame.right) / 2;
  }
}

/**
 * Adds `item` to the list under `key`.
 * @template K, V
 * @param {Map<K, V[]>} lists
 * @param {K} key
 * @param {V} item
 */
export function fileUnder(lists, key, item) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/**
 * Remembers the last result, for as long as the arguments stay the same.
 * @template {unknown[]} A
 * @template R
 * @param {(...args: A) => R} compute
 * @returns {(...args: A) => R}
 */
export function remembered(compute) {
  /** @type {?{ args: A, result: R }} */
  let last = null;
  return (...args) => {
    if (!last || last.args.some((arg, at) => arg !== args[at])) {
      last = { args, result: compute(...args) };
    }
    return last.result;
  };
}

/** A short stand-in for a text: FNV-1a. @param {string} text */
export function digest(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x1000193);
  return hash >>> 0;
}
