//! Go's types, and the named things of a program.
//!
//! Types are interned as they were spelled, so that a message can say `byte`, `any` or
//! `func(x int)`. Each has a *canonical* form without that spelling, and two types are identical
//! exactly when their canonical ids are equal. Whatever can be computed late is: underlying types
//! of instances, type sets, canonical forms and layouts. So the table grows behind `&self`.

mod basic;
mod kind;
mod layout;
mod lookup;
mod object;
mod predicates;
mod print;
mod substitute;
mod type_set;

use std::cell::{Cell, Ref, RefCell};

pub use basic::{Basic, Class, Misfit};
pub use bumpalo::Bump as Arena;
use ir::Span;
pub use kind::{
    Declared, DeclaredId, DeclaredMethod, Field, Interface, MemberName, Method, Named, ParamId,
    Signature, Term, TypeId, TypeKind, TypeParam,
};
pub use layout::{Layout, MAX_TYPE_SIZE};
pub use lookup::{Lookup, Member, Selection};
pub use object::{Builtin, DeclId, Local, Object, ObjectId, ObjectKind};
pub use print::Style;
use rustc_hash::FxHashMap;
pub use substitute::{MAX_INSTANCES, MAX_TYPE_NESTING, Substitution};
pub use type_set::TypeSet;

use crate::load::Workspace;
use crate::syntax::ast::Name;

pub struct Types<'a> {
    arena: &'a Arena,
    workspace: &'a Workspace,
    entries: RefCell<Vec<Entry<'a>>>,
    interned: RefCell<FxHashMap<(TypeKind<'a>, Option<Named<'a>>), TypeId>>,
    declared: RefCell<Vec<Declared<'a>>>,
    params: RefCell<Vec<TypeParam>>,
    layouts: RefCell<FxHashMap<TypeId, Option<Layout>>>,
    /// For structs with many fields, where each is.
    field_indices: RefCell<FxHashMap<TypeId, FxHashMap<MemberName, usize>>>,
    /// Counts the times that an unfinished declaration was consulted. An answer during which
    /// this changed may yet change too, and is not kept.
    early_looks: Cell<u32>,
    /// How many instances have had their underlying types worked out.
    expansions: Cell<u64>,
    overgrown: Cell<Option<DeclaredId>>,
    /// Members that were looked for in embedded fields.
    deep_lookups: RefCell<FxHashMap<(TypeId, MemberName), Lookup<'a>>>,
    pub predeclared: Predeclared,
}

/// The predeclared types that are not [`Basic`], as they are spelled.
#[derive(Clone, Copy)]
pub struct Predeclared {
    pub byte: TypeId,
    pub rune: TypeId,
    pub any: TypeId,
    pub error: TypeId,
    pub comparable: TypeId,
}

struct Entry<'a> {
    kind: TypeKind<'a>,
    /// The alias that was written for `kind`.
    alias: Option<Named<'a>>,
    has_params: bool,
    nesting: u32,
    canonical: Memo<TypeId>,
    underlying: Memo<TypeId>,
    type_set: Memo<&'a TypeSet<'a>>,
    comparable: Memo<bool>,
}

#[derive(Clone, Copy)]
enum Memo<T> {
    Unknown,
    Computing,
    Known(T),
}

