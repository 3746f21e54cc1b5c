//! Checks that bytecode keeps its stack, its jumps and its arguments within bounds.

use ir::Program;

use super::{Cache, CodeObject, Constant, Instruction, Signature};
use crate::layout::LINK_WORDS;
use crate::table::Opcode::*;
use crate::table::{Argument, VARIES};

impl CodeObject {
    /// The words that an instruction takes and gives.
    pub fn effect(&self, program: &Program, it: Instruction) -> Option<(u64, u64)> {
        let row = it.opcode.row();
        let counts = |it: &Signature| (it.arguments.len() as u64, it.results.len() as u64);
        Some(match (it.opcode, self.cache(it.offset)) {
            _ if row.takes != VARIES => (row.takes.into(), row.gives.into()),
            (RETURN_WORDS, _) => (it.argument, 0),
            (opcode, Some(Cache::Site(_, Some(Constant::Convention(signature))))) => {
                let (takes, gives) = counts(signature);
                (takes + u64::from(opcode.family() == Some(CALL_METHOD)), gives)
            }
            (opcode, _) => {
                match (opcode, self.constants.get(usize::try_from(it.argument).ok()?)?) {
                    (CALL, &Constant::Code(callee)) => counts(&Signature::of(program, callee)),
                    (CALL_RUNTIME, &Constant::Routine(_, takes, gives)) => {
                        (takes.into(), gives.into())
                    }
                    (CALL_NATIVE, Constant::Native(_, signature)) => counts(signature),
                    _ => return None,
                }
            }
        })
    }

    pub fn verify(&self, program: &Program) -> Result<(), String> {
        let all = Vec::from_iter(self.instructions());
        if all.last().is_none_or(|last| last.end as usize != self.bytes.len()) {
            return Err("it is not a whole number of instructions".into());
        }
        let results = Signature::of(program, self.func).results.len() as u64;
        let (mut depths, mut pending) = (vec![None; all.len()], vec![(0, 0)]);
        while let Some((index, depth)) = pending.pop() {
            let &it = all.get(index).ok_or("it runs past its end")?;
            let require = |holds: bool, fault: &str| {
                holds
                    .then_some(())
                    .ok_or_else(|| format!("{} at {}: {fault}", it.opcode.row().name, it.offset))
            };
            if let Some(known) = depths[index].replace(depth) {
                require(known == depth, "two paths come with different stacks")?;
                continue;
            }
            let link = u64::from(self.parameters)..u64::from(self.parameters + LINK_WORDS);
            let is_in_range = match it.opcode.row().argument {
                Argument::Local => {
                    it.argument < self.locals.len() as u64 && !link.contains(&it.argument)
                }
                Argument::Constant => it.argument < self.constants.len() as u64,
                _ => {
                    it.opcode != LOAD_ADDRESS
                        || (self.locals.len() as u64..self.frame_words).contains(&it.argument)
                }
            };
            require(is_in_range, "its argument is out of range")?;
            let parts = all[index..].iter().take(it.run.len());
            let is_whole = parts.clone().map(|part| part.opcode).eq(it.run.iter().copied());
            require(
                is_whole && parts.skip(1).all(|part| part.start == part.offset),
                "its parts do not follow it",
            )?;
            let effect = self.effect(program, it);
            require(effect.is_some(), "it does not say what it calls")?;
            let (takes, gives) = effect.unwrap_or_default();
            require(takes <= depth, "the stack is too shallow")?;
            let after = depth - takes + gives;
            require(after <= self.stack_size.into(), "the stack passes its size")?;
            if let Some(target) = it.target() {
                let found = all.binary_search_by_key(&target, |it| it.start.into());
                require(found.is_ok(), "it jumps to no instruction")?;
                pending.extend(found.map(|index| (index, after)));
            }
            match it.opcode {
                RETURN_NONE | RETURN_VALUE | RETURN_WORDS => {
                    require(takes == results && after == 0, "the stack is not the results")?
                }
                JUMP_FORWARD | JUMP_BACKWARD | UNREACHABLE => {}
                _ => pending.push((index + 1, after)),
            }
        }
        Ok(())
    }
}
