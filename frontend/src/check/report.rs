//! Error messages, and how operands, types and expressions read in them.

use ir::Span;

use super::operand::Operand;
use super::{Checker, Mode};
use crate::diagnostic::Diagnostic;
use crate::load::GoVersion;
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Ident, Name, UnaryOp};
use crate::types::{Style, TypeId, TypeKind};

/// `format!`, with each argument written by [`Show`].
macro_rules! message {
    ($checker:expr, $format:literal $(, $argument:expr)* $(,)?) => {{
        #[allow(unused_imports, reason = "a message may have no arguments")]
        use $crate::check::report::Show;
        format!($format $(, $argument.show(&*$checker))*)
    }};
}

/// Reports an error at anything that has a `span`.
macro_rules! report {
    ($checker:expr, $at:expr, $($message:tt)+) => {{
        let error = $crate::diagnostic::Diagnostic::error(
            $crate::check::report::Spanned::span(&$at),
            message!($checker, $($message)+),
        );
        $checker.report(error)
    }};
}

/// Reports an error and returns `None`.
macro_rules! bail {
    ($($report:tt)+) => {{
        report!($($report)+);
        return None;
    }};
}

/// An expression in a message is cut at this many characters.
const LONGEST_EXPRESSION: usize = 200;

impl Checker<'_> {
    #[cold]
    pub(super) fn report(&mut self, error: Diagnostic) {
        let follows_from_earlier = self.has_failed && error.message.contains("invalid type");
        if !follows_from_earlier {
            self.has_failed = true;
            self.errors.push(error);
        }
    }

    #[cold]
    pub(super) fn report_late(&mut self, at: Span, message: impl Into<String>) {
        self.late_errors.push(Diagnostic::error(at, message));
    }

    /// Reports the late errors, unless there are more than `errors_before` others.
    pub(super) fn admit_late_errors(&mut self, errors_before: usize) {
        let late = std::mem::take(&mut self.late_errors);
        if self.errors.len() == errors_before {
            late.into_iter().for_each(|error| self.report(error));
        }
    }

    /// Reports an error that points at a second place too.
    #[cold]
    pub(super) fn report_with_note(
        &mut self,
        at: Span,
        message: String,
        other: Span,
        note: String,
    ) {
        self.report(Diagnostic::error(at, message).note(other, note));
    }

    pub(super) fn report_redeclared(&mut self, name: Ident, other: Span, place: &str) {
        let note = format!("other declaration of {}", name.name);
        self.report_with_note(name.span, format!("{} redeclared{place}", name.name), other, note);
    }

    pub(super) fn allows(&self, minor: u32) -> bool {
        self.cx.site.version >= GoVersion(minor)
    }

    /// Reports a feature that came with Go 1.`minor`, if the file asks for an older language.
    pub(super) fn require_version(&mut self, at: Span, minor: u32, feature: &str) {
        if !self.allows(minor) {
            let version = self.cx.site.version;
            let message = format!("{feature} requires go1.{minor} or later");
            let help =
                format!("go.mod or a //go:build line sets this file's language to {version}");
            self.report(Diagnostic::error(at, message).help(help));
        }
    }

    /// The source text on one line.
    fn excerpt(&self, span: Span) -> String {
        let words = self.workspace.sources.text(span).split_whitespace();
        let mut characters = words.flat_map(|word| " ".chars().chain(word.chars())).skip(1);
        let mut text: String = characters.by_ref().take(LONGEST_EXPRESSION).collect();
        text.extend(characters.next().map(|_| '…'));
        text.replace(char::is_control, "\u{fffd}")
    }

    /// "struct", "slice", "int" and so on.
    pub(super) fn kind_name(&self, ty: TypeId) -> &'static str {
        match self.types.shape(ty) {
            TypeKind::Basic(basic) => basic.name(),
            TypeKind::Pointer(_) => "pointer",
            TypeKind::Slice(_) => "slice",
            TypeKind::Array { .. } => "array",
            TypeKind::Map { .. } => "map",
            TypeKind::Chan { .. } => "chan",
            TypeKind::Struct(_) => "struct",
            TypeKind::Func(_) => "func",
            TypeKind::Interface(_) => "interface",
            TypeKind::Named(_) | TypeKind::Param(_) => "type parameter",
            TypeKind::Tuple(_) => "tuple",
            TypeKind::Union(_) => "union",
        }
    }

    /// What follows "variable" or "value" in the description of an operand.
    fn of_type(&self, ty: TypeId) -> String {
        match self.types.kind(ty) {
            TypeKind::Param(_) => {
                message!(self, " of type {} constrained by {}", ty, self.types.constraint(ty))
            }
            TypeKind::Named(_) => message!(self, " of {} type {}", self.kind_name(ty), ty),
            _ => message!(self, " of type {}", ty),
        }
    }
}

