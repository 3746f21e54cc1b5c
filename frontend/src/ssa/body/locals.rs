//! Where local variables live.
//!
//! A variable is an SSA value unless it is too large, has its address taken, or may change after a
//! closure has captured it. One whose address could outlive the call goes on the heap, and escape
//! analysis may bring it back.

use ir::{Span, Value, Variable};

use super::place::{Location, Place};
use super::{Body, Operand};
use crate::syntax::ast::Expr;
use crate::types::{self, ObjectId, ObjectKind, TypeId};

#[derive(Clone, Copy)]
pub struct Local {
    pub storage: Storage,
    pub ty: TypeId,
    pub name: Span,
}

#[derive(Clone, Copy)]
pub enum Storage {
    /// It is never reassigned.
    Fixed(Value),
    Variable(Variable),
    Memory(Value),
    /// In memory, at an address that changes: each iteration of a loop has its own.
    Renewed(Variable),
}

/// What a new variable needs.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub reassigned: bool,
    pub memory: bool,
    pub heap: bool,
}

impl Body<'_, '_> {
    pub(super) fn usage(&self, variable: ObjectId) -> types::Local {
        match self.unit.checker.object(variable).kind {
            ObjectKind::Local(usage) => usage,
            _ => types::Local { reassigned: true, ..types::Local::default() },
        }
    }

    pub(super) fn type_of_object(&self, object: ObjectId) -> TypeId {
        self.concrete(self.unit.checker.object(object).ty)
    }

    pub(super) fn needs(&mut self, usage: types::Local, ty: TypeId) -> Needs {
        let is_large = self.unit.value_ty(ty).is_none();
        let heap =
            usage.address_taken || usage.is_shared() || usage.captured_at.is_some() && is_large;
        Needs { reassigned: usage.reassigned, memory: heap || is_large, heap }
    }

    /// Declares a variable, which starts as `initial` or else as zero. The operand is owned.
    pub(super) fn declare(&mut self, variable: ObjectId, initial: Option<Operand>) {
        let object = self.unit.checker.object(variable);
        let name = if object.name.is_blank() { Span::NONE } else { object.span };
        let ty = self.type_of_object(variable);
        let needs = self.needs(self.usage(variable), ty);
        let initial = initial.map(|operand| self.assignable(operand, ty));
        let local = self.new_local(ty, name, needs, initial);
        self.locals.insert(variable, local);
    }

    /// `variable := expr`. A variable in memory is built where it will stay.
    pub(super) fn declare_from(&mut self, variable: ObjectId, expr: &Expr) {
        let ty = self.type_of_object(variable);
        self.evaluate_early(expr);
        if self.unit.value_ty(ty).is_none() && self.needs(self.usage(variable), ty).heap {
            self.declare(variable, None);
            let address = self.address(self.local_place(self.locals[&variable]));
            return self.initialize(address, ty, expr);
        }
        let initial = self.owned_as(expr, ty);
        self.declare(variable, Some(initial));
    }

    pub(super) fn new_local(
        &mut self,
        ty: TypeId,
        name: Span,
        needs: Needs,
        initial: Option<Operand>,
    ) -> Local {
        let storage = if needs.memory {
            let outer = self.builder.pos;
            if name != Span::NONE {
                self.at(name, name.lo);
            }
            let address = match initial {
                Some(owned) if !needs.heap && self.unit.value_ty(ty).is_none() => owned.value,
                _ => {
                    let address = if needs.heap {
                        self.allocate(ty)
                    } else {
                        self.temporary(ty, initial.is_none())
                    };
                    initial.inspect(|&operand| self.store(address, operand));
                    address
                }
            };
            self.builder.name(address, name);
            self.builder.pos = outer;
            Storage::Memory(address)
        } else {
            let value = initial.unwrap_or_else(|| self.zero(ty)).value;
            self.builder.name(value, name);
            match needs.reassigned {
                true => Storage::Variable(self.new_variable(value, name)),
                false => Storage::Fixed(value),
            }
        };
        Local { storage, ty, name }
    }

    pub(super) fn new_variable(&mut self, initial: Value, name: Span) -> Variable {
        let position = ir::Position { span: name, point: name.lo, inlined: None };
        let pos =
            if name == Span::NONE { self.builder.pos } else { self.builder.add_position(position) };
        let variable = self.state.variables.declare(self.ty_of(initial), name, pos);
        self.write_variable(variable, initial);
        variable
    }

    pub(super) fn read_variable(&mut self, variable: Variable) -> Value {
        self.current_block();
        self.state.variables.read(&mut self.builder, variable)
    }

    pub(super) fn write_variable(&mut self, variable: Variable, value: Value) {
        let block = self.current_block();
        self.state.variables.write(variable, block, value);
    }

    pub(super) fn local_place(&self, local: Local) -> Place {
        let location = match local.storage {
            Storage::Fixed(value) => Location::Value(value),
            Storage::Variable(variable) => {
                Location::Variable { variable, name: local.name, fields: Default::default() }
            }
            Storage::Memory(address) => Location::Memory(address),
            Storage::Renewed(address) => Location::Indirect(address),
        };
        Place { location, ty: local.ty }
    }

    /// Prepares a variable of a `for` statement to be [renewed](Self::renew), and says whether
    /// anything could tell its copies apart.
    pub(super) fn make_renewable(&mut self, variable: ObjectId) -> bool {
        let local = self.locals[&variable];
        let Storage::Memory(address) = local.storage else { return false };
        let is_shared = self.needs(self.usage(variable), local.ty).heap;
        if is_shared {
            let storage = Storage::Renewed(self.new_variable(address, local.name));
            self.locals.insert(variable, Local { storage, ..local });
        }
        is_shared
    }

    /// Spec, "For statements with for clause": the next iteration's variable starts as a copy.
    pub(super) fn renew(&mut self, variable: ObjectId) {
        let Local { storage: Storage::Renewed(address), ty, name } = self.locals[&variable] else {
            return;
        };
        let old = self.read_variable(address);
        let (value, new) = (self.load(old, ty), self.allocate(ty));
        self.builder.name(new, name);
        self.store(new, value);
        self.write_variable(address, new);
    }
}
