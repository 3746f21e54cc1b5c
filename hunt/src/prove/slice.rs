//! Writes what is known at a point of a function, or as much of it as bears on a goal.
//!
//! Walk back from the point along the path that was run, and at a loop's header skip to where the
//! loop was entered. That meets no block twice, so one variable can stand for each value. At a join,
//! the path came by one of the edges, and the parameters are what that edge passed. At a header they
//! may be anything that satisfies its invariants.
//!
//! Leaving out a fact or a definition only makes a goal harder to prove, so any slice is sound.

use ir::{Block, EdgeId, Op, Ty, Value, part};
use passes::claims::{Expr, Invariant, Quantity};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Claim, Code, Goal, Point};
use super::meaning::{Term, any_leaf, equal};
use super::query::{Query, Symbol};

/// How much goes into a query.
#[derive(Clone)]
pub struct Extent {
    /// A fact is written if it mentions one of these, or what is computed from them.
    pub wanted: FxHashSet<Quantity>,
    /// How many definitions deep a fact or goal is followed.
    pub depth: u32,
    /// Whether a join's parameter counts as computed from what is passed to it.
    pub crosses_joins: bool,
    /// Whether each loop is in its first iteration. Then what is possible really happens.
    pub is_first_iteration: bool,
}

/// Something that is known, and has not been written yet.
#[derive(Clone)]
enum Fact {
    Holds(Term),
    Invariant(usize),
    /// What was learnt between the end of the block's immediate dominator and its own end.
    Passed(Block),
    /// All the facts of one list hold.
    Cases(Vec<Vec<Fact>>),
}

pub struct Slice<'a> {
    code: &'a Code<'a>,
    extent: &'a Extent,
    relevance: FxHashMap<Quantity, bool>,
    learnt: FxHashMap<Block, Vec<Fact>>,
    /// Each with the depth to which it has been defined.
    symbols: FxHashMap<Quantity, (Symbol, u32)>,
    blocks: FxHashMap<Block, Symbol>,
}

impl<'a> Slice<'a> {
    /// Assumes what is known, and that the goal fails. Returns the quantities that it has named.
    pub fn write(
        code: &'a Code<'a>,
        extent: &'a Extent,
        goal: &Goal<'_>,
        query: &mut Query,
    ) -> FxHashSet<Quantity> {
        let (relevance, learnt, symbols, blocks) = Default::default();
        let mut slice = Slice { code, extent, relevance, learnt, symbols, blocks };
        let claim = match goal.claim {
            Claim::Holds(term) => slice.term(query, term, extent.depth),
            Claim::Invariant(invariant) => slice.invariant(query, invariant),
        };
        query.assume(&format!("(not {claim})"));
        let mut facts = match goal.at {
            Point::Edge(edge) => slice.on_edge(edge, None),
            Point::Before(inst) => {
                let block = code.meaning.func.block_of(inst).expect("it is in the function");
                [slice.in_block(block, Some(inst)), slice.chain(code.parent(block), None)].concat()
            }
        };
        facts.extend(goal.premises.iter().filter_map(|it| slice.relevant(it)));
        for fact in facts {
            let fact = slice.fact(query, &fact);
            query.assume(&fact.text);
        }
        slice.symbols.into_keys().collect()
    }

    /// What is known on an edge, beyond what was known at the end of `since`.
    fn on_edge(&mut self, edge: EdgeId, since: Option<Block>) -> Vec<Fact> {
        let mut facts = self.chain(Some(edge.from), since);
        facts.extend(self.code.meaning.condition(edge).and_then(|it| self.relevant(&it)));
        facts
    }

    /// The blocks up the dominator tree that teach anything.
    fn chain(&mut self, from: Option<Block>, since: Option<Block>) -> Vec<Fact> {
        let code = self.code;
        let blocks = std::iter::successors(from, |&block| code.parent(block));
        let mut facts = Vec::new();
        for block in blocks.take_while(|&block| Some(block) != since) {
            if !self.learnt.contains_key(&block) {
                let learnt = self.in_block(block, None);
                self.learnt.insert(block, learnt);
            }
            facts.extend((!self.learnt[&block].is_empty()).then_some(Fact::Passed(block)));
        }
        facts
    }

    fn in_block(&mut self, block: Block, before: Option<Value>) -> Vec<Fact> {
        let code = self.code;
        let mut facts = self.on_arrival(block);
        for (index, invariant) in code.invariants.iter().enumerate() {
            let mut terms = invariant.multiples.iter();
            if invariant.header == block && terms.any(|(_, term)| self.relevant(term).is_some()) {
                facts.push(Fact::Invariant(index));
            }
        }
        let promises = code.promises(block, before);
        facts.extend(promises.filter_map(|promise| self.relevant(promise)));
        facts
    }

