//! The whole site: where each function's folder is, and the pages that are about all of them.

use std::collections::BTreeMap;

use ir::FuncId;
use ir::text::Printer;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use tera::{Context, context};

use crate::function::Folder;
use crate::linking::{self, LINKING};
use crate::ranking::{self, Row};
use crate::tour::{EXECUTABLE, Tour};
use crate::{Live, Purpose, SIGNATURE, Site, assets, inspection, templates};

/// The text of each file, by its path from the site's folder.
pub type Files = BTreeMap<String, String>;

/// The file of a live site that says where its pages are.
pub const CONTENTS: &str = "contents.json";

/// How many functions get pages. The index lists the rest, which have fewer findings.
const MOST_FOLDERS: usize = 200;
const MOST_LIVE_FOLDERS: usize = 40;

pub fn render(site: &Site<'_>) -> Files {
    let layout = Layout::new(site);
    let folders: Vec<Folder<'_>> =
        layout.with_pages().iter().map(|row| Folder::new(&layout, row)).collect();
    let tour = Tour::new(site, &folders);
    let mut files: Files = folders.par_iter().flat_map(|folder| folder.render(&tour)).collect();
    files.extend([("app.js".into(), assets::script()), ("app.css".into(), assets::style())]);
    let mut context = layout.context("");
    if let Some(executable) = &site.executable {
        let page_of =
            |symbol: &str| Some(folders.iter().find(|it| it.row.symbol == symbol)?.link_to("asm"));
        context.insert("example", &tour.caption_of_page(EXECUTABLE));
        let page = inspection::in_site(&site.title, executable, &page_of, context.clone());
        files.insert("elf.html".into(), page);
    }
    if let Some(linking) = site.linking {
        context.insert("example", &tour.caption_of_page(LINKING));
        files.extend(linking::pages(linking, context.clone()));
    }
    if let Purpose::Tour(_) = site.purpose {
        context.insert("tour", &tour);
        files.insert("index.html".into(), templates::render("tour.html", &context));
    } else if layout.rows.len() > 1 {
        context.insert("rows", &layout.rows);
        context.insert("has_profile", &!site.heat.is_empty());
        context.insert("with_pages", &folders.len());
        files.insert("index.html".into(), templates::render("functions.html", &context));
    }
    assets::sign(&mut files);
    files.extend(layout.live().map(|_| (CONTENTS.into(), contents(&folders))));
    files
}

pub struct Layout<'a> {
    pub site: &'a Site<'a>,
    pub printer: Printer<'a>,
    rows: Vec<Row<'a>>,
}

impl<'a> Layout<'a> {
    pub fn new(site: &'a Site<'a>) -> Layout<'a> {
        let (mut rows, mut taken) = (ranking::rank(site), FxHashSet::default());
        let (most, focus) = match &site.purpose {
            Purpose::Live(live) => (MOST_LIVE_FOLDERS, live.focus.as_deref()),
            _ => (MOST_FOLDERS, None),
        };
        if let Some(at) =
            rows.iter().position(|row| Some(row.symbol) == focus).filter(|&at| at >= most)
        {
            rows[most - 1..=at].rotate_right(1);
        }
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

    pub fn live(&self) -> Option<&'a Live> {
        if let Purpose::Live(live) = &self.site.purpose { Some(live) } else { None }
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
            has_executable => &site.executable.is_some(),
            run => &site.runs.first().filter(|_| site.purpose == Purpose::Report),
            is_live => &self.live().is_some(),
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

/// The `Contents` of `types.js`.
fn contents(folders: &[Folder<'_>]) -> String {
    let functions: BTreeMap<_, _> =
        folders.iter().map(|it| (it.row.symbol, &it.row.folder)).collect();
    // All functions go through one pipeline, so each has the same pages.
    let pages: BTreeMap<_, _> = folders[0].pages.iter().cloned().collect();
    serde_json::json!({ "functions": functions, "pages": pages }).to_string()
}
