// Ten things that a reader comes to do, each within its count of clicks from the function's index.

import assert from "node:assert/strict";

import { footprint, largest, long } from "./programs.js";
import { browserTest } from "./reader.js";
import { explore, saved } from "./support.js";

browserTest("1. was my benchmark optimized away, and why?", async (reader) => {
  await reader.open(explore("-func=BenchmarkDiscarded", "./examples/checksum"));
  await reader.sees(
    ".finding:first-child.broken",
    /does not measure.*checksum was inlined; nothing uses/s,
  );
  await reader.sees(".finding:first-child .whose", "phiscope");
  await reader.open(explore("-func=BenchmarkKept", "./examples/checksum"));
  await reader.sees(".finding:first-child.sound", /measures/);
  reader.tookAtMost(0);
});

browserTest("2. why is this bounds check here?", async (reader) => {
  await reader.open(footprint());
  await reader.sees(".finding:first-child", /bounds check.*pages\[p\].*p < len\(pages\)/s);
  await reader.click(reader.token("bytes +=", "["));
  await reader.sees("#why .card[open]", /p < len\(pages\)/);
  reader.tookAtMost(1);
});

browserTest("3. how do I remove it safely?", async (reader) => {
  await reader.open(footprint());
  await reader.click("#findings a.fixes");
  await reader.sees("#why .fixes[open] li", /pages = pages\[:n\].*capacity/s);
  await reader.sees("#why .fixes[open] li", /if len\(pages\) < n/);
  reader.tookAtMost(1);
});

browserTest("4. which pass removed this line, and why?", async (reader) => {
  await reader.open(footprint());
  const cell = reader.line("unused :=").locator('[data-pass="dce"]');
  assert.equal(await cell.innerText(), "−1");
  assert.ok((await reader.line("unused :=").locator(".gone").count()) > 0);
  await reader.click(cell);
  await reader.isOn("dce");
  await reader.sees("#why .card[open]", /nothing uses/i);
  await reader.sees("#listing .row.removed.selected", "n * n");
  reader.tookAtMost(1);
});

browserTest("5. what proved this check unnecessary?", async (reader) => {
  await reader.open(largest());
  await reader.click(reader.token("pages[i]", "["));
  await reader.sees("#why .card[open] summary", /removed the bounds check/i);
  await reader.sees("#why .card[open] .notes li", /i < len\(pages\)/);
  reader.tookAtMost(1);
});

browserTest("6. what did inlining bring in?", async (reader) => {
  await reader.open(footprint());
  await reader.click(reader.token("bytes +=", "cells"));
  await reader.sees("#why .card[open]", /inlined.*cells.*costs/is);
  await reader.sees("#source .inlined[open] .line", "return rows * cols");
  reader.tookAtMost(1);
});

browserTest("6. or why not?", async (reader) => {
  const source = "package p\nfunc safe() { defer println() }\nfunc F() {\n\tsafe()\n}\n";
  await reader.open(explore("-func=F", saved("p.go", source)));
  await reader.click(reader.token("safe()", "safe"));
  await reader.sees("#why .card.kept[open]", /defer/);
  reader.tookAtMost(1);
});

browserTest("7. which rule turned *4096 into a shift?", async (reader) => {
  await reader.open(footprint());
  await reader.click(reader.token("bytes +=", "*"));
  await reader.sees("#why .card[open] .rule", "mul-to-shift");
  reader.tookAtMost(1);
});

browserTest("8. what changes without inlining?", async (reader) => {
  await reader.open(footprint());
  await reader.click('input.switch[value="inline"]');
  await reader.sees("#what-if", /Without inline.*0 → 1 calls/s);
  await reader.sees("#what-if li", /strength\s+loses/);
  assert.equal(await reader.page.locator("#source .inlined").count(), 0);
  reader.tookAtMost(1);
});

browserTest("9. one value's life, rewrite by rewrite", async (reader) => {
  await reader.open(footprint());
  await reader.click(reader.token("bytes +=", "cells"));
  const life = [];
  while (life.at(-1) !== "asm") {
    const before = reader.page.url();
    await reader.press(".");
    await reader.page.waitForURL((url) => url.href !== before);
    await reader.page.waitForSelector("body[data-ready]");
    life.push(await reader.page.getAttribute("body", "data-page"));
    await reader.sees(life.at(-1) === "asm" ? "#listing .row.selected" : "#why .card.current", /./);
  }
  assert.equal(life[0], "inline");
  assert.ok(life.includes("strength"), `${life}`);
  reader.tookAtMost(1 + life.length);
});

browserTest("10. send a colleague one rewrite in a 400-line function", async (reader) => {
  await reader.open(long());
  await reader.press("/");
  await reader.page.keyboard.type("div-to-mul");
  await reader.press("Enter");
  await reader.isOn("strength");
  await reader.press("y");
  reader.tookAtMost(3);
  await reader.sees("#notice", "Copied the link");
  const link = await reader.page.evaluate(() => window.copied);
  await reader.page.goto("about:blank");
  await reader.open(link);
  await reader.sees("#why .card.current", "div-to-mul");
  await reader.sees("#source .line.selected", "h / 10");
  await reader.sees("#listing .row.removed", "/ 10");
});
