//! Repairs. Each faulty benchmark has a list of candidates, the most idiomatic first. We compile the
//! package with a candidate in place, and keep the first under which the faults are gone.

mod recipes;

use anyhow::Result;
use frontend::Request;
use why::{Cause, FaultKind};

use super::analysis::{Analysis, Case, Replaced};
use super::edit::{self, Repair};
use super::warn;
use recipes::Cook;

pub struct Patch {
    pub files: Replaced,
    /// The cases that it repairs.
    pub repaired: Vec<usize>,
}

/// A repair for the case of this index.
type Candidate = (usize, Repair);

pub fn find(analysis: &Analysis<'_>) -> Result<Patch> {
    let broken = || {
        analysis.cases.iter().enumerate().filter(|(_, case)| !analysis.open_faults(case).is_empty())
    };
    if broken().next().is_none() {
        return Ok(Patch { files: Replaced::new(), repaired: Vec::new() });
    }
    let mut cook = Cook::new(analysis)?;
    let mut untried: Vec<_> = broken()
        .map(|(index, case)| (index, cook.candidates(analysis, case).into_iter()))
        .collect();
    let trial = Trial { analysis };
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
        warn(&format!("no repair was found for {}", case.title()));
    }
    Ok(Patch { files: trial.files(&accepted).unwrap_or_default(), repaired })
}

struct Trial<'a> {
    analysis: &'a Analysis<'a>,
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
        let after = Analysis::new(before.target, settings, before.question).ok()?;
        let names = |it: &Analysis<'_>| {
            it.cases.iter().map(|case| case.finding.benchmark.name.clone()).collect::<Vec<_>>()
        };
        if names(before) != names(&after) {
            return None;
        }
        if after.go_failure.is_some() {
            return None;
        }
        let is_sound = |(old, new): (&Case, &Case)| {
            let allocations = |case: &Case| case.go.as_ref().map(|go| go.allocations);
            let lost_allocation = old.finding.losses.iter().any(|loss| loss.allocates)
                || old.go.iter().flat_map(|go| &go.losses).any(|loss| loss.cause == Cause::OffHeap);
            let ran_nothing = before.faults(old).iter().any(|fault| fault.kind != FaultKind::Lost);
            after.faults(new).iter().all(|fault| old.accepts(fault))
                && new.doubt().is_none()
                && (lost_allocation || ran_nothing || allocations(old) == allocations(new))
        };
        Some(before.cases.iter().zip(&after.cases).map(is_sound).collect())
    }

    fn files(&self, repairs: &[Candidate]) -> Option<Replaced> {
        let Analysis { program, question, .. } = self.analysis;
        edit::apply_tidily(&program.sources, repairs.iter().map(|(_, repair)| repair), question.go)
    }
}