/// "1 value" or "2 values".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) trait Spanned {
    fn span(&self) -> Span;
}

impl Spanned for Span {
    fn span(&self) -> Span {
        *self
    }
}

impl Spanned for Ident {
    fn span(&self) -> Span {
        self.span
    }
}

impl Spanned for Expr {
    fn span(&self) -> Span {
        self.span
    }
}

impl Spanned for Operand<'_> {
    fn span(&self) -> Span {
        self.expr.span
    }
}

impl<T: Spanned> Spanned for &T {
    fn span(&self) -> Span {
        T::span(self)
    }
}

impl<T: Spanned> Spanned for &mut T {
    fn span(&self) -> Span {
        T::span(self)
    }
}

pub(super) trait Show {
    fn show(&self, checker: &Checker<'_>) -> String;
}

macro_rules! show_as_displayed {
    ($($ty:ty),*) => {$(
        impl Show for $ty {
            fn show(&self, _: &Checker<'_>) -> String {
                self.to_string()
            }
        }
    )*};
}

show_as_displayed!(str, usize, u64, Name, BinaryOp, UnaryOp, crate::constant::Constant);

impl Show for Ident {
    fn show(&self, _: &Checker<'_>) -> String {
        self.name.to_string()
    }
}

impl Show for TypeId {
    fn show(&self, checker: &Checker<'_>) -> String {
        checker.types.show(*self, Style::Source(checker.cx.site.package))
    }
}

impl Show for Expr {
    fn show(&self, checker: &Checker<'_>) -> String {
        match &self.kind {
            ExprKind::Composite { ty: Some(ty), elements } if !elements.is_empty() => {
                message!(checker, "{}{{…}}", ty)
            }
            ExprKind::FuncLit(literal) => {
                format!("func{} {{…}}", checker.excerpt(literal.signature.span))
            }
            _ => checker.excerpt(self.span),
        }
    }
}

impl Show for Operand<'_> {
    fn show(&self, checker: &Checker<'_>) -> String {
        let text = self.expr.show(checker);
        let noun = match (self.mode, &self.value) {
            (Mode::Nil, _) if self.ty.is_untyped() => return text,
            (Mode::NoValue, _) => return format!("{text} (no value)"),
            (Mode::Builtin(_), _) => return format!("{text} (built-in)"),
            (Mode::Type, _) => return format!("{text} (type)"),
            (_, Some(value)) if value.to_string() != text => format!("constant {value}"),
            (Mode::Constant, _) => "constant".into(),
            (Mode::Variable, _) => "variable".into(),
            (Mode::MapIndex, _) => "map index expression".into(),
            (Mode::CommaOk, _) => "comma, ok expression".into(),
            _ => "value".into(),
        };
        match self.ty.is_untyped() {
            true => message!(checker, "{text} ({} {noun})", self.ty),
            false => format!("{text} ({noun}{})", checker.of_type(self.ty)),
        }
    }
}

impl<T: Show + ?Sized> Show for &T {
    fn show(&self, checker: &Checker<'_>) -> String {
        T::show(self, checker)
    }
}

/// Words and then an expression, such as "argument to f".
pub(super) struct Phrase<'e>(pub &'static str, pub &'e Expr);

impl Show for Phrase<'_> {
    fn show(&self, checker: &Checker<'_>) -> String {
        message!(checker, "{} {}", self.0, self.1)
    }
}
