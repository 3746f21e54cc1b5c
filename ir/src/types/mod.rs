//! Concrete Go types: what allocation, interfaces, maps and reflection need to know.
//!
//! Types are interned, so two ids are equal exactly when Go calls the types identical.

mod display;
mod equality;
mod layout;

use std::sync::OnceLock;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{FloatTy, FuncId, IntTy, Ty};
pub use layout::Layout;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TypeId(u32);
entity_impl!(TypeId, "t");

named_enum! {
    Basic {
        Bool = "bool",
        Int = "int",
        Int8 = "int8",
        Int16 = "int16",
        Int32 = "int32",
        Int64 = "int64",
        Uint = "uint",
        Uint8 = "uint8",
        Uint16 = "uint16",
        Uint32 = "uint32",
        Uint64 = "uint64",
        Uintptr = "uintptr",
        Float32 = "float32",
        Float64 = "float64",
        Complex64 = "complex64",
        Complex128 = "complex128",
        String = "string",
        UnsafePointer = "unsafe.Pointer",
    }
}

impl Basic {
    /// Every table has the basic types, at these ids.
    pub const fn id(self) -> TypeId {
        TypeId(self as u32)
    }

    pub(crate) fn ty(self) -> Ty {
        match self {
            Basic::Bool => Ty::Bool,
            Basic::Int8 => Ty::Int(IntTy::I8),
            Basic::Int16 => Ty::Int(IntTy::I16),
            Basic::Int32 => Ty::Int(IntTy::I32),
            Basic::Int | Basic::Int64 => Ty::Int(IntTy::I64),
            Basic::Uint8 => Ty::Int(IntTy::U8),
            Basic::Uint16 => Ty::Int(IntTy::U16),
            Basic::Uint32 => Ty::Int(IntTy::U32),
            Basic::Uint | Basic::Uint64 | Basic::Uintptr => Ty::Int(IntTy::U64),
            Basic::Float32 => Ty::Float(FloatTy::F32),
            Basic::Float64 => Ty::Float(FloatTy::F64),
            Basic::Complex64 | Basic::Complex128 => Ty::Tuple(self.id()),
            Basic::String => Ty::Str,
            Basic::UnsafePointer => Ty::Ptr,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Basic(Basic),
    Pointer(TypeId),
    Slice(TypeId),
    Array {
        elem: TypeId,
        len: u64,
    },
    Map {
        key: TypeId,
        value: TypeId,
    },
    Chan {
        dir: ChanDir,
        elem: TypeId,
    },
    Func {
        params: Vec<TypeId>,
        results: Vec<TypeId>,
        variadic: bool,
    },
    /// All methods, embedded ones included, sorted by [`Name`].
    Interface(Vec<InterfaceMethod>),
    Struct(Vec<Field>),
    /// The results of a call, or a closure's code and captures. Laid out like a struct.
    Tuple(Vec<TypeId>),
}

impl TypeKind {
    /// The types that this one is written with.
    pub fn mentions(&self) -> Vec<TypeId> {
        match self {
            TypeKind::Basic(_) => Vec::new(),
            TypeKind::Pointer(elem)
            | TypeKind::Slice(elem)
            | TypeKind::Array { elem, .. }
            | TypeKind::Chan { elem, .. } => vec![*elem],
            TypeKind::Map { key, value } => vec![*key, *value],
            TypeKind::Func { params, results, .. } => [&params[..], results].concat(),
            TypeKind::Interface(methods) => methods.iter().map(|method| method.ty).collect(),
            TypeKind::Struct(fields) => fields.iter().map(|field| field.ty).collect(),
            TypeKind::Tuple(fields) => fields.clone(),
        }
    }
}

named_enum! {
    ChanDir {
        Both = "chan",
        Send = "chan<-",
        Receive = "<-chan",
    }
}

/// The name of a field or method. Exported names sort first.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    /// Not an empty string, since comparing two of those still calls `memcmp`.
    package: Option<Box<str>>,
    pub text: Box<str>,
}

impl Name {
    pub fn new(path: &str, text: &str) -> Name {
        Name { package: (!path.is_empty()).then(|| path.into()), text: text.into() }
    }

