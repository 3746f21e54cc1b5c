//! The whole site: where each function's folder is, and the pages that are about all of them.

use std::collections::BTreeMap;

use ir::FuncId;
use ir::text::Printer;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;
use tera::{Context, context};

use crate::function::Folder;
use crate::ranking::{self, Row};
use crate::{Purpose, SIGNATURE, Site, Stop, assets, executable, lessons, templates};

/// The text of each file, by its path from the site's folder.
pub type Files = BTreeMap<String, String>;

/// How many functions get pages. The index lists the rest, which have fewer findings.
const MOST_FOLDERS: usize = 200;
const MOST_LIVE_FOLDERS: usize = 40;

pub fn render(site: &Site<'_>) -> Files {
    let layout = Layout::new(site);
    let folders: Vec<Folder<'_>> =
        layout.with_pages().iter().map(|row| Folder::new(&layout, row)).collect();
    let mut files: Files = folders.par_iter().flat_map(Folder::render).collect();
    files.extend([("app.js".into(), assets::script()), ("app.css".into(), assets::style())]);
    let mut context = layout.context("");
    if let Some(executable) = &site.executable {
        let is_of =
            |folder: &&Folder<'_>, symbol: &str| site.program.funcs[folder.row.id()].name == symbol;
        let page_of =
            |symbol: &str| Some(folders.iter().find(|it| is_of(it, symbol))?.link_to("asm"));
        context.insert("elf", &executable::Page::new(executable, page_of));
        files.insert("elf.html".into(), templates::render("elf.html", &context));
    }
    if let Purpose::Tour(stops) = &site.purpose {
        let cards: Vec<_> =
            stops.iter().filter_map(|stop| Card::new(site, stop, &folders)).collect();
        context.insert("cards", &cards);
        files.insert("index.html".into(), templates::render("tour.html", &context));
    } else if layout.rows.len() > 1 {
        context.insert("rows", &layout.rows);
        context.insert("with_pages", &folders.len());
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
    rows: Vec<Row<'a>>,
}

impl<'a> Layout<'a> {
    fn new(site: &'a Site<'a>) -> Layout<'a> {
        let (mut rows, mut taken) = (ranking::rank(site), FxHashSet::default());
        let most = if site.purpose == Purpose::Live { MOST_LIVE_FOLDERS } else { MOST_FOLDERS };
        let mut chosen: Vec<_> = rows.iter_mut().take(most).collect();
        chosen.sort_by_key(|row| row.id());
        for row in chosen {
            let stem = folder_name(row.name);
            // Some file systems take `Sum` and `sum` for one name.
            let mut names =
                std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}~{number}")));
            let name = names.find(|name| taken.insert(name.to_lowercase()));
            row.folder =
                name.map(|name| if site.functions.len() == 1 { String::new() } else { name + "/" });
        }
        Layout { site, printer: Printer::new(site.program), rows }
    }

    pub fn with_pages(&self) -> &[Row<'a>] {
        &self.rows[..self.rows.partition_point(|row| row.folder.is_some())]
    }

    pub fn folder_of(&self, id: FuncId) -> Option<&str> {
        self.with_pages().iter().find(|row| row.id() == id)?.folder.as_deref()
    }

    /// The way from a function's folder to the site's.
    pub fn to_root(&self) -> &'static str {
        if self.rows.len() == 1 { "" } else { "../" }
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
    fn new(site: &'a Site<'a>, stop: &'a Stop, folders: &[Folder<'_>]) -> Option<Card<'a>> {
        let folder = folders.iter().find(|folder| folder.row.name == stop.function)?;
        Some(Card {
            pass: stop.pass,
            title: stop.pass.map_or("Passes enable each other", |pass| lessons::of(pass, "").title),
            caption: &stop.caption,
            source: site.program.sources.text(site.program.funcs[folder.row.id()].span),
            page: folder.link_to(stop.pass.unwrap_or("index")),
        })
    }
}
