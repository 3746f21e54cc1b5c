//! The whole site: where each function's folder is, and the pages that are about all of them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ir::text::Printer;
use ir::{FuncId, without_folders};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tera::{Context, context};

use crate::findings::{Finding, Tone};
use crate::function::Folder;
use crate::history::operations;
use crate::{Purpose, SIGNATURE, Site, Stop, Subject, assets, executable, lessons, templates};

/// The text of each file, by its path from the site's folder.
pub type Files = BTreeMap<String, String>;

pub fn render(site: &Site<'_>) -> Files {
    let layout = Layout::new(site);
    let folders: Vec<Folder<'_>> =
        site.functions.iter().map(|subject| Folder::new(&layout, subject)).collect();
    let rendered: Vec<_> = folders.par_iter().map(Folder::render).collect();
    let mut files =
        Files::from([("app.js".into(), assets::script()), ("app.css".into(), assets::style())]);
    let mut rows = Vec::new();
    for (folder, (own, findings)) in folders.iter().zip(rendered) {
        let row = Row::new(&layout, folder, findings);
        files.extend(own.into_iter().map(|(name, text)| (format!("{}{name}", row.folder), text)));
        rows.push(row);
    }
    let mut context = layout.context("");
    if let Some(executable) = &site.executable {
        let pages: FxHashMap<&str, &Row<'_>> = rows.iter().map(|row| (row.symbol, row)).collect();
        let page_of = |symbol: &str| pages.get(symbol).map(|row| row.page("asm"));
        context.insert("elf", &executable::Page::new(executable, page_of));
        files.insert("elf.html".into(), templates::render("elf.html", &context));
    }
    if let Purpose::Tour(stops) = &site.purpose {
        let cards: Vec<_> = stops.iter().filter_map(|stop| Card::new(site, stop, &rows)).collect();
        context.insert("cards", &cards);
        files.insert("index.html".into(), templates::render("tour.html", &context));
    } else if !layout.is_single() {
        rows.sort_by_key(|row| {
            Reverse((row.top.as_ref().map(|top| (top.tone, top.rank)), row.costs))
        });
        context.insert("rows", &rows);
        files.insert("index.html".into(), templates::render("functions.html", &context));
    }
    for (_, text) in files.iter_mut().filter(|(name, _)| !name.ends_with(".html")) {
        text.insert_str(0, &format!("/* {SIGNATURE} */\n"));
    }
    files
}

pub struct Layout<'a> {
    pub site: &'a Site<'a>,
    pub printer: Printer<'a>,
    /// With a closing slash. A lone function needs none, and has the empty one.
    folders: FxHashMap<FuncId, String>,
    is_one_package: bool,
}

impl<'a> Layout<'a> {
    fn new(site: &'a Site<'a>) -> Layout<'a> {
        let package = |subject: &'a Subject| {
            without_folders(&subject.compiled.trace.initial.name).split('.').next()
        };
        let is_one_package =
            site.functions.iter().all(|it| package(it) == package(&site.functions[0]));
        let mut layout = Layout {
            site,
            printer: Printer::new(site.program),
            folders: FxHashMap::default(),
            is_one_package,
        };
        let mut taken = FxHashSet::default();
        for id in site.functions.iter().map(|subject| subject.compiled.trace.id) {
            let stem = folder_name(layout.name_of(id));
            // Some file systems take `Sum` and `sum` for one name.
            let mut names =
                std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}~{number}")));
            let name = names
                .find(|name| taken.insert(name.to_lowercase()))
                .expect("the numbers never end");
            layout.folders.insert(id, if layout.is_single() { String::new() } else { name + "/" });
        }
        layout
    }

    fn is_single(&self) -> bool {
        self.site.functions.len() == 1
    }

    pub fn name_of(&self, id: FuncId) -> &'a str {
        let program = self.site.program;
        if self.is_one_package {
            program.short_name(id)
        } else {
            without_folders(&program.funcs[id].name)
        }
    }

    pub fn folder_of(&self, id: FuncId) -> Option<&str> {
        self.folders.get(&id).map(String::as_str)
    }

    /// The way from a function's folder to the site's.
    pub fn to_root(&self) -> &'static str {
        if self.is_single() { "" } else { "../" }
    }

    /// What every page needs.
    pub fn context(&self, root: &str) -> Context {
        let site = self.site;
        context! {
            signature => SIGNATURE,
            root => root,
            title => &site.title,
            command => &site.command,
            passes => &site.passes,
            has_executable => &site.executable.is_some(),
            is_live => &(site.purpose == Purpose::Live),
        }
    }
}

/// A name that is safe in a path and in a URL. It has no dot, so it is never that of a page.
fn folder_name(symbol: &str) -> String {
    const LONGEST: usize = 60;
    let words = symbol.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    name.truncate(LONGEST);
    if name.is_empty() { "func".into() } else { name }
}

/// A function in the list of them all.
#[derive(Serialize)]
struct Row<'a> {
    #[serde(skip)]
    pages: &'a Folder<'a>,
    symbol: &'a str,
    name: &'a str,
    folder: &'a str,
    location: Option<String>,
    top: Option<Finding>,
    costs: usize,
    before: usize,
    after: usize,
    bytes: usize,
}

impl<'a> Row<'a> {
    fn new(layout: &'a Layout<'a>, pages: &'a Folder<'a>, findings: Vec<Finding>) -> Row<'a> {
        let history = &pages.history;
        let trace = &history.compiled.trace;
        Row {
            pages,
            symbol: &history.latest.name,
            name: layout.name_of(trace.id),
            folder: &layout.folders[&trace.id],
            location: pages.location(),
            costs: findings
                .iter()
                .filter(|finding| !matches!(finding.tone, Tone::Success | Tone::Sound))
                .count(),
            top: findings.into_iter().next(),
            before: operations(&trace.initial),
            after: operations(history.optimized),
            bytes: history.code_size(),
        }
    }

    fn page(&self, name: &str) -> String {
        format!("{}{}", self.folder, self.pages.file_of(name).unwrap_or("index.html"))
    }
}

/// An example of the tour.
#[derive(Serialize)]
struct Card<'a> {
    pass: Option<&'static str>,
    title: &'static str,
    caption: &'a str,
    source: &'a str,
    page: String,
}

impl<'a> Card<'a> {
    fn new(site: &'a Site<'a>, stop: &'a Stop, rows: &[Row<'_>]) -> Option<Card<'a>> {
        let row = rows.iter().find(|row| row.name == stop.function)?;
        Some(Card {
            pass: stop.pass,
            title: stop.pass.map_or("Passes enable each other", |pass| lessons::of(pass, "").title),
            caption: &stop.caption,
            source: site.program.sources.text(row.pages.history.latest.span),
            page: row.page(stop.pass.unwrap_or("index")),
        })
    }
}
