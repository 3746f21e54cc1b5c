//! Declared functions: their instances, their names, and what stands for a missing body.

use ir::{FuncId, Function, Linkage, Routine, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, Source};
use super::intrinsics::Intrinsic;
use super::links::Claims;
use super::wrappers::Wrapper;
use super::{Job, Outcome, Unit, give_up};
use crate::check::Declaration;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{DeclKind, Name};
use crate::types::{
    MAX_TYPE_NESTING, ObjectId, ObjectKind, Signature, Style, Substitution, TypeId, TypeKind,
};

/// Each generic function or type can instantiate two more, so a short file can ask for any number.
pub const MAX_INSTANCES: usize = 100_000;

/// A function or method, with a concrete argument for each of its type parameters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Instance<'a> {
    pub func: ObjectId,
    pub args: &'a [TypeId],
}

/// What a call of a declared function does.
#[derive(Clone, Copy)]
pub enum Code {
    Function(FuncId),
    Intrinsic(Intrinsic),
}

/// The concrete types in a function's header.
#[derive(Clone, Copy)]
pub struct Header<'a> {
    pub receiver: Option<TypeId>,
    pub signature: Signature<'a>,
    pub substitution: Substitution<'a>,
}

impl Header<'_> {
    pub fn params(&self) -> Vec<TypeId> {
        self.receiver.iter().chain(self.signature.params).copied().collect()
    }
}

#[derive(Default)]
pub struct Functions<'a> {
    instances: FxHashMap<Instance<'a>, Code>,
    pub wrappers: FxHashMap<Wrapper<'a>, FuncId>,
    routines: FxHashMap<Routine, FuncId>,
    names: FxHashSet<String>,
    generic_instances: usize,
    /// Gathered when first needed.
    pub claims: Option<Claims<'a>>,
}

impl<'a> Unit<'a> {
    /// Declares the instance, and queues its body if this is the first mention.
    pub fn code(&mut self, instance: Instance<'a>) -> Code {
        if let Some(&code) = self.functions.instances.get(&instance) {
            return code;
        }
        let code = self.declare_instance(instance);
        self.functions.instances.insert(instance, code);
        code
    }

    pub fn add_root_function(&mut self, func: ObjectId) {
        if let ObjectKind::Func { type_params: [], .. } = self.checker.resolve(func).kind {
            self.code(Instance { func, args: &[] });
        }
    }

    pub fn header(&mut self, instance: Instance<'a>) -> Header<'a> {
        let (types, object) = (self.types, self.checker.resolve(instance.func));
        let ObjectKind::Func { type_params, receiver } = object.kind else {
            unreachable!("{} is not a function", object.name)
        };
        let substitution = Substitution { params: type_params, args: instance.args };
        let erroneous = Signature { params: &[], results: &[], variadic: false, names: &[] };
        Header {
            receiver: receiver.map(|ty| types.concrete(ty, substitution)),
            signature: types
                .signature(types.concrete(object.ty, substitution))
                .unwrap_or(erroneous),
            substitution,
        }
    }

    /// An entry point of the runtime.
    pub fn routine(&mut self, routine: Routine, params: Vec<Ty>, results: &[Ty]) -> FuncId {
        if let Some(&id) = self.functions.routines.get(&routine) {
            return id;
        }
        let signature = ir::Signature { params, results: results.to_vec() };
        let linkage = self.linkage_of(routine.name(), &signature);
        let id = self.declare_function(routine.name().replace("rt_", "runtime."), signature);
        self.program.funcs[id].linkage = linkage;
        self.functions.routines.insert(routine, id);
        id
    }

    /// A declaration that disagrees with the table of routines cannot be linked.
    fn linkage_of(&self, symbol: &str, signature: &ir::Signature) -> Linkage {
        let (types, ir::Signature { params, results }) = (&self.program.types, signature);
        match Routine::from_name(symbol) {
            Some(routine) if types.fit_routine(routine, params, results) => {
                Linkage::Runtime(symbol.to_owned())
            }
            _ => Linkage::Missing(Some(format!("a routine {symbol} with this signature"))),
        }
    }

    /// Adds a function with no body yet. A number keeps its name apart from any earlier one.
    pub fn declare_function(&mut self, mut name: String, signature: ir::Signature) -> FuncId {
        if !self.functions.names.insert(name.clone()) {
            name = format!("{name}·{}", self.program.funcs.len());
        }
        self.program.funcs.push(Function::new(name, signature))
    }

    /// As Go names it: `main.f[int]`, `main.T.m` or `main.(*T).m`.
    pub fn instance_name(&mut self, instance: Instance<'a>) -> String {
        let receiver = self.header(instance).receiver;
        let object = self.checker.object(instance.func);
        if let Some(receiver) = receiver {
            return self.method_name(receiver, object.name);
        }
        let package = object.package.map_or("", |id| &self.workspace.package(id).path);
        let arguments = self.types.show_arguments(instance.args);
        format!("{}.{}{arguments}", symbol_prefix(package), object.name)
    }

    pub fn method_name(&self, receiver: TypeId, method: Name) -> String {
        let pointee = self.types.pointee(receiver);
        let base = pointee.unwrap_or(receiver);
        let shown = self.types.show(base, Style::Symbol);
        let package = match self.types.kind(base) {
            TypeKind::Named(named) => self.types.declared(named.declared).package,
            _ => None,
        };
        let qualifier = package.map_or(0, |id| self.workspace.package(id).path.len() + 1);
        let (package, name) = shown.split_at(qualifier);
        let package = package.strip_suffix('.').map_or(String::new(), |it| symbol_prefix(it) + ".");
        match pointee {
            Some(_) => format!("{package}(*{name}).{method}"),
            None => format!("{package}{name}.{method}"),
        }
    }

    pub fn declaration_of(&self, object: ObjectId) -> Declaration<'a> {
        self.checker.declaration(self.checker.object(object).decl.expect("it is at the top level"))
    }

