//! What the explorer is given. It compiles nothing itself.

use std::ops::Range;

use ir::{FunctionTrace, Program, Span, Value};
use serde::Serialize;

use crate::merges::Merges;

pub struct Site<'a> {
    /// Gives the sources, types and names. The functions' bodies are in the traces.
    pub program: &'a Program,
    /// What was explored, as the user named it.
    pub title: String,
    /// The command that writes these pages, without `-passes`.
    pub command: String,
    /// The value of `-passes`.
    pub passes: String,
    /// The name, summary and role of each pass that exists.
    pub catalog: Vec<(&'static str, &'static str, ir::PassRole)>,
    pub functions: Vec<Subject>,
    /// The ELF file, if the program links.
    pub executable: Option<Vec<u8>>,
    /// For the tour.
    pub linking: Option<&'a crate::Linking>,
    pub purpose: Purpose,
    pub heat: Heat,
    /// The pages of runs that lie beside these. Those of the tour are its chapters on the engines.
    pub runs: Vec<Link>,
}

#[derive(Clone, Serialize)]
pub struct Link {
    pub title: String,
    pub caption: String,
    /// From the site's folder.
    pub page: String,
}

/// The share of a profile that each line has, by the offset at which the line starts.
pub type Heat = std::collections::BTreeMap<u32, f64>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Pages to open from the disk.
    Report,
    /// Pages beside an editor, where each switch compiles them anew.
    Live(Live),
    /// The examples for a class, in the order in which to show them.
    Tour(Vec<Stop>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Live {
    /// The steps that are switched off, each with its place among all steps. They keep their pages.
    pub skipped: Vec<(usize, &'static str)>,
    /// The symbol of the function on show, which gets pages however it ranks.
    pub focus: Option<String>,
    /// Whether the reader has asked for fixes in it.
    pub wants_fixes: bool,
}

/// One example of the tour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stop {
    pub function: String,
    /// The stage or pass that it opens on, `index` for the overview, `executable` or `linking`.
    pub page: String,
    pub caption: String,
    /// Whether it is a lesson of the course, and not further reading.
    pub is_lesson: bool,
}

/// A function that gets pages.
pub struct Subject {
    pub compiled: Compiled,
    /// The same function, with some passes switched off.
    pub variants: Vec<Variant>,
    pub tokens: Vec<SyntaxLine>,
    pub tree: Vec<SyntaxLine>,
    pub opinions: Vec<Opinion>,
    /// The machine code that Go's compiler makes of it: each instruction's file, line and text.
    pub go_code: Vec<(String, u32, String)>,
    pub fixes: Vec<Fix>,
    /// The instructions of the JIT's guards, each with a label and what it is for.
    pub marks: Vec<(Value, &'static str, String)>,
    /// The `[` of each check for which fixes were sought, with the number of statements tried.
    pub searches: Vec<(u32, usize)>,
    /// The command that tries all there is to try for this function, without `-passes`.
    pub command: String,
}

pub struct Variant {
    pub off: Vec<&'static str>,
    pub compiled: Compiled,
}

/// What one pipeline made of one function.
pub struct Compiled {
    pub trace: FunctionTrace,
    /// From [`crate::find_merges`].
    pub merges: Merges,
    pub clif: String,
    /// Cranelift's instructions, with a comment on each one that was changed afterwards.
    pub finishing: String,
    pub lives: Vec<Life>,
    pub code: Vec<Instruction>,
    pub verdicts: Vec<Verdict>,
}

/// A stretch of Cranelift's instructions in which one word of a value stays in one place.
pub struct Life {
    pub value: Value,
    pub part: u32,
    pub bank: Bank,
    /// As instructions name it: `rbx`, `[rsp+8]`.
    pub home: String,
    /// Lines of [`Compiled::finishing`].
    pub rows: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bank {
    Integer,
    Vector,
    Stack,
}

pub struct Instruction {
    pub offset: u32,
    pub bytes: Vec<u8>,
    pub text: String,
    pub value: Option<Value>,
}

impl Instruction {
    /// Whether it is an entry of a table, or a constant, which the processor only reads.
    pub fn is_data(&self) -> bool {
        self.text.starts_with('.')
    }
}

/// A token, or a node of the syntax tree.
#[derive(Clone)]
pub struct SyntaxLine {
    pub kind: &'static str,
    pub text: String,
    pub depth: u32,
    pub span: Span,
}

/// Whether a benchmark measures its work. Code in its sentences stands between backquotes.
#[derive(Clone)]
pub struct Verdict {
    pub is_sound: bool,
    pub headline: String,
    pub story: Vec<String>,
    /// The first line whose work is lost, and the last pass that it takes to lose it.
    pub line: Option<u32>,
    pub pass: Option<&'static str>,
    /// What Go's compiler does with the same work.
    pub go: Option<String>,
    /// The passes without which the work is back, if such a setting is known.
    pub remedy: Vec<&'static str>,
}

/// What Go's own compiler decided about a check or a call.
#[derive(Clone)]
pub struct Opinion {
    /// The offset of the `[` or `(`.
    pub point: u32,
    pub topic: Topic,
    pub text: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Check,
    Call,
}

/// A statement that was compiled, and made a bounds check go.
#[derive(Clone)]
pub struct Fix {
    /// The offset of the check's `[`.
    pub point: u32,
    /// The line that it goes before.
    pub line: u32,
    pub statement: String,
    /// How it changes what the program does.
    pub caveat: String,
}
