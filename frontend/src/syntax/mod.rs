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

/// The ASCII word after each `qualifier.` in the text, be it in code, a comment or a string.
pub fn words_after<'a>(text: &'a str, qualifier: &str) -> Vec<&'a str> {
    let prefix = format!("{qualifier}.");
    let word = |at: usize| {
        text[at + prefix.len()..].split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()
    };
    memchr::memmem::find_iter(text.as_bytes(), &prefix).filter_map(word).collect()
}

/// Each `a.b` in the file whose `a` is one of `qualifiers`, whatever `a` means there.
pub fn qualified_names<'a>(source: &'a SourceFile, qualifiers: &[&str]) -> Vec<(usize, &'a str)> {
    use token::TokenKind::{Dot, End, Name};
    let mut scanner = scanner::Scanner::new(source, whole(source));
    let mut window = [scanner.next_token(); 4];
    let mut found = Vec::new();
    while window[3].kind != End {
        window = [window[1], window[2], window[3], scanner.next_token()];
        if window[0].kind != Dot
            && [window[1].kind, window[2].kind, window[3].kind] == [Name, Dot, Name]
        {
            let index = qualifiers.iter().position(|&name| name == source.slice(window[1].span));
            found.extend(index.map(|index| (index, source.slice(window[3].span))));
        }
    }
    found
}

fn whole(source: &SourceFile) -> Span {
    Span::new(source.base, source.base + source.text.len() as u32)
}
