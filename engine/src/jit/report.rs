//! What the JIT does, in words.

use std::time::Duration;

use super::{Bet, Guard, Unit};
use crate::bytecode;
use crate::host::Host;
use crate::image::memory::{Memory, at};
use crate::layout::Resumption;
use crate::recording::{Detail, Topic};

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

    pub(crate) fn installed(&mut self, code: u64, tier: u32) {
        if let Some(unit) = self.unit_at(code, tier) {
            self.report(unit, |_, subject| {
                (format!("{subject} now runs compiled"), Detail::Installed)
            });
        }
    }

    fn expected(&self, keys: &[u32]) -> String {
        Vec::from_iter(keys.iter().map(|&key| self.name_of_key(key.into()))).join(" or ")
    }

    fn line_of(&self, guard: &Guard) -> u32 {
        self.program()
            .sources
            .file(guard.source_point)
            .map_or(0, |file| file.line_of(guard.source_point))
    }

    pub(super) fn report_compiled(&mut self, unit: Unit, bytes: usize, time: Duration) {
        self.report(unit, |host, subject| {
            let mut guards = Vec::new();
            for guard in host.jit.guards.iter().filter(|guard| guard.unit.serial == unit.serial) {
                let line = host.line_of(guard);
                let within = if guard.callers.is_empty() {
                    String::new()
                } else {
                    format!(" (in {})", host.program().funcs[guard.func].name)
                };
                let bet = match &guard.bet {
                    Bet::Targets(keys) => format!(
                        "the call on line {line}{within} meets only {}",
                        host.expected(keys)
                    ),
                    Bet::NeverRuns => format!("line {line}{within} never runs"),
                    Bet::LoopEnd => continue,
                };
                guards.push((line, bet));
            }
            guards.sort();
            guards.dedup();
            let bets =
                Vec::from_iter(guards.iter().map(|guard| guard.1.as_str())).join("; and that ");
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
        let view = bytecode::translate(program, func, self.image.settings.bytecode()).view(offset);
        let pairs = (size_of::<Resumption>() as u32..record.end().saturating_sub(15)).step_by(16);
        let word = |pair: u32| {
            let (slot, word) = (record.get_64(pair), record.get_64(pair + 8));
            let (label, ty) = match slot.checked_sub(loaded.code.frame_words + 1) {
                Some(depth) => (format!("stack {depth}"), view.stack.get(depth as usize).copied()),
                None => (
                    loaded.code.locals[slot as usize]
                        .map_or(format!("local {slot}"), |name| name.text(program)),
                    view.locals.iter().find(|it| u64::from(it.0) == slot).map(|it| it.1),
                ),
            };
            (label, self.show_word(ty.flatten(), word))
        };
        let detail = Detail::Rebuilt {
            compilation: guard.unit.serial,
            discards,
            words: pairs.map(word).collect(),
        };
        // The end of a loop's code is no lost bet.
        let topic = if guard.bet == Bet::LoopEnd { Topic::Opt } else { Topic::Deopt };
        let point =
            if func == guard.func { guard.source_point } else { loaded.code.point(offset - 1) };
        self.note(topic, func, point, text, detail);
    }
}
