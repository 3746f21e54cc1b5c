//! What the playground asks of the compiler, which runs in the browser as WebAssembly.

use anyhow::{Context, Result};
use explorer::{Files, Purpose};
use frontend::Request;
use passes::Pipeline;
use serde_json::json;

use crate::cli::PassFlags;
use crate::explore::Exploration;
use crate::explore::live::{Edit, problems};

/// Takes an `Edit` whose one draft is the program, and gives its `Outcome` and pages, all as JSON.
pub fn answer(question: &[u8]) -> String {
    let edit: Edit = serde_json::from_slice(question).unwrap_or_default();
    let (pages, problems) = match pages(&edit) {
        Ok(pages) => (pages, Vec::new()),
        Err(error) => (Files::new(), problems(&error)),
    };
    // With no other thread, what was left to be freed in the background is still waiting.
    while rayon::yield_now() == Some(rayon::Yield::Executed) {}
    json!([edit.outcome(&Pipeline::default(), &pages, &problems), pages]).to_string()
}

fn pages(edit: &Edit) -> Result<Files> {
    let (name, text) = edit.drafts.first_key_value().context("there is nothing to compile")?;
    let (passes, live) = edit.choices(&Pipeline::default())?;
    let request = Request { tests: true, ..Request::of_text(name, text) };
    let program = frontend::build(&request)?.program;
    let passes = PassFlags { passes, ..PassFlags::default() };
    Exploration::new(&request, &passes, Purpose::Live(live), name.clone()).pages(program)
}
