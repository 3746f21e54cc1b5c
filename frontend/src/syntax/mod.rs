//! From the text of a Go file to its syntax tree.

pub mod ast;
mod deferred;
mod dump;
mod literal;
mod name;
mod operator;
mod parser;
mod scanner;
#[cfg(test)]
mod tests;
mod token;

use std::sync::Arc;

use ir::{SourceFile, Span};

use crate::diagnostic::Diagnostic;

pub use dump::{DumpLine, dump_ast, dump_tokens};

/// How deeply expressions, types and statements may nest.
pub const MAX_NESTING: u32 = 10_000;

/// How many links a chain such as `a + b + c`, `a.b().c()` or `if … else if …` may have.
pub const MAX_CHAIN: u32 = 100_000;

/// More errors than this in one file help nobody.
const MAX_ERRORS: usize = 100;

/// What to do with function bodies and the initializers of variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bodies {
    Parse,
    /// Skip each until someone asks for it.
    Defer,
}

pub fn parse(source: &Arc<SourceFile>, bodies: Bodies) -> Result<ast::File, Vec<Diagnostic>> {
    parser::parse_file(source, bodies)
}

fn whole(source: &SourceFile) -> Span {
    Span::new(source.base, source.base + source.text.len() as u32)
}
