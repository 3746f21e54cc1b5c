// Long listings are drawn in sections: at once where the reader looks, and the rest when the
// browser is idle, so that its own Find still sees everything.

/** @type {Map<Element, () => void>} */
const undrawn = new Map();

const nearby = new IntersectionObserver((entries) => {
  for (const entry of entries) if (entry.isIntersecting) drawNow(entry.target);
});

/**
 * Has a section drawn, or drawn again, soon.
 * @param {Element} section
 * @param {() => void} draw
 */
export function drawSoon(section, draw) {
  if (undrawn.size === 0) whenIdle();
  undrawn.set(section, draw);
  nearby.observe(section);
}

/** @param {Element} section */
export function drawNow(section) {
  const draw = undrawn.get(section);
  undrawn.delete(section);
  nearby.unobserve(section);
  if (section.isConnected) draw?.();
}

function whenIdle() {
  setTimeout(() => {
    const deadline = performance.now() + 6;
    for (const section of undrawn.keys()) {
      if (performance.now() > deadline) return whenIdle();
      drawNow(section);
    }
  }, 30);
}
