// How to remove a bounds check, or else why nothing is offered and what to do about that.

/** @import { Place, Scene } from "./types.js" */

import { IS_LIVE, loaded, wish } from "./address.js";
import { button, counted, el, prose } from "./dom.js";
import { copy } from "./hints.js";
import { commandFor } from "./switches.js";

/** @param {Scene} scene @param {Place} place */
export function drawFixes(scene, place) {
  const { model, address } = scene;
  const fixes = model.raw.fixes.filter((fix) => fix.place === place.id);
  if (fixes.length === 0 && !model.raw.checks.includes(place.id)) return [];
  const items = fixes.map(({ line, statement, caveat }) =>
    el("li", "", `Before line ${line}, add`, el("pre", "", statement), prose(caveat)),
  );
  const proof = el("p", "credit", "Each was compiled by phiscope, and the check went.");
  const [title, ...body] =
    fixes.length > 0
      ? [`${counted(fixes.length, "way")} to remove this check`, el("ul", "", ...items), proof]
      : explainLack(scene, place);
  const card = el("details", "card fixes", el("summary", "", title), ...body);
  card.toggleAttribute("open", "fixes" in address);
  return [card];
}

/** @param {Scene} scene @param {Place} place @returns {[string, ...HTMLElement[]]} */
function explainLack({ model, address }, place) {
  const say = (/** @type {string} */ text) => el("p", "", prose(text));
  const [, tried] = model.raw.searches.find(([at]) => at === place.id) ?? [];
  if (place.body.call)
    return [
      "No fix here",
      say(
        `This check is in \`${place.body.unit.name}\`. Fixes are sought only in a function's own text.`,
      ),
    ];
  if (tried === 0)
    return [
      "No fix is known",
      say(
        "phiscope has no guess for a check of this form. It has them for the counter of a loop, and for rising constant indices.",
      ),
    ];
  if (tried)
    return [
      "No fix was found",
      say(
        `With each of the ${counted(tried, "statement")} that phiscope tried, the check stayed or the program did not compile.`,
      ),
    ];
  if (IS_LIVE)
    return [
      "Fixes were not sought yet",
      el(
        "p",
        "",
        button("link", () => wish({ fixes: true }), "Look for fixes in this function"),
      ),
    ];
  const command = commandFor(address, loaded().frame.own_command);
  const link = button("link", () => copy(command, "command"), el("code", "", command));
  return [
    "Fixes were not sought",
    say("Each trial takes a compilation, so not every check gets one. To try this one, run"),
    link,
  ];
}
