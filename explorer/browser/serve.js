// `phiscope serve`, from the browser. The tests of the command cover what it refuses.

import assert from "node:assert/strict";
import { appendFileSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { browserTest } from "./reader.js";
import { Writer } from "./studio.js";
import { IS_FIREFOX, saved, serve } from "./support.js";

const SOURCE = "package p\n\nfunc F(x int) int {\n\treturn x * 8\n}\n";
const TYPED = SOURCE.replace("8", "64");

function serveTest(name, body, { source = SOURCE, passes = "fold,strength,dce", ...options } = {}) {
  const run = async (reader) => {
    const { page } = reader;
    const file = saved(source.includes("testing") ? "p_test.go" : "p.go", source);
    const start = () => serve(`-passes=${passes}`, file);
    let server = await start();
    const writer = new Writer(page);
    try {
      await page.goto(server.address);
      if (source === SOURCE && !options.viewport) {
        await writer.openStage("final");
        await writer.shows("x << 3");
      }
      const [stop, restart] = [() => server.stop(), async () => (server = await start())];
      await body({ reader, writer, page, frame: writer.frame, file, stop, restart });
    } finally {
      await page.close();
      await server.stop();
    }
  };
  browserTest(name, run, options);
}

serveTest("the page follows an edit, which is not saved", async ({ writer, file }) => {
  await writer.replaceText(TYPED);
  await writer.shows("x << 6");
  assert.equal(readFileSync(file, "utf8"), SOURCE);
});

serveTest("discarding edits asks first, and can be undone", async ({ writer, page }) => {
  await writer.replaceText(TYPED);
  await writer.shows("x << 6");
  page.once("dialog", (dialog) => dialog.dismiss());
  await page.click("#revert");
  assert.equal(await writer.text(), TYPED);
  page.once("dialog", (dialog) => dialog.accept());
  await page.click("#revert");
  await writer.shows("x << 3");
  await page.press(".cm-content", "Control+z");
  await writer.shows("x << 6");
});

serveTest(
  "Tab indents selected lines, and Shift+Tab stays in the editor",
  async ({ writer, page }) => {
    await writer.replaceText(TYPED);
    for (const key of ["Control+a", "Tab"]) await page.keyboard.press(key);
    assert.match(await writer.text(), /^\tpackage p\n.*\t\treturn x \* 64/s);
    for (const key of ["Shift+Tab", "Control+End", "Shift+Tab", "Enter"])
      await page.keyboard.press(key);
    assert.equal(await writer.text(), `${TYPED}\n`);
  },
);

serveTest(
  "text, passes and place outlast a reload, a click with no server, and a restart",
  async ({ reader, writer, page, frame, stop, restart }) => {
    await writer.replaceText(TYPED);
    await page.uncheck('#steps input[value="strength"]');
    await writer.shows("x * 64");
    await frame.locator("#listing .row", { hasText: "x * 64" }).click();
    await page.reload();
    await writer.sees("#listing .row.selected", "x * 64");
    await stop();
    await reader.sees("#status", "The server has stopped");
    await frame.locator('#pipeline a[data-page="ssa"]').click();
    await writer.replaceText(SOURCE.replace("8", "128"));
    await restart();
    await writer.sees('[data-page="final"] #listing .row', "x * 128");
    await reader.sees("#status", "Compiled in");
  },
);

/** Each pauses where a real editor leaves the file missing or unfinished. */
const WAYS_TO_SAVE = {
  "in place": async (file, text) => {
    writeFileSync(file, "");
    await sleep(60);
    appendFileSync(file, text);
  },
  "by renaming a new file": (file, text) => {
    writeFileSync(`${file}.tmp`, text);
    renameSync(`${file}.tmp`, file);
  },
  "by moving the old file away, with CRLF and a BOM": async (file, text) => {
    renameSync(file, `${file}~`);
    await sleep(60);
    writeFileSync(file, `\ufeff${text.replaceAll("\n", "\r\n")}`);
    rmSync(`${file}~`);
  },
};

for (const [way, save] of Object.entries(WAYS_TO_SAVE)) {
  serveTest(`a save ${way} is followed, and loses no draft`, async ({ writer, page, file }) => {
    const first = SOURCE.replace("8", "16");
    await save(file, first);
    await writer.shows("x << 4");
    assert.equal(await writer.text(), first);

    await writer.replaceText(TYPED);
    await writer.shows("x << 6");
    await save(file, first);
    await sleep(200);
    assert.equal(await writer.text(), TYPED);
    await page.locator("#conflict").waitFor({ state: "hidden" });

    await save(file, SOURCE.replace("8", "32"));
    await page.click("#keep");
    assert.equal(await writer.text(), TYPED);
    await save(file, SOURCE.replace("8", "4"));
    await page.click("#take");
    await writer.shows("x << 2");
  });
}

serveTest(
  "an error shows on its line, and the last good pages stay",
  async ({ reader, writer, page }) => {
    await writer.replaceText(SOURCE.replace("x * 8", "y * 8"));
    await reader.sees("#errors li", /p.go:4: undefined: y/);
    await reader.sees(".cm-lintRange-error", /^y$/);
    await writer.shows("x << 3");
    await writer.replaceText(SOURCE.replace("8", "32"));
    await writer.shows("x << 5");
    await page.locator("#errors li").waitFor({ state: "detached" });
  },
);

serveTest("the selection outlasts an inserted line and a new name", async ({ writer, frame }) => {
  const other = "func A(x int) int { return -x }\n";
  await writer.replaceText(TYPED + other);
  await writer.sees(".crumb", "p.go");
  await frame.locator("body[data-ready] #source").getByText("*", { exact: true }).click();
  await writer.sees("#why .subject", "x * 64");
  const longer = TYPED.replace("\treturn", "\tprintln(x)\n\treturn");
  await writer.replaceText(`// A comment.\n${longer}${other}`);
  await writer.sees("#why .subject", /x \* 64.*line 6/s);
  await writer.replaceText(longer.replace("F(", "Renamed(") + other);
  await writer.sees('[data-page="final"] .crumb.name', "Renamed");
  await writer.sees("#why .subject", /x \* 64.*line 5/s);
});

serveTest(
  "passes are moved and switched by keys, and the command follows",
  async ({ writer, page, frame }) => {
    const [first, last] = [page.locator("#steps li").first(), page.locator("#steps li").last()];
    // Firefox starts no drag for a pointer that a test moves.
    if (IS_FIREFOX) await last.dispatchEvent("dragstart").then(() => first.dispatchEvent("drop"));
    else await last.dragTo(first);
    await frame.locator('a[href="03-dce.html"]').waitFor();
    await page.press('#steps input[value="strength"]', "Alt+ArrowLeft");
    await frame.locator('body[data-ready] a[href="04-strength.html"]').waitFor();
    await page.keyboard.press("t");
    await writer.shows("x * 8");
    await page.keyboard.press("Space");
    await writer.shows("x << 3");

    await writer.openStage("strength");
    await frame.locator("body").press("t");
    await writer.sees("#yours", "switched off");
    assert.equal(await page.isChecked('#steps input[value="strength"]'), false);
    await frame.locator("body").press("c");
    await writer.sees("#notice", "Copied the command");
    assert.match(await page.evaluate(() => window.copied), /-passes=dce,fold$/);
    await frame.locator("body").press("t");
    await writer.sees("#yours", "1 rewrite");
  },
);

for (const viewport of [
  { width: 390, height: 700 },
  { width: 683, height: 512 },
]) {
  serveTest(
    `at ${viewport.width} px the editor keeps ten lines, and the pages are in reach`,
    async ({ writer, page }) => {
      await writer.replaceText(TYPED.replace("x *", "y *") + "//\n".repeat(30));
      await page.locator("#errors li").waitFor();
      const editor = await page.locator(".cm-editor").boundingBox();
      const line = await page.locator(".cm-line").first().boundingBox();
      assert.ok(editor.height >= 10 * line.height && editor.y + editor.height <= viewport.height);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      if (viewport.width < 640) await page.click('.sides [value="pages"]');
      await writer.sees("#source .line", "x * 8");
    },
    { viewport },
  );
}

serveTest(
  "fixes are sought on demand",
  async ({ writer, frame }) => {
    await frame.locator("body[data-ready] a.fixes").click();
    await writer.sees("#why .fixes[open] li", "a = a[:n]");
  },
  {
    source: "package p\nfunc F(a []int, n int) {\n\tfor i := range n { println(a[i]) }\n}\n",
    passes: "default",
  },
);

serveTest(
  "a function past the first forty gets its pages on demand",
  async ({ writer, frame }) => {
    await frame.locator("body[data-ready] a[data-symbol]", { hasText: "f44" }).click();
    await writer.sees(".crumb.name", "f44");
  },
  { source: `package p\n${Array.from({ length: 45 }, (_, n) => `func f${n}() {}\n`).join("")}` },
);
