// The life of the selection: the passes that touched it, and the machine code that is left.

/** @import { Rewrite, Run, Scene } from "./types.js" */

import { openPage, openRewrite } from "./address.js";
import { button, counted, el, fileUnder, withTip } from "./dom.js";
import { signOf } from "./model.js";
import { sign } from "./rows.js";

const MOST_INSTRUCTIONS = 8;

/** @param {Scene} scene */
export function drawHistory({ model, selection, step }) {
  /** @type {Map<Run, Rewrite[]>} */
  const runs = new Map();
  for (const rewrite of selection.rewrites) fileUnder(runs, rewrite.run, rewrite);
  const stops = [...runs].map(([run, [first, ...rest]]) => {
    const count = rest.length > 0 ? String(rest.length + 1) : "";
    const className = `chip ${step?.run === run ? "current" : ""}`;
    const stop = button(
      className,
      () => openRewrite(first),
      run.pass,
      " ",
      sign(signOf(first), count),
    );
    return withTip(stop, first.text);
  });
  if ([...selection.values].some(({ born }) => !born))
    stops.unshift(button("chip", () => openPage("ssa"), "ssa"));
  const code = model.raw.code.filter(([, , , value]) => selection.values.has(model.values[value]));
  if (code.length > 0) stops.push(button("chip", () => openPage("asm"), "asm"));
  const shown = code.slice(0, MOST_INSTRUCTIONS).map(([, , text]) => text);
  if (code.length > shown.length)
    shown.push(`⋯ ${counted(code.length - shown.length, "more instruction")}`);
  const none =
    model.raw.code.length > 0 && el("p", "hint", "No machine instruction comes from it.");
  const ending = shown.length > 0 ? el("pre", "", shown.join("\n")) : none;
  return el("section", "history", el("h4", "", "History"), el("p", "trail", ...stops), ending);
}
