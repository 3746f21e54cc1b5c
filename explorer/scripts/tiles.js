// Instruction selection: the operations that each group of instructions stands for.
//
// An instruction knows the one value that it came from. An operand of that value with no
// instruction of its own was covered by the same tile.

/** @import { Model, RawCode, Snapshot, Value } from "./types.js" */
/** @import { DumpLine } from "./dumps.js" */

import { counted, el, fileUnder, prose } from "./dom.js";
import { drawInstruction, origin } from "./dumps.js";
import { isWork } from "./model.js";
import { plainText, spell } from "./print.js";
import { argsOf, replay } from "./replay.js";

/** @type {import("./print.js").Manner} */
export const READABLE = { exact: false, marked: new Set() };

/** @param {Model} model @returns {DumpLine[]} */
export function tileLines(model) {
  const snapshot = replay(model, model.rewrites.length);
  /** @type {Map<number, RawCode[]>} */
  const emitted = new Map();
  for (const inst of model.raw.code) if (inst[3] >= 0) fileUnder(emitted, inst[3], inst);

  /** A value's operands that it covers, each after its own. @param {Value} value @returns {Value[]} */
  const covered = (value, seen = new Set()) =>
    argsOf(snapshot, value.id).flatMap((id) => {
      const operand = model.values[id];
      if (emitted.has(id) || seen.has(id) || !isWork(operand)) return [];
      return [...covered(operand, seen.add(id)), ...(isFree(operand) ? [] : [operand])];
    });

  return [...emitted].map(([id, code]) => {
    const value = model.values[id];
    const values = [...covered(value), value];
    const draw = () => {
      const operations = values.map((it) => drawOperation(snapshot, it));
      const accesses = values.filter(({ form }) => form.name === "load" || form.name === "store");
      const addresses = accesses.map((it) => model.values[argsOf(snapshot, it.id)[0]]);
      const sums = addresses
        .filter((it) => values.includes(it))
        .flatMap((it) => [...covered(it), it]);
      const note = describeTile(values.length, new Set(sums).size, code);
      return [
        el("div", "operations", ...operations, note && el("small", "", prose(note))),
        el("div", "instructions", ...code.map((inst) => drawInstruction(model, inst))),
        origin(value),
      ];
    };
    return { value, values, draw };
  });
}

/**
 * Whether an operation without an instruction only gives bits another name.
 * @param {Value} value
 */
function isFree({ form }) {
  return form.kind === "plumbing" || ["convert", "bitcast", "pack"].includes(form.name);
}

/** @param {Snapshot} snapshot @param {Value} value */
function drawOperation(snapshot, value) {
  const element = el("code", "", plainText(spell(snapshot, value, READABLE)));
  element.dataset.value = String(value.id);
  return element;
}

/** @param {number} operations @param {number} inAddress @param {RawCode[]} code */
function describeTile(operations, inAddress, code) {
  if (operations === 1) return "";
  const made =
    code.length === 1 ? `one \`${code[0][2].split(" ")[0]}\`` : counted(code.length, "instruction");
  const address = inAddress > 0 ? `, whose address does ${inAddress} of them` : "";
  return `${operations} operations became ${made}${address}.`;
}
