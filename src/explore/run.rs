//! Runs a program on the bytecode machine or the JIT, and makes the pages of that run.

use std::process::ExitStatus;

use anyhow::{Context, Result, ensure};
use engine::recording::Recording;
use engine::{Compilation, Mark, Settings};
use explorer::{Files, Link, Purpose, Site, Subject};
use ir::{FuncId, Program};

use super::{catalog, compiled, spelled, syntax};
use crate::engines::{self, Server};
use crate::launch::Executable;
use crate::select;

const PAGES: &[&str] = &["stepper", "sites", "timeline"];

/// What to look at.
pub struct Focus<'a> {
    /// As for `-func`: the functions whose sites are listed, and whose compilations get pages.
    pub func: Option<&'a str>,
    /// Whether their calls are timed.
    pub times: bool,
    /// The function whose first call is recorded, and the most steps.
    pub record: &'a str,
    pub steps: u32,
}

/// A run that has ended.
pub struct Observed {
    pub status: ExitStatus,
    pub recording: Recording,
    program: Program,
    compilations: Vec<Compilation>,
    settings: Settings,
}

/// `start` runs the executable to its end.
pub fn observe(
    built: frontend::Built,
    settings: Settings,
    focus: &Focus<'_>,
    start: impl FnOnce(&Executable) -> Result<ExitStatus>,
) -> Result<Observed> {
    let frontend::Built { program, name, .. } = built;
    ensure!(program.entry.is_some(), "-run needs a main package");
    let mut watched = select::functions(&program, focus.func)?;
    watched.retain(|&id| program.funcs[id].span != ir::Span::NONE);
    // A closure matches the name of the function around it, which is shorter.
    let recorded = select::functions(&program, Some(focus.record))?;
    let recorded = recorded.into_iter().min_by_key(|&id| program.funcs[id].name.len());
    let settings = Settings {
        reports_sites: true,
        reports_tiers: true,
        timed: if focus.times { watched.clone() } else { Vec::new() },
        recorded: recorded.map(|id| (id, focus.steps)),
        ..settings
    };
    let (bytes, mut server) = Server::new(engines::image(program, settings.clone())?)?;
    server.host.watch(watched);
    let service = server.start(None)?;
    let status = start(&Executable::new(&name, &bytes)?)?;
    let (program, recording, compilations) = service.finish()?.finish();
    Ok(Observed { status, recording, program, compilations, settings })
}

impl Observed {
    /// They go in `folder`. `command` is one that writes them.
    pub fn pages(
        self,
        title: &str,
        command: &str,
        folder: &str,
        chapters: &[Link],
    ) -> Result<Files> {
        let Observed { status, recording, mut program, compilations, settings } = self;
        let (recorded, budget) = settings.recorded.context("no function was recorded")?;
        let mut record = serde_json::to_value(recording)?;
        record["recorded"] = program.funcs[recorded].name.as_str().into();
        record["budget"] = budget.into();
        record["compiles"] = settings.compiles.into();
        record["is_timed"] = (!settings.timed.is_empty()).into();
        record["failure"] = (!status.success()).then(|| status.to_string()).into();

        let ids: Vec<FuncId> = compilations.iter().map(|it| it.trace.id).collect();
        let numbers: Vec<u32> = compilations.iter().map(|it| it.number).collect();
        let options = backend::Options { keep_clif: true, ..settings.backend };
        let code = backend::compile(&program, &ids, &options)?;
        for (&id, number) in ids.iter().zip(&numbers) {
            program.funcs[id].name += &format!(" #{number}");
        }
        let syntax = syntax::Syntax::new(&program, &ids);
        let subject = |Compilation { trace, marks, .. }| {
            let (tokens, tree) = syntax.of(&program, trace.id);
            let mark = |Mark { value, label, text }| (value, label, text);
            Subject {
                compiled: compiled(&program, &code, &mut Default::default(), trace),
                marks: marks.into_iter().map(mark).collect(),
                command: command.into(),
                variants: Vec::new(),
                opinions: Vec::new(),
                go_code: Vec::new(),
                fixes: Vec::new(),
                searches: Vec::new(),
                tokens,
                tree,
            }
        };
        let back = Link {
            title: "The timeline".into(),
            caption: String::new(),
            page: "../timeline.html".into(),
        };
        let site = Site {
            program: &program,
            title: "compiled by the JIT".into(),
            command: command.into(),
            passes: spelled(&settings.passes),
            catalog: catalog(),
            functions: compilations.into_iter().map(subject).collect(),
            executable: None,
            linking: None,
            purpose: Purpose::Report,
            heat: explorer::Heat::new(),
            runs: vec![back],
        };
        let engine = if settings.compiles { "jit" } else { "vm" };
        let run = explorer::Run {
            title: format!("{title} on {engine}"),
            folder: folder.into(),
            pages: PAGES,
            record,
            compiled: (!ids.is_empty()).then_some((site, numbers)),
        };
        Ok(run.render(chapters))
    }
}
