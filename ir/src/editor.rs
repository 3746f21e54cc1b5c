//! The only way for a pass to change a function: each change comes with its reason.

use std::ops::Deref;

use crate::{Builder, Event, Function, Op, Outcome, Program, Remark, Ty, Value};

/// Why a pass acted, or could not. It is put into words only when someone is recording.
///
/// A string is a reason, and so is a closure from a [`Scope`] to a [`Remark`].
pub trait Reason {
    fn remark(&self, scope: Scope<'_>) -> Remark;
}

impl Reason for &'static str {
    fn remark(&self, _: Scope<'_>) -> Remark {
        Remark::new(*self)
    }
}

impl<F: Fn(Scope<'_>) -> Remark> Reason for F {
    fn remark(&self, scope: Scope<'_>) -> Remark {
        self(scope)
    }
}

/// What a reason needs in order to name things.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub program: &'a Program,
    pub func: &'a Function,
}

impl Scope<'_> {
    /// A value as the programmer knows it: a number, a variable, or the expression that it came
    /// from. Failing those, its id.
    pub fn describe(&self, value: Value) -> String {
        const LONGEST_EXPRESSION: usize = 40;
        let func = self.func;
        if let Some(int) = func.int_constant(value) {
            return int.to_string();
        }
        // After `hi := len(s)` the variable may change, so its name would mislead.
        if let Op::Extract(part) = func.op(value)
            && let whole = func.arg(value, 0)
            && matches!(func.ty(whole), Ty::Slice | Ty::Str)
        {
            let whole = self.describe(whole);
            return match part {
                0 => format!("&{whole}[0]"),
                _ => format!("{}({whole})", ["len", "cap"][part as usize - 1]),
            };
        }
        if let Some(variable) = func.variable(value) {
            return self.program.sources.text(variable).to_string();
        }
        match self.program.sources.text(func.position(value).span) {
            _ if !func.is_spelled(value) => value.to_string(),
            text if text.is_empty() || text.len() > LONGEST_EXPRESSION || text.contains('\n') => {
                value.to_string()
            }
            text => text.to_string(),
        }
    }
}

pub struct Editor<'a> {
    program: &'a Program,
    func: &'a mut Function,
    events: Option<&'a mut Vec<Event>>,
    rewrites: u64,
    limit: u64,
}

impl Deref for Editor<'_> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.func
    }
}

impl<'a> Editor<'a> {
    /// An editor that logs to `events`, if there are any, and makes at most `limit` rewrites.
    pub fn new(
        program: &'a Program,
        func: &'a mut Function,
        events: Option<&'a mut Vec<Event>>,
        limit: u64,
    ) -> Editor<'a> {
        Editor { program, func, events, rewrites: 0, limit }
    }

    pub fn func(&self) -> &Function {
        self.func
    }

    /// Whether reasons are being put into words. What a pass does must not depend on it.
    pub fn is_recording(&self) -> bool {
        self.events.is_some()
    }

    /// Makes one rewrite: some changes that take a valid function to a valid function with the
    /// same meaning. `subject` is the value that it is about, and where the cursor starts.
    ///
    /// Returns `None`, having done nothing, once `-stop-after` has stopped all rewrites.
    #[inline]
    pub fn rewrite<T>(
        &mut self,
        subject: Value,
        why: &impl Reason,
        change: impl FnOnce(&mut Builder<'_>) -> T,
    ) -> Option<T> {
        if self.rewrites == self.limit {
            return None;
        }
        self.rewrites += 1;
        self.record(Outcome::Done, subject, why);
        let log = self.events.as_mut().and_then(|all| all.last_mut()).map(|it| &mut it.changes);
        let mut builder = Builder::logging(self.func, log);
        builder.go_to(subject);
        Some(change(&mut builder))
    }

    /// Makes every use of `old` a use of `new`, and retires the id `old` for good.
    pub fn replace(&mut self, old: Value, new: Value, why: &impl Reason) {
        self.rewrite(old, why, |builder| builder.replace(old, new));
    }

    /// Removes an instruction whose result nothing uses.
    pub fn remove(&mut self, inst: Value, why: &impl Reason) {
        self.rewrite(inst, why, |builder| builder.remove(inst));
    }

    /// Notes a missed optimization. Students ask "why not?" as often as "why?".
    pub fn keep(&mut self, value: Value, why: &impl Reason) {
        self.record(Outcome::Refused, value, why);
    }

    /// Ends the pass, and returns how many rewrites it made.
    pub fn finish(self) -> u64 {
        if self.rewrites > 0 {
            self.func.shorten_replacements();
        }
        self.rewrites
    }

    #[inline]
    fn record(&mut self, outcome: Outcome, subject: Value, why: &impl Reason) {
        if let Some(events) = &mut self.events {
            let remark = why.remark(Scope { program: self.program, func: self.func });
            let pos = self.func.pos(subject);
            events.push(Event { outcome, subject, pos, remark, changes: Vec::new() });
        }
    }
}
