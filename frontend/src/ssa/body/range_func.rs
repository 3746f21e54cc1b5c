//! `range` over a function: the loop's body becomes the `yield` function that it is called with.
//!
//! The two share a variable, the *state*. It catches an iterator that calls `yield` when it must
//! not, and it tells the enclosing function which `return`, `goto`, `break` or `continue` ended
//! the loop, so that it can finish that statement.

use ir::{BinOp, Cmp, Op, Span, Value};
use runtime::abi;

use super::call::{Call, Callee};
use super::closure::{CLOSURE, Capture};
use super::flow::{Enclosing, Transfer};
use super::locals::{Local, Storage};
use super::{Body, Operand, Operands};
use crate::syntax::ast::{Name, Range, Stmt};
use crate::types::TypeId;

// The states. Those below zero are like `STOPPED`, and number the transfers out of the body.
const STOPPED: i64 = 0;
const READY: i64 = 1;
/// The body is running, or it panicked.
const RUNNING: i64 = 2;
const EXHAUSTED: i64 = 3;
const SWALLOWED_PANIC: i64 = 4;

pub struct Yielding {
    state: Value,
    transfers: Vec<Transfer>,
}

impl Body<'_, '_> {
    pub(super) fn range_over_function(
        &mut self,
        stmt: &Stmt,
        range: &Range,
        label: Option<Name>,
        iterator: Operand,
    ) {
        let state = self.allocate(TypeId::INT);
        self.set_state(state, READY);
        let yield_type = self.signature_of(iterator.ty).params[0];
        let (body, transfers) = self.yield_function(stmt, range, label, yield_type, state);
        let args = Operands::from_slice(&[iterator, Operand { value: body, ty: yield_type }]);
        self.make_call(&Call { callee: Callee::Closure, args, results: &[] }, None);

        let last = self.load(state, TypeId::INT).value;
        let was_running = self.state_is(Cmp::Eq, last, RUNNING);
        self.fail_if(was_running, |body| {
            let detail = body.int(SWALLOWED_PANIC);
            body.panic_with(abi::Check::RangeFunction, detail);
        });
        self.set_state(state, EXHAUSTED);
        for (number, transfer) in (1..).zip(transfers) {
            let (is_taken, next) = (self.state_is(Cmp::Eq, last, -number), self.new_block());
            self.proceed_if(is_taken, ir::Edge::new(next, &[]));
            self.transfer(transfer);
            self.enter(next);
        }
    }

    /// The closure, and the transfers that lead out of it.
    fn yield_function(
        &mut self,
        stmt: &Stmt,
        range: &Range,
        label: Option<Name>,
        ty: TypeId,
        state: Value,
    ) -> (Value, Vec<Transfer>) {
        let survey = self.survey(&range.body.stmts);
        let shared = range.targets.iter().filter_map(|target| self.facts.object(target.id));
        let mut variables = self.facts.captures(stmt.id).to_vec();
        variables.extend(shared.filter(|_| range.defines));
        variables.retain(|variable| self.locals.contains_key(variable));
        let mut captures: Vec<Capture> = self.capture_variables(&variables);
        let results = if survey.has_return { self.frame.results.clone() } else { Vec::new() };
        let defers = self.frame.defers.filter(|_| survey.has_defer);
        let pointers = [state].into_iter().chain(defers);
        let pointers =
            pointers.map(|it| Local { storage: Storage::Fixed(it), ty: CLOSURE, name: Span::NONE });
        captures.extend(results.iter().copied().chain(pointers).map(|local| self.capture(local)));

        let signature = self.signature_of(ty);
        let params: Vec<TypeId> = [CLOSURE].iter().chain(signature.params).copied().collect();
        let id = self.inner_function("-range", stmt.span, &params, signature.results);
        let (result_types, keeps_alive) = (self.frame.result_types.clone(), self.keeps_alive);
        let transfers = Body::build(self.unit, id, self.source, |body| {
            body.at(Span::new(stmt.span.lo, range.subject.span.hi), stmt.span.lo);
            let args = body.parameters(&params);
            let mut locals = body.open_captures(args[0].value, &captures).into_iter();
            body.locals.extend(variables.iter().copied().zip(locals.by_ref()));
            body.frame.results = locals.by_ref().take(results.len()).collect();
            let pointers: ir::Values =
                locals.map(|it| body.read(body.local_place(it)).value).collect();
            (body.frame.result_types, body.keeps_alive) = (result_types, keeps_alive);
            body.frame.defers = pointers.get(1).copied();
            body.prepare_labels(&survey);
            body.loop_body(range, label, pointers[0], &args[1..])
        });
        let operands: Operands = captures.iter().map(|capture| capture.operand).collect();
        (self.close_over(id, &operands, false), transfers)
    }

    fn loop_body(
        &mut self,
        range: &Range,
        label: Option<Name>,
        state: Value,
        args: &[Operand],
    ) -> Vec<Transfer> {
        let before = self.load(state, TypeId::INT).value;
        let is_misused = self.state_is(Cmp::Ne, before, READY);
        self.fail_if(is_misused, |body| {
            let stopped = body.int(STOPPED);
            let detail = body.binary(BinOp::Max, before, stopped);
            body.panic_with(abi::Check::RangeFunction, detail);
        });
        self.set_state(state, RUNNING);
        self.frame.yielding = Some(Yielding { state, transfers: Vec::new() });
        let (next, exit) = (self.new_block(), self.new_block());
        self.inside(Enclosing { label, exit, next: Some(next) }, |body| {
            body.iteration(range, args)
        });
        self.fall_into(next);
        self.return_to_iterator(state, READY);
        self.enter(exit);
        self.return_to_iterator(state, STOPPED);
        self.frame.yielding.take().map(|it| it.transfers).unwrap_or_default()
    }

    /// Stops the loop, and leaves the transfer to the enclosing function.
    pub(super) fn leave_loop_body(&mut self, transfer: Transfer) {
        let Yielding { state, transfers } = self.frame.yielding.as_mut().expect("it is in a body");
        let index = transfers.iter().position(|&known| known == transfer).unwrap_or_else(|| {
            transfers.push(transfer);
            transfers.len() - 1
        });
        let state = *state;
        self.return_to_iterator(state, -1 - index as i64);
    }

    fn return_to_iterator(&mut self, state: Value, new: i64) {
        self.set_state(state, new);
        let wants_more = self.bool(new == READY);
        self.terminate(Op::Return, &[wants_more], &[]);
    }

    fn set_state(&mut self, state: Value, new: i64) {
        let new = self.int(new);
        self.effect(Op::Store, &[state, new]);
    }

    fn state_is(&mut self, cmp: Cmp, state: Value, wanted: i64) -> Value {
        let wanted = self.int(wanted);
        self.compare(cmp, state, wanted)
    }
}
