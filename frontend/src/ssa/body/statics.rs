//! Values that the linker can lay out, so that building them costs nothing at run time.

use ir::{Address, Data, GlobalId, Op, Ty, Value};

use super::composite::Part;
use super::expr::constant_bits;
use super::{Body, Fragment, Operand};
use crate::check::Mode;
use crate::constant::Constant;
use crate::ssa::data::{write_data, write_number, write_pointer, write_slice};
use crate::syntax::ast::{Element, Expr, ExprKind, UnaryOp};
use crate::types::{Basic, Class, ObjectId, ObjectKind, TypeId, TypeKind};

/// The forms that a static value can have.
enum Form<'e> {
    Nil,
    Constant(&'e Constant),
    /// A value of this type, on its way into an interface.
    Boxed(TypeId),
    /// A conversion that changes no bits.
    Same(&'e Expr, TypeId),
    Aggregate(&'e [Element]),
    Function,
    GlobalAddress(ObjectId),
    /// The first value of another variable.
    Copy(GlobalId),
    // These make a new variable each time that they are evaluated.
    Slice(&'e [Element]),
    Pointer(TypeId, &'e [Element]),
    Bytes(&'e [u8]),
}

impl<'b> Body<'b, '_> {
    /// `variables = value`, at the top level. Gives the code that it takes, if any.
    pub(in crate::ssa) fn initialize_globals(
        &mut self,
        variables: &[ObjectId],
        value: &Expr,
    ) -> Option<Fragment> {
        self.initializing = self.unit.checker.object(variables[0]).package;
        let is_blank = |body: &Self, variable| body.unit.checker.object(variable).name.is_blank();
        if let &[variable] = variables
            && self.is_static(value, self.type_of_object(variable))
        {
            if !is_blank(self, variable) && self.unit.stamped_value(variable).is_none() {
                let (global, mut data) = (self.unit.global(variable), Data::default());
                self.write_static(&mut data, 0, value, self.type_of_object(variable));
                self.unit.program.globals[global].data = data;
            }
            return None;
        }
        let first = self.new_block();
        self.state.entered.insert(first);
        self.enter(first);
        self.at(value.span, value.span.lo);
        let values = match variables {
            &[variable] => {
                self.evaluate_element_early(value);
                [self.expr_as(value, self.type_of_object(variable))][..].into()
            }
            _ => self.several_values(value),
        };
        for (&variable, operand) in variables.iter().zip(values) {
            if !is_blank(self, variable) {
                let place = self.global_place(variable);
                self.write(place, operand);
            }
        }
        Some(Fragment { first, last: self.current_block() })
    }

    /// Whether the code runs at most once in the life of the program, so that its data can be static.
    pub(super) fn runs_once(&self) -> bool {
        self.initializing.is_some()
    }

    fn form<'e>(&self, expr: &'e Expr, ty: TypeId) -> Option<Form<'e>>
    where
        'b: 'e,
    {
        let (expr, facts) = (expr.without_parens(), self.facts);
        if self.is_nil(expr) {
            return Some(Form::Nil);
        }
        if self.types.is_interface(ty) && !self.types.is_interface(self.type_of(expr)) {
            return Some(Form::Boxed(self.type_of(expr)));
        }
        if let Some(constant) = facts.constant(expr.id) {
            return Some(Form::Constant(constant));
        }
        if let Some(table) =
            self.table_named(expr).filter(|_| self.shape(self.type_of(expr)) == self.shape(ty))
        {
            return Some(Form::Copy(table));
        }
        Some(match &expr.kind {
            ExprKind::Composite { elements, .. } => match self.shape(ty) {
                TypeKind::Pointer(target) => Form::Pointer(target, elements),
                TypeKind::Slice(_) => Form::Slice(elements),
                _ => Form::Aggregate(elements),
            },
            ExprKind::Unary { op: UnaryOp::Address, operand } => {
                match &operand.without_parens().kind {
                    ExprKind::Composite { elements, .. } => {
                        Form::Pointer(self.element_type(ty), elements)
                    }
                    _ if facts.selection(operand.without_parens().id).is_some() => return None,
                    _ => {
                        let object = facts.object(operand.without_parens().id)?;
                        let is_global =
                            matches!(self.unit.checker.object(object).kind, ObjectKind::Global);
                        is_global.then_some(Form::GlobalAddress(object))?
                    }
                }
            }
            ExprKind::Call { callee, args, .. } if facts.mode(callee.id) == Mode::Type => {
                let (arg, to) = (&args[0], self.type_of(expr));
                let text = facts.constant(arg.id).and_then(Constant::as_bytes);
                let is_same = self.is_nil(arg) || self.shape(self.type_of(arg)) == self.shape(to);
                match text {
                    _ if self.shape(to) != self.shape(ty) => return None,
                    Some(text) if self.types.is_slice_of(to, Basic::Uint8) => Form::Bytes(text),
                    _ if is_same || self.types.is_interface(to) => Form::Same(arg, to),
                    _ => return None,
                }
            }

            ExprKind::FuncLit(_) if facts.captures(expr.id).is_empty() => Form::Function,
            _ => self.static_wrapper(expr).map(|_| Form::Function)?,
        })
    }

    /// A variable that still has its static value: one of this package, whose `init` functions are yet to run.
    fn table_named(&self, expr: &Expr) -> Option<GlobalId> {
        let variable = self.facts.object(expr.as_ident()?.id)?;
        let is_ours = self.unit.checker.object(variable).package == self.initializing;
        self.unit.globals.tables.get(&variable).copied().filter(|_| is_ours)
    }

    /// Whether the expression, assigned to this type, can be laid out now.
    pub(super) fn is_static(&self, expr: &Expr, ty: TypeId) -> bool {
        match self.form(expr, ty) {
            None => false,
            Some(
                Form::Nil
                | Form::Constant(_)
                | Form::Copy(_)
                | Form::Function
                | Form::GlobalAddress(_),
            ) => true,
            Some(Form::Boxed(concrete)) => self.is_static(expr, concrete),
            Some(Form::Same(inner, ty)) => self.is_static(inner, ty),
            Some(Form::Aggregate(elements)) => self.are_static(ty, elements),
            Some(Form::Slice(elements)) => self.runs_once() && self.are_static_parts(ty, elements),
            Some(Form::Pointer(target, elements)) => {
                self.runs_once() && self.are_static(target, elements)
            }
            Some(Form::Bytes(_)) => self.runs_once(),
        }
    }

    /// Whether a struct or array with these elements can be laid out now.
    pub(super) fn are_static(&self, ty: TypeId, elements: &[Element]) -> bool {
        matches!(self.shape(ty), TypeKind::Struct(_) | TypeKind::Array { .. })
            && self.are_static_parts(ty, elements)
    }

    fn are_static_parts(&self, ty: TypeId, elements: &[Element]) -> bool {
        let parts = self.parts(ty, elements);
        !self.is_sparse(ty, &parts) && parts.iter().all(|part| self.is_static(part.value, part.ty))
    }

    /// Whether laying these parts out would fill the executable with zeros, as `[]int{1e9: 1}` would.
    fn is_sparse(&self, ty: TypeId, parts: &[Part<'_>]) -> bool {
        const ALWAYS_WORTH_IT: u64 = 1 << 24;
        const MOST_BYTES_FOR_A_PART: u64 = 1 << 16;
        let size = |ty| self.types.layout(ty).map_or(0, |layout| layout.size);
        let bytes = match (self.shape(ty), parts.iter().max_by_key(|part| part.index)) {
            (_, None) => 0,
            (TypeKind::Slice(_), Some(last)) => size(last.ty).saturating_mul(last.index + 1),
            _ => size(ty),
        };
        bytes > ALWAYS_WORTH_IT.max(MOST_BYTES_FOR_A_PART * parts.len() as u64)
    }

    /// The address of a static struct or array.
    pub(super) fn static_copy(
        &mut self,
        ty: TypeId,
        elements: &[Element],
        constant: bool,
    ) -> Value {
        self.static_parts(ty, &self.parts(ty, elements), constant)
    }

    pub(super) fn static_parts(&mut self, ty: TypeId, parts: &[Part<'_>], constant: bool) -> Value {
        let global = self.global_of_parts(ty, parts, constant);
        self.emit(Op::Global(global), Ty::Ptr, &[])
    }

    /// Copies the static elements of an array into place at once, and gives back the others.
    pub(super) fn copy_static_parts<'e>(
        &mut self,
        address: Value,
        ty: TypeId,
        parts: Vec<Part<'e>>,
    ) -> Vec<Part<'e>> {
        if self.is_sparse(ty, &parts) {
            return parts;
        }
        let (fixed, others): (Vec<_>, _) =
            parts.into_iter().partition(|it| self.is_static(it.value, it.ty));
        if !fixed.is_empty() {
            let value = self.static_parts(ty, &fixed, true);
            self.store(address, Operand { value, ty });
        }
        others
    }

    fn global_of_parts(&mut self, ty: TypeId, parts: &[Part<'_>], constant: bool) -> GlobalId {
        let mut data = Data::default();
        self.write_parts(&mut data, 0, ty, parts);
        self.unit.anonymous_global(ty, data, constant)
    }

    fn write_parts(&mut self, data: &mut Data, at: u64, ty: TypeId, parts: &[Part<'_>]) {
        let lowered = self.unit.lower(ty);
        for part in parts.iter().filter(|part| !part.is_blank) {
            let field = self.unit.program.types.layout(lowered).fields.get(part.index as usize);
            let offset = field.map(|field| field.0);
            let offset = offset.unwrap_or_else(|| part.index * self.unit.size(part.ty));
            self.write_static(data, at + offset, part.value, part.ty);
        }
    }

    fn write_static(&mut self, data: &mut Data, at: u64, expr: &Expr, ty: TypeId) {
        match self.form(expr, ty).expect("it is static") {
            Form::Nil => {}
            Form::Copy(table) => write_data(data, at, &self.unit.program.globals[table].data),
            Form::Constant(constant) => self.write_constant(data, at, constant, ty),
            Form::Boxed(concrete) => self.write_boxed(data, at, expr, concrete, ty),
            Form::Same(inner, ty) => self.write_static(data, at, inner, ty),
            Form::Aggregate(elements) => self.write_parts(data, at, ty, &self.parts(ty, elements)),
            Form::Function => {
                let expr = expr.without_parens();
                let code = match &expr.kind {
                    ExprKind::FuncLit(literal) => self.literal_code(expr, literal, &[]),
                    _ => self.static_function(expr).expect("it is static"),
                };
                data.addresses.push((at, Address::Closure(code)));
            }
            Form::GlobalAddress(variable) => write_pointer(data, at, self.unit.global(variable)),
            Form::Pointer(target, elements) => {
                write_pointer(
                    data,
                    at,
                    self.global_of_parts(target, &self.parts(target, elements), false),
                );
            }
            Form::Slice(elements) => {
                let (array, len) = self.backing_array(ty, elements);
                write_slice(
                    data,
                    at,
                    self.global_of_parts(array, &self.parts(ty, elements), false),
                    len,
                );
            }
            Form::Bytes(bytes) => self.unit.write_byte_slice(data, at, bytes),
        }
    }

    fn write_constant(&mut self, data: &mut Data, at: u64, constant: &Constant, ty: TypeId) {
        if let Some(bytes) = constant.as_bytes() {
            return self.unit.write_string(data, at, bytes);
        }
        let basic = self.types.basic(ty).expect("a constant has a basic type");
        let count = if basic.is(Class::COMPLEX) { 2 } else { 1 };
        let size = basic.size() / count;
        for (index, bits) in (0..count).zip(constant_bits(constant, basic)) {
            write_number(data, at + index * size, bits, size);
        }
    }

    fn write_boxed(&mut self, data: &mut Data, at: u64, expr: &Expr, held: TypeId, ty: TypeId) {
        self.unit.make_dynamic(held);
        let (concrete, interface) = (self.unit.lower(held), self.unit.lower(ty));
        data.addresses.push((at, Address::TypeWord { concrete, interface }));
        if self.unit.program.types.is_pointer_shaped(concrete) {
            return self.write_static(data, at + 8, expr, held);
        }
        let mut contents = Data::default();
        self.write_static(&mut contents, 0, expr, held);
        write_pointer(data, at + 8, self.unit.anonymous_global(held, contents, true));
    }
}
