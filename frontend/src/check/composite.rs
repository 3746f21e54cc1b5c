//! Spec, "Composite literals".

use rustc_hash::FxHashSet;

use super::Checker;
use super::facts::Detail;
use super::names::differs_in_case;
use super::operand::Operand;
use super::report::Show;
use crate::syntax::ast::{Element, Expr, ExprKind};
use crate::types::{Field, MemberName, TypeId, TypeKind};

impl<'a> Checker<'a> {
    /// `implied` is the element or key type of the literal around this one.
    pub(super) fn composite(
        &mut self,
        expr: &'a Expr,
        implied: Option<TypeId>,
    ) -> Option<Operand<'a>> {
        let ExprKind::Composite { ty: written, elements } = &expr.kind else { return None };
        let types = self.types;
        let (ty, base) = match (written.as_deref(), implied) {
            (Some(written @ Expr { kind: ExprKind::ArrayType { len: None, element }, .. }), _) => {
                let element = self.variable_type(element);
                let len = self.indexed_elements(elements, element, None);
                let ty = types.intern(TypeKind::Array { len, element });
                self.limit_size(written.span, ty);
                self.record(&Operand::new(written, super::Mode::Type, ty));
                return Some(Operand::computed(expr, ty));
            }
            (Some(written), _) => {
                let ty = self.type_expr(written);
                (ty, ty)
            }
            (None, Some(ty)) => match types.common_shape(ty) {
                Some(TypeKind::Pointer(target)) => (ty, target),
                _ => (ty, ty),
            },
            (None, None) => bail!(self, expr, "missing type in composite literal"),
        };
        self.require_usable(expr, base)?;
        let common = types.common_underlying(base).unwrap_or(TypeId::INVALID);
        match types.kind(common) {
            TypeKind::Struct(fields) => {
                let checked = match elements.first() {
                    Some(Element { key: None, .. }) => {
                        self.positional_fields(expr, elements, base, fields)
                    }
                    _ => self.keyed_fields(elements, base, common, fields),
                };
                if checked.is_none() {
                    self.salvage_parts(expr);
                }
            }
            TypeKind::Array { len, element } => {
                _ = self.indexed_elements(elements, element, Some(len))
            }
            TypeKind::Slice(element) => _ = self.indexed_elements(elements, element, None),
            TypeKind::Map { key, value } => self.map_elements(elements, key, value),
            _ => {
                let what = if written.is_some() { "type" } else { "element type" };
                bail!(self, expr, "invalid composite literal {what} {}", ty)
            }
        }
        Some(Operand::computed(expr, ty))
    }

    fn keyed_fields(
        &mut self,
        elements: &'a [Element],
        ty: TypeId,
        common: TypeId,
        fields: &[Field<'a>],
    ) -> Option<()> {
        let (mut seen, mut outcome) = (FxHashSet::default(), Some(()));
        for Element { key, value } in elements {
            let Some(index) = self.field_key(key.as_ref(), value, ty, common, fields) else {
                outcome = None;
                continue;
            };
            self.assign_expr(value, fields[index].ty, &"struct literal");
            if let Some(key) = key
                && !self.cx.site.is_trusted
                && !seen.insert(index)
            {
                report!(self, key, "duplicate field name {} in struct literal", key);
            }
        }
        outcome
    }

    fn field_key(
        &mut self,
        key: Option<&Expr>,
        value: &Expr,
        ty: TypeId,
        common: TypeId,
        fields: &[Field<'a>],
    ) -> Option<usize> {
        let Some(key) = key else {
            bail!(self, value, "mixture of field:value and value elements in struct literal")
        };
        self.node(key.id).visited = true;
        let ExprKind::Name(name) = key.kind else {
            bail!(self, key, "invalid field name {} in struct literal", key)
        };
        let index = self.types.field_index(common, MemberName::new(name, self.cx.site.package));
        if let Some(index) = index.filter(|_| !name.is_blank()) {
            self.node(key.id).detail = Detail::FieldIndex(index as u32);
            return Some(index);
        }
        let place = message!(self, "{name} in struct literal of type {}", ty);
        match fields.iter().map(|field| field.name.name).find(|&other| differs_in_case(other, name))
        {
            Some(other) if other != name => {
                bail!(self, key, "unknown field {place}, but does have {other}")
            }
            Some(_) if !name.is_blank() => {
                bail!(self, key, "cannot refer to unexported field {place}")
            }
            _ => bail!(self, key, "unknown field {place}"),
        }
    }

    fn positional_fields(
        &mut self,
        expr: &Expr,
        elements: &'a [Element],
        ty: TypeId,
        fields: &[Field<'a>],
    ) -> Option<()> {
        for (index, Element { key, value }) in elements.iter().enumerate() {
            if let Some(key) = key {
                bail!(self, key, "mixture of field:value and value elements in struct literal");
            }
            let Some(field) = fields.get(index) else {
                bail!(self, value, "too many values in struct literal of type {}", ty)
            };
            if field.name.package.is_some_and(|package| package != self.cx.site.package) {
                let name = field.name.name;
                bail!(
                    self,
                    value,
                    "implicit assignment to unexported field {name} in struct literal of type {}",
                    ty
                );
            }
            self.assign_expr(value, field.ty, &"struct literal");
        }
        if elements.len() < fields.len() {
            bail!(self, closing_bracket(expr), "too few values in struct literal of type {}", ty);
        }
        Some(())
    }

    /// Gives the length that the elements need.
    fn indexed_elements(&mut self, elements: &'a [Element], ty: TypeId, len: Option<u64>) -> u64 {
        let has_keys = elements.iter().any(|element| element.key.is_some());
        let (mut seen, mut next, mut end) = (FxHashSet::default(), 0, 0);
        for Element { key, value } in elements {
            let index = match (key, len) {
                (Some(key), _) => self.constant_key(key, len),
                (None, Some(len)) if next >= len => {
                    report!(self, value, "index {next} is out of bounds (>= {len})");
                    None
                }
                (None, _) => Some(next),
            };
            if let Some(index) = index.filter(|&index| has_keys && !seen.insert(index)) {
                report!(
                    self,
                    key.as_ref().unwrap_or(value),
                    "duplicate index {index} in array or slice literal"
                );
            }
            next = index.unwrap_or(next) + 1;
            end = end.max(next);
            self.element(value, ty, &"array or slice literal");
        }
        end
    }

    fn constant_key(&mut self, key: &'a Expr, len: Option<u64>) -> Option<u64> {
        let index = self.index_value(key, len)?;
        if index.is_none() {
            report!(self, key, "index {} must be integer constant", key);
        }
        index
    }

    fn map_elements(&mut self, elements: &'a [Element], key_type: TypeId, value_type: TypeId) {
        let mut seen = FxHashSet::default();
        for Element { key, value } in elements {
            let Some(key) = key else {
                report!(self, value, "missing key in map literal");
                self.salvage(value);
                continue;
            };
            if let Some(Operand { ty, value: Some(constant), .. }) =
                self.element(key, key_type, &"map literal")
                && !self.cx.site.is_trusted
                && !seen.insert((self.types.canonical(ty), constant.clone()))
            {
                report!(self, key, "duplicate key {constant} in map literal");
            }
            self.element(value, value_type, &"map literal");
        }
    }

    /// An element or a key, which may be a literal that leaves its type out.
    fn element(&mut self, expr: &'a Expr, ty: TypeId, context: &dyn Show) -> Option<Operand<'a>> {
        let ExprKind::Composite { ty: None, .. } = expr.kind else {
            return self.assign_expr(expr, ty, context);
        };
        self.node(expr.id).visited = true;
        let operand = self.composite(expr, Some(ty));
        self.conclude(expr, operand)
    }
}

/// The last character of a call or a literal.
pub(super) fn closing_bracket(expr: &Expr) -> ir::Span {
    ir::Span::new(expr.span.hi - 1, expr.span.hi)
}
