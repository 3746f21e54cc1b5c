//! What the JIT does, in words.

use std::time::Duration;

use ir::{EntityRef, Function, Value};

use super::{Bet, Guard, Mark, Unit};
use crate::bytecode;
use crate::host::Host;
use crate::image::memory::{Memory, at};
use crate::layout::Resumption;
use crate::recording::{Detail, Topic, Wager};

impl Host {
    fn report(&mut self, unit: Unit, text: impl FnOnce(&Host, String) -> (String, Detail)) {
        if self.image.settings.reports_tiers {
            let func = &self.program().funcs[unit.func];
            let point =
                unit.header.map_or(0, |header| func.position(func.terminator(header)).point);
            let (text, detail) = text(self, self.subject(unit));
            self.note(Topic::Opt, unit.func, point, text, detail);
        }
    }

    fn subject(&self, unit: Unit) -> String {
        let name = &self.program().funcs[unit.func].name;
        if unit.header.is_some() { format!("the loop in {name}") } else { name.clone() }
    }

    pub(super) fn report_hot(&mut self, unit: Unit) {
        self.report(unit, |_, subject| (format!("{subject} is hot"), Detail::Hot));
    }

    pub(super) fn report_refused(&mut self, unit: Unit, reason: &str) {
        self.report(unit, |_, subject| {
            (format!("{subject} stays interpreted: {reason}"), Detail::Refused)
        });
    }

    pub(crate) fn installed(&mut self, code: u64, tier: u32, compilation: u32) {
        if let Some(unit) = self.unit_at(code, tier) {
            self.report(unit, |_, subject| {
                (
                    format!("{subject} now runs compiled"),
                    Detail::Installed { compilation, is_loop: unit.header.is_some() },
                )
            });
        }
    }

    fn expected(&self, keys: &[u32]) -> String {
        Vec::from_iter(keys.iter().map(|&key| self.name_of_key(key.into()))).join(" or ")
    }

    fn wager(&self, guard: &Guard) -> Option<Wager> {
        let (program, point) = (self.program(), guard.source_point);
        let line = program.sources.file(point).map_or(0, |file| file.line_of(point));
        let within = if guard.callers.is_empty() {
            String::new()
        } else {
            format!(" (in {})", program.funcs[guard.func].name)
        };
        let text = match &guard.bet {
            Bet::Targets(keys) => {
                format!("the call on line {line}{within} meets only {}", self.expected(keys))
            }
            Bet::NeverRuns => format!("line {line}{within} never runs"),
            Bet::LoopEnd => return None,
        };
        Some(Wager { line, text, value: guard.tests.iter().chain(&guard.exits).next()?.index() })
    }

    /// `func` is as the passes left it. What they copied has the position of its original.
    pub(super) fn marks(&self, guards: &[Guard], func: &Function) -> Vec<Mark> {
        let mut made = Vec::new();
        for guard in guards {
            let bet = self.wager(guard).map(|it| it.text);
            let test = format!("Tests the bet that {}.", bet.as_deref().unwrap_or_default());
            made.extend(guard.tests.iter().map(|&value| (value, "guard", test.clone())));
            let (label, cause) = match bet {
                Some(bet) => ("lost bet", format!("The bet was that {bet}")),
                None => ("loop's end", "The compiled loop is over".into()),
            };
            for (&value, &id) in guard.exits.iter().zip([guard.func].iter().chain(&guard.callers)) {
                let name = &self.program().funcs[id].name;
                let text =
                    format!("{cause}. This rebuilds the frame of {name} for the interpreter.");
                made.push((value, label, text));
            }
        }
        let key = |value: Value| (func.pos(value), func.op(value));
        let mark = |value: Value| {
            let own = made.iter().find(|it| it.0 == value);
            let (_, label, text) =
                own.or_else(|| made.iter().find(|it| key(it.0) == key(value)))?;
            Some(Mark { value, label, text: text.clone() })
        };
        (0..func.value_ids()).map(Value::new).filter_map(mark).collect()
    }

