//! The questions that several pages ask of one function's trace.

use ir::{Cfg, Dominators, Event, Function, Loops, Op, Outcome, Pos, Program, Value};

use crate::Compiled;

pub const LOWER: &str = "lower";

pub struct History<'a> {
    pub program: &'a Program,
    pub compiled: &'a Compiled,
    /// Knows every value and position there has been.
    pub latest: &'a Function,
    /// As the last pass left it, before lowering.
    pub optimized: &'a Function,
    pub entries: Vec<Entry<'a>>,
}

/// An event, with the number that the scripts know it by.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub id: usize,
    pub pass: &'static str,
    pub event: &'a Event,
}

impl Entry<'_> {
    pub fn is_done(&self) -> bool {
        self.event.outcome == Outcome::Done
    }
}

impl<'a> History<'a> {
    pub fn new(program: &'a Program, compiled: &'a Compiled) -> History<'a> {
        let trace = &compiled.trace;
        let passes = trace.stages.iter().take_while(|stage| stage.pass != LOWER).count();
        let events = trace
            .stages
            .iter()
            .flat_map(|stage| stage.events.iter().map(|event| (stage.pass, event)));
        let entries =
            events.enumerate().map(|(id, (pass, event))| Entry { id, pass, event }).collect();
        History {
            program,
            compiled,
            latest: trace.latest(),
            optimized: trace.before(passes),
            entries,
        }
    }

    /// The passes in the order of their first runs, without lowering.
    pub fn passes(&self) -> Vec<&'static str> {
        let mut passes = Vec::new();
        for stage in &self.compiled.trace.stages {
            if stage.pass != LOWER && !passes.contains(&stage.pass) {
                passes.push(stage.pass);
            }
        }
        passes
    }

    pub fn of_pass(&self, pass: &str) -> impl DoubleEndedIterator<Item = Entry<'a>> {
        self.entries.iter().copied().filter(move |entry| entry.pass == pass)
    }

    /// The line of the function's own text that `pos` is in, or was inlined at.
    pub fn line(&self, pos: Pos) -> Option<u32> {
        Some(self.program.sources.locate(self.latest.positions().outermost(pos).point)?.line)
    }

    /// The source at `pos`, cut to fit in a sentence.
    pub fn quote(&self, pos: Pos) -> String {
        shortened(self.program.sources.text(self.latest.positions().get(pos).span))
    }

    pub fn location(&self) -> Option<String> {
        let at = self.program.sources.locate(self.latest.span.lo)?;
        Some(format!("{}:{}", at.file.rsplit('/').next()?, at.line))
    }

    /// Whether a value is work that the passes left.
    pub fn lasts(&self, value: Value) -> bool {
        let func = self.optimized;
        ir::EntityRef::index(value) < func.value_ids()
            && !func.is_removed(value)
            && is_work(func.op(value))
    }

    pub fn code_size(&self) -> usize {
        self.compiled.code.iter().map(|instruction| instruction.bytes.len()).sum()
    }
}

/// Constants, phis and jumps cost next to nothing, so counts leave them out.
pub fn is_work(op: Op) -> bool {
    !op.is_constant() && !matches!(op, Op::Jump | Op::Param)
}

pub fn operations(func: &Function) -> usize {
    func.blocks()
        .flat_map(|block| func.values(block))
        .filter(|&value| is_work(func.op(value)))
        .count()
}

/// Each reachable instruction, with the number of loops that it is in.
pub fn loop_depths(func: &Function) -> Vec<(Value, u32)> {
    let cfg = Cfg::new(func);
    let loops = Loops::new(&cfg, &Dominators::new(func, &cfg));
    let with_depth = |&block| func.insts(block).zip(std::iter::repeat(loops.depth(block)));
    cfg.order().iter().flat_map(with_depth).collect()
}

/// The start of some source, with no backquote to end the code in a sentence.
pub fn shortened(text: &str) -> String {
    const LONGEST: usize = 48;
    let line = text.lines().next().unwrap_or("");
    let start = &line[..line.floor_char_boundary(LONGEST)];
    ir::without_backquotes(start) + if start.len() < text.len() { "…" } else { "" }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A remark as a sentence of its own.
pub fn sentence(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().map(|first| first.to_ascii_uppercase());
    let stop = if text.ends_with('.') || text.is_empty() { "" } else { "." };
    first.into_iter().chain(letters).chain(stop.chars()).collect()
}
