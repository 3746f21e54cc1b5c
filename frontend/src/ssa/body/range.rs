//! Spec, "For statements with range clause".

use ir::{BinOp, Block, Builtin, Cmp, Edge, Ty, Value};

use super::assign::is_blank;
use super::flow::Enclosing;
use super::locals::Storage;
use super::stmt::PER_ITERATION_VARIABLES;
use super::{Body, Operand, Operands};
use crate::syntax::ast::{Name, Range, Stmt};
use crate::types::{Basic, Class, TypeId, TypeKind};

const RUNE: TypeId = TypeId::of(Basic::Int32);
const POINTER: TypeId = TypeId::of(Basic::UnsafePointer);

impl Body<'_, '_> {
    pub(super) fn range(&mut self, stmt: &Stmt, range: &Range, label: Option<Name>) {
        let ty = self.type_of(&range.subject);
        let shape = self.types.shape_through_array_pointer(ty);
        // Spec: the subject is not evaluated if only its length matters, and that is constant.
        let is_evaluated = !matches!(shape, TypeKind::Array { .. })
            || wants_element(range)
            || self.has_calls(&range.subject);
        if is_evaluated {
            self.evaluate_early(&range.subject);
        }
        self.at(ir::Span::new(stmt.span.lo, range.subject.span.hi), stmt.span.lo);
        if let TypeKind::Array { len, .. } = shape {
            if is_evaluated && !wants_element(range) {
                self.expr(&range.subject);
            }
            return self.range_over_array(range, label, len);
        }
        let subject = self.expr(&range.subject);
        self.declare_shared_variables(range);
        match self.shape(ty) {
            TypeKind::Func(_) => self.range_over_function(stmt, range, label, subject),
            TypeKind::Map { .. } => self.range_over_map(range, label, subject),
            TypeKind::Chan { .. } => self.repeat(label, |body, exit| {
                let (element, is_open) = body.receive(subject);
                body.proceed_if(is_open, Edge::new(exit, &[]));
                body.iteration(range, &[element]);
            }),
            TypeKind::Slice(element) => {
                let len = self.len(subject.value);
                let first = wants_element(range).then(|| self.data(subject.value));
                self.range_over_elements(range, label, len, first.map(|it| (it, element)));
            }
            _ if self.types.is(ty, Class::STRING) => {
                self.range_over_string(range, label, subject.value)
            }
            _ => self.count_up_to(subject.value, label, |body, index| {
                body.iteration(range, &[Operand { value: index, ty }]);
            }),
        }
    }

    fn range_over_array(&mut self, range: &Range, label: Option<Name>, len: u64) {
        let subject = wants_element(range).then(|| {
            let variable = self.facts.object(range.subject.id).map(|it| self.usage(it));
            let never_changes = variable.is_some_and(|it| !it.reassigned && !it.address_taken);
            if never_changes { self.expr(&range.subject) } else { self.owned(&range.subject) }
        });
        let elements = subject.map(|Operand { value, mut ty }| {
            if self.types.pointee(ty).is_some() {
                ty = self.element_type(ty);
                if len > 0 {
                    self.check(ir::Check::Nil, &[value]);
                }
            }
            (value, self.element_type(ty))
        });
        self.declare_shared_variables(range);
        let len = self.int(len);
        self.range_over_elements(range, label, len, elements);
    }

    /// `elements` is the address of the first, and their type.
    fn range_over_elements(
        &mut self,
        range: &Range,
        label: Option<Name>,
        len: Value,
        elements: Option<(Value, TypeId)>,
    ) {
        self.count_up_to(len, label, |body, index| {
            // Go reads the element after the calls in the targets.
            body.evaluate_targets_early(range);
            let mut operands = Operands::from_slice(&[Operand { value: index, ty: TypeId::INT }]);
            if let Some((first, ty)) = elements {
                let address = body.element_address(ty, first, index);
                operands.push(body.load_owned(address, ty));
            }
            body.assign_and_run(range, &operands);
        });
    }

    fn load_owned(&mut self, address: Value, ty: TypeId) -> Operand {
        let operand = self.load(address, ty);
        self.own(operand)
    }

