//! Where a value is, so that a part of it can be read or written without touching the rest.

use ir::{Builtin, Check, Cmp, Op, Span, Ty, Value, Values, Variable};
use smallvec::SmallVec;

use super::expr::point;
use super::{Body, Operand};
use crate::check::Mode;
use crate::syntax::ast::{Expr, ExprKind};
use crate::types::{Member, ObjectId, ObjectKind, TypeId, TypeKind};

#[derive(Clone)]
pub struct Place {
    pub location: Location,
    pub ty: TypeId,
}

#[derive(Clone)]
pub enum Location {
    /// An SSA value, which cannot be written.
    Value(Value),
    /// An SSA variable, or a field of a field ... of one.
    Variable {
        variable: Variable,
        name: Span,
        fields: SmallVec<[u32; 4]>,
    },
    Memory(Value),
    /// Memory, at the address that an SSA variable holds.
    Indirect(Variable),
    Entry {
        map: Operand,
        key: Value,
    },
}

impl Body<'_, '_> {
    /// Makes the checks on the way to the place, but does not read it.
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        let is_early = self.early.contains_key(&expr.id);
        let structural = if is_early { None } else { self.place_by_form(expr) };
        structural.unwrap_or_else(|| {
            let operand = self.expr(expr);
            self.place_of(operand)
        })
    }

    /// The place of a variable, field, element or indirection.
    pub(super) fn place_by_form(&mut self, expr: &Expr) -> Option<Place> {
        if self.facts.constant(expr.id).is_some() {
            return None;
        }
        let outer = self.builder.pos;
        let place = match &expr.kind {
            ExprKind::Paren(inner) => self.place(inner),
            ExprKind::Name(_) => self.variable_place(expr)?,
            ExprKind::Selector { base, .. } => match self.facts.selection(expr.id) {
                None => self.variable_place(expr)?,
                Some(_) if self.pinned_addresses.contains_key(&expr.id) => {
                    let location = Location::Memory(self.pinned_addresses.remove(&expr.id)?);
                    Place { location, ty: self.type_of(expr) }
                }
                Some(selection) => {
                    let Member::Field { index, .. } = selection.member else { return None };
                    let base = self.place(base);
                    self.at(expr.span, point(expr));
                    let holder = self.follow(base, selection.path);
                    self.follow(holder, &[index])
                }
            },
            ExprKind::Index { base, indices } if self.facts.type_args(expr.id).is_none() => {
                self.at(expr.span, point(expr));
                self.index(base, &indices[0])
            }
            ExprKind::Star(pointer) => {
                let pointer = self.expr(pointer);
                self.at(expr.span, point(expr));
                self.dereference(pointer)
            }
            _ => return None,
        };
        self.builder.pos = outer;
        Some(place)
    }

    fn variable_place(&mut self, expr: &Expr) -> Option<Place> {
        let object = self.facts.object(expr.id)?;
        match self.unit.checker.object(object).kind {
            ObjectKind::Local(_) => Some(self.local_place(self.locals[&object])),
            ObjectKind::Global => {
                self.at(expr.span, point(expr));
                Some(self.global_place(object))
            }
            _ => None,
        }
    }

    pub(super) fn global_place(&mut self, variable: ObjectId) -> Place {
        let global = self.unit.global(variable);
        let address = self.emit(Op::Global(global), Ty::Ptr, &[]);
        Place { location: Location::Memory(address), ty: self.type_of_object(variable) }
    }

    pub fn place_of(&mut self, operand: Operand) -> Place {
        let location = match self.unit.value_ty(operand.ty) {
            Some(_) => Location::Value(operand.value),
            None => Location::Memory(operand.value),
        };
        Place { location, ty: operand.ty }
    }

    pub(super) fn dereference(&mut self, pointer: Operand) -> Place {
        self.check(Check::Nil, &[pointer.value]);
        Place { location: Location::Memory(pointer.value), ty: self.element_type(pointer.ty) }
    }

    /// What the place points to, if it holds a pointer, and otherwise the place itself.
    pub(super) fn through_pointer(&mut self, place: Place) -> Place {
        if self.types.pointee(place.ty).is_none() {
            return place;
        }
        let pointer = self.read(place);
        self.dereference(pointer)
    }

    /// Selects each of these fields in turn, following pointers on the way.
    pub(super) fn follow(&mut self, mut place: Place, fields: &[u32]) -> Place {
        for &field in fields {
            let holder = self.through_pointer(place);
            let ty = self.field_type(holder.ty, field);
            let location = match holder.location {
                Location::Value(value) => Location::Value(self.extract(value, field)),
                Location::Variable { variable, name, mut fields } => {
                    fields.push(field);
                    Location::Variable { variable, name, fields }
                }
                Location::Memory(_) | Location::Indirect(_) | Location::Entry { .. } => {
                    let (holder_type, address) = (holder.ty, self.address(holder));
                    Location::Memory(self.field_address(holder_type, address, field))
                }
            };
            place = Place { location, ty };
        }
        place
    }

    fn index(&mut self, base: &Expr, index: &Expr) -> Place {
        let ty = self.type_of(base);
        if let TypeKind::Map { key, value } = self.shape(ty) {
            let (map, key) = (self.expr(base), self.expr_as(index, key).value);
            return Place { location: Location::Entry { map, key }, ty: value };
        }
        let sequence = self.sequence(base);
        let index = self.index_value(index);
        self.check(Check::Bounds, &[index, sequence.len]);
        let first = self.first_element(&sequence);
        let address = self.element_address(sequence.element, first, index);
        Place { location: Location::Memory(address), ty: sequence.element }
    }

    /// The address of the place. That of a map's entry or of an SSA value is only for reading.
    pub(super) fn address(&mut self, place: Place) -> Value {
        match place.location {
            Location::Memory(address) => address,
            Location::Indirect(address) => self.read_variable(address),
            Location::Entry { map, key } => self.look_up(map, key).0,
            Location::Value(_) | Location::Variable { .. } => {
                let operand = self.read(place);
                self.spill(operand)
            }
        }
    }

    /// The address of the key's value, or of a zero, and whether the map has the key.
    pub(super) fn look_up(&mut self, map: Operand, key: Value) -> (Value, Value) {
        let found = self.builtin(Builtin::MapFind, map.ty, Ty::Ptr, &[map.value, key]);
        let nil = self.nil();
        let is_present = self.compare(Cmp::Ne, found, nil);
        (self.or_zero(is_present, found, self.entry_types(map.ty).1), is_present)
    }

    pub(super) fn insert(&mut self, map: Operand, key: Value) -> Value {
        self.builtin(Builtin::MapInsert, map.ty, Ty::Ptr, &[map.value, key])
    }

    pub(super) fn read(&mut self, place: Place) -> Operand {
        let ty = place.ty;
        let value = match place.location {
            Location::Value(value) => value,
            Location::Variable { variable, fields, .. } => {
                let whole = self.read_variable(variable);
                fields.iter().fold(whole, |value, &field| self.extract(value, field))
            }
            Location::Memory(_) | Location::Indirect(_) | Location::Entry { .. } => {
                let address = self.address(place);
                return self.load(address, ty);
            }
        };
        Operand { value, ty }
    }

    pub(super) fn write(&mut self, place: Place, operand: Operand) {
        let operand = self.assignable(operand, place.ty);
        match place.location {
            Location::Variable { variable, name, fields } => {
                let mut value = operand.value;
                if !fields.is_empty() {
                    let whole = self.read_variable(variable);
                    value = self.with_field(whole, &fields, value);
                }
                self.builder.name(value, name);
                self.write_variable(variable, value);
            }
            Location::Entry { map, key } => {
                // The value may lie in the map, which is about to change.
                let operand = self.own(operand);
                let address = self.insert(map, key);
                self.store(address, operand);
            }
            Location::Memory(_) | Location::Indirect(_) => {
                let address = self.address(place);
                self.store(address, operand);
            }
            Location::Value(_) => unreachable!("the checker saw no assignment to this variable"),
        }
    }

    /// A struct like `whole`, but with `new` at the end of a path of fields.
    pub(super) fn with_field(&mut self, whole: Value, fields: &[u32], new: Value) -> Value {
        let [changed, rest @ ..] = fields else { return new };
        let ty = self.ty_of(whole);
        let count = self.unit.program.types.parts(ty).len() as u32;
        let parts = (0..count).map(|field| match field == *changed {
            true if rest.is_empty() => new,
            true => {
                let old = self.extract(whole, field);
                self.with_field(old, rest, new)
            }
            false => self.extract(whole, field),
        });
        let parts: Values = parts.collect();
        self.emit(Op::Pack, ty, &parts)
    }

    pub(super) fn is_nil(&self, expr: &Expr) -> bool {
        self.facts.mode(expr.without_parens().id) == Mode::Nil
    }
}
