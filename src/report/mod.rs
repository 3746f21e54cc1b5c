//! The flags that look inside a compilation, and what they print.

mod checks;
mod remarks;

use std::sync::Arc;
use std::time::Duration;

use clap::{Args, ValueEnum};
use ir::text::Printer;
use ir::{Program, Trace};

pub use checks::checks;
pub use remarks::{describe, remarks};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Looking inside")]
pub struct ReportFlags {
    /// Report on this function only: `f`, `(*T).m`, `pkg.f` or a glob
    #[arg(long, value_name = "NAME")]
    pub func: Option<String>,
    /// Print the decisions that a programmer can act on. With -m=2, every decision and refusal
    #[arg(short = 'm', value_name = "LEVEL", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=2))]
    pub decisions: Option<u8>,
    /// Print the same as -m=2, in this format
    #[arg(long, value_name = "FORMAT")]
    pub remarks: Option<Format>,
    /// Print each bounds check that is left, and why
    #[arg(long)]
    pub checks: bool,
    /// Print the IR after this pass, after `all`, or after those that `changed` it
    #[arg(long, value_name = "PASS", value_parser = stage_name)]
    pub print_after: Option<String>,
    /// Print the time of each stage
    #[arg(long)]
    pub time_passes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    /// JSON Lines
    Json,
}

impl ReportFlags {
    pub fn needs_trace(&self) -> bool {
        self.format().is_some() || self.checks || self.print_after.is_some()
    }

    pub fn format(&self) -> Option<Format> {
        self.remarks.or(self.decisions.map(|_| Format::Text))
    }

    /// What `-m`, `-remarks` and `-print-after` ask for.
    pub fn of_trace(&self, program: &Program, trace: &Trace) -> String {
        let stages = self.print_after.as_ref().map(|which| stages(program, trace, which));
        let is_brief = self.decisions == Some(1);
        let remarks = self.format().map(|format| remarks(program, trace, format, is_brief));
        stages.into_iter().chain(remarks).collect()
    }
}

fn stage_name(name: &str) -> Result<String, String> {
    if !matches!(name, "all" | "changed" | "ssa" | passes::LOWER) {
        passes::find(name)?;
    }
    Ok(name.into())
}

fn stages(program: &Program, trace: &Trace, which: &str) -> String {
    let printer = Printer::new(program);
    let mut text = String::new();
    for function in &trace.functions {
        let stages = function.stages.iter().enumerate();
        let later = stages
            .map(|(at, it)| (it.pass, &it.after, !Arc::ptr_eq(function.before(at), &it.after)));
        for (pass, func, changed) in std::iter::once(("ssa", &function.initial, true)).chain(later)
        {
            if which == pass || which == "all" || which == "changed" && changed {
                text += &format!("; after {pass}\n{}\n\n", printer.function(func));
            }
        }
    }
    text
}

/// One line for each stage. The runs of one pass share a line, under `optimize`.
pub fn times(times: &[(&'static str, Duration)]) -> String {
    let mut rows: Vec<(&str, Duration)> = Vec::new();
    for &(stage, time) in times {
        match rows.iter_mut().find(|row| row.0 == stage) {
            Some(row) => row.1 += time,
            None => rows.push((stage, time)),
        }
    }
    let is_pass = |stage: &str| passes::find(stage).is_ok();
    rows.push(("total", rows.iter().filter(|row| !is_pass(row.0)).map(|row| row.1).sum()));
    let line = |(stage, time): (&str, Duration)| {
        let (indent, note) = if is_pass(stage) { ("  ", " (all threads)") } else { ("", "") };
        format!("{:9.3} ms  {indent}{stage}{note}\n", time.as_secs_f64() * 1000.0)
    };
    rows.into_iter().map(line).collect()
}
