//! `phiscope opt`: text in, passes, text out.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use ir::FuncId;
use ir::text::Printer;

use crate::cli::PassFlags;
use crate::driver::Compilation;
use crate::output::{self, InputError};
use crate::report::{self, ReportFlags};
use crate::select;

#[derive(Args)]
pub struct Flags {
    /// A file of IR, such as `build -emit=ssa` prints
    #[arg(value_name = "FILE.ssa")]
    file: PathBuf,
    #[command(flatten)]
    passes: PassFlags,
    #[command(flatten)]
    report: ReportFlags,
}

pub fn run(flags: &Flags) -> Result<()> {
    let program = read(&flags.file.to_string_lossy())?;
    let selected = select::functions(&program, Some(flags.report.func.as_deref().unwrap_or("*")))?;
    let all: Vec<FuncId> = program.funcs.keys().collect();

    let mut compilation = Compilation::new(program, Vec::new(), &flags.passes);
    compilation.optimize(&all, if flags.report.needs_trace() { &selected } else { &[] });
    let Compilation { program, trace, times, .. } = &compilation;
    let mut reports = flags.report.of_trace(program, trace);
    if flags.report.checks {
        reports += &report::checks(program, trace, &all, &selected);
    }
    if flags.report.time_passes {
        reports += &report::times(times);
    }
    output::print(&(reports + &Printer::new(program).excerpt(&selected)))
}

/// A file of IR, in which every function is one to report on.
pub fn read(name: &str) -> Result<ir::Program> {
    let text = std::fs::read_to_string(name).with_context(|| format!("cannot read {name}"))?;
    let mut program = ir::text::parse(name, &text).map_err(InputError)?;
    ensure!(
        text.contains('\n') || !text.contains('\r'),
        "{name} ends its lines with CR alone; use LF or CRLF"
    );
    ensure!(!program.funcs.is_empty(), "{name} defines no functions");
    program.funcs.values_mut().for_each(|func| func.attributes.target |= func.has_body());
    Ok(program)
}
