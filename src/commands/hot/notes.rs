//! What Go's compiler says that it left: bounds checks, heap allocations and calls.

use std::collections::BTreeMap;

use anyhow::Result;
use frontend::Target;

use crate::commands::why::{Replaced, Toolchain};

const FLAGS: &str = "-m=2 -d=ssa/check_bce/debug=1";

/// A file of the package, by its name alone, and a line.
pub type Line = (String, u32);

#[derive(Default)]
pub struct Notes {
    /// The columns of the bounds checks on each line.
    pub checks: BTreeMap<Line, Vec<u32>>,
    pub escapes: BTreeMap<Line, Vec<Escape>>,
    /// The columns of the calls of `make` whose results do not escape.
    pub local_makes: BTreeMap<Line, Vec<u32>>,
    /// For the function that is declared on each line: why it cannot be inlined, if it cannot.
    pub inlining: BTreeMap<Line, Option<String>>,
}

#[derive(Clone, PartialEq)]
pub struct Escape {
    pub column: u32,
    pub what: String,
    /// It is a variable that was moved to the heap.
    pub is_variable: bool,
    pub steps: Vec<Step>,
}

/// `from &x (address-of) at ./a.go:26:13`
#[derive(Clone, PartialEq)]
pub struct Step {
    pub code: String,
    pub how: String,
    pub line: u32,
    pub column: u32,
}

impl Notes {
    pub fn of(go: &Toolchain, target: &Target, replaced: &Replaced) -> Result<Notes> {
        Ok(Notes::parse(&go.messages(target, replaced, FLAGS)?))
    }

    /// A package is compiled twice, with its tests and without, so most things are said twice.
    fn parse(text: &str) -> Notes {
        let mut notes = Notes::default();
        let mut paths = BTreeMap::<(Line, u32), Vec<Step>>::new();
        for (line, column, message) in text.lines().filter_map(split) {
            if let Some(step) = message.strip_prefix("    from ") {
                paths.entry((line, column)).or_default().extend(parse_step(step));
            } else if message.ends_with(':') && !message.starts_with(' ') {
                paths.remove(&(line, column));
            } else if message.starts_with("Found Is") {
                add(notes.checks.entry(line).or_default(), column);
            } else if message.starts_with("can inline ") {
                notes.inlining.entry(line).or_insert(None);
            } else if let Some((_, why)) =
                message.strip_prefix("cannot inline ").and_then(|it| it.split_once(": "))
            {
                notes.inlining.entry(line).or_insert(Some(why.into()));
            } else if message.starts_with("make([]") && message.ends_with(" does not escape") {
                add(notes.local_makes.entry(line).or_default(), column);
            } else if let Some(what) =
                message.strip_prefix("moved to heap: ").or(message.strip_suffix(" escapes to heap"))
            {
                let steps = paths.get(&(line.clone(), column)).cloned().unwrap_or_default();
                let escape = Escape {
                    column,
                    what: what.into(),
                    is_variable: message.starts_with("moved "),
                    steps,
                };
                // A constant in an interface is static data.
                if !what.starts_with(|it: char| it == '"' || it.is_ascii_digit()) {
                    add(notes.escapes.entry(line).or_default(), escape);
                }
            }
        }
        notes
    }
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// `./a.go:12:7: message`. The files of other packages have a folder in their names.
fn split(line: &str) -> Option<(Line, u32, &str)> {
    let (file, rest) =
        line.strip_prefix("./")?.split_once(".go:").filter(|it| !it.0.contains('/'))?;
    let (number, rest) = rest.split_once(':')?;
    let (column, message) = rest.split_once(": ")?;
    Some(((format!("{file}.go"), number.parse().ok()?), column.parse().ok()?, message))
}

fn parse_step(text: &str) -> Option<Step> {
    let (text, place) = text.rsplit_once(") at ")?;
    let (code, how) = text.rsplit_once(" (")?;
    let mut numbers = place.rsplit(':').map(|it| it.parse().ok());
    let (column, line) = (numbers.next()??, numbers.next()??);
    Some(Step { code: code.into(), how: how.into(), line, column })
}
