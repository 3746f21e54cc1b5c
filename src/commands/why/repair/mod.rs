//! Repairs. Each finding has a list of candidates, the most idiomatic first. We compile the package
//! with a candidate in place, and keep the first that both compilers then find sound.

mod edit;
mod recipes;
mod syntax;

use anyhow::Result;
use frontend::Request;
use ir::Program;
use why::Verdict;
use why::go::Outcome;

use super::analysis::{Analysis, Replaced};
use super::toolchain::Toolchain;
use super::warn;
use edit::Repair;
use recipes::Cook;

pub struct Patch {
    pub files: Replaced,
    /// The cases that it repairs.
    pub repaired: Vec<usize>,
}

/// A repair for the case of this index.
type Candidate = (usize, Repair);

pub fn find(analysis: &Analysis<'_>, go: Option<&Toolchain>) -> Result<Patch> {
    let broken = || analysis.cases.iter().enumerate().filter(|(_, case)| case.needs_repair());
    if broken().next().is_none() {
        return Ok(Patch { files: Replaced::new(), repaired: Vec::new() });
    }
    let mut cook = Cook::new(analysis)?;
    let mut untried: Vec<_> =
        broken().map(|(index, case)| (index, cook.candidates(case).into_iter())).collect();
    let trial = Trial { analysis, go };
    let mut accepted: Vec<Candidate> = Vec::new();
    loop {
        // One compilation tries a candidate for every finding that still has one.
        let round: Vec<Candidate> =
            untried.iter_mut().filter_map(|(index, rest)| Some((*index, rest.next()?))).collect();
        if round.is_empty() {
            break;
        }
        trial.admit(&mut accepted, &round);
        untried.retain(|(index, _)| accepted.iter().all(|(done, _)| done != index));
    }
    accepted.sort_by_key(|&(index, _)| index);
    let repaired: Vec<usize> = accepted.iter().map(|&(index, _)| index).collect();
    for (_, case) in broken().filter(|(index, _)| !repaired.contains(index)) {
        warn(&format!("no repair was found for {}", case.finding.benchmark.name));
    }
    Ok(Patch { files: trial.files(&accepted).unwrap_or_default(), repaired })
}

struct Trial<'a> {
    analysis: &'a Analysis<'a>,
    go: Option<&'a Toolchain>,
}

impl Trial<'_> {
    /// Adds to `accepted` the candidates that work beside it.
    fn admit(&self, accepted: &mut Vec<Candidate>, candidates: &[Candidate]) {
        let together = [&accepted[..], candidates].concat();
        match self.sound_cases(&together) {
            Some(is_sound) if accepted.iter().all(|&(index, _)| is_sound[index]) => {
                accepted.extend(candidates.iter().filter(|&&(index, _)| is_sound[index]).cloned());
            }
            // One of them does not compile, or spoils another.
            _ if candidates.len() > 1 => {
                let (left, right) = candidates.split_at(candidates.len() / 2);
                [left, right].into_iter().for_each(|half| self.admit(accepted, half));
            }
            _ => {}
        }
    }

    /// Which cases are sound with these repairs. `None` if the repairs cannot stand together.
    fn sound_cases(&self, repairs: &[Candidate]) -> Option<Vec<bool>> {
        let before = self.analysis;
        let settings = Request { replaced: self.files(repairs)?, ..before.request.clone() };
        let mut after = Analysis::new(before.target, settings, before.filter.clone()).ok()?;
        let names = |it: &Analysis<'_>| {
            it.cases.iter().map(|case| case.finding.benchmark.name.clone()).collect::<Vec<_>>()
        };
        if names(before) != names(&after) {
            return None;
        }
        if let Some(go) = self.go {
            after.compare_with(go, &before.cases).ok()?;
        }
        let is_sound = |case: &super::analysis::Case| {
            let go_keeps = case.go.as_ref().is_some_and(|go| go.outcome == Outcome::Kept);
            case.finding.verdict == Verdict::Sound && (go_keeps || self.go.is_none())
        };
        Some(after.cases.iter().map(is_sound).collect())
    }

    fn files(&self, repairs: &[Candidate]) -> Option<Replaced> {
        let sources = &self.analysis.program.sources;
        let mut files = Replaced::new();
        for (file, text) in edit::apply(sources, repairs.iter().map(|(_, repair)| repair))? {
            // The edits are laid out as gofmt would, but they may shift a column of comments.
            let tidy = self.go.filter(|go| go.format(&file.text).is_some_and(|it| it == file.text));
            files.insert(file.name.clone(), tidy.and_then(|go| go.format(&text)).unwrap_or(text));
        }
        Some(files)
    }
}

impl Patch {
    /// A unified diff, with paths from the current directory.
    pub fn diff(&self, program: &Program) -> String {
        let changed = program
            .sources
            .files()
            .iter()
            .filter_map(|file| Some((file, self.files.get(&file.name)?)));
        let diff = |(file, new): (&std::sync::Arc<ir::SourceFile>, &String)| {
            // The loader drops a byte order mark, which the patch must match.
            let on_disk = std::fs::read_to_string(&file.name).unwrap_or_default();
            let mark = on_disk.strip_suffix(&file.text).unwrap_or("");
            let (old, new) = (format!("{mark}{}", file.text), format!("{mark}{new}"));
            let path = std::path::Path::new(&file.name);
            let path =
                path.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(path);
            let name = path.to_string_lossy();
            let name = name.trim_start_matches("./").trim_start_matches('/');
            let end = if name.contains(' ') { "\t" } else { "" };
            let lines = similar::TextDiff::from_lines(&old, &new);
            lines
                .unified_diff()
                .header(&format!("a/{name}{end}"), &format!("b/{name}{end}"))
                .to_string()
        };
        changed.map(diff).collect()
    }
}
