//! Spec, "Order of evaluation".
//!
//! Go orders only the calls, receives and logical operators of a statement. Programs have come to
//! rely on what its compiler does with the rest, as in `return v, decode(&v)`: it reads variables
//! after all of those. So a first walk evaluates, from left to right, what Go's compiler *orders*,
//! and a second the rest. It follows that nothing writes memory between the reading of an operand
//! and its use.
//!
//! That compiler also orders whatever it has to copy to a temporary: a bound of a slice expression,
//! and a value that has no address but is handed to its runtime by address. Which values those are
//! depends on their size, so the rules here look arbitrary. They are its rules.

use super::{Body, Operand, Operands};
use crate::check::Mode;
use crate::syntax::ast::{BinaryOp, Element, Expr, ExprKind, UnaryOp};
use crate::types::{Basic, Builtin, Class, Member, ObjectKind, TypeId, TypeKind};

/// A literal with more elements than this is built one at a time where that cannot be told from
/// Go's order, so that few values are live at once.
pub const SHORT_LITERAL: usize = 16;

/// A map with larger values than this takes all keys by address.
const LARGEST_INLINE_VALUE: u64 = 128;

impl Body<'_, '_> {
    /// Evaluates an expression that is no part of another.
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Operand {
        self.evaluate_early(expr);
        self.expr(expr)
    }

    /// The first walk. The second finds the results in `self.early`, where each is owned.
    pub(super) fn evaluate_early(&mut self, expr: &Expr) {
        if self.is_leaf(expr) || self.early.contains_key(&expr.id) {
            return;
        }
        if !self.is_ordered(expr) {
            self.evaluate_parts_early(expr);
            if self.facts.is_boxed(expr.id) && self.is_boxed_by_address(self.type_of(expr)) {
                self.give_address(expr);
            }
            return;
        }
        // Logical operators and literals order their own parts.
        if !matches!(expr.kind, ExprKind::Binary { .. } | ExprKind::Composite { .. }) {
            self.evaluate_parts_early(expr);
        }
        let operands = match expr.kind {
            ExprKind::Call { .. } => self.call_expr(expr),
            _ => Operands::from_slice(&[self.owned(expr)]),
        };
        self.early.insert(expr.id, operands);
    }

    /// The first walk over the left side of an assignment, which is itself never read.
    pub(super) fn evaluate_target_early(&mut self, target: &Expr) {
        self.evaluate_parts_early(target.without_parens());
    }

    /// The first walk over an initializer, or over an element of a literal that is being built.
    /// At package level, Go's compiler assigns the elements of a literal one after the other.
    pub(super) fn evaluate_element_early(&mut self, element: &Expr) {
        if !(self.runs_once() && self.is_built_in_place(element)) {
            self.evaluate_early(element);
        }
    }

