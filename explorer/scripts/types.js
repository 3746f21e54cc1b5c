// The shapes that the scripts share. `explorer/src/data/` writes the `Raw` ones.
// A number that stands for something absent is -1.

/**
 * Literal text, operand `n`, or for a negative `n` all the operands from `-n - 1` on.
 * @typedef {(string | number)[]} Pattern
 */

/**
 * A sentence, as indices of strings. Every second piece is code.
 * @typedef {number[]} RawText
 * @typedef {[refused: number, subject: number, place: number, text: RawText, rule: number,
 *   notes: [RawText, number][], causes: number[], changes: number[][]]} RawEvent
 * @typedef {[offset: number, bytes: string, text: string, value: number, about: number]} RawCode
 */

/**
 * @typedef {object} RawFunction
 * @property {string[]} strings
 * @property {Unit[]} units
 * @property {[unit: number, call: number][]} bodies
 * @property {[body: number, lo: number, hi: number, point: number][]} places
 * @property {[name: number, kind: Kind, about: number, readable: Pattern, exact: Pattern][]} forms
 * @property {number[][]} values Form, type, place, name, the name's place, then the operands.
 * @property {[params: number[], insts: number[], edges: number[][], cold: number][]} blocks
 * @property {[at: number, [role: string, cleansUp: boolean, events: RawEvent[]]][]} runs
 *   Those that did or refused something.
 * @property {string[]} pipeline
 * @property {[text: string, value: number][]} clif
 * @property {[text: string, value: number][]} finish
 * @property {string[]} homes The registers and stack slots in use.
 * @property {[value: number, part: number, home: number, first: number, end: number][]} lives
 *   In lines of `finish`.
 * @property {[value: number, part: number, cause: number][]} spills
 * @property {RawCode[]} code
 * @property {[file: string, line: number, text: string][]} go_code What Go's compiler made.
 * @property {[place: number, kind: Kind, text: string][]} opinions What Go's compiler decided.
 * @property {number[]} checks The places of the bounds checks that are left.
 * @property {Fix[]} fixes
 * @property {[place: number, tried: number][]} searches The checks for which fixes were sought.
 * @property {[value: number, heir: number, rewrite: number][]} merges
 * @property {Record<string, [badge: string, sentence: string]>} pages
 * @property {string} findings HTML.
 * @property {string} effects HTML: how a variant differs.
 */

/**
 * The text of a function, in whole lines.
 * @typedef {{ name: string, file: string, line: number, text: string, page: ?string,
 *   heat?: [line: number, share: number][] }} Unit
 * @typedef {{ place: number, line: number, statement: string, caveat: string }} Fix
 * @typedef {"constant" | "plumbing" | "param" | "jump" | "branch" | "return" | "panic" | "check"
 *   | "call" | "other"} Kind
 */

/**
 * A token, or a node of the syntax tree.
 * @typedef {[kind: string, text: string, depth: number, lo: number, hi: number]} SyntaxLine
 */

/**
 * What the data scripts of a page leave in `window.phiscope`.
 * @typedef {object} Loaded
 * @property {string} [base] A `RawFunction`, as JSON.
 * @property {Record<string, number>} [switches] The variant for each set of passes left out.
 * @property {SyntaxLine[]} [syntax]
 * @property {(string | [from: number, length: number])[]} [variant] The last one loaded, in pieces of `base`.
 * @property {Frame} frame
 * @property {string} dialogs HTML.
 * @property {() => void} [reload] For the editor: shows the data of a new compilation.
 * @property {() => string} [bookmark] For the editor: a fragment that will mean the same then.
 * @property {(file: string) => string} [packedScript] In a single file: a script's address.
 * @property {(file: string) => string} [packedPage] In a single file: a page's address.
 */

/**
 * @typedef {object} Frame
 * @property {string} symbol
 * @property {string} command It writes these pages.
 * @property {string} own_command It tries every fix and switch for this function.
 * @property {string} passes
 * @property {string[]} off The passes that a live compilation left out.
 * @property {string} bar HTML.
 * @property {Record<number, [label: string, text: string]>} marks The values of the JIT's guards.
 */

/**
 * The function's own body, or one copy of a callee's.
 * @typedef {object} Body
 * @property {number} id
 * @property {Unit} unit
 * @property {?Place} call
 * @property {number[]} lineStarts
 * @property {Place[]} places
 */

/**
 * An expression or statement of one body. Its offsets are into the unit's text.
 * @typedef {object} Place
 * @property {number} id
 * @property {Body} body
 * @property {number} lo
 * @property {number} hi
 * @property {number} point
 * @property {number} line
 * @property {Value[]} values
 * @property {Body[]} inlined
 */

/**
 * @typedef {{ name: string, kind: Kind, about: string, readable: Pattern, exact: Pattern }} Form
 *
 * @typedef {object} Value
 * @property {number} id
 * @property {Form} form
 * @property {string} type Empty if it gives no result.
 * @property {?Place} place
 * @property {string} variable
 * @property {string} label
 * @property {number[]} args As it was created.
 * @property {?Rewrite} born
 * @property {?Rewrite} died
 * @property {?Value} replacement
 * @property {?{ heir: Value, rewrite: Rewrite }} merge What does its work, if it was merged into that.
 * @property {Rewrite[]} rewrites
 */

