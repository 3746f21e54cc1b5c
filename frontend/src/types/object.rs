//! Objects: the things that names stand for.

use std::num::NonZeroU32;

use ir::Span;

use super::{DeclaredId, TypeId};
use crate::constant::Constant;
use crate::load::PackageId;
use crate::syntax::ast::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(NonZeroU32);

impl ObjectId {
    pub fn new(index: usize) -> ObjectId {
        ObjectId(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A top-level declaration of any package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeclId(pub u32);

#[derive(Clone, Debug)]
pub struct Object<'a> {
    pub name: Name,
    /// Where the name is declared.
    pub span: Span,
    /// Absent for what is predeclared.
    pub package: Option<PackageId>,
    /// Present for a package-level object or a method.
    pub decl: Option<DeclId>,
    /// That of a generic function or method mentions its type parameters.
    pub ty: TypeId,
    pub kind: ObjectKind<'a>,
}

#[derive(Clone, Debug)]
pub enum ObjectKind<'a> {
    /// Without a value if its declaration is wrong.
    Const(Option<Constant>),
    /// A package-level variable.
    Global,
    /// A variable, parameter or result of a function.
    Local(Local),
    /// A function or a method. The type parameters of a method are those of its receiver.
    Func {
        type_params: &'a [TypeId],
        receiver: Option<TypeId>,
    },
    /// A declared type has an id. A basic type or a type parameter has none.
    Type(Option<DeclaredId>),
    Package(PackageId),
    Builtin(Builtin),
    Nil,
    Iota,
}

/// How a local variable is used. Final once its whole declaration has been checked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Local {
    /// Where a function literal, or the body of a `range` over a function, first refers to it.
    pub captured_at: Option<u32>,
    /// Once control has passed this offset, nothing assigns to it again.
    pub settled_at: u32,
    /// It, or a field or array element of it, is assigned after its declaration. A named result
    /// always counts as reassigned.
    pub reassigned: bool,
    /// Its address, or that of a part, is taken: by `&`, by slicing, or for a pointer receiver.
    pub address_taken: bool,
    /// Its value is read somewhere.
    pub used: bool,
    /// How many closures lie between the top-level declaration and the variable's own.
    pub depth: u32,
}

impl Local {
    /// Whether a closure could see it change, and so cannot hold a copy.
    pub fn is_shared(self) -> bool {
        self.captured_at.is_some_and(|captured| captured < self.settled_at)
    }

    /// Notes an assignment that may come at any time.
    pub fn unsettle(&mut self) {
        (self.reassigned, self.settled_at) = (true, u32::MAX);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Append,
    Cap,
    Clear,
    Close,
    Complex,
    Copy,
    Delete,
    Imag,
    Len,
    Make,
    Max,
    Min,
    New,
    Panic,
    Print,
    Println,
    Real,
    Recover,
    // The rest belong to package `unsafe`.
    Add,
    Alignof,
    Offsetof,
    Sizeof,
    Slice,
    SliceData,
    String,
    StringData,
}
