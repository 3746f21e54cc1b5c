//! What a pass says about a rewrite or a refusal.
//!
//! Prose is for people, and no code takes it apart. A tool that must know what happened matches on
//! the [`Kind`], from which the prose is made, or reads the parts that the prose is joined from.

use crate::{Check, Value};

/// A reason, in words that a Go programmer can read. Code in it stands between backquotes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remark {
    pub kind: Kind,
    /// One sentence in lower case, with no full stop: "removed the bounds check: ...".
    pub text: String,
    /// The part of the sentence that says why, if it was given apart.
    pub reason: Option<String>,
    /// The name of the rule that was applied, or of the kind of decision: `mul-to-shift`.
    pub rule: Option<&'static str>,
    /// The steps of a proof or derivation, or the facts that were not enough.
    pub notes: Vec<Note>,
    /// The values whose being or fate made this possible. The events that made or removed them
    /// are this one's causes.
    pub causes: Vec<Value>,
}

/// The decisions that tools tell apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    /// Any other, in the pass's own words.
    #[default]
    Other,
    /// Unless it `is_whole`, only the callee's quick ways were copied.
    Inlined {
        is_whole: bool,
        callee: String,
        cost: u32,
        budget: u32,
    },
    /// `within` names the inlined function that the check was written in.
    CheckProved {
        check: Check,
        within: Option<String>,
        claim: Claim,
    },
    CheckKept {
        check: Check,
        within: Option<String>,
        missing: Claim,
        ran_out: bool,
    },
    BranchProved {
        claim: Claim,
    },
    /// A block that nothing reaches is removed.
    Unreachable,
    /// A branch whose edges are all the same is removed.
    PointlessBranch,
    /// A constant or a part is removed, which some other rewrite left unused.
    Leftover {
        name: String,
    },
    BlocksJoined,
    EmptyBlockSkipped,
}

/// Something that holds, or would have to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Claim {
    /// A boolean expression of Go, without side effects. There is none for the comparison of a
    /// number with itself.
    pub fact: Option<String>,
    /// Says what the names in it stand for that the source lacks: ", where `n` is ...".
    pub glossary: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub text: String,
    /// The branch, check or definition that it rests on.
    pub value: Option<Value>,
    /// What the text says to hold, as in [`Claim::fact`].
    pub fact: Option<String>,
}

impl Remark {
    pub fn new(text: impl Into<String>) -> Remark {
        Remark { text: text.into(), ..Remark::default() }
    }

    /// Ends the sentence with why it is so.
    pub fn because(self, reason: impl Into<String>) -> Remark {
        let reason = reason.into();
        Remark { text: format!("{}: {reason}", self.text), reason: Some(reason), ..self }
    }

    pub fn rule(self, rule: &'static str) -> Remark {
        Remark { rule: Some(rule), ..self }
    }

    pub fn note(mut self, text: impl Into<String>, value: impl Into<Option<Value>>) -> Remark {
        self.notes.push(Note { text: text.into(), value: value.into(), fact: None });
        self
    }

    pub fn caused_by(mut self, values: impl IntoIterator<Item = Value>) -> Remark {
        self.causes.extend(values);
        self
    }

    /// Why, for a reader who has been told what.
    pub fn why(&self) -> &str {
        self.reason.as_deref().unwrap_or(&self.text)
    }

    /// Every fact that the sentence and the notes state or ask for.
    pub fn facts(&self) -> impl Iterator<Item = &str> {
        let own = match &self.kind {
            Kind::CheckProved { claim, .. }
            | Kind::CheckKept { missing: claim, .. }
            | Kind::BranchProved { claim } => claim.fact.as_deref(),
            _ => None,
        };
        own.into_iter().chain(self.notes.iter().filter_map(|note| note.fact.as_deref()))
    }
}

impl Kind {
    /// Whether it only puts in order what other rewrites left.
    pub fn is_housekeeping(&self) -> bool {
        matches!(self, Kind::Leftover { .. } | Kind::BlocksJoined | Kind::EmptyBlockSkipped)
    }

    /// The remark that says this. Not for [`Kind::Other`], which has no words of its own.
    pub fn remark(self) -> Remark {
        let remark = match &self {
            Kind::Other => unreachable!("a pass words it"),
            Kind::Inlined { is_whole: false, callee, cost, budget } => Remark::new(format!(
                "inlined the quick way through `{callee}`, and kept the call for the rest"
            ))
            .because(format!("that way costs {cost}, within the budget of {budget}"))
            .rule("inline-quick-way"),
            Kind::Inlined { callee, cost, budget, .. } => {
                Remark::new(format!("inlined `{callee}`"))
                    .because(format!("it costs {cost}, within the budget of {budget}"))
                    .rule("inline")
            }
            Kind::CheckProved { check, within, claim } => {
                Remark::new(format!("removed {}", noun(*check, within.as_deref())))
                    .because(claim.worded("", " always holds"))
                    .rule("check-proved")
            }
            Kind::CheckKept { check, within, missing, ran_out } => {
                Remark::new(format!("kept {}", noun(*check, within.as_deref()))).because(
                    match ran_out {
                        true => missing.worded("the search for a proof of ", " reached its limit"),
                        false => missing.worded("nothing shows that ", ""),
                    },
                )
            }
            Kind::BranchProved { claim } => Remark::new("removed the branch")
                .because(claim.worded("", " always holds here"))
                .rule("branch-proved"),
            Kind::Unreachable => Remark::new("removed code that can never run").rule("unreachable"),
            Kind::PointlessBranch => Remark::new("removed a branch")
                .because("every way leads to the same place")
                .rule("same-edges"),
            Kind::Leftover { name } => Remark::new(format!("removed `{name}`"))
                .because("it is no longer used")
                .rule("leftover"),
            Kind::BlocksJoined => {
                Remark::new("joined two blocks that always run together").rule("merge-blocks")
            }
            Kind::EmptyBlockSkipped => {
                Remark::new("went straight past a block that only jumps").rule("skip-empty-block")
            }
        };
        Remark { kind: self, ..remark }
    }
}

impl Claim {
    fn worded(&self, before: &str, after: &str) -> String {
        match &self.fact {
            Some(fact) => format!("{before}`{fact}`{after}{}", self.glossary),
            None => "it compares a number with itself".to_string(),
        }
    }
}

fn noun(check: Check, within: Option<&str>) -> String {
    let noun = match check {
        Check::Nil => "nil check",
        Check::Divisor => "check for division by zero",
        Check::Shift => "check for a negative shift",
        Check::MakeLen | Check::MakeCap => "check on the size given to make",
        _ => "bounds check",
    };
    match within {
        Some(callee) => format!("the {noun} in `{callee}`"),
        None => format!("the {noun}"),
    }
}
