//! Package-level variables, and the initialization of packages.
//!
//! A variable's initializer is built when the variable is first mentioned, as a detached run of
//! blocks in its package's `init`. At the end those runs are chained in Go's order.

use std::collections::BTreeMap;

use ir::{Data, FuncId, Global, GlobalId, Op, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Fragment, Source, Unfinished};
use super::functions::{Code, Instance, symbol_prefix};
use super::{Job, Outcome, Unit};
use crate::diagnostic::Diagnostic;
use crate::load::PackageId;
use crate::syntax::ast::DeclKind;
use crate::types::{DeclId, ObjectId, ObjectKind, Substitution, TypeId};

/// Code reaches a variable by a signed 32-bit offset.
const LARGEST_GLOBAL: u64 = 1 << 31;

#[derive(Default)]
pub struct Globals {
    variables: FxHashMap<ObjectId, GlobalId>,
    zeros: FxHashMap<TypeId, GlobalId>,
    built: FxHashSet<(DeclId, Option<usize>)>,
    /// The standard library's variables whose first values the linker lays out.
    pub tables: FxHashMap<ObjectId, GlobalId>,
    packages: BTreeMap<PackageId, Initialization>,
}

#[derive(Default)]
struct Initialization {
    function: Option<(FuncId, Unfinished)>,
    fragments: FxHashMap<(DeclId, Option<usize>), Fragment>,
    /// The variables that the fragments assign.
    variables: Vec<ObjectId>,
    init_functions: Vec<FuncId>,
}

impl<'a> Unit<'a> {
    /// Declares the variable, and queues its initializer if this is the first mention.
    pub fn global(&mut self, variable: ObjectId) -> GlobalId {
        if let Some(&id) = self.globals.variables.get(&variable) {
            return id;
        }
        let id = match self.linked_variable(variable) {
            Some(twin) => self.global(twin),
            None => self.declare_global(variable),
        };
        self.globals.variables.insert(variable, id);
        id
    }

    /// Data with no name in the source. If it is `constant`, nothing may write it.
    pub fn anonymous_global(&mut self, ty: TypeId, data: Data, constant: bool) -> GlobalId {
        let (name, ty) = (format!("static.{}", self.program.globals.len()), self.lower(ty));
        self.program.globals.push(Global { name, ty, data, constant })
    }

    /// A zero value that is never written.
    pub fn zero_global(&mut self, ty: TypeId) -> GlobalId {
        self.globals.zeros.get(&ty).copied().unwrap_or_else(|| {
            let id = self.anonymous_global(ty, Data::default(), true);
            self.globals.zeros.insert(ty, id);
            id
        })
    }

    pub fn add_init_function(&mut self, package: PackageId, func: ObjectId) {
        let number = self.globals.packages.entry(package).or_default().init_functions.len();
        let name =
            format!("{}.init.{number}", symbol_prefix(&self.workspace.package(package).path));
        if let Code::Function(id) = self.declare_instance_as(Instance { func, args: &[] }, name) {
            self.globals.packages.entry(package).or_default().init_functions.push(id);
        }
    }

    /// An initializer must run, even if nothing reads its variable, when it may have an effect.
    /// The standard library's have none, except where it assigns to `_`.
    pub fn add_root_variables(&mut self, decl: DeclId) -> Outcome {
        let declaration = self.checker.declaration(decl);
        let DeclKind::Var(syntax) = &declaration.ast.kind else { return Ok(()) };
        let package = self.workspace.package(declaration.package);
        // What is embedded must suit the variable's type, whether or not anything reads it.
        if package.is_target && declaration.ast.directive("go:embed").is_some() {
            self.global(declaration.object(0));
        }
        let Some(values) = &syntax.values else { return Ok(()) };
        let is_blank = syntax.names.iter().all(|name| name.name.is_blank());
        let is_assertion = is_blank && syntax.ty.is_some();
        let matters = !package.is_standard() || is_blank && !is_assertion;
        if package.is_target || matters && values.may_call() {
            declaration.objects().for_each(|variable| self.queue_initializer(variable));
        }
        Ok(())
    }

    fn declare_global(&mut self, variable: ObjectId) -> GlobalId {
        let object = self.checker.resolve(variable);
        let (name, ty, decl) = (object.name, object.ty, object.decl.expect("it is a global"));
        let declaration = self.checker.declaration(decl);
        let name = format!("{}.{name}", self.workspace.package(declaration.package).path);
        let global = Global { name, ty: self.lower(ty), data: Data::default(), constant: false };
        let id = self.program.globals.push(global);
        let span = self.checker.object(variable).span;
        if self.size(ty) > LARGEST_GLOBAL {
            let message = format!("{} is too large: over 2 GB", self.program.globals[id].name);
            self.errors.push(Diagnostic::error(span, message).help("allocate it with `make`"));
        }
        if let Some(embed) = declaration.file.embeds.iter().find(|it| it.variable == span) {
            self.program.globals[id].data = self.embedded_data(ty, embed);
        } else if let Some(value) = self.stamped_value(variable) {
            let mut data = Data::default();
            self.write_string(&mut data, 0, value.as_bytes());
            self.program.globals[id].data = data;
            if self.types.canonical(ty) != TypeId::STRING {
                let message = format!(
                    "{}: cannot set with -X: not a var of type string",
                    self.program.globals[id].name
                );
                self.errors.push(Diagnostic::error(span, message));
            }
        }
        if self.initializer_of(variable).is_none() {
            self.fill_from_assembly(id, variable);
        }
        self.note_import(id, declaration);
        self.queue_initializer(variable);
        id
    }

