//! SSA construction: from checked syntax to an [`ir::Program`].
//!
//! Work starts from the targets and spreads. Whatever a body mentions is declared at once and
//! queued, so nothing that the program cannot reach is built, or even checked. A generic function
//! is built once for each list of type arguments.

mod assembly;
mod body;
mod data;
mod foreign;
mod functions;
mod globals;
mod intrinsics;
mod links;
mod methods;
mod puns;
mod types;
mod wrappers;

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};

use ir::{FuncId, Program};

use crate::check::Checker;
use crate::diagnostic::Diagnostic;
use crate::load::{PackageId, Workspace};
use crate::syntax::ast::{Block, DeclKind, Deferred};
use crate::types::{DeclId, Types};
use assembly::Assembly;
use functions::{Functions, Instance};
use globals::Globals;
use methods::Methods;
use types::TypeTable;
use wrappers::Wrapper;

type Outcome = Result<(), Vec<Diagnostic>>;

/// Enough bodies to be worth waking a thread for.
const PARSE_BATCH: usize = 24;

/// Builds every function of the targets, and all that they reach.
pub fn build<'a>(
    workspace: &'a Workspace,
    types: &'a Types<'a>,
    checker: Checker<'a>,
) -> Result<Program, Vec<Diagnostic>> {
    let unit = Unit::new(workspace, types, checker);
    let build = AssertUnwindSafe(|| rayon::in_place_scope(|helpers| build_all(unit, helpers)));
    panic::catch_unwind(build).unwrap_or_else(|cause| match cause.downcast::<Diagnostic>() {
        Ok(error) => Err(vec![*error]),
        Err(fault) => panic::resume_unwind(fault),
    })
}

/// Ends [`build`] at once, for a limit that can be met anywhere and leaves no way to go on.
fn give_up(error: Diagnostic) -> ! {
    panic::resume_unwind(Box::new(error))
}

fn build_all<'a>(
    mut unit: Unit<'a>,
    helpers: &rayon::Scope<'a>,
) -> Result<Program, Vec<Diagnostic>> {
    let workspace = unit.workspace;
    for package in workspace.ids() {
        unit.add_roots(package)?;
    }
    while let Some(job) = unit.jobs.pop_front() {
        if unit.unparsed.len() >= PARSE_BATCH {
            let bodies = std::mem::take(&mut unit.unparsed);
            helpers.spawn(|_| bodies.into_iter().for_each(|body| _ = body.get()));
        }
        match job {
            Job::Function(id, instance) => {
                let name = unit.program.funcs[id].name.clone();
                ir::blame("SSA construction", &name, || unit.build_function(id, instance))?
            }
            Job::Wrapper(id, wrapper) => unit.build_wrapper(id, wrapper),
            Job::Initializer(decl, index) => unit.build_initializer(decl, index)?,
            Job::Assembly(job) => unit.build_assembly(job),
            Job::MethodSet(ty) => unit.build_method_set(ty),
        }
    }
    unit.finish_method_sets();
    unit.finish_initialization();
    unit.finish_puns();
    unit.checker.take_errors()?;
    if unit.errors.is_empty() { Ok(unit.program) } else { Err(unit.errors) }
}

/// The program so far, and what remains to be built.
struct Unit<'a> {
    workspace: &'a Workspace,
    types: &'a Types<'a>,
    checker: Checker<'a>,
    program: Program,
    jobs: VecDeque<Job<'a>>,
    /// The bodies of queued functions. Other threads parse them while their turn comes.
    unparsed: Vec<&'a Deferred<Block>>,
    errors: Vec<Diagnostic>,
    table: TypeTable,
    functions: Functions<'a>,
    globals: Globals,
    assembly: Assembly,
    methods: Methods,
    /// Whether any function may be handed one variable under two types: see [`puns`].
    users_pun: bool,
}

enum Job<'a> {
    Function(FuncId, Instance<'a>),
    Wrapper(FuncId, Wrapper<'a>),
    /// Of one variable of a declaration, or of all in `var a, b = f()`.
    Initializer(DeclId, Option<usize>),
    Assembly(assembly::Job),
    MethodSet(crate::types::TypeId),
}

impl<'a> Unit<'a> {
    fn new(workspace: &'a Workspace, types: &'a Types<'a>, checker: Checker<'a>) -> Unit<'a> {
        let mut program = Program::default();
        program.sources = workspace.sources.clone();
        program.foreign.packages =
            workspace.packages.iter().filter_map(|it| it.c.clone()).collect();
        Unit {
            workspace,
            types,
            checker,
            program,
            jobs: VecDeque::new(),
            unparsed: Vec::new(),
            errors: Vec::new(),
            table: TypeTable::default(),
            functions: Functions::default(),
            globals: Globals::default(),
            assembly: Assembly::default(),
            methods: Methods::default(),
            users_pun: false,
        }
    }

    /// Queues all of a target. Of any other package, only its initialization must happen.
    fn add_roots(&mut self, package: PackageId) -> Outcome {
        let is_target = self.workspace.package(package).is_target;
        let is_main = self.workspace.main == Some(package);
        for id in self.checker.decls(package) {
            let declaration = self.checker.declaration(id);
            self.add_export(declaration);
            match &declaration.ast.kind {
                DeclKind::Func(func) if func.name.name == "init" && func.receiver.is_none() => {
                    self.add_init_function(package, declaration.object(0));
                }
                DeclKind::Func(func) if (is_target || is_main) && !func.name.name.is_blank() => {
                    self.add_root_function(declaration.object(0));
                }
                DeclKind::Var(_) => self.add_root_variables(id)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn attributes(&self, package: PackageId) -> ir::Attributes {
        ir::Attributes {
            target: self.workspace.package(package).is_target,
            puns: puns::imports_unsafe(self.workspace, package),
            ..ir::Attributes::default()
        }
    }
}
