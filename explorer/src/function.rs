//! The folder of one function: its index, a page for each stage, and the data that they share.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use tera::{Context, context};

use crate::data::{self, Places, RawFunction, Unit, Words};
use crate::findings;
use crate::history::{History, LOWER};
use crate::ranking::Row;
use crate::site::Layout;
use crate::{Purpose, Subject, effects, lessons, plain, summary, templates};

const EARLY: [&str; 3] = ["tokens", "ast", "ssa"];
const LATE: [&str; 5] = ["final", LOWER, "clif", "finish", "asm"];

/// A stage, as the bar at the top of each page shows it.
#[derive(Serialize)]
struct Tab<'a> {
    name: &'static str,
    file: &'a str,
    badge: &'a str,
    is_pass: bool,
}

#[derive(Serialize)]
struct Example<'a> {
    number: usize,
    total: usize,
    caption: &'a str,
    previous: Option<String>,
    next: Option<String>,
}

pub struct Folder<'a> {
    layout: &'a Layout<'a>,
    pub row: &'a Row<'a>,
    subject: &'a Subject,
    history: History<'a>,
    pipeline: Vec<&'static str>,
    /// Each page, with its file.
    pages: Vec<(&'static str, String)>,
}

impl<'a> Folder<'a> {
    pub fn new(layout: &'a Layout<'a>, row: &'a Row<'a>) -> Folder<'a> {
        let subject = row.subject;
        let history = History::new(layout.site.program, &subject.compiled);
        let names = EARLY.into_iter().chain(history.passes()).chain(LATE);
        let pages = names
            .enumerate()
            .map(|(number, name)| (name, format!("{number:02}-{name}.html")))
            .collect();
        let pipeline = subject.compiled.trace.stages.iter().map(|stage| stage.pass).collect();
        Folder { layout, row, subject, history, pipeline, pages }
    }

    /// The path of one of its pages, from the site's folder.
    pub fn link_to(&self, page: &str) -> String {
        self.path(self.file_of(page))
    }

    /// All functions go through one pipeline, so this is the same for each.
    fn file_of(&self, page: &str) -> &str {
        self.pages.iter().find(|(name, _)| *name == page).map_or("index.html", |(_, file)| file)
    }

    /// If the function is an example of the tour: its caption, and the way to its neighbours.
    fn example(&self) -> Option<Example<'a>> {
        let Purpose::Tour(stops) = &self.layout.site.purpose else { return None };
        let at = stops.iter().position(|stop| stop.function == self.row.name)?;
        let link = |at: usize| {
            let stop = stops.get(at)?;
            let folder = self
                .layout
                .with_pages()
                .iter()
                .find(|row| row.name == stop.function)?
                .folder
                .as_ref()?;
            Some(format!("../{folder}{}", self.file_of(stop.pass.unwrap_or("index"))))
        };
        Some(Example {
            number: at + 1,
            total: stops.len(),
            caption: &stops[at].caption,
            previous: at.checked_sub(1).and_then(link),
            next: link(at + 1),
        })
    }

    fn path(&self, file: &str) -> String {
        format!("{}{file}", self.row.folder.as_deref().unwrap_or(""))
    }

    /// The files, by their paths from the site's folder.
    pub fn render(&self) -> Vec<(String, String)> {
        let (data, words) = self.data(&self.history, "base");
        let (variants, switches) = self.variants();
        let unit = Unit::new(self.history.program, self.subject.compiled.trace.id, None);
        let syntax =
            [("tokens", &self.subject.tokens), ("ast", &self.subject.tree)].map(|(page, lines)| {
                (format!("{page}.js"), data::script("syntax", &data::encode_syntax(&unit, lines)))
            });
        let shared = self.context(&words);
        let mut files = vec![("data.js".to_owned(), data + &data::script("switches", &switches))];
        files.push(("index.html".to_owned(), self.page("overview.html", "index", &shared, &words)));
        files.par_extend(
            self.pages
                .par_iter()
                .map(|(name, file)| (file.clone(), self.page("stage.html", name, &shared, &words))),
        );
        files.extend(syntax.into_iter().chain(variants));
        files.into_iter().map(|(file, text)| (self.path(&file), text)).collect()
    }

    /// The script that sets `field` to the data of one compilation.
    fn data(&self, history: &History<'_>, field: &str) -> (String, Words) {
        let page_of = |id| Some(format!("../{}index.html", self.layout.folder_of(id)?));
        let mut places =
            Places::new(history.program, history.compiled.trace.id, history.latest, &page_of);
        let findings = findings::find(self.layout.site, history, self.subject, &mut places);
        let files: BTreeMap<_, _> = self.pages.iter().map(|(name, file)| (name, file)).collect();
        let effects = (field != "base").then(|| effects::compare(&self.history, history)).flatten();
        let words = Words {
            pages: summary::pages(history, self.subject),
            findings: templates::render(
                "findings.html",
                &context! { findings => &findings::shown(&findings), files => &files },
            ),
            effects: effects.map_or(String::new(), |effects| {
                templates::render(
                    "effects.html",
                    &context! { effects => &effects, files => &files },
                )
            }),
        };
        let raw = RawFunction::new(
            history,
            &self.layout.printer,
            self.subject,
            &self.pipeline,
            places,
            &words,
        );
        (data::script(field, &raw), words)
    }

    /// A file for each distinct result, and the number of the file for each setting of the switches.
    fn variants(&self) -> (Vec<(String, String)>, BTreeMap<String, usize>) {
        let script = |variant: &crate::Variant| {
            self.data(&History::new(self.history.program, &variant.compiled), "variant").0
        };
        let scripts: Vec<String> = self.subject.variants.par_iter().map(script).collect();
        let (mut distinct, mut switches) = (Vec::new(), BTreeMap::new());
        for (variant, script) in self.subject.variants.iter().zip(scripts) {
            let number =
                distinct.iter().position(|other| *other == script).unwrap_or(distinct.len());
            distinct.extend((number == distinct.len()).then_some(script));
            let mut off = variant.off.clone();
            off.sort_unstable();
            switches.insert(off.join(","), number);
        }
        let files = distinct
            .into_iter()
            .enumerate()
            .map(|(number, script)| (format!("variant-{number}.js"), script));
        (files.collect(), switches)
    }

    fn context(&self, words: &Words) -> Context {
        let stops = self.pages.iter().map(|&(name, ref file)| Tab {
            name,
            file,
            badge: &words.pages[name].0,
            is_pass: is_switchable(name),
        });
        let mut context = self.layout.context(self.layout.to_root());
        context.insert("name", self.row.name);
        context.insert("location", &self.history.location());
        context.insert("stops", &stops.collect::<Vec<_>>());
        context.insert("example", &self.example());
        context.insert("findings", &words.findings);
        context
    }

    fn page(&self, template: &str, name: &'static str, shared: &Context, words: &Words) -> String {
        let summary = self.layout.site.catalog.iter().find(|(pass, ..)| *pass == name);
        let mut context = shared.clone();
        context.insert("page", name);
        context.insert("lesson", &lessons::of(name, summary.map_or("", |(_, summary, _)| summary)));
        context.insert("yours", words.pages.get(name).map_or("", |(_, sentence)| sentence));
        context.insert("is_pass", &is_switchable(name));
        context
            .insert("plain", &plain::text(&self.history, &self.layout.printer, self.subject, name));
        templates::render(template, &context)
    }
}

fn is_switchable(page: &str) -> bool {
    page != "index" && !EARLY.contains(&page) && !LATE.contains(&page)
}
