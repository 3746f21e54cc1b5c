//! Compares what a batch of programs prints under each pipeline and under Go.
//!
//! `-passes=none` is the reference. Every other pipeline must print the same bytes. Go must too, but
//! for the text of run-time errors: which of a statement's faults comes first is not specified.

use std::ops::Range;

use anyhow::Result;
use fastrand::Rng;

use crate::program::{Program, pack};
use crate::toolchain::{Compiler, ENGINES, Flags, Outcome, Toolchain};

/// Programs on which `compiler` disagrees with the reference. One, unless none fails alone.
#[derive(Clone)]
pub struct Failure {
    pub programs: Vec<Program>,
    pub compiler: Compiler,
    pub symptom: String,
}

/// The pipelines for the `batch`th file: the default, and one of three kinds of random order. Each
/// takes one level, and `-verify` or not, which changes the code. Building a new program is a
/// better use of the time than building the same one in more ways.
pub fn pipelines(passes: &[String], levels: &[u8], batch: u64) -> Vec<Compiler> {
    let mut rng = Rng::with_seed(batch);
    let any = levels[rng.usize(..levels.len())];
    // Most users build for v3.
    let next = [3, 1, 3, 2, 3, 4][batch as usize % 6].min(levels[levels.len() - 1]);
    let mut order = |lengths: Range<usize>, separator: &str| {
        let names = (0..rng.usize(lengths)).map(|_| passes[rng.usize(..passes.len())].as_str());
        names.collect::<Vec<&str>>().join(separator)
    };
    let random = match batch / 2 % 3 {
        0 => order(8..40, ","),
        1 => format!("inline,promote,fold,cfg,cse,{}", order(8..30, ",")),
        _ => format!("default,-{},{}", order(1..5, ",-"), order(1..8, ",")),
    };
    let all = [
        Flags { passes: "default".into(), verify: batch % 5 == 2, level: next },
        Flags { passes: random, verify: rng.bool(), level: any },
    ];
    all.map(Compiler::Phiscope).into()
}

/// The bytecode machine, and the JIT with and without forced deoptimization in turn.
pub fn engines(batch: u64) -> Vec<Compiler> {
    [ENGINES[0], ENGINES[1 + batch as usize % 2]].map(Compiler::Engine).into()
}

/// Builds the programs as one file, and returns the first failure under each compiler.
pub fn compare(
    tools: &Toolchain,
    seeds: Range<u64>,
    compilers: &[Compiler],
) -> Result<Vec<Failure>> {
    let programs: Vec<Program> = seeds.map(Program::generate).collect();
    let source = pack(&programs);
    let reference = tools.try_out(&Compiler::unoptimized(), &source)?;
    if !matches!(reference, Outcome::Printed(_)) {
        let symptom = symptom(&reference, &Compiler::Go, &reference).unwrap_or_default();
        let failure = Failure { programs, compiler: Compiler::unoptimized(), symptom };
        return Ok(vec![isolate(tools, failure)?]);
    }
    let mut failures = Vec::new();
    for compiler in compilers {
        if let Some(symptom) = symptom(&reference, compiler, &tools.try_out(compiler, &source)?) {
            // Where Go's two builds differ, one is at fault, and it is enough to agree with the other.
            if *compiler == Compiler::Go {
                let other = tools.try_out(&Compiler::OptimizedGo, &source)?;
                if self::symptom(&reference, &Compiler::OptimizedGo, &other).is_none() {
                    continue;
                }
            }
            let failure =
                Failure { programs: programs.clone(), compiler: compiler.clone(), symptom };
            failures.push(isolate(tools, failure)?);
        }
    }
    Ok(failures)
}

/// Narrows a failure to the program that its symptom names, or else by halves.
fn isolate(tools: &Toolchain, failure: Failure) -> Result<Failure> {
    let Failure { programs, compiler, symptom: text } = &failure;
    if programs.len() == 1 {
        return Ok(failure);
    }
    let named = programs.chunks(1).rfind(|one| {
        let seed = one[0].seed;
        text.contains(&format!("program {seed}\n")) || text.contains(&format!("p{seed}f"))
    });
    for part in named.into_iter().chain(programs.chunks(programs.len().div_ceil(2))) {
        let source = pack(part);
        let reference = tools.try_out(&Compiler::unoptimized(), &source)?;
        if let Some(symptom) = symptom(&reference, compiler, &tools.try_out(compiler, &source)?) {
            let (programs, compiler) = (part.to_vec(), compiler.clone());
            return isolate(tools, Failure { programs, compiler, symptom });
        }
    }
    Ok(failure)
}

/// What is wrong with `outcome`, if anything.
pub fn symptom(reference: &Outcome, compiler: &Compiler, outcome: &Outcome) -> Option<String> {
    match (reference, outcome) {
        (Outcome::Printed(expected), Outcome::Printed(found)) => {
            difference(expected, found, matches!(compiler, Compiler::Go | Compiler::OptimizedGo))
        }
        (_, Outcome::NotBuilt(output)) | (Outcome::NotBuilt(output), _) => {
            Some(output.lines().take(6).collect::<Vec<&str>>().join("\n"))
        }
        (_, Outcome::Died(output)) | (Outcome::Died(output), _) => {
            let last = &output[output.rfind("program ").unwrap_or(0)..];
            Some(last.lines().take(8).collect::<Vec<&str>>().join("\n"))
        }
    }
}

fn difference(expected: &str, found: &str, any_panic: bool) -> Option<String> {
    let mut program = "";
    for (expected, found) in expected.lines().chain(["end"]).zip(found.lines().chain(["end"])) {
        let both_panic = expected.starts_with("panic: ") && found.starts_with("panic: ");
        if expected != found && !(any_panic && both_panic) {
            return Some(format!("{program}\nexpected {expected}\n   found {found}"));
        }
        if expected.starts_with("program ") {
            program = expected;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::difference;

    #[test]
    fn only_go_may_word_a_panic_differently() {
        assert!(difference("panic: a\n1\n", "panic: b\n1\n", true).is_none());
        assert!(difference("panic: a\n1\n", "panic: b\n1\n", false).is_some());
        assert!(difference("panic: a\n1\n", "1\n", true).is_some());
    }

    #[test]
    fn output_that_stops_short_differs_and_names_its_program() {
        let found = difference("program 1\n7\nprogram 2\n8\n", "program 1\n7\nprogram 2\n", false);
        assert_eq!(found.unwrap(), "program 2\nexpected 8\n   found end");
    }
}
