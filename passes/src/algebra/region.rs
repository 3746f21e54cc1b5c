//! The arithmetic around one instruction: into an e-graph, and back into the function.
//!
//! An e-graph serves one instruction, and its answer is placed at that instruction. So a range
//! that was proved there may be assumed without leaking to any other place.

use egg::{Extractor, FlatTerm, Id, RecExpr};
use ir::{
    BinOp, Builder, Cfg, Cmp, Editor, EntityRef, Function, Remark, Scope, Ty, Types, UnOp, Value,
    Values,
};

use super::RuleSet;
use super::saturate::saturate;
use super::term::{Graph, Head, Inputs, Known, Latency, Term};
use crate::analysis::range::Range;

/// How many operations deep a region is, and so how deep a pattern may be.
pub(super) const DEPTH: u32 = 4;

/// How often each value is used by code that is itself used. It guides costs alone, so it may be
/// out of date.
pub struct Sharing(Vec<u8>);

impl Sharing {
    pub fn new(func: &Function, cfg: &Cfg) -> Sharing {
        let mut counts = vec![0u8; func.value_ids()];
        let count = |counts: &mut [u8], value: Value| {
            counts[value.index()] = counts[value.index()].saturating_add(1);
        };
        for &block in cfg.order().iter().rev() {
            let passed = func.edges(block).flat_map(|edge| func.edge_args(edge));
            passed.for_each(|arg| count(&mut counts, arg));
            for inst in func.insts_backward(block) {
                if counts[inst.index()] > 0 || !func.effects(inst).is_pure() {
                    func.args(inst).for_each(|arg| count(&mut counts, arg));
                }
            }
        }
        Sharing(counts)
    }

    fn is_shared(&self, value: Value) -> bool {
        self.0.get(value.index()).is_none_or(|&count| count > 1)
    }
}

pub struct Region {
    root: Value,
    terms: RecExpr<Term>,
    /// The values that will be computed whatever becomes of the root, and so cost nothing.
    inputs: Vec<Value>,
    known: Inputs,
    /// Which term each input is equal to, where its definition is part of the region.
    definitions: Vec<(usize, Id)>,
    /// The term of each value met so far.
    seen: Vec<(Value, Id)>,
    cost: u32,
}

/// What a region is cut from.
struct Source<'a> {
    func: &'a Function,
    types: &'a Types,
    sharing: Option<&'a Sharing>,
}

impl Region {
    /// The arithmetic that computes `root`. With no `sharing`, it is `root` alone.
    pub fn around(
        func: &Function,
        types: &Types,
        sharing: Option<&Sharing>,
        root: Value,
    ) -> Region {
        let (terms, inputs, known, definitions, seen) = Default::default();
        let mut region = Region { root, terms, inputs, known, definitions, seen, cost: 0 };
        region.add(&Source { func, types, sharing }, root, DEPTH, true);
        region
    }

    /// Narrows the range of an input by what holds at the root.
    pub fn assume(&mut self, input: Value, range: Range) {
        if let Some(index) = self.inputs.iter().position(|&value| value == input) {
            let narrowed = self.known.0[index].range.intersection(range);
            // Code that never runs can be proved anything of.
            if narrowed.low <= narrowed.high {
                self.known.0[index].range = narrowed;
            }
        }
    }

