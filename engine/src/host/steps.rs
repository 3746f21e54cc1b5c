//! The record of single steps.

use ir::FuncId;

use super::Host;
use crate::bytecode::{self, Translation};
use crate::recording::Step;

#[derive(Default)]
pub struct Steps {
    /// One for each listing.
    functions: Vec<(FuncId, Translation)>,
    /// The address of the locals of each frame that is open.
    frames: Vec<u64>,
}

impl Host {
    /// `words` are those of the frame, from the top of its stack to its first local.
    pub(super) fn stepped(&mut self, instruction: u64, locals: u64, words: &[u64]) {
        let (image, program) = (&self.image, &self.image.program);
        let Some(loaded) = image.loaded_at(instruction) else { return };
        let (func, offset) = (loaded.code.func, instruction as u32 - loaded.start);
        let listing =
            self.steps.functions.iter().position(|it| it.0 == func).unwrap_or_else(|| {
                self.steps
                    .functions
                    .push((func, bytecode::translate(program, func, image.settings.bytecode())));
                self.recording.listings.push(loaded.code.listing(program, |_| None));
                self.steps.functions.len() - 1
            });
        // A deeper frame has a lower address.
        self.steps.frames.retain(|&frame| frame > locals);
        self.steps.frames.push(locals);
        let word = |slot: u64| words.iter().rev().nth(slot as usize).copied();
        let view = self.steps.functions[listing].1.view(offset);
        let shown = |&(slot, ty): &(u32, _)| Some((slot, self.show_word(ty, word(slot.into())?)));
        let stack = (loaded.code.frame_words + 1..).map_while(word).enumerate();
        let step = Step {
            listing,
            offset,
            depth: self.steps.frames.len() - 1,
            locals: view.locals.iter().filter_map(shown).collect(),
            stack: stack
                .map(|(index, word)| self.show_word(view.stack.get(index).copied().flatten(), word))
                .collect(),
        };
        self.recording.steps.push(step);
    }
}
