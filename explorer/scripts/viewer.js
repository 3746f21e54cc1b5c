// The frame beside the editor. It stays on the reader's function, stage and selection, whatever an
// edit does to the names of the pages.

/** @import { Contents, Loaded, Spot } from "./types.js" */

import { byId } from "./dom.js";

const SPOT_KEY = "phiscope/1/spot";

/** @param {(path: string) => string} addressOf The address of a page of the site. */
export function createViewer(addressOf) {
  const frame = /** @type {HTMLIFrameElement} */ (byId("pages"));
  /** @type {Spot} */
  let spot = { symbol: null, page: "index", hash: "" };
  let shown = "";
  let isAsked = false;
  try {
    spot = JSON.parse(sessionStorage.getItem(SPOT_KEY) ?? "null") ?? spot;
  } catch {
    // Without storage, a reload starts at the overview.
  }

  /** Nothing, while the frame loads or shows the browser's own error page. @returns {?Loaded} */
  const page = () => {
    try {
      return Reflect.get(frame.contentWindow ?? {}, "phiscope") ?? null;
    } catch {
      return null;
    }
  };

  /** @param {Contents} now @param {?Contents} before */
  const pathIn = ({ functions, pages }, before) => {
    const symbols = Object.keys(functions);
    // A function that goes while another comes was renamed.
    const renamed = symbols.find((symbol) => before && !Object.hasOwn(before.functions, symbol));
    const symbol = spot.symbol && (symbols.includes(spot.symbol) ? spot.symbol : renamed);
    const folder = symbol ? functions[symbol] : "";
    if (!symbol && symbols.length > 1) return "index.html";
    return folder + (Object.hasOwn(pages, spot.page) ? pages[spot.page] : "index.html");
  };

  return {
    spot: () => spot,
    /** The frame has moved. @param {Spot} next */
    note(next) {
      if (isAsked) return;
      spot = next;
      try {
        sessionStorage.setItem(SPOT_KEY, JSON.stringify(spot));
      } catch {
        // As above.
      }
    },
    /** Goes there once the next pages have come. @param {Partial<Spot>} next */
    ask(next) {
      spot = { symbol: null, page: "index", hash: "", ...next };
      isAsked = true;
    },
    /** @param {string} contents As JSON. @param {boolean} isLatest Whether it answers the last edit. */
    follow(contents, isLatest) {
      if (!isLatest && (isAsked || !shown)) return;
      const { reload, bookmark } = (!isAsked && page()) || {};
      if (contents === shown && reload) return reload();
      const path = pathIn(JSON.parse(contents), isAsked ? null : JSON.parse(shown || "null"));
      // Its query differs each time, or else a new fragment alone would load nothing.
      const address = new URL(addressOf(path), location.href);
      address.searchParams.set("at", String(Date.now()));
      address.hash = bookmark?.() ?? spot.hash;
      frame.contentWindow?.location.replace(address);
      [shown, isAsked] = [contents, false];
    },
  };
}
