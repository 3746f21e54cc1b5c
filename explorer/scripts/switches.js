// Turning passes off. What each setting gives was compiled beforehand, so this works offline. Beside
// an editor, it is compiled on the spot.

/** @import { Model, RawFunction, Scene } from "./types.js" */

import { IS_LIVE, NOTHING, change, loadScript, loaded, readAddress, wish } from "./address.js";
import { bookmarkOf } from "./bookmark.js";
import { all, button, byId, el, prose, remembered } from "./dom.js";
import { copy } from "./hints.js";

/** @type {Map<number, RawFunction>} */
const variants = new Map();
const lastBase = remembered((/** @type {string} */ json) => JSON.parse(json));

/** @param {Record<string, string>} address */
function passesOff({ off = "" }) {
  const named = IS_LIVE ? loaded().frame.off : off.split(",");
  return switchBoxes()
    .map(({ value }) => value)
    .filter((pass) => named.includes(pass))
    .sort();
}

function switchBoxes() {
  return /** @type {HTMLInputElement[]} */ (all("input.switch"));
}

/**
 * Turns a pass off, or on again.
 * @param {string} pass
 * @param {Scene} scene
 */
export function toggle(pass, scene) {
  const off = passesOff(readAddress());
  if (!off.includes(pass)) switchOff([pass], scene);
  else if (IS_LIVE) wish({ on: [pass] });
  else change({ ...bookmarkOf(scene), off: off.filter((other) => other !== pass).join(",") });
}

/** @param {string[]} passes @param {Scene} scene */
export function switchOff(passes, scene) {
  const off = [...new Set(passesOff(readAddress()).concat(passes))].sort();
  if (IS_LIVE) wish({ off });
  else change({ ...bookmarkOf(scene), off: off.join(",") });
}

/**
 * The data for the passes that are on, or the base data if there is none.
 * @param {Record<string, string>} address
 * @returns {Promise<RawFunction> | RawFunction}
 */
export function dataFor(address) {
  const { base = "", switches } = loaded();
  const variant = switches?.[passesOff(address).join(",")];
  if (variant === undefined) return lastBase(base);
  const keep = () => {
    const pieces = loaded().variant ?? [base];
    const texts = pieces.map((it) => (Array.isArray(it) ? base.slice(it[0], it[0] + it[1]) : it));
    variants.set(variant, JSON.parse(texts.join("")));
    return dataFor(address);
  };
  return variants.get(variant) ?? loadScript(`variant-${variant}.js`).then(keep);
}

/**
 * A command, with the passes as they are switched. The usual one writes these pages.
 * @param {Record<string, string>} address
 */
export function commandFor(address, command = loaded().frame.command) {
  // A live page was compiled with its switches as they are.
  const off = IS_LIVE ? [] : passesOff(address);
  const list = [loaded().frame.passes, ...off.map((pass) => `-${pass}`)].join(",");
  return list === "default" ? command : `${command} -passes=${list}`;
}

/**
 * Shows the switches, and the words that depend on them.
 * @param {Model} model
 * @param {string} page
 * @param {string} off
 */
export function showSwitches({ raw }, page, off) {
  const passes = passesOff({ off });
  const known = IS_LIVE || passes.length === 0 || passes.join(",") in (loaded().switches ?? {});
  const isOff = (/** @type {string} */ pass) => known && passes.includes(pass);
  for (const box of switchBoxes()) box.checked = !passes.includes(box.value);
  for (const link of all("#pipeline a[data-page]")) {
    const name = link.dataset.page ?? "";
    const [badge = ""] = raw.pages[name] ?? [];
    link.parentElement?.classList.toggle("idle", link.parentElement.matches(".pass") && !badge);
    link.querySelector(".badge")?.replaceChildren(isOff(name) ? "off" : badge);
  }
  const sentence = isOff(page) ? "this pass is switched off." : (raw.pages[page]?.[1] ?? "");
  if (page in raw.pages || isOff(page))
    document.getElementById("yours")?.replaceChildren(prose(sentence));
  // These two were escaped by the templates that wrote them.
  for (const list of all("#findings")) list.innerHTML = raw.findings;
  const effects = el("div", "effects");
  effects.innerHTML = raw.effects;
  const command = commandFor({ off });
  const unknown = el(
    "p",
    "",
    "This setting was not compiled beforehand, so the page is unchanged. To see it, run ",
  );
  unknown.append(button("link", () => copy(command, "command"), el("code", "", command)));
  if (Object.keys(loaded().switches ?? {}).length === 0)
    unknown.append(prose(". With `-what-if`, the switches work here too."));
  const same = el("p", "", "The machine code is the same for this function.");
  const restore = button("", () => change({ ...NOTHING, off: null, run: null }), "Switch all on");
  const title = el("h2", "", `Without ${passes.join(", ")}`);
  byId("what-if").replaceChildren(title, !known ? unknown : raw.effects ? effects : same, restore);
  byId("what-if").hidden = IS_LIVE || passes.length === 0;
}
