//! `//go:linkname`, which gives a declaration the symbol of another.
//!
//! A declaration without a body or a value stands for the one that has its symbol and has those.
//! What libraries take from Go's runtime in this way is in the built-in `internal/philink`.

use ir::{Op, Ty, Value, Values};
use rustc_hash::FxHashMap;

use super::Unit;
use super::body::{Body, Call, Callee, Operand};
use super::functions::{Code, Instance, symbol_prefix};
use crate::diagnostic::Diagnostic;
use crate::load::Origin;
use crate::syntax::ast::{DeclKind, Name};
use crate::types::{Member, MemberName, ObjectId, ObjectKind, TypeId};

/// The declarations that take each symbol by a `//go:linkname`.
pub type Claims<'a> = FxHashMap<&'a str, Vec<ObjectId>>;

impl<'a> Unit<'a> {
    /// The function that gives its code to one with no body, if their signatures can be joined.
    pub fn linked_function(&mut self, func: ObjectId) -> Option<Instance<'a>> {
        let is_plain =
            |kind: &ObjectKind<'_>| matches!(kind, ObjectKind::Func { type_params: [], .. });
        let twin =
            self.definition_of(func).filter(|&twin| is_plain(&self.checker.resolve(twin).kind))?;
        let [ours, theirs] = [func, twin].map(|func| {
            let signature = self.signature_of(Instance { func, args: &[] });
            [signature.params, signature.results].map(|list| {
                // Libraries spell a pointer as a `uintptr`, and a slice as a struct.
                let scalars = list.iter().flat_map(|&ty| scalars(&self.program.types, ty));
                Vec::from_iter(scalars.map(|ty| if is_word(ty) { Ty::Ptr } else { ty }))
            })
        });
        // Some declare a result that there is not, and never look at it.
        let results_agree = ours[1] == theirs[1] || theirs[1].is_empty();
        (ours[0] == theirs[0] && results_agree).then_some(Instance { func: twin, args: &[] })
    }

    /// What a function needs that has no body and cannot be linked, if it tries to be.
    pub fn missing_link(&mut self, func: ObjectId) -> Option<String> {
        let target = self.link_target(func)?;
        Some(match self.definition_of(func) {
            Some(_) => format!("a //go:linkname to {target} with another signature"),
            None => format!("a //go:linkname to {target}, a private part of Go"),
        })
    }

    /// The variable that `//go:linkname` makes this one another name for.
    pub fn linked_variable(&mut self, variable: ObjectId) -> Option<ObjectId> {
        let target = self.link_target(variable).filter(|_| !self.is_definition(variable))?;
        let twin = self.definition_of(variable);
        let twin =
            twin.filter(|&twin| matches!(self.checker.object(twin).kind, ObjectKind::Global));
        let object = self.checker.object(variable);
        if twin.is_none() && self.is_of_users(variable) && target.starts_with("runtime.") {
            let message =
                format!("{} is linked to {target}, which phiscope's runtime lacks", object.name);
            self.errors.push(Diagnostic::error(object.span, message));
        }
        twin
    }

    fn definition_of(&mut self, object: ObjectId) -> Option<ObjectId> {
        let own = self.checker.object(object);
        let own =
            format!("{}.{}", symbol_prefix(&self.workspace.package(own.package?).path), own.name);
        let symbol = self.link_target(object).unwrap_or(&own);
        let claimant = self.claimant(symbol);
        // Our private names mean other things than Go's do.
        let is_open = |unit: &Self, twin| {
            let declaration = unit.declaration_of(twin);
            unit.workspace.package(declaration.package).origin != Origin::BuiltIn
                || unit.checker.object(twin).name.is_exported()
                || !unit.is_of_users(object)
        };
        claimant.or_else(|| {
            self.declared_as(symbol).filter(|&it| is_open(self, it) && self.is_definition(it))
        })
    }

    /// The definition that takes a symbol by a `//go:linkname`.
    pub(super) fn claimant(&mut self, symbol: &str) -> Option<ObjectId> {
        let claimants = self.claims().get(symbol).cloned().unwrap_or_default();
        claimants.into_iter().find(|&it| self.is_definition(it))
    }

    /// What `path.name`, `path.T.m` or `path.(*T).m` names.
    fn declared_as(&mut self, symbol: &str) -> Option<ObjectId> {
        let last = symbol.rfind('/').unwrap_or(0);
        let (path, member) = symbol.split_at(last + symbol[last..].find('.')?);
        let package = self.workspace.find(&path.replace("%2e", "."))?;
        let Some((receiver, method)) = member[1..].split_once('.') else {
            return self.checker.lookup(package, &member[1..]);
        };
        let receiver = self.checker.lookup(package, receiver.trim_matches(['(', '*', ')']))?;
        let receiver = self.types.pointer(self.checker.object(receiver).ty);
        match self.types.find_method(receiver, MemberName::new(Name::new(method), package))?.member
        {
            Member::Declared(method) => Some(method.func),
            _ => None,
        }
    }

    fn claims(&mut self) -> &Claims<'a> {
        let workspace = self.workspace;
        self.functions.claims.get_or_insert_with(|| {
            let mut claims = Claims::default();
            for id in workspace.ids() {
                for link in workspace.package(id).files.iter().flat_map(|it| &it.ast.linknames) {
                    if let Some(target) = &link.target {
                        claims
                            .entry(target)
                            .or_default()
                            .extend(self.checker.member(id, link.local));
                    }
                }
            }
            claims
        })
    }

    fn link_target(&self, object: ObjectId) -> Option<&'a str> {
        let object = self.checker.object(object);
        let is_method = matches!(object.kind, ObjectKind::Func { receiver: Some(_), .. });
        let files = &self.workspace.package(object.package.filter(|_| !is_method)?).files;
        let mut links = files.iter().flat_map(|file| &file.ast.linknames);
        links.find(|link| link.local == object.name)?.target.as_deref()
    }

    fn is_definition(&self, object: ObjectId) -> bool {
        let declaration = self.declaration_of(object);
        let is_built_in = self.workspace.package(declaration.package).origin == Origin::BuiltIn;
        match &declaration.ast.kind {
            DeclKind::Func(func) => {
                let has = |directive| declaration.ast.directive(directive).is_some();
                func.body.is_some() || has("phiscope:runtime") || has("phiscope:intrinsic")
            }
            DeclKind::Var(var) => {
                var.values.is_some() || is_built_in || self.link_target(object).is_none()
            }
            _ => false,
        }
    }

    fn is_of_users(&self, object: ObjectId) -> bool {
        !self.workspace.package(self.declaration_of(object).package).is_standard()
    }
}

