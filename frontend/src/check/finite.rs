//! Finds types that contain themselves, such as `type T struct{ next T }`.
//!
//! A generic type is summed up by the type parameters that it holds by value. An instance then
//! holds just those arguments, so no instance is ever expanded.

use rustc_hash::FxHashSet;

use super::Checker;
use crate::syntax::ast::Expr;
use crate::types::{DeclaredId, MAX_TYPE_NESTING, ObjectId, ObjectKind, TypeId, TypeKind};

#[derive(Default)]
struct Search {
    /// The types whose definitions are being walked, outermost first.
    path: Vec<DeclaredId>,
    entered: FxHashSet<DeclaredId>,
    /// What was found for types that reach an unfinished one, and so are not known to be finite.
    provisional: rustc_hash::FxHashMap<DeclaredId, Vec<TypeId>>,
    unfinished_seen: u32,
}

#[derive(Default)]
struct Held {
    params: Vec<TypeId>,
    seen: FxHashSet<TypeId>,
}

impl<'a> Checker<'a> {
    /// Any cycle is found from the last of its types to be defined.
    pub(super) fn require_finite(&mut self, id: DeclaredId) {
        let mut search = Search::default();
        if self.held_by_declared(id, &mut search).is_some() {
            return;
        }
        let cycle = search.path;
        self.types.invalidate(&cycle);
        let objects = cycle.iter().filter_map(|&id| self.object_of_type(id)).collect();
        self.report_object_cycle(objects);
    }

    fn object_of_type(&self, id: DeclaredId) -> Option<ObjectId> {
        let declares = |&object: &ObjectId| matches!(self.object(object).kind, ObjectKind::Type(Some(other)) if other == id);
        let declared = self.types.declared(id);
        let member = self.packages[declared.package?.index()].members.get(&declared.name);
        let all = (0..self.objects.len()).rev().map(ObjectId::new);
        member.copied().into_iter().chain(all).find(declares)
    }

    /// `None` leaves the cycle in `search.path`.
    fn held_by_declared(&mut self, id: DeclaredId, search: &mut Search) -> Option<Vec<TypeId>> {
        if let Some(params) = self.held_params.get(&id) {
            return Some(params.clone());
        }
        if search.entered.contains(&id) {
            let start = search.path.iter().position(|&other| other == id)?;
            search.path.drain(..start);
            return None;
        }
        let provisional = search.provisional.get(&id);
        let (Some(definition), None) = (self.types.declared(id).definition, provisional) else {
            search.unfinished_seen += 1;
            return Some(provisional.cloned().unwrap_or_default());
        };
        let (mut held, unfinished_before) = (Held::default(), search.unfinished_seen);
        search.path.push(id);
        search.entered.insert(id);
        self.find_held(definition, &mut held, search)?;
        search.path.pop();
        search.entered.remove(&id);
        match search.unfinished_seen == unfinished_before {
            true => self.held_params.insert(id, held.params.clone()),
            false => search.provisional.insert(id, held.params.clone()),
        };
        Some(held.params)
    }

    fn find_held(&mut self, ty: TypeId, held: &mut Held, search: &mut Search) -> Option<()> {
        let mut parts = Vec::new();
        match self.types.kind(ty) {
            TypeKind::Basic(_) => {}
            _ if !held.seen.insert(ty) => {}
            TypeKind::Param(_) => held.params.push(self.types.canonical(ty)),
            TypeKind::Interface(interface) => parts.extend(interface.embedded),
            kind @ (TypeKind::Array { .. } | TypeKind::Struct(_) | TypeKind::Union(_)) => {
                kind.for_each_part(|part| parts.push(part));
            }
            TypeKind::Named(named) => {
                let by_value = self.held_by_declared(named.declared, search)?;
                let pairs = self.types.declared(named.declared).params.iter().zip(named.args);
                parts.extend(
                    pairs.filter(|(param, _)| by_value.contains(param)).map(|(_, arg)| arg),
                );
            }
            _ => {}
        }
        parts.into_iter().try_for_each(|part| self.find_held(part, held, search))
    }

    /// `type I interface{ M() interface{ I } }` is a type literal that never ends.
    pub(super) fn require_finite_methods(&mut self, at: &Expr, ty: TypeId) -> Option<()> {
        let types = self.types;
        let signatures = |ty| types.type_set(ty).methods.iter().map(|method| method.signature);
        for signature in signatures(ty) {
            let (mut pending, mut seen) = (vec![signature], FxHashSet::default());
            while let Some(part) = pending.pop() {
                match types.kind(part) {
                    TypeKind::Basic(_) | TypeKind::Named(_) => {}
                    _ if types.nesting(part) > MAX_TYPE_NESTING || !seen.insert(part) => {}
                    TypeKind::Interface(_) if signatures(part).any(|inner| inner == signature) => {
                        self.report_late(
                            at.span,
                            "invalid recursive type: anonymous interface refers to itself",
                        );
                        return None;
                    }
                    TypeKind::Interface(_) => pending.extend(signatures(part)),
                    kind => kind.for_each_part(|part| pending.push(part)),
                }
            }
        }
        Some(())
    }

    /// A value needs a type that is valid and finished: `type T [len(T{})]int` has no meaning.
    pub(super) fn require_usable(&mut self, at: &Expr, ty: TypeId) -> Option<()> {
        if !self.types.is_invalid(ty) {
            let has_broken_constraint =
                self.has_failed && self.types.is_param(ty) && self.has_invalid_embedding(ty);
            return (!has_broken_constraint).then_some(());
        }
        if !self.types.is_complete(ty) {
            self.report_unfinished(at, ty);
        }
        None
    }

    /// Reports that the definition of a type depends on what `ty` is made of, and the reverse.
    pub(super) fn report_unfinished(&mut self, at: &Expr, ty: TypeId) {
        let is_type = |id: &&ObjectId| matches!(self.object(**id).kind, ObjectKind::Type(_));
        let is_culprit = |id: &&ObjectId| self.types.identical(self.object(**id).ty, ty);
        let types = || self.resolving.iter().rev().filter(is_type);
        match types().find(is_culprit).or(types().next()) {
            Some(&id) => self.report_cycle_through(id),
            None => report!(self, at, "invalid recursive type {}", ty),
        }
    }
}
