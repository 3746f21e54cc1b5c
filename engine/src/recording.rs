//! What happened in a run, as plain data for `-trace` and for pages.

use serde::Serialize;

use crate::bytecode::Listing;

#[derive(Debug, Default, Serialize)]
pub struct Recording {
    /// In the order of their happening.
    pub happenings: Vec<Happening>,
    pub steps: Vec<Step>,
    /// The code objects that steps refer to.
    pub listings: Vec<Listing>,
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
    /// Since the first of them.
    pub microseconds: u64,
    pub function: String,
    pub file: String,
    pub line: u32,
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
    /// `number` counts compilations from 1. Each guard is a line and a bet.
    Compiled {
        number: u32,
        is_loop: bool,
        bytes: usize,
        microseconds: u64,
        guards: Vec<(u32, String)>,
    },
    Refused,
    Installed,
    /// A frame was rebuilt, with these names and values. Its callers follow, if it was inlined.
    Rebuilt {
        compilation: u32,
        discards: bool,
        words: Vec<(String, String)>,
    },
}

/// The machine just before one instruction.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// An index into the listings, and the offset of one of its rows.
    pub listing: usize,
    pub offset: u32,
    /// How many recorded frames are beneath this one.
    pub depth: usize,
    /// The locals that are live, by their numbers.
    pub locals: Vec<(u32, String)>,
    /// From the bottom up.
    pub stack: Vec<String>,
}

impl Happening {
    /// Its line under `-trace`.
    pub fn render(&self) -> String {
        let topic = match self.topic {
            Topic::Specialize => "specialize",
            Topic::Opt => "opt",
            Topic::Deopt => "deopt",
        };
        format!("[{topic}] {}:{}: {}", self.file, self.line, self.text)
    }
}
