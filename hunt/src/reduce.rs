//! Shrinks a failure: first its list of passes, then its program, by delta debugging
//! (Zeller and Hildebrandt, 2002). A candidate that no longer compiles is simply rejected.

use std::mem::discriminant;
use std::ops::Range;

use anyhow::Result;

use crate::compare::{Failure, symptom};
use crate::program::pack;
use crate::toolchain::{Compiler, Flags, Outcome, Toolchain};

pub fn reduce(tools: &Toolchain, failure: &mut Failure) -> Result<()> {
    let original = tools.try_out(&failure.compiler, &pack(&failure.programs))?;
    let mut reducer = Reducer { tools, failure, original };
    reducer.passes()?;
    for program in 0..reducer.failure.programs.len() {
        while reducer.delete(program, statements)? {}
        reducer.delete(program, operands)?;
        reducer.delete(program, statements)?;
    }
    reducer.passes()
}

struct Reducer<'a> {
    tools: &'a Toolchain,
    failure: &'a mut Failure,
    original: Outcome,
}

impl Reducer<'_> {
    /// Takes the candidate if it fails as the original did.
    fn accept(&mut self, mut candidate: Failure) -> Result<bool> {
        let source = pack(&candidate.programs);
        // If the unoptimized build is what fails, only Go can say that the program is valid.
        let judge = match candidate.compiler == Compiler::unoptimized() {
            true => Compiler::Go,
            false => Compiler::unoptimized(),
        };
        let reference = self.tools.try_out(&judge, &source)?;
        if !matches!(reference, Outcome::Printed(_)) {
            return Ok(false);
        }
        let outcome = self.tools.try_out(&candidate.compiler, &source)?;
        let Some(symptom) = symptom(&reference, &candidate.compiler, &outcome) else {
            return Ok(false);
        };
        let alike = discriminant(&outcome) == discriminant(&self.original);
        if alike {
            candidate.symptom = symptom;
            *self.failure = candidate;
        }
        Ok(alike)
    }

    fn passes(&mut self) -> Result<()> {
        let Compiler::Phiscope(flags) = self.failure.compiler.clone() else {
            return Ok(());
        };
        let mut names: Vec<&str> = flags.passes.split(',').collect();
        for index in (0..names.len()).rev() {
            let mut fewer = names.clone();
            fewer.remove(index);
            let compiler = Compiler::Phiscope(Flags { passes: fewer.join(","), ..flags });
            if !fewer.is_empty() && self.accept(Failure { compiler, ..self.failure.clone() })? {
                names = fewer;
            }
        }
        Ok(())
    }

    /// Tries each cut, from the last to the first, and says whether any was taken.
    fn delete(&mut self, program: usize, cuts: fn(&str) -> Vec<Range<usize>>) -> Result<bool> {
        let before = self.failure.programs[program].text.len();
        let mut tried = 0;
        while let Some(cut) = cuts(&self.failure.programs[program].text).into_iter().nth(tried) {
            let mut candidate = self.failure.clone();
            candidate.programs[program].text.replace_range(cut, "");
            tried += usize::from(!self.accept(candidate)?);
        }
        Ok(self.failure.programs[program].text.len() < before)
    }
}

/// Each line, with the block that it opens. Uses come before declarations, and blocks before
/// their contents.
fn statements(text: &str) -> Vec<Range<usize>> {
    let (mut cuts, mut open, mut at) = (Vec::new(), Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let end = at + line.len();
        match (line.trim().starts_with('}'), line.trim().ends_with('{')) {
            (false, false) => cuts.push(at..end),
            (false, true) => open.push(at),
            (true, false) => cuts.extend(open.pop().map(|start| start..end)),
            (true, true) => {}
        }
        at = end;
    }
    cuts.reverse();
    cuts
}

/// Each side of `(left operator right)`, with the operator.
fn operands(text: &str) -> Vec<Range<usize>> {
    let mut cuts = Vec::new();
    let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
    for (at, character) in text.char_indices() {
        match character {
            '(' | '[' => open.push((at, Vec::new())),
            ' ' => open.last_mut().into_iter().for_each(|(_, spaces)| spaces.push(at)),
            ')' | ']' => {
                if let Some((start, spaces)) = open.pop()
                    && let [before, after] = spaces[..]
                {
                    cuts.extend([start + 1..after + 1, before..at]);
                }
            }
            _ => {}
        }
    }
    cuts.reverse();
    cuts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str, cuts: fn(&str) -> Vec<Range<usize>>) -> Vec<&str> {
        cuts(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn a_block_is_cut_whole_before_its_lines() {
        let text = "if a {\nb\n} else {\nc\n}\n";
        assert_eq!(cut(text, statements), [text, "c\n", "b\n"]);
    }

    #[test]
    fn an_operand_goes_with_its_operator() {
        assert_eq!(cut("f(a, b) + (x * g(y))", operands), [" * g(y)", "x * "]);
    }
}
