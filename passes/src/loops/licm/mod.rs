//! Loop-invariant code motion: does once, in front of a loop, what every iteration would repeat.
//!
//! `hoist` moves instructions, and whole branches and inner loops, whose inputs do not change.
//! `cells` keeps in a register a variable in memory that the loop does change.

mod cells;
mod hoist;

use ir::Editor;

use crate::Context;
use crate::analysis::nest::{Order, for_each_loop};

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    // Outer loops first, so that each instruction goes as far as it can in one move.
    for_each_loop(edit, Order::OuterFirst, |edit, nest, id| hoist::run(edit, cx, nest, id));
    for_each_loop(edit, Order::OuterFirst, |edit, nest, id| cells::run(edit, cx, nest, id));
}
