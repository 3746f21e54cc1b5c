//! Equality saturation: applies every rule everywhere in an e-graph, for a fixed number of rounds.

use egg::{Id, Searcher, Subst};
use ir::Int;

use super::pattern::{Bindings, FIRST_CONSTANT, NUMBER, Pattern, variable};
use super::rule::Variant;
use super::term::{Graph, Head, Term};
use super::{Expr, Formula, Match, RuleSet};

const ROUNDS: usize = 4;
const MOST_CLASSES: usize = 120;

pub fn saturate(graph: &mut Graph, rules: &RuleSet) {
    // egg times each rebuild for its log, and its real clock spends 0.6 ms on calibration.
    quanta::with_clock(&quanta::Clock::mock().0, || {
        graph.rebuild();
        for _ in 0..ROUNDS {
            let mut changed = false;
            for (variant, bound, formula) in search(graph, rules) {
                let (left, right) =
                    (add_pattern(graph, &variant.pattern, &bound), add(graph, &formula, &bound));
                changed |= graph.union_trusted(left, right, variant.rule.name);
            }
            graph.rebuild();
            if !changed || graph.number_of_classes() > MOST_CLASSES {
                break;
            }
        }
    });
}

fn search<'a>(graph: &Graph, rules: &'a RuleSet) -> Vec<(&'a Variant, Bindings<Id>, Formula)> {
    let mut heads: Vec<Head> = graph.nodes().iter().map(|term| term.head).collect();
    heads.sort_unstable();
    heads.dedup();
    let present = heads.iter().fold(0, |set, head| set | 1 << head.number());
    let variants = heads.into_iter().flat_map(|head| rules.rooted_at(head));
    let mut found = Vec::new();
    for variant in variants.filter(|variant| variant.operations & !present == 0) {
        let searcher = variant.searcher.get_or_init(|| variant.pattern.for_egg());
        let substitutions = searcher.search(graph).into_iter().flat_map(|matches| matches.substs);
        found.extend(substitutions.filter_map(|subst| build(graph, variant, &subst)));
    }
    found
}

fn build<'a>(
    graph: &Graph,
    variant: &'a Variant,
    subst: &Subst,
) -> Option<(&'a Variant, Bindings<Id>, Formula)> {
    let bound: Bindings<Id> = std::array::from_fn(|slot| subst.get(variable(slot)).copied());
    let known = |slot: usize| graph[bound[slot].expect("the pattern has this variable")].data;
    if !bound[FIRST_CONSTANT..].iter().flatten().all(|&id| graph[id].data.range.single().is_some())
    {
        return None;
    }
    let types = bound.map(|id| graph[id?].data.ty.as_int());
    if let Some(number) = variant.number
        && Int::new(types[NUMBER]?, number).value() != known(NUMBER).range.low
    {
        return None;
    }
    let formula = (variant.rule.build)(&Match { types, range: &|slot| known(slot).range })?;
    Some((variant, bound, formula))
}

/// The very term that a pattern matched, from which an explanation of the rule starts.
fn add_pattern(graph: &mut Graph, pattern: &Pattern, bound: &Bindings<Id>) -> Id {
    let slot = match pattern {
        Pattern::Variable(slot) => *slot,
        Pattern::Number(_) => NUMBER,
        Pattern::Apply(head, args) => {
            let args = args.iter().map(|arg| add_pattern(graph, arg, bound)).collect();
            return graph.add_uncanonical(Term { head: *head, args });
        }
    };
    bound[slot].expect("the match binds every variable")
}

fn add(graph: &mut Graph, formula: &Formula, bound: &Bindings<Id>) -> Id {
    match formula {
        Expr::Leaf(slot, _) => bound[*slot].expect("the pattern has this variable"),
        Expr::Apply(op, ty, args) => {
            let head = Head::new(*op, *ty).expect("a rule builds integer arithmetic");
            let args = args.iter().map(|arg| add(graph, arg, bound)).collect();
            graph.add_uncanonical(Term { head, args })
        }
    }
}
