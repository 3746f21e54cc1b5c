//! Puts a finding into plain words. Code stands between backquotes.

use ir::{FuncId, Program};

use crate::{Cause, Finding, Loss, Remains, Verdict};

/// More losses than this are counted, not told.
const MAX_TOLD: usize = 3;
const LONGEST_QUOTE: usize = 48;

impl Finding {
    /// One sentence for each step, in lower case and with no full stop.
    pub fn story(&self, program: &Program) -> Vec<String> {
        match self.verdict {
            Verdict::Sound => return vec!["all of its work is done in every iteration".into()],
            Verdict::Unknown => {
                return self.benchmark.doubt.map(String::from).into_iter().collect();
            }
            Verdict::NoLoop => {
                return self.benchmark.faults.iter().map(|it| it.message.clone()).collect();
            }
            _ => {}
        }
        let mut told: Vec<String> = Vec::new();
        for sentence in self.main_losses().iter().map(|loss| tell(program, loss)) {
            if !told.contains(&sentence) {
                told.push(sentence);
            }
        }
        if told.len() > MAX_TOLD {
            let more = told.split_off(MAX_TOLD - 1).len();
            told.push(format!("work is lost in {more} more places"));
        }
        told.push(format!("what is timed is {}", remains(self.remains)));
        told
    }
}

fn remains(remains: Remains) -> &'static str {
    match remains {
        Remains::EmptyLoop => "at most an empty loop",
        Remains::Checks => "a loop that holds only run-time checks",
        Remains::Sink => "a loop that only saves a result that it already has",
        Remains::SomeWork => "only the rest of the work",
    }
}

fn tell(program: &Program, loss: &Loss) -> String {
    let subject = subject(program, loss);
    let is_open = loss.was_inlined || !loss.is_call;
    let operations = match (loss.operations, loss.is_whole) {
        _ if !is_open && loss.dropped_inside.is_empty() => "the whole call was".into(),
        (1, false) if loss.allocates => "its allocation was".into(),
        (count, false) if loss.allocates => {
            format!("its allocation and {} more of its operations were", count - 1)
        }
        (count, false) => {
            format!("{count} of its operations {}", if count == 1 { "was" } else { "were" })
        }
        (1, true) if !loss.has_loop => "its one operation was".into(),
        (count, true) => {
            format!(
                "its {count} operations{} were",
                if loss.has_loop { " and its loop" } else { "" }
            )
        }
    };
    let (reason, outcome) = match loss.cause {
        Cause::Unused if loss.was_moved && loss.is_whole => {
            ("no iteration uses its result", "moved out of the loop")
        }
        Cause::Unused if loss.is_void => ("nothing reads what it writes", "removed"),
        Cause::Unused if loss.drops_one_result => ("one of its results is not used", "removed"),
        Cause::Unused if loss.was_evaluated => {
            ("its input is constant and nothing uses its result", "removed")
        }
        Cause::Unused if loss.is_discarded || loss.is_whole => {
            ("nothing uses its result", "removed")
        }
        Cause::Unused => ("what it computes is not all used", "removed"),
        Cause::Constant => ("its input is constant", "done at compile time"),
        Cause::Invariant => ("its input never changes", "moved before the loop"),
        Cause::LastOnly => ("only its last result is used", "moved after the loop"),
        Cause::OffHeap => {
            let opening = if loss.was_inlined {
                "was inlined, and what it allocates"
            } else {
                "allocates memory that"
            };
            return format!(
                "{subject} {opening} never outlives an iteration, so nothing is taken from the heap"
            );
        }
    };
    match (loss.is_call, loss.was_inlined) {
        (true, true) => format!("{subject} was inlined; {reason}, so {operations} {outcome}"),
        (true, false) => {
            format!("{subject} has no side effects; {reason}, so {operations} {outcome}")
        }
        (false, _) => format!("{subject}: {reason}, so {operations} {outcome}"),
    }
}

fn subject(program: &Program, loss: &Loss) -> String {
    let own = quote(program, loss.func, loss.value);
    match loss.dropped_inside.first() {
        Some(&(helper, call)) => format!("inside {own}, {}", quote(program, helper, call)),
        None => own,
    }
}

/// What to call a value: a call by its callee, and anything else by its text.
pub fn quote(program: &Program, func: FuncId, value: ir::Value) -> String {
    let func = &program.funcs[func];
    let position = func.position(value);
    let text = program.sources.text(position.span);
    match func.op(value) {
        ir::Op::Call(callee) => format!("`{}`", plain_name(program, callee)),
        op if op.is_call() && position.point > position.span.lo => {
            let callee = program.sources.text(ir::Span::new(position.span.lo, position.point));
            if callee.contains('\n') { "this call".into() } else { format!("`{callee}`") }
        }
        _ if text.len() > LONGEST_QUOTE || text.contains('\n') || text.is_empty() => {
            "this line".into()
        }
        _ if text.starts_with("for ") => "this loop".into(),
        _ => format!("`{text}`"),
    }
}

/// A value as it is written, if that is short.
pub fn excerpt(program: &Program, func: FuncId, value: ir::Value) -> String {
    let text = program.sources.text(program.funcs[func].position(value).span);
    let is_short = (1..=LONGEST_QUOTE).contains(&text.len()) && !text.contains(['\n', '`']);
    if is_short { format!("`{text}`") } else { quote(program, func, value) }
}

/// A function's short name, less any type arguments.
pub fn plain_name(program: &Program, id: FuncId) -> &str {
    let name = program.short_name(id);
    name.split_once('[').filter(|_| name.ends_with(']')).map_or(name, |(plain, _)| plain)
}