    /// The import path that an unexported name belongs to. Empty for an exported one.
    pub fn path(&self) -> &str {
        self.package.as_deref().unwrap_or("")
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Name,
    pub ty: TypeId,
    pub tag: Box<[u8]>,
    pub embedded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InterfaceMethod {
    pub name: Name,
    /// A `Func` type, without the receiver.
    pub ty: TypeId,
}

/// A method in the method set of a concrete type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Method {
    pub name: Name,
    /// A `Func` type, without the receiver.
    pub ty: TypeId,
    /// Takes an interface's data word, then the arguments. `None` if nothing can call it.
    pub code: Option<FuncId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TypeName {
    /// The import path. Empty for `error`.
    pub package_path: Box<str>,
    pub package_name: Box<str>,
    /// As `reflect` gives it: `Pair[int,string]`.
    pub name: Box<str>,
}

#[derive(Clone, Debug)]
enum Definition {
    Literal(TypeKind),
    Named { name: TypeName, underlying: Option<TypeId> },
}

#[derive(Clone, Debug)]
struct TypeData {
    definition: Definition,
    methods: Vec<Method>,
    /// Computed on demand, because a type may be interned before the named types in it are defined.
    layout: OnceLock<Layout>,
    is_comparable: OnceLock<bool>,
    is_plain_memory: OnceLock<bool>,
}

#[derive(Clone, Debug)]
pub struct Types {
    data: PrimaryMap<TypeId, TypeData>,
    literals: FxHashMap<TypeKind, TypeId>,
    has_sizeless_slices: OnceLock<bool>,
}

impl Default for Types {
    fn default() -> Types {
        let mut types = Types {
            data: PrimaryMap::new(),
            literals: FxHashMap::default(),
            has_sizeless_slices: OnceLock::new(),
        };
        for &basic in Basic::ALL {
            types.intern(TypeKind::Basic(basic));
        }
        types
    }
}

impl Types {
    pub fn intern(&mut self, kind: TypeKind) -> TypeId {
        self.find(&kind).unwrap_or_else(|| {
            let id = self.push(Definition::Literal(kind.clone()));
            self.literals.insert(kind, id);
            id
        })
    }

    /// The unnamed type `kind`, if the program has it.
    pub fn find(&self, kind: &TypeKind) -> Option<TypeId> {
        self.literals.get(kind).copied()
    }

    /// Makes a new named type, which can be mentioned at once and [defined](Types::define) later.
    pub fn declare(&mut self, name: TypeName) -> TypeId {
        self.push(Definition::Named { name, underlying: None })
    }

    pub fn define(&mut self, named: TypeId, literal: TypeId) {
        let literal = self.underlying(literal);
        if let Definition::Named { underlying, .. } = &mut self.data[named].definition {
            *underlying = Some(literal);
        }
    }

    /// Gives a concrete type its method set, sorted by name. `T` and `*T` each have their own.
    pub fn set_methods(&mut self, ty: TypeId, methods: Vec<Method>) {
        self.data[ty].methods = methods;
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = TypeId> + use<> {
        self.data.keys()
    }

    pub fn name(&self, ty: TypeId) -> Option<&TypeName> {
        match &self.data[ty].definition {
            Definition::Literal(_) => None,
            Definition::Named { name, .. } => Some(name),
        }
    }

    pub fn underlying(&self, ty: TypeId) -> TypeId {
        match &self.data[ty].definition {
            Definition::Literal(_) => ty,
            Definition::Named { underlying, .. } => underlying.expect("the type is defined"),
        }
    }

    /// The kind of the underlying type.
    pub fn kind(&self, ty: TypeId) -> &TypeKind {
        match &self.data[ty].definition {
            Definition::Literal(kind) => kind,
            Definition::Named { .. } => self.kind(self.underlying(ty)),
        }
    }

    pub fn methods(&self, ty: TypeId) -> &[Method] {
        &self.data[ty].methods
    }

    /// The methods of an interface type. Empty for any other.
    pub fn interface_methods(&self, ty: TypeId) -> &[InterfaceMethod] {
        if let TypeKind::Interface(methods) = self.kind(ty) { methods } else { &[] }
    }

    /// The method of `concrete` that implements `wanted`.
    pub fn implementation(&self, concrete: TypeId, wanted: &InterfaceMethod) -> Option<&Method> {
        let methods = self.methods(concrete);
        let found = methods.binary_search_by(|method| method.name.cmp(&wanted.name)).ok()?;
        Some(&methods[found]).filter(|method| method.ty == wanted.ty)
    }

    pub fn implements(&self, concrete: TypeId, interface: TypeId) -> bool {
        let wanted = self.interface_methods(interface);
        wanted.iter().all(|method| self.implementation(concrete, method).is_some())
    }

    /// Whether an interface holds such a value in its data word, and not in a box. That is so for
    /// all that is just one pointer, as under Go: libraries that open interfaces count on it.
    pub fn is_pointer_shaped(&self, ty: TypeId) -> bool {
        let layout = self.layout(ty);
        layout.size == 8 && layout.has_pointers
    }

    /// The greatest length or capacity of a string, slice or map. Memory bounds it, unless the
    /// program has a slice type whose elements take none.
    pub fn longest(&self, ty: Ty) -> i128 {
        let sizeless =
            |kind: &TypeKind| matches!(*kind, TypeKind::Slice(elem) if self.size(elem) == 0);
        let unbounded = ty == Ty::Slice
            && *self.has_sizeless_slices.get_or_init(|| self.literals.keys().any(sizeless));
        if unbounded { IntTy::I64.highest() } else { 1 << 48 }
    }

    fn push(&mut self, definition: Definition) -> TypeId {
        self.has_sizeless_slices.take();
        self.data.push(TypeData {
            definition,
            methods: Vec::new(),
            layout: OnceLock::new(),
            is_comparable: OnceLock::new(),
            is_plain_memory: OnceLock::new(),
        })
    }
}
