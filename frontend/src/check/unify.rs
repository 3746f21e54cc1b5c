//! Spec, "Type unification rules": solves equations between types for some type parameters.

use rustc_hash::FxHashSet;

use super::Checker;
use crate::syntax::ast::ChanDirection;
use crate::types::{Method, Substitution, TypeId, TypeKind};

/// Recursive types can unify without end. Such an attempt fails at this depth.
const MAX_DEPTH: u32 = 2 * crate::types::MAX_TYPE_NESTING;

const LARGE: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Matching {
    Exact,
    /// Loose at the top level and exact below, as assignability is.
    Assign,
    /// A defined type matches a type literal, at any level.
    Loose,
}

#[derive(Default)]
pub(super) struct Unifier {
    /// The unknowns.
    pub params: Vec<TypeId>,
    /// Unknowns that must be equal have the same class.
    classes: Vec<usize>,
    /// By class.
    solutions: Vec<Option<TypeId>>,
    /// Pairs of large types that have been met. Types share their parts, so these can recur often.
    met: FxHashSet<(TypeId, TypeId, Matching)>,
    depth: u32,
}

impl Unifier {
    /// Adds unknowns, the first of which are given.
    pub fn add(&mut self, Substitution { params, args }: Substitution<'_>) {
        for (index, &param) in params.iter().enumerate() {
            self.params.push(param);
            self.classes.push(self.solutions.len());
            self.solutions.push(args.get(index).copied());
        }
    }

    pub fn solution(&self, index: usize) -> Option<TypeId> {
        self.solutions[self.classes[index]]
    }

    pub fn solve(&mut self, index: usize, ty: TypeId) {
        self.solutions[self.classes[index]] = Some(ty);
    }

    pub fn unsolved(&self) -> usize {
        (0..self.params.len()).filter(|&index| self.solution(index).is_none()).count()
    }

    pub fn unknown(&self, checker: &Checker<'_>, ty: TypeId) -> Option<usize> {
        let param = checker.types.is_param(ty).then(|| checker.types.canonical(ty))?;
        self.params.iter().position(|&other| other == param)
    }

    pub fn unify(
        &mut self,
        checker: &mut Checker<'_>,
        x: TypeId,
        y: TypeId,
        matching: Matching,
    ) -> bool {
        if x == y || checker.types.nesting(x) > LARGE && !self.met.insert((x, y, matching)) {
            return true;
        }
        self.depth += 1;
        let unifies = self.depth < MAX_DEPTH
            && match (self.unknown(checker, x), self.unknown(checker, y)) {
                (Some(left), Some(right)) => self.join(checker, left, right, matching),
                (Some(index), None) => self.bind(checker, index, y, matching),
                (None, Some(index)) => self.bind(checker, index, x, matching),
                (None, None) => self.unify_known(checker, x, y, matching),
            };
        self.depth -= 1;
        unifies
    }

    fn join(
        &mut self,
        checker: &mut Checker<'_>,
        left: usize,
        right: usize,
        matching: Matching,
    ) -> bool {
        let (kept, merged) = match (self.solution(left), self.solution(right)) {
            (Some(x), Some(y)) => return self.unify(checker, x, y, matching),
            (Some(_), None) => (self.classes[left], self.classes[right]),
            (None, _) => (self.classes[right], self.classes[left]),
        };
        self.classes.iter_mut().filter(|class| **class == merged).for_each(|class| *class = kept);
        true
    }

    fn bind(
        &mut self,
        checker: &mut Checker<'_>,
        index: usize,
        ty: TypeId,
        matching: Matching,
    ) -> bool {
        let types = checker.types;
        let Some(known) = self.solution(index) else {
            self.solve(index, ty);
            return true;
        };
        if !self.unify(checker, known, ty, matching) {
            return false;
        }
        // Which of two different interfaces is chosen must not depend on the order of arguments.
        let is_defined = |ty| matches!(types.kind(ty), TypeKind::Named(_));
        let method_count = |ty| types.type_set(ty).methods.len();
        match (types.is_interface(known), types.is_interface(ty)) {
            (true, true) if is_defined(known) && is_defined(ty) => {
                return types.identical(known, ty);
            }
            (true, true) if method_count(known) != method_count(ty) => return false,
            (true, false) | (false, true) => return false,
            _ => {}
        }
        let is_directed = matches!(types.shape(ty), TypeKind::Chan { direction, .. } if direction != ChanDirection::Both);
        if matching != Matching::Exact && !is_defined(known) && (is_defined(ty) || is_directed) {
            self.solve(index, ty);
        }
        true
    }

