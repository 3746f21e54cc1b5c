//! Identifiers and selectors.

use super::facts::Detail;
use super::operand::Operand;
use super::{Checker, Mode};
use crate::constant::Constant;
use crate::load::{Origin, PackageId};
use crate::syntax::ast::{Expr, Ident, Name};
use crate::types::{
    Lookup, Member, MemberName, ObjectId, ObjectKind, Selection, Signature, Substitution, TypeId,
    TypeKind,
};

impl<'a> Checker<'a> {
    pub(super) fn name(&mut self, expr: &'a Expr, name: Name) -> Option<Operand<'a>> {
        if name.is_blank() {
            bail!(self, expr, "cannot use _ as value or type");
        }
        let Some(id) = self.find_name(name) else {
            self.report_undefined(expr.span, name);
            return None;
        };
        if !self.allows(18)
            && self.object(id).package.is_none()
            && (name == "any" || name == "comparable")
        {
            self.require_version(expr.span, 18, &format!("predeclared {name}"));
        }
        self.use_object(expr, id)
    }

    fn use_object(&mut self, expr: &'a Expr, id: ObjectId) -> Option<Operand<'a>> {
        self.node(expr.id).object = Some(id);
        let ty = self.resolve(id).ty;
        let generic = |params: &'a [TypeId]| {
            (!params.is_empty()).then(|| self.types.keep(Substitution { params, args: &[] }))
        };
        let operand = match &self.object(id).kind {
            ObjectKind::Local(_) => {
                self.update_local(id, |local| local.used = true);
                self.capture(id);
                return Some(Operand::new(expr, Mode::Variable, ty));
            }
            ObjectKind::Type(declared) => {
                let params = declared.map_or(&[][..], |id| self.types.declared(id).own_params());
                return Some(Operand {
                    generic: generic(params),
                    ..Operand::new(expr, Mode::Type, ty)
                });
            }
            ObjectKind::Const(value) => Operand::constant(expr, ty, value.clone()?),
            ObjectKind::Global => Operand::new(expr, Mode::Variable, ty),
            ObjectKind::Func { type_params, .. } => {
                Operand { generic: generic(type_params), ..Operand::computed(expr, ty) }
            }
            ObjectKind::Package(_) => bail!(self, expr, "use of package {} without selector", expr),
            ObjectKind::Builtin(builtin) => Operand::new(expr, Mode::Builtin(*builtin), ty),
            ObjectKind::Nil => Operand::new(expr, Mode::Nil, ty),
            ObjectKind::Iota => match self.cx.iota {
                Some(iota) => Operand::constant(expr, ty, Constant::Int(iota.into())),
                None => bail!(self, expr, "cannot use iota outside constant declaration"),
            },
        };
        self.note_reference(id);
        Some(operand)
    }

    fn note_reference(&mut self, id: ObjectId) {
        let object = self.object(id);
        if object.decl.is_some() && object.package == Some(self.cx.site.package) {
            self.cx.references.push(id);
        }
    }

    pub(super) fn selector(
        &mut self,
        expr: &'a Expr,
        base: &'a Expr,
        member: Ident,
    ) -> Option<Operand<'a>> {
        if let Some(qualifier) = base.as_ident()
            && self.cx.scopes.find(qualifier.name).is_none()
            && let Some(id) = self.find_name(qualifier.name)
            && let ObjectKind::Package(package) = self.object(id).kind
        {
            self.node(base.id).object = Some(id);
            return self.qualified_name(expr, package, member);
        }
        let operand = self.value_or_type(base)?;
        self.require_usable(base, operand.ty)?;
        if let Some(target) = self.types.pointee(operand.ty) {
            self.require_usable(base, target)?;
        }
        let name = MemberName::new(member.name, self.cx.site.package);
        let selection = match self.types.lookup(operand.ty, name) {
            Lookup::Found(selection) => selection,
            Lookup::Ambiguous => bail!(self, member, "ambiguous selector {}", expr),
            Lookup::Missing => {
                let why = self.why_missing(operand.ty, member.name)?;
                bail!(self, member, "{} undefined ({why})", expr)
            }
        };
        let facts = self.found_mut();
        facts.nodes[expr.id.index()].detail = Detail::Selection(facts.selections.len() as u32);
        facts.selections.push(selection);
        if let Member::Declared(method) = selection.member {
            self.note_reference(method.func);
        }
        let ty = self.method_type(&selection);
        match (operand.mode, selection.member) {
            (Mode::Type, Member::Field { .. }) => {
                bail!(
                    self,
                    member,
                    "operand for field selector {} must be value of type {}",
                    member,
                    operand.ty
                )
            }
            (Mode::Type, _) if selection.needs_address() => bail!(
                self,
                member,
                "invalid method expression {0}.{1} (needs pointer receiver (*{0}).{1})",
                operand.ty,
                member
            ),
            (Mode::Type, _) => Some(Operand::computed(expr, self.with_receiver(operand.ty, ty)?)),
            (mode, Member::Field { .. }) if mode == Mode::Variable || selection.indirect => {
                Some(Operand::new(expr, Mode::Variable, ty))
            }
            (mode, _) => {
                if selection.needs_address() {
                    if mode != Mode::Variable {
                        bail!(
                            self,
                            member,
                            "cannot call pointer method {} on {}",
                            member,
                            operand.ty
                        );
                    }
                    self.note_address_taken(base);
                }
                Some(Operand::computed(expr, ty))
            }
        }
    }

