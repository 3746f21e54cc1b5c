//! Walking and rebuilding types: above all, putting type arguments for type parameters.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Field, Interface, Method, Named, Signature, Term, TypeId, TypeKind, Types};

/// Instances whose type arguments nest more deeply than this are refused.
pub const MAX_TYPE_NESTING: u32 = 1000;

/// A program has fewer instances of generic types than this.
pub const MAX_INSTANCES: u64 = 500_000;

/// An argument for each type parameter. The default changes nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Substitution<'s> {
    pub params: &'s [TypeId],
    pub args: &'s [TypeId],
}

impl<'a> Types<'a> {
    /// The canonical type that `ty` is in one instance of a generic declaration.
    pub fn concrete(&self, ty: TypeId, substitution: Substitution<'_>) -> TypeId {
        self.canonical(self.substitute(ty, substitution))
    }

    /// Keeps the spelling of what it does not change.
    pub fn substitute(&self, ty: TypeId, substitution: Substitution<'_>) -> TypeId {
        if !self.has_params(ty) || substitution.params == substitution.args {
            return ty;
        }
        self.substitute_shared(ty, substitution, &mut FxHashMap::default())
    }

    /// `done` keeps the work linear in the number of distinct parts.
    fn substitute_shared(
        &self,
        ty: TypeId,
        substitution: Substitution<'_>,
        done: &mut FxHashMap<TypeId, TypeId>,
    ) -> TypeId {
        if !self.has_params(ty) {
            return ty;
        }
        let kind = self.kind(ty);
        if let TypeKind::Param(_) = kind {
            let mut pairs = substitution.params.iter().zip(substitution.args);
            return pairs.find(|(param, _)| self.kind(**param) == kind).map_or(ty, |(_, arg)| *arg);
        }
        if let Some(&result) = done.get(&ty) {
            return result;
        }
        let kind = self.map_parts(kind, |part| self.substitute_shared(part, substitution, done));
        let result = self.intern(kind);
        if self.nesting(ty) > 2 {
            done.insert(ty, result);
        }
        result
    }

    /// The canonical type with the tags of all its structs removed, for conversions.
    pub fn without_tags(&self, ty: TypeId) -> TypeId {
        self.strip_tags(self.canonical(ty), &mut FxHashMap::default())
    }

    fn strip_tags(&self, ty: TypeId, done: &mut FxHashMap<TypeId, TypeId>) -> TypeId {
        if let Some(&result) = done.get(&ty) {
            return result;
        }
        let kind = match self.kind(ty) {
            TypeKind::Basic(_) | TypeKind::Named(_) | TypeKind::Param(_) => return ty,
            TypeKind::Struct(fields) => {
                TypeKind::Struct(self.map_list(fields, |field| Field { tag: &[], ..field }))
            }
            kind => kind,
        };
        let result = self.intern(self.map_parts(kind, |part| self.strip_tags(part, done)));
        done.insert(ty, result);
        result
    }

    /// The type parameters that occur in `ty`, each once.
    pub fn params_in(&self, ty: TypeId) -> Vec<TypeId> {
        let mut found = Vec::new();
        if !self.has_params(ty) {
            return found;
        }
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match self.kind(ty) {
                _ if !self.has_params(ty) || !seen.insert(ty) => {}
                TypeKind::Param(_) => found.push(self.canonical(ty)),
                kind => kind.for_each_part(|part| pending.push(part)),
            }
        }
        found
    }

    /// The same kind of type with each direct part replaced.
    pub(super) fn map_parts(
        &self,
        kind: TypeKind<'a>,
        mut map: impl FnMut(TypeId) -> TypeId,
    ) -> TypeKind<'a> {
        match kind {
            TypeKind::Basic(_) | TypeKind::Param(_) => kind,
            TypeKind::Pointer(target) => TypeKind::Pointer(map(target)),
            TypeKind::Slice(element) => TypeKind::Slice(map(element)),
            TypeKind::Array { len, element } => TypeKind::Array { len, element: map(element) },
            TypeKind::Map { key, value } => TypeKind::Map { key: map(key), value: map(value) },
            TypeKind::Chan { direction, element } => {
                TypeKind::Chan { direction, element: map(element) }
            }
            TypeKind::Struct(fields) => TypeKind::Struct(
                self.map_list(fields, |field| Field { ty: map(field.ty), ..field }),
            ),
            TypeKind::Func(signature) => TypeKind::Func(Signature {
                params: self.map_list(signature.params, &mut map),
                results: self.map_list(signature.results, &mut map),
                ..signature
            }),
            TypeKind::Interface(interface) => TypeKind::Interface(Interface {
                methods: self.map_list(interface.methods, |method| Method {
                    signature: map(method.signature),
                    ..method
                }),
                embedded: self.map_list(interface.embedded, &mut map),
                ..interface
            }),
            TypeKind::Named(named) => {
                TypeKind::Named(Named { args: self.map_list(named.args, map), ..named })
            }
            TypeKind::Tuple(types) => TypeKind::Tuple(self.map_list(types, map)),
            TypeKind::Union(terms) => {
                TypeKind::Union(self.map_list(terms, |term| Term { ty: map(term.ty), ..term }))
            }
        }
    }

    /// Allocates only if something changes.
    pub fn map_list<T: Copy + PartialEq>(
        &self,
        items: &'a [T],
        map: impl FnMut(T) -> T,
    ) -> &'a [T] {
        let mapped: smallvec::SmallVec<[T; 8]> = items.iter().copied().map(map).collect();
        if mapped[..] == *items { items } else { self.list(&mapped) }
    }
}

impl TypeKind<'_> {
    /// Visits the types that this one is written with. Those of a named type are its arguments.
    pub fn for_each_part(self, mut visit: impl FnMut(TypeId)) {
        match self {
            TypeKind::Basic(_) | TypeKind::Param(_) => {}
            TypeKind::Pointer(element)
            | TypeKind::Slice(element)
            | TypeKind::Array { element, .. }
            | TypeKind::Chan { element, .. } => visit(element),
            TypeKind::Map { key, value } => [key, value].into_iter().for_each(visit),
            TypeKind::Struct(fields) => fields.iter().for_each(|field| visit(field.ty)),
            TypeKind::Func(signature) => {
                signature.params.iter().chain(signature.results).copied().for_each(visit);
            }
            TypeKind::Interface(interface) => {
                interface.methods.iter().for_each(|method| visit(method.signature));
                interface.embedded.iter().copied().for_each(visit);
            }
            TypeKind::Named(Named { args: types, .. }) | TypeKind::Tuple(types) => {
                types.iter().copied().for_each(visit);
            }
            TypeKind::Union(terms) => terms.iter().for_each(|term| visit(term.ty)),
        }
    }
}
