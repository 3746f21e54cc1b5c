//! The functions in the order of their findings, as the site's index lists them.

use std::cmp::Reverse;

use ir::{FuncId, without_folders};
use rayon::prelude::*;
use serde::Serialize;

use crate::data::Places;
use crate::findings::{self, Finding, Tone};
use crate::history::{History, operations};
use crate::{Site, Subject};

#[derive(Serialize)]
pub struct Row<'a> {
    #[serde(skip)]
    pub subject: &'a Subject,
    pub name: &'a str,
    /// With a closing slash, if it gets pages. A lone function has the empty one.
    pub folder: Option<String>,
    location: Option<String>,
    top: Option<Finding>,
    costs: usize,
    before: usize,
    after: usize,
    bytes: usize,
}

impl Row<'_> {
    pub fn id(&self) -> FuncId {
        self.subject.compiled.trace.id
    }
}

pub fn rank<'a>(site: &'a Site<'a>) -> Vec<Row<'a>> {
    let qualified = |subject: &'a Subject| without_folders(&subject.compiled.trace.initial.name);
    let package =
        |subject| qualified(subject).split('.').next().map(|name| name.trim_end_matches("_test"));
    let is_one_package = site.functions.iter().all(|it| package(it) == package(&site.functions[0]));
    let row = |subject: &'a Subject| {
        let (history, trace) =
            (History::new(site.program, &subject.compiled), &subject.compiled.trace);
        let mut places = Places::new(site.program, trace.id, history.latest, &|_| None);
        let findings = findings::find(site, &history, subject, &mut places);
        Row {
            subject,
            name: if is_one_package {
                site.program.short_name(trace.id)
            } else {
                qualified(subject)
            },
            folder: None,
            location: history.location(),
            costs: findings
                .iter()
                .filter(|it| !matches!(it.tone, Tone::Success | Tone::Sound))
                .count(),
            top: findings.into_iter().next(),
            before: operations(&trace.initial),
            after: operations(history.optimized),
            bytes: history.code_size(),
        }
    };
    let mut rows: Vec<_> = site.functions.par_iter().map(row).collect();
    rows.sort_by_key(|row| Reverse((row.top.as_ref().map(|top| (top.tone, top.rank)), row.costs)));
    rows
}
