// The pages of a run, and the tour's chapters on the engines, each against what the program does.

import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { tour } from "./programs.js";
import { browserTest } from "./reader.js";
import { newFolder, phiscope, saved } from "./support.js";

/** Runs a program, and gives the address of the first page of that run. */
function ran(...args) {
  const printed = phiscope("explore", "-no-go", "-run", "-o", newFolder(), ...args);
  return pathToFileURL(/^wrote (.*)$/m.exec(printed)[1]).href;
}

const beside = (address, page) => new URL(page, address).href;
const words = (reader, list) => reader.page.locator(`${list} .word code`).allTextContents();

let shapesAddress;
const shapes = () =>
  (shapesAddress ??= ran(
    "-engine=jit",
    "-jit-threshold=50",
    "-record=total",
    "examples/shapes.go",
  ));

browserTest("a * (b + 2) goes through the stack, forwards and backwards", async (reader) => {
  await reader.open(beside(tour(), "engines.1/stepper.html"));
  const stacks = [[], ["7"], ["4", "7"], ["2", "4", "7"], ["6", "7"], ["42"]];
  for (const stack of stacks) {
    assert.deepEqual(await words(reader, "#stack"), stack);
    await reader.press("ArrowRight");
  }
  await reader.sees(".budget", /6 steps.*ends when that call does/);
  await reader.press("ArrowLeft");
  await reader.sees("#next", /MULTIPLY Multiplies two integers/);
  await reader.sees("#stack .word", /b \+ 2\s*6/);
  await reader.sees("#source .now", "return a * (b + 2)");
  await reader.sees("#bytecode .now", /[0-9a-f]{2} 00\W*MULTIPLY/);
  await reader.sees(".handler", /imul.*jmp.*handlers/s);
  await reader.page.waitForURL(/#step=5$/);
  await reader.page.reload();
  await reader.sees("output", "Step 5 of 6");
});

browserTest("the stepper enters calls, passes over them, and shows frames", async (reader) => {
  await reader.open(shapes());
  await reader.click(reader.page.locator("#bytecode .instruction", { hasText: "(main.double)" }));
  await reader.press("ArrowRight");
  await reader.sees("#frames", /main.double.*main.total\s*shapes.go:21/s);
  await reader.sees("#locals", /type \*main.square.*&main.square\{side: 0\}/s);
  await reader.press("o");
  assert.equal(await reader.page.locator("#frames li").count(), 1);
  await reader.press("p");
  await reader.sees("#next", "(main.double)");
});

browserTest("values are Go's, and stay text", async (reader) => {
  const source = `package main
func show(text string, boxed any, ratio float64, small int8) { println(text, boxed != nil, boxed, ratio, small) }
func main() { show(string([]byte("<img src=x>")), uint16(65535), 0.5, -3) }
`;
  await reader.open(ran("-engine=vm", "-record=show", "-steps=2", saved("main.go", source)));
  const expected = ['"<img src=x>"', "11", "type uint16", "65535", "0.5", "-3"];
  assert.deepEqual(await words(reader, "#locals"), expected);
  assert.equal(await reader.page.locator("img").count(), 0);
  await reader.sees(".budget", /2 steps.*ends at its budget/);
});

browserTest("a site sees one type, then three, then many", async (reader) => {
  await reader.open(beside(tour(), "engines.3/sites.html"));
  await reader.sees(".site pre", "sum += a.legs()");
  const lives = await reader.page.locator(".site").first().locator("tbody tr").allInnerTexts();
  assert.equal(lives.length, 5);
  assert.match(lives[0], /CALL_METHOD_MONO\s+\*main.dog\s+0\s+0/);
  assert.match(lives[2], /CALL_METHOD_POLY\s+\*main.dog, \*main.hen, \*main.ant\s+2\s+0/);
  assert.match(lives[4], /CALL_METHOD_MEGA.*4\s+1.*met \*main.snake/s);
  await reader.click(".site tbody tr:nth-child(2) a");
  await reader.isOn("stepper");
  await reader.sees("#bytecode .now", "CALL_METHOD_MONO");
  await reader.sees("#events", "met *main.hen");
});

browserTest(
  "a deoptimization opens its guard, the type that came, and its frames",
  async (reader) => {
    await reader.open(beside(shapes(), "timeline.html"));
    await reader.click(".plot .mark.deopt");
    await reader.sees("#event .guards", "meets only *main.square");
    await reader.sees("#event .met", "*main.strip");
    await reader.sees("#event .rebuilt", /main.double.*&main.strip\{width: 3, gap: 4\}/s);
    // Twice the squares of 0 to 899, which wait on the stack for the call's result.
    await reader.sees("#event .rebuilt", /main.total.*stack 0\s*485190300/s);
    await reader.click("#event .guards a");
    await reader.isOn("final");
    await reader.sees("#listing .row.selected .guard", "guard");
    await reader.sees("#listing .row .guard", "lost bet");
    await reader.click("a.ran");
    await reader.isOn("timeline");
  },
);

browserTest(
  "a loop is compiled while it runs, and calls are timed in each tier",
  async (reader) => {
    await reader.open(beside(tour(), "engines.4/timeline.html"));
    await reader.sees("h1", "and 1 deoptimization");
    await reader.sees(".who", /\(\*stairs\).cells.*s interpreted.*s compiled/s);
    const events = (await reader.page.locator("tbody tr").allInnerTexts()).join("\n");
    assert.match(
      events,
      /loop in main.sum.*betting.*met \*main.stairs.*compiled the loop in main.sum/s,
    );
    await reader.click(reader.page.locator("td a", { hasText: "betting" }).first());
    await reader.click("#event .passes a");
    await reader.isOn("final");
    await reader.sees(".crumb.name", /^sum #\d/);
  },
);

browserTest("the tour measures a dispatch, and the three engines", async (reader) => {
  await reader.open(beside(tour(), "engines.2/stepper.html"));
  const caption = await reader.page.locator(".caption p").innerText();
  const [many, few] = [/(\d+) instructions/, /(\d+) dispatches/].map((it) => +it.exec(caption)[1]);
  assert.ok(few > 0 && few < many, caption);
  await reader.open(beside(tour(), "engines.5/race.html"));
  assert.equal(await reader.page.locator(".race polyline").count(), 3);
  const crossings = await reader.page.locator(".crossings li", { hasText: "from about" }).count();
  assert.equal(await reader.page.locator(".race .ring").count(), crossings);
  assert.equal(await reader.page.locator("tbody tr").count(), 6);
});

browserTest("a run packs into a single file", async (reader) => {
  const file = join(newFolder(), "run.html");
  const flags = ["-no-go", "-run", "-engine=jit", "-jit-threshold=50", "-single-file"];
  phiscope("explore", ...flags, "-o", file, "examples/shapes.go");
  await reader.open(pathToFileURL(file).href);
  await reader.click("a.ran");
  await reader.sees("#bytecode .now", /[A-Z]/);
  await reader.click('.tools a[href="timeline.html"]');
  await reader.click(".plot .mark.opt");
  await reader.click("#event .passes a");
  await reader.isOn("final");
});
