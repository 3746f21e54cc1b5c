//! Counts the verdicts.

use std::collections::BTreeMap;
use std::fmt;

use super::solver::Answer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Checks,
    Branches,
    Reslices,
    Lanes,
    Rules,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Confirmed,
    /// Z3 found values for which the claim is false.
    Refuted,
    /// Neither, for this cause.
    Open(&'static str),
}

impl From<Answer> for Verdict {
    /// From the answer to "can the claim fail?".
    fn from(answer: Answer) -> Verdict {
        match answer {
            Answer::Impossible => Verdict::Confirmed,
            Answer::Possible => Verdict::Refuted,
            Answer::Unknown => Verdict::Open("Z3 reached its limit"),
        }
    }
}

#[derive(Default)]
pub struct Tally {
    counts: BTreeMap<Topic, BTreeMap<Verdict, usize>>,
    /// A line for each claim that was not confirmed.
    pub doubts: Vec<String>,
}

impl Tally {
    pub fn add(&mut self, topic: Topic, verdict: Verdict, place: impl FnOnce() -> String) {
        *self.counts.entry(topic).or_default().entry(verdict).or_default() += 1;
        match verdict {
            Verdict::Confirmed => {}
            Verdict::Refuted => self.doubts.push(format!("{}: REFUTED", place())),
            Verdict::Open(cause) => self.doubts.push(format!("{}: open: {cause}", place())),
        }
    }

    pub fn count(&self, topic: Topic, verdict: Verdict) -> usize {
        self.counts.get(&topic).and_then(|counts| counts.get(&verdict)).copied().unwrap_or(0)
    }

    pub fn total(&self, topic: Topic) -> usize {
        self.counts.get(&topic).map_or(0, |counts| counts.values().sum())
    }

    pub fn refuted(&self) -> usize {
        self.counts.keys().map(|&topic| self.count(topic, Verdict::Refuted)).sum()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (&topic, counts) in &self.counts {
            let name = match topic {
                Topic::Checks => "removed checks",
                Topic::Branches => "removed branches",
                Topic::Reslices => "reslices that leave capacity",
                Topic::Lanes => "values in lanes",
                Topic::Rules => "instances of rules",
            };
            let total = self.total(topic);
            let [confirmed, refuted] =
                [Verdict::Confirmed, Verdict::Refuted].map(|verdict| self.count(topic, verdict));
            let share = 100.0 * confirmed as f64 / total as f64;
            writeln!(
                out,
                "{total} {name}: {confirmed} confirmed ({share:.2}%), {refuted} refuted"
            )?;
            for (verdict, count) in counts {
                if let Verdict::Open(cause) = verdict {
                    writeln!(out, "    {count} open: {cause}")?;
                }
            }
        }
        Ok(())
    }
}
