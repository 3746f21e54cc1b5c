// Our machine code beside that of Go's compiler, for each line of the source.

/** @import { Model, RawCode } from "./types.js" */
/** @import { DumpLine } from "./dumps.js" */

import { el, fileUnder } from "./dom.js";
import { drawInstruction } from "./dumps.js";

/** @param {Model} model @returns {DumpLine[]} */
export function besideLines(model) {
  const { code, go_code, units } = model.raw;
  /** @type {Map<string, RawCode[]>} */
  const ours = new Map();
  /** @type {Map<string, string[]>} */
  const theirs = new Map();
  // Go puts a function's frame on its first line, so ours goes there too.
  for (const inst of code) {
    const { body = model.bodies[0], line = units[0].line } = model.values[inst[3]]?.place ?? {};
    if (!/^(\.|nop)/.test(inst[2])) fileUnder(ours, `${body.unit.file}:${line}`, inst);
  }
  for (const [file, line, text] of go_code) fileUnder(theirs, `${file}:${line}`, text);
  const texts = new Map(
    units.flatMap(({ file, line, text }) =>
      text.split("\n").map((it, at) => [`${file}:${line + at}`, it.trim()]),
    ),
  );
  const places = [...new Set([...texts.keys(), ...theirs.keys()])];
  return places
    .filter((place) => ours.has(place) || theirs.has(place))
    .map((place) => {
      const own = ours.get(place) ?? [];
      const draw = () => [
        el("h3", "", el("b", "", place), texts.get(place)),
        el("div", "instructions", ...own.map((inst) => drawInstruction(model, inst))),
        el("div", "instructions go", ...(theirs.get(place) ?? []).map((it) => el("code", "", it))),
      ];
      return { values: own.map(([, , , id]) => model.values[id]), draw };
    });
}

export function drawBesideHeading() {
  return [el("div", "pair columns", el("span", "", "phiscope"), el("span", "", "go build"))];
}
