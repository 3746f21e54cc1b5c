//! What `why` prints about benchmarks.

use std::collections::{BTreeMap, BTreeSet};

use frontend::Diagnostic;
use ir::Span;
use serde_json::json;
use why::{Blame, Fault, FaultKind};

use super::analysis::{Analysis, Case};
use super::measure::Timing;

/// Sentences are wrapped to this many columns, after a label of this width.
const WIDTH: usize = 100;
const LABEL: usize = 13;

pub(super) fn text(
    analysis: &Analysis<'_>,
    case: &Case,
    is_verbose: bool,
    timings: &[Timing],
) -> String {
    let (program, name) = (&analysis.program, printable(&case.title()));
    let at =
        |span: Span| program.sources.locate(span.lo).map_or(String::new(), |at| format!("{at}: "));
    let faults = analysis.faults(case);
    let mut out = String::new();
    for fault in &faults {
        let headline = format!("{name}: {}", label(analysis, case, fault));
        if !case.accepts(fault) {
            out += &Diagnostic::error(fault.span, headline).render(&program.sources);
            out += &match fault.kind {
                FaultKind::Lost => loss(analysis, case),
                _ => paragraph("why", &sentence(&fault.message)),
            };
        } else if is_verbose {
            let excuse = match case.intended.as_deref() {
                Some("") => "intended".into(),
                Some(reason) => format!("intended: {}", printable(reason)),
                None => "in the baseline".into(),
            };
            out += &format!("{}{headline} ({excuse})\n", at(fault.span));
        }
    }
    out.extend(timings.iter().map(|timing| paragraph("measured", &timing.to_string())));
    let place = at(case.finding.benchmark.span);
    match case.doubt() {
        _ if faults.iter().any(|fault| !case.accepts(fault)) => out + "\n",
        _ if !faults.is_empty() => out,
        Some(doubt) => format!("{place}{name}: not checked: {}\n", printable(doubt)),
        None if !is_verbose => out,
        None if case.finding.losses.is_empty() => format!("{place}{name}: sound\n"),
        None => format!("{place}{name}: sound (under phiscope: {})\n", case.finding.verdict.name()),
    }
}

fn label(analysis: &Analysis<'_>, case: &Case, fault: &Fault) -> String {
    let ours = case.finding.verdict.name();
    match analysis.question.go.zip(case.go.as_ref()) {
        _ if fault.kind != FaultKind::Lost => fault.kind.name().into(),
        None => ours.into(),
        Some((go, it)) if analysis.blames_phiscope(case) => {
            format!("{} under {}, {ours} under phiscope", it.outcome.name(), go.version)
        }
        Some((go, it)) => format!("{} under {}", it.outcome.name(), go.version),
    }
}

/// What each compiler that counts does with the work.
fn loss(analysis: &Analysis<'_>, case: &Case) -> String {
    let (program, finding) = (&analysis.program, &case.finding);
    let go = analysis.question.go.zip(case.go.as_ref());
    let mut out = go.map_or(String::new(), |(go, it)| paragraph(&go.version, &sentence(&it.story)));
    if !analysis.blames_phiscope(case) {
        return out;
    }
    let story: Vec<String> = finding.story(program).iter().map(|it| sentence(it)).collect();
    out += &paragraph("phiscope", &story.join(" "));
    if !case.blame.passes.is_empty() {
        out += &paragraph("passes", &passes(case));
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
    out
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

pub(super) fn json(analysis: &Analysis<'_>, case: &Case, timings: &[Timing]) -> String {
    let (program, finding) = (&analysis.program, &case.finding);
    let faults = analysis.faults(case);
    let lost = finding.main_losses().first().map(|loss| loss.span);
    let at = program
        .sources
        .locate(lost.or(faults.first().map(|it| it.span)).unwrap_or(finding.benchmark.span).lo);
    let folded =
        case.go.iter().flat_map(|go| &go.losses).filter(|it| it.cause == why::Cause::Constant);
    let go_lines = folded
        .filter_map(|it| program.sources.locate(program.funcs[it.func].position(it.value).span.lo));
    let detail = |fault: &Fault| {
        let at = program.sources.locate(fault.span.lo);
        json!({
            "fault": fault.kind.name(),
            "file": at.map(|at| at.file),
            "line": at.map(|at| at.line),
            "reason": fault.message,
            "baseline": case.known.contains(&fault.kind),
        })
    };
    let kinds: BTreeSet<FaultKind> = faults.iter().map(|it| it.kind).collect();
    let object = json!({
        "benchmark": finding.benchmark.name,
        "names": case.names,
        "faults": kinds.iter().map(|it| it.name()).collect::<Vec<_>>(),
        "details": faults.iter().map(detail).collect::<Vec<_>>(),
        "probed": case.was_probed,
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

pub fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

pub fn paragraph(label: &str, text: &str) -> String {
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
pub fn printable(text: &str) -> String {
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

/// How a benchmark is counted: by its first fault that fails the run, if it has one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Sound,
    Faulty(FaultKind),
    Intended,
    Known,
    NotChecked,
}

pub(super) struct Summary {
    counts: BTreeMap<Standing, usize>,
    /// How many of the sound ones phiscope would break, if it judged them all.
    fragile: Option<usize>,
}

impl Summary {
    pub fn new(is_thorough: bool) -> Summary {
        Summary { counts: BTreeMap::new(), fragile: is_thorough.then_some(0) }
    }

    pub fn add(&mut self, analysis: &Analysis<'_>, case: &Case) {
        let standing = match analysis.open_faults(case).first() {
            Some(fault) => Standing::Faulty(fault.kind),
            None if !case.known.is_empty() => Standing::Known,
            None if !analysis.faults(case).is_empty() => Standing::Intended,
            None if case.doubt().is_some() => Standing::NotChecked,
            None => Standing::Sound,
        };
        let is_fragile = standing == Standing::Sound && !case.finding.losses.is_empty();
        self.fragile = self.fragile.map(|count| count + usize::from(is_fragile));
        *self.counts.entry(standing).or_default() += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    pub fn has_fault(&self) -> bool {
        self.counts.keys().any(|it| matches!(it, Standing::Faulty(_)))
    }

    pub fn text(&self, with_advice: bool) -> String {
        let part = |(standing, count): (&Standing, &usize)| match standing {
            Standing::Sound if let Some(fragile @ 1..) = self.fragile => {
                format!("{count} sound ({fragile} only under Go)")
            }
            Standing::Sound => format!("{count} sound"),
            Standing::Faulty(kind) => format!("{count} {}", kind.name()),
            Standing::Intended => format!("{count} intended"),
            Standing::Known => format!("{count} in the baseline"),
            Standing::NotChecked => format!("{count} not checked"),
        };
        let advice =
            "\nAdd -diff for a patch that repairs them, or -measure to time the difference.";
        match self.counts.values().sum::<usize>() {
            0 => "no benchmarks found".into(),
            total => format!(
                "{total} benchmark{}: {}{}",
                if total == 1 { "" } else { "s" },
                self.counts.iter().map(part).collect::<Vec<_>>().join(", "),
                if with_advice && self.has_fault() { advice } else { "" }
            ),
        }
    }
}
