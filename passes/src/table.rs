//! The one table of passes, which the driver, the help, the file tests and the explorer all read.

use ir::{Editor, PassRole};

use crate::{Context, branches, calls, loops, memory, values};

#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    /// What it does, in one sentence.
    pub summary: &'static str,
    pub run: fn(&mut Editor<'_>, &Context<'_>),
    /// Whether it fits code to the machine, so that inlining had better copy the code from before.
    pub is_late: bool,
    /// What it is for. No code but this table knows a pass by its name.
    pub role: PassRole,
    /// The passes that it does its best after, each with the reason. Any order is still correct.
    after: [Option<(&'static str, &'static str)>; 3],
}

impl Pass {
    const fn late(self) -> Pass {
        Pass { is_late: true, ..self }
    }

    const fn role(self, role: PassRole) -> Pass {
        Pass { role, ..self }
    }

    const fn after(mut self, earlier: &'static str, reason: &'static str) -> Pass {
        let mut free = 0;
        while self.after[free].is_some() {
            free += 1;
        }
        self.after[free] = Some((earlier, reason));
        self
    }

    /// The passes that come before it in the default order, each with the reason.
    pub fn predecessors(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.after.into_iter().flatten()
    }

    /// The first pass in the table that has a role.
    pub fn with_role(role: PassRole) -> Option<&'static Pass> {
        PASSES.iter().find(|pass| pass.role == role)
    }
}

const fn pass(
    name: &'static str,
    run: fn(&mut Editor<'_>, &Context<'_>),
    summary: &'static str,
) -> Pass {
    Pass { name, summary, run, is_late: false, role: PassRole::Improves, after: [None; 3] }
}

