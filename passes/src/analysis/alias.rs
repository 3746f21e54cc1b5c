//! Alias analysis: whether two accesses may touch the same memory.
//!
//! Three arguments say that they cannot. They are in different objects; they are at different
//! offsets from one pointer; or Go's types keep them apart, as an `int` field is never a float or
//! an element of a slice. The last holds only between accesses written in code that cannot pun.

use std::cell::OnceCell;

use ir::{Builtin, Cfg, Effects, EntityRef, Function, Op, Ty, TypeId, TypeKind, Types, Value};

use super::address;
use super::exposure::Exposure;
use crate::Context;

/// The memory that one instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// The pointer that the address was derived from.
    pub object: Value,
    /// The address is `root + offset`.
    pub root: Value,
    pub offset: i64,
    /// `None` for a run of elements whose length is not known.
    size: Option<u64>,
    content: Content,
    path: Path,
}

impl Location {
    /// The same access, as it is made in any iteration of a loop.
    pub fn anywhere(self) -> Location {
        Location { size: None, ..self }
    }
}

/// What is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Content {
    Value(Ty),
    Variables(TypeId),
    Anything,
}

/// The last step of the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Path {
    Field(TypeId, u32),
    Element,
    Variable,
    Unknown,
}

/// What an instruction may write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    At(Location),
    /// The insides of maps, which a program reaches only through `map_find` and its kin.
    Maps,
    /// Whatever a callee can reach.
    Shared,
}

pub struct Aliases<'a> {
    cx: &'a Context<'a>,
    /// Found on first use, with the number of values that it knows of.
    exposure: OnceCell<(Exposure, usize)>,
}

impl<'a> Aliases<'a> {
    /// Stays true while a pass only moves or removes instructions, or forwards what was stored.
    pub fn new(cx: &'a Context<'a>) -> Aliases<'a> {
        Aliases { cx, exposure: OnceCell::new() }
    }

    /// What a load or store touches.
    pub fn access(&self, func: &Function, inst: Value) -> Location {
        let ty = func.ty(if func.op(inst) == Op::Store { func.arg(inst, 1) } else { inst });
        self.locate(func, inst, 0, Some(self.cx.types.value_size(ty)), Content::Value(ty))
    }

    /// What a copy reads.
    pub fn source(&self, func: &Function, copy: Value) -> Location {
        let Op::Copy(ty) = func.op(copy) else { unreachable!("only a copy has a source") };
        self.locate(func, copy, 1, Some(self.cx.types.size(ty)), Content::Variables(ty))
    }

    pub fn write(&self, func: &Function, inst: Value) -> Option<Write> {
        let at = |size, ty| Write::At(self.locate(func, inst, 0, size, Content::Variables(ty)));
        Some(match func.op(inst) {
            Op::Store => Write::At(self.access(func, inst)),
            Op::Copy(ty) | Op::Clear(ty) => at(Some(self.cx.types.size(ty)), ty),
            Op::Builtin(Builtin::CopyElems | Builtin::ClearElems, ty) => at(None, ty),
            Op::Builtin(
                Builtin::MapInsert | Builtin::MapDelete | Builtin::MapClear | Builtin::MapNext,
                _,
            ) => Write::Maps,
            // A visible effect may synchronize, after which the writes of other goroutines show.
            _ if !func.op(inst).is_terminator()
                && self.cx.effects(func, inst).any(Effects::WRITES | Effects::VISIBLE) =>
            {
                Write::Shared
            }
            _ => return None,
        })
    }

    pub fn clobbers(&self, func: &Function, write: &Write, read: &Location) -> bool {
        match write {
            Write::At(written) => self.may_alias(func, written, read),
            Write::Maps => is_in_map(func, read.object),
            Write::Shared => !self.is_private(func, read.object),
        }
    }

    pub fn may_alias(&self, func: &Function, a: &Location, b: &Location) -> bool {
        if let (Some(a_size), Some(b_size)) = (a.size, b.size)
            && a.root == b.root
        {
            let (distance, a_size, b_size) =
                (i128::from(b.offset) - i128::from(a.offset), a_size.into(), i128::from(b_size));
            return distance < a_size && -distance < b_size;
        }
        !(self.are_distinct_objects(func, a.object, b.object) || self.types_keep_apart(a, b))
    }

    /// Whether only this function's own loads and stores can reach the object.
    pub fn is_private(&self, func: &Function, object: Value) -> bool {
        address::is_allocation(func, object) && !self.is_exposed(func, object)
    }

    fn is_exposed(&self, func: &Function, object: Value) -> bool {
        // The pass may have made blocks by now, so the graph is taken afresh.
        let (exposure, known) = self
            .exposure
            .get_or_init(|| (Exposure::within(func, Cfg::new(func).order()), func.value_ids()));
        object.index() >= *known || exposure.exposes(func, object)
    }

    fn are_distinct_objects(&self, func: &Function, a: Value, b: Value) -> bool {
        let is_global = |object| matches!(func.op(object), Op::Global(_));
        let is_argument = |object| {
            let whole = if matches!(func.op(object), Op::Extract(_)) {
                func.arg(object, 0)
            } else {
                object
            };
            func.op(whole) == Op::Param && func.block_of(whole) == Some(Function::ENTRY)
        };
        let is_apart_from = |new, other| {
            address::is_allocation(func, new)
                && (address::is_allocation(func, other)
                    || is_global(other)
                    || is_argument(other)
                    || self.is_private(func, new))
        };
        // A pass may have exposed it in this function, as by stepping a pointer through it.
        let is_unexposed_global = |object| {
            matches!(func.op(object), Op::Global(id) if !self.cx.plan.exposed_globals.contains(id))
                && !self.is_exposed(func, object)
        };
        if is_global(a) && is_global(b) {
            return func.op(a) != func.op(b);
        }
        a != b
            && (is_apart_from(a, b)
                || is_apart_from(b, a)
                || is_unexposed_global(a)
                || is_unexposed_global(b))
    }

    pub fn types_keep_apart(&self, a: &Location, b: &Location) -> bool {
        let types = self.cx.types;
        match (a.content, b.content) {
            (Content::Anything, _) | (_, Content::Anything) => false,
            (Content::Value(x), Content::Value(y)) if is_atom(x) && is_atom(y) => {
                x != y || paths_differ(types, a.path, b.path)
            }
            (Content::Value(atom), whole) | (whole, Content::Value(atom)) if is_atom(atom) => {
                !holds(types, whole, atom)
            }
            _ => false,
        }
    }

    fn locate(
        &self,
        func: &Function,
        inst: Value,
        operand: usize,
        size: Option<u64>,
        content: Content,
    ) -> Location {
        let (types, address) = (self.cx.types, func.arg(inst, operand));
        let author =
            func.position(inst).inlined.map_or(func, |site| &self.cx.program.funcs[site.callee]);
        let (path, declared) = match func.op(address) {
            Op::FieldAddr { ty, field } => (
                Path::Field(types.underlying(ty), field),
                Some(types.layout(ty).fields[field as usize].1),
            ),
            Op::ElemAddr(elem) => (Path::Element, Some(elem)),
            Op::Global(id)
                if types.value_ty(self.cx.program.globals[id].ty).is_some_and(is_atom) =>
            {
                (Path::Variable, None)
            }
            _ => (Path::Unknown, None),
        };
        // A vector, or several bytes loaded as one word, is a run of what the address declares.
        let content = match (content, declared) {
            _ if author.attributes.puns || func.op(address) == Op::Offset => Content::Anything,
            (Content::Value(ty), Some(declared)) if types.value_ty(declared) != Some(ty) => {
                match path {
                    Path::Element => Content::Variables(declared),
                    _ => Content::Anything,
                }
            }
            (Content::Value(Ty::Vector(..)), None) => Content::Anything,
            _ => content,
        };
        let (root, offset) = address::split_offset(func, types, address);
        Location { object: address::base(func, root), root, offset, size, content, path }
    }
}

