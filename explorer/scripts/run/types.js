// The record of a run, as `engine/src/recording.rs` and `src/explore/run.rs` write it.

/**
 * @typedef {object} Run
 * @property {Happening[]} happenings
 * @property {number} dropped
 * @property {number} microseconds
 * @property {Step[]} steps
 * @property {?("returned" | "budget")} end
 * @property {Listing[]} listings
 * @property {Record<number, { name: string, meaning: string, code: string[] }>} handlers
 * @property {Record<string, Call[]>} calls
 * @property {Site[]} sites
 * @property {string} recorded The function whose first call starts the steps.
 * @property {number} budget
 * @property {boolean} compiles
 * @property {boolean} is_timed
 * @property {?string} failure How the program ended, if not well.
 */

/** @typedef {{ function: string, is_watched: boolean, file: string, line: number, source: string }} Spot */
/** @typedef {Spot & { offset: number, opcode: string, meaning: string, cache: string }} Site */
/** @typedef {{ microseconds: number, nanoseconds: number, tier: string }} Call */
/** @typedef {{ line: number, text: string, value: number }} Wager */

/** @typedef {Spot & { topic: string, microseconds: number, step: ?number, text: string, detail: Detail }} Happening */

/**
 * @typedef {{ kind: "site", offset: number, opcode: string, misses: number, backoffs: number, countdown: number, cache: string[] }
 *   | { kind: "hot" | "refused" }
 *   | { kind: "compiled", number: number, is_loop: boolean, bytes: number, microseconds: number, guards: Wager[] }
 *   | { kind: "installed", compilation: number, is_loop: boolean }
 *   | { kind: "rebuilt", compilation: number, exit: number, callers: number, discards: boolean, guard: ?Wager, met: ?string, words: [string, string][] }} Detail
 */

/**
 * @typedef {object} Step The machine just before a dispatch.
 * @property {number} listing
 * @property {number} offset
 * @property {number} opcode
 * @property {number} depth
 * @property {boolean} is_too_large
 * @property {[slot: number, value: string][]} locals
 * @property {[label: string, value: string][]} stack
 */

/**
 * @typedef {object} Listing
 * @property {string} name
 * @property {string} file
 * @property {number} line
 * @property {string} source
 * @property {(?string)[]} locals
 * @property {Instruction[]} rows
 */

/**
 * @typedef {object} Instruction
 * @property {number} line
 * @property {number} offset
 * @property {number[]} bytes
 * @property {string} opcode
 * @property {?number} argument
 * @property {string} operand
 * @property {string} meaning
 * @property {boolean} is_target
 * @property {number} fused How many instructions it runs in one dispatch.
 */

/**
 * @typedef {object} Race One program, with more and more work, on each engine.
 * @property {number[]} turns
 * @property {{ engine: string, seconds: [building: number, running: number][] }[]} lines
 * @property {string} source
 * @property {number} rounds
 */

export {};
