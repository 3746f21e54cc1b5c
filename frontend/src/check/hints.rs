//! Errors about unknown names, with a guess at what was meant.

use ir::Span;

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::load::PackageId;
use crate::syntax::ast::{Expr, Ident, Name};

/// A guess looks at every name in scope, so only the first errors get one.
const MOST_GUESSES: usize = 20;

/// Packages whose import people often forget.
const EVERYDAY_PACKAGES: &str = "bufio bytes cmp context errors fmt io iter maps math math/bits \
    math/rand os reflect regexp runtime slices sort strconv strings sync sync/atomic testing time \
    unicode unicode/utf8 unsafe";

impl Checker<'_> {
    #[cold]
    pub(super) fn report_undefined(&mut self, span: Span, name: Name) {
        let is_meant = |path: &&str| path.rsplit('/').next() == Some(name.as_str());
        let is_qualifier = self
            .workspace
            .sources
            .file(span.lo)
            .is_some_and(|file| file.text[(span.hi - file.base) as usize..].starts_with('.'));
        let help = match EVERYDAY_PACKAGES.split_whitespace().find(is_meant) {
            Some(path) if is_qualifier => Some(format!("add `import \"{path}\"` to this file")),
            _ => {
                let members = self.packages[self.cx.site.package.index()].members.keys();
                let outer = members.chain(self.universe.keys()).copied();
                self.guess(name, self.cx.scopes.names().chain(outer))
            }
        };
        self.report(Diagnostic { help, ..Diagnostic::error(span, format!("undefined: {name}")) });
    }

    #[cold]
    pub(super) fn report_undefined_member(
        &mut self,
        expr: &Expr,
        package: PackageId,
        member: Ident,
    ) {
        let members = self.packages[package.index()].members.keys().copied();
        let advice = self.workspace.package(package).advice_on_missing_member();
        let help =
            advice.or_else(|| self.guess(member.name, members.filter(|it| it.is_exported())));
        let message = message!(self, "undefined: {}", expr);
        self.report(Diagnostic { help, ..Diagnostic::error(member.span, message) });
    }

    /// Suggests the nearest candidate that has at most one slip in each three letters.
    fn guess(&self, name: Name, candidates: impl Iterator<Item = Name>) -> Option<String> {
        let text = name.as_str();
        if self.errors.len() > MOST_GUESSES || text.len() > 100 {
            return None;
        }
        let slips = text.chars().count() / 3;
        let near = candidates.filter(|other| other.as_str().len().abs_diff(text.len()) <= slips);
        let scored = near.map(|other| (strsim::osa_distance(text, other.as_str()), other));
        let (_, best) = scored.min().filter(|&(distance, _)| distance <= slips)?;
        Some(format!("did you mean `{best}`?"))
    }
}
