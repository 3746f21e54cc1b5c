//! The type checker.
//!
//! It works on demand. A package's names are collected when someone first looks into it, an object
//! gets its type when it is first named, and a body is checked when its [`Facts`] are asked for.
//! [`Checker::check_targets`] asks for everything in the targets.
//!
//! A function that returns `None` has reported why, or was given something already reported.

#[macro_use]
mod report;

mod assign;
mod assignable;
mod branches;
mod builtin;
mod builtin_numeric;
mod builtin_unsafe;
mod call;
mod composite;
mod context;
mod convert;
mod expr;
mod facts;
mod finite;
mod function;
mod hints;
mod index;
mod infer;
mod init_order;
mod instantiate;
mod interface;
mod names;
mod operand;
mod operators;
mod package;
mod range;
mod resolve;
mod stmt;
mod switch;
mod type_decl;
mod type_expr;
mod unify;
mod universe;
mod untyped;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::load::{PackageFile, PackageId, Workspace};
use crate::syntax::ast::{Decl, DeclKind, Ident, Name};
use crate::types::{DeclId, DeclaredId, MAX_INSTANCES, Object, ObjectId, TypeId, Types};
use context::{Context, Site};
use package::PackageScope;
use resolve::Progress;

pub use facts::{Facts, Mode};
pub use init_order::Initializer;

pub struct Checker<'a> {
    types: &'a Types<'a>,
    workspace: &'a Workspace,
    objects: Vec<Object<'a>>,
    /// One for each of `objects`.
    progress: Vec<Progress>,
    universe: FxHashMap<Name, ObjectId>,
    packages: Vec<PackageScope>,
    decls: Vec<DeclState<'a>>,
    /// Where the checker is.
    cx: Context<'a>,
    /// The objects that are being resolved, each on behalf of the one before.
    resolving: Vec<ObjectId>,
    /// How many expressions and declarations are open, by the stack that they take.
    depth: u32,
    /// How many type declarations are open.
    open_types: u32,
    /// Types that may contain themselves. They are looked into once no type is open.
    unmeasured: Vec<DeclaredId>,
    /// Defined types that wait for the aliases that named them.
    after_aliases: Vec<ObjectId>,
    /// Checks that need finished types.
    postponed: Vec<(Site, Postponed<'a>)>,
    /// The variables, constants and functions of its own package that each such object names.
    references: FxHashMap<ObjectId, Vec<ObjectId>>,
    /// For each type known to be finite, the type parameters that it holds by value.
    held_params: FxHashMap<DeclaredId, Vec<TypeId>>,
    /// Pairs of a type and an interface whose methods it is known to have.
    implemented: FxHashSet<(TypeId, TypeId)>,
    flows: Vec<instantiate::Flow>,
    errors: Vec<Diagnostic>,
    /// Faults that Go's compiler looks for only in a package that is otherwise sound.
    late_errors: Vec<Diagnostic>,
    has_failed: bool,
}

type Postponed<'a> = Box<dyn FnOnce(&mut Checker<'a>) -> Option<()> + 'a>;

/// A top-level declaration, and where it stands.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub package: PackageId,
    pub file: &'a PackageFile,
    pub ast: &'a Decl,
    file_index: usize,
    first_object: ObjectId,
}

impl Declaration<'_> {
    /// The object of each declared name, be it blank or `init`. They may not be resolved yet.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + use<> {
        let first = self.first_object.index();
        (first..first + declared_names(self.ast).len()).map(ObjectId::new)
    }

    pub fn object(&self, index: usize) -> ObjectId {
        ObjectId::new(self.first_object.index() + index)
    }
}

struct DeclState<'a> {
    declaration: Declaration<'a>,
    /// What is known so far, while the checker is elsewhere.
    partial: Option<Box<Facts<'a>>>,
    finished: Option<Rc<Facts<'a>>>,
}

