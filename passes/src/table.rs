//! The one table of passes, which the driver, the help, the file tests and the explorer all read.

use ir::Editor;

use crate::{Context, branches, calls, loops, memory, values};

#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    /// What it does, in one sentence.
    pub summary: &'static str,
    pub run: fn(&mut Editor<'_>, &Context<'_>),
    /// Whether it fits code to the machine, so that inlining had better copy the code from before.
    pub is_late: bool,
}

impl Pass {
    const fn late(self) -> Pass {
        Pass { is_late: true, ..self }
    }
}

const fn pass(
    name: &'static str,
    run: fn(&mut Editor<'_>, &Context<'_>),
    summary: &'static str,
) -> Pass {
    Pass { name, summary, run, is_late: false }
}

/// Every pass that can be switched. Each is correct alone and in any order.
#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
    pass("fold", values::fold::run, "Computes now what is known now."),
    pass("inline", calls::inline::run, "Copies small functions into their callers."),
    pass("dce", values::dce::run, "Removes work that affects nothing."),
    pass("bce", values::bce::run, "Removes the checks that cannot fail."),
    pass("strength", values::strength::run, "Multiplies and divides by cheaper means.").late(),
    pass("cse", values::cse::run, "Computes each repeated expression once."),
    pass("cfg", branches::cfg::run, "Removes jumps and blocks that decide nothing."),
    pass("thread", branches::thread::run, "Skips a test on the paths where its outcome is known."),
    pass("crossjump", branches::crossjump::run, "Does once what both arms of a branch do alike."),
    pass("select", branches::select::run, "Chooses between cheap results without branching."),
    pass("switch", branches::switch::run, "Turns chains of comparisons into jump tables and searches."),
    pass("between", branches::between::run, "Tests both ends of a range with one comparison.").late(),
    pass("devirtualize", calls::devirtualize::run, "Calls methods and function values directly where few are possible."),
    pass("evaluate", calls::evaluate::run, "Runs calls with constant arguments at compile time."),
    pass("escape", memory::escape::run, "Moves to the stack what does not outlive its call."),
    pass("promote", memory::promote::run, "Keeps variables and their fields in registers, not memory."),
    pass("loads", memory::loads::run, "Reuses what was just loaded or stored."),
    pass("stores", memory::stores::run, "Removes stores that are overwritten before they are read."),
    pass("nilcheck", values::nilcheck::run, "Removes nil checks of pointers that were already tested."),
    pass("rotate", loops::rotate::run, "Moves each loop's test to the bottom.").late(),
    pass("licm", loops::licm::run, "Does once, before a loop, what every iteration would repeat.").late(),
    pass("sink", loops::sink::run, "Does once, after a loop, what only its last iteration needs."),
    pass("flatten", loops::flatten::run, "Replaces a short loop by a copy of its body for each iteration."),
    pass("vectorize", loops::vectorize::run, "Runs several iterations at once, in the lanes of vectors.").late(),
    pass("version", loops::version::run, "Tests a loop's bounds once, and runs a copy without checks.").late(),
    pass("split", loops::split::run, "Gives the middle of a loop a copy without the cases for its edges.").late(),
    pass("unswitch", loops::unswitch::run, "Makes a branch that never changes once, before its loop.").late(),
    pass("unroll", loops::unroll::run, "Runs several iterations of a small loop for each test.").late(),
    pass("carry", loops::carry::run, "Keeps in a register what the next iteration would load again.").late(),
    pass("idioms", loops::idioms::run, "Loads, stores, zeroes and copies whole what is written piece by piece.").late(),
    pass("reassociate", loops::reassociate::run, "Reorders integer sums so that they wait less.").late(),
];

/// The tuned order.
#[rustfmt::skip]
pub const DEFAULT: &[&str] = &[
    // Open the calls, and get variables out of memory.
    "devirtualize", "evaluate", "inline", "fold", "dce", "escape", "promote", "fold",
    "flatten", "cfg", "promote",
    // Simplify.
    "cse", "loads", "nilcheck", "fold", "thread", "cfg", "bce", "crossjump", "dce",
    // Loops.
    "cse", "licm", "switch", "select", "rotate", "split", "cfg", "dce", "licm", "sink", "unswitch",
    "vectorize", "version", "carry", "idioms", "unroll", "fold", "cse", "dce", "reassociate",
    // Prepare for the machine.
    "between", "strength", "stores", "cfg", "dce",
];
