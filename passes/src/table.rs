//! The one table of passes, which the driver, the help, the file tests and the explorer all read.

use ir::Editor;

use crate::Context;

#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    /// What it does, in one sentence.
    pub summary: &'static str,
    pub run: fn(&mut Editor<'_>, &Context<'_>),
}

const fn pass(
    name: &'static str,
    run: fn(&mut Editor<'_>, &Context<'_>),
    summary: &'static str,
) -> Pass {
    Pass { name, summary, run }
}

/// Every pass that can be switched. Each is correct alone and in any order.
#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
];

/// The tuned order.
#[rustfmt::skip]
pub const DEFAULT: &[&str] = &[
];
