//! The pages of a run on the bytecode machine or the JIT. They are frames, which the scripts in
//! `scripts/run` fill from the run's record.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tera::context;

use crate::function::Folder;
use crate::site::Layout;
use crate::{Files, Link, SIGNATURE, Site, assets, data, templates};

/// The folder for the passes of the JIT. No function's has a dot.
const COMPILED: &str = "jit.passes/";

pub struct Run<'a> {
    /// What ran, and how.
    pub title: String,
    /// Empty, or a name and a slash.
    pub folder: String,
    /// Of `stepper`, `sites`, `timeline` and `race`.
    pub pages: &'a [&'a str],
    /// The `Run` or the `Race` of `run/types.js`.
    pub record: Value,
    /// What the JIT compiled, with the number of the compilation of each function.
    pub compiled: Option<(Site<'a>, Vec<u32>)>,
}

impl Run<'_> {
    /// The files, by their paths from the folder of a site. In the tour it is one of the `chapters`.
    pub fn render(&self, chapters: &[Link]) -> Files {
        let root = if self.folder.is_empty() { "" } else { "../" };
        let mut own = Files::from([(
            "record.js".into(),
            data::script("record", &self.record) + &data::script("compiled", &self.final_pages()),
        )]);
        for page in self.pages {
            let context = context! {
                signature => SIGNATURE,
                root => root,
                title => &self.title,
                page => page,
                pages => self.pages,
                example => &self.caption(chapters),
            };
            own.insert(format!("{page}.html"), templates::render("run.html", &context));
        }
        let within = |(name, text)| (format!("{}{name}", self.folder), text);
        let mut files = Files::from_iter(own.into_iter().map(within));
        files.insert("run.js".into(), assets::run_script());
        assets::sign(&mut files);
        let compiled = self.compiled.iter().flat_map(|(site, _)| crate::render(site));
        files.extend(compiled.map(|(name, text)| within((format!("{COMPILED}{name}"), text))));
        files
    }

    /// For each compilation that has pages, the one that shows what the passes made.
    fn final_pages(&self) -> BTreeMap<u32, String> {
        let Some((site, numbers)) = &self.compiled else { return BTreeMap::new() };
        let layout = Layout::new(site);
        let page = |(subject, &number): (&crate::Subject, &u32)| {
            let row =
                layout.with_pages().iter().find(|row| row.id() == subject.compiled.trace.id)?;
            Some((number, format!("{COMPILED}{}", Folder::new(&layout, row).link_to("final"))))
        };
        site.functions.iter().zip(numbers).filter_map(page).collect()
    }

    fn caption(&self, chapters: &[Link]) -> Option<Value> {
        let at = chapters.iter().position(|it| it.page.starts_with(&self.folder))?;
        let previous = at.checked_sub(1).map_or("elf.html", |at| &chapters[at].page);
        let next = chapters.get(at + 1);
        Some(json!({
            "heading": format!("Three engines, {} of {}", at + 1, chapters.len()),
            "text": chapters[at].caption,
            "previous": format!("../{previous}"),
            "next": format!("../{}", next.map_or("index.html#further", |it| &it.page)),
            "next_title": next.map_or("Further reading", |it| &it.title),
        }))
    }
}
