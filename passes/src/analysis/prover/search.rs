//! The search for a proof of `goal >= 0`.
//!
//! Any proof must get rid of the goal's latest atom, so the search branches only on the ways to do
//! that: a fact, the atom's own range, or a split into cases.
//!
//! A split at a block's parameter proves the goal on each edge into the block. At a loop's header it
//! is meanwhile assumed wherever the block dominates, which includes the back edges. This is induction
//! on time: were the goal ever false at the top of the block, then on the edge taken just before
//! the first such moment it was proved true, from what held until then. If a split fails, so does
//! everything that was proved while it was assumed.

use ir::Block;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::atoms::{Atom, Linear};
use super::facts::{FactId, Lead, Source};
use super::learn::MOST_CASES;
use super::points::Point;
use super::{Proof, Prover};

/// Short proofs are looked for first, so that a wrong turn cannot use up all the fuel.
const DEPTHS: [usize; 3] = [5, 10, 20];
const MOST_HYPOTHESES: usize = 4;
const MOST_INVARIANTS: usize = 12;
/// A function starts with some fuel and earns some with each question, which bounds the average.
const INITIAL_FUEL: u32 = 1_500;
const FUEL_PER_QUESTION: u32 = 12;

#[derive(Default)]
pub struct Search {
    /// The facts that the proof so far rests on.
    pub used: Vec<FactId>,
    /// The goals that are being proved, outermost first.
    path: Vec<(Linear, Point)>,
    /// The goals of the inductions that are under way, each with the length of the path to it.
    hypotheses: Vec<(Linear, usize)>,
    /// The invariants in the order in which they were filed, with the atoms they were filed under.
    trail: Vec<Atom>,
    /// Splits that failed with nothing assumed and nothing cut short.
    refuted: FxHashSet<(Block, Linear)>,
    depth: usize,
    /// How many times the search stopped for want of depth or fuel.
    cuts: u32,
    fuel: u32,
    earned: u32,
    spent: u32,
}

impl Search {
    pub fn ran_out(&self) -> bool {
        self.fuel == 0
    }

    /// Forgets the facts used since there were `mark` of them. Returns false, for failure.
    pub fn retract(&mut self, mark: usize) -> bool {
        self.used.truncate(mark);
        false
    }
}

