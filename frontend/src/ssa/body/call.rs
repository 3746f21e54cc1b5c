//! Spec, "Calls".

use ir::{Check, Op, Ty, Value, Values};

use super::expr::point;
use super::place::Place;
use super::{Body, Operand, Operands};
use crate::check::Mode;
use crate::ssa::functions::{Code, Instance};
use crate::ssa::intrinsics::Intrinsic;
use crate::syntax::ast::{Expr, ExprKind};
use crate::types::{Lookup, Member, MemberName, Method, ObjectKind, Signature, TypeId, TypeKind};

/// A call whose operands are evaluated.
pub struct Call<'a> {
    pub callee: Callee,
    /// Owned, and with any receiver or closure first.
    pub args: Operands,
    pub results: &'a [TypeId],
}

#[derive(Clone, Copy)]
pub enum Callee {
    Code(Code),
    Closure,
    /// A method of an interface.
    Method(MemberName),
}

impl<'a> Body<'_, 'a> {
    /// A call, a conversion or a use of a built-in function. The results are owned.
    pub(super) fn call_expr(&mut self, expr: &Expr) -> Operands {
        let ExprKind::Call { callee, args, spread } = &expr.kind else {
            unreachable!("it is a call")
        };
        let outer = self.builder.pos;
        self.at(expr.span, point(expr));
        let results = match self.facts.mode(callee.id) {
            Mode::Type => Operands::from_slice(&[self.conversion(&args[0], self.type_of(expr))]),
            Mode::Builtin(builtin) => self.builtin_call(builtin, expr, args, *spread),
            _ if self.is_keep_alive(callee) && !self.is_nil(&args[0]) => {
                let kept = self.expr(&args[0]).value;
                self.effect(Op::KeepAlive, &[kept]);
                Operands::new()
            }
            _ => {
                let mut call = self.prepare_call(callee, args, *spread);
                self.hide(&mut call.args);
                let mut results = self.make_call(&call, None);
                self.hide(&mut results);
                results
            }
        };
        self.builder.pos = outer;
        results
    }

    /// `runtime.KeepAlive` takes its operand as it is, with no box.
    fn is_keep_alive(&mut self, callee: &Expr) -> bool {
        let code = self.instance(callee).map(|instance| self.unit.code(instance));
        matches!(code, Some(Code::Intrinsic(Intrinsic::KEEP_ALIVE)))
    }

    /// In the body of `for b.Loop()`, arguments and results are alive and opaque.
    fn hide(&mut self, operands: &mut Operands) {
        if self.keeps_alive {
            for Operand { value, .. } in operands {
                *value = self.emit(Op::Opaque, self.ty_of(*value), &[*value]);
            }
        }
    }

    /// The declared function that an expression names.
    pub(super) fn instance(&self, expr: &Expr) -> Option<Instance<'a>> {
        let expr = expr.without_parens();
        let type_args = self.facts.type_args(expr.id);
        let name = match &expr.kind {
            ExprKind::Index { base, .. } if type_args.is_some() => base.without_parens(),
            _ => expr,
        };
        let func = self.facts.object(name.id)?;
        let is_function =
            matches!(self.unit.checker.object(func).kind, ObjectKind::Func { receiver: None, .. });
        let args = self.types.map_list(type_args.unwrap_or_default(), |arg| self.concrete(arg));
        (is_function && self.facts.selection(name.id).is_none()).then_some(Instance { func, args })
    }

    pub(super) fn prepare_call(&mut self, callee: &Expr, args: &[Expr], spread: bool) -> Call<'a> {
        let signature = self.signature_of(self.type_of(callee));
        if !self.source.is_standard {
            self.unit.note_parameters(signature.params);
        }
        let (callee, first) = if let Some(instance) = self.instance(callee) {
            (Callee::Code(self.unit.code(instance)), None)
        } else if let ExprKind::Selector { base, .. } = &callee.without_parens().kind
            && let Some(selection) = self.facts.selection(callee.without_parens().id)
            && let Some(name) = selection.method_name()
            && self.facts.mode(base.id) != Mode::Type
            && !self.early.contains_key(&callee.without_parens().id)
        {
            let base = self.place(base);
            let (callee, receiver) = self.method(base, name);
            (callee, Some(receiver))
        } else {
            (Callee::Closure, Some(self.expr(callee)))
        };
        let mut operands: Operands = first.into_iter().collect();
        self.arguments(signature, args, spread, &mut operands);
        Call { callee, args: operands, results: signature.results }
    }

    /// Finds a method of what is at `place`, and its owned receiver.
    pub fn method(&mut self, place: Place, name: MemberName) -> (Callee, Operand) {
        let Lookup::Found(selection) = self.types.lookup(place.ty, name) else {
            unreachable!("the checker found the method {}", name.name)
        };
        let holder = self.follow(place, selection.path);
        let Member::Declared(method) = selection.member else {
            return (Callee::Method(name), self.read(holder));
        };
        let receiver = if !method.pointer_receiver {
            let holder = self.through_pointer(holder);
            let value = self.read(holder);
            self.own(value)
        } else if self.types.pointee(holder.ty).is_some() {
            self.read(holder)
        } else {
            Operand { ty: self.types.pointer(holder.ty), value: self.address(holder) }
        };
        let instance = self.unit.method_instance(method.func, selection.holder);
        (Callee::Code(self.unit.code(instance)), receiver)
    }

    fn arguments(
        &mut self,
        signature: Signature<'a>,
        args: &[Expr],
        spread: bool,
        out: &mut Operands,
    ) {
        let (fixed, rest) = match signature.params.split_last() {
            Some((&rest, fixed)) if signature.variadic && !spread => (fixed, Some(rest)),
            _ => (signature.params, None),
        };
        let element = rest.map(|slice| self.element_type(slice));
        let wanted = fixed.iter().copied().chain(element.into_iter().cycle());
        let first = out.len();
        if self.is_tuple(args) {
            let values = self.all_values(&args[0]).into_iter().zip(wanted);
            out.extend(values.map(|(operand, ty)| self.assignable(operand, ty)));
        } else {
            out.extend(args.iter().zip(wanted).map(|(arg, ty)| self.owned_as(arg, ty)));
        }
        if let Some(slice) = rest {
            let extra: Operands = out.drain(first + fixed.len()..).collect();
            out.push(self.slice_of(slice, &extra));
        }
    }

    /// Whether a list of expressions is one call with several results.
    pub(super) fn is_tuple(&self, exprs: &[Expr]) -> bool {
        matches!(exprs, [only] if matches!(self.types.kind(self.facts.ty(only.id)), TypeKind::Tuple(_)))
    }

    fn slice_of(&mut self, ty: TypeId, elements: &[Operand]) -> Operand {
        let [Operand { ty: element, .. }, ..] = *elements else { return self.zero(ty) };
        let len = elements.len() as u64;
        let array = self.allocate(self.unit.array_of(element, len));
        self.store_elements(array, elements);
        Operand { value: self.whole_slice(array, len), ty }
    }

    /// The results that live in memory go to `outputs`, or else to new temporaries.
    pub fn make_call(&mut self, call: &Call<'a>, outputs: Option<&[Value]>) -> Operands {
        let mut args: Values = call.args.iter().map(|arg| arg.value).collect();
        let mut returned = smallvec::SmallVec::<[TypeId; 4]>::new();
        for &ty in call.results {
            match (self.unit.value_ty(ty), outputs) {
                (Some(_), _) => returned.push(ty),
                (None, Some(outputs)) => args.push(outputs[args.len() - call.args.len()]),
                (None, None) => args.push(self.temporary(ty, false)),
            }
        }
        let ty = self.tuple(&returned);
        let result = self.invoke(call, ty, &args);
        let (mut parts, mut addresses) = (0.., args[call.args.len()..].iter().copied());
        let results = call.results.iter().map(|&ty| {
            let value = match self.unit.value_ty(ty) {
                None => addresses.next(),
                Some(_) if returned.len() == 1 => Some(result),
                Some(_) => parts.next().map(|part| self.extract(result, part)),
            };
            Operand { value: value.expect("each result has its place"), ty }
        });
        results.collect()
    }

    fn invoke(&mut self, call: &Call<'a>, ty: Ty, args: &[Value]) -> Value {
        let op = match call.callee {
            Callee::Code(Code::Intrinsic(intrinsic)) => return intrinsic.emit(self, ty, args),
            Callee::Code(Code::Function(id)) => Op::Call(id),
            Callee::Closure => {
                if !self.is_fresh_closure(args[0]) {
                    self.check(Check::Nil, &args[..1]);
                }
                Op::CallClosure
            }
            Callee::Method(name) => {
                self.check_interface(args[0]);
                self.interface_call(call.args[0].ty, name)
            }
        };
        self.emit(op, ty, args)
    }

    pub(super) fn is_fresh_closure(&self, value: Value) -> bool {
        matches!(self.builder.op(value), Op::Closure { .. })
    }

    fn interface_call(&mut self, ty: TypeId, name: MemberName) -> Op {
        let set = self.types.type_set(ty);
        let signature = set.methods[set.method_index(name).expect("it has the method")].signature;
        self.unit.note_dynamic_call(Method { name, signature: self.types.canonical(signature) });
        let (interface, name) = (self.unit.lower(ty), self.unit.member_name(name));
        let methods = self.unit.program.types.interface_methods(interface);
        let method = methods.partition_point(|method| method.name < name) as u32;
        Op::CallMethod { interface, method }
    }

    /// Makes a call, and returns its results from this function.
    pub fn tail_call(&mut self, call: &Call<'a>) {
        let outputs = self.frame.outputs.clone();
        let mut results = self.make_call(call, Some(&outputs));
        results.retain(|result| self.unit.value_ty(result.ty).is_some());
        let values: Values = results.iter().map(|result| result.value).collect();
        self.terminate(Op::Return, &values, &[]);
    }
}
