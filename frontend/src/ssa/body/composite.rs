//! Spec, "Composite literals".

use ir::{Builtin, Op, Ty, Value, Values};

use super::order::SHORT_LITERAL;
use super::{Body, Operand};
use crate::syntax::ast::{Element, Expr, ExprKind};
use crate::types::{TypeId, TypeKind};

/// So many static elements are quicker to copy than to store one by one.
const SHORTEST_TABLE: usize = 9;

/// A field or element of a literal.
pub struct Part<'e> {
    pub index: u64,
    pub ty: TypeId,
    pub value: &'e Expr,
    /// It is a field called `_`, whose value is dropped.
    pub is_blank: bool,
}

impl Body<'_, '_> {
    /// The type that the braces build, and whether they stand for `&T{...}`.
    pub(super) fn literal_type(&self, literal: &Expr) -> (TypeId, bool) {
        let ty = self.type_of(literal);
        match self.shape(ty) {
            TypeKind::Pointer(target) => (target, true),
            _ => (ty, false),
        }
    }

    /// The parts of a struct, array or slice, as they were written.
    pub(super) fn parts<'e>(&self, ty: TypeId, elements: &'e [Element]) -> Vec<Part<'e>> {
        let (shape, element_type, mut next) = (self.shape(ty), self.element_type(ty), 0);
        let part = |Element { key, value }: &'e Element| {
            let keyed = key.as_ref().and_then(|key| match shape {
                TypeKind::Struct(_) => self.facts.field_index(key.id).map(|index| index as u64),
                _ => self.facts.constant(key.id)?.to_i128().map(|index| index as u64),
            });
            let index = keyed.unwrap_or(next);
            next = index + 1;
            let field = if let TypeKind::Struct(fields) = shape {
                fields.get(index as usize)
            } else {
                None
            };
            let is_blank = field.is_some_and(|field| field.name.name.is_blank());
            Part { index, ty: field.map_or(element_type, |field| field.ty), value, is_blank }
        };
        elements.iter().map(part).collect()
    }

    /// The array behind a slice literal, and its length.
    pub(super) fn backing_array(&self, slice: TypeId, elements: &[Element]) -> (TypeId, u64) {
        let len = self.parts(slice, elements).iter().map(|part| part.index + 1).max().unwrap_or(0);
        (self.unit.array_of(self.element_type(slice), len), len)
    }

    pub(super) fn composite(&mut self, literal: &Expr, elements: &[Element]) -> Value {
        match self.literal_type(literal) {
            (ty, true) => self.new_filled(ty, elements),
            (ty, false) => self.literal_value(ty, elements),
        }
    }

    /// `&literal`
    pub(super) fn new_literal(&mut self, literal: &Expr, ty: TypeId) -> Value {
        match &literal.kind {
            ExprKind::Composite { elements, .. } if !self.early.contains_key(&literal.id) => {
                self.new_filled(ty, elements)
            }
            _ => {
                let operand = self.expr(literal);
                self.copy_to_heap(operand)
            }
        }
    }

    fn new_filled(&mut self, ty: TypeId, elements: &[Element]) -> Value {
        if self.runs_once() && self.are_static(ty, elements) {
            return self.static_copy(ty, elements, false);
        }
        let address = self.allocate(ty);
        self.fill(address, ty, elements);
        address
    }

    fn literal_value(&mut self, ty: TypeId, elements: &[Element]) -> Value {
        match (self.shape(ty), self.unit.value_ty(ty)) {
            (TypeKind::Map { .. }, _) => self.map_literal(ty, elements),
            (TypeKind::Slice(_), _) => {
                let (array, len) = self.backing_array(ty, elements);
                let data = self.new_filled(array, elements);
                self.whole_slice(data, len)
            }
            (TypeKind::Struct(fields), Some(tuple)) => {
                let mut values = vec![None; fields.len()];
                for part in self.parts(ty, elements) {
                    if self.runs_once() {
                        self.evaluate_element_early(part.value);
                    }
                    let value = self.expr_as(part.value, part.ty).value;
                    values[part.index as usize] = Some(value).filter(|_| !part.is_blank);
                }
                let values = fields.iter().zip(values);
                let values: Values = values
                    .map(|(field, value)| value.unwrap_or_else(|| self.zero(field.ty).value))
                    .collect();
                self.emit(Op::Pack, tuple, &values)
            }
            _ => {
                let address = self.temporary(ty, true);
                self.fill(address, ty, elements);
                address
            }
        }
    }

    /// Stores an expression in zeroed memory that nothing else refers to yet.
    pub(super) fn initialize(&mut self, address: Value, ty: TypeId, expr: &Expr) {
        let inner = expr.without_parens();
        if let ExprKind::Composite { elements, .. } = &inner.kind
            && matches!(self.shape(ty), TypeKind::Struct(_) | TypeKind::Array { .. })
            && !self.early.contains_key(&inner.id)
        {
            return self.fill(address, ty, elements);
        }
        let operand = self.expr_as(expr, ty);
        self.store(address, operand);
    }

    fn fill(&mut self, address: Value, ty: TypeId, elements: &[Element]) {
        let is_struct = match self.shape(ty) {
            TypeKind::Struct(_) => true,
            TypeKind::Array { .. } => false,
            _ => {
                let value = self.literal_value(ty, elements);
                return self.store(address, Operand { value, ty });
            }
        };
        let is_long = !is_struct && elements.len() > SHORT_LITERAL;
        let mut parts = self.parts(ty, elements);
        let is_table = !is_struct
            && parts.len() >= SHORTEST_TABLE
            && parts.iter().all(|it| self.is_static(it.value, it.ty));
        if is_long || is_table {
            parts = self.copy_static_parts(address, ty, parts);
        }
        let outer = self.builder.pos;
        for part in parts {
            if is_long || self.runs_once() {
                self.evaluate_element_early(part.value);
            }
            if part.is_blank {
                self.expr_as(part.value, part.ty);
                continue;
            }
            self.at(part.value.span, part.value.span.lo);
            let destination = match is_struct {
                true => self.field_address(ty, address, part.index as u32),
                false => self.nth_element(part.ty, address, part.index),
            };
            self.initialize(destination, part.ty, part.value);
        }
        self.builder.pos = outer;
    }

    fn map_literal(&mut self, ty: TypeId, elements: &[Element]) -> Value {
        let (key_type, value_type) = self.entry_types(ty);
        let count = self.int(elements.len() as u64);
        let map = Operand { value: self.builtin(Builtin::MakeMap, ty, Ty::Ptr, &[count]), ty };
        let entries = elements.iter().filter_map(|it| Some([it.key.as_ref()?, &it.value]));
        // As under Go, the entries that are known now go in first.
        let (mut entries, dynamic): (Vec<[&Expr; 2]>, Vec<_>) =
            entries.partition(|[key, value]| {
                self.is_static(key, key_type) && self.is_static(value, value_type)
            });
        let tabled = if entries.len() > SHORT_LITERAL { entries.len() } else { 0 };
        entries.extend(dynamic);
        let (tabled, rest) = entries.split_at(tabled);
        if !tabled.is_empty() {
            self.insert_from_table(map, tabled);
        }
        for &[key, value] in rest {
            self.evaluate_key_early(ty, key);
            self.evaluate_early(value);
            let (key, value) = (self.expr_as(key, key_type), self.expr_as(value, value_type));
            let address = self.insert(map, key.value);
            self.store(address, value);
        }
        map.value
    }

    /// A loop over static keys and values is less code than an insertion for each.
    fn insert_from_table(&mut self, map: Operand, entries: &[[&Expr; 2]]) {
        let types: [TypeId; 2] = self.entry_types(map.ty).into();
        let columns = [0, 1].map(|column| {
            let parts = (0..).zip(entries).map(|(index, entry)| Part {
                index,
                ty: types[column],
                value: entry[column],
                is_blank: false,
            });
            let array = self.unit.array_of(types[column], entries.len() as u64);
            self.static_parts(array, &parts.collect::<Vec<Part<'_>>>(), true)
        });
        let count = self.int(entries.len() as u64);
        self.count_up_to(count, None, |body, index| {
            let [key, value] = [0, 1].map(|column| {
                let address = body.element_address(types[column], columns[column], index);
                body.load(address, types[column])
            });
            let address = body.insert(map, key.value);
            body.store(address, value);
        });
    }
}