    /// What a `_test.go` file declares is seen only by the tests of its own package.
    fn is_hidden_test_declaration(&self, id: ObjectId, package: PackageId) -> bool {
        let (owner, user) =
            (self.workspace.package(package), self.workspace.package(self.cx.site.package));
        owner.is_target
            && user.origin != Origin::BuiltIn
            && !user.name.as_str().ends_with("_test")
            && self.object(id).decl.is_some_and(|decl| self.declaration(decl).file.ast.is_test())
    }

    fn qualified_name(
        &mut self,
        expr: &'a Expr,
        package: PackageId,
        member: Ident,
    ) -> Option<Operand<'a>> {
        let Some(id) = self.member(package, member.name) else {
            let names = self.packages[package.index()].members.keys();
            let is_alike =
                |name: &&Name| name.is_exported() && differs_in_case(**name, member.name);
            match names.filter(is_alike).min() {
                Some(&alike) => bail!(self, member, "undefined: {} (but have {alike})", expr),
                None => {
                    self.report_undefined_member(expr, package, member);
                    return None;
                }
            }
        };
        if self.is_hidden_test_declaration(id, package) {
            bail!(self, member, "undefined: {} (only that package's tests declare it)", expr);
        }
        if !member.name.is_exported() {
            bail!(
                self,
                member,
                "name {} not exported by package {}",
                member,
                self.workspace.package(package).name
            );
        }
        self.node(member.id).object = Some(id);
        self.use_object(expr, id)
    }

    /// The type of a selected field, or the signature of a selected method without its receiver.
    pub fn method_type(&mut self, selection: &Selection<'a>) -> TypeId {
        match selection.member {
            Member::Field { ty, .. } => ty,
            Member::Abstract(method) => method.signature,
            Member::Declared(method) => {
                let (types, object) = (self.types, self.resolve(method.func));
                match (&object.kind, types.kind(selection.holder)) {
                    (ObjectKind::Func { type_params: params, .. }, TypeKind::Named(named)) => {
                        types.substitute(object.ty, Substitution { params, args: named.args })
                    }
                    _ => object.ty,
                }
            }
        }
    }

    /// Spec, "Method expressions": the receiver becomes the first parameter.
    fn with_receiver(&self, receiver: TypeId, method: TypeId) -> Option<TypeId> {
        let signature = self.types.signature(method)?;
        let params = self.types.list(&[&[receiver], signature.params].concat());
        Some(self.types.intern(TypeKind::Func(Signature { params, names: &[], ..signature })))
    }

    /// Why a type has no such member. `None` if it may have had one, but for an earlier error.
    #[cold]
    fn why_missing(&self, ty: TypeId, name: Name) -> Option<String> {
        let types = self.types;
        let holder = types.pointee(ty).unwrap_or(ty);
        if self.has_failed && self.has_invalid_embedding(holder) {
            return None;
        }
        if holder != ty && (types.is_interface(holder) || types.is_param(holder)) {
            let what = self.kind_name(holder);
            return Some(message!(self, "type {} is pointer to {what}, not {what}", ty));
        }
        let names = types.member_names(ty, true);
        let kind = |other: MemberName| match types.lookup(ty, other) {
            Lookup::Found(selection) if selection.method_name().is_some() => "method",
            _ => "field",
        };
        let is_hidden =
            |other: &MemberName| other.package.is_some_and(|it| it != self.cx.site.package);
        let hint = match names.into_iter().find(|other| differs_in_case(other.name, name)) {
            Some(other) if other.name == name && is_hidden(&other) => {
                return Some(format!("cannot refer to unexported {} {name}", kind(other)));
            }
            Some(other) if other.name != name => {
                let hidden = if is_hidden(&other) { "unexported " } else { "" };
                format!(", but does have {hidden}{} {}", kind(other), other.name)
            }
            _ => String::new(),
        };
        Some(message!(self, "type {} has no field or method {name}{hint}", ty))
    }

    pub(super) fn has_invalid_embedding(&self, ty: TypeId) -> bool {
        let types = self.types;
        let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(ty) = pending.pop() {
            let ty = types.pointee(ty).unwrap_or(ty);
            match types.shape(ty) {
                _ if types.is_invalid(ty) => return true,
                _ if !seen.insert(types.origin(ty)) => {}
                TypeKind::Param(_) => pending.push(types.constraint(ty)),
                TypeKind::Interface(interface) => pending.extend(interface.embedded),
                TypeKind::Union(terms) => pending.extend(terms.iter().map(|term| term.ty)),
                TypeKind::Struct(fields) => {
                    pending
                        .extend(fields.iter().filter(|field| field.embedded).map(|field| field.ty));
                }
                _ => {}
            }
        }
        false
    }
}

/// True for equal names too.
pub(super) fn differs_in_case(left: Name, right: Name) -> bool {
    left.as_str().to_lowercase() == right.as_str().to_lowercase()
}