    fn on_arrival(&mut self, block: Block) -> Vec<Fact> {
        let (code, is_first) = (self.code, self.extent.is_first_iteration);
        // With several entries, a loop may also be entered by an edge that seems to go back.
        if !is_first && code.back_edges(block).any(|edge| !code.dominates(block, edge.from)) {
            return Vec::new();
        }
        let params = code.meaning.func.params(block).iter();
        let passed: Vec<Quantity> = match is_first || code.back_edges(block).next().is_none() {
            true => params.flat_map(|&param| code.meaning.quantities(param)).collect(),
            false => Vec::new(),
        };
        let passed: Vec<Quantity> = passed.into_iter().filter(|&it| self.bears(it)).collect();
        let mut cases = Vec::new();
        for edge in code.forward_edges(block) {
            let mut facts = self.on_edge(edge, code.parent(block));
            facts.extend(passed.iter().map(|&it| {
                let [param, arg] = [it, code.passed(it, edge)].map(|it| code.meaning.quantity(it));
                Fact::Holds(equal(param, arg))
            }));
            if facts.is_empty() {
                return facts;
            }
            cases.push(facts);
        }
        if cases.len() <= 1 { cases.concat() } else { vec![Fact::Cases(cases)] }
    }

    fn relevant(&mut self, term: &Term) -> Option<Fact> {
        let has_leaf = any_leaf(term, &mut |_| true);
        let bears = !has_leaf && !self.extent.wanted.is_empty()
            || any_leaf(term, &mut |&leaf| self.bears(leaf));
        bears.then(|| Fact::Holds(term.clone()))
    }

    fn bears(&mut self, quantity: Quantity) -> bool {
        let (code, wanted, (value, part)) = (self.code, &self.extent.wanted, quantity);
        if wanted.is_empty() || wanted.contains(&quantity) {
            return !wanted.is_empty();
        }
        if let Some(&known) = self.relevance.get(&quantity) {
            return known;
        }
        let func = code.meaning.func;
        let join = func.block_of(value).filter(|&block| {
            func.op(value) == Op::Param && code.back_edges(block).next().is_none()
        });
        let bears = match (code.meaning.definition(quantity), join) {
            (Some(term), _) => any_leaf(&term, &mut |&leaf| self.bears(leaf)),
            // The value of `a && b` tells which way the path went.
            (_, Some(join)) if self.extent.crosses_joins => code
                .forward_edges(join)
                .any(|edge| func.ty(value) == Ty::Bool || self.bears(code.passed(quantity, edge))),
            _ => part == Some(part::CAP) && self.bears((value, Some(part::LEN))),
        };
        self.relevance.insert(quantity, bears);
        bears
    }

    fn fact(&mut self, query: &mut Query, fact: &Fact) -> Symbol {
        match fact {
            Fact::Holds(term) => self.term(query, term, self.extent.depth),
            Fact::Invariant(index) => self.invariant(query, &self.code.invariants[*index]),
            Fact::Passed(block) => self.blocks.get(block).cloned().unwrap_or_else(|| {
                let symbol = self.all(query, &self.learnt[block].clone());
                self.blocks.insert(*block, symbol.clone());
                symbol
            }),
            Fact::Cases(cases) => {
                let cases: Vec<Symbol> = cases.iter().map(|it| self.all(query, it)).collect();
                query.apply(Op::Binary(ir::BinOp::Or), Ty::Bool, &cases)
            }
        }
    }

    fn all(&mut self, query: &mut Query, facts: &[Fact]) -> Symbol {
        match &facts.iter().map(|fact| self.fact(query, fact)).collect::<Vec<Symbol>>()[..] {
            [only] => only.clone(),
            several => query.apply(Op::Binary(ir::BinOp::And), Ty::Bool, several),
        }
    }

    fn invariant(&mut self, query: &mut Query, invariant: &Invariant) -> Symbol {
        let multiple = |(by, term): &(i128, Term)| (*by, self.term(query, term, self.extent.depth));
        let multiples: Vec<(i128, Symbol)> = invariant.multiples.iter().map(multiple).collect();
        query.is_not_negative(&multiples, invariant.constant)
    }

    fn term(&mut self, query: &mut Query, term: &Expr<Quantity>, depth: u32) -> Symbol {
        query.term(term, &mut |query, &leaf, ty| self.quantity(query, leaf, ty, depth))
    }

    fn quantity(&mut self, query: &mut Query, quantity: Quantity, ty: Ty, depth: u32) -> Symbol {
        let known = match self.symbols.get(&quantity) {
            Some((symbol, defined)) if *defined >= depth => return symbol.clone(),
            known => known.map(|(symbol, _)| symbol.clone()),
        };
        let meaning = self.code.meaning;
        let definition = match meaning.quantity(quantity) {
            constant @ Expr::Apply(..) => Some(constant),
            Expr::Leaf(..) => meaning.definition(quantity).filter(|_| depth > 0),
        };
        // Taking a length from its slice is no step worth counting.
        let step =
            u32::from(matches!(definition, Some(Expr::Apply(_, _, ref args)) if !args.is_empty()));
        let below = if depth == u32::MAX { depth } else { depth - step };
        let defined = definition.map(|term| self.term(query, &term, below));
        let symbol = match (known, defined) {
            (Some(known), Some(defined)) if known.text != defined.text => {
                query.assume(&format!("(= {known} {defined})"));
                known
            }
            (known, defined) => known.or(defined).unwrap_or_else(|| query.variable(ty)),
        };
        self.symbols.insert(quantity, (symbol.clone(), depth));
        if let Some(limits) = meaning.limits(quantity) {
            let limits = self.term(query, &limits, depth);
            query.assume(&limits.text);
        }
        symbol
    }
}