    /// Replaces the root by the cheapest expression that the rules find, if that is cheaper.
    /// `why` is completed with the derivation.
    pub fn improve(
        &self,
        edit: &mut Editor<'_>,
        rules: &RuleSet,
        why: impl Fn(Scope<'_>) -> Remark,
    ) -> Option<Value> {
        let (graph, root) = self.saturated(Graph::new(self.known.clone()), rules);
        let (cost, best) = Extractor::new(&graph, Latency).find_best(root);
        if cost >= self.cost {
            return None;
        }
        let why = |scope: Scope<'_>| self.explain(scope, rules, &best, why(scope));
        edit.rewrite(self.root, &why, |builder| {
            let new = self.emit(builder, &best);
            builder.replace(self.root, new);
            new
        })
    }

    fn add(&mut self, source: &Source<'_>, value: Value, depth: u32, is_paid_for: bool) -> Id {
        let func = source.func;
        if let Some(&(_, id)) = self.seen.iter().find(|&&(seen, _)| seen == value) {
            return id;
        }
        let reaches = value == self.root || depth > 0 && source.sharing.is_some();
        let id = match Head::of(func, value) {
            Some(head @ Head::Const(_)) => self.terms.add(Term::leaf(head)),
            Some(head) if reaches => {
                let stays = value != self.root
                    && (!is_paid_for
                        || source.sharing.is_some_and(|sharing| sharing.is_shared(value))
                        || func.block_of(value) != func.block_of(self.root));
                self.cost += if stays { 0 } else { head.cost() };
                let args =
                    func.args(value).map(|arg| self.add(source, arg, depth - 1, !stays)).collect();
                let id = self.terms.add(Term { head, args });
                if stays {
                    let input = self.add_input(source, value);
                    self.definitions.push((input, id));
                }
                id
            }
            _ => {
                let input = self.add_input(source, value);
                self.terms.add(Term::leaf(Head::Input(input)))
            }
        };
        self.seen.push((value, id));
        id
    }

    fn add_input(&mut self, source: &Source<'_>, value: Value) -> usize {
        self.inputs.push(value);
        self.known.0.push(match source.func.ty(value) {
            Ty::Bool => Known::BOOL,
            ty => Known { ty, range: Range::of(source.func, source.types, value) },
        });
        self.inputs.len() - 1
    }

    fn saturated(&self, mut graph: Graph, rules: &RuleSet) -> (Graph, Id) {
        let mut ids: Vec<Id> = Vec::with_capacity(self.terms.len());
        for term in &self.terms {
            let args = term.args.iter().map(|&arg| ids[usize::from(arg)]).collect();
            ids.push(graph.add_uncanonical(Term { head: term.head, args }));
        }
        for &(input, definition) in &self.definitions {
            let input = graph.add_uncanonical(Term::leaf(Head::Input(input)));
            graph.union_trusted(input, ids[usize::from(definition)], "definition");
        }
        saturate(&mut graph, rules);
        (graph, ids[ids.len() - 1])
    }

    fn emit(&self, builder: &mut Builder<'_>, best: &RecExpr<Term>) -> Value {
        let mut values: Vec<Value> = Vec::with_capacity(best.len());
        for term in best {
            let args: Values = term.args.iter().map(|&arg| values[usize::from(arg)]).collect();
            let ty = match term.head {
                Head::Input(index) => {
                    values.push(builder.resolve(self.inputs[index]));
                    continue;
                }
                Head::Const(int) => Ty::Int(int.ty()),
                Head::Convert(ty) => Ty::Int(ty),
                Head::Compare(_) => Ty::Bool,
                Head::Unary(_) | Head::Binary(_) => builder.ty(args[0]),
                Head::Select => builder.ty(args[1]),
            };
            values.push(builder.emit(term.head.op().expect("it is no input"), ty, &args));
        }
        values[values.len() - 1]
    }

    /// Adds egg's derivation. It comes from a second e-graph, so that recording cannot sway the
    /// choice between equal costs.
    fn explain(
        &self,
        scope: Scope<'_>,
        rules: &RuleSet,
        best: &RecExpr<Term>,
        mut remark: Remark,
    ) -> Remark {
        let graph = Graph::new(self.known.clone()).with_explanations_enabled();
        let (mut graph, root) =
            self.saturated(graph.without_explanation_length_optimization(), rules);
        let answer = graph.add_expr_uncanonical(best);
        if graph.find(answer) == graph.find(root) {
            for step in graph.explain_id_equivalence(root, answer).make_flat_explanation().iter() {
                let Some(rule) =
                    rule_in(step).and_then(|name| rules.rules.iter().find(|it| it.name == name))
                else {
                    continue;
                };
                remark.rule.get_or_insert(rule.name);
                let term = self.spell(scope, step, false);
                remark =
                    remark.note(format!("`{term}`, because {} ({})", rule.says, rule.name), None);
            }
        }
        remark.caused_by(
            self.seen.iter().map(|&(value, _)| value).filter(|&value| value != self.root),
        )
    }

    /// A term as Go would write it.
    fn spell(&self, scope: Scope<'_>, term: &FlatTerm<Term>, is_operand: bool) -> String {
        let args =
            |is_operand| term.children.iter().map(move |arg| self.spell(scope, arg, is_operand));
        let call = |name: &str| format!("{name}({})", args(false).collect::<Vec<_>>().join(", "));
        let enclose = |text: String| if is_operand { format!("({text})") } else { text };
        let infix = |sign: &str| enclose(args(true).collect::<Vec<_>>().join(&format!(" {sign} ")));
        match term.node.head {
            Head::Input(index) => {
                let name = scope.describe(self.inputs[index]);
                let is_operation = matches!(scope.func.op(self.inputs[index]), ir::Op::Binary(_));
                if is_operation && scope.func.variable(self.inputs[index]).is_none() {
                    enclose(name)
                } else {
                    name
                }
            }
            Head::Const(int) => int.to_string(),
            Head::Unary(UnOp::Neg) => format!("-{}", args(true).collect::<String>()),
            Head::Unary(UnOp::Not) => format!("^{}", args(true).collect::<String>()),
            Head::Unary(op) => call(op.name()),
            Head::Binary(op) => sign(op).map_or_else(|| call(op.name()), infix),
            Head::Compare(Cmp::Eq) => infix("=="),
            Head::Compare(Cmp::Ne) => infix("!="),
            Head::Compare(Cmp::Lt) => infix("<"),
            Head::Compare(Cmp::Le) => infix("<="),
            Head::Select => call("select"),
            Head::Convert(ty) => {
                call(&format!("{}int{}", if ty.is_signed() { "" } else { "u" }, ty.bits()))
            }
        }
    }
}

/// The rule that led to a step of an explanation.
fn rule_in(step: &FlatTerm<Term>) -> Option<&'static str> {
    let own = step.forward_rule.or(step.backward_rule).map(|name| name.as_str());
    own.or_else(|| step.children.iter().find_map(rule_in))
}

/// The operator that Go has for an operation.
pub fn sign(op: BinOp) -> Option<&'static str> {
    Some(match op {
        BinOp::Add => "+",
        BinOp::Sub => "-",
        BinOp::Mul => "*",
        BinOp::Div => "/",
        BinOp::Rem => "%",
        BinOp::And => "&",
        BinOp::Or => "|",
        BinOp::Xor => "^",
        BinOp::Shl => "<<",
        BinOp::Shr => ">>",
        BinOp::MulHigh | BinOp::Rotl | BinOp::Min | BinOp::Max | BinOp::Copysign => return None,
    })
}
