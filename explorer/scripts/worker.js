// Runs the compiler off the page's thread. `playground/src/lib.rs` is the other side.

/**
 * @typedef {object} Compiler
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} phiscope_buffer
 * @property {() => number} phiscope_answer
 */

/** @type {?Compiler} */
let compiler = null;

addEventListener("message", async ({ data: { module, question } }) => {
  try {
    compiler ??= await instantiate(module);
    const { memory, phiscope_buffer, phiscope_answer } = compiler;
    // The memory grows during these calls, so each view of it is made afterwards.
    const buffer = (/** @type {number} */ length) => {
      const address = phiscope_buffer(length) >>> 0;
      return new Uint8Array(memory.buffer, address, length);
    };
    const bytes = new TextEncoder().encode(question);
    buffer(bytes.length).set(bytes);
    postMessage({ answer: new TextDecoder().decode(buffer(phiscope_answer())) });
  } catch (fault) {
    postMessage({ fault: String(fault) });
  }
});

/**
 * A library links in the browser's clock, though we never call it. So the compiler gets nothing.
 * @param {WebAssembly.Module} module
 */
async function instantiate(module) {
  /** @type {Record<string, Record<string, () => never>>} */
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] = () => {
      throw new Error(`${name} is not provided`);
    };
  }
  const { exports } = await WebAssembly.instantiate(module, imports);
  return /** @type {Compiler} */ (/** @type {unknown} */ (exports));
}
