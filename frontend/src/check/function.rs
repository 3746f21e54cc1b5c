//! Function and method declarations, function literals, and their bodies.

use super::context::Function;
use super::type_decl::param_names;
use super::{Checker, branches};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{self, Block, Expr, ExprKind, Field, FuncDecl, FuncLit, Ident};
use crate::types::{Basic, DeclId, ObjectId, ObjectKind, Substitution, TypeId, TypeKind};

impl<'a> Checker<'a> {
    pub(super) fn resolve_function(&mut self, id: ObjectId, func: &'a FuncDecl) {
        let (type_params, receiver) = match &func.receiver {
            Some(receiver) => self.resolve_receiver(&receiver.ty),
            None => {
                let params = self.new_type_params(param_names(&func.type_params));
                self.declare_type_params(&func.type_params, params);
                (params, None)
            }
        };
        self.cx.type_params = type_params;
        let ty = self.signature_type(&func.signature);
        let object = self.object_mut(id);
        (object.ty, object.kind) = (ty, ObjectKind::Func { type_params, receiver });
    }

    /// The type parameters that a receiver declares, and its type.
    fn resolve_receiver(&mut self, expr: &'a Expr) -> (&'a [TypeId], Option<TypeId>) {
        let (is_pointer, base, written) = split_receiver(expr);
        for other in written.iter().filter(|param| param.as_ident().is_none()) {
            report!(self, other, "receiver type parameter {} must be an identifier", other);
        }
        let names = || written.iter().filter_map(Expr::as_ident);
        let params = self.new_type_params(names());
        let ty = match written.len() {
            0 => self.variable_type(expr),
            count => {
                // The base is looked up first, for a type parameter may have its name.
                let instance = self.receiver_instance(base, params, count);
                self.bind_type_params(names(), params);
                if instance.is_none() {
                    params.iter().for_each(|&param| self.types.constrain(param, TypeId::INVALID));
                }
                let pointer = |ty| if is_pointer { self.types.pointer(ty) } else { ty };
                instance.map_or(TypeId::INVALID, pointer)
            }
        };
        self.node(expr.id).ty = ty;
        self.postpone(move |checker| checker.check_receiver(base, ty, !written.is_empty()));
        (params, Some(ty))
    }

    fn receiver_instance(
        &mut self,
        base: &'a Expr,
        params: &'a [TypeId],
        count: usize,
    ) -> Option<TypeId> {
        let operand = self.generic_type(base)?;
        let Some(generic) = operand.generic else {
            bail!(self, base, "{} is not a generic type", base)
        };
        let id = self.declared_type_of(base)?;
        if self.types.declared(id).is_alias {
            bail!(self, base, "cannot define new methods on generic alias type {}", operand.ty);
        }
        if count != generic.params.len() {
            let (got, want) =
                (super::report::counted(count, "type parameter"), generic.params.len());
            bail!(self, base, "receiver declares {got}, but receiver base type declares {want}");
        }
        let renaming = Substitution { params: generic.params, args: params };
        for (&original, &param) in generic.params.iter().zip(params) {
            let constraint = self.types.substitute(self.types.constraint(original), renaming);
            self.types.constrain(param, constraint);
            self.note_flow(base.span, original, param);
            self.note_flow(base.span, param, original);
        }
        (count == params.len()).then(|| self.types.instance(id, params))
    }

    /// Spec, "Method declarations": the base type is defined in this package, and is neither a
    /// pointer nor an interface.
    fn check_receiver(&mut self, at: &Expr, ty: TypeId, declares_params: bool) -> Option<()> {
        let base = if let TypeKind::Pointer(target) = self.types.kind(ty) { target } else { ty };
        let named = match self.types.kind(base) {
            _ if self.types.is_invalid(base) => return None,
            TypeKind::Named(named)
                if self.types.declared(named.declared).package == Some(self.cx.site.package) =>
            {
                named
            }
            TypeKind::Named(_) | TypeKind::Basic(_) => {
                bail!(self, at, "cannot define new methods on non-local type {}", base)
            }
            _ => bail!(self, at, "invalid receiver type {}", ty),
        };
        match self.types.shape(base) {
            _ if !named.args.is_empty() && !declares_params => {
                bail!(self, at, "cannot define new methods on instantiated type {}", base)
            }
            TypeKind::Basic(Basic::UnsafePointer) => {
                bail!(self, at, "invalid receiver type {} (unsafe.Pointer)", base)
            }
            TypeKind::Pointer(_) | TypeKind::Interface(_) => {
                bail!(self, at, "invalid receiver type {} (pointer or interface type)", base)
            }
            _ => Some(()),
        }
    }

