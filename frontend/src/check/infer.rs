//! Spec, "Type inference".
//!
//! Typed arguments speak first, then constraints, then untyped constants.

use ir::Span;

use super::Checker;
use super::operand::Operand;
use super::unify::{Matching, Unifier};
use super::untyped::wider_kind;
use crate::syntax::ast::Expr;
use crate::types::{Substitution, TypeId, TypeKind};

/// A value of the type `arg` is assigned to a variable of the type `param`.
struct Equation<'a> {
    param: TypeId,
    arg: TypeId,
    expr: &'a Expr,
}

struct Problem<'a> {
    unifier: Unifier,
    equations: Vec<Equation<'a>>,
    span: Span,
    /// The function that is called, if this is a call.
    callee: Option<&'a Expr>,
}

impl<'a> Checker<'a> {
    /// Instantiates the callee and the arguments that are generic functions, all at once.
    pub(super) fn infer_call(
        &mut self,
        call: &Expr,
        function: &mut Operand<'a>,
        args: &mut [Operand<'a>],
        spread: bool,
    ) -> Option<()> {
        let mut unifier = Unifier::default();
        let is_recursive = function.generic.is_some_and(|it| it.params == self.cx.type_params);
        if function.generic.is_some() {
            self.require_version(call.span, 18, "implicit function instantiation");
        }
        let ty = self.add_unknowns(&mut unifier, function, is_recursive);
        let TypeKind::Func(signature) = self.types.common_shape(ty)? else { return None };
        let mut equations = Vec::with_capacity(args.len());
        for (index, operand) in args.iter().enumerate() {
            if operand.generic.is_some_and(|generic| generic.args.is_empty()) {
                self.require_version(
                    operand.expr.span,
                    21,
                    "implicitly instantiated function as argument",
                );
            }
            let arg = self.add_unknowns(&mut unifier, operand, true);
            equations.push(Equation {
                param: self.parameter_type(signature, index, spread),
                arg,
                expr: operand.expr,
            });
        }
        let mut solved = self.solve(Problem {
            unifier,
            equations,
            span: call.span,
            callee: Some(function.expr),
        })?;
        for operand in std::iter::once(function).chain(args) {
            if let Some(generic) = operand.generic {
                let own;
                (own, solved) = solved.split_at(generic.params.len());
                self.finish_instance(operand, own)?;
            }
        }
        Some(())
    }

    /// Instantiates a generic function that is not called, but perhaps assigned to a `target`.
    pub(super) fn infer_from_target(
        &mut self,
        function: &mut Operand<'a>,
        target: Option<TypeId>,
    ) -> Option<()> {
        let (mut unifier, expr) = (Unifier::default(), function.expr);
        let ty = self.add_unknowns(&mut unifier, function, true);
        let mut equations = Vec::new();
        if let Some(target) = target {
            self.require_version(expr.span, 21, "implicitly instantiated function in assignment");
            equations.push(Equation { param: target, arg: ty, expr });
        }
        let args = self.solve(Problem { unifier, equations, span: expr.span, callee: None })?;
        self.finish_instance(function, args)
    }

    /// Gives the operand's type in terms of its unknowns. These are fresh copies of its type
    /// parameters where the originals may occur elsewhere in the problem.
    fn add_unknowns(
        &mut self,
        unifier: &mut Unifier,
        operand: &Operand<'a>,
        rename: bool,
    ) -> TypeId {
        let types = self.types;
        let Some(&generic) = operand.generic else { return operand.ty };
        // Where a type argument was written, mere assignability decides.
        if !rename {
            unifier.add(generic);
            return types.substitute(operand.ty, generic);
        }
        let fresh: Vec<_> = generic.params.iter().map(|&param| types.copy_param(param)).collect();
        let renaming = Substitution { params: generic.params, args: &fresh };
        for (&param, &copy) in generic.params.iter().zip(&fresh) {
            types.constrain(copy, types.substitute(types.constraint(param), renaming));
        }
        unifier.add(Substitution { params: &fresh, args: generic.args });
        let args = [generic.args, &fresh[generic.args.len()..]].concat();
        types.substitute(operand.ty, Substitution { args: &args, ..renaming })
    }

    fn solve(&mut self, mut problem: Problem<'a>) -> Option<&'a [TypeId]> {
        let fault = self
            .match_typed_arguments(&mut problem)
            .err()
            .or_else(|| self.match_constraints(&mut problem).err())
            .or_else(|| self.match_untyped_arguments(&mut problem).err());
        let (span, why) = match fault.map_or_else(|| self.expand_solutions(&problem), Err) {
            Ok(args) => return Some(self.types.list(&args)),
            Err(fault) => fault,
        };
        match problem.callee {
            Some(callee) => bail!(self, span, "in call to {}, {why}", callee),
            None => bail!(self, span, "{why}"),
        }
    }

    fn match_typed_arguments(&mut self, problem: &mut Problem<'a>) -> Result<(), (Span, String)> {
        let (types, unifier) = (self.types, &mut problem.unifier);
        for &Equation { param, arg, expr } in &problem.equations {
            let is_open = |ty| types.params_in(ty).iter().any(|it| unifier.params.contains(it));
            if arg.is_untyped()
                || !(is_open(param) || is_open(arg))
                || unifier.unify(self, param, arg, Matching::Assign)
            {
                continue;
            }
            let wanted =
                match unifier.unknown(self, param).and_then(|index| unifier.solution(index)) {
                    Some(known) => message!(self, "inferred type {} for {}", known, param),
                    None => message!(self, "{}", param),
                };
            return Err((
                expr.span,
                message!(self, "type {} of {} does not match {wanted}", arg, expr),
            ));
        }
        Ok(())
    }

    /// A constraint such as `~[]E` or `interface{ M(E) }` tells about `E` once its own type
    /// parameter is known, and one such as `*E` tells the type parameter itself.
    fn match_constraints(&mut self, problem: &mut Problem<'a>) -> Result<(), (Span, String)> {
        let (types, unifier) = (self.types, &mut problem.unifier);
        loop {
            let unsolved = unifier.unsolved();
            for index in 0..unifier.params.len() {
                let param = unifier.params[index];
                let (constraint, terms) = (types.constraint(param), types.type_set(param).terms);
                let Some(known) = unifier.solution(index) else {
                    if let Some([only]) = terms
                        && !only.tilde
                    {
                        unifier.solve(index, only.ty);
                    }
                    continue;
                };
                if !types.has_params(constraint) {
                    continue;
                }
                let core = match terms {
                    Some([only]) => Some(only.ty),
                    _ => types.common_underlying(param),
                };
                let why = match core {
                    Some(core) if !unifier.unify(self, known, core, Matching::Loose) => {
                        String::new()
                    }
                    _ if unifier.unknown(self, known).is_some() => continue,
                    // `*T` has no methods while `T` is an unknown, so this may fail too early.
                    _ => match unifier.unify_methods(self, known, constraint) {
                        Some(method) if core.is_none() => {
                            format!(" {}", self.why_lacking(known, method))
                        }
                        _ => continue,
                    },
                };
                let why = message!(
                    self,
                    "{} (type {}) does not satisfy {}{why}",
                    param,
                    known,
                    constraint
                );
                return Err((problem.span, why));
            }
            if unifier.unsolved() == unsolved {
                return Ok(());
            }
        }
    }

    fn match_untyped_arguments(&mut self, problem: &mut Problem<'a>) -> Result<(), (Span, String)> {
        let unifier = &mut problem.unifier;
        let mut kinds = vec![None; unifier.params.len()];
        for &Equation { param, arg, expr } in &problem.equations {
            if arg.is_untyped()
                && arg != TypeId::UNTYPED_NIL
                && let Some(index) = unifier.unknown(self, param)
                && unifier.solution(index).is_none()
            {
                let earlier = kinds[index].unwrap_or(arg);
                let mismatch = || {
                    message!(
                        self,
                        "mismatched types {} and {} (cannot infer {})",
                        earlier,
                        arg,
                        param
                    )
                };
                kinds[index] =
                    Some(wider_kind(earlier, arg).ok_or_else(|| (expr.span, mismatch()))?);
            }
        }
        for (index, kind) in kinds.into_iter().enumerate() {
            kind.into_iter().for_each(|kind| unifier.solve(index, self.types.default_type(kind)));
        }
        Ok(())
    }

    /// Solutions may mention other unknowns, as `P = *E` does. Those on a cycle have no solution.
    fn expand_solutions(&self, problem: &Problem<'a>) -> Result<Vec<TypeId>, (Span, String)> {
        let (types, unifier) = (self.types, &problem.unifier);
        let params = &unifier.params[..];
        let mut args = params.to_vec();
        let mut pending: Vec<usize> = (0..params.len()).collect();
        while let Some(&first) = pending.first() {
            let waiting: Vec<TypeId> = pending.iter().map(|&index| params[index]).collect();
            pending.retain(|&index| {
                let is_ready =
                    |ty: &TypeId| !types.params_in(*ty).iter().any(|it| waiting.contains(it));
                let Some(solution) = unifier.solution(index).filter(is_ready) else { return true };
                args[index] = types.substitute(solution, Substitution { params, args: &args });
                false
            });
            if pending.len() == waiting.len() {
                let unsolved =
                    pending.iter().copied().find(|&index| unifier.solution(index).is_none());
                return Err((
                    problem.span,
                    message!(self, "cannot infer {}", params[unsolved.unwrap_or(first)]),
                ));
            }
        }
        Ok(args)
    }
}