    fn is_built_in_place(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Paren(inner) | ExprKind::Unary { op: UnaryOp::Address, operand: inner } => {
                self.is_built_in_place(inner)
            }
            ExprKind::Call { callee, args, .. } => {
                self.facts.mode(callee.id) == Mode::Type && self.is_built_in_place(&args[0])
            }
            ExprKind::Composite { .. } => {
                !matches!(self.shape(self.literal_type(expr).0), TypeKind::Map { .. })
            }
            _ => false,
        }
    }

    pub(super) fn evaluate_parts_early(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Slice { base, low, high, max } => {
                self.evaluate_early(base);
                for bound in [low, high, max].into_iter().flatten() {
                    self.evaluate_early(bound);
                    self.pin_unless_named(bound);
                }
            }
            ExprKind::Index { base, indices } if self.facts.mode(expr.id) == Mode::MapIndex => {
                self.evaluate_early(base);
                self.evaluate_key_early(self.type_of(base), &indices[0]);
            }
            ExprKind::Binary { op, left, right, .. } if op.is_comparison() => {
                let sides = [left, right];
                sides.iter().for_each(|side| self.evaluate_early(side));
                if sides.iter().all(|side| self.is_aggregate(self.type_of(side))) {
                    sides.iter().for_each(|side| self.give_address(side));
                }
            }
            ExprKind::Call { callee, args, .. } => {
                self.evaluate_early(callee);
                self.pin_callee(callee.without_parens());
                args.iter().for_each(|arg| self.evaluate_early(arg));
            }
            _ => expr.operands().for_each(|part| self.evaluate_early(part)),
        }
    }

    /// A function value or an interface that takes a call to find comes whole before the
    /// arguments. The receiver of a declared method is an argument like the others.
    fn pin_callee(&mut self, callee: &Expr) {
        if !self.has_effects(callee) {
            return;
        }
        let selection = self.facts.selection(callee.id);
        match (&callee.kind, selection.and_then(|it| Some((it.method_name()?, it.member)))) {
            (ExprKind::Selector { base, .. }, Some((name, member))) => {
                if matches!(member, Member::Abstract(_)) && !self.is_of_type_parameter(base) {
                    let place = self.place(base);
                    let (_, interface) = self.method(place, name);
                    self.early.insert(base.id, Operands::from_slice(&[interface]));
                }
            }
            _ => self.pin(callee),
        }
    }

    /// Like [`Body::has_calls`], but `make` and `new` do not count.
    fn has_effects(&self, expr: &Expr) -> bool {
        match &expr.kind {
            _ if self.is_leaf(expr) => false,
            ExprKind::Call { callee, args, .. } => match self.facts.mode(callee.id) {
                Mode::Type | Mode::Builtin(Builtin::Make | Builtin::New) => {
                    args.iter().any(|arg| self.has_effects(arg))
                }
                _ => true,
            },
            ExprKind::Unary { op: UnaryOp::Receive, .. } => true,
            _ => expr.operands().any(|part| self.has_effects(part)),
        }
    }

    pub(super) fn evaluate_key_early(&mut self, map: TypeId, key: &Expr) {
        self.evaluate_early(key);
        let (key_type, is_by_value) = (self.entry_types(map).0, self.takes_keys_by_value(map));
        // A key that must first be converted is copied even if it is a variable.
        let is_converted = match is_by_value {
            true => self.is_aggregate(key_type),
            false => self.types.is_interface(key_type) && self.type_of(key) != key_type,
        };
        if is_converted {
            self.pin(key.without_parens());
        } else if !is_by_value {
            self.give_address(key);
        }
    }

    /// In `m[k] = append(m[k], ...)`, the map and the key come before the new elements.
    pub(super) fn pin_entry(&mut self, map: &Expr, key: &Expr) {
        self.pin_unless_named(map);
        let is_passed_as_is = matches!(
            self.types.kind(self.type_of(key)),
            TypeKind::Basic(Basic::String | Basic::Uint32 | Basic::Uint64 | Basic::UnsafePointer)
        );
        match self.takes_keys_by_value(self.type_of(map)) && !is_passed_as_is {
            true => self.pin(key.without_parens()),
            false => self.pin_unless_named(key),
        }
    }

    fn takes_keys_by_value(&mut self, map: TypeId) -> bool {
        let (key, value) = self.entry_types(map);
        let lowered = self.unit.lower(key);
        let is_word = matches!(self.unit.size(key), 4 | 8)
            && self.unit.program.types.is_plain_memory(lowered);
        (is_word || self.types.is(self.sole_component(key), Class::STRING))
            && self.unit.size(value) <= LARGEST_INLINE_VALUE
    }

    fn is_ordered(&mut self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Call { callee, args, .. } => match self.facts.mode(callee.id) {
                Mode::Type => {
                    let is_slice = |it| matches!(self.shape(self.type_of(it)), TypeKind::Slice(_));
                    is_slice(expr) && !is_slice(&args[0])
                }
                Mode::Builtin(builtin) => !is_of_package_unsafe(builtin),
                _ => true,
            },
            ExprKind::Slice { .. } => true,
            ExprKind::TypeAssert { .. } => {
                let (written, ty) = (self.facts.ty(expr.id), self.unit.lower(self.type_of(expr)));
                !self.unit.program.types.is_pointer_shaped(ty)
                    && self.types.params_in(written).is_empty()
            }
            // `m[string(bytes)]` makes no copy of the bytes, so it cannot wait.
            ExprKind::Index { indices, .. } if self.facts.mode(expr.id) == Mode::MapIndex => {
                self.views_bytes(&indices[0])
            }
            ExprKind::Unary { op, .. } => *op == UnaryOp::Receive,
            ExprKind::Binary { op, .. } => matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr),
            ExprKind::Composite { elements, .. } => match self.shape(self.literal_type(expr).0) {
                TypeKind::Map { .. } => true,
                TypeKind::Slice(_) | TypeKind::Array { .. } => {
                    elements.len() > SHORT_LITERAL && self.are_settled(elements)
                }
                _ => false,
            },
            _ => false,
        }
    }

    fn are_settled(&mut self, elements: &[Element]) -> bool {
        elements.iter().all(|element| self.is_settled(&element.value))
    }

    /// Whether the second walk over the expression reads nothing that a call could change.
    fn is_settled(&mut self, expr: &Expr) -> bool {
        if matches!(self.facts.mode(expr.id), Mode::Constant | Mode::Type | Mode::Nil) {
            return true;
        }
        match &expr.kind {
            ExprKind::FuncLit(_) => true,
            _ if let Some(object) = self.facts.object(expr.id) => {
                match &self.unit.checker.object(object).kind {
                    ObjectKind::Local(usage) => !usage.address_taken && !usage.is_shared(),
                    kind => matches!(kind, ObjectKind::Func { .. }),
                }
            }
            _ if self.is_ordered(expr) => true,
            ExprKind::Star(_) | ExprKind::Index { .. } | ExprKind::Selector { .. } => false,
            // A conversion may read the elements of a slice.
            ExprKind::Call { args, .. } if self.types.has_nil(self.type_of(&args[0])) => false,
            _ => expr.operands().all(|part| self.is_settled(part)),
        }
    }

    /// Spec, "Length and capacity": whether the expression has calls or receives.
    pub(super) fn has_calls(&self, expr: &Expr) -> bool {
        match &expr.kind {
            _ if self.is_leaf(expr) => false,
            ExprKind::Call { callee, .. } if self.facts.mode(callee.id) != Mode::Type => true,
            ExprKind::Unary { op: UnaryOp::Receive, .. } => true,
            _ => expr.operands().any(|part| self.has_calls(part)),
        }
    }

    fn is_leaf(&self, expr: &Expr) -> bool {
        matches!(expr.kind, ExprKind::Name(_) | ExprKind::Literal(_))
            || matches!(self.facts.mode(expr.id), Mode::Constant | Mode::Type)
    }

    /// Whether a map's key is `string(bytes)`, or a literal with that in it.
    fn views_bytes(&self, key: &Expr) -> bool {
        let key = key.without_parens();
        match &key.kind {
            _ if self.is_leaf(key) || self.facts.is_boxed(key.id) => false,
            ExprKind::Call { callee, args, .. } => {
                self.facts.mode(callee.id) == Mode::Type
                    && self.types.is(self.type_of(key), Class::STRING)
                    && self.types.is_slice_of(self.type_of(&args[0]), Basic::Uint8)
            }
            ExprKind::Composite { .. } => key.operands().any(|part| self.views_bytes(part)),
            _ => false,
        }
    }

    /// Go's runtime boxes strings, slices and aligned numbers of 2, 4 or 8 bytes by value.
    fn is_boxed_by_address(&mut self, ty: TypeId) -> bool {
        let lowered = self.unit.lower(ty);
        let ir::Layout { size, align, has_pointers, .. } = *self.unit.program.types.layout(lowered);
        let is_number = matches!(size, 2 | 4 | 8) && align == size && !has_pointers;
        let component = self.sole_component(ty);
        let is_sequence = self.types.is(component, Class::STRING)
            || matches!(self.shape(component), TypeKind::Slice(_));
        !(is_number || is_sequence || self.types.is_interface(ty))
    }

    /// What is inside structs of one field and arrays of one element.
    fn sole_component(&self, ty: TypeId) -> TypeId {
        match self.shape(ty) {
            TypeKind::Struct([only]) => self.sole_component(only.ty),
            TypeKind::Array { len: 1, element } => self.sole_component(element),
            _ => ty,
        }
    }

    fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self.shape(ty), TypeKind::Struct(_) | TypeKind::Array { .. })
    }

    /// A variable has an address, and can be read later. Any other value is evaluated now.
    fn give_address(&mut self, expr: &Expr) {
        let expr = expr.without_parens();
        if self.facts.mode(expr.id) != Mode::Variable && !self.is_static(expr, self.type_of(expr)) {
            self.pin(expr);
        }
    }

    fn pin_unless_named(&mut self, expr: &Expr) {
        let expr = expr.without_parens();
        let is_name =
            self.facts.object(expr.id).is_some() && self.facts.selection(expr.id).is_none();
        if !is_name {
            self.pin(expr);
        }
    }

    /// Evaluates the expression now, for a use that comes after memory has changed.
    pub(super) fn pin(&mut self, expr: &Expr) {
        let is_fixed = self.is_nil(expr) || self.facts.constant(expr.id).is_some();
        if !is_fixed && !self.early.contains_key(&expr.id) {
            let operand = self.owned(expr);
            self.early.insert(expr.id, Operands::from_slice(&[operand]));
        }
    }
}

fn is_of_package_unsafe(builtin: Builtin) -> bool {
    use Builtin::{Add, Slice, SliceData, String, StringData};
    matches!(builtin, Add | Slice | SliceData | String | StringData)
}
