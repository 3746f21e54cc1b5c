//! Function values, and the functions that `go` and `defer` make out of calls.

use ir::{FuncId, Op, Span, Ty, Value, Values};

use super::call::{Call, Callee};
use super::locals::{Local, Storage};
use super::{Body, Operand, Operands};
use crate::check::Mode;
use crate::ssa::wrappers::Wrapper;
use crate::syntax::ast::{Expr, ExprKind, FuncLit};
use crate::types::{Basic, Method, ObjectId, TypeId};

pub const CLOSURE: TypeId = TypeId::of(Basic::UnsafePointer);

/// How a closure holds a variable: by its address if that is in memory, and otherwise by value.
pub struct Capture {
    local: Local,
    pub operand: Operand,
}

impl<'a> Body<'_, 'a> {
    pub(super) fn function_literal(&mut self, expr: &Expr, literal: &FuncLit) -> Value {
        let variables = self.facts.captures(expr.id);
        let captures = self.capture_variables(variables);
        let id = self.literal_code(expr, literal, &captures);
        let operands: Operands = captures.iter().map(|capture| capture.operand).collect();
        self.close_over(id, &operands, false)
    }

    pub(super) fn literal_code(
        &mut self,
        expr: &Expr,
        literal: &FuncLit,
        captures: &[Capture],
    ) -> FuncId {
        let signature = self.signature_of(self.type_of(expr));
        let params: Vec<TypeId> = [CLOSURE].iter().chain(signature.params).copied().collect();
        let kind = if self.frame.is_literal { "." } else { ".func" };
        let id = self.inner_function(kind, expr.span, &params, signature.results);
        let variables = self.facts.captures(expr.id);
        Body::build(self.unit, id, self.source, |body| {
            body.frame.is_literal = true;
            body.at(literal.signature.span, literal.signature.span.lo);
            let args = body.parameters(&params);
            let locals = body.open_captures(args[0].value, captures);
            body.locals.extend(variables.iter().copied().zip(locals));
            body.bind_parameters(&literal.signature.params, &args[1..]);
            body.function_body(&literal.signature, signature.results, &literal.body);
        });
        id
    }

    /// Declares a function that is named after this one, as `main.f.func1` is.
    pub(super) fn inner_function(
        &mut self,
        kind: &'static str,
        span: Span,
        params: &[TypeId],
        results: &[TypeId],
    ) -> FuncId {
        let count = self.state.inner_functions.entry(kind).or_default();
        *count += 1;
        let outer: &ir::Function = &self.builder;
        let name = format!("{}{kind}{count}", shortened(&outer.name));
        let ir::Attributes { target, puns, .. } = outer.attributes;
        let signature = self.unit.signature(params, results);
        let id = self.unit.declare_function(name, signature);
        let func = &mut self.unit.program.funcs[id];
        (func.span, func.attributes.target, func.attributes.puns) = (span, target, puns);
        id
    }

    pub(super) fn capture_variables(&mut self, variables: &[ObjectId]) -> Vec<Capture> {
        variables.iter().map(|variable| self.capture(self.locals[variable])).collect()
    }

    pub(super) fn capture(&mut self, local: Local) -> Capture {
        let place = self.local_place(local);
        let operand = match local.storage {
            Storage::Fixed(_) | Storage::Variable(_) => self.read(place),
            Storage::Memory(_) | Storage::Renewed(_) => {
                Operand { value: self.address(place), ty: self.types.pointer(local.ty) }
            }
        };
        Capture { local, operand }
    }

    /// The captured variables, as the closure's own code sees them.
    pub(super) fn open_captures(&mut self, closure: Value, captures: &[Capture]) -> Vec<Local> {
        let types: Vec<TypeId> = captures.iter().map(|capture| capture.operand.ty).collect();
        let operands = self.captured_operands(closure, &types);
        let locals = captures.iter().zip(operands).map(|(Capture { local, .. }, operand)| {
            self.builder.name(operand.value, local.name);
            let storage = match local.storage {
                Storage::Fixed(_) | Storage::Variable(_) => Storage::Fixed(operand.value),
                Storage::Memory(_) | Storage::Renewed(_) => Storage::Memory(operand.value),
            };
            Local { storage, ..*local }
        });
        locals.collect()
    }

    /// Makes a function value. It holds a copy of each operand.
    pub(super) fn close_over(
        &mut self,
        func: FuncId,
        operands: &[Operand],
        on_stack: bool,
    ) -> Value {
        let types: Vec<TypeId> = operands.iter().map(|operand| operand.ty).collect();
        let values = operands.iter().map(|&operand| match self.unit.value_ty(operand.ty) {
            Some(_) => operand.value,
            None => self.copy_to_heap(operand),
        });
        let values: Values = values.collect();
        let layout = self.closure_layout(&types);
        self.emit(Op::Closure { func, layout, on_stack }, Ty::Ptr, &values)
    }

    pub fn captured_operands(&mut self, closure: Value, types: &[TypeId]) -> Operands {
        let layout = self.closure_layout(types);
        let operands = (0..).zip(types).map(|(index, &ty)| {
            let held = self.unit.operand_ty(ty);
            Operand { value: self.emit(Op::Capture { layout, index }, held, &[closure]), ty }
        });
        operands.collect()
    }

    fn closure_layout(&mut self, captures: &[TypeId]) -> ir::TypeId {
        let fields = captures.iter().map(|&ty| match self.unit.value_ty(ty) {
            Some(_) => self.unit.lower(ty),
            None => self.unit.lower(self.types.pointer(ty)),
        });
        let fields = std::iter::once(ir::Basic::Uintptr.id()).chain(fields).collect();
        self.unit.program.types.intern(ir::TypeKind::Tuple(fields))
    }

    /// The code of a declared function or method expression, as a closure that captures nothing.
    pub(super) fn static_function(&mut self, expr: &Expr) -> Option<FuncId> {
        let wrapper = self.static_wrapper(expr)?;
        if !self.source.is_standard {
            self.unit.note_parameters(self.signature_of(self.type_of(expr)).params);
        }
        Some(self.unit.wrapper(wrapper))
    }

    pub(super) fn static_wrapper(&self, expr: &Expr) -> Option<Wrapper<'a>> {
        if let Some(instance) = self.instance(expr) {
            return Some(Wrapper::Value(instance));
        }
        let ExprKind::Selector { base, .. } = &expr.kind else { return None };
        let name = self.facts.selection(expr.id)?.method_name()?;
        (self.facts.mode(base.id) == Mode::Type).then(|| {
            let whole = self.signature_of(self.type_of(expr));
            let rest = crate::types::Signature { params: &whole.params[1..], ..whole };
            let signature = self.types.intern(crate::types::TypeKind::Func(rest));
            Wrapper::Expression(whole.params[0], Method { name, signature })
        })
    }

    pub(super) fn bind_method(&mut self, receiver: Operand, method: Method) -> Value {
        let code = self.unit.wrapper(Wrapper::Bound(receiver.ty, method));
        self.close_over(code, &[receiver], false)
    }

    /// Evaluates the operands of a call now, and gives a `func()` that makes the call later.
    pub(super) fn postponed_call(&mut self, kind: &'static str, expr: &Expr) -> Value {
        let expr = expr.without_parens();
        let ExprKind::Call { callee, args, spread } = &expr.kind else {
            unreachable!("it is a call")
        };
        self.evaluate_parts_early(expr);
        if let Mode::Builtin(_) = self.facts.mode(callee.id) {
            return self.postponed_builtin(kind, expr, args);
        }
        let mut checks_receiver = true;
        if let ExprKind::Selector { base, .. } = &callee.without_parens().kind
            && self.is_of_type_parameter(base)
        {
            checks_receiver = false;
            if !self.types.is_interface(self.type_of(base)) {
                self.pin(callee.without_parens());
            }
        }
        let Call { callee, args, results } = self.prepare_call(callee, args, *spread);
        match (callee, &args[..]) {
            (Callee::Closure, [only])
                if results.is_empty() && self.is_fresh_closure(only.value) =>
            {
                return only.value;
            }
            (Callee::Method(_), [receiver, ..]) if checks_receiver => {
                self.check_interface(receiver.value)
            }
            _ => {}
        }
        let code = self.thunk(kind, expr.span, &args, |body, args| {
            body.make_call(&Call { callee, args, results }, None);
        });
        self.close_over(code, &args, false)
    }

    /// The thunk finds the operands evaluated already.
    fn postponed_builtin(&mut self, kind: &'static str, call: &Expr, args: &[Expr]) -> Value {
        let (mut operands, mut counts) = (Operands::new(), Vec::new());
        for arg in args.iter().map(Expr::without_parens) {
            self.pin(arg);
            let values = self.take_early(arg).unwrap_or_default();
            counts.push((arg.id, values.len()));
            operands.extend(values);
        }
        let code = self.thunk(kind, call.span, &operands, |body, mut operands| {
            for (id, count) in counts.into_iter().filter(|&(_, count)| count > 0) {
                body.early.insert(id, operands.drain(..count).collect());
            }
            body.call_expr(call);
        });
        self.close_over(code, &operands, false)
    }

    /// Builds the code of a `func()` that will capture these operands.
    pub(super) fn thunk(
        &mut self,
        kind: &'static str,
        span: Span,
        operands: &[Operand],
        fill: impl FnOnce(&mut Body<'_, 'a>, Operands),
    ) -> FuncId {
        let id = self.inner_function(kind, span, &[CLOSURE], &[]);
        self.unit.program.funcs[id].attributes.wrapper = true;
        let types: Vec<TypeId> = operands.iter().map(|operand| operand.ty).collect();
        Body::build(self.unit, id, self.source, |body| {
            body.at(span, span.lo);
            let closure = body.parameters(&[CLOSURE])[0].value;
            let operands = body.captured_operands(closure, &types);
            fill(body, operands);
            body.terminate(Op::Return, &[], &[]);
        });
        id
    }
}

/// Names would otherwise grow with the square of how deeply literals nest.
fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(1000)]
}