/// Every pass that can be switched. Each is correct alone and in any order.
#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
    pass("fold", values::fold::run, "Computes now what is known now.")
        .role(PassRole::Folds),
    pass("inline", calls::inline::run, "Copies small functions into their callers.")
        .role(PassRole::Inlines)
        .after("devirtualize", "only a direct call can be opened")
        .after("evaluate", "a call that is opened can no longer be run whole"),
    pass("dce", values::dce::run, "Removes work that affects nothing.")
        .role(PassRole::Collects),
    pass("bce", values::bce::run, "Removes the checks that cannot fail.")
        .role(PassRole::ProvesChecks)
        .after("cse", "facts about `len(s)` combine only once it is one value")
        .after("loads", "two loads of one slice are two slices to the prover")
        .after("promote", "it knows nothing of variables in memory"),
    pass("strength", values::strength::run, "Multiplies and divides by cheaper means.").late()
        .role(PassRole::CheapensArithmetic)
        .after("bce", "shifts and high products hide quotients from the prover")
        .after("vectorize", "lanes have their own ways to divide")
        .after("switch", "it drops the test in front of a table"),
    pass("cse", values::cse::run, "Computes each repeated expression once.")
        .role(PassRole::Reuses),
    pass("cfg", branches::cfg::run, "Removes jumps and blocks that decide nothing.")
        .role(PassRole::Tidies),
    pass("thread", branches::thread::run, "Skips a test on the paths where its outcome is known.")
        .after("inline", "results passed back as constants decide the tests"),
    pass("crossjump", branches::crossjump::run, "Does once what both arms of a branch do alike.")
        .after("bce", "the arms should have only the checks that stay"),
    pass("select", branches::select::run, "Chooses between cheap results without branching.")
        .role(PassRole::Reshapes)
        .after("crossjump", "an arm with a store cannot always run")
        .after("bce", "the prover learns from branches")
        .after("switch", "it spares the branches of a loop that has a table"),
    pass("switch", branches::switch::run, "Turns chains of comparisons into jump tables and searches.")
        .role(PassRole::Reshapes),
    pass("between", branches::between::run, "Tests both ends of a range with one comparison.").late()
        .after("bce", "one unsigned test hides both ends from the prover"),
    pass("devirtualize", calls::devirtualize::run, "Calls methods and function values directly where few are possible.")
        .role(PassRole::Reshapes),
    pass("evaluate", calls::evaluate::run, "Runs calls with constant arguments at compile time.")
        .role(PassRole::Evaluates),
    pass("escape", memory::escape::run, "Moves to the stack what does not outlive its call.")
        .role(PassRole::SavesAllocations)
        .after("inline", "what a constructor returns may stay in its caller"),
    pass("promote", memory::promote::run, "Keeps variables and their fields in registers, not memory.")
        .after("escape", "only a variable on the stack can leave memory")
        .after("flatten", "an array is taken apart once its indices are constants"),
    pass("loads", memory::loads::run, "Reuses what was just loaded or stored.")
        .after("cse", "it knows an address again only as the same value"),
    pass("stores", memory::stores::run, "Removes stores that are overwritten before they are read.")
        .after("bce", "a check between two stores could see the first"),
    pass("nilcheck", values::nilcheck::run, "Removes nil checks of pointers that were already tested.")
        .role(PassRole::Tidies)
        .after("loads", "two loads of one pointer are two pointers"),
    pass("clear", loops::clear::run, "Empties a map at once where a loop deletes each of its keys.")
        .after("loads", "the map of the range and that of `delete` must be one value")
        .after("cfg", "the body must be one block"),
    pass("rotate", loops::rotate::run, "Moves each loop's test to the bottom.").late()
        .role(PassRole::Prepares)
        .after("bce", "a test at the top tells the prover about the whole body"),
    pass("licm", loops::licm::run, "Does once, before a loop, what every iteration would repeat.").late()
        .role(PassRole::Hoists)
        .after("rotate", "a load moves only if the body is sure to run"),
    pass("sink", loops::sink::run, "Does once, after a loop, what only its last iteration needs.")
        .role(PassRole::Sinks)
        .after("rotate", "it needs the test at the bottom"),
    pass("flatten", loops::flatten::run, "Replaces a short loop by a copy of its body for each iteration.")
        .role(PassRole::Reshapes)
        .after("fold", "the count must be a constant"),
    pass("vectorize", loops::vectorize::run, "Runs several iterations at once, in the lanes of vectors.").late()
        .role(PassRole::Vectorizes)
        .after("rotate", "it needs the test at the bottom")
        .after("split", "a clamped index has no stride")
        .after("unswitch", "a branch that stays becomes a mask"),
    pass("version", loops::version::run, "Tests a loop's bounds once, and runs a copy without checks.").late()
        .role(PassRole::Versions)
        .after("rotate", "it needs the test at the bottom")
        .after("vectorize", "that makes the same tests for its own copy"),
    pass("split", loops::split::run, "Gives the middle of a loop a copy without the cases for its edges.").late()
        .after("rotate", "it needs the test at the bottom")
        .after("select", "it knows a clamp as `min` or `max`"),
    pass("unswitch", loops::unswitch::run, "Makes a branch that never changes once, before its loop.").late()
        .after("licm", "the condition must be computed outside the loop"),
    pass("unroll", loops::unroll::run, "Runs several iterations of a small loop for each test.").late()
        .after("rotate", "it needs the test at the bottom")
        .after("version", "a loop is small enough only without its checks")
        .after("idioms", "a loop that is copied is no longer recognized"),
    pass("carry", loops::carry::run, "Keeps in a register what the next iteration would load again.").late()
        .after("version", "a check before the load could stop the first iteration"),
    pass("idioms", loops::idioms::run, "Loads, stores, zeroes and copies whole what is written piece by piece.").late()
        .after("bce", "checks part the stores of one number"),
    pass("reassociate", loops::reassociate::run, "Reorders integer sums so that they wait less.").late()
        .after("unroll", "the copies make the long sums"),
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
    "clear", "cse", "licm", "switch", "select", "rotate", "split", "cfg", "dce", "licm", "sink", "unswitch",
    "vectorize", "version", "carry", "idioms", "unroll", "fold", "cse", "dce", "reassociate",
    // Prepare for the machine.
    "between", "strength", "stores", "cfg", "dce",
];

#[cfg(test)]
mod tests {
    use super::*;

    /// The constraints that an order breaks. A pass may run several times: its last run counts.
    fn broken(order: &[&str]) -> Vec<String> {
        let mut broken = Vec::new();
        for pass in PASSES {
            let last = order.iter().rposition(|&name| name == pass.name).unwrap();
            let missing = pass.predecessors().filter(|(name, _)| !order[..last].contains(name));
            broken.extend(missing.map(|(name, why)| format!("{} after {name}: {why}", pass.name)));
        }
        broken
    }

    #[test]
    fn the_default_order_has_every_pass_and_keeps_its_constraints() {
        assert_eq!(broken(DEFAULT), [""; 0]);
    }

    #[test]
    fn another_order_breaks_them() {
        let backward: Vec<&str> = DEFAULT.iter().rev().copied().collect();
        assert!(broken(&backward).iter().any(|it| it.starts_with("vectorize after rotate")));
    }
}