/// Go gives no way to take the address of a part of these.
fn is_atom(ty: Ty) -> bool {
    !matches!(ty, Ty::Tuple(_) | Ty::Vector(..))
}

fn paths_differ(types: &Types, a: Path, b: Path) -> bool {
    // Structs that differ only in their tags convert to one another, and so do pointers to them.
    let name = |ty, index: u32| match types.kind(ty) {
        TypeKind::Struct(fields) => Some((fields.len(), &fields[index as usize].name)),
        _ => None,
    };
    match (a, b) {
        (Path::Unknown, _) | (_, Path::Unknown) => false,
        (Path::Field(a, i), Path::Field(b, j)) => i != j || name(a, i) != name(b, j),
        _ => a != b,
    }
}

fn holds(types: &Types, whole: Content, atom: Ty) -> bool {
    let (Content::Variables(ty) | Content::Value(Ty::Tuple(ty))) = whole else { return true };
    let layout = types.layout(ty);
    match *types.kind(ty) {
        TypeKind::Array { elem, .. } => holds(types, Content::Variables(elem), atom),
        // Looking through a large struct would cost more than it wins.
        _ if layout.fields.len() > 8 || layout.size > 256 => true,
        _ => {
            layout.ty == Some(atom)
                || layout.fields.iter().any(|field| holds(types, Content::Variables(field.1), atom))
        }
    }
}

/// The address of a map's value is never stored or passed on, but it may go through a choice.
fn is_in_map(func: &Function, object: Value) -> bool {
    match func.op(object) {
        Op::Load | Op::Global(_) | Op::Slot { .. } | Op::New(_) | Op::NewArray(_) => false,
        Op::Param => func.block_of(object) != Some(Function::ENTRY),
        Op::Extract(_) => func.ty(func.arg(object, 0)) != Ty::Slice,
        _ => true,
    }
}
