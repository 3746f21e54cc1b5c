//! Compiles all that the explorer shows, and hands it over.

mod benchmarks;
pub mod chapters;
mod fixes;
pub mod folder;
mod gc;
mod guesses;
pub mod live;
mod problem;
pub mod run;
mod syntax;
mod variants;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use explorer::{Bank, Compiled, Files, Purpose, Site, Subject, Verdict};
use ir::{FuncId, FunctionTrace, Program, Span, without_folders};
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
    pub heat: explorer::Heat,
    pub runs: Vec<explorer::Link>,
    pub linking: Option<explorer::Linking>,
}

impl<'a> Exploration<'a> {
    /// Of all the functions, with no extras.
    pub fn new(
        request: &'a frontend::Request,
        passes: &'a PassFlags,
        purpose: Purpose,
        title: String,
    ) -> Exploration<'a> {
        Exploration {
            request,
            func: None,
            passes,
            what_if: false,
            with_go: false,
            purpose,
            title,
            heat: explorer::Heat::new(),
            runs: Vec::new(),
            linking: None,
        }
    }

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
        let pipeline = &self.passes.passes;
        let mut settings = match &self.purpose {
            Purpose::Live(_) => Default::default(),
            Purpose::Tour(stops) => {
                variants::of_tour(&program, &selected, stops, pipeline, self.what_if)
            }
            Purpose::Report if self.what_if => variants::settings(pipeline, &selected),
            Purpose::Report => {
                variants::settings(pipeline, &variants::affordable(&program, &selected))
            }
        };
        let mut benchmarks = Benchmarks::new(&program, &selected);
        let consulted =
            self.with_go.then(|| gc::consult(self.request, &program, &selected, &mut benchmarks));
        let mut under_go = consulted.unwrap_or_default();
        benchmarks.find_remedies(&program);
        let mut verdicts = benchmarks.judge(&program, pipeline);
        if !matches!(self.purpose, Purpose::Live(_)) {
            variants::add_remedies(&mut settings, &verdicts, &selected);
        }
        let mut variants = variants::compile(&program, settings, &benchmarks, self.passes)?;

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
            let (opinions, go_code) = under_go.remove(&trace.id).unwrap_or_default();
            Subject {
                variants: variants.remove(&trace.id).unwrap_or_default(),
                opinions,
                go_code,
                command: self.command(&["-what-if"], Some(without_folders(&trace.initial.name))),
                compiled: compiled(&program, &code, &mut verdicts, trace),
                fixes: Vec::new(),
                marks: Vec::new(),
                searches: Vec::new(),
                tokens,
                tree,
            }
        };
        let mut site = Site {
            functions: trace.functions.into_iter().map(subject).collect(),
            program: &program,
            command: self.command(&[], self.func),
            passes: spelled(&self.passes.passes),
            catalog: catalog(),
            executable: executable.map(|executable| executable.bytes),
            title: self.title.clone(),
            linking: self.linking.as_ref(),
            purpose: self.purpose.clone(),
            heat: self.heat.clone(),
            runs: self.runs.clone(),
        };
        fixes::suggest(&mut site, &self);
        Ok(explorer::render(&site))
    }

    /// The command that writes these pages, without `-passes`.
    pub fn command(&self, flags: &[&str], func: Option<&str>) -> String {
        if let Purpose::Tour(_) = self.purpose {
            return "phiscope tour".into();
        }
        let func = func.map(|name| format!("-func={name}"));
        let tags = Some(&self.request.tags).filter(|tags| !tags.is_empty());
        let tags = tags.map(|tags| format!("-tags={}", tags.join(",")));
        let rest = func.iter().chain(&tags).chain(&self.request.targets).map(String::as_str);
        let words = ["phiscope", "explore"].into_iter().chain(flags.iter().copied()).chain(rest);
        words.map(quoted).collect::<Vec<_>>().join(" ")
    }
}

/// `program` holds the function in its lowered form.
fn compiled(
    program: &Program,
    code: &backend::Code,
    verdicts: &mut BTreeMap<FuncId, Vec<Verdict>>,
    mut trace: FunctionTrace,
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
        merges: explorer::find_merges(&program.sources, &mut trace),
        clif: code.clif(trace.id).unwrap_or_default().to_owned(),
        finishing: code.finishing(trace.id).unwrap_or_default().to_owned(),
        lives: code.lives(trace.id).iter().map(life).collect(),
        code: instructions.map(convert).collect(),
        verdicts: verdicts.remove(&trace.id).unwrap_or_default(),
        trace,
    }
}

fn life(life: &backend::Life) -> explorer::Life {
    let backend::Life { value, part, home, rows } = life.clone();
    let bank = match home {
        backend::Home::Integer(_) => Bank::Integer,
        backend::Home::Vector(_) => Bank::Vector,
        backend::Home::Stack(_) => Bank::Stack,
    };
    explorer::Life { value, part, bank, home: home.to_string(), rows }
}

fn catalog() -> Vec<(&'static str, &'static str, ir::PassRole)> {
    passes::PASSES.iter().map(|pass| (pass.name, pass.summary, pass.role)).collect()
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