/**
 * One rewrite, or one refusal.
 * @typedef {object} Rewrite
 * @property {number} id
 * @property {Run} run
 * @property {boolean} refused
 * @property {Value} subject
 * @property {?Place} place
 * @property {string} text
 * @property {string} rule
 * @property {{ text: string, value: ?Value }[]} notes
 * @property {Value[]} causes
 * @property {number[][]} changes
 * @property {Value[]} created
 * @property {Value[]} removed
 * @property {Value[]} moved
 * @property {Value[]} edited
 */

/**
 * One run of a pass. It made the rewrites `first..end`.
 * @typedef {{ at: number, pass: string, role: string, cleansUp: boolean, round: number,
 *   first: number, end: number }} Run
 *
 * @typedef {object} Model
 * @property {RawFunction} raw
 * @property {Body[]} bodies
 * @property {Place[]} places
 * @property {Value[]} values
 * @property {Run[]} runs
 * @property {Rewrite[]} rewrites
 * @property {number} optimized How many rewrites come before lowering.
 */

/**
 * The function at one moment.
 * @typedef {{ params: number[], insts: number[], edges: number[][], cold: boolean }} Block
 *
 * @typedef {object} Snapshot
 * @property {Model} model
 * @property {(Block | undefined)[]} blocks
 * @property {Map<number, number>} blockOf
 * @property {Map<number, number>} replaced
 * @property {Map<number, number[]>} args Where they are no longer as created.
 * @property {Map<number, [from: number, edge: number[]][]>} incoming
 */

/**
 * @typedef {"" | "+" | "-" | "~" | "!"} Mark
 * @typedef {{ value: Value, mark: Mark, rewrite: ?Rewrite, note: string }} Row
 *
 * @typedef {object} DiffBlock
 * @property {number} id
 * @property {Mark} mark
 * @property {Row[]} rows
 * @property {number[]} targets
 * @property {number[]} cut The targets that it lost, and that are still reached some other way.
 * @property {boolean} isReached Whether any edge still leads to it.
 * @property {boolean} cold
 *
 * @typedef {object} Diff
 * @property {Snapshot} before
 * @property {Snapshot} after
 * @property {boolean} exact
 * @property {Map<number, DiffBlock>} blocks
 * @property {Set<number>} marked
 */

/**
 * What the reader pointed at, and the values that stand for it at any time.
 * @typedef {object} Selection
 * @property {?Value} value
 * @property {Place[]} places
 * @property {?{ body: Body, number: number }} line
 * @property {Set<Value>} values
 * @property {Rewrite[]} rewrites
 */

/**
 * All that the panes are drawn from.
 * @typedef {object} Scene
 * @property {Model} model
 * @property {string} page The name of this page's stage or pass.
 * @property {Record<string, string>} address
 * @property {Selection} selection
 * @property {?Run} run
 * @property {?Rewrite} step The one rewrite on show, if it is not the whole run.
 */

/**
 * What the editor and the compiler tell each other. `src/explore/live.rs` has the other side.
 * @typedef {{ pass: string, on: boolean }} Step
 * @typedef {{ file: string, line: number, from: number, to: number, message: string }} Problem
 * @typedef {{ functions: Record<string, string>, pages: Record<string, string> }} Contents
 *
 * @typedef {object} Edit
 * @property {string} id
 * @property {Record<string, string>} drafts
 * @property {?Step[]} steps
 * @property {?string} focus The symbol of the function on show.
 * @property {boolean} wants_fixes
 *
 * @typedef {object} Outcome
 * @property {string} edit The id of the edit that it answers.
 * @property {Step[]} first_steps
 * @property {string[]} passes
 * @property {Problem[]} problems
 * @property {?string} contents `Contents` as JSON, if there are pages.
 *
 * @typedef {{ name: string, text: string }} SourceFile As it is saved.
 * @typedef {Outcome & { version: string, project: string, files: SourceFile[], milliseconds: number }} State
 */

/**
 * Where the reader is. With no symbol, that is the list of functions.
 * @typedef {{ symbol: ?string, page: string, hash: string }} Spot
 *
 * @typedef {object} Host What compiles for the editor.
 * @property {(edit: Edit) => void} send
 * @property {(path: string) => string} addressOf
 * @property {boolean} [isOneFile] Whether the open file is the whole program.
 * @property {Spot} [spot] Where to start.
 * @property {(name: string, text: string, steps: ?Step[], spot: Spot) => void} [share]
 *
 * @typedef {object} Wish What a live page asks of the editor.
 * @property {Spot} [spot] It has moved there.
 * @property {boolean} [leave] It is about to load another page.
 * @property {string} [open] The symbol of a function that has no pages yet.
 * @property {string[]} [on]
 * @property {string[]} [off]
 * @property {boolean} [fixes]
 * @property {boolean} [share]
 */

export {};
