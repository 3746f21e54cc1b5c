//! Compiles all that the explorer shows, and hands it over.

mod benchmarks;
mod fixes;
pub mod folder;
mod gc;
mod syntax;
mod variants;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use explorer::{Compiled, Files, Purpose, Site, Subject, Verdict};
use ir::{FuncId, FunctionTrace, Program, Span};
use passes::Pipeline;

use crate::driver::{Compilation, PassFlags};
use crate::select;
use benchmarks::Benchmarks;

/// The trace of each is in memory at once.
const MOST_FUNCTIONS: usize = 10_000;

pub struct Exploration<'a> {
    pub request: &'a frontend::Request,
    pub func: Option<&'a str>,
    pub passes: &'a PassFlags,
    /// Whether large functions get variants and fixes too.
    pub what_if: bool,
    /// Whether to ask the installed Go compiler what it decides.
    pub with_go: bool,
    pub purpose: Purpose,
    pub title: String,
    /// The words after `phiscope`, but for `-passes`.
    pub arguments: Vec<String>,
}

impl Exploration<'_> {
    pub fn pages(self, program: Program) -> Result<Files> {
        let mut selected = select::functions(&program, self.func)?;
        // What has no source, such as the code that sets a package's variables, is shown on request.
        selected.retain(|&id| self.func.is_some() || program.funcs[id].span != Span::NONE);
        ensure!(!selected.is_empty(), "{} has no functions to explore", self.title);
        ensure!(
            selected.len() <= MOST_FUNCTIONS,
            "{} has {} functions, and at most {MOST_FUNCTIONS} can be explored at once; choose some with -func",
            self.title,
            selected.len()
        );
        let varied = match self.purpose {
            Purpose::Live => Vec::new(),
            _ if self.what_if => selected.clone(),
            _ => variants::affordable(&program, &selected),
        };
        let mut benchmarks = Benchmarks::new(&program, &selected);
        let consulted =
            self.with_go.then(|| gc::consult(self.request, &program, &selected, &mut benchmarks));
        let mut opinions = consulted.unwrap_or_default();
        let mut verdicts = benchmarks.judge(&program, &self.passes.passes);
        let mut variants = variants::compile(&program, &varied, &benchmarks, self.passes)?;

        let mut compilation = Compilation::new(program, Vec::new(), self.passes);
        let entry = Vec::from_iter(compilation.program.entry);
        let roots = [&entry[..], &selected].concat();
        compilation.optimize(&roots, &selected);
        let linked =
            if entry.is_empty() { Vec::new() } else { compilation.program.reachable(&entry) };
        let mut lowered = [&linked[..], &selected].concat();
        lowered.sort_unstable();
        lowered.dedup();
        compilation.lower(&lowered);
        let code = compilation.generate(&selected, true)?;
        // A program that reaches assembly or C has no executable, but can still be explored.
        let executable = entry.first().and_then(|_| {
            let code = compilation.generate(&linked, false).ok()?;
            compilation.link(&code).ok()
        });

        let Compilation { program, trace, .. } = compilation;
        let syntax = syntax::Syntax::new(&program, &selected);
        let subject = |trace: FunctionTrace| {
            let (tokens, tree) = syntax.of(&program, trace.id);
            Subject {
                variants: variants.remove(&trace.id).unwrap_or_default(),
                opinions: opinions.remove(&trace.id).unwrap_or_default(),
                compiled: compiled(&program, &code, &mut verdicts, trace),
                fixes: Vec::new(),
                tokens,
                tree,
            }
        };
        let mut functions: Vec<Subject> = trace.functions.into_iter().map(subject).collect();
        let mut to_fix: Vec<_> =
            functions.iter_mut().filter(|it| varied.contains(&it.compiled.trace.id)).collect();
        fixes::suggest(&program, &mut to_fix, &self);

        let words = self.arguments.iter().map(|word| quoted(word));
        Ok(explorer::render(&Site {
            program: &program,
            command: std::iter::once("phiscope".to_owned())
                .chain(words)
                .collect::<Vec<_>>()
                .join(" "),
            passes: spelled(&self.passes.passes),
            catalog: passes::PASSES
                .iter()
                .map(|pass| (pass.name, pass.summary, pass.role))
                .collect(),
            executable: executable.map(describe),
            title: self.title,
            purpose: self.purpose,
            functions,
        }))
    }
}

/// `program` holds the function in its lowered form.
fn compiled(
    program: &Program,
    code: &backend::Code,
    verdicts: &mut BTreeMap<FuncId, Vec<Verdict>>,
    trace: FunctionTrace,
) -> Compiled {
    let instructions =
        code.disassemble(program, trace.id).into_iter().flat_map(|listing| listing.instructions);
    let convert = |backend::Instruction { offset, bytes, text, value, .. }| explorer::Instruction {
        offset,
        bytes,
        text,
        value,
    };
    Compiled {
        clif: code.clif(trace.id).unwrap_or_default().to_owned(),
        finishing: code.finishing(trace.id).unwrap_or_default().to_owned(),
        code: instructions.map(convert).collect(),
        verdicts: verdicts.remove(&trace.id).unwrap_or_default(),
        trace,
    }
}

fn describe(executable: backend::Executable) -> explorer::Executable {
    let convert = |backend::Region { name, kind, address, size }| explorer::Region {
        name,
        kind,
        address,
        size,
    };
    let regions = |all: Vec<_>| all.into_iter().map(convert).collect();
    explorer::Executable {
        size: executable.bytes.len() as u64,
        segments: regions(executable.segments),
        sections: regions(executable.sections),
        symbols: regions(executable.symbols),
    }
}

fn spelled(pipeline: &Pipeline) -> String {
    let list = pipeline.to_string();
    if list == Pipeline::default().to_string() { "default".into() } else { list }
}

/// A word as a shell needs it.
fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_./=,".contains(letter);
    if word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
