//! The record of an optimization: what each pass did to each function, what it refused, and why.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::{Change, EntityRef, FuncId, Function, Pos, Value};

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
        const TIDYING: [&str; 4] = ["fold", "dce", "cse", "cfg"];
        let is_litter = |value| {
            self.latest().op(value).is_constant()
                || self.maker(value).is_some_and(|pass| pass != "inline")
        };
        let mut judged = FxHashSet::default();
        let is_news = |&(pass, event): &(&'static str, &Event)| {
            !(TIDYING.contains(&pass) && is_litter(event.subject))
                && (judged.insert((pass, event.subject)) || event.outcome == Outcome::Done)
        };
        let events = self
            .stages
            .iter()
            .flat_map(|stage| stage.events.iter().map(|event| (stage.pass, event)));
        let mut news: Vec<_> = events.rev().filter(is_news).collect();
        news.reverse();
        news
    }

    /// The pass that made a value, unless SSA construction did.
    fn maker(&self, value: Value) -> Option<&'static str> {
        let stage = self.stages.partition_point(|stage| stage.after.value_ids() <= value.index());
        (value.index() >= self.initial.value_ids()).then(|| self.stages[stage].pass)
    }

    pub fn before(&self, stage: usize) -> &Arc<Function> {
        stage.checked_sub(1).map_or(&self.initial, |previous| &self.stages[previous].after)
    }
}

#[derive(Clone, Debug)]
pub struct Stage {
    pub pass: &'static str,
    pub events: Vec<Event>,
    /// What replaying the events gives. A pass that changed nothing shares its input.
    pub after: Arc<Function>,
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

/// A reason, in words that a Go programmer can read. Code in it stands between backquotes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remark {
    /// One sentence in lower case, with no full stop: "removed the bounds check: ...".
    pub text: String,
    /// The name of the rule that was applied, or of the kind of decision: `mul-to-shift`.
    pub rule: Option<&'static str>,
    /// The steps of a proof or derivation, or the facts that were not enough.
    pub notes: Vec<Note>,
    /// The values whose being or fate made this possible. The events that made or removed them
    /// are this one's causes.
    pub causes: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub text: String,
    /// The branch, check or definition that it rests on.
    pub value: Option<Value>,
}

impl Remark {
    pub fn new(text: impl Into<String>) -> Remark {
        Remark { text: text.into(), ..Remark::default() }
    }

    pub fn rule(self, rule: &'static str) -> Remark {
        Remark { rule: Some(rule), ..self }
    }

    pub fn note(mut self, text: impl Into<String>, value: impl Into<Option<Value>>) -> Remark {
        self.notes.push(Note { text: text.into(), value: value.into() });
        self
    }

    pub fn caused_by(mut self, values: impl IntoIterator<Item = Value>) -> Remark {
        self.causes.extend(values);
        self
    }
}