    fn declare_instance(&mut self, instance: Instance<'a>) -> Code {
        let name = self.instance_name(instance);
        self.declare_instance_as(instance, name)
    }

    pub fn declare_instance_as(&mut self, instance: Instance<'a>, name: String) -> Code {
        let Declaration { package, ast, .. } = self.declaration_of(instance.func);
        if let Some(intrinsic) = ast.directive("phiscope:intrinsic").and_then(Intrinsic::named) {
            return Code::Intrinsic(intrinsic);
        }
        let signature = self.signature_of(instance);
        let linkage = match ast.directive("phiscope:runtime") {
            _ if is_defined(self.declaration_of(instance.func)) => Linkage::Go,
            Some(symbol) => self.linkage_of(symbol, &signature),
            None => match self.linked_function(instance.func) {
                Some(twin) if self.signature_of(twin) == signature => return self.code(twin),
                Some(_) => Linkage::Go,
                None if let Some(linkage) = self.assembly_linkage(instance) => linkage,
                None if self.workspace.runs_tests => Linkage::Go,
                None => Linkage::Missing(self.missing_feature(instance.func)),
            },
        };
        if !is_defined(self.declaration_of(instance.func)) {
            self.note_foreign_body(package);
        }
        let attributes = ir::Attributes {
            noinline: ast.directive("go:noinline").is_some(),
            noescape: ast.directive("go:noescape").is_some() && linkage != Linkage::Go,
            wrapper: matches!(linkage, Linkage::Assembly(_)),
            ..self.attributes(package)
        };
        let id = self.declare_function(name, signature);
        self.functions.generic_instances += usize::from(!instance.args.is_empty());
        if self.functions.generic_instances > MAX_INSTANCES {
            give_up(Diagnostic::error(
                ast.span,
                format!("more than {MAX_INSTANCES} instances of generic functions"),
            ));
        }
        if instance.args.iter().any(|&arg| self.types.nesting(arg) > MAX_TYPE_NESTING) {
            self.errors.push(Diagnostic::error(ast.span, "type arguments nest too deeply"));
        } else if linkage == Linkage::Go {
            self.jobs.push_back(Job::Function(id, instance));
            if let DeclKind::Func(func) = &ast.kind {
                self.unparsed.extend(&func.body);
            }
        }
        let func = &mut self.program.funcs[id];
        (func.span, func.linkage, func.attributes) = (ast.span, linkage, attributes);
        if self.workspace.package(package).path == "reflect" {
            self.note_reflection(self.checker.object(instance.func).name);
        }
        Code::Function(id)
    }

    pub fn build_function(&mut self, id: FuncId, instance: Instance<'a>) -> Outcome {
        let decl = self.checker.object(instance.func).decl.expect("it is at the top level");
        let facts = self.checker.facts(decl)?;
        let Declaration { package, file, ast, .. } = self.checker.declaration(decl);
        let DeclKind::Func(syntax) = &ast.kind else { unreachable!("it is a function") };
        let header = self.header(instance);
        let source = Source {
            facts: &facts,
            substitution: header.substitution,
            version: file.version,
            is_target: self.workspace.package(package).is_target,
            is_standard: self.workspace.package(package).is_standard(),
        };
        if syntax.body.is_some() {
            Body::build(self, id, source, |body| body.declared_function(syntax, header));
        } else if let Some(twin) = self.linked_function(instance.func) {
            self.program.funcs[id].attributes.wrapper = true;
            let (params, results) = (header.params(), header.signature.results);
            Body::build(self, id, source, |body| body.forward_to(twin, &params, results));
        } else {
            let needs =
                self.missing_feature(instance.func).unwrap_or("a body that is not in Go".into());
            let name = &self.program.funcs[id].name;
            let message = format!("{name} needs {needs}, which phiscope does not support");
            Body::build(self, id, source, |body| body.refuse(&header.params(), &message));
        }
        Ok(())
    }

    pub fn signature_of(&mut self, instance: Instance<'a>) -> ir::Signature {
        let header = self.header(instance);
        self.signature(&header.params(), header.signature.results)
    }

    /// Why a function has no code, where that is known.
    fn missing_feature(&mut self, func: ObjectId) -> Option<String> {
        let declared = self.declaration_of(func).ast.directive("phiscope:unsupported");
        declared
            .map(str::to_owned)
            .or_else(|| self.missing_link(func))
            .or_else(|| self.missing_for_assembly(func))
    }
}

/// An import path as it begins a function's name. Loggers take the first dot after the last slash
/// for its end, so Go writes `gopkg.in/yaml%2ev3`.
pub fn symbol_prefix(path: &str) -> String {
    let (folders, last) = path.split_at(path.rfind('/').unwrap_or(0));
    folders.to_owned() + &last.replace('.', "%2e")
}

fn is_defined(declaration: Declaration<'_>) -> bool {
    matches!(&declaration.ast.kind, DeclKind::Func(func) if func.body.is_some())
}
