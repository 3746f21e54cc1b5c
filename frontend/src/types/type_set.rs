//! Spec, "Interface types": the set of types that an interface stands for.

use super::{Interface, MemberName, Method, Term, TypeId, TypeKind, Types};

/// The types that have all of `methods`, match one of `terms`, and are comparable if that is asked.
#[derive(Clone, Copy, Debug)]
pub struct TypeSet<'a> {
    /// Sorted by name.
    pub methods: &'a [Method],
    /// No two overlap. Absent when any type will do.
    pub terms: Option<&'a [Term]>,
    pub comparable: bool,
}

const ALL_TYPES: &TypeSet<'static> = &TypeSet { methods: &[], terms: None, comparable: false };

impl TypeSet<'_> {
    /// Whether methods alone define the set, so that a variable can have the interface as its type.
    pub fn is_basic(&self) -> bool {
        self.terms.is_none() && !self.comparable
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_some_and(<[Term]>::is_empty)
    }

    /// The position of a method in `methods`.
    pub fn method_index(&self, name: MemberName) -> Option<usize> {
        self.methods.binary_search_by_key(&name, |method| method.name).ok()
    }
}

impl<'a> Types<'a> {
    /// The type set of an interface, or of a type parameter's constraint. Any other type gets the
    /// set of all types.
    pub fn type_set(&self, ty: TypeId) -> &'a TypeSet<'a> {
        let ty = self.underlying(if self.is_param(ty) { self.constraint(ty) } else { ty });
        let TypeKind::Interface(interface) = self.kind(ty) else { return ALL_TYPES };
        self.memoize(
            ty,
            |entry| &mut entry.type_set,
            ALL_TYPES,
            || self.arena.alloc(self.intersect_elements(interface)),
        )
    }

    fn intersect_elements(&self, interface: Interface<'a>) -> TypeSet<'a> {
        let mut methods = interface.methods.to_vec();
        let mut terms: Option<Vec<Term>> = None;
        let mut comparable = interface.comparable;
        for &element in interface.embedded {
            if self.is_interface(element) {
                methods.extend(self.type_set(element).methods);
                comparable |= self.type_set(element).comparable;
            }
            terms = match (terms, self.terms_of(Term { tilde: false, ty: element })) {
                (Some(left), Some(right)) => Some(self.intersect_terms(&left, &right)),
                (left, right) => left.or(right),
            };
        }
        if let Some(terms) = terms.as_mut().filter(|_| comparable) {
            terms.retain(|term| self.is_strictly_comparable(term.ty));
            comparable = false;
        }
        methods.sort_by_key(|method| method.name);
        methods.dedup_by_key(|method| method.name);
        let terms = terms.map(|terms| self.list(&terms));
        TypeSet { methods: self.list(&methods), terms, comparable }
    }

    /// An element of an interface as plain terms, or `None` if it admits any type.
    fn terms_of(&self, element: Term) -> Option<Vec<Term>> {
        match self.shape(element.ty) {
            _ if self.is_invalid(element.ty) => None,
            TypeKind::Interface(_) => self.type_set(element.ty).terms.map(<[Term]>::to_vec),
            TypeKind::Union(alternatives) => {
                let mut union: Vec<Term> = Vec::new();
                for &alternative in alternatives {
                    for term in self.terms_of(alternative)? {
                        if !self.terms_cover(&union, term) {
                            union.retain(|&earlier| !self.term_covers(term, earlier));
                            union.push(term);
                        }
                    }
                }
                Some(union)
            }
            // `~T` is empty unless `T` is its own underlying type.
            _ if element.tilde && self.underlying(element.ty) != element.ty => Some(Vec::new()),
            _ => Some(vec![element]),
        }
    }

    /// Two terms are disjoint or one holds the other, so an intersection needs no new terms.
    fn intersect_terms(&self, left: &[Term], right: &[Term]) -> Vec<Term> {
        let mut common: Vec<Term> = Vec::new();
        for (terms, other) in [(left, right), (right, left)] {
            for &term in terms {
                if self.terms_cover(other, term) && !self.terms_cover(&common, term) {
                    common.push(term);
                }
            }
        }
        common
    }

    /// Whether every type of `inner` is a type of `outer`.
    pub fn term_covers(&self, outer: Term, inner: Term) -> bool {
        match outer.tilde {
            true => self.identical(outer.ty, self.underlying(inner.ty)),
            false => !inner.tilde && self.identical(outer.ty, inner.ty),
        }
    }

    pub fn terms_cover(&self, terms: &[Term], inner: Term) -> bool {
        terms.iter().any(|&outer| self.term_covers(outer, inner))
    }

    /// The plainest interface that has this type set.
    pub(super) fn flatten(&self, set: &TypeSet<'a>) -> Interface<'a> {
        let union = set.terms.map(|terms| {
            let canonical = |term: &Term| Term { ty: self.canonical(term.ty), ..*term };
            let mut terms: Vec<Term> = terms.iter().map(canonical).collect();
            terms.sort();
            self.intern(TypeKind::Union(self.list(&terms)))
        });
        let embedded = self.list(union.as_slice());
        Interface { methods: set.methods, embedded, comparable: set.comparable, implicit: false }
    }

    /// Whether `test` holds for `ty` or, if that is a type parameter, for the type of each of its
    /// terms. A type parameter without terms passes no test.
    pub fn all_terms(&self, ty: TypeId, mut test: impl FnMut(TypeId) -> bool) -> bool {
        if !self.is_param(ty) {
            return test(ty);
        }
        let terms = self.type_set(ty).terms.unwrap_or_default();
        !terms.is_empty() && terms.iter().all(|term| test(term.ty))
    }

    /// The underlying type that all types of `ty` share. Channels may differ in direction, so long
    /// as the directions do not conflict; the most restricted one is the answer.
    pub fn common_underlying(&self, ty: TypeId) -> Option<TypeId> {
        let mut common = None;
        let agree = self.all_terms(ty, |term| {
            let next = self.underlying(term);
            let earlier = *common.get_or_insert(next);
            if self.narrows_channel(earlier, next) {
                common = Some(next);
                return true;
            }
            self.identical(earlier, next) || self.narrows_channel(next, earlier)
        });
        common.filter(|_| agree)
    }

    pub fn common_shape(&self, ty: TypeId) -> Option<TypeKind<'a>> {
        match self.shape(ty) {
            TypeKind::Param(_) => self.common_underlying(ty).map(|common| self.kind(common)),
            shape => Some(shape),
        }
    }
}
