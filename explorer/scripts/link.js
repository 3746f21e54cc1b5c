// A link to the playground holds all that is needed to show the same page. It is in the fragment,
// which no server sees.
//
// Version 1: `#v=1&code=` and then deflated JSON in base64url, of the type `Shared`.

/** @import { Spot, Step } from "./types.js" */
/** @typedef {{ text: string, isTest: boolean, steps: ?Step[], spot: Spot }} Shared */

import { deflate, inflate } from "./compression.js";

const LINK_VERSION = "1";
const LARGEST_SHARED = 1 << 20;

/** @param {Shared} shared */
export async function linkTo(shared) {
  const code = await deflate(JSON.stringify(shared));
  return new URL(`#v=${LINK_VERSION}&code=${code}`, location.href).href;
}

/**
 * What this page's address holds. Anyone may have written it.
 * @returns {Promise<?Shared>}
 */
export async function readLink() {
  const { v, code } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (code === undefined) return null;
  if (v !== LINK_VERSION) throw new Error("This link is from a later playground than this one.");
  try {
    const { text, isTest, steps, spot } = JSON.parse(await inflate(code, LARGEST_SHARED));
    const asStep = (/** @type {Step} */ it) => ({ pass: String(it.pass), on: Boolean(it.on) });
    return {
      text: text.toWellFormed(),
      isTest: Boolean(isTest),
      steps: steps?.map(asStep) ?? null,
      spot: {
        symbol: spot.symbol?.toString() ?? null,
        page: String(spot.page),
        hash: String(spot.hash),
      },
    };
  } catch {
    throw new Error("This link is cut short or damaged, or holds more than a megabyte.");
  }
}