    /// Neither type is an unknown.
    fn unify_known(
        &mut self,
        checker: &mut Checker<'_>,
        x: TypeId,
        y: TypeId,
        matching: Matching,
    ) -> bool {
        let types = checker.types;
        if types.identical(x, y) {
            return true;
        }
        let is_loose = matching != Matching::Exact;
        if is_loose && checker.allows(21) && (types.is_interface(x) || types.is_interface(y)) {
            return self.unify_with_interface(checker, x, y);
        }
        match (types.kind(x), types.kind(y)) {
            (TypeKind::Named(left), TypeKind::Named(right)) => {
                left.declared == right.declared
                    && self.unify_all(checker, left.args, right.args, matching)
            }
            (TypeKind::Param(_), _) => types
                .common_underlying(x)
                .is_some_and(|common| self.unify(checker, common, y, Matching::Assign)),
            (_, TypeKind::Param(_)) => self.unify_known(checker, y, x, matching),
            (TypeKind::Named(_), _) | (_, TypeKind::Named(_)) if !is_loose => false,
            _ => self.unify_shapes(checker, x, y, matching),
        }
    }

    fn unify_shapes(
        &mut self,
        checker: &mut Checker<'_>,
        x: TypeId,
        y: TypeId,
        matching: Matching,
    ) -> bool {
        use TypeKind::*;
        let types = checker.types;
        let (left, right) = (types.shape(x), types.shape(y));
        let same_outline = match (left, right) {
            (Basic(a), Basic(b)) => a == b,
            (Pointer(_), Pointer(_)) | (Slice(_), Slice(_)) | (Map { .. }, Map { .. }) => true,
            (Array { len: a, .. }, Array { len: b, .. }) => a == b,
            (Chan { direction: a, .. }, Chan { direction: b, .. }) => {
                a == b || matching != Matching::Exact
            }
            (Struct(a), Struct(b)) => a
                .iter()
                .map(|it| (it.name, it.embedded, it.tag))
                .eq(b.iter().map(|it| (it.name, it.embedded, it.tag))),
            (Func(a), Func(b)) => a.variadic == b.variadic && a.params.len() == b.params.len(),
            (Interface(_), Interface(_)) => {
                let same_size = types.type_set(x).methods.len() == types.type_set(y).methods.len();
                return same_size && self.unify_with_interface(checker, x, y);
            }
            _ => false,
        };
        let [left, right] = [left, right].map(|kind| {
            let mut parts = smallvec::SmallVec::<[TypeId; 4]>::new();
            kind.for_each_part(|part| parts.push(part));
            parts
        });
        let inner = if matching == Matching::Loose { Matching::Loose } else { Matching::Exact };
        same_outline && self.unify_all(checker, &left, &right, inner)
    }

    fn unify_all(
        &mut self,
        checker: &mut Checker<'_>,
        left: &[TypeId],
        right: &[TypeId],
        matching: Matching,
    ) -> bool {
        left.len() == right.len()
            && left.iter().zip(right).all(|(&x, &y)| self.unify(checker, x, y, matching))
    }

    /// The methods of the one interface, or of the smaller of two, must be found in the other type.
    fn unify_with_interface(&mut self, checker: &mut Checker<'_>, x: TypeId, y: TypeId) -> bool {
        let types = checker.types;
        let size =
            |ty| if types.is_interface(ty) { types.type_set(ty).methods.len() } else { usize::MAX };
        let (interface, other) = if size(x) <= size(y) { (x, y) } else { (y, x) };
        self.unify_methods(checker, other, interface).is_none()
    }

    /// Gives the first method of `interface` that `ty` cannot match.
    pub fn unify_methods(
        &mut self,
        checker: &mut Checker<'_>,
        ty: TypeId,
        interface: TypeId,
    ) -> Option<Method> {
        let types = checker.types;
        types.type_set(interface).methods.iter().copied().find(|wanted| {
            let found = types.find_method(ty, wanted.name).map(|found| checker.method_type(&found));
            !found
                .is_some_and(|found| self.unify(checker, found, wanted.signature, Matching::Exact))
        })
    }
}
