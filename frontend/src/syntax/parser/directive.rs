//! Attaches `//go:` comments to the declarations that they govern.

use super::Parser;
use crate::syntax::ast::{Directive, Linkname, Name};
use crate::syntax::token::Keyword;

/// Directives that may stand only above a function.
const ON_FUNCTIONS: &[&str] = &["go:noinline", "go:nosplit", "go:noescape", "go:norace"];

impl Parser<'_> {
    /// Takes the directives above the current token, which starts a `keyword` declaration.
    pub(super) fn take_directives(&mut self, keyword: Keyword) -> Vec<Directive> {
        let mut taken = Vec::new();
        for directive in std::mem::take(&mut self.scanner.directives) {
            let is_adjacent = directive.span.lo >= self.previous_end;
            let stands_above = |wanted| is_adjacent && keyword == wanted;
            let is_in_place = match directive.name.as_str() {
                "go:linkname" => {
                    self.linkname(&directive);
                    continue;
                }
                "go:build" => stands_above(Keyword::Package),
                "go:embed" => stands_above(Keyword::Var) && self.depth == 0,
                name => !ON_FUNCTIONS.contains(&name) || stands_above(Keyword::Func),
            };
            if !is_in_place {
                let what = if directive.name == "go:embed" { "go:embed" } else { "compiler" };
                self.error(directive.span, format!("misplaced {what} directive"));
            } else if is_adjacent {
                taken.push(directive);
            }
        }
        taken
    }

    fn linkname(&mut self, directive: &Directive) {
        let mut words = directive.arguments.split_whitespace();
        match (words.next(), words.next(), words.next()) {
            (Some(local), target, None) => self.linknames.push(Linkname {
                span: directive.span,
                local: Name::new(local),
                target: target.map(str::to_owned),
            }),
            _ => self.error(directive.span, "usage: //go:linkname localname [linkname]"),
        }
    }
}
