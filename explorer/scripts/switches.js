// Turning passes off. What each setting gives was compiled beforehand, so this works offline.

/** @import { Model, RawFunction, Scene } from "./types.js" */

import { NOTHING, change, loaded, readAddress } from "./address.js";
import { all, button, byId, el, prose } from "./dom.js";
import { copy } from "./hints.js";

/** @param {Record<string, string>} address */
function passesOff({ off = "" }) {
  return switchBoxes().map(({ value }) => value).filter((pass) => off.split(",").includes(pass)).sort();
}

function switchBoxes() {
  return /** @type {HTMLInputElement[]} */ (all("input.switch"));
}

/** Turns a pass off, or on again. @param {string} pass @param {Scene} scene */
export function toggle(pass, { selection }) {
  const off = new Set(passesOff(readAddress()));
  if (!off.delete(pass)) off.add(pass);
  // Ids differ between variants, but the lines of the source do not.
  const [place] = selection.places;
  const line = place && !place.body.call ? `0.${place.line}` : null;
  change({ ...NOTHING, line, run: null, off: [...off].sort().join(",") });
}

/** The data for the passes that are on, or the base data if there is none. @param {Record<string, string>} address @returns {Promise<RawFunction> | RawFunction} */
export function dataFor(address) {
  const base = /** @type {RawFunction} */ (loaded().base);
  const variant = loaded().switches?.[passesOff(address).join(",")];
  if (variant === undefined || variant < 0) return base;
  const ready = () => loaded().variants?.[variant];
  return (
    ready() ??
    new Promise((done) => {
      const file = `variant-${variant}.js`;
      const script = document.createElement("script");
      script.src = loaded().packedScript?.(file) ?? file;
      script.onload = script.onerror = () => done(ready() ?? base);
      document.head.append(script);
    })
  );
}

/** The command that writes these pages with the passes as they are switched. @param {Record<string, string>} address */
export function commandFor(address) {
  const { command = "", passes = "" } = document.body.dataset;
  const list = [passes, ...passesOff(address).map((pass) => `-${pass}`)].join(",");
  return list === "default" ? command : `${command} -passes=${list}`;
}

/** Shows the switches, and the words that depend on them. @param {Model} model @param {string} page @param {string} off */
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
  if (page in raw.pages || isOff(page)) document.getElementById("yours")?.replaceChildren(prose(sentence));
  // These two were escaped by the templates that wrote them.
  for (const list of all("#findings")) list.innerHTML = raw.findings;
  const effects = el("div", "effects");
  effects.innerHTML = raw.effects;
  const command = commandFor({ off });
  const unknown = el("p", "", "This was not compiled beforehand, so the page is unchanged. To see it, run ");
  unknown.append(button("link", () => copy(command, "command"), el("code", "", command)));
  const same = el("p", "", "Nothing changes for this function.");
  const restore = button("", () => change({ ...NOTHING, off: null, run: null }), "Switch all on");
  const title = el("h2", "", `Without ${passes.join(", ")}`);
  byId("what-if").replaceChildren(title, !known ? unknown : raw.effects ? effects : same, restore);
  byId("what-if").hidden = passes.length === 0;
}
