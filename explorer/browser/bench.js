// Measures the explorer beside Go's ssa.html, and prints a table. It needs Go on PATH.

/** @import { Browser, Page } from "playwright-core" */

import { execFileSync } from "node:child_process";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { ROOT, hostFiles, launch, newFolder, phiscope, serve } from "./support.js";

const FUNCTIONS = [
  ["compress/flate", "(*decompressor).huffmanBlock"],
  ["time", "parse"],
];
const ROUNDS = 3;
const EDITS = 9;
const PATIENCE_MS = 600_000;

const browser = await launch();
console.log(
  "| Function | Tool | Write | Size | Open | Select, median | Select, slowest |\n|---|---|--:|--:|--:|--:|--:|",
);
// With `--edits`, only the time to follow an edit is measured.
for (const [path, name] of process.argv.includes("--edits") ? [] : FUNCTIONS) {
  const [ours, theirs] = [newFolder(), newFolder()];
  const ourTime = fastest(() => phiscope("explore", "-func", name, "-o", ours, path));
  const theirTime = fastest(goDumper(path, name, theirs));
  const pages = readdirSync(ours).filter((file) =>
    /^index|-(inline|bce|final|lower|asm)\.html$/.test(file),
  );
  const visits = [];
  for (const page of pages)
    visits.push(await visit(browser, join(ours, page), "#source [data-place]", ROUNDS));
  const slowest = {
    open: Math.max(...visits.map(({ open }) => open)),
    selections: visits.flatMap(({ selections }) => selections),
  };
  printRow(name, "phiscope", ourTime, sizeOf(ours), slowest);
  const html = join(theirs, "ssa.html");
  printRow(
    name,
    "`ssa.html`",
    theirTime,
    statSync(html).size,
    await visit(browser, html, ".ssa-value", 1),
  );
}
const server = await serve(join(ROOT, "examples/footprint.go"));
console.log(
  `\nUnder \`serve\`, the page follows an edit of \`examples/footprint.go\` in ${await followTime(browser, server.address)} ms (median).`,
);
await server.stop();
if (process.env.PHISCOPE_PLAYGROUND) {
  const address = await hostFiles(process.env.PHISCOPE_PLAYGROUND);
  console.log(`In the playground it takes ${await followTime(browser, address)} ms.`);
}
await browser.close();

/**
 * The time from an edit to the end of the frame that shows it.
 * @param {Browser} browser
 * @param {string} address
 */
async function followTime(browser, address) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(address);
  const frame = page.frameLocator("#pages");
  await frame.locator('body[data-ready] [data-name="footprint"] a').click();
  await frame.locator("body[data-ready].workspace").waitFor();
  const times = [];
  for (let edit = 0; edit < EDITS; edit++) {
    const time = page.evaluate(
      (factor) =>
        new Promise((done) => {
          const view = Reflect.get(window, "CodeMirror").EditorView.findFromDOM(document.body);
          const text = view.state.doc.toString();
          const [old] = /\]\*\d+/.exec(text) ?? [""];
          const index = text.indexOf(old);
          const start = performance.now();
          const shown = () =>
            requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
          // A live page tells the editor where it is each time that it has drawn.
          addEventListener("wish", shown, { once: true });
          view.dispatch({
            changes: { from: index, to: index + old.length, insert: `]*${factor}` },
          });
        }),
      2 << edit,
    );
    times.push(await time);
  }
  await page.close();
  return median(times).toFixed(0);
}

/** @param {number[]} numbers */
function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

/** @param {() => unknown} action */
function fastest(action) {
  const time = () => {
    const start = performance.now();
    action();
    return performance.now() - start;
  };
  return Math.min(...Array.from({ length: ROUNDS }, time));
}

/**
 * Gives what writes ssa.html, with the imports already built.
 * @param {string} path
 * @param {string} name
 * @param {string} cwd
 */
function goDumper(path, name, cwd) {
  const env = { ...process.env, GOSSAFUNC: name };
  const list = (/** @type {string[]} */ ...args) =>
    execFileSync("go", ["list", ...args, path], { encoding: "utf8" });
  writeFileSync(
    join(cwd, "importcfg"),
    list("-export", "-deps", "-f", "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}"),
  );
  const files = list("-f", '{{range .GoFiles}}{{$.Dir}}/{{.}}{{"\\n"}}{{end}}').trim().split("\n");
  const args = ["tool", "compile", "-std", "-p", path, "-importcfg", "importcfg", ...files];
  return () => execFileSync("go", args, { cwd, env, stdio: "pipe" });
}

/** @param {string} folder */
function sizeOf(folder) {
  return readdirSync(folder).reduce((sum, file) => sum + statSync(join(folder, file)).size, 0);
}

/**
 * The time to the first frame after a page has loaded, and that of some clicks spread over it.
 * @param {Browser} browser
 * @param {string} file
 * @param {string} selector
 * @param {number} rounds
 */
async function visit(browser, file, selector, rounds) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  let open = Infinity;
  for (let round = 0; round < rounds; round++) {
    await page.goto("about:blank");
    await page.goto(pathToFileURL(file).href, { timeout: PATIENCE_MS });
    open = Math.min(
      open,
      await page.evaluate(
        () =>
          new Promise((done) =>
            requestAnimationFrame(() => setTimeout(() => done(performance.now()))),
          ),
      ),
    );
  }
  const selections = [];
  const clicks = 3 * rounds;
  for (let click = 0; click < clicks; click++)
    selections.push(await select(page, selector, (click + 0.5) / clicks));
  await page.close();
  return { open, selections };
}

/**
 * The time from a click to the end of the frame that shows it.
 * @param {Page} page
 * @param {string} selector
 * @param {number} fraction
 * @returns {Promise<number>}
 */
function select(page, selector, fraction) {
  return page.evaluate(
    ({ selector, fraction }) =>
      new Promise((done) => {
        const targets = document.querySelectorAll(selector);
        requestAnimationFrame(() => {
          const start = performance.now();
          targets[Math.floor(fraction * targets.length)].dispatchEvent(
            new MouseEvent("click", { bubbles: true }),
          );
          setTimeout(() => done(performance.now() - start));
        });
      }),
    { selector, fraction },
  );
}

/**
 * @param {string} name
 * @param {string} tool
 * @param {number} write
 * @param {number} bytes
 * @param {{ open: number, selections: number[] }} visit
 */
function printRow(name, tool, write, bytes, { open, selections }) {
  const times = [write, open, median(selections), Math.max(...selections)].map(
    (time) => `${time.toFixed(0)} ms`,
  );
  const cells = [
    `\`${name.split(".").pop()}\``,
    tool,
    times[0],
    `${(bytes / 1e6).toFixed(2)} MB`,
    ...times.slice(1),
  ];
  console.log(`| ${cells.join(" | ")} |`);
}