impl<'a> Types<'a> {
    pub fn new(arena: &'a Arena, workspace: &'a Workspace) -> Types<'a> {
        let unset = TypeId::INVALID;
        let mut types = Types {
            arena,
            workspace,
            entries: RefCell::new(Vec::with_capacity(512)),
            interned: RefCell::default(),
            declared: RefCell::default(),
            params: RefCell::default(),
            layouts: RefCell::default(),
            field_indices: RefCell::default(),
            early_looks: Cell::new(0),
            expansions: Cell::new(0),
            overgrown: Cell::new(None),
            deep_lookups: RefCell::default(),
            predeclared: Predeclared {
                byte: unset,
                rune: unset,
                any: unset,
                error: unset,
                comparable: unset,
            },
        };
        for basic in Basic::all() {
            types.intern(TypeKind::Basic(basic));
        }
        let name = MemberName { name: Name::new("Error"), package: None };
        let methods = types.list(&[Method { name, signature: types.func(&[], &[TypeId::STRING]) }]);
        let interface = |interface| types.intern(TypeKind::Interface(interface));
        let empty = Interface::default();
        types.predeclared = Predeclared {
            byte: types.predeclare("byte", true, TypeId::of(Basic::Uint8)),
            rune: types.predeclare("rune", true, TypeId::of(Basic::Int32)),
            any: types.predeclare("any", true, interface(empty)),
            error: types.predeclare("error", false, interface(Interface { methods, ..empty })),
            comparable: types.predeclare(
                "comparable",
                false,
                interface(Interface { comparable: true, ..empty }),
            ),
        };
        types
    }

    fn predeclare(&self, name: &str, is_alias: bool, definition: TypeId) -> TypeId {
        let declared = Declared::new(Name::new(name), None, Span::NONE, is_alias);
        self.instance(self.declare(Declared { definition: Some(definition), ..declared }), &[])
    }

    pub fn workspace(&self) -> &'a Workspace {
        self.workspace
    }

    pub fn keep<T: Copy>(&self, item: T) -> &'a T {
        self.arena.alloc(item)
    }

    /// Copies a list into the arena.
    pub fn list<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arena.alloc_slice_copy(items)
    }

    pub fn intern(&self, kind: TypeKind<'a>) -> TypeId {
        self.intern_spelled(kind, None)
    }

    fn intern_spelled(&self, kind: TypeKind<'a>, alias: Option<Named<'a>>) -> TypeId {
        *self.interned.borrow_mut().entry((kind, alias)).or_insert_with(|| {
            let mut entries = self.entries.borrow_mut();
            let (mut has_params, mut nesting) = (matches!(kind, TypeKind::Param(_)), 0);
            kind.for_each_part(|part| {
                has_params |= entries[part.index()].has_params;
                nesting = nesting.max(entries[part.index()].nesting + 1);
            });
            entries.push(Entry {
                kind,
                alias,
                has_params,
                nesting,
                canonical: Memo::Unknown,
                underlying: Memo::Unknown,
                type_set: Memo::Unknown,
                comparable: Memo::Unknown,
            });
            TypeId(entries.len() as u32 - 1)
        })
    }

    pub fn pointer(&self, target: TypeId) -> TypeId {
        self.intern(TypeKind::Pointer(target))
    }

    pub fn slice(&self, element: TypeId) -> TypeId {
        self.intern(TypeKind::Slice(element))
    }

    /// A function type that is not variadic.
    pub fn func(&self, params: &[TypeId], results: &[TypeId]) -> TypeId {
        let (params, results) = (self.list(params), self.list(results));
        self.intern(TypeKind::Func(Signature { params, results, variadic: false, names: &[] }))
    }

    /// The type of a call with these results.
    pub fn results(&self, results: &'a [TypeId]) -> TypeId {
        if let [only] = results { *only } else { self.intern(TypeKind::Tuple(results)) }
    }

    /// The declared type with one argument for each of its [`Declared::params`].
    pub fn instance(&self, id: DeclaredId, args: &'a [TypeId]) -> TypeId {
        let (declared, named) = (self.declared(id), Named { declared: id, args });
        if !declared.is_alias {
            return self.intern(TypeKind::Named(named));
        }
        let definition = declared.definition.unwrap_or(TypeId::INVALID);
        match self.substitute(definition, Substitution { params: declared.params, args }) {
            TypeId::INVALID => TypeId::INVALID,
            actual => self.intern_spelled(self.kind(actual), Some(named)),
        }
    }

    pub fn declare(&self, declared: Declared<'a>) -> DeclaredId {
        let mut all = self.declared.borrow_mut();
        all.push(declared);
        DeclaredId(all.len() as u32 - 1)
    }

    pub fn declared(&self, id: DeclaredId) -> Declared<'a> {
        self.declared.borrow()[id.0 as usize]
    }

    pub fn update_declared(&self, id: DeclaredId, update: impl FnOnce(&mut Declared<'a>)) {
        update(&mut self.declared.borrow_mut()[id.0 as usize]);
    }

    /// Makes these types invalid.
    pub fn invalidate(&self, ids: &[DeclaredId]) {
        for &id in ids {
            self.update_declared(id, |declared| declared.definition = Some(TypeId::INVALID));
            let ty = self.instance(id, self.declared(id).params);
            self.entries.borrow_mut()[ty.index()].underlying = Memo::Unknown;
        }
    }

    /// A type parameter that differs from all others, and has no constraint yet.
    pub fn new_param(&self, name: Name, span: Span) -> TypeId {
        let id = ParamId(self.params.borrow().len() as u32);
        self.params.borrow_mut().push(TypeParam { name, span, constraint: None });
        self.intern(TypeKind::Param(id))
    }

    /// A new type parameter with the name of an old one.
    pub fn copy_param(&self, param: TypeId) -> TypeId {
        let TypeKind::Param(id) = self.kind(param) else { return TypeId::INVALID };
        let TypeParam { name, span, .. } = self.param(id);
        self.new_param(name, span)
    }

    pub fn param(&self, id: ParamId) -> TypeParam {
        self.params.borrow()[id.0 as usize]
    }

    pub fn constrain(&self, param: TypeId, constraint: TypeId) {
        if let TypeKind::Param(id) = self.kind(param) {
            self.params.borrow_mut()[id.0 as usize].constraint = Some(constraint);
        }
    }

    /// The constraint of a type parameter.
    pub fn constraint(&self, param: TypeId) -> TypeId {
        let TypeKind::Param(id) = self.kind(param) else { return TypeId::INVALID };
        self.param(id).constraint.unwrap_or_else(|| self.too_early())
    }

    fn entry(&self, ty: TypeId) -> Ref<'_, Entry<'a>> {
        Ref::map(self.entries.borrow(), |entries| &entries[ty.index()])
    }

    /// Looks through aliases, but not through defined types.
    pub fn kind(&self, ty: TypeId) -> TypeKind<'a> {
        self.entry(ty).kind
    }

    pub fn is_alias(&self, ty: TypeId) -> bool {
        self.entry(ty).alias.is_some()
    }

    /// Whether a type parameter occurs in the type.
    pub fn has_params(&self, ty: TypeId) -> bool {
        self.entry(ty).has_params
    }

    /// How deeply type literals and type arguments nest in the type.
    pub fn nesting(&self, ty: TypeId) -> u32 {
        self.entry(ty).nesting
    }

    /// Spec, "Underlying types", except that a type parameter is its own.
    pub fn underlying(&self, ty: TypeId) -> TypeId {
        let TypeKind::Named(named) = self.kind(ty) else { return ty };
        self.memoize(
            ty,
            |entry| &mut entry.underlying,
            TypeId::INVALID,
            || {
                let declared = self.declared(named.declared);
                let definition = declared.definition.unwrap_or_else(|| self.too_early());
                // The definition's own underlying type comes first, or `type T[P any] T[*P]` would
                // make new instances for ever.
                let arguments = Substitution { params: declared.params, args: named.args };
                let generic =
                    self.intern(TypeKind::Named(Named { args: declared.params, ..named }));
                match generic == ty {
                    true => self.underlying(definition),
                    false if !self.may_expand(named.declared) => TypeId::INVALID,
                    false => self.substitute(self.underlying(generic), arguments),
                }
            },
        )
    }

    /// A few lines of generic types can stand for exponentially many instances.
    fn may_expand(&self, id: DeclaredId) -> bool {
        self.expansions.set(self.expansions.get() + 1);
        if self.expansions.get() == MAX_INSTANCES {
            self.overgrown.set(Some(id));
        }
        self.expansions.get() < MAX_INSTANCES
    }

    /// The type at which [`MAX_INSTANCES`] was reached. Later instances are invalid.
    pub fn overgrown(&self) -> Option<Declared<'a>> {
        self.overgrown.get().map(|id| self.declared(id))
    }

    /// The kind of the underlying type, with its parts as they were spelled.
    pub fn shape(&self, ty: TypeId) -> TypeKind<'a> {
        match self.kind(ty) {
            TypeKind::Named(_) => self.kind(self.underlying(ty)),
            kind => kind,
        }
    }

    /// The kind of the underlying type, with canonical parts.
    pub fn canonical_shape(&self, ty: TypeId) -> TypeKind<'a> {
        self.kind(self.canonical(self.underlying(ty)))
    }

    pub fn identical(&self, left: TypeId, right: TypeId) -> bool {
        left == right || self.canonical(left) == self.canonical(right)
    }

    /// The one id that all spellings of the type share.
    pub fn canonical(&self, ty: TypeId) -> TypeId {
        self.memoize(
            ty,
            |entry| &mut entry.canonical,
            ty,
            || {
                let kind = match self.kind(ty) {
                    TypeKind::Func(signature) => {
                        TypeKind::Func(Signature { names: &[], ..signature })
                    }
                    TypeKind::Interface(_) => TypeKind::Interface(self.flatten(self.type_set(ty))),
                    kind => kind,
                };
                self.intern(self.map_parts(kind, |part| self.canonical(part)))
            },
        )
    }

    /// Whether the declarations that the underlying type comes from are all finished.
    pub fn is_complete(&self, ty: TypeId) -> bool {
        let before = self.early_looks.get();
        self.underlying(ty);
        before == self.early_looks.get()
    }

    fn too_early(&self) -> TypeId {
        self.early_looks.set(self.early_looks.get().wrapping_add(1));
        TypeId::INVALID
    }

    /// Computes a property of `ty` once. `circular` is the answer for a type that depends on
    /// itself, which the checker reports elsewhere.
    fn memoize<T: Copy>(
        &self,
        ty: TypeId,
        slot: impl for<'e> Fn(&'e mut Entry<'a>) -> &'e mut Memo<T>,
        circular: T,
        compute: impl FnOnce() -> T,
    ) -> T {
        match slot(&mut self.entries.borrow_mut()[ty.index()]) {
            Memo::Known(known) => return *known,
            Memo::Computing => return circular,
            unknown => *unknown = Memo::Computing,
        }
        let before = self.early_looks.get();
        let answer = compute();
        let is_final = before == self.early_looks.get();
        *slot(&mut self.entries.borrow_mut()[ty.index()]) =
            if is_final { Memo::Known(answer) } else { Memo::Unknown };
        answer
    }
}
