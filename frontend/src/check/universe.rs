//! The predeclared names, and the members of package `unsafe`.

use ir::Span;

use super::Checker;
use super::resolve::Progress;
use crate::constant::Constant;
use crate::load::PackageId;
use crate::syntax::ast::Name;
use crate::types::{Basic, Builtin, Object, ObjectKind, TypeId};

/// Each built-in function with its name, and the fewest and the most arguments that it takes.
const BUILTINS: [(Builtin, &str, usize, usize); 26] = [
    (Builtin::Append, "append", 1, usize::MAX),
    (Builtin::Cap, "cap", 1, 1),
    (Builtin::Clear, "clear", 1, 1),
    (Builtin::Close, "close", 1, 1),
    (Builtin::Complex, "complex", 2, 2),
    (Builtin::Copy, "copy", 2, 2),
    (Builtin::Delete, "delete", 2, 2),
    (Builtin::Imag, "imag", 1, 1),
    (Builtin::Len, "len", 1, 1),
    (Builtin::Make, "make", 1, usize::MAX),
    (Builtin::Max, "max", 1, usize::MAX),
    (Builtin::Min, "min", 1, usize::MAX),
    (Builtin::New, "new", 1, 1),
    (Builtin::Panic, "panic", 1, 1),
    (Builtin::Print, "print", 0, usize::MAX),
    (Builtin::Println, "println", 0, usize::MAX),
    (Builtin::Real, "real", 1, 1),
    (Builtin::Recover, "recover", 0, 0),
    (Builtin::Add, "unsafe.Add", 2, 2),
    (Builtin::Alignof, "unsafe.Alignof", 1, 1),
    (Builtin::Offsetof, "unsafe.Offsetof", 1, 1),
    (Builtin::Sizeof, "unsafe.Sizeof", 1, 1),
    (Builtin::Slice, "unsafe.Slice", 2, 2),
    (Builtin::SliceData, "unsafe.SliceData", 1, 1),
    (Builtin::String, "unsafe.String", 2, 2),
    (Builtin::StringData, "unsafe.StringData", 1, 1),
];

impl Builtin {
    pub fn name(self) -> &'static str {
        BUILTINS[self as usize].1
    }

    /// The fewest and the most arguments.
    pub(super) fn arity(self) -> (usize, usize) {
        let (_, _, fewest, most) = BUILTINS[self as usize];
        (fewest, most)
    }

    /// The `N` of the Go 1.N that brought it.
    pub(super) fn since(self) -> u32 {
        match self {
            Builtin::Add | Builtin::Slice => 17,
            Builtin::SliceData | Builtin::String | Builtin::StringData => 20,
            Builtin::Clear | Builtin::Max | Builtin::Min => 21,
            _ => 0,
        }
    }

    /// Spec, "Expression statements": whether a call may stand alone.
    pub(super) fn is_statement(self) -> bool {
        use Builtin::*;
        matches!(self, Clear | Close | Copy | Delete | Panic | Print | Println | Recover)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn declare_universe(&mut self) {
        let unsafe_package = self.workspace.find("unsafe");
        let mut declare = |name, ty, kind| self.predeclare(unsafe_package, name, ty, kind);
        for basic in Basic::all().filter(|&basic| basic != Basic::Invalid && !basic.is_untyped()) {
            declare(basic.name(), TypeId::of(basic), ObjectKind::Type(None));
        }
        for (builtin, name, ..) in BUILTINS {
            declare(name, TypeId::INVALID, ObjectKind::Builtin(builtin));
        }
        for (name, value) in [("false", false), ("true", true)] {
            declare(name, TypeId::UNTYPED_BOOL, ObjectKind::Const(Some(Constant::Bool(value))));
        }
        declare("nil", TypeId::UNTYPED_NIL, ObjectKind::Nil);
        declare("iota", TypeId::UNTYPED_INT, ObjectKind::Iota);
        let types = self.types.predeclared;
        for (name, ty) in [
            ("byte", types.byte),
            ("rune", types.rune),
            ("any", types.any),
            ("error", types.error),
            ("comparable", types.comparable),
        ] {
            self.predeclare(None, name, ty, ObjectKind::Type(None));
        }
    }

    fn predeclare(
        &mut self,
        unsafe_package: Option<PackageId>,
        name: &str,
        ty: TypeId,
        kind: ObjectKind<'a>,
    ) {
        let (package, name) = match name.strip_prefix("unsafe.") {
            Some(member) => (unsafe_package, Name::new(member)),
            None => (None, Name::new(name)),
        };
        let object = Object { name, span: Span::NONE, package, decl: None, ty, kind };
        let id = self.new_object(object, Progress::Done);
        match package {
            Some(package) => self.packages[package.index()].members.insert(name, id),
            None => self.universe.insert(name, id),
        };
    }
}
