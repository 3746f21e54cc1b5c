// `phiscope serve`, from the browser. The tests of the command cover what it refuses.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";

import { browserTest } from "./reader.js";
import { saved, serve } from "./support.js";

const SOURCE = "package p\n\nfunc F(x int) int {\n\treturn x * 8\n}\n";

function serveTest(name, body) {
  browserTest(name, async (reader) => {
    const file = saved("p.go", SOURCE);
    const server = await serve("-passes=fold,strength,dce", file);
    try {
      await reader.page.goto(server.address);
      const frame = reader.page.frameLocator("#pages");
      const shows = (text) =>
        frame.locator("#listing .row").filter({ hasText: text }).first().waitFor();
      await frame.locator("body[data-ready]").waitFor();
      await frame.locator('#pipeline a[data-page="final"]').click();
      await shows("x << 3");
      await body({ reader, page: reader.page, frame, file, shows });
    } finally {
      await reader.page.close();
      server.stop();
    }
  });
}

serveTest(
  "the page follows an edit in the browser, which is not saved",
  async ({ page, file, shows }) => {
    await page.fill("#text", SOURCE.replace("8", "64"));
    await shows("x << 6");
    assert.equal(readFileSync(file, "utf8"), SOURCE);
    await page.click("#revert");
    await shows("x << 3");
  },
);

serveTest("the page and the editor follow a save", async ({ reader, file, shows }) => {
  writeFileSync(file, SOURCE.replace("8", "16"));
  await shows("x << 4");
  await reader.sees("#painted", "x * 16");
});

serveTest(
  "an error shows on its line, and the last good pages stay",
  async ({ reader, page, shows }) => {
    await page.fill("#text", SOURCE.replace("x * 8", "y * 8"));
    await reader.sees("#painted .wrong", /return y \* 8.*undefined: y/s);
    await reader.sees("#painted .fault", /^y$/);
    await shows("x << 3");
    await page.fill("#text", SOURCE.replace("8", "32"));
    await shows("x << 5");
    await page.locator("#errors li").waitFor({ state: "detached" });
  },
);

serveTest(
  "passes can be unticked and reordered, and the page stays on its stage",
  async ({ page, frame, shows }) => {
    await page.locator("#steps li").last().dragTo(page.locator("#steps li").first());
    await frame.locator('a[href="03-dce.html"]').waitFor();
    await page.locator('#steps input[value="strength"]').press("Alt+ArrowLeft");
    await frame.locator('a[href="04-strength.html"]').waitFor();
    await page.uncheck('#steps input[value="strength"]');
    await shows("x * 8");
  },
);
