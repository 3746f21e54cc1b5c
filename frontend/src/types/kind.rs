//! What a type is made of. All of it is `Copy`, and lives as long as the arena.

use std::cmp::Ordering;

use ir::Span;

use super::{Basic, ObjectId};
use crate::load::PackageId;
use crate::syntax::ast::{ChanDirection, Name};

/// A type as it was spelled. `byte` and `uint8` have different ids and one canonical id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TypeId(pub(super) u32);

impl TypeId {
    pub const INVALID: TypeId = TypeId::of(Basic::Invalid);
    pub const BOOL: TypeId = TypeId::of(Basic::Bool);
    pub const INT: TypeId = TypeId::of(Basic::Int);
    pub const UINT: TypeId = TypeId::of(Basic::Uint);
    pub const UINTPTR: TypeId = TypeId::of(Basic::Uintptr);
    pub const FLOAT64: TypeId = TypeId::of(Basic::Float64);
    pub const STRING: TypeId = TypeId::of(Basic::String);
    pub const UNTYPED_BOOL: TypeId = TypeId::of(Basic::UntypedBool);
    pub const UNTYPED_INT: TypeId = TypeId::of(Basic::UntypedInt);
    pub const UNTYPED_FLOAT: TypeId = TypeId::of(Basic::UntypedFloat);
    pub const UNTYPED_NIL: TypeId = TypeId::of(Basic::UntypedNil);

    pub const fn of(basic: Basic) -> TypeId {
        TypeId(basic as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_untyped(self) -> bool {
        (TypeId::UNTYPED_BOOL..=TypeId::UNTYPED_NIL).contains(&self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    Basic(Basic),
    Pointer(TypeId),
    Slice(TypeId),
    Array {
        len: u64,
        element: TypeId,
    },
    Map {
        key: TypeId,
        value: TypeId,
    },
    Chan {
        direction: ChanDirection,
        element: TypeId,
    },
    Struct(&'a [Field<'a>]),
    Func(Signature<'a>),
    Interface(Interface<'a>),
    Named(Named<'a>),
    Param(ParamId),
    /// The results of a call that has none, or several.
    Tuple(&'a [TypeId]),
    /// `A | ~B`, only as an element of an interface.
    Union(&'a [Term]),
}

/// The name of a field or method. Unexported names of different packages are different names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberName {
    pub name: Name,
    /// Absent for an exported name.
    pub package: Option<PackageId>,
}

impl MemberName {
    pub fn new(name: Name, package: PackageId) -> MemberName {
        MemberName { name, package: (!name.is_exported()).then_some(package) }
    }
}

/// The order of method tables: exported names first, then by name.
impl Ord for MemberName {
    fn cmp(&self, other: &MemberName) -> Ordering {
        let key = |member: &MemberName| (member.package.is_some(), member.name, member.package);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for MemberName {
    fn partial_cmp(&self, other: &MemberName) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field<'a> {
    pub name: MemberName,
    pub ty: TypeId,
    pub embedded: bool,
    pub tag: &'a [u8],
}

/// A function type. A receiver is no part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature<'a> {
    /// The last one is a slice when `variadic` is set.
    pub params: &'a [TypeId],
    pub results: &'a [TypeId],
    pub variadic: bool,
    /// The names of the parameters, then of the results, for messages. Empty if there are none.
    pub names: &'a [Option<Name>],
}

/// An interface as written. A canonical one lists all its methods, sorted, and embeds no others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Interface<'a> {
    pub methods: &'a [Method],
    pub embedded: &'a [TypeId],
    /// Admits comparable types only.
    pub comparable: bool,
    /// Stands for a constraint that was written without `interface{}` around it.
    pub implicit: bool,
}

/// A method of an interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Method {
    pub name: MemberName,
    pub signature: TypeId,
}

/// `T`, or with a tilde all types whose underlying type is `T`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term {
    pub tilde: bool,
    pub ty: TypeId,
}

/// A declared type, with one argument for each of [`Declared::params`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Named<'a> {
    pub declared: DeclaredId,
    pub args: &'a [TypeId],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeclaredId(pub(super) u32);

/// A type declaration: a definition or an alias.
#[derive(Clone, Copy, Debug)]
pub struct Declared<'a> {
    pub name: Name,
    /// Absent for what is predeclared.
    pub package: Option<PackageId>,
    pub span: Span,
    /// The type parameters of the enclosing function, then the declaration's own. So a type
    /// declared in a generic function is a different type in each instance of that function.
    pub params: &'a [TypeId],
    /// How many of `params` belong to the enclosing function.
    pub inherited: usize,
    /// Tells apart the types that a package defines inside functions, from 1. Otherwise 0.
    pub local_number: u32,
    pub is_alias: bool,
    /// The type on the right. Absent while that is being checked.
    pub definition: Option<TypeId>,
    pub methods: &'a [DeclaredMethod],
}

impl<'a> Declared<'a> {
    pub fn new(name: Name, package: Option<PackageId>, span: Span, is_alias: bool) -> Self {
        let (params, methods) = (&[][..], &[][..]);
        let (inherited, local_number, definition) = (0, 0, None);
        Declared {
            name,
            package,
            span,
            params,
            inherited,
            local_number,
            is_alias,
            definition,
            methods,
        }
    }

    /// The type parameters that the declaration itself lists.
    pub fn own_params(&self) -> &'a [TypeId] {
        &self.params[self.inherited..]
    }
}

/// A method with a body. [`Declared::methods`] is sorted by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeclaredMethod {
    pub name: MemberName,
    pub func: ObjectId,
    pub pointer_receiver: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ParamId(pub(super) u32);

#[derive(Clone, Copy, Debug)]
pub struct TypeParam {
    pub name: Name,
    pub span: Span,
    /// An interface. Absent while it is being checked.
    pub constraint: Option<TypeId>,
}
