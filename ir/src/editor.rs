//! The only way for a pass to change a function: each change comes with its reason.

use std::ops::Deref;

use crate::{Builder, Event, Function, Kind, Op, Outcome, Program, Remark, Ty, Value};

/// Why a pass acted, or could not. It is put into words only when someone is recording.
///
/// A string is a reason, and so are a [`Kind`] and a closure from a [`Scope`] to a [`Remark`].
pub trait Reason {
    fn remark(&self, scope: Scope<'_>) -> Remark;
}

impl Reason for &'static str {
    fn remark(&self, _: Scope<'_>) -> Remark {
        Remark::new(*self)
    }
}

impl Reason for Kind {
    fn remark(&self, _: Scope<'_>) -> Remark {
        Kind::remark(self.clone())
    }
}

impl<F: Fn(Scope<'_>) -> Remark> Reason for F {
    fn remark(&self, scope: Scope<'_>) -> Remark {
        self(scope)
    }
}

/// A reason that is the same every time.
pub fn because(rule: &'static str, text: &'static str) -> impl Fn(Scope<'_>) -> Remark {
    move |_| Remark::new(text).rule(rule)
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
        match self.quote(value) {
            // Go converts an index by itself, which then has the place of the whole `h[c]`.
            Some(text) if func.op(value) == Op::Convert && !text.ends_with(')') => {
                self.describe(func.arg(value, 0))
            }
            text => text.unwrap_or_else(|| value.to_string()),
        }
    }

    /// The source that a value was built from, if that is short. A raw string in it is written
    /// with double quotes, which means the same, so that it can stand between backquotes.
    pub fn quote(&self, value: Value) -> Option<String> {
        const LONGEST_EXPRESSION: usize = 40;
        let text = self.program.sources.text(self.func.position(value).span);
        let fits = (1..=LONGEST_EXPRESSION).contains(&text.len()) && !text.contains('\n');
        (fits && self.func.is_spelled(value)).then(|| without_backquotes(text))
    }
}

/// The same Go expression, spelled with no backquote.
pub fn without_backquotes(source: &str) -> String {
    let (mut text, mut open, mut is_escaped) = (String::new(), None, false);
    for letter in source.chars() {
        match (open, letter) {
            (None | Some('`'), '`') => text.push('"'),
            (Some('`'), '"' | '\\') => text.extend(['\\', letter]),
            (_, '`') => text.push_str("\\x60"),
            _ => text.push(letter),
        }
        let closes = open == Some(letter) && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped && open != Some('`');
        open = match open {
            None => matches!(letter, '`' | '"' | '\'').then_some(letter),
            quote => quote.filter(|_| !closes),
        };
    }
    text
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

#[cfg(test)]
mod tests {
    use super::without_backquotes;

    #[test]
    fn backquotes_are_respelled_and_keep_their_meaning() {
        assert_eq!(without_backquotes(r#"f(`a"\`, `b`)"#), r#"f("a\"\\", "b")"#);
        assert_eq!(
            without_backquotes(r#"c == '`' || s == "\"`""#),
            r#"c == '\x60' || s == "\"\x60""#
        );
        assert_eq!(without_backquotes(r#"s + "\\" + t"#), r#"s + "\\" + t"#);
    }
}