impl<'a> Body<'_, 'a> {
    /// The body of a function that only calls its twin, whose signature is spelled otherwise.
    pub(super) fn forward_to(&mut self, twin: Instance<'a>, params: &[TypeId], results: &[TypeId]) {
        self.at(ir::Span::NONE, 0);
        let (args, header) = (self.parameters(params), self.unit.header(twin));
        let callee: Code = self.unit.code(twin);
        let args = self.respelled(&args, &header.params());
        let call = Call {
            callee: Callee::Code(callee),
            args: args.into(),
            results: header.signature.results,
        };
        let outputs = self.outputs();
        let mut returned = self.make_call(&call, Some(&outputs));
        returned.retain(|result| self.unit.value_ty(result.ty).is_some());
        let results =
            Vec::from_iter(results.iter().copied().filter(|&ty| self.unit.value_ty(ty).is_some()));
        let values: Values =
            self.respelled(&returned, &results).iter().map(|it| it.value).collect();
        self.terminate(Op::Return, &values, &[]);
    }

    /// The same scalars, grouped into values of other types.
    fn respelled(&mut self, operands: &[Operand], types: &[TypeId]) -> Vec<Operand> {
        let mut scalars = Vec::new();
        operands.iter().for_each(|operand| self.take_apart(operand.value, &mut scalars));
        let mut scalars = scalars.into_iter();
        let operand = |&ty: &TypeId| {
            let held = self.unit.operand_ty(ty);
            Operand { value: self.put_together(held, &mut scalars), ty }
        };
        types.iter().map(operand).collect()
    }

    fn take_apart(&mut self, value: Value, scalars: &mut Vec<Value>) {
        let ty = self.ty_of(value);
        if !ty.is_composite() {
            return scalars.push(value);
        }
        for index in 0..self.unit.program.types.parts(ty).len() as u32 {
            let part = self.extract(value, index);
            self.take_apart(part, scalars);
        }
    }

    fn put_together(&mut self, ty: Ty, scalars: &mut impl Iterator<Item = Value>) -> Value {
        if !ty.is_composite() {
            return match scalars.next() {
                Some(scalar) => self.cast(scalar, ty),
                None => self.emit(Op::Const(0), ty, &[]),
            };
        }
        let parts = self.unit.program.types.parts(ty);
        let parts: Values =
            parts.iter().map(|&(_, part)| self.put_together(part, scalars)).collect();
        self.emit(Op::Pack, ty, &parts)
    }
}

fn scalars(types: &ir::Types, ty: Ty) -> Vec<Ty> {
    match ty.is_composite() {
        true => types.parts(ty).iter().flat_map(|&(_, part)| scalars(types, part)).collect(),
        false => vec![ty],
    }
}

fn is_word(ty: Ty) -> bool {
    [Ty::Ptr, Ty::INT, Ty::UINT].contains(&ty)
}
