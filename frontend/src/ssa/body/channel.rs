//! Channels and `select`. Elements pass to and from the runtime by address.

use std::mem::offset_of;

use ir::{Block, Cmp, Edge, Op, Routine, Ty, Value};
use runtime::abi;

use super::flow::Enclosing;
use super::{Body, Operand};
use crate::syntax::ast::{Expr, ExprKind, Name, SelectCase, StmtKind};
use crate::types::{Basic, TypeId, TypeKind};

const POINTER: TypeId = TypeId::of(Basic::UnsafePointer);

/// A case of a `select`, once its operands are evaluated.
struct Communication<'s> {
    /// The fields of an [`abi::SelectCase`].
    record: [Value; 3],
    element: TypeId,
    targets: &'s [Expr],
}

impl Body<'_, '_> {
    pub(super) fn make_channel(&mut self, element: TypeId, capacity: Value) -> Value {
        let descriptor = Op::Descriptor(self.unit.lower(element));
        let descriptor = self.emit(descriptor, Ty::Ptr, &[]);
        let field = self.offset(descriptor, offset_of!(abi::Type, shape));
        let shape = self.load(field, POINTER).value;
        self.call_runtime(Routine::ChanMake, &[shape, capacity], &[POINTER])
    }

    /// The length or capacity, which is zero for a nil channel.
    pub(super) fn channel_field(&mut self, channel: Value, offset: usize) -> Value {
        let join = self.new_block();
        let (result, zero) = (self.builder.add_param(join, Ty::INT), self.int(0));
        let exists = self.compare_with_nil(Cmp::Ne, channel);
        self.proceed_if(exists, Edge::new(join, &[zero]));
        let field = self.offset(channel, offset);
        // A loop may wait for the length to change.
        let value = self.emit(ir::Op::Atomic(ir::Atomic::Load), Ty::INT, &[field]);
        self.jump(join, &[value]);
        self.enter(join);
        result
    }

    pub(super) fn send(&mut self, channel: &Expr, value: &Expr) {
        let (channel, address) = self.operands_of_send(channel, value);
        self.call_runtime(Routine::ChanSend, &[channel.value, address], &[]);
    }

    /// The channel, and the address of a copy of the value.
    fn operands_of_send(&mut self, channel: &Expr, value: &Expr) -> (Operand, Value) {
        self.evaluate_early(channel);
        self.evaluate_early(value);
        let channel = self.expr(channel);
        let value = self.expr_as(value, self.element_type(channel.ty));
        (channel, self.spill(value))
    }

    /// The owned element, and whether it was sent rather than made by `close`.
    pub(super) fn receive(&mut self, channel: Operand) -> (Operand, Value) {
        let element = self.element_type(channel.ty);
        let address = self.temporary(element, true);
        let ok =
            self.call_runtime(Routine::ChanReceive, &[channel.value, address], &[TypeId::BOOL]);
        (self.load(address, element), ok)
    }

    pub(super) fn select_stmt(&mut self, cases: &[SelectCase], label: Option<Name>) {
        let (waiting, default): (Vec<&SelectCase>, Vec<_>) =
            cases.iter().partition(|case| case.communication.is_some());
        let statements = waiting.iter().filter_map(|case| case.communication.as_ref());
        let communications: Vec<_> = statements.map(|it| self.communication(&it.kind)).collect();
        let (index, ok) = self.choose(&communications, default.is_empty());
        let blocks: Vec<Block> = cases.iter().map(|_| self.new_block()).collect();
        let edges: Vec<Edge> = blocks.iter().map(|&block| Edge::new(block, &[])).collect();
        match edges.len() {
            0 => self.terminate(Op::Unreachable, &[], &[]),
            1 => self.jump(blocks[0], &[]),
            _ => self.terminate(Op::Switch, &[index], &edges),
        }
        let exit = self.new_block();
        self.inside(Enclosing { label, exit, next: None }, |body| {
            for (index, case) in waiting.into_iter().chain(default).enumerate() {
                body.enter(blocks[index]);
                body.at(case.span, case.span.lo);
                if let Some(it) = communications.get(index).filter(|it| !it.targets.is_empty()) {
                    it.targets.iter().for_each(|target| body.evaluate_target_early(target));
                    let element = body.load(it.record[1], it.element);
                    body.assign_all(
                        it.targets,
                        &[element, Operand { value: ok, ty: TypeId::BOOL }],
                    );
                }
                body.stmts(&case.body);
                body.jump(exit, &[]);
            }
        });
        self.enter(exit);
    }

    fn communication<'s>(&mut self, statement: &'s StmtKind) -> Communication<'s> {
        let (targets, receive) = match statement {
            StmtKind::Send { channel, value } => {
                // Unlike a plain send, this reads its channel before the calls of its value.
                self.evaluate_early(channel);
                self.pin(channel);
                let (channel, address) = self.operands_of_send(channel, value);
                let record = [channel.value, address, self.int(1)];
                return Communication {
                    record,
                    element: self.element_type(channel.ty),
                    targets: &[],
                };
            }
            StmtKind::Expr(receive) => (&[][..], receive),
            StmtKind::Assign { targets, values } | StmtKind::Define { targets, values, .. } => {
                (&targets[..], &values[0])
            }
            _ => unreachable!("a case sends or receives"),
        };
        let ExprKind::Unary { operand, .. } = &receive.without_parens().kind else {
            unreachable!("a case sends or receives")
        };
        let channel = self.evaluate(operand);
        let element = self.element_type(channel.ty);
        let address = if targets.is_empty() { self.nil() } else { self.temporary(element, true) };
        Communication { record: [channel.value, address, self.int(0)], element, targets }
    }

    /// The index of the case that goes ahead, too large for `default`, and the `ok` of a receive.
    fn choose(&mut self, cases: &[Communication<'_>], waits: bool) -> (Value, Value) {
        let ty = self.types.intern(TypeKind::Tuple(&[POINTER, POINTER, TypeId::INT]));
        let records = self.temporary(self.unit.array_of(ty, cases.len() as u64), false);
        let packed = self.unit.operand_ty(ty);
        let operands =
            cases.iter().map(|it| Operand { value: self.emit(Op::Pack, packed, &it.record), ty });
        let operands: Vec<Operand> = operands.collect();
        self.store_elements(records, &operands);
        let args = [records, self.int(cases.len() as u64), self.bool(waits)];
        let chosen = self.call_runtime(Routine::Select, &args, &[TypeId::UINT, TypeId::BOOL]);
        (self.extract(chosen, 0), self.extract(chosen, 1))
    }
}