    pub(super) fn check_body(&mut self, decl: DeclId, func: &'a FuncDecl) {
        let id = self.declaration(decl).object(0);
        let ObjectKind::Func { type_params, receiver } = self.object(id).kind else { return };
        self.check_function_form(decl, func);
        let parsed = func.body.as_ref().map(|body| body.parsed());
        if let Some(parsed) = parsed {
            if !parsed.errors.is_empty() {
                return parsed.errors.iter().for_each(|error| self.report(error.clone()));
            }
            self.reserve_nodes(parsed.node_count);
        }
        self.cx.type_params = type_params;
        let of_receiver = func.receiver.iter().flat_map(|receiver| split_receiver(&receiver.ty).2);
        for name in param_names(&func.type_params).chain(of_receiver.filter_map(Expr::as_ident)) {
            if let Some(param) = self.found().object(name.id).filter(|_| !name.name.is_blank()) {
                self.cx.scopes.bind(name.name, param);
            }
        }
        if let (Some(field), Some(ty)) = (&func.receiver, receiver) {
            self.declare_params(std::slice::from_ref(field), &[ty]);
        }
        self.function_body(&func.signature, self.object(id).ty, parsed.map(|parsed| &parsed.node));
        self.keep_references(id);
    }

    fn check_function_form(&mut self, decl: DeclId, func: &FuncDecl) {
        let (name, declaration) = (func.name.name, self.declaration(decl));
        let package = self.workspace.package(declaration.package);
        let is_entry =
            func.receiver.is_none() && (name == "init" || name == "main" && package.name == "main");
        if is_entry && let Some(first) = func.type_params.first() {
            report!(self, first.span, "func {name} must have no type parameters");
        }
        if is_entry && !(func.signature.params.is_empty() && func.signature.results.is_empty()) {
            report!(self, func.name, "func {name} must have no arguments and no return values");
        }
        if func.body.is_some() {
            return;
        }
        let is_linked = declaration.file.ast.linknames.iter().any(|link| link.local == name);
        if is_entry && name == "init" {
            report!(self, func.name, "func init must have a body");
        } else if !func.type_params.is_empty() && !package.is_standard() {
            report!(self, func.name, "generic function is missing function body");
        } else if !(package.is_standard() || package.has_foreign_code || is_linked) {
            self.report_late(func.name.span, "missing function body");
        }
    }

    pub(super) fn function_literal(&mut self, expr: &'a Expr, literal: &'a FuncLit) -> TypeId {
        let ty = self.signature_type(&literal.signature);
        let saw_call = self.cx.saw_call;
        self.in_closure(expr.id, |checker| {
            checker.function_body(&literal.signature, ty, Some(&literal.body));
        });
        self.cx.saw_call = saw_call;
        ty
    }

    fn function_body(&mut self, written: &'a ast::Signature, ty: TypeId, body: Option<&'a Block>) {
        let Some(signature) = self.types.signature(ty) else { return };
        self.declare_params(&written.params, signature.params);
        let named_results = self.declare_params(&written.results, signature.results);
        for &result in &named_results {
            self.update_local(result, crate::types::Local::unsettle);
        }
        let Some(body) = body else { return };
        let function = Function { results: signature.results, named_results, locals: Vec::new() };
        let outer = std::mem::replace(&mut self.cx.function, function);
        self.statements(&body.stmts);
        let function = std::mem::replace(&mut self.cx.function, outer);
        if self.cx.site.is_trusted {
            return;
        }
        let (errors, terminates) = branches::check(body, self.found());
        errors.into_iter().for_each(|error| self.report(error));
        if !terminates && !signature.results.is_empty() {
            report!(self, body.closing_brace(), "missing return");
        }
        for id in function.locals {
            if !self.is_used(id) {
                self.report_unused(id);
            }
        }
    }

    fn declare_params(&mut self, fields: &'a [Field], types: &[TypeId]) -> Vec<ObjectId> {
        let declare = |(name, &ty): (Ident, &TypeId)| {
            let id = self.new_local(name, ty);
            self.bring_into_scope(name, id);
            id
        };
        param_names(fields).zip(types).map(declare).collect()
    }

    pub(super) fn is_used(&self, id: ObjectId) -> bool {
        !matches!(self.object(id).kind, ObjectKind::Local(local) if !local.used)
    }

    /// Spec, "Variable declarations": a compiler may reject a local that is never used.
    pub(super) fn report_unused(&mut self, id: ObjectId) {
        let object = self.object(id);
        let help = match object.kind {
            ObjectKind::Local(local) if local.reassigned => {
                "assigning to a variable does not count as using it"
            }
            _ => "remove it, or name it `_`",
        };
        let message = format!("declared and not used: {}", object.name);
        self.report(Diagnostic::error(object.span, message).help(help));
    }
}

/// Takes `*T[A, B]` apart.
fn split_receiver(expr: &Expr) -> (bool, &Expr, &[Expr]) {
    let (is_pointer, rest) = match &expr.without_parens().kind {
        ExprKind::Star(target) => (true, target.without_parens()),
        _ => (false, expr.without_parens()),
    };
    match &rest.kind {
        ExprKind::Index { base, indices } => (is_pointer, base, indices),
        _ => (is_pointer, rest, &[]),
    }
}
