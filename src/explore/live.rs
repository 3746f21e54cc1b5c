//! What the editor in the browser asks for, and what it is told. `serve` and the playground share it.

use std::collections::BTreeMap;

use anyhow::Result;
use explorer::{CONTENTS, Files, Live};
use frontend::Failure;
use passes::Pipeline;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use super::problem::Problem;

/// All that the reader has chosen: the `Edit` of `explorer/scripts/types.js`. The browser owns it,
/// and sends it whole, so that nothing is lost with a compiler that stops.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Edit {
    pub id: String,
    /// Text to compile in place of these files.
    pub drafts: BTreeMap<String, String>,
    /// `None` leaves the pipeline as it started.
    steps: Option<Vec<Step>>,
    focus: Option<String>,
    wants_fixes: bool,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
struct Step {
    pass: String,
    on: bool,
}

impl Edit {
    /// The passes to run, and what the pages are to know of the rest.
    pub fn choices(&self, first: &Pipeline) -> Result<(Pipeline, Live)> {
        let (focus, wants_fixes) = (self.focus.clone(), self.wants_fixes);
        let (mut pipeline, mut live) =
            (Pipeline(Vec::new()), Live { focus, wants_fixes, skipped: Vec::new() });
        for (at, step) in self.steps.clone().unwrap_or_else(|| steps_of(first)).iter().enumerate() {
            let pass = passes::find(&step.pass).map_err(anyhow::Error::msg)?;
            if step.on { pipeline.0.push(pass) } else { live.skipped.push((at, pass.name)) }
        }
        Ok((pipeline, live))
    }

    /// The `Outcome` of `types.js`. `pages` are the last that compiled.
    pub fn outcome(&self, first: &Pipeline, pages: &Files, problems: &[Problem]) -> Value {
        json!({
            "edit": self.id,
            "first_steps": steps_of(first),
            "passes": passes::PASSES.iter().map(|pass| pass.name).collect::<Vec<_>>(),
            "problems": problems,
            "contents": pages.get(CONTENTS),
        })
    }
}

pub fn problems(error: &anyhow::Error) -> Vec<Problem> {
    match error.downcast_ref::<Failure>() {
        Some(failure) => {
            failure.diagnostics.iter().map(|it| Problem::new(it, &failure.sources)).collect()
        }
        None => vec![Problem::unplaced(format!("{error:#}"))],
    }
}

fn steps_of(pipeline: &Pipeline) -> Vec<Step> {
    pipeline.0.iter().map(|pass| Step { pass: pass.name.into(), on: true }).collect()
}
