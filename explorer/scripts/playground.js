// The studio's host in the playground: the compiler runs in a worker. It never runs the program.

/** @import { Edit, Host, Outcome, SourceFile, State } from "./types.js" */

import { byId, digest, el } from "./dom.js";
import { keepSteps, keptSteps } from "./drafts.js";
import { copy } from "./hints.js";
import { linkTo, readLink } from "./link.js";
import { openStudio } from "./studio.js";

const COMPILER_FILE = "phiscope-compiler.bin";
const PATIENCE_MS = 30_000;

addEventListener("hashchange", () => location.reload());
openPlayground().catch((error) => {
  byId("status").textContent = "The playground could not start";
  byId("errors").replaceChildren(el("li", "", el("p", "", error.message)));
});

async function openPlayground() {
  const shared = await readLink().catch((error) => {
    byId("editor").before(el("p", "warning", error.message));
    return null;
  });
  /** @type {[string, string][]} */
  const examples = Reflect.get(window, "phiscope").examples;
  /** @type {SourceFile[]} */
  const files = examples.map(([name, text]) => ({ name, text }));
  // A link is a project of its own, so that it replaces nothing that the reader has typed.
  const project = shared ? `link-${digest(location.hash)}` : "playground";
  if (shared)
    files.unshift({ name: shared.isTest ? "shared_test.go" : "shared.go", text: shared.text });

  const ask = await startCompiler();
  /** @type {State} */
  let state = { ...(await ask({}))[0], files, project, version: "", milliseconds: 0 };
  if (shared?.steps && !keptSteps(state)) keepSteps(state, shared.steps);

  /** @type {?Edit} */
  let latest = null;
  let compiling = Promise.resolve();
  const compile = async (/** @type {Edit} */ edit) => {
    if (edit !== latest) return;
    const start = performance.now();
    const [outcome, pages] = await ask(edit).catch((error) => {
      const problems = [{ file: "", line: 0, from: 0, to: 0, message: error.message }];
      return /** @type {const} */ ([{ edit: edit.id, problems, contents: null }, null]);
    });
    if (outcome.contents) Reflect.set(window, "phiscopePages", pages);
    state = { ...state, ...outcome, milliseconds: Math.round(performance.now() - start) };
    studio.show(state);
  };
  /** @type {Host} */
  const host = {
    isOneFile: true,
    spot: shared?.spot,
    addressOf: (path) => `frame.html?page=${path}`,
    send(edit) {
      latest = edit;
      compiling = compiling.then(() => compile(edit));
    },
    async share(name, text, steps, spot) {
      copy(await linkTo({ text, isTest: name.endsWith("_test.go"), steps, spot }), "link");
    },
  };
  const studio = openStudio(host, state);
}

/** Gives the way to ask the compiler, one question at a time. */
async function startCompiler() {
  const reply = await fetch(COMPILER_FILE).catch(() => null);
  if (!reply?.ok || !reply.body)
    throw new Error(`Cannot load ${COMPILER_FILE}. This folder must be served over HTTP.`);
  const unpacked = reply.body.pipeThrough(new DecompressionStream("gzip"));
  const headers = { "Content-Type": "application/wasm" };
  const module = await WebAssembly.compileStreaming(new Response(unpacked, { headers }));
  let worker = new Worker("worker.js");

  /** @type {(edit: Partial<Edit>) => Promise<[Outcome, Record<string, string>]>} */
  return (edit) =>
    new Promise((answered, failed) => {
      // After a trap or a halt, the compiler's memory is in no state to go on with.
      const giveUp = (/** @type {string} */ message) => {
        clearTimeout(timer);
        worker.terminate();
        worker = new Worker("worker.js");
        failed(new Error(message));
      };
      const timer = setTimeout(giveUp, PATIENCE_MS, "This program takes too long to compile here.");
      worker.onerror = () => giveUp("Cannot load worker.js.");
      worker.onmessage = ({ data }) => {
        clearTimeout(timer);
        if (data.answer) answered(JSON.parse(data.answer));
        else
          giveUp(
            `phiscope failed on this program, which may nest too deeply for a browser: ${data.fault}`,
          );
      };
      worker.postMessage({ module, question: JSON.stringify(edit) });
    });
}
