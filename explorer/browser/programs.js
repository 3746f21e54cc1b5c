// The sites that several tests read. Each is written once, when it is first wanted.

import { pathToFileURL } from "node:url";

import { explore, newFolder, phiscope, saved } from "./support.js";

function once(write) {
  let address;
  return () => (address ??= write());
}

export const footprint = once(() => explore("-func=footprint", "examples/footprint.go"));
export const largest = once(() => explore("-func=largest", "examples/footprint.go"));

/** A function of 400 lines and 200 blocks, with one division. */
export const long = once(() => {
  const step = (n) => `\tif xs[${n}] > h {\n\t\th = h*31 + xs[h]\n\t\tprintln(${n})\n\t}\n`;
  const steps = Array.from({ length: 100 }, (_, n) => step(n));
  steps.splice(70, 0, "\th += h / 10\n");
  return explore(
    saved(
      "long.go",
      `package long\n\nfunc Long(xs []uint, h uint) uint {\n${steps.join("")}\treturn h\n}\n`,
    ),
  );
});

export const tour = once(() => {
  const written = phiscope("tour", "-no-open", "-o", newFolder());
  return pathToFileURL(written.replace("wrote ", "").trim()).href;
});

/** The pages of these declarations. */
export function pagesOf(source, ...flags) {
  return explore("-no-go", ...flags, saved("p.go", `package p\n${source}\n`));
}
