//! Gives package-level objects their types on first use, and finds the cycles among them.
//! Constants and variables are declared here too.

use super::Checker;
use super::operand::Operand;
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{ConstDecl, Decl, DeclKind, Expr, VarDecl};
use crate::types::{Class, DeclId, Object, ObjectId, ObjectKind, TypeId};

/// A declaration that waits for another takes about as much stack as this many expressions.
const DEPTH_OF_DECLARATION: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Waiting,
    Resolving,
    Done,
}

impl<'a> Checker<'a> {
    /// An object with its type, and with its value if it is a constant.
    pub fn resolve(&mut self, id: ObjectId) -> &Object<'a> {
        match self.progress[id.index()] {
            Progress::Done => {}
            Progress::Waiting => self.resolve_now(id),
            // A defined type has its identity before its definition, so it may mention itself.
            Progress::Resolving if self.object(id).ty != TypeId::INVALID => {}
            Progress::Resolving => self.report_cycle_through(id),
        }
        self.object(id)
    }

    #[inline(never)]
    fn resolve_now(&mut self, id: ObjectId) {
        let decl = self.object(id).decl.expect("only package-level objects wait");
        let declaration = self.declaration(decl);
        let index = id.index() - declaration.first_object.index();

        let kind = &declaration.ast.kind;
        if let DeclKind::Type(ty) = kind
            && !ty.is_alias
            && self.cx.in_alias
        {
            // `type A = *B; type B struct{ a A }` is valid, but only if `A` is finished first.
            self.within(decl, |checker| checker.introduce_type(id, ty));
            return self.after_aliases.push(id);
        }
        let waiting_before = self.after_aliases.len();
        self.while_resolving(id, |checker| {
            checker.within(decl, |checker| {
                match kind {
                    DeclKind::Const(constant) => {
                        checker.define_constant(id, constant, index);
                        checker.keep_references(id);
                    }
                    DeclKind::Var(var) => checker.resolve_global(decl, var, index),
                    DeclKind::Type(ty) => checker.define_type(id, ty),
                    DeclKind::Func(func) => checker.resolve_function(id, func),
                }
                let node = checker.node(super::declared_names(declaration.ast)[index].id);
                (node.object, node.declares) = (Some(id), true);
            });
        });
        if !self.cx.in_alias {
            self.define_types_after_aliases(waiting_before);
        }
    }

    pub(super) fn define_types_after_aliases(&mut self, first: usize) {
        for id in self.after_aliases.split_off(first) {
            self.resolve(id);
        }
    }

    pub(super) fn while_resolving(&mut self, id: ObjectId, work: impl FnOnce(&mut Self)) {
        self.progress[id.index()] = Progress::Resolving;
        self.resolving.push(id);
        self.depth += DEPTH_OF_DECLARATION;
        work(self);
        self.depth -= DEPTH_OF_DECLARATION;
        self.resolving.pop();
        self.progress[id.index()] = Progress::Done;
    }

    /// Reports that `id` was needed in order to resolve `id`.
    pub(super) fn report_cycle_through(&mut self, id: ObjectId) {
        let start = self.resolving.iter().rposition(|&other| other == id).unwrap_or(0);
        let cycle = self.resolving[start..].to_vec();
        self.report_object_cycle(cycle);
    }

    /// Blames the object that comes first in the source. Each refers to the next.
    pub(super) fn report_object_cycle(&mut self, mut cycle: Vec<ObjectId>) {
        let position = |&index: &usize| self.object(cycle[index]).span.lo;
        let Some(first) = (0..cycle.len()).min_by_key(position) else { return };
        cycle.rotate_left(first);
        self.report_cycle_from_first(&cycle);
    }

    pub(super) fn report_cycle_from_first(&mut self, cycle: &[ObjectId]) {
        let is_type = |&id: &ObjectId| matches!(self.object(id).kind, ObjectKind::Type(_));
        let name = self.object(cycle[0]).name;
        let message = match (is_type(&cycle[0]), cycle.iter().any(is_type), cycle.len()) {
            (true, _, 1) => format!("invalid recursive type: {name} refers to itself"),
            (true, _, _) => format!("invalid recursive type {name}"),
            (false, true, _) => format!("invalid cycle in declaration of {name}"),
            (false, false, 1) => format!("initialization cycle: {name} refers to itself"),
            (false, false, _) => format!("initialization cycle for {name}"),
        };
        let mut error = Diagnostic::error(self.object(cycle[0]).span, message);
        const MOST_LINKS_SHOWN: usize = 20;
        for (index, &id) in cycle.iter().enumerate().take(MOST_LINKS_SHOWN) {
            let (from, to) = (self.object(id), self.object(cycle[(index + 1) % cycle.len()]));
            if cycle.len() > 1 {
                error = error.note(from.span, format!("{} refers to {}", from.name, to.name));
            }
        }
        self.report(error);
    }

    /// Files what has been referred to since the last call under `id`.
    pub(super) fn keep_references(&mut self, id: ObjectId) {
        let mut references = std::mem::take(&mut self.cx.references);
        references.sort_unstable();
        references.dedup();
        if !references.is_empty() {
            self.references.insert(id, references);
        }
    }

    fn define_constant(&mut self, id: ObjectId, decl: &'a ConstDecl, index: usize) {
        let outer_iota = self.cx.iota.replace(decl.iota);
        let errors_before = self.errors.len();
        if let Some((ty, value)) = self.constant_value(decl, index) {
            let object = self.object_mut(id);
            (object.ty, object.kind) = (ty, ObjectKind::Const(Some(value)));
        }
        if decl.inherited {
            // The expression stands on an earlier line, where it may well be right.
            let name = decl.names[index].span;
            let inherited = decl.ty.iter().chain(&decl.values).map(|expr| expr.span);
            let Some(inherited) = inherited.reduce(|first, last| first.to(last)) else { return };
            let errors = self.errors[errors_before..].iter_mut();
            errors
                .filter(|error| inherited.contains(error.span))
                .for_each(|error| error.span = name);
        }
        self.cx.iota = outer_iota;
    }

    fn constant_value(&mut self, decl: &'a ConstDecl, index: usize) -> Option<(TypeId, Constant)> {
        if let Some(extra) = decl.values.get(decl.names.len()).filter(|_| index == 0) {
            report!(self, extra, "extra init expr {}", extra);
        }
        let ty = decl.ty.as_ref().map(|expr| (expr, self.type_expr(expr)));
        let Some(expr) = decl.values.get(index) else {
            if index == decl.values.len() {
                report!(self, decl.names[index], "missing init expr for {}", decl.names[index]);
            }
            return None;
        };
        if let Some((written, ty)) = ty.filter(|&(_, ty)| !self.types.is(ty, Class::CONSTANT)) {
            self.require_usable(written, ty)?;
            bail!(self, written, "invalid constant type {}", ty);
        }
        let mut operand = self.value(expr)?;
        if operand.value.is_none() {
            bail!(self, operand, "{} is not constant", operand);
        }
        if let Some((_, ty)) = ty {
            self.assign_to(&mut operand, ty, &"constant declaration")?;
        }
        Some((ty.map_or(operand.ty, |(_, ty)| ty), operand.value?))
    }

    /// The initializer is looked at only if the type comes from it.
    fn resolve_global(&mut self, decl: DeclId, var: &'a VarDecl, index: usize) {
        match &var.ty {
            Some(ty) => {
                let id = self.declaration(decl).object(index);
                self.object_mut(id).ty = self.variable_type(ty);
            }
            None => self.check_initializer(decl, var, index),
        }
    }

    pub(super) fn check_typed_initializers(&mut self, decl: DeclId, var: &'a VarDecl) {
        let (Some(_), Some(values)) = (&var.ty, &var.values) else { return };
        let count = if values.get().len() == var.names.len() { var.names.len() } else { 1 };
        for index in 0..count {
            self.within(decl, |checker| checker.check_initializer(decl, var, index));
        }
    }

    /// Checks the value of one variable, or of them all if they share one.
    fn check_initializer(&mut self, decl: DeclId, var: &'a VarDecl, index: usize) {
        let Some(parsed) = var.values.as_ref().map(|values| values.parsed()) else { return };
        if !parsed.errors.is_empty() {
            return parsed.errors.iter().for_each(|error| self.report(error.clone()));
        }
        self.reserve_nodes(parsed.node_count);
        let (names, values) = match parsed.node.len() == var.names.len() {
            true => (index..index + 1, &parsed.node[index..=index]),
            false => (0..var.names.len(), &parsed.node[..]),
        };
        let declaration = self.declaration(decl);
        let own = declaration.object(index);
        let ty = var.ty.as_ref().map(|_| self.object(own).ty);
        let operands = self.values_for(names.len(), values, var.names[names.start].span);
        let references = self.cx.references.clone();
        for (index, operand) in names.zip(operands) {
            let id = declaration.object(index);
            self.object_mut(id).ty = self.initialize(ty, operand).or(ty).unwrap_or(TypeId::INVALID);
            self.progress[id.index()] = Progress::Done;
            let node = self.node(var.names[index].id);
            (node.object, node.declares) = (Some(id), true);
            self.cx.references.clone_from(&references);
            self.keep_references(id);
        }
    }

    /// The type of a variable that starts with this value.
    fn initialize(&mut self, ty: Option<TypeId>, operand: Option<Operand<'a>>) -> Option<TypeId> {
        let context = &"variable declaration";
        match ty {
            Some(ty) => self.assign_to(&mut operand?, ty, context).map(|()| ty),
            None => self.give_default_type(&mut operand?, context),
        }
    }

    /// A declaration in a block.
    pub(super) fn local_declaration(&mut self, decl: &'a Decl) {
        match &decl.kind {
            DeclKind::Const(constant) => {
                let define = |(index, &name)| {
                    let id = self.new_inner(name, TypeId::INVALID, ObjectKind::Const(None));
                    self.define_constant(id, constant, index);
                    (name, id)
                };
                for (name, id) in constant.names.iter().enumerate().map(define).collect::<Vec<_>>()
                {
                    self.bring_into_scope(name, id);
                }
            }
            DeclKind::Var(var) => self.local_variables(var),
            DeclKind::Type(ty) => {
                let id = self.new_inner(ty.name, TypeId::INVALID, ObjectKind::Type(None));
                self.bring_into_scope(ty.name, id);
                self.while_resolving(id, |checker| checker.define_type(id, ty));
            }
            DeclKind::Func(_) => unreachable!("the parser admits functions only at the top level"),
        }
    }

    fn local_variables(&mut self, var: &'a VarDecl) {
        let ty = var.ty.as_ref().map(|ty| self.variable_type(ty));
        let Some(values): Option<&[Expr]> = var.values.as_ref().map(|values| &values.get()[..])
        else {
            return var.names.iter().for_each(|&name| _ = self.declare_variable(name, ty));
        };
        let operands = self.values_for(var.names.len(), values, var.names[0].span);
        for (&name, operand) in var.names.iter().zip(operands) {
            let initialized = self.initialize(ty, operand);
            let id = self.declare_variable(name, initialized);
            self.object_mut(id).ty = initialized.or(ty).unwrap_or(TypeId::INVALID);
        }
    }
}
