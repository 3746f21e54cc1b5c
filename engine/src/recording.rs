//! What happened in a run, as plain data for `-trace` and for pages.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::bytecode::Listing;

#[derive(Debug, Default, Serialize)]
pub struct Recording {
    /// In the order of their happening.
    pub happenings: Vec<Happening>,
    /// How many more there were than [`Recording::MOST_HAPPENINGS`].
    pub dropped: usize,
    /// The time of the last event.
    pub microseconds: u64,
    pub steps: Vec<Step>,
    /// Why there are no more steps, unless the program ended first.
    pub end: Option<End>,
    /// The code objects and the opcodes that steps refer to.
    pub listings: Vec<Stepped>,
    pub handlers: BTreeMap<u8, Handler>,
    /// By function.
    pub calls: BTreeMap<String, Vec<Call>>,
    /// As the run left them.
    pub sites: Vec<SiteState>,
}

impl Recording {
    pub const MOST_HAPPENINGS: usize = 20_000;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum End {
    /// The call that the record began with is over.
    Returned,
    Budget,
}

#[derive(Debug, Serialize)]
pub struct Stepped {
    #[serde(flatten)]
    pub listing: Listing,
    /// The function's lines.
    pub source: String,
}

/// What the machine does for an opcode. A superinstruction has the words of its first part.
#[derive(Debug, Serialize)]
pub struct Handler {
    pub name: &'static str,
    pub meaning: &'static str,
    pub code: Vec<String>,
}

/// One that was timed.
#[derive(Debug, Serialize)]
pub struct Call {
    /// When it returned.
    pub microseconds: u64,
    pub nanoseconds: u64,
    /// `interpreted`, `compiled` or `both`.
    pub tier: &'static str,
}

#[derive(Debug, Serialize)]
pub struct SiteState {
    #[serde(flatten)]
    pub spot: Spot,
    pub offset: u32,
    pub opcode: &'static str,
    pub meaning: &'static str,
    /// What its cache holds, in words.
    pub cache: String,
}

/// A line of a function.
#[derive(Clone, Debug, Serialize)]
pub struct Spot {
    pub function: String,
    pub is_watched: bool,
    pub file: String,
    pub line: u32,
    pub source: String,
}

/// A bet that compiled code makes. `value` is its guard, in the function that was compiled.
#[derive(Clone, Debug, Serialize)]
pub struct Wager {
    pub line: u32,
    pub text: String,
    pub value: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// An adaptive instruction changed.
    Specialize,
    /// Something grew hot, was compiled, or began to run compiled.
    Opt,
    /// Compiled code handed over to the interpreter.
    Deopt,
}

#[derive(Clone, Debug, Serialize)]
pub struct Happening {
    pub topic: Topic,
    /// Since the program started.
    pub microseconds: u64,
    /// The last step before it, while steps are recorded.
    pub step: Option<usize>,
    #[serde(flatten)]
    pub spot: Spot,
    /// What happened, and why.
    pub text: String,
    pub detail: Detail,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Detail {
    Site {
        offset: u32,
        opcode: &'static str,
        misses: u32,
        backoffs: u32,
        countdown: i32,
        cache: Vec<String>,
    },
    Hot,
    /// `number` counts compilations from 1.
    Compiled {
        number: u32,
        is_loop: bool,
        bytes: usize,
        microseconds: u64,
        guards: Vec<Wager>,
    },
    Refused,
    Installed {
        compilation: u32,
        is_loop: bool,
    },
    /// A frame was rebuilt, with these names and values. Its callers follow, if it was inlined.
    Rebuilt {
        compilation: u32,
        /// Which of all guards failed, and how many more frames it rebuilds.
        exit: usize,
        callers: usize,
        discards: bool,
        /// The bet that was lost, and the type or function that came instead.
        guard: Option<Wager>,
        met: Option<String>,
        words: Vec<(String, String)>,
    },
}

/// The machine just before one instruction.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// An index into the listings, and the offset of one of its rows.
    pub listing: usize,
    pub offset: u32,
    /// As it was dispatched: of a superinstruction, or of the form that an adaptive one had.
    pub opcode: u8,
    /// How many recorded frames are beneath this one.
    pub depth: usize,
    /// If so, its words are missing.
    pub is_too_large: bool,
    /// The locals that are live, by their numbers.
    pub locals: Vec<(u32, String)>,
    /// From the bottom up, each after what it is the value of.
    pub stack: Vec<(String, String)>,
}

impl Happening {
    /// Its line under `-trace`.
    pub fn render(&self) -> String {
        let topic = match self.topic {
            Topic::Specialize => "specialize",
            Topic::Opt => "opt",
            Topic::Deopt => "deopt",
        };
        format!("[{topic}] {}:{}: {}", self.spot.file, self.spot.line, self.text)
    }
}
