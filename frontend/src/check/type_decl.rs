//! Type declarations and type parameter lists.

use super::Checker;
use crate::syntax::ast::{Field, Ident, TypeDecl};
use crate::types::{
    Declared, DeclaredId, DeclaredMethod, Interface, ObjectId, ObjectKind, TypeId, TypeKind,
};

impl<'a> Checker<'a> {
    /// Gives a declared type its identity, parameters and methods, none of which needs another type.
    pub(super) fn introduce_type(&mut self, id: ObjectId, decl: &'a TypeDecl) -> DeclaredId {
        if let ObjectKind::Type(Some(declared)) = self.object(id).kind {
            return declared;
        }
        let package = self.cx.site.package;
        let mut declared =
            Declared::new(decl.name.name, Some(package), decl.name.span, decl.is_alias);
        let own = self.new_type_params(param_names(&decl.type_params));
        declared.inherited = self.cx.type_params.len();
        declared.params = self.types.list(&[self.cx.type_params, own].concat());
        declared.methods = self.take_methods(id, decl.name);
        if self.object(id).decl.is_none() && !decl.is_alias {
            let count = &mut self.packages[package.index()].local_types;
            *count += 1;
            declared.local_number = *count;
        }
        let declared_id = self.types.declare(declared);
        self.object_mut(id).kind = ObjectKind::Type(Some(declared_id));
        if !decl.is_alias {
            self.object_mut(id).ty = self.types.instance(declared_id, declared.params);
        }
        declared_id
    }

    fn take_methods(&mut self, id: ObjectId, name: Ident) -> &'a [DeclaredMethod] {
        let scope = &mut self.packages[self.cx.site.package.index()];
        let mut methods = scope.methods.remove(&id).unwrap_or_default();
        methods.sort_by_key(|method| method.name);
        methods.dedup_by(|later, first| {
            let is_repeated = later.name == first.name;
            if is_repeated {
                let (span, other) = (self.object(later.func).span, self.object(first.func).span);
                let message = format!("method {}.{} already declared", name.name, later.name.name);
                self.report_with_note(span, message, other, "other declaration".into());
            }
            is_repeated
        });
        self.types.list(&methods)
    }

    pub(super) fn define_type(&mut self, id: ObjectId, decl: &'a TypeDecl) {
        let declared_id = self.introduce_type(id, decl);
        let declared = self.types.declared(declared_id);
        match (decl.is_alias, decl.type_params.first()) {
            (true, Some(first)) => self.require_version(first.span, 23, "generic type alias"),
            (true, None) => self.require_version(decl.name.span, 9, "type alias"),
            (false, _) => {}
        }
        let outer = std::mem::replace(&mut self.cx.in_alias, decl.is_alias);
        let waiting_before = self.after_aliases.len();
        self.open_types += 1;
        let mut definition = self.in_block(|checker| {
            checker.declare_type_params(&decl.type_params, declared.own_params());
            checker.type_expr(&decl.ty)
        });
        self.open_types -= 1;
        self.cx.in_alias = outer;
        if self.types.is_param(definition) {
            if !decl.is_alias {
                report!(self, decl.ty, "cannot use a type parameter as RHS in type declaration");
                definition = TypeId::INVALID;
            } else if declared.own_params().contains(&self.types.canonical(definition)) {
                report!(
                    self,
                    decl.ty,
                    "cannot use type parameter declared in alias declaration as RHS"
                );
                definition = TypeId::INVALID;
            }
        }
        self.types.update_declared(declared_id, |declared| declared.definition = Some(definition));
        self.object_mut(id).ty = self.types.instance(declared_id, declared.params);
        if self.object(id).decl.is_none() && !outer {
            self.define_types_after_aliases(waiting_before);
        }
        if !decl.is_alias && !self.cx.site.is_trusted {
            // Nothing may look into a generic type that expands for ever, or a type defined as itself.
            match declared.params.is_empty() && !self.types.is_invalid(definition) {
                true => self.unmeasured.push(declared_id),
                false => self.require_finite(declared_id),
            }
            let ty = self.object(id).ty;
            self.postpone(move |checker| checker.check_methods_against_fields(ty, declared));
            self.postpone(move |checker| checker.require_finite_methods(&decl.ty, ty));
        }
        if self.open_types == 0 {
            std::mem::take(&mut self.unmeasured).into_iter().for_each(|id| self.require_finite(id));
        }
    }

    fn check_methods_against_fields(&mut self, ty: TypeId, declared: Declared<'a>) -> Option<()> {
        for method in declared.methods {
            if self.types.field_index(ty, method.name).is_some() {
                let span = self.object(method.func).span;
                report!(self, span, "field and method with the same name {}", method.name.name);
            }
        }
        Some(())
    }

    pub(super) fn new_type_params(&self, names: impl Iterator<Item = Ident>) -> &'a [TypeId] {
        let params: Vec<_> = names.map(|name| self.types.new_param(name.name, name.span)).collect();
        self.types.list(&params)
    }

    pub(super) fn bind_type_params(
        &mut self,
        names: impl Iterator<Item = Ident>,
        params: &[TypeId],
    ) {
        for (name, &param) in names.zip(params) {
            let id = self.new_inner(name, param, ObjectKind::Type(None));
            self.bring_into_scope(name, id);
        }
    }

    /// Brings type parameters into scope, and gives them the constraints that `fields` lists.
    pub(super) fn declare_type_params(&mut self, fields: &'a [Field], params: &[TypeId]) {
        let Some(first) = fields.first() else { return };
        self.require_version(first.span, 18, "type parameter");
        self.bind_type_params(param_names(fields), params);
        let mut params = params.iter();
        for field in fields {
            let mut constraint = self.constraint_element(&field.ty);
            if self.types.is_param(constraint) {
                report!(self, field.ty, "cannot use a type parameter as constraint");
                constraint = TypeId::INVALID;
            }
            if constraint != TypeId::INVALID && !self.types.is_interface(constraint) {
                let embedded = self.types.list(&[constraint]);
                let interface = Interface { embedded, implicit: true, ..Interface::default() };
                constraint = self.types.intern(TypeKind::Interface(interface));
            }
            for &param in params.by_ref().take(field.names.len()) {
                self.types.constrain(param, constraint);
            }
        }
    }
}

pub(super) fn param_names(fields: &[Field]) -> impl Iterator<Item = Ident> {
    fields.iter().flat_map(|field| field.names.iter().copied())
}
