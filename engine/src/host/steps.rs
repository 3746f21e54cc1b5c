//! The record of single steps. It ends when its first call returns, or when its budget is spent.

use ir::FuncId;

use super::Host;
use crate::bytecode::{self, Translation};
use crate::image::handlers;
use crate::image::memory::at;
use crate::layout::{ARENA, Header};
use crate::recording::{End, Step, Stepped};
use crate::table::Opcode::{self, RETURN_NONE, RETURN_VALUE, RETURN_WORDS};

/// Frames that are further apart may be in different segments of a stack, which have no order.
const NEAR: u64 = 1 << 16;

#[derive(Default)]
pub struct Steps {
    /// One for each listing.
    functions: Vec<(FuncId, Translation)>,
    /// The address of the locals of each frame that is open, with its function.
    frames: Vec<(u64, FuncId)>,
    /// The function whose frame compiled code has just rebuilt.
    pub rebuilt: Option<FuncId>,
}

impl Steps {
    /// Makes this frame the innermost. Returns false if it is beneath the first that was recorded.
    fn enter(&mut self, frame: (u64, FuncId), is_at_start: bool) -> bool {
        let is_new = is_at_start || self.rebuilt.take() == Some(frame.1);
        match self.frames.iter().position(|&open| open == frame) {
            Some(depth) => self.frames.truncate(depth + 1),
            None if self.frames.is_empty() => self.frames.push(frame),
            None if is_new => {
                // No step tells of a return from compiled code, but a callee has a lower address.
                self.frames.retain(|open| frame.0.wrapping_sub(open.0) > NEAR);
                if self.frames.is_empty() {
                    return false;
                }
                self.frames.push(frame);
            }
            None => return false,
        }
        true
    }
}

impl Host {
    /// `words` are those of the frame, from the top of its stack to its first local.
    pub(super) fn stepped(&mut self, instruction: u64, locals: u64, opcode: u8, words: &[u64]) {
        let loaded = self.image.loaded_at(instruction).filter(|_| self.recording.end.is_none());
        let Some(loaded) = loaded else { return };
        let (func, offset) = (loaded.code.func, instruction as u32 - loaded.start);
        let steps = &mut self.recording.steps;
        // An instruction and its prefixes make one step.
        match steps.last_mut().filter(|last| last.opcode == Opcode::EXTENDED_ARG as u8) {
            Some(last) => last.opcode = opcode,
            None if self.steps.enter((locals, func), offset == 0) => {
                let step = self.step(func, offset, opcode, words);
                self.recording.steps.push(step);
            }
            None => return self.end_record(End::Returned),
        }
        if opcode == Opcode::EXTENDED_ARG as u8 {
            return;
        }
        self.recording.handlers.entry(opcode).or_insert_with(|| handlers::describe(opcode));
        let last = crate::fused::parts(opcode).last();
        if matches!(last, Some(RETURN_NONE | RETURN_VALUE | RETURN_WORDS)) {
            self.steps.frames.pop();
        }
        let budget = self.image.settings.recorded.map_or(0, |it| it.1 as usize);
        if self.steps.frames.is_empty() {
            self.end_record(End::Returned);
        } else if self.recording.steps.len() >= budget {
            self.end_record(End::Budget);
        }
    }

    fn end_record(&mut self, end: End) {
        self.recording.end = Some(end);
        self.write(at!(ARENA, Header, is_record_over), &[1]);
    }

    fn step(&mut self, func: FuncId, offset: u32, opcode: u8, words: &[u64]) -> Step {
        let (program, settings) = (&self.image.program, &self.image.settings);
        let code = &self.image.loaded(func).expect("it is running").code;
        let functions = &mut self.steps.functions;
        let listing = functions.iter().position(|it| it.0 == func).unwrap_or_else(|| {
            functions.push((func, bytecode::translate(program, func, settings.bytecode(func))));
            let (sources, span) = (&program.sources, program.funcs[func].span);
            let source = sources.file(span.lo).map(|file| {
                let [first, last] = [span.lo, span.hi].map(|at| file.line_span(file.line_of(at)));
                file.slice(first.to(last)).to_owned()
            });
            let listing = code.listing(program, |_| None);
            self.recording.listings.push(Stepped { listing, source: source.unwrap_or_default() });
            functions.len() - 1
        });
        let word = |slot: u64| words.iter().rev().nth(slot as usize).copied();
        let view = functions[listing].1.view(offset);
        let locals = view.locals.iter().filter_map(|&(slot, it)| Some((it, word(slot.into())?)));
        let mut all = Vec::from_iter(locals);
        let count = all.len();
        let stack = (code.frame_words + 1..).map_while(word).enumerate();
        all.extend(stack.map(|(at, word)| (view.stack.get(at).copied().unwrap_or_default(), word)));
        let mut shown = self.show_words(func, &all);
        let stack =
            all[count..].iter().map(|it| self.label(func, it.0)).zip(shown.split_off(count));
        Step {
            listing,
            offset,
            opcode,
            depth: self.steps.frames.len() - 1,
            is_too_large: words.is_empty(),
            stack: stack.collect(),
            locals: view.locals.iter().map(|it| it.0).zip(shown).collect(),
        }
    }
}
