// An editor and the pipeline, beside the pages. It sends each edit to its host, which compiles, and
// shows each state that comes back.

/** @import { Host, SourceFile, State, Step, Wish } from "./types.js" */

import { all, button, byId, counted, el } from "./dom.js";
import { draftOf, keepDraft, keepSteps, keptSteps, savedText } from "./drafts.js";
import { createEditor } from "./editor.js";
import { copy } from "./hints.js";
import { drawOrder } from "./order.js";
import { createViewer } from "./viewer.js";

/** In pixels. A lower window starts with the passes folded away. */
const ROOMY_HEIGHT = 700;

/** @param {Host} host @param {State} state The first. */
export function openStudio(host, state) {
  const picker = /** @type {HTMLSelectElement} */ (byId("file"));
  const adder = /** @type {HTMLSelectElement} */ (byId("add"));
  const viewer = createViewer(host.addressOf);
  const editor = createEditor(byId("editor"), setText);
  const file = () => state.files.find(({ name }) => name === picker.value) ?? state.files[0];
  const textOf = (/** @type {SourceFile} */ it) => draftOf(state, it)?.text ?? savedText(it);
  const steps = () => keptSteps(state) ?? state.first_steps;
  let lastEdit = "";

  function send(wants_fixes = false) {
    lastEdit = String(Math.random());
    const sent = host.isOneFile ? [file()] : state.files.filter((it) => draftOf(state, it));
    const drafts = Object.fromEntries(sent.map((it) => [it.name, textOf(it)]));
    const focus = viewer.spot().symbol;
    host.send({ id: lastEdit, drafts, steps: keptSteps(state), focus, wants_fixes });
    showControls();
  }

  /** @param {string} text */
  function setText(text) {
    keepDraft(state, file(), text);
    send();
  }

  /** @param {?Step[]} next */
  function setSteps(next) {
    keepSteps(state, next);
    send();
  }

  function showControls() {
    const options = state.files.map(({ name }) => name);
    if (options.join("\n") !== [...picker.options].map(({ value }) => value).join("\n")) {
      const chosen = picker.value;
      picker.replaceChildren(...options.map((it) => new Option(it, it, false, it === chosen)));
    }
    if (adder.length !== state.passes.length + 1)
      adder.replaceChildren(
        new Option("Add a pass", ""),
        ...state.passes.map((it) => new Option(it)),
      );
    drawOrder(byId("steps"), steps(), setSteps);
    const draft = draftOf(state, file());
    editor.show(file().name, textOf(file()));
    byId("revert").hidden = !draft;
    byId("conflict").hidden = !draft || draft.base === savedText(file());
    // Errors in an earlier text would be on the wrong lines.
    if (state.edit === lastEdit)
      editor.mark(state.problems.filter((it) => it.file === file().name));
  }

  function showProblems() {
    const { problems, milliseconds } = state;
    const failing = problems.length > 0;
    document.body.classList.toggle("failing", failing);
    byId("status").textContent = failing
      ? counted(problems.length, "error")
      : `Compiled in ${milliseconds} ms`;
    const items = problems.map((problem) => {
      const go = () => {
        if (!state.files.some(({ name }) => name === problem.file)) return;
        picker.value = problem.file;
        showControls();
        editor.goTo(problem);
      };
      const place = problem.file && `${problem.file}:${problem.line}: `;
      return el("li", "", button("", go, place, problem.message));
    });
    byId("errors").replaceChildren(...items);
  }

  /** Drops the drafts that have been saved since, and says whether there were any. */
  function dropSavedDrafts() {
    const saved = state.files.filter((it) => draftOf(state, it)?.text === savedText(it));
    for (const it of saved) keepDraft(state, it, savedText(it));
    return saved.length > 0;
  }

  /** @param {Event} event */
  function grant(event) {
    const wish = /** @type {CustomEvent<Wish>} */ (event).detail;
    // The browser would put its own error page in the frame.
    if (wish.leave && document.body.matches(".offline")) event.preventDefault();
    if (wish.spot) viewer.note(wish.spot);
    if (wish.open) viewer.ask({ symbol: wish.open });
    if (wish.open || wish.fixes) send(wish.fixes);
    if (wish.share) share();
    const { on = [], off = [] } = wish;
    const switched = (/** @type {Step} */ step) => ({
      ...step,
      on: on.includes(step.pass) || (step.on && !off.includes(step.pass)),
    });
    if (on.length + off.length > 0) setSteps(steps().map(switched));
  }

  function share() {
    if (host.share) host.share(file().name, textOf(file()), keptSteps(state), viewer.spot());
    else copy(location.href, "link");
  }

  const discard = () => setText(savedText(file()));
  const clicks = {
    revert: () =>
      confirm(`Discard your edits of ${file().name}? Undo brings them back.`) && discard(),
    take: discard,
    keep: () => (keepDraft(state, file(), textOf(file()), savedText(file())), showControls()),
    reset: () => setSteps(null),
    share,
  };
  for (const [id, action] of Object.entries(clicks))
    document.getElementById(id)?.addEventListener("click", action);
  picker.addEventListener("change", () =>
    host.isOneFile ? (viewer.ask({}), send()) : showControls(),
  );
  adder.addEventListener("change", () => {
    setSteps(steps().concat({ pass: adder.value, on: true }));
    adder.value = "";
  });
  for (const tab of all(".sides button")) {
    tab.addEventListener("click", () => {
      document.body.dataset.side = tab.getAttribute("value") ?? "";
      for (const other of all(".sides button")) other.ariaPressed = String(other === tab);
    });
  }
  all(".order")[0].toggleAttribute("open", innerHeight >= ROOMY_HEIGHT);
  addEventListener("wish", grant);
  // Other tabs share the drafts, and other browsers the server.
  addEventListener("storage", () => (host.isOneFile ? send() : showControls()));
  addEventListener("focus", () => state.edit !== lastEdit && !host.isOneFile && send());

  if (host.spot) viewer.ask(host.spot);
  dropSavedDrafts();
  send();
  return {
    /** @param {State} next */
    show(next) {
      state = next;
      const wasOffline = document.body.matches(".offline");
      document.body.classList.remove("offline");
      // A server that has just started knows of no edit.
      if (dropSavedDrafts() || wasOffline || !state.edit) return send();
      showControls();
      showProblems();
      const isFailing = state.problems.length > 0;
      if (state.contents && !isFailing) viewer.follow(state.contents, state.edit === lastEdit);
    },
    /** @param {string} message */
    goOffline(message) {
      document.body.classList.add("offline");
      byId("status").textContent = message;
    },
  };
}
