//! The faults that a project already has, so that only new ones fail a run.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use why::FaultKind;

use crate::output;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    phiscope_baseline: u32,
    faults: BTreeSet<Entry>,
}

/// It has no line, so that it outlasts edits.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    package: String,
    benchmark: String,
    fault: String,
}

impl Default for Baseline {
    fn default() -> Baseline {
        Baseline { phiscope_baseline: VERSION, faults: BTreeSet::new() }
    }
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Baseline> {
        let name = path.display();
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read {name}, which -update-baseline writes"))?;
        let baseline: Baseline = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .with_context(|| format!("{name} is not a baseline"))?;
        ensure!(baseline.phiscope_baseline <= VERSION, "{name} is from a later phiscope");
        Ok(baseline)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let text = serde_json::to_string_pretty(self)? + "\n";
        output::write_atomically(path, text.as_bytes(), 0o666)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn has(&self, package: &str, benchmark: &str, kind: FaultKind) -> bool {
        self.faults.contains(&Entry::new(package, benchmark, kind))
    }

    pub fn add(&mut self, package: &str, benchmark: &str, kind: FaultKind) {
        self.faults.insert(Entry::new(package, benchmark, kind));
    }

    /// Forgets what is about to be judged afresh.
    pub fn forget(&mut self, package: &str, is_judged: impl Fn(&str) -> bool) {
        self.faults.retain(|it| it.package != package || !is_judged(&it.benchmark));
    }
}

impl Entry {
    fn new(package: &str, benchmark: &str, kind: FaultKind) -> Entry {
        Entry { package: package.into(), benchmark: benchmark.into(), fault: kind.name().into() }
    }
}
