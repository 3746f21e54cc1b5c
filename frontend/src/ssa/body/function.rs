//! The way into a function and the ways out: parameters, results, `return` and `defer`.

use ir::{Function, Op, Span, Ty, Value, Values};

use super::flow::Transfer;
use super::locals::{Local, Needs, Storage};
use super::range_func::Yielding;
use super::survey::Survey;
use super::{Body, Operand, Operands};
use crate::ssa::functions::Header;
use crate::syntax::ast::{self, Block, Expr, Field, FuncDecl};
use crate::types::{self, ObjectId, TypeId};

#[derive(Default)]
pub struct Frame {
    pub result_types: Vec<TypeId>,
    /// The variables of the results. Without names, they have any only if something needs them.
    pub results: Vec<Local>,
    /// Where the caller wants the results that live in memory.
    pub outputs: Values,
    /// What `defer` adds to.
    pub defers: Option<Value>,
    /// Present in the body of a `range` over a function.
    pub yielding: Option<Yielding>,
    pub is_literal: bool,
}

impl<'a> Body<'_, 'a> {
    pub(in crate::ssa) fn declared_function(&mut self, syntax: &FuncDecl, header: Header<'a>) {
        self.at(syntax.name.span, syntax.name.span.lo);
        let args = self.parameters(&header.params());
        let (receiver, args) = args.split_at(usize::from(header.receiver.is_some()));
        self.bind_parameters(syntax.receiver.as_deref(), receiver);
        self.bind_parameters(&syntax.signature.params, args);
        let body = syntax.body.as_ref().expect("it has a body").get();
        self.function_body(&syntax.signature, header.signature.results, body);
    }

    /// Gives the entry block its parameters. Those past the ones of these types are outputs.
    pub fn parameters(&mut self, types: &[TypeId]) -> Operands {
        let params = self.builder.signature.params.clone().into_iter();
        let mut values: Values =
            params.map(|ty| self.builder.add_param(Function::ENTRY, ty)).collect();
        self.frame.outputs = values.drain(types.len()..).collect();
        values.into_iter().zip(types).map(|(value, &ty)| Operand { value, ty }).collect()
    }

    /// Where the caller wants the results that live in memory.
    pub fn outputs(&self) -> Values {
        self.frame.outputs.clone()
    }

    pub(super) fn bind_parameters<'f>(
        &mut self,
        fields: impl IntoIterator<Item = &'f Field>,
        args: &[Operand],
    ) {
        let names = fields.into_iter().flat_map(|field| &field.names);
        for (name, &arg) in names.zip(args).filter(|(name, _)| !name.name.is_blank()) {
            self.declare(self.facts.object(name.id).expect("a parameter is declared"), Some(arg));
        }
    }

    pub(super) fn function_body(
        &mut self,
        syntax: &ast::Signature,
        results: &[TypeId],
        body: &Block,
    ) {
        let survey = self.survey(&body.stmts);
        self.prepare_labels(&survey);
        self.frame.result_types = results.to_vec();
        let names = syntax.results.iter().flat_map(|field| &field.names);
        let named: Vec<ObjectId> = names.filter_map(|name| self.facts.object(name.id)).collect();
        if !named.is_empty() || survey.has_defer || survey.has_inner_return {
            self.declare_results(&named, &survey);
        }
        if survey.has_defer {
            self.start_deferring();
        }
        self.stmts(&body.stmts);
        if self.is_reachable() {
            self.at(body.closing_brace(), body.closing_brace().lo);
            match results {
                [] => self.return_results(),
                _ => self.terminate(Op::Unreachable, &[], &[]),
            }
        }
    }

    fn declare_results(&mut self, named: &[ObjectId], survey: &Survey) {
        let mut outputs = self.frame.outputs.clone().into_iter();
        for (index, ty) in self.frame.result_types.clone().into_iter().enumerate() {
            let variable = named.get(index).copied();
            let name = variable.map_or(Span::NONE, |it| self.unit.checker.object(it).span);
            let mut usage = variable.map_or(types::Local::default(), |it| self.usage(it));
            usage.unsettle();
            usage.captured_at = usage.captured_at.or(survey.has_inner_return.then_some(0));
            let needs = self.needs(usage, ty);
            let output = self.unit.value_ty(ty).is_none().then(|| outputs.next()).flatten();
            let local = match output.filter(|_| !needs.heap) {
                Some(output) => {
                    let clear = Op::Clear(self.unit.lower(ty));
                    self.effect(clear, &[output]);
                    Local { storage: Storage::Memory(output), ty, name }
                }
                None => {
                    let memory = needs.memory || survey.has_defer;
                    self.new_local(ty, name, Needs { memory, ..needs }, None)
                }
            };
            self.locals.extend(variable.map(|variable| (variable, local)));
            self.frame.results.push(local);
        }
    }

    /// Each result that lives in memory but not yet where the caller wants it, with that place.
    fn undelivered_results(&mut self) -> Vec<(Value, Operand)> {
        let mut results = self.frame.results.clone();
        results.retain(|result| self.unit.value_ty(result.ty).is_none());
        let pairs = self.frame.outputs.clone().into_iter().zip(results);
        let pairs = pairs.map(|(output, result)| (output, self.read(self.local_place(result))));
        pairs.filter(|(output, result)| *output != result.value).collect()
    }

    fn results_in_registers(&mut self) -> Vec<Local> {
        let results = self.frame.results.clone().into_iter();
        results.filter(|result| self.unit.value_ty(result.ty).is_some()).collect()
    }

    fn start_deferring(&mut self) {
        let results = self.results_in_registers().into_iter();
        let addresses: Values = results.map(|it| self.address(self.local_place(it))).collect();
        let frame = self.emit(Op::DeferFrame, Ty::Ptr, &addresses);
        self.frame.defers = Some(frame);
        // The first call deferred runs last, even after a recovery.
        for (output, Operand { value, ty }) in self.undelivered_results() {
            let pointers =
                [output, value].map(|value| Operand { value, ty: self.types.pointer(ty) });
            let code = self.thunk(".result", self.builder.span, &pointers, |body, pointers| {
                body.store(pointers[0].value, Operand { value: pointers[1].value, ty });
            });
            let delivery = self.close_over(code, &pointers, true);
            self.effect(Op::Defer { once: true }, &[frame, delivery]);
        }
    }

    pub(super) fn defer(&mut self, call: &Expr) {
        let closure = self.postponed_call(".deferwrap", call);
        let in_loop = self.flow.enclosing.iter().any(|statement| statement.next.is_some());
        let once = !in_loop && self.flow.labels.is_empty();
        let frame = self.frame.defers.expect("the survey found the statement");
        self.effect(Op::Defer { once }, &[frame, closure]);
    }

    pub(super) fn return_stmt(&mut self, exprs: &[Expr]) {
        let types = self.frame.result_types.clone();
        exprs.iter().for_each(|expr| self.evaluate_early(expr));
        let must_own = exprs.len() > 1 && !self.frame.results.is_empty();
        let get = if must_own { Self::owned_as } else { Self::expr_as };
        let values: Operands = if self.is_tuple(exprs) {
            let values = self.all_values(&exprs[0]).into_iter().zip(types);
            values.map(|(operand, ty)| self.assignable(operand, ty)).collect()
        } else {
            exprs.iter().zip(types).map(|(expr, ty)| get(self, expr, ty)).collect()
        };
        if !self.frame.results.is_empty() || values.is_empty() {
            for (result, operand) in self.frame.results.clone().into_iter().zip(values) {
                self.write(self.local_place(result), operand);
            }
            return self.transfer(Transfer::Return);
        }
        let (mut outputs, mut returned) = (self.frame.outputs.clone().into_iter(), Values::new());
        for operand in values {
            match self.unit.value_ty(operand.ty) {
                Some(_) => returned.push(operand.value),
                None => self.store(outputs.next().expect("each has an output"), operand),
            }
        }
        self.terminate(Op::Return, &returned, &[]);
    }

    /// Returns what the variables of the results hold after the deferred calls.
    pub(super) fn return_results(&mut self) {
        match self.frame.defers {
            Some(frame) => self.effect(Op::RunDefers, &[frame]),
            None => self.undelivered_results().into_iter().for_each(|(to, it)| self.store(to, it)),
        }
        let results = self.results_in_registers().into_iter();
        let values: Values = results.map(|it| self.read(self.local_place(it)).value).collect();
        self.terminate(Op::Return, &values, &[]);
    }
}
