// Writes `codemirror.js`, which is committed so that building phiscope needs no Node. It starts with
// the licences of all that is in it. With `--check`, fails if the committed file is another.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";

import { build } from "esbuild";

const OUTPUT = "editor/codemirror.js";

const { outputFiles, metafile } = await build({
  entryPoints: ["editor/parts.js"],
  outfile: OUTPUT,
  bundle: true,
  minify: true,
  globalName: "CodeMirror",
  metafile: true,
  write: false,
});
const used = Object.entries(metafile.outputs[OUTPUT].inputs).filter(([, it]) => it.bytesInOutput);
const folders = used.flatMap(([path]) => /^node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
const licences = [...new Set(folders)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8")}`;
});
const text = `/*! Made by editor/bundle.js from:\n\n${licences.join("\n")}*/\n${outputFiles[0].text}`;
if (process.argv.includes("--check"))
  assert.ok(readFileSync(OUTPUT, "utf8") === text, `${OUTPUT} is stale: run npm run editor`);
else writeFileSync(OUTPUT, text);
