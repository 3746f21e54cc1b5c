//! What checking one top-level declaration finds out about its syntax nodes.
//!
//! Types here are as they were spelled, and may mention type parameters: pass them through
//! [`Types::concrete`](crate::types::Types::concrete). Nothing is promised about the inside of a
//! constant expression, which is never evaluated.

use rustc_hash::FxHashMap;

use crate::constant::Constant;
use crate::syntax::ast::NodeId;
use crate::types::{Builtin, ObjectId, Selection, TypeId};

/// What sort of thing an expression is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Erroneous, or no expression at all.
    Invalid,
    /// A call without results.
    NoValue,
    Builtin(Builtin),
    Type,
    Constant,
    /// Addressable.
    Variable,
    /// `m[k]`: assignable but not addressable, and may yield a second value.
    MapIndex,
    /// A receive or a type assertion, which may yield a second value.
    CommaOk,
    Nil,
    Value,
}

#[derive(Debug, Default)]
pub struct Facts<'a> {
    pub(super) nodes: Vec<Node>,
    pub(super) constants: Vec<Constant>,
    pub(super) selections: Vec<Selection<'a>>,
    pub(super) type_args: FxHashMap<NodeId, &'a [TypeId]>,
    pub(super) captures: FxHashMap<NodeId, Vec<ObjectId>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub ty: TypeId,
    pub mode: Mode,
    pub declares: bool,
    pub is_boxed: bool,
    /// The checker has looked at it, whatever came of that.
    pub visited: bool,
    pub object: Option<ObjectId>,
    pub detail: Detail,
}

/// An index into one of the side tables.
#[derive(Clone, Copy, Debug)]
pub(super) enum Detail {
    None,
    Constant(u32),
    Selection(u32),
    FieldIndex(u32),
}

impl Node {
    pub const UNKNOWN: Node = Node {
        ty: TypeId::INVALID,
        mode: Mode::Invalid,
        declares: false,
        is_boxed: false,
        visited: false,
        object: None,
        detail: Detail::None,
    };
}

impl<'a> Facts<'a> {
    /// The type of an expression, or the one that a type expression denotes.
    ///
    /// An untyped value has the type that its context gave it: the default type on its way into an
    /// interface, and for `nil` the type that it is a zero of. A call with no or several results
    /// has a tuple. `v, ok = x` leaves `x` with the type of `v`. A generic function has the type of
    /// its instance. The literal `{...}` that stands for `&T{...}` has the type `*T`.
    pub fn ty(&self, node: NodeId) -> TypeId {
        self.nodes[node.index()].ty
    }

    /// The mode of a call's callee tells a conversion, a built-in function and a real call apart.
    pub fn mode(&self, node: NodeId) -> Mode {
        self.nodes[node.index()].mode
    }

    /// The value of a constant expression. If its type is a type parameter, the value is still
    /// untyped: [`Basic::represent`](crate::types::Basic::represent) fits it to an instance.
    pub fn constant(&self, node: NodeId) -> Option<&Constant> {
        let Detail::Constant(index) = self.nodes[node.index()].detail else { return None };
        Some(&self.constants[index as usize])
    }

    /// What an identifier declares or refers to. For `pkg.Name` this is on the selector and on its
    /// member, and for the variable of a type switch on each case. A blank identifier has an object
    /// only where it is declared: as a parameter or a result, after `var`, or left of `:=`.
    pub fn object(&self, node: NodeId) -> Option<ObjectId> {
        self.nodes[node.index()].object
    }

    /// Whether an identifier declares its object. Left of `:=`, some may not.
    pub fn declares(&self, node: NodeId) -> bool {
        self.nodes[node.index()].declares
    }

    /// Whether the value is converted to an interface where it is used.
    pub fn is_boxed(&self, node: NodeId) -> bool {
        self.nodes[node.index()].is_boxed
    }

    /// What a selector selects, unless it is `pkg.Name`. It is a method expression if the mode of
    /// its base is [`Mode::Type`]. Where the holder is a type parameter, look the method up again
    /// in the type argument.
    pub fn selection(&self, node: NodeId) -> Option<Selection<'a>> {
        let Detail::Selection(index) = self.nodes[node.index()].detail else { return None };
        Some(self.selections[index as usize])
    }

    /// The field that a key in a struct literal names.
    pub fn field_index(&self, key: NodeId) -> Option<usize> {
        let Detail::FieldIndex(index) = self.nodes[key.index()].detail else { return None };
        Some(index as usize)
    }

    /// All the type arguments, written or inferred, of a generic function. They are on its name
    /// (`f` or `pkg.f`) and on any index around that.
    pub fn type_args(&self, node: NodeId) -> Option<&'a [TypeId]> {
        self.type_args.get(&node).copied()
    }

    /// The outer variables that a function literal refers to, even through literals within it, in
    /// order of first use. A `range` statement over a function has those of its body and targets.
    pub fn captures(&self, node: NodeId) -> &[ObjectId] {
        self.captures.get(&node).map_or(&[], Vec::as_slice)
    }
}
