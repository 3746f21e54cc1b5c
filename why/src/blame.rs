//! Confirms which passes lose a benchmark's work, by compiling it again without them.
//!
//! Several passes may each be enough: without `dce`, `sink` still moves an unused result out of
//! the loop. So we keep switching off the pass that dealt the last blow until the work is back,
//! and then switch on again each one that makes no difference.

use std::collections::BTreeMap;

use ir::{FuncId, Program, Trace};

use crate::{Finding, Judge, Verdict, watched};

/// No benchmark is compiled again more often than this.
const MAX_TRIALS: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct Blame {
    /// The passes that together lose the work.
    pub passes: Vec<&'static str>,
    /// Without these the work is back, and each of them loses it alone. Empty if no such set was found.
    pub to_switch_off: Vec<&'static str>,
}

/// One finding's search.
struct Inquiry<'a> {
    finding: &'a Finding,
    off: Vec<&'static str>,
    /// Once the work is back: how many of `off` are known to be needed.
    needed: Option<usize>,
    is_over: bool,
}

/// `compile` traces the given functions, under the pipeline less the given passes.
pub fn blame(
    program: &Program,
    findings: &[&Finding],
    compile: impl Fn(&[FuncId], &[&str]) -> Trace,
) -> Vec<Blame> {
    let mut inquiries: Vec<Inquiry<'_>> = findings.iter().map(|it| Inquiry::new(it)).collect();
    for _ in 0..MAX_TRIALS {
        // Findings of one kind ask for the same pipeline, and share one compilation.
        let mut trials = BTreeMap::<Vec<&str>, Vec<&mut Inquiry<'_>>>::new();
        for inquiry in inquiries.iter_mut().filter(|inquiry| !inquiry.is_over) {
            trials.entry(inquiry.next_trial()).or_default().push(inquiry);
        }
        for (off, group) in trials {
            let trace =
                compile(&watched(program, group.iter().map(|it| &it.finding.benchmark)), &off);
            let mut judge = Judge::new(program, &trace);
            for inquiry in group {
                inquiry.learn(&judge.judge(&inquiry.finding.benchmark));
            }
        }
    }
    inquiries.into_iter().map(Inquiry::conclude).collect()
}

impl<'a> Inquiry<'a> {
    fn new(finding: &'a Finding) -> Inquiry<'a> {
        let mut inquiry = Inquiry { finding, off: Vec::new(), needed: None, is_over: false };
        inquiry.suspect(finding);
        inquiry
    }

    fn suspect(&mut self, finding: &Finding) {
        let culprit = finding
            .main_losses()
            .iter()
            .find_map(|loss| loss.culprit.filter(|it| !self.off.contains(it)));
        self.off.extend(culprit);
        self.is_over = culprit.is_none();
    }

    fn next_trial(&self) -> Vec<&'static str> {
        let mut off = self.off.clone();
        if let Some(next) = self.needed {
            off.remove(next);
        }
        off.sort_unstable();
        off
    }

    fn learn(&mut self, trial: &Finding) {
        match (self.needed, trial.verdict == Verdict::Sound) {
            (None, false) => return self.suspect(trial),
            (None, true) => self.needed = Some(0),
            (Some(next), false) => self.needed = Some(next + 1),
            (Some(next), true) => _ = self.off.remove(next),
        }
        // The last to be switched off is the one that brought the work back.
        self.is_over = self.needed >= Some(self.off.len() - 1);
    }

    fn conclude(self) -> Blame {
        let to_switch_off = if self.needed.is_some() { self.off } else { Vec::new() };
        let mut passes = self.finding.passes();
        passes.retain(|pass| !to_switch_off.contains(pass));
        passes.extend(&to_switch_off);
        Blame { passes, to_switch_off }
    }
}