    fn range_over_string(&mut self, range: &Range, label: Option<Name>, text: Value) {
        let (len, zero) = (self.len(text), self.int(0));
        let offset = self.new_variable(zero, ir::Span::NONE);
        self.repeat(label, |body, exit| {
            let index = body.read_variable(offset);
            let has_more = body.compare(Cmp::Lt, index, len);
            body.proceed_if(has_more, Edge::new(exit, &[]));
            let ty = body.tuple(&[RUNE, TypeId::INT]);
            let decoded = body.builtin(Builtin::DecodeRune, TypeId::STRING, ty, &[text, index]);
            let [rune, next] = [0, 1].map(|part| body.extract(decoded, part));
            body.write_variable(offset, next);
            body.iteration(
                range,
                &[Operand { value: index, ty: TypeId::INT }, Operand { value: rune, ty: RUNE }],
            );
        });
    }

    fn range_over_map(&mut self, range: &Range, label: Option<Name>, map: Operand) {
        let iterator = self.builtin(Builtin::MapRange, map.ty, Ty::Ptr, &[map.value]);
        let types: [TypeId; 2] = self.entry_types(map.ty).into();
        self.repeat(label, |body, exit| {
            let ty = body.tuple(&[POINTER; 2]);
            let entry = body.builtin(Builtin::MapNext, map.ty, ty, &[iterator]);
            let has_more = body.compare_with_nil(Cmp::Ne, entry);
            body.proceed_if(has_more, Edge::new(exit, &[]));
            let operands = (0..).zip(types).take(range.targets.len()).map(|(part, ty)| {
                let address = body.extract(entry, part);
                body.load_owned(address, ty)
            });
            let operands: Operands = operands.collect();
            body.iteration(range, &operands);
        });
    }

    /// A loop whose body is told where the way out is.
    fn repeat(&mut self, label: Option<Name>, fill: impl FnOnce(&mut Self, Block)) {
        let (header, exit) = (self.new_block(), self.new_block());
        self.fall_into(header);
        self.inside(Enclosing { label, exit, next: Some(header) }, |body| fill(body, exit));
        self.jump(header, &[]);
        self.enter(exit);
    }

    /// `for index := 0; index < count; index++`
    pub(super) fn count_up_to(
        &mut self,
        count: Value,
        label: Option<Name>,
        fill: impl FnOnce(&mut Self, Value),
    ) {
        let (ty, header) = (self.ty_of(count), self.new_block());
        let (index, zero) = (self.builder.add_param(header, ty), self.integer(ty, 0));
        self.jump(header, &[zero]);
        self.enter(header);
        let [body, next, exit] = [(); 3].map(|()| self.new_block());
        let has_more = self.compare(Cmp::Lt, index, count);
        self.branch(has_more, body, exit);
        self.enter(body);
        self.inside(Enclosing { label, exit, next: Some(next) }, |body| fill(body, index));
        self.fall_into(next);
        let one = self.integer(ty, 1);
        let following = self.binary(BinOp::Add, index, one);
        self.jump(header, &[following]);
        self.enter(exit);
    }

    /// Before Go 1.22 all iterations shared their variables. That shows only through an address.
    fn declare_shared_variables(&mut self, range: &Range) {
        if !range.defines || self.source.version >= PER_ITERATION_VARIABLES {
            return;
        }
        for variable in range.targets.iter().filter_map(|target| self.facts.object(target.id)) {
            let usage = self.usage(variable);
            if usage.is_shared() || usage.address_taken {
                self.declare(variable, None);
            }
        }
    }

    /// Gives the variables their owned values, and runs the body.
    pub(super) fn iteration(&mut self, range: &Range, operands: &[Operand]) {
        self.evaluate_targets_early(range);
        self.assign_and_run(range, operands);
    }

    fn evaluate_targets_early(&mut self, range: &Range) {
        if !range.defines {
            range.targets.iter().for_each(|target| self.evaluate_target_early(target));
        }
    }

    fn assign_and_run(&mut self, range: &Range, operands: &[Operand]) {
        if !range.defines {
            self.assign_all(&range.targets, operands);
            return self.stmts(&range.body.stmts);
        }
        for (target, &operand) in range.targets.iter().zip(operands).filter(|it| !is_blank(it.0)) {
            let variable = self.facts.object(target.id).expect("it is declared");
            match self.locals.get(&variable) {
                Some(&shared) if matches!(shared.storage, Storage::Memory(_)) => {
                    self.write(self.local_place(shared), operand);
                }
                _ => self.declare(variable, Some(operand)),
            }
        }
        self.stmts(&range.body.stmts);
    }
}

fn wants_element(range: &Range) -> bool {
    range.targets.get(1).is_some_and(|target| !is_blank(target))
}