impl Prover<'_> {
    /// Runs one question, with at most this much fuel.
    pub(super) fn ask(
        &mut self,
        most: u32,
        mut question: impl FnMut(&mut Self) -> bool,
    ) -> Option<Proof> {
        self.search.earned = self.search.earned.saturating_add(FUEL_PER_QUESTION.min(most / 4));
        let fuel = most.min(self.search.earned.saturating_add(INITIAL_FUEL) - self.search.spent);
        self.search.fuel = fuel;
        let mut proved = false;
        for depth in DEPTHS {
            (self.search.depth, self.search.cuts) = (depth, 0);
            self.search.used.clear();
            proved = question(self);
            if proved || self.search.cuts == 0 || self.search.ran_out() {
                break;
            }
        }
        // Only wasted fuel counts against the function.
        self.search.spent += if proved { 0 } else { fuel - self.search.fuel };
        proved.then(|| Proof(std::mem::take(&mut self.search.used)))
    }

    pub(super) fn prove(&mut self, goal: &Linear, at: Point) -> bool {
        let goal = goal.reduced();
        let range = self.atoms.range(&goal);
        if range.low >= 0 || range.high < 0 {
            return range.low >= 0;
        }
        let search = &mut self.search;
        let is_no_easier = |(outer, place): &(Linear, Point)| {
            *place == at && outer.terms() == goal.terms() && goal.constant <= outer.constant
        };
        // Meeting a goal again is a circle, unless there is a new hypothesis to prove it with.
        let since = search.hypotheses.last().map_or(0, |&(_, depth)| depth);
        if search.path[since..].iter().any(is_no_easier) {
            return false;
        }
        if search.fuel == 0 || search.path.len() >= search.depth {
            search.cuts += 1;
            return false;
        }
        search.fuel -= 1;
        search.path.push((goal, at));
        let atom = self.atoms.latest(&goal).expect("a constant is settled by its range");
        let proved = self.eliminate(&goal, atom, at);
        self.search.path.pop();
        proved
    }

    /// Whether a branch or check has shown `a != b` itself.
    pub(super) fn is_known_to_differ(&mut self, a: &Linear, b: &Linear, at: Point) -> bool {
        let Some(gap) = b.minus(a) else { return false };
        let Some(atom) = self.atoms.latest(&gap) else { return false };
        // "If the gap is at least 0 then it is at least 1" says just that.
        let says_so = |lead| {
            let Lead::Fact(id) = lead else { return None };
            let fact = &self.facts.all[id];
            (fact.provided == [gap] && fact.form == gap.plus_constant(-1)).then_some(id)
        };
        let found = self.facts.leads(atom, at).find_map(says_so);
        self.search.used.extend(found);
        found.is_some()
    }

    fn eliminate(&mut self, goal: &Linear, atom: Atom, at: Point) -> bool {
        let from_below = goal.coefficient(atom) > 0;
        let (facts, cases) = self.candidates(atom, at);
        let range = self.atoms[atom].range;
        let by_range = goal
            .substitute(atom, &Linear::constant(if from_below { range.low } else { range.high }));
        let by_fact =
            |&fact: &FactId| Some((goal.cancel(atom, &self.facts.all[fact].form)?, Some(fact)));
        let steps = facts.iter().filter_map(by_fact).chain(by_range.map(|rest| (rest, None)));
        // What ranges settle comes first, and then what leaves the fewest atoms.
        let rank = |(rest, fact): (Linear, Option<FactId>)| {
            let range = self.atoms.range(&rest);
            let conditions = fact.map_or(0, |fact| self.facts.all[fact].provided.len());
            let atoms = if range.low >= 0 { 0 } else { rest.terms().len() };
            (range.high >= 0).then_some(((atoms, conditions), rest, fact))
        };
        let mut steps: SmallVec<[_; 4]> = steps.filter_map(rank).collect();
        steps.sort_by_key(|step| step.0);
        let mark = self.search.used.len();
        for (_, rest, fact) in steps {
            if self.prove(&rest, at) && fact.is_none_or(|fact| self.applies(fact, at)) {
                return true;
            }
            self.search.retract(mark);
        }
        if let Some(forms) = self.alternatives(atom, from_below) {
            let holds_for =
                |form| goal.substitute(atom, form).is_some_and(|goal| self.prove(&goal, at));
            return forms.iter().all(holds_for) || self.search.retract(mark);
        }
        // A hypothesis that was too weak would only be followed by a stronger one, without end.
        if self.search.hypotheses.iter().any(|(hypothesis, _)| hypothesis.terms() == goal.terms()) {
            return false;
        }
        let own_block = self.param_of(atom).map(|(_, block)| block);
        cases
            .into_iter()
            .chain(own_block)
            .any(|block| self.points.block(block).contains(at) && self.split(block, goal))
    }

    /// The facts about an atom that hold at a point, and the nearest block whose cases may help.
    fn candidates(&mut self, atom: Atom, at: Point) -> (SmallVec<[FactId; 16]>, Option<Block>) {
        let invariants = self.facts.about[atom].invariants.iter().rev().take(MOST_INVARIANTS);
        let mut facts: SmallVec<[FactId; 16]> = invariants.copied().collect();
        let (invariants, mut cases) = (facts.len(), None);
        let leads: SmallVec<[Lead; 16]> = self.facts.leads(atom, at).collect();
        facts.extend(
            leads
                .iter()
                .filter_map(|lead| if let Lead::Fact(fact) = *lead { Some(fact) } else { None }),
        );
        for definition in self.definitions(atom) {
            let form = self.facts.all[definition].form;
            if !facts[..invariants].iter().any(|&proved| self.facts.all[proved].form == form) {
                facts.push(definition);
            }
        }
        for (index, &lead) in leads.iter().enumerate() {
            match lead {
                Lead::Through { atom: whole, from_below } if !leads[..index].contains(&lead) => {
                    let definitions = self.definitions(whole).into_iter();
                    facts.extend(definitions.filter(|&it| {
                        (self.facts.all[it].form.coefficient(whole) < 0) == from_below
                    }));
                }
                Lead::Cases(block) => cases = cases.or(Some(block)),
                _ => {}
            }
        }
        facts.retain(|fact| self.facts.all[*fact].extent.contains(at));
        (facts, cases)
    }

    /// Proves what a fact depends on.
    fn applies(&mut self, id: FactId, at: Point) -> bool {
        let fact = &self.facts.all[id];
        if let Source::Conjecture(header) = fact.source {
            return self.split(header, &{ fact.form });
        }
        let conditions = fact.provided.len();
        let holds =
            (0..conditions).all(|index| self.prove(&{ self.facts.all[id].provided[index] }, at));
        self.search.used.push(id);
        holds
    }

    /// Proves a goal at the top of a block, by proving it on every edge into the block.
    fn split(&mut self, block: Block, goal: &Linear) -> bool {
        let (extent, edges) = (self.points.block(block), self.induction.cfg.incoming(block));
        let is_available = goal.atoms().all(|atom| self.atoms[atom].age <= (extent.start, 0));
        if !is_available || edges.len() > MOST_CASES {
            return false;
        }
        let (assumed, is_loop) = (self.search.hypotheses.len(), !self.is_join(block));
        if assumed == 0 && self.search.refuted.contains(&(block, *goal))
            || is_loop && assumed == MOST_HYPOTHESES
        {
            return false;
        }
        let (mark, trail, cuts) =
            (self.search.used.len(), self.search.trail.len(), self.search.cuts);
        // At a join there is no induction, and assuming the goal would only open wrong turns.
        let assumption = is_loop.then(|| self.assume(block, goal));
        self.search.hypotheses.extend(is_loop.then_some((*goal, self.search.path.len())));
        let proved = edges.iter().all(|&edge| {
            let at = self.points.edge(self.func, edge).start;
            self.on_edge(goal, edge).is_some_and(|goal| self.prove(&goal, at))
        });
        self.search.hypotheses.truncate(assumed);
        let steps = self.search.used.split_off(mark);
        if proved {
            let fact = assumption.unwrap_or_else(|| self.assume(block, goal));
            self.facts.all[fact].source = Source::Invariant(block, steps);
            self.search.used.push(fact);
        } else {
            for atom in self.search.trail.drain(trail..) {
                self.facts.about[atom].invariants.pop();
            }
            if assumed == 0 && cuts == self.search.cuts {
                self.search.refuted.insert((block, *goal));
            }
        }
        proved
    }

    fn assume(&mut self, block: Block, goal: &Linear) -> FactId {
        let fact = self.facts.add(
            *goal,
            &[],
            self.points.block(block),
            Source::Invariant(block, Vec::new()),
        );
        let latest = goal.atoms().map(|atom| self.atoms[atom].age).max();
        for atom in goal.atoms().filter(|&atom| Some(self.atoms[atom].age) == latest) {
            self.facts.about[atom].invariants.push(fact);
            self.search.trail.push(atom);
        }
        fact
    }

    /// A goal about the target of an edge, in terms of what the edge passes.
    fn on_edge(&mut self, goal: &Linear, edge: ir::EdgeId) -> Option<Linear> {
        goal.terms().iter().try_fold(
            Linear::constant(goal.constant),
            |sum, &(atom, coefficient)| {
                let form = match self.param_of(atom) {
                    Some((param, block)) if block == self.func.target(edge) => self
                        .in_place_of(atom, self.func.edge_arg(edge, self.func.param_index(param)?)),
                    _ => Linear::atom(atom),
                };
                sum.combine(1, &form, coefficient)
            },
        )
    }
}
