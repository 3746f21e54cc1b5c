// The page of `phiscope serve`: it sends edits to the server, and shows each state that follows.

/** @import { Edit, State } from "./types.js" */

import { button, byId, counted, el } from "./dom.js";
import { goToProblem, paint, watchIndentation } from "./editor.js";
import { drawOrder } from "./order.js";

const RETRY_MS = 1000;

const area = /** @type {HTMLTextAreaElement} */ (byId("text"));
const picker = /** @type {HTMLSelectElement} */ (byId("file"));
const adder = /** @type {HTMLSelectElement} */ (byId("add"));
const frame = /** @type {HTMLIFrameElement} */ (byId("pages"));

/** @type {?State} */
let state = null;
/** Edits go out one at a time, so that they arrive in order. */
let sending = Promise.resolve();
/** The last edit sent. A state from before it must not overwrite what the reader has typed. */
let lastEdit = "";

watchIndentation(area);
area.addEventListener("input", () => {
  paint(byId("painted"), area.value, []);
  send({ source: { file: picker.value, text: area.value } });
});
picker.addEventListener("change", showFile);
adder.addEventListener("change", () =>
  send({ steps: state?.steps.concat({ pass: adder.value, on: true }) }),
);
byId("revert").addEventListener("click", () =>
  send({ source: { file: picker.value, text: null } }),
);
byId("reset").addEventListener("click", () => send({ steps: state?.first_steps }));
follow();

/** @param {Omit<Edit, "id">} edit */
function send(edit) {
  lastEdit = String(Math.random());
  const request = { method: "POST", body: JSON.stringify({ ...edit, id: lastEdit }) };
  const refused = () => {
    lastEdit = "";
    byId("status").textContent = "The edit did not reach the server";
  };
  sending = sending
    .then(() => fetch("edit", request))
    .then(({ ok }) => (ok ? undefined : refused()), refused);
}

/** The server answers once there is a state other than the one that we have. */
async function follow() {
  for (;;) {
    const reply = await fetch(`state?${state?.version ?? ""}`).then(
      (answer) => answer.json(),
      () => null,
    );
    if (!reply) {
      byId("status").textContent = "The server has stopped";
      await new Promise((wake) => setTimeout(wake, RETRY_MS));
    } else if (reply.version !== state?.version) showState(reply);
  }
}

/** @param {State} next */
function showState(next) {
  const previous = state;
  state = next;
  if (next.edits.includes(lastEdit)) lastEdit = "";
  const failing = next.problems.length > 0;
  byId("status").textContent = failing
    ? counted(next.problems.length, "error")
    : `Compiled in ${next.milliseconds} ms`;
  document.body.classList.toggle("failing", failing);
  if (!lastEdit) showControls(next);
  if (!frame.src) {
    if (next.layout) frame.src = "pages/index.html";
  } else if (next.layout !== previous?.layout) frame.contentWindow?.location.reload();
  else if (!failing) frame.contentWindow?.dispatchEvent(new Event("recompiled"));
}

/** @param {State} state */
function showControls({ files, steps, passes, problems }) {
  const chosen = picker.value;
  picker.replaceChildren(
    ...files.map(({ name }) => new Option(name, name, false, name === chosen)),
  );
  adder.replaceChildren(new Option("Add a pass", ""), ...passes.map((pass) => new Option(pass)));
  const list = byId("steps");
  const boxes = [...list.querySelectorAll("input")].map(({ value, checked }) => ({
    pass: value,
    on: checked,
  }));
  if (JSON.stringify(boxes) !== JSON.stringify(steps))
    drawOrder(list, steps, (next) => send({ steps: next }));
  const items = problems.map((problem) => {
    const go = () => {
      if (!files.some(({ name }) => name === problem.file)) return;
      picker.value = problem.file;
      showFile();
      goToProblem(area, problem);
    };
    return el(
      "li",
      "",
      button("", go, problem.file && `${problem.file}:${problem.line}: `, problem.message),
    );
  });
  byId("errors").replaceChildren(...items);
  showFile();
}

function showFile() {
  const file = state?.files.find(({ name }) => name === picker.value);
  if (!state || !file) return;
  const text = file.text.replaceAll("\r\n", "\n");
  if (area.value !== text) area.value = text;
  byId("revert").hidden = !file.is_edited;
  paint(
    byId("painted"),
    area.value,
    state.problems.filter((problem) => problem.file === file.name),
  );
}
