//! The record of an optimization: what each pass did to each function, what it refused, and why.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::{Change, EntityRef, FuncId, Function, Pos, Remark, Value};

/// The functions that were being watched, in the order of their ids.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub functions: Vec<FunctionTrace>,
}

impl Trace {
    pub fn function(&self, id: FuncId) -> Option<&FunctionTrace> {
        let found = self.functions.binary_search_by_key(&id, |function| function.id);
        found.ok().map(|index| &self.functions[index])
    }
}

#[derive(Clone, Debug)]
pub struct FunctionTrace {
    pub id: FuncId,
    /// As SSA construction left it.
    pub initial: Arc<Function>,
    /// One for each run of a pass, in order. Lowering is the last, if it has run.
    pub stages: Vec<Stage>,
}

impl FunctionTrace {
    /// The function as the latest stage left it. It knows every value and position there has been.
    pub fn latest(&self) -> &Arc<Function> {
        self.before(self.stages.len())
    }

    /// The events that tell a programmer something, each with its pass. That leaves out a refusal
    /// which a later run repeated or overturned, and the tidying of what passes themselves made.
    pub fn news(&self) -> Vec<(&'static str, &Event)> {
        let is_litter = |value| {
            self.latest().op(value).is_constant()
                || self.maker(value).is_some_and(|maker| maker.role != PassRole::Inlines)
        };
        let mut judged = FxHashSet::default();
        let is_news = |&(stage, event): &(&Stage, &Event)| {
            !(stage.role.cleans_up() && is_litter(event.subject))
                && (judged.insert((stage.pass, event.subject)) || event.outcome == Outcome::Done)
        };
        let events =
            self.stages.iter().flat_map(|stage| stage.events.iter().map(move |it| (stage, it)));
        let mut news: Vec<_> =
            events.rev().filter(is_news).map(|(stage, event)| (stage.pass, event)).collect();
        news.reverse();
        news
    }

    /// The stage that made a value, unless SSA construction did.
    fn maker(&self, value: Value) -> Option<&Stage> {
        let stage = self.stages.partition_point(|stage| stage.after.value_ids() <= value.index());
        (value.index() >= self.initial.value_ids()).then(|| &self.stages[stage])
    }

    pub fn before(&self, stage: usize) -> &Arc<Function> {
        stage.checked_sub(1).map_or(&self.initial, |previous| &self.stages[previous].after)
    }
}

#[derive(Clone, Debug)]
pub struct Stage {
    /// For people to read. Code asks for the role.
    pub pass: &'static str,
    pub role: PassRole,
    pub events: Vec<Event>,
    /// What replaying the events gives. A pass that changed nothing shares its input.
    pub after: Arc<Function>,
}

named_enum! {
    /// What a pass is for, as far as the tools that read traces care. Its row in the table says.
    PassRole {
        /// Makes code faster in a way that no tool treats apart.
        Improves = "improves",
        /// Replaces a computation by a result that is known, or by a simpler one.
        Folds = "folds",
        /// Replaces a computation by an equal one that was made before.
        Reuses = "reuses",
        /// Removes what nothing uses.
        Collects = "collects",
        /// Removes jumps and checks that no programmer thinks of.
        Tidies = "tidies",
        /// Gives code the form that other passes need.
        Prepares = "prepares",
        /// Copies work or changes its form, and loses none of it.
        Reshapes = "reshapes",
        /// Copies in the bodies of other functions.
        Inlines = "inlines",
        /// Makes calls at compile time.
        Evaluates = "evaluates",
        /// Removes checks that cannot fail.
        ProvesChecks = "proves_checks",
        /// Moves allocations off the heap.
        SavesAllocations = "saves_allocations",
        /// Replaces dear arithmetic, such as division.
        CheapensArithmetic = "cheapens_arithmetic",
        /// Moves work in front of its loop.
        Hoists = "hoists",
        /// Moves work behind its loop.
        Sinks = "sinks",
        /// Gives a loop a copy without checks.
        Versions = "versions",
        /// Gives a loop a copy that works on vectors.
        Vectorizes = "vectorizes",
        /// Spells out Go's operations for the machine. It is the last stage, and always runs.
        Lowers = "lowers",
    }
}

impl PassRole {
    /// Whether much of its work is on what other passes left behind.
    pub fn cleans_up(self) -> bool {
        matches!(self, PassRole::Folds | PassRole::Reuses | PassRole::Collects | PassRole::Tidies)
    }
}

/// One rewrite, or one refusal.
#[derive(Clone, Debug)]
pub struct Event {
    pub outcome: Outcome,
    pub subject: Value,
    pub pos: Pos,
    pub remark: Remark,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    Refused,
}
