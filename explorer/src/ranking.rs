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
    pub symbol: &'a str,
    /// With a closing slash, if it gets pages. A lone function has the empty one.
    pub folder: Option<String>,
    location: Option<String>,
    top: Option<Finding>,
    /// Its share of the profile, in tenths of a percent.
    heat: u32,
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

/// The indices of the functions, the weightiest first.
pub fn order(site: &Site<'_>) -> Vec<usize> {
    ranked(site).into_iter().map(|(index, _)| index).collect()
}

pub fn rank<'a>(site: &'a Site<'a>) -> Vec<Row<'a>> {
    ranked(site).into_iter().map(|(_, row)| row).collect()
}

fn ranked<'a>(site: &'a Site<'a>) -> Vec<(usize, Row<'a>)> {
    let (program, functions) = (site.program, &site.functions);
    let qualified = |subject: &'a Subject| without_folders(&subject.compiled.trace.initial.name);
    let package =
        |subject| qualified(subject).split('.').next().map(|name| name.trim_end_matches("_test"));
    let is_one_package = functions.iter().all(|it| package(it) == package(&functions[0]));
    let row = |subject: &'a Subject| {
        let (history, trace) = (History::new(program, &subject.compiled), &subject.compiled.trace);
        let mut places = Places::new(program, &site.heat, trace.id, history.latest, &|_| None);
        let findings = findings::find(site, &history, subject, &mut places);
        let span = trace.initial.span;
        let start = program
            .sources
            .file(span.lo)
            .map_or(span.lo, |it| it.line_span(it.line_of(span.lo)).lo);
        let heat: f64 = site.heat.range(start..span.hi).map(|it| it.1).sum();
        Row {
            heat: (1000.0 * heat).ceil() as u32,
            subject,
            name: if is_one_package { program.short_name(trace.id) } else { qualified(subject) },
            symbol: &trace.initial.name,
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
    let mut rows: Vec<_> = functions.par_iter().map(row).enumerate().collect();
    rows.sort_by_key(|(_, row)| {
        let top = row.top.as_ref().map(|top| (top.tone, top.rank));
        let file = program.sources.file(program.funcs[row.id()].span.lo);
        // Nobody tunes a test, so of tests only a broken benchmark is news.
        let is_test = file.is_some_and(|file| file.name.ends_with("_test.go"));
        Reverse((row.heat, matches!(top, Some((Tone::Broken, _))), !is_test, top, row.costs))
    });
    rows
}
