// A writer at the editor that `serve` and the playground share.

import assert from "node:assert/strict";

export class Writer {
  constructor(page) {
    this.page = page;
    this.frame = page.frameLocator("#pages");
  }

  async replaceText(text) {
    await this.page.click(".cm-content");
    await this.page.keyboard.press("Control+a");
    await this.page.evaluate((text) => {
      const view = window.CodeMirror.EditorView.findFromDOM(document.body);
      view.dispatch(view.state.replaceSelection(text), { userEvent: "input.paste" });
    }, text);
  }

  text() {
    return this.page.evaluate(() =>
      window.CodeMirror.EditorView.findFromDOM(document.body).state.doc.toString(),
    );
  }

  /** Waits until something in the frame says this. */
  async sees(selector, hasText) {
    const found = this.frame.locator(selector).filter({ hasText, visible: true }).first();
    await found.waitFor().catch(async () => {
      const texts = await this.frame.locator(selector).allInnerTexts();
      assert.fail(`${selector} lacks ${hasText}:\n${texts.join("\n")}`);
    });
  }

  shows(text) {
    return this.sees("#listing .row", text);
  }

  async openStage(name) {
    await this.frame.locator(`body[data-ready] #pipeline a[data-page="${name}"]`).click();
    await this.frame.locator(`body[data-ready][data-page="${name}"]`).waitFor();
  }
}
