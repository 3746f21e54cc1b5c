//! The tour's chapter that sets one program's static and dynamic executables side by side.

use inspect::{File, Page, Start};
use serde::Serialize;
use tera::Context;

use crate::{Files, templates};

/// The name of its stop, and of its page.
pub const LINKING: &str = "linking";

pub struct Linking {
    pub source: &'static str,
    pub ways: Vec<Way>,
}

pub struct Way {
    /// Also names the page about its executable.
    pub name: &'static str,
    pub command: String,
    /// The executable and how it would start, or why it could not be built.
    pub built: Result<(File, Start), String>,
}

#[derive(Serialize)]
struct Column<'a> {
    name: &'static str,
    command: &'a str,
    file: Option<Page<'a>>,
    failure: Option<&'a String>,
}

/// The chapter's page, and one about each executable.
pub fn pages(linking: &Linking, mut context: Context) -> Files {
    let columns = Vec::from_iter(linking.ways.iter().map(|way| {
        Column {
            name: way.name,
            command: &way.command,
            file: (way.built.as_ref().ok())
                .map(|(file, start)| Page::new(way.name, file, Some(start), &|_| None)),
            failure: way.built.as_ref().err(),
        }
    }));
    let mut files = Files::new();
    for Column { name, file, .. } in &columns {
        let Some(file) = file else { continue };
        let mut context = context.clone();
        context.insert("file", file);
        files.insert(format!("{name}.html"), templates::render("inspect.html", &context));
    }
    context.insert("source", linking.source);
    context.insert("ways", &columns);
    files.insert(format!("{LINKING}.html"), templates::render("linking.html", &context));
    files
}
