//! Idioms: recognizes work that is spelled out byte by byte or element by element, and does it whole.

mod bytes;
mod mismatch;
mod runs;

use ir::Editor;

use crate::Context;
use crate::analysis::nest::{Order, for_each_loop};

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    bytes::run(edit, cx);
    for_each_loop(edit, Order::InnerFirst, |edit, nest, id| {
        _ = runs::visit(edit, cx, nest, id).or_else(|| mismatch::visit(edit, cx, nest, id))
    });
}
