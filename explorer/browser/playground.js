// The playground, from a plain file host. PHISCOPE_PLAYGROUND names what `scripts/playground` built.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";

import { browserTest } from "./reader.js";
import { Writer } from "./studio.js";
import { hostFiles, saved, serve } from "./support.js";

const SITE = process.env.PHISCOPE_PLAYGROUND;
const skip = !SITE && "needs PHISCOPE_PLAYGROUND";
const address = SITE && (await hostFiles(SITE));
const SOURCE = "package p\n\n// größe\nfunc F(x int) int {\n\treturn x * 8\n}\n";

function playgroundTest(name, body) {
  const run = async (reader) => {
    const writer = new Writer(reader.page);
    reader.page.setDefaultTimeout(Number(process.env.PHISCOPE_PATIENCE_MS ?? 60_000));
    await reader.page.goto(address);
    await writer.sees("tr[data-name]", "footprint");
    await body({ reader, writer, page: reader.page, frame: writer.frame });
  };
  browserTest(`playground: ${name}`, run, { skip });
}

test("playground: all of it is at most 4 MB compressed", { skip }, () => {
  const sizes = readdirSync(SITE).map((name) => gzipSync(readFileSync(join(SITE, name))).length);
  assert.ok(sizes.reduce((a, b) => a + b) <= 4e6, `${sizes}`);
});

playgroundTest(
  "a link brings the text, the passes and the page, and replaces no draft",
  async ({ writer, page }) => {
    await writer.replaceText(SOURCE);
    await writer.openStage("final");
    await writer.shows("x << 3");
    await page.uncheck('#steps input[value="strength"]');
    await writer.shows("x * 8");
    await page.click("#share");
    const link = await (await page.waitForFunction(() => window.copied)).jsonValue();
    await writer.replaceText(SOURCE.replace("8", "16"));
    await page.goto("about:blank");
    await page.goto(link);
    await writer.sees('[data-page="final"] #listing .row', "x * 8");
    assert.equal(await writer.text(), SOURCE);
    await page.goto("about:blank");
    await page.goto(address);
    await writer.shows("x * 16");
  },
);

playgroundTest(
  "a link's code is compiled and never run, and a damaged link says so",
  async ({ reader, writer, page }) => {
    const text = 'package main\nfunc main() { for { println("<img src=x>") } }\n';
    const shared = {
      text,
      isTest: false,
      steps: null,
      spot: { symbol: null, page: "final", hash: "" },
    };
    const link = `${address}#v=1&code=${deflateSync(JSON.stringify(shared)).toString("base64url")}`;
    await page.goto("about:blank");
    await page.goto(link);
    await writer.shows("<img src=x>");
    await page.goto("about:blank");
    await page.goto(link.slice(0, -20));
    await reader.sees(".warning", "cut short");
  },
);

playgroundTest(
  "it judges benchmarks, reports errors, and has the tour",
  async ({ reader, writer, page, frame }) => {
    await page.selectOption("#file", "checksum_test.go");
    await frame.locator('body[data-ready] tr[data-name="BenchmarkDiscarded"] a').click();
    await frame.locator("body[data-ready] .remedy").click();
    await writer.sees(".finding.sound", "measures its work");
    await writer.replaceText('package p\nimport "net/http"\n');
    await reader.sees("#errors li", /net\/http is not built/);
    await page.click('a[href="tour.html"]');
    await reader.click("a.next");
    await reader.isOn("tokens");
  },
);

// A pointer has 32 bits there, so a size taken from the host would show here.
playgroundTest("it compiles to what the installed compiler does", async ({ writer, page }) => {
  const source = `package p
type sized interface{ size() int }
func mixed(m map[string]int, s sized, c chan any) (text string) {
	defer func() { recover() }()
	for key := range m { text += key + "," + text }
	select {
	case c <- &text:
	case v := <-c:
		if _, ok := v.(sized); ok { m[text] = s.size() }
	}
	return
}
func wide(xs []uint64, n uint64) uint64 {
	for i := range xs { xs[i] = xs[i]*0x1_0000_0001 + 1<<40 }
	return n / 1_000_000_000_007
}`;
  await writer.replaceText(source);
  await writer.sees("tr[data-name]", "mixed");
  const pages = await page.evaluate(() => window.phiscopePages);
  const server = await serve(saved("footprint.go", source));
  try {
    const code = (script) => /"code":\[.*?\]\]/.exec(script)[0];
    for (const path of Object.keys(pages).filter((path) => path.endsWith("data.js"))) {
      const native = await (await fetch(`${server.address}pages/${path}`)).text();
      assert.equal(code(pages[path]), code(native), path);
    }
  } finally {
    await server.stop();
  }
});
