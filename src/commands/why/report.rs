//! What `why` prints about benchmarks.

use std::collections::BTreeMap;

use frontend::Diagnostic;
use ir::{Program, Span};
use serde_json::json;
use why::{Blame, Verdict};

use super::analysis::{Analysis, Case};
use super::measure::Timing;
use super::toolchain::Toolchain;

/// Sentences are wrapped to this many columns, after a label of this width.
const WIDTH: usize = 100;
const LABEL: usize = 13;

pub fn text(
    analysis: &Analysis<'_>,
    case: &Case,
    go: Option<&Toolchain>,
    timings: &[Timing],
) -> String {
    let (program, finding) = (&analysis.program, &case.finding);
    let (name, span) = (printable(&finding.benchmark.name), place(program, case));
    let mut headline = format!("{name}: {}", finding.verdict.name());
    let go = go.zip(case.go.as_ref());
    if !case.is_broken() || case.intended.is_some() {
        let detail = match &case.intended {
            Some(reason) if case.is_broken() => format!(
                " (intended{})",
                if reason.is_empty() { String::new() } else { format!(": {}", printable(reason)) }
            ),
            _ => finding
                .benchmark
                .doubt
                .filter(|_| finding.verdict == Verdict::Unknown)
                .map_or(String::new(), |doubt| format!(": {doubt}")),
        };
        let at = program.sources.locate(span.lo).map_or(String::new(), |at| format!("{at}: "));
        return format!("{at}{headline}{detail}\n");
    }
    if let Some((go, comparison)) = go {
        headline += &format!(" under phiscope, {} under {}", comparison.outcome.name(), go.version);
    }
    let mut out = Diagnostic::error(span, headline).render(&program.sources);
    out += &paragraph(
        "phiscope",
        &finding.story(program).iter().map(|it| sentence(it)).collect::<Vec<_>>().join(" "),
    );
    if !case.blame.passes.is_empty() {
        out += &paragraph("passes", &passes(case));
    }
    if let Some((go, comparison)) = go {
        out += &paragraph(&go.version, &sentence(&comparison.story));
    }
    for timing in timings {
        out += &paragraph("measured", &timing.to_string());
    }
    if let Some(loss) = finding.main_losses().first() {
        let func = shell_word(program.short_name(loss.func));
        let targets: Vec<String> =
            analysis.target.arguments.iter().map(|it| shell_word(&relative(it))).collect();
        out += &format!(
            "  {:1$}phiscope explore -open -func={func} {2}\n",
            "see it",
            LABEL - 2,
            targets.join(" ")
        );
    }
    out + "\n"
}

fn passes(case: &Case) -> String {
    let Blame { passes, to_switch_off: off } = &case.blame;
    let helpers = &passes[..passes.len() - off.len()];
    let after =
        if helpers.is_empty() { String::new() } else { format!(", after {}", listed(helpers)) };
    let Some(pipeline) = restoring(case) else { return format!("Lost by {}.", listed(passes)) };
    match off.len() {
        1 => format!("Lost by {}{after}. With -passes={pipeline} the work is back.", off[0]),
        _ => format!(
            "Each of {} is enough{after}. With -passes={pipeline} the work is back.",
            listed(off)
        ),
    }
}

/// The pipeline under which the work is back.
fn restoring(case: &Case) -> Option<String> {
    let off = &case.blame.to_switch_off;
    (!off.is_empty()).then(|| format!("default,-{}", off.join(",-")))
}

fn listed(names: &[&str]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

pub fn json(analysis: &Analysis<'_>, case: &Case, timings: &[Timing]) -> String {
    let (program, finding) = (&analysis.program, &case.finding);
    let at = program.sources.locate(place(program, case).lo);
    let folded = case.go.iter().flat_map(|go| &go.folded_calls);
    let go_lines = folded
        .filter_map(|&(id, call)| program.sources.locate(program.funcs[id].position(call).span.lo));
    let object = json!({
        "benchmark": finding.benchmark.name,
        "verdict": finding.verdict.name(),
        "lines": finding.lines(program),
        "passes": case.blame.passes,
        "go": case.go.as_ref().map(|go| go.outcome.name()),
        "package": analysis.target.path,
        "file": at.map(|at| at.file),
        "line": at.map(|at| at.line),
        "reason": finding.story(program).join("; "),
        "restored_by": restoring(case),
        "go_reason": case.go.as_ref().map(|go| &go.story),
        "go_folded_lines": go_lines.map(|at| at.line).collect::<Vec<_>>(),
        "intended": case.intended.is_some(),
        "measured": timings,
    });
    format!("{object}\n")
}

/// What to point at: the lost work, or else the benchmark.
fn place(program: &Program, case: &Case) -> Span {
    let folded = case.go.iter().flat_map(|go| &go.folded_calls);
    let folded = folded.map(|&(id, call)| program.funcs[id].position(call).span);
    let lost = case.finding.main_losses().iter().map(|loss| loss.span);
    lost.chain(folded).next().unwrap_or(case.finding.benchmark.span)
}

fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

fn paragraph(label: &str, text: &str) -> String {
    let mut out = format!("  {label:0$}", LABEL - 3);
    let mut column = out.len();
    for word in printable(text).split(' ') {
        if column > LABEL && column + 1 + word.chars().count() > WIDTH {
            out += &format!("\n{:1$}", "", LABEL - 1);
            column = LABEL - 1;
        }
        out += &format!(" {word}");
        column += 1 + word.chars().count();
    }
    out + "\n"
}

/// Keeps control characters in the user's text from reaching a terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// A directory below this one, as the user would name it.
fn relative(target: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    match std::path::Path::new(target).strip_prefix(here) {
        Ok(rest) if rest.as_os_str().is_empty() => ".".into(),
        Ok(rest) => format!("./{}", rest.display()),
        Err(_) => target.into(),
    }
}

fn shell_word(word: &str) -> String {
    let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "./_-".contains(letter));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

#[derive(Default)]
pub struct Summary {
    verdicts: BTreeMap<Verdict, usize>,
    lost_by_go_alone: usize,
    intended: usize,
}

impl Summary {
    pub fn add(&mut self, case: &Case) {
        match case.finding.verdict {
            _ if case.is_broken() && case.intended.is_some() => self.intended += 1,
            Verdict::Sound if case.is_broken() => self.lost_by_go_alone += 1,
            verdict => *self.verdicts.entry(verdict).or_default() += 1,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.counts().next().is_none()
    }

    pub fn has_finding(&self) -> bool {
        self.lost_by_go_alone > 0 || self.verdicts.keys().any(|verdict| verdict.is_broken())
    }

    pub fn text(&self, with_advice: bool) -> String {
        let total: usize = self.counts().map(|(_, count)| count).sum();
        let parts: Vec<String> =
            self.counts().map(|(what, count)| format!("{count} {what}")).collect();
        let advice =
            "\nAdd -diff for a patch that repairs them, or -measure to time the difference.";
        match total {
            0 => "no benchmarks found".into(),
            _ => format!(
                "{total} benchmark{}: {}{}",
                if total == 1 { "" } else { "s" },
                parts.join(", "),
                if with_advice && self.has_finding() { advice } else { "" }
            ),
        }
    }

    fn counts(&self) -> impl Iterator<Item = (&str, usize)> {
        let verdicts = self.verdicts.iter().map(|(verdict, &count)| (verdict.name(), count));
        let others = [("lost only by Go", self.lost_by_go_alone), ("intended", self.intended)];
        verdicts.chain(others).filter(|&(_, count)| count > 0)
    }
}