    pub(super) fn report_compiled(&mut self, unit: Unit, bytes: usize, time: Duration) {
        self.report(unit, |host, subject| {
            let own = host.jit.guards.iter().filter(|guard| guard.unit.serial == unit.serial);
            let mut guards = Vec::from_iter(own.filter_map(|guard| host.wager(guard)));
            guards.sort_by(|a, b| (a.line, &a.text).cmp(&(b.line, &b.text)));
            guards.dedup_by(|a, b| a.text == b.text);
            let bets = Vec::from_iter(guards.iter().map(|it| it.text.as_str())).join("; and that ");
            let bets = if bets.is_empty() {
                "with no bets".into()
            } else {
                format!("betting that {bets}")
            };
            let text = format!(
                "compiled {subject} to {bytes} bytes in {:.1} ms, {bets}",
                time.as_secs_f64() * 1000.0
            );
            let microseconds = time.as_micros() as u64;
            (
                text,
                Detail::Compiled {
                    number: unit.serial,
                    is_loop: unit.header.is_some(),
                    bytes,
                    microseconds,
                    guards,
                },
            )
        });
    }

    pub(super) fn report_resumed(
        &mut self,
        index: usize,
        seen: u64,
        discards: bool,
        record: &Memory,
    ) {
        let (guard, program) = (&self.jit.guards[index], self.program());
        let loaded = self.image.loaded_at(record.get_64(at!(0, Resumption, code)));
        let Some(loaded) = loaded.filter(|_| self.image.settings.reports_tiers) else { return };
        let (func, offset) =
            (loaded.code.func, record.get_32(at!(0, Resumption, instruction)) - loaded.start);
        let name = &program.funcs[func].name;
        let cause = match &guard.bet {
            _ if func != guard.func => {
                format!("{name} goes on in the interpreter too, after the call that was inlined")
            }
            Bet::Targets(keys) if keys.iter().any(|&key| seen == key.into()) => {
                format!("{name} had a guard fail under -deopt-every")
            }
            Bet::Targets(keys) => format!(
                "{name} expected {} and met {}",
                self.expected(keys),
                self.name_of_key(seen)
            ),
            Bet::NeverRuns => {
                format!("{name} took a path that was left out, since it had never run")
            }
            Bet::LoopEnd => {
                format!("{name} has left its compiled loop, and goes on in the interpreter")
            }
        };
        let frames = Vec::from_iter(
            std::iter::once(&guard.func)
                .chain(&guard.callers)
                .map(|&id| program.funcs[id].name.as_str()),
        );
        let rebuilt = format!(
            "the frame{} of {}",
            if frames.len() > 1 { "s" } else { "" },
            frames.join(" and ")
        );
        let text = match &guard.bet {
            _ if discards => format!(
                "{cause}: discarding the code of {}, and rebuilding {rebuilt}",
                self.subject(guard.unit)
            ),
            Bet::Targets(_) | Bet::NeverRuns if func == guard.func => {
                format!("{cause}, in code that is discarded already: rebuilding {rebuilt}")
            }
            _ => cause,
        };
        let options = self.image.settings.bytecode(func);
        let view = bytecode::translate(program, func, options).view(offset);
        let pairs = (size_of::<Resumption>() as u32..record.end().saturating_sub(15)).step_by(16);
        let word = |pair: u32| {
            let (slot, word) = (record.get_64(pair), record.get_64(pair + 8));
            let (label, meaning) = match slot.checked_sub(loaded.code.frame_words + 1) {
                Some(depth) => (format!("stack {depth}"), view.stack.get(depth as usize).copied()),
                None => (
                    loaded.code.locals[slot as usize]
                        .map_or(format!("local {slot}"), |name| name.text(program)),
                    view.locals.iter().find(|it| u64::from(it.0) == slot).map(|it| it.1),
                ),
            };
            (label, (meaning.unwrap_or_default(), word))
        };
        let (labels, words): (Vec<_>, Vec<_>) = pairs.map(word).unzip();
        let is_first = func == guard.func;
        let detail = Detail::Rebuilt {
            compilation: guard.unit.serial,
            exit: index,
            callers: guard.callers.iter().rev().take_while(|&&it| it != func).count(),
            discards,
            guard: self.wager(guard).filter(|_| is_first),
            met: (is_first && matches!(guard.bet, Bet::Targets(_))).then(|| self.name_of_key(seen)),
            words: labels.into_iter().zip(self.show_words(func, &words)).collect(),
        };
        // The end of a loop's code is no lost bet.
        let topic = if guard.bet == Bet::LoopEnd { Topic::Opt } else { Topic::Deopt };
        let point =
            if func == guard.func { guard.source_point } else { loaded.code.point(offset - 1) };
        self.steps.rebuilt = Some(func);
        self.note(topic, func, point, text, detail);
    }
}
