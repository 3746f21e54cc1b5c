//! Spec, "Instantiations": giving generic types and functions their type arguments.

use ir::Span;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::operand::Operand;
use super::{Checker, Mode};
use crate::syntax::ast::{Expr, ExprKind};
use crate::types::{DeclaredId, MAX_TYPE_NESTING, ObjectKind, Substitution, TypeId};

/// The argument for the type parameter `to` mentions the type parameter `from`.
pub(super) struct Flow {
    span: Span,
    from: TypeId,
    to: TypeId,
    /// The argument is more than `from` itself.
    grows: bool,
}

impl<'a> Checker<'a> {
    /// Refuses a generic type, and a generic function whose type arguments are not all implied.
    pub(super) fn not_generic(&mut self, mut operand: Operand<'a>) -> Option<Operand<'a>> {
        match operand.generic {
            None => {}
            Some(_) if operand.mode == Mode::Type => {
                bail!(
                    self,
                    operand,
                    "cannot use generic type {} without instantiation",
                    operand.expr
                )
            }
            Some(generic) if generic.args.is_empty() => {
                bail!(
                    self,
                    operand,
                    "cannot use generic function {} without instantiation",
                    operand.expr
                )
            }
            Some(_) => self.infer_from_target(&mut operand, None)?,
        }
        Some(operand)
    }

    /// The declaration behind the name of a generic type.
    pub(super) fn declared_type_of(&self, expr: &Expr) -> Option<DeclaredId> {
        let object = self.found().object(expr.without_parens().id)?;
        if let ObjectKind::Type(declared) = self.object(object).kind { declared } else { None }
    }

    fn type_arguments(&mut self, exprs: &'a [Expr]) -> Option<&'a [TypeId]> {
        let args: Vec<_> = exprs.iter().map(|expr| self.variable_type(expr)).collect();
        (!args.contains(&TypeId::INVALID)).then(|| self.types.list(&args))
    }

    pub(super) fn instantiate_type(
        &mut self,
        expr: &'a Expr,
        base: &Operand<'a>,
        written: &'a [Expr],
    ) -> Option<Operand<'a>> {
        let (Some(_), Some(id)) = (base.generic, self.declared_type_of(base.expr)) else {
            bail!(self, expr, "invalid operation: {} ({} is not a generic type)", expr, base.ty)
        };
        self.require_version(expr.span, 18, "type instantiation");
        let (declared, own) = (self.types.declared(id), self.type_arguments(written)?);
        let (have, want) = (own.len(), declared.own_params().len());
        if have != want {
            let fault = if have < want { "not enough" } else { "too many" };
            bail!(
                self,
                expr,
                "{fault} type arguments for type {}: have {have}, want {want}",
                declared.name
            );
        }
        let args = self.types.list(&[&declared.params[..declared.inherited], own].concat());
        let instance = Substitution { params: declared.params, args };
        self.verify_instance(expr.span, written, instance, declared.inherited)?;
        Some(Operand::new(expr, Mode::Type, self.types.instance(id, args)))
    }

    /// `f[A, B]`, which may leave out type arguments at the end.
    pub(super) fn instantiate_function(
        &mut self,
        expr: &'a Expr,
        mut function: Operand<'a>,
        written: &'a [Expr],
    ) -> Option<Operand<'a>> {
        self.require_version(expr.span, 18, "function instantiation");
        let (params, args) = (function.generic?.params, self.type_arguments(written)?);
        if let Some(extra) = written.get(params.len()) {
            let (have, want) = (args.len(), params.len());
            bail!(
                self,
                extra,
                "got {have} type arguments but {} has {want} type parameters",
                function.expr
            );
        }
        function.expr = expr;
        function.generic = Some(self.types.keep(Substitution { params, args }));
        if args.len() == params.len() {
            self.finish_instance(&mut function, args)?;
        }
        Some(function)
    }

    /// Turns a generic function into its instance for these type arguments.
    pub(super) fn finish_instance(
        &mut self,
        function: &mut Operand<'a>,
        args: &'a [TypeId],
    ) -> Option<()> {
        let instance = Substitution { params: function.generic.take()?.params, args };
        function.ty = self.types.substitute(function.ty, instance);
        let (name, written) = match &function.expr.kind {
            ExprKind::Index { base, indices } => (&**base, &indices[..]),
            _ => (function.expr, &[][..]),
        };
        for node in [name.id, function.expr.id] {
            self.node(node).ty = function.ty;
            self.found_mut().type_args.insert(node, args);
        }
        self.verify_instance(function.expr.span, written, instance, 0)
    }

    /// Checks, in due course, that each argument after the first `skipped` satisfies its constraint.
    fn verify_instance(
        &mut self,
        span: Span,
        written: &'a [Expr],
        instance: Substitution<'a>,
        skipped: usize,
    ) -> Option<()> {
        if instance.args.iter().any(|&arg| self.types.nesting(arg) >= MAX_TYPE_NESTING) {
            bail!(self, span, "type arguments are nested more than {MAX_TYPE_NESTING} levels deep");
        }
        for (index, (&param, &arg)) in
            instance.params.iter().zip(instance.args).skip(skipped).enumerate()
        {
            let span = written.get(index).map_or(span, |expr| expr.span);
            self.note_flow(span, arg, param);
        }
        self.postpone(move |checker| {
            let pairs = instance.params.iter().zip(instance.args).skip(skipped);
            for (index, (&param, &arg)) in pairs.enumerate() {
                let constraint =
                    checker.types.substitute(checker.types.constraint(param), instance);
                if let Err(why) = checker.satisfies(arg, constraint) {
                    let span = written.get(index).map_or(span, |expr| expr.span);
                    bail!(checker, span, "{} does not satisfy {}{why}", arg, constraint);
                }
            }
            Some(())
        });
        Some(())
    }

    pub(super) fn note_flow(&mut self, span: Span, arg: TypeId, to: TypeId) {
        if !self.cx.site.is_trusted {
            let grows = !self.types.is_param(arg);
            self.flows.extend(self.types.params_in(arg).into_iter().map(|from| Flow {
                span,
                from,
                to,
                grows,
            }));
        }
    }

    /// A type argument that grows on its way round a cycle would need instances without end.
    pub(super) fn report_endless_instantiation(&mut self) {
        let flows = std::mem::take(&mut self.flows);
        let (mut graph, mut nodes) = (DiGraph::<TypeId, ()>::new(), FxHashMap::default());
        for flow in &flows {
            let [from, to] = [flow.from, flow.to]
                .map(|ty| *nodes.entry(ty).or_insert_with(|| graph.add_node(ty)));
            graph.add_edge(from, to, ());
        }
        let mut component = FxHashMap::default();
        for (index, members) in kosaraju_scc(&graph).into_iter().enumerate() {
            component.extend(members.into_iter().map(|node| (graph[node], index)));
        }
        if let Some(flow) =
            flows.iter().find(|it| it.grows && component[&it.from] == component[&it.to])
        {
            let note = message!(
                self,
                "{} is instantiated here with a type made from {}",
                flow.to,
                flow.from
            );
            let declared = match self.types.kind(flow.to) {
                crate::types::TypeKind::Param(id) => self.types.param(id).span,
                _ => flow.span,
            };
            self.report_with_note(declared, "instantiation cycle".into(), flow.span, note);
        }
    }
}
