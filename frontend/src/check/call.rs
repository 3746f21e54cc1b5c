//! Spec, "Calls" and "Passing arguments to ... parameters".

use smallvec::SmallVec;

use super::composite::closing_bracket;
use super::operand::Operand;
use super::report::{Phrase, Show};
use super::{Checker, Mode};
use crate::syntax::ast::Expr;
use crate::types::{Class, Signature, TypeId, TypeKind};

pub(super) type Operands<'a> = SmallVec<[Operand<'a>; 4]>;

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        expr: &'a Expr,
        callee: &'a Expr,
        args: &'a [Expr],
        spread: bool,
    ) -> Option<Operand<'a>> {
        let mut function = self.operand(callee)?;
        match function.mode {
            Mode::Type => {
                let ty = self.not_generic(function)?.ty;
                return self.conversion(expr, ty, args, spread);
            }
            Mode::Builtin(builtin) => return self.builtin(expr, builtin, args, spread),
            _ => self.require_single_value(&function)?,
        }
        let Some(TypeKind::Func(mut signature)) = self.types.common_shape(function.ty) else {
            let kind = self.kind_name(function.ty);
            bail!(
                self,
                function,
                "invalid operation: cannot call {}: {kind} is not a function",
                function
            )
        };
        self.cx.saw_call = true;
        let is_generic = function.generic.is_some();
        let operands = self
            .arguments(args)
            .filter(|it| self.check_count(expr, callee, signature, it, spread).is_some());
        match operands {
            Some(mut operands) => {
                if is_generic || operands.iter().any(|operand| operand.generic.is_some()) {
                    self.infer_call(expr, &mut function, &mut operands, spread)?;
                    signature = self.types.signature(function.ty).unwrap_or(signature);
                }
                for (index, operand) in operands.iter_mut().enumerate() {
                    let ty = self.parameter_type(signature, index, spread);
                    self.assign_to(operand, ty, &Phrase("argument to", callee));
                }
            }
            None if is_generic => return None,
            None => {}
        }
        let mode = if signature.results.is_empty() { Mode::NoValue } else { Mode::Value };
        Some(Operand::new(expr, mode, self.types.results(signature.results)))
    }

    /// The type that the argument at `index` is assigned to. The count must have been checked.
    pub(super) fn parameter_type(
        &self,
        signature: Signature<'a>,
        index: usize,
        spread: bool,
    ) -> TypeId {
        let last = signature.params.len() - 1;
        match self.types.kind(signature.params[last]) {
            TypeKind::Slice(element) if signature.variadic && !spread && index >= last => element,
            _ => signature.params[index],
        }
    }

    /// One value for each expression, or all the results of a lone call.
    pub(super) fn arguments(&mut self, exprs: &'a [Expr]) -> Option<Operands<'a>> {
        if let [only] = exprs {
            let operand = self.operand(only)?;
            if let TypeKind::Tuple(types @ [_, ..]) = self.types.kind(operand.ty) {
                types.iter().try_for_each(|&ty| self.require_usable(only, ty))?;
                return Some(types.iter().map(|&ty| Operand::computed(only, ty)).collect());
            }
            self.require_single_value(&operand)?;
            return Some(smallvec::smallvec![operand]);
        }
        let operands: Operands<'a> =
            exprs.iter().filter_map(|expr| self.assigned_value(expr)).collect();
        (operands.len() == exprs.len()).then_some(operands)
    }

    fn check_count(
        &mut self,
        call: &Expr,
        callee: &Expr,
        signature: Signature<'a>,
        args: &[Operand<'a>],
        spread: bool,
    ) -> Option<()> {
        let wanted = signature.params.len();
        if spread && !signature.variadic {
            bail!(self, closing_bracket(call), "cannot use ... in call to non-variadic {}", callee);
        }
        if spread
            && let [first, second, ..] = args
            && std::ptr::eq(first.expr, second.expr)
        {
            bail!(self, first, "cannot use ... with {}-valued {}", args.len(), first.expr);
        }
        if args.len() == wanted || signature.variadic && !spread && args.len() + 1 >= wanted {
            return Some(());
        }
        let have = self.summary(args.iter().map(|arg| arg.ty), false);
        let have = if spread { have.replace(')', "...)") } else { have };
        let want = self.summary(signature.params.iter().copied(), signature.variadic);
        let (at, fault) = match args.get(wanted) {
            Some(extra) => (extra.expr.span, "too many"),
            None => (closing_bracket(call), "not enough"),
        };
        bail!(self, at, "{fault} arguments in call to {}\n\thave {have}\n\twant {want}", callee)
    }

    /// A list of types such as `(number, string, ...any)`.
    pub(super) fn summary(
        &self,
        types: impl ExactSizeIterator<Item = TypeId>,
        variadic: bool,
    ) -> String {
        let count = types.len();
        let describe = |(index, ty): (usize, TypeId)| match self.types.kind(ty) {
            TypeKind::Slice(element) if variadic && index + 1 == count => {
                message!(self, "...{}", element)
            }
            _ if ty == TypeId::INVALID => "unknown type".into(),
            _ if ty.is_untyped() && self.types.is(ty, Class::NUMERIC) => "number".into(),
            _ => ty.show(self).trim_start_matches("untyped ").into(),
        };
        format!("({})", types.enumerate().map(describe).collect::<Vec<_>>().join(", "))
    }
}
