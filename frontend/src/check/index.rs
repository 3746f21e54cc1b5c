//! Spec, "Index expressions" and "Slice expressions".

use super::operand::Operand;
use super::{Checker, Mode};
use crate::constant::Constant;
use crate::syntax::ast::Expr;
use crate::types::{Basic, Class, TypeId, TypeKind};

/// What indexing one type gives.
#[derive(Clone, Copy)]
struct Indexed {
    element: TypeId,
    mode: Mode,
    /// For a map.
    key: Option<TypeId>,
    len: Option<u64>,
}

impl<'a> Checker<'a> {
    pub(super) fn index(
        &mut self,
        expr: &'a Expr,
        base: &'a Expr,
        indices: &'a [Expr],
    ) -> Option<Operand<'a>> {
        let mut operand = self.operand(base)?;
        if operand.mode == Mode::Type {
            return self.instantiate_type(expr, &operand, indices);
        }
        if operand.generic.is_some_and(|generic| generic.args.is_empty()) {
            return self.instantiate_function(expr, operand, indices);
        }
        self.require_single_value(&operand)?;
        if let Some(target) = self.types.pointee(operand.ty) {
            self.require_usable(base, target)?;
        }
        let Some(indexed) = self.indexed_by_all(&operand) else {
            bail!(self, operand, "cannot index {}", operand)
        };
        if let Some(extra) = indices.get(1) {
            bail!(self, extra, "invalid operation: more than one index");
        }
        self.settle_as_default(&mut operand)?;
        match indexed.key {
            Some(key) => _ = self.assign_expr(&indices[0], key, &"map index"),
            None => _ = self.index_value(&indices[0], indexed.len),
        }
        Some(Operand::new(expr, indexed.mode, indexed.element))
    }

    /// The types of a type parameter must agree on the elements, and all be maps or none.
    fn indexed_by_all(&self, operand: &Operand<'a>) -> Option<Indexed> {
        let (types, mut common) = (self.types, None);
        let agree = types.all_terms(operand.ty, |ty| {
            let Some(next) = self.indexed(operand, ty) else { return false };
            let all: &mut Indexed = common.get_or_insert(next);
            all.len = all.len.into_iter().chain(next.len).min();
            all.mode = if next.mode == Mode::Value { Mode::Value } else { all.mode };
            let [key, next_key] =
                [all.key, next.key].map(|key| key.map(|key| types.canonical(key)));
            types.identical(all.element, next.element) && key == next_key
        });
        common.filter(|_| agree)
    }

    fn indexed(&self, operand: &Operand<'a>, ty: TypeId) -> Option<Indexed> {
        let plain = |element, mode, len| Indexed { element, mode, key: None, len };
        Some(match self.types.shape_through_array_pointer(ty) {
            TypeKind::Basic(basic) if basic.is(Class::STRING) => {
                plain(self.types.predeclared.byte, Mode::Value, constant_length(operand))
            }
            TypeKind::Array { len, element } => {
                let is_variable =
                    operand.mode == Mode::Variable || self.types.pointee(ty).is_some();
                plain(element, if is_variable { Mode::Variable } else { Mode::Value }, Some(len))
            }
            TypeKind::Slice(element) => plain(element, Mode::Variable, None),
            TypeKind::Map { key, value } => {
                Indexed { key: Some(key), ..plain(value, Mode::MapIndex, None) }
            }
            _ => return None,
        })
    }

    /// Checks an index or a size, which must be below `limit`. It gives the value of a constant.
    pub(super) fn index_value(
        &mut self,
        expr: &'a Expr,
        limit: Option<u64>,
    ) -> Option<Option<u64>> {
        let operand = self.value(expr)?;
        let value = self.integer_argument(operand, "index", false)?;
        match (value, limit) {
            (Some(value), Some(limit)) if value >= limit => {
                bail!(self, expr, "invalid argument: index {value} out of bounds [0:{limit}]")
            }
            _ => Some(value),
        }
    }

    /// Checks an integer of any type that an `int` can hold. It gives the value of a constant that
    /// is not negative.
    pub(super) fn integer_argument(
        &mut self,
        mut operand: Operand<'a>,
        what: &str,
        may_be_negative: bool,
    ) -> Option<Option<u64>> {
        self.convert_untyped(&mut operand, TypeId::INT)?;
        if !self.types.all_are(operand.ty, Class::INTEGER) {
            bail!(self, operand, "invalid argument: {what} {} must be integer", operand);
        }
        let Some(value) = &operand.value else { return Some(None) };
        if value.is_negative() && !may_be_negative {
            bail!(self, operand, "invalid argument: {what} {} must not be negative", operand);
        }
        if Basic::Int.represent(value).is_err() {
            bail!(self, operand, "invalid argument: {what} {} overflows int", operand);
        }
        Some(value.to_i128().and_then(|value| value.try_into().ok()))
    }

    pub(super) fn slice(
        &mut self,
        expr: &'a Expr,
        base: &'a Expr,
        bounds: [Option<&'a Expr>; 3],
    ) -> Option<Operand<'a>> {
        let types = self.types;
        let mut operand = self.value(base)?;
        let common = match self.types.is_bytes_or_string(operand.ty)
            && !types.all_terms(operand.ty, |ty| !types.is(ty, Class::STRING))
        {
            true => TypeId::STRING,
            false => types.common_underlying(operand.ty).unwrap_or(TypeId::INVALID),
        };
        if let Some(target) = types.pointee(common) {
            self.require_usable(base, target)?;
        }
        let (ty, len) = match types.shape_through_array_pointer(common) {
            TypeKind::Basic(Basic::String) => {
                if let Some(max) = bounds[2] {
                    bail!(self, max, "invalid operation: 3-index slice of string");
                }
                self.settle_as_default(&mut operand)?;
                (operand.ty, constant_length(&operand))
            }
            TypeKind::Array { len, element } => {
                if types.pointee(common).is_none() {
                    if operand.mode != Mode::Variable {
                        bail!(self, operand, "cannot slice unaddressable value {}", operand);
                    }
                    self.note_address_taken(base);
                }
                (types.slice(element), Some(len))
            }
            TypeKind::Slice(_) => (operand.ty, None),
            _ => bail!(self, operand, "cannot slice {}", operand),
        };
        let mut greatest = 0;
        for bound in bounds.into_iter().flatten() {
            if let Some(Some(value)) = self.index_value(bound, len.map(|len| len + 1)) {
                if value < greatest {
                    bail!(self, bound, "invalid slice indices: {value} < {greatest}");
                }
                greatest = value;
            }
        }
        Some(Operand::computed(expr, ty))
    }
}

pub(super) fn constant_length(operand: &Operand<'_>) -> Option<u64> {
    if let Some(Constant::String(text)) = &operand.value { Some(text.len() as u64) } else { None }
}
