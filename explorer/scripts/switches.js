// Turning passes off. What each setting gives was compiled beforehand, so this works offline.

/** @import { Model, RawFunction, Scene } from "./types.js" */

import { NOTHING, change, loadScript, loaded, readAddress } from "./address.js";
import { all, button, byId, el, prose } from "./dom.js";
import { copy } from "./hints.js";
import { inlineStack } from "./model.js";

/** @type {Map<number, RawFunction>} */
const variants = new Map();

/** @param {Record<string, string>} address */
function passesOff({ off = "" }) {
  return switchBoxes()
    .map(({ value }) => value)
    .filter((pass) => off.split(",").includes(pass))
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
export function toggle(pass, { selection }) {
  const off = new Set(passesOff(readAddress()));
  if (!off.delete(pass)) off.add(pass);
  change({ ...lineOnly(selection), off: [...off].sort().join(",") });
}

/**
 * Ids differ between two compilations, but the lines of the source do not.
 * @param {Scene["selection"]} selection
 */
export function lineOnly({ places }) {
  const place = inlineStack(places[0]).at(-1);
  return { ...NOTHING, run: null, line: place ? `0.${place.line}` : null };
}

/**
 * The data for the passes that are on, or the base data if there is none.
 * @param {Record<string, string>} address
 * @returns {Promise<RawFunction> | RawFunction}
 */
export function dataFor(address) {
  const base = /** @type {RawFunction} */ (loaded().base);
  const variant = loaded().switches?.[passesOff(address).join(",")];
  if (variant === undefined) return base;
  const keep = () => variants.set(variant, loaded().variant ?? base).get(variant) ?? base;
  return variants.get(variant) ?? loadScript(`variant-${variant}.js`).then(keep);
}

/**
 * The command that writes these pages with the passes as they are switched.
 * @param {Record<string, string>} address
 */
export function commandFor(address) {
  const { command = "", passes = "" } = document.body.dataset;
  const list = [passes, ...passesOff(address).map((pass) => `-${pass}`)].join(",");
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
  const known = passes.length === 0 || passes.join(",") in (loaded().switches ?? {});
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
  const same = el("p", "", "Nothing changes for this function.");
  const restore = button("", () => change({ ...NOTHING, off: null, run: null }), "Switch all on");
  const title = el("h2", "", `Without ${passes.join(", ")}`);
  byId("what-if").replaceChildren(title, !known ? unknown : raw.effects ? effects : same, restore);
  byId("what-if").hidden = passes.length === 0;
}
