//! From the text of a Go file to its syntax tree.

pub mod ast;
mod deferred;
mod dump;
mod line;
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
pub use line::read_directives as read_line_directives;
pub use parser::CNames;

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
    parser::parse_file(source, bodies, None)
}

/// Parses a file that imports `"C"`.
pub fn parse_with_c(
    source: &Arc<SourceFile>,
    names: &CNames,
) -> Result<ast::File, Vec<Diagnostic>> {
    parser::parse_file(source, Bodies::Parse, Some(names))
}

/// The tokens that are written in the file from `offset` on, which must lie between two.
pub fn token_spans(source: &SourceFile, offset: u32) -> impl Iterator<Item = Span> {
    let mut scanner = scanner::Scanner::new(source, Span { lo: offset, ..whole(source) });
    let tokens = std::iter::repeat_with(move || scanner.next_token());
    let tokens = tokens.take_while(|token| token.kind != token::TokenKind::End);
    tokens.map(|token| token.span).filter(|span| span.lo < span.hi)
}

/// The comments in a span that begins and ends between tokens.
pub fn comments(source: &SourceFile, span: Span) -> Vec<Span> {
    let (mut comments, mut at) = (Vec::new(), span.lo);
    let tokens = token_spans(source, span.lo).take_while(|token| token.lo < span.hi);
    for token in tokens.chain([Span::new(span.hi, span.hi)]) {
        // Between two tokens, each slash that no comment holds begins one.
        while let Some(slash) = source.slice(Span::new(at.min(token.lo), token.lo)).find('/') {
            let start = at + slash as u32;
            let rest = source.slice(Span::new(start, token.lo));
            let length = match rest.strip_prefix("/*") {
                Some(inside) => inside.find("*/").map(|end| end + "/**/".len()),
                None => rest.find('\n'),
            };
            at = start + length.unwrap_or(rest.len()) as u32;
            comments.push(Span::new(start, at));
        }
        at = token.hi;
    }
    comments
}

/// The value of the string literal that a text begins with, and the rest of the text.
pub fn leading_string(text: &str) -> Option<(String, &str)> {
    let source = ir::SourceMap::default().add(String::new(), text.to_owned())?;
    let mut scanner = scanner::Scanner::new(&source, whole(&source));
    let length = (scanner.next_token().span.hi - source.base) as usize;
    let (written, rest) = scanner.errors.is_empty().then(|| text.split_at(length))?;
    Some((String::from_utf8(literal::string(written).ok()?.into()).ok()?, rest))
}

fn whole(source: &SourceFile) -> Span {
    Span::new(source.base, source.base + source.text.len() as u32)
}
