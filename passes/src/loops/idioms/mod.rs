//! Idioms: recognizes work that is spelled out byte by byte or element by element, and does it whole.

mod bytes;
mod runs;

use ir::Editor;

use crate::Context;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    bytes::run(edit, cx);
    runs::run(edit, cx);
}
