//! Proves a claim at a point of a function, asking with a small slice first and then with more.

use std::sync::Arc;

use anyhow::Result;
use ir::{Block, Cfg, Dominators, EdgeId, Function, Op, Program, Value};
use passes::claims::{Invariant, Quantity};
use rustc_hash::{FxHashMap, FxHashSet};

use super::meaning::{Meaning, Term, any_leaf};
use super::query::{Query, Theory};
use super::slice::{Extent, Slice};
use super::solver::{Answer, Solver};
use super::tally::Verdict;

/// For each attempt: how often the slice grows by the facts that bear on it, and its depth.
const ATTEMPTS: [(u32, u32); 5] = [(0, 5), (1, 5), (1, 6), (2, 8), (u32::MAX, u32::MAX)];

#[derive(Clone, Copy)]
pub enum Point {
    Before(Value),
    Edge(EdgeId),
}

#[derive(Clone, Copy)]
pub enum Claim<'a> {
    Holds(&'a Term),
    Invariant(&'a Invariant),
}

pub struct Goal<'a> {
    pub at: Point,
    pub premises: &'a [Term],
    pub claim: Claim<'a>,
}

pub struct Code<'a> {
    pub meaning: Meaning<'a>,
    /// Those that have been proved, or are being proved together.
    pub invariants: Vec<Invariant>,
    cfg: Arc<Cfg>,
    dominators: Arc<Dominators>,
    /// For each block, its instructions' promises, each with the place of its instruction.
    promises: FxHashMap<Block, Vec<(usize, Term)>>,
}

impl<'a> Code<'a> {
    pub fn new(program: &'a Program, func: &'a Function) -> Code<'a> {
        let (meaning, cfg) = (Meaning { program, func }, Cfg::new(func));
        let promised = |&block: &Block| {
            let insts = func.insts(block).enumerate();
            (block, insts.filter_map(|(at, inst)| Some((at, meaning.promise(inst)?))).collect())
        };
        let promises = cfg.order().iter().map(promised).collect();
        let dominators = Dominators::new(func, &cfg);
        Code { meaning, invariants: Vec::new(), cfg, dominators, promises }
    }

    /// Keeps those guesses that hold by induction, if they are assumed together: each must hold on
    /// every edge into its loop (Flanagan and Leino, "Houdini", 2001). No guess is trusted.
    pub fn adopt(&mut self, solver: &mut Solver, mut guesses: Vec<Invariant>) -> Result<()> {
        guesses.retain(|guess| self.is_about_its_header(guess));
        self.invariants = guesses;
        loop {
            let mut kept = Vec::new();
            for guess in &self.invariants {
                kept.extend(self.is_inductive(solver, guess)?.then(|| guess.clone()));
            }
            if kept.len() == self.invariants.len() {
                return Ok(());
            }
            self.invariants = kept;
        }
    }

    pub fn judge(&self, solver: &mut Solver, goal: &Goal<'_>) -> Result<Verdict> {
        let (answer, extent) = self.search(solver, goal)?;
        if answer != Answer::Possible {
            return Ok(answer.into());
        }
        // A later iteration may have been imagined that never happens. The first is real.
        let extent = self.grown(Extent { is_first_iteration: true, ..extent }, goal, u32::MAX);
        Ok(match solver.decide(|query| drop(Slice::write(self, &extent, goal, query)))? {
            Answer::Possible => Verdict::Refuted,
            _ => Verdict::Open("the loop invariants that Z3 could prove do not imply it"),
        })
    }

    /// Looks for a way in which the goal fails.
    fn search(&self, solver: &mut Solver, goal: &Goal<'_>) -> Result<(Answer, Extent)> {
        let wanted = FxHashSet::default();
        let mut extent =
            Extent { wanted, depth: 0, crosses_joins: false, is_first_iteration: false };
        let (mut answer, mut unsettled) = (Answer::Unknown, Vec::new());
        let mut ask = |theory, extent: &Extent| {
            solver.ask(theory, |query| drop(Slice::write(self, extent, goal, query)))
        };
        for (attempt, (steps, depth)) in ATTEMPTS.into_iter().enumerate() {
            extent =
                self.grown(Extent { depth, crosses_joins: attempt > 1, ..extent }, goal, steps);
            answer = ask(Theory::Integers, &extent)?;
            match answer {
                Answer::Impossible => return Ok((answer, extent)),
                Answer::Possible => unsettled.clear(),
                Answer::Unknown => unsettled.push(extent.clone()),
            }
        }
        for extent in unsettled {
            answer = ask(Theory::Bits, &extent)?;
            if answer == Answer::Impossible {
                break;
            }
        }
        Ok((answer, extent))
    }

    fn grown(&self, mut extent: Extent, goal: &Goal<'_>, steps: u32) -> Extent {
        for _ in 0..steps {
            let before = extent.wanted.len();
            let named = Slice::write(self, &extent, goal, &mut Query::new(Theory::Integers));
            extent.wanted.extend(named);
            if extent.wanted.len() == before {
                break;
            }
        }
        extent
    }

    fn is_inductive(&self, solver: &mut Solver, guess: &Invariant) -> Result<bool> {
        for &edge in self.cfg.incoming(guess.header) {
            let on_edge = |(by, term): &(i128, Term)| {
                (*by, term.substitute(&|&quantity| self.passed(quantity, edge)))
            };
            let next =
                Invariant { multiples: guess.multiples.iter().map(on_edge).collect(), ..*guess };
            let goal =
                Goal { at: Point::Edge(edge), premises: &[], claim: Claim::Invariant(&next) };
            if self.search(solver, &goal)?.0 != Answer::Impossible {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether all that it mentions has a value when the header is reached.
    fn is_about_its_header(&self, guess: &Invariant) -> bool {
        let func = self.meaning.func;
        let mut is_later = |&(value, _): &Quantity| match func.block_of(value) {
            Some(block) if block == guess.header => func.op(value) != Op::Param,
            block => block.is_none_or(|block| !self.dominates(block, guess.header)),
        };
        guess.multiples.iter().all(|(_, term)| !any_leaf(term, &mut is_later))
    }

    /// What a quantity will be once an edge is taken.
    pub fn passed(&self, (value, part): Quantity, edge: EdgeId) -> Quantity {
        let func = self.meaning.func;
        let index = func.params(func.target(edge)).iter().position(|&param| param == value);
        (index.map_or(value, |index| func.edge_arg(edge, index)), part)
    }

    pub fn promises(&self, block: Block, before: Option<Value>) -> impl Iterator<Item = &Term> {
        let end = before.and_then(|inst| self.meaning.func.insts(block).position(|it| it == inst));
        let made =
            self.promises[&block].iter().take_while(move |it| end.is_none_or(|end| it.0 < end));
        made.map(|(_, promise)| promise)
    }

    pub fn blocks(&self) -> &[Block] {
        self.cfg.order()
    }

    pub fn forward_edges(&self, to: Block) -> impl Iterator<Item = EdgeId> {
        self.cfg.incoming(to).iter().copied().filter(move |&edge| !self.goes_back(edge))
    }

    pub fn back_edges(&self, to: Block) -> impl Iterator<Item = EdgeId> {
        self.cfg.incoming(to).iter().copied().filter(move |&edge| self.goes_back(edge))
    }

    fn goes_back(&self, edge: EdgeId) -> bool {
        self.cfg.rank(edge.from) >= self.cfg.rank(self.meaning.func.target(edge))
    }

    pub fn parent(&self, block: Block) -> Option<Block> {
        self.dominators.parent(block)
    }

    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.dominators.dominates(a, b)
    }
}
