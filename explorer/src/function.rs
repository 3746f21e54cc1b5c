//! The folder of one function: its index, a page for each stage, and the data that they share.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;
use tera::{Context, context};

use crate::data::{self, Places, RawFunction, Unit, Words};
use crate::findings;
use crate::history::{History, LOWER};
use crate::ranking::Row;
use crate::site::Layout;
use crate::tour::Tour;
use crate::{Subject, effects, lessons, plain, summary, templates};

const EARLY: [&str; 3] = ["tokens", "ast", "ssa"];
const LATE: [&str; 7] = ["final", LOWER, "clif", "isel", "regalloc", "finish", "asm"];

/// A stage, as the bar at the top of each page shows it.
#[derive(Serialize)]
struct Tab<'a> {
    name: &'static str,
    file: &'a str,
    badge: &'a str,
    is_pass: bool,
}

/// What the scripts need to know of the site: the `Frame` of `types.js`.
#[derive(Serialize)]
struct Frame<'a> {
    symbol: &'a str,
    command: &'a str,
    own_command: &'a str,
    passes: &'a str,
    /// The passes that a live compilation left out altogether.
    off: Vec<&'static str>,
    bar: &'a str,
    marks: BTreeMap<usize, (&'a str, &'a str)>,
}

pub struct Folder<'a> {
    layout: &'a Layout<'a>,
    pub row: &'a Row<'a>,
    subject: &'a Subject,
    history: History<'a>,
    pipeline: Vec<&'static str>,
    /// Each page, with its file.
    pub pages: Vec<(&'static str, String)>,
}

impl<'a> Folder<'a> {
    pub fn new(layout: &'a Layout<'a>, row: &'a Row<'a>) -> Folder<'a> {
        let subject = row.subject;
        let history = History::new(layout.site.program, &subject.compiled);
        let mut pipeline: Vec<_> = subject.compiled.trace.stages.iter().map(|it| it.pass).collect();
        for &(at, pass) in layout.live().iter().flat_map(|live| &live.skipped) {
            // Lowering stays last.
            pipeline.insert(at.min(pipeline.len() - 1), pass);
        }
        let mut seen = FxHashSet::default();
        let passes = pipeline.iter().copied().filter(|&pass| pass != LOWER && seen.insert(pass));
        let names = EARLY.into_iter().chain(passes).chain(LATE);
        let pages = names
            .enumerate()
            .map(|(number, name)| (name, format!("{number:02}-{name}.html")))
            .collect();
        Folder { layout, row, subject, history, pipeline, pages }
    }

    /// The path of one of its pages, from the site's folder.
    pub fn link_to(&self, page: &str) -> String {
        self.path(self.file_of(page))
    }

    fn file_of(&self, page: &str) -> &str {
        self.pages.iter().find(|(name, _)| *name == page).map_or("index.html", |(_, file)| file)
    }

    fn path(&self, file: &str) -> String {
        format!("{}{file}", self.row.folder.as_deref().unwrap_or(""))
    }

    /// The files, by their paths from the site's folder.
    pub fn render(&self, tour: &Tour<'_>) -> Vec<(String, String)> {
        let (base, words) = self.data(&self.history, false);
        let (variants, switches) = self.variants(&base);
        let unit = Unit::new(
            self.history.program,
            &crate::Heat::new(),
            self.subject.compiled.trace.id,
            None,
        );
        let syntax =
            [("tokens", &self.subject.tokens), ("ast", &self.subject.tree)].map(|(page, lines)| {
                (format!("{page}.js"), data::script("syntax", &data::encode_syntax(&unit, lines)))
            });
        let mut shared = self.context(&words);
        shared.insert("example", &tour.caption(self.row.name, self.layout.to_root()));
        let bar = templates::render("bar.html", &shared);
        let data = data::text_script("base", &base)
            + &data::script("switches", &switches)
            + &data::script("frame", &self.frame(&bar));
        let mut files = vec![("data.js".to_owned(), data)];
        files.push(("index.html".to_owned(), self.page("overview.html", "index", &shared, &words)));
        files.par_extend(
            self.pages
                .par_iter()
                .map(|(name, file)| (file.clone(), self.page("stage.html", name, &shared, &words))),
        );
        files.extend(syntax.into_iter().chain(variants));
        files.into_iter().map(|(file, text)| (self.path(&file), text)).collect()
    }

    fn frame<'b>(&'b self, bar: &'b str) -> Frame<'b> {
        let (site, ran) = (self.layout.site, self.history.passes());
        let names = self.pages.iter().map(|&(name, _)| name);
        let marks = self.subject.marks.iter();
        Frame {
            symbol: self.row.symbol,
            command: &site.command,
            own_command: &self.subject.command,
            passes: &site.passes,
            off: names.filter(|name| is_switchable(name) && !ran.contains(name)).collect(),
            bar,
            marks: marks.map(|it| (ir::EntityRef::index(it.0), (it.1, &*it.2))).collect(),
        }
    }

    /// The data of one compilation, as JSON.
    fn data(&self, history: &History<'_>, is_variant: bool) -> (String, Words) {
        let page_of = |id| Some(format!("../{}index.html", self.layout.folder_of(id)?));
        let mut places = Places::new(
            history.program,
            &self.layout.site.heat,
            history.compiled.trace.id,
            history.latest,
            &page_of,
        );
        let findings = findings::find(self.layout.site, history, self.subject, &mut places);
        let files: BTreeMap<_, _> = self.pages.iter().map(|(name, file)| (name, file)).collect();
        let effects = is_variant.then(|| effects::compare(&self.history, history)).flatten();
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
        (data::json(&raw), words)
    }

    /// A file for each distinct result, and the number of the file for each setting of the switches.
    fn variants(&self, base: &str) -> (Vec<(String, String)>, BTreeMap<String, usize>) {
        if self.subject.variants.is_empty() {
            return Default::default();
        }
        let base = data::delta::Base::new(base);
        let script = |variant: &crate::Variant| {
            let (json, _) = self.data(&History::new(self.history.program, &variant.compiled), true);
            data::script("variant", &base.pieces(&json))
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
            badge: words.pages.get(name).map_or("", |(badge, _)| badge),
            is_pass: is_switchable(name),
        });
        let mut context = self.layout.context(self.layout.to_root());
        context.insert("name", self.row.name);
        context.insert("location", &self.history.location());
        context.insert("stops", &stops.collect::<Vec<_>>());
        context.insert("has_go_code", &!self.subject.go_code.is_empty());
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
        // Beside an editor, scripts always run.
        let plain = || plain::text(&self.history, &self.layout.printer, self.subject, name);
        context.insert("plain", &self.layout.live().map_or_else(plain, |_| String::new()));
        templates::render(template, &context)
    }
}

fn is_switchable(page: &str) -> bool {
    page != "index" && !EARLY.contains(&page) && !LATE.contains(&page)
}