impl<'a> Checker<'a> {
    pub fn new(types: &'a Types<'a>) -> Checker<'a> {
        let workspace = types.workspace();
        let mut checker = Checker {
            types,
            workspace,
            objects: Vec::with_capacity(1024),
            progress: Vec::with_capacity(1024),
            universe: FxHashMap::default(),
            packages: workspace.ids().map(|_| PackageScope::default()).collect(),
            decls: Vec::new(),
            cx: Context::default(),
            resolving: Vec::new(),
            depth: 0,
            open_types: 0,
            unmeasured: Vec::new(),
            after_aliases: Vec::new(),
            postponed: Vec::new(),
            references: FxHashMap::default(),
            held_params: FxHashMap::default(),
            implemented: FxHashSet::default(),
            flows: Vec::new(),
            errors: Vec::new(),
            late_errors: Vec::new(),
            has_failed: false,
        };
        checker.declare_universe();
        checker
    }

    /// Checks every declaration of every target. A package whose imports have errors is left alone.
    pub fn check_targets(&mut self) -> Result<(), Vec<Diagnostic>> {
        let mut broken = FxHashSet::default();
        for id in self.workspace.ids() {
            let (package, errors_before) = (self.workspace.package(id), self.errors.len());
            let has_broken_import = package.imports.iter().any(|import| broken.contains(import));
            if package.is_target && !has_broken_import {
                self.check_package(id);
            }
            if has_broken_import || self.errors.len() > errors_before {
                broken.insert(id);
            }
        }
        self.take_errors()
    }

    /// Checks the body or the initializers of a declaration, unless that has been done.
    pub fn facts(&mut self, decl: DeclId) -> Result<Rc<Facts<'a>>, Vec<Diagnostic>> {
        let facts = self.check_declaration(decl);
        self.take_errors().map(|()| facts)
    }

    /// The errors that have not been handed out yet, in source order.
    pub fn take_errors(&mut self) -> Result<(), Vec<Diagnostic>> {
        self.run_postponed();
        if let Some(declared) = self.types.overgrown() {
            report!(
                self,
                declared.span,
                "{} needs more than {MAX_INSTANCES} instances of generic types",
                declared.name
            );
        }
        self.admit_late_errors(0);
        if self.errors.is_empty() {
            return Ok(());
        }
        let mut errors = std::mem::take(&mut self.errors);
        errors.sort_by(|a, b| (a.span.lo, &a.message).cmp(&(b.span.lo, &b.message)));
        errors.dedup_by(|a, b| a.span.lo == b.span.lo && a.message == b.message);
        Err(errors)
    }

    /// An object as far as it is resolved. One that [`Facts`] or [`Checker::lookup`] gave is.
    pub fn object(&self, id: ObjectId) -> &Object<'a> {
        &self.objects[id.index()]
    }

    /// The resolved package-level object of that name, exported or not.
    pub fn lookup(&mut self, package: PackageId, name: &str) -> Option<ObjectId> {
        let id = self.member(package, Name::new(name))?;
        self.resolve(id);
        Some(id)
    }

    /// The top-level declarations of a package, in source order.
    pub fn decls(&mut self, package: PackageId) -> impl Iterator<Item = DeclId> + use<> {
        self.collect(package);
        self.packages[package.index()].decls.clone().map(DeclId)
    }

    pub fn declaration(&self, decl: DeclId) -> Declaration<'a> {
        self.decls[decl.0 as usize].declaration
    }

    fn check_declaration(&mut self, decl: DeclId) -> Rc<Facts<'a>> {
        if let Some(facts) = &self.decls[decl.0 as usize].finished {
            return Rc::clone(facts);
        }
        let declaration = self.declaration(decl);
        for object in declaration.objects() {
            self.resolve(object);
        }
        match &declaration.ast.kind {
            DeclKind::Func(func) => self.within(decl, |checker| checker.check_body(decl, func)),
            DeclKind::Var(var) => self.check_typed_initializers(decl, var),
            DeclKind::Const(_) | DeclKind::Type(_) => {}
        }
        self.run_postponed();
        let state = &mut self.decls[decl.0 as usize];
        Rc::clone(state.finished.insert(Rc::from(state.partial.take().unwrap_or_default())))
    }

    fn new_object(&mut self, object: Object<'a>, progress: Progress) -> ObjectId {
        self.objects.push(object);
        self.progress.push(progress);
        ObjectId::new(self.objects.len() - 1)
    }

    fn object_mut(&mut self, id: ObjectId) -> &mut Object<'a> {
        &mut self.objects[id.index()]
    }
}

fn declared_names(decl: &Decl) -> &[Ident] {
    match &decl.kind {
        DeclKind::Const(constant) => &constant.names,
        DeclKind::Var(var) => &var.names,
        DeclKind::Type(ty) => std::slice::from_ref(&ty.name),
        DeclKind::Func(func) => std::slice::from_ref(&func.name),
    }
}