    /// What the build says that a variable starts as, in place of any constant in the source.
    pub fn stamped_value(&self, variable: ObjectId) -> Option<&'a str> {
        let object = self.checker.object(variable);
        let name = format!("{}.{}", self.workspace.package(object.package?).path, object.name);
        self.workspace.variables.get(&name).map(String::as_str)
    }

    fn initializer_of(&self, variable: ObjectId) -> Option<(DeclId, Option<usize>)> {
        let declaration = self.declaration_of(variable);
        let DeclKind::Var(syntax) = &declaration.ast.kind else { return None };
        let has_its_own = syntax.values.as_ref()?.get().len() == syntax.names.len();
        let index = variable.index() - declaration.object(0).index();
        Some((self.checker.object(variable).decl?, has_its_own.then_some(index)))
    }

    fn queue_initializer(&mut self, variable: ObjectId) {
        if let Some((decl, index)) = self.initializer_of(variable) {
            self.jobs.push_back(Job::Initializer(decl, index));
        }
    }

    pub fn build_initializer(&mut self, decl: DeclId, index: Option<usize>) -> Outcome {
        if !self.globals.built.insert((decl, index)) {
            return Ok(());
        }
        let facts = self.checker.facts(decl)?;
        let declaration = self.checker.declaration(decl);
        let DeclKind::Var(syntax) = &declaration.ast.kind else { unreachable!("it is a variable") };
        let values = syntax.values.as_ref().expect("it has an initializer").get();
        let (variables, value): (Vec<ObjectId>, _) = match index {
            Some(index) => (vec![declaration.object(index)], &values[index]),
            None => (declaration.objects().collect(), &values[0]),
        };
        let package = declaration.package;
        let is_standard = self.workspace.package(package).is_standard();
        if is_standard {
            self.build_named_initializers(variables[0])?;
        }
        let source = Source {
            facts: &facts,
            substitution: Substitution::default(),
            version: declaration.file.version,
            is_target: self.workspace.package(package).is_target,
            is_standard: self.workspace.package(package).is_standard(),
        };
        let (id, mut state) = self.take_init_function(package);
        let fragment = Body::resume(self, id, source, &mut state, |body| {
            body.initialize_globals(&variables, value)
        });
        let initialization = self.globals.packages.entry(package).or_default();
        initialization.function = Some((id, state));
        if let Some(fragment) = fragment {
            initialization.fragments.insert((decl, index), fragment);
            initialization.variables.extend(variables);
        } else if let Some(&global) =
            self.globals.variables.get(&variables[0]).filter(|_| is_standard)
        {
            self.globals.tables.insert(variables[0], global);
        }
        Ok(())
    }

    /// Builds first the variables that an initializer names, so that it can copy their data.
    /// `unicode.Upper = _Lu` then costs nothing. Users' code might change them before it reads them.
    fn build_named_initializers(&mut self, variable: ObjectId) -> Outcome {
        for named in self.checker.references(variable).to_vec() {
            if let ObjectKind::Global = self.checker.object(named).kind {
                self.global(named);
                if let Some((decl, index)) = self.initializer_of(named) {
                    self.build_initializer(decl, index)?;
                }
            }
        }
        Ok(())
    }

    fn take_init_function(&mut self, package: PackageId) -> (FuncId, Unfinished) {
        self.globals.packages.entry(package).or_default().function.take().unwrap_or_else(|| {
            let name = format!("{}.init", symbol_prefix(&self.workspace.package(package).path));
            let id = self.declare_function(name, ir::Signature::default());
            let attributes = ir::Attributes { initializer: true, ..self.attributes(package) };
            self.program.funcs[id].attributes = attributes;
            (id, Unfinished::default())
        })
    }

    /// Completes each package's `init`, and adds the entry point, which calls them and `main`.
    pub fn finish_initialization(&mut self) {
        let for_c = self.around_initialization();
        let mut calls = Vec::from_iter(for_c.map(|[before, _]| before));
        let defaults = self.workspace.variables.get("internal/godebug.defaults");
        if defaults.is_some_and(|list| list.split(',').any(|it| it == "panicnil=1")) {
            calls.push(self.routine(runtime::abi::Routine::AllowNilPanics, Vec::new(), &[]));
        }
        for (package, initialization) in std::mem::take(&mut self.globals.packages) {
            let Initialization { function, fragments, variables, init_functions } = initialization;
            if let Some((id, state)) = function {
                let order = self.checker.init_order(package, &variables);
                let chain = order.iter().filter_map(|it| fragments.get(&(it.decl, it.index)));
                state.finish(&mut self.program, id, chain);
                calls.extend((!fragments.is_empty()).then_some(id));
                self.program.funcs[id].attributes.target &= !fragments.is_empty();
            }
            calls.extend(init_functions);
        }
        let main = self.workspace.main.and_then(|package| self.checker.lookup(package, "main"));
        if let Some(func) = main
            && let Code::Function(main) = self.code(Instance { func, args: &[] })
        {
            calls.extend(for_c.map(|[_, after]| after));
            // The packages are initialized on the first thread, and `main` may then leave it.
            calls.extend([self.routine(ir::Routine::UnbindThread, Vec::new(), &[]), main]);
            self.program.entry = Some(self.entry_point(&calls));
        }
    }

    fn entry_point(&mut self, calls: &[FuncId]) -> FuncId {
        let id = self.declare_function("runtime.main".into(), ir::Signature::default());
        let func = &mut self.program.funcs[id];
        (func.span, func.attributes.wrapper, func.attributes.initializer) =
            (Span::NONE, true, true);
        let mut builder = ir::Builder::new(func);
        builder.create_block();
        calls.iter().for_each(|&callee| _ = builder.effect(Op::Call(callee), &[]));
        builder.effect(Op::Return, &[]);
        id
    }
}
