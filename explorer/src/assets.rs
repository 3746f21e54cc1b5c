//! The scripts and styles, which the executable carries, and the pages that hold them inside.

use tera::context;

use crate::{Files, templates};

/// Is in the first line of every file, so that a later run knows what it may replace.
pub const SIGNATURE: &str = "Written by phiscope explore";

macro_rules! sources {
    ($folder:literal, $ending:literal: $($name:literal)*) => { [$(include_str!(concat!("../", $folder, "/", $name, $ending))),*] };
}

pub fn script() -> String {
    bundle(&sources!("scripts", ".js":
        "dom" "address" "replay" "model" "selection" "print" "diff" "flow" "layers" "lazy" "highlight" "hints" "rows" "wires" "graph"
        "listing" "dumps" "steps" "middle" "changes" "source" "grid" "history" "why" "search" "switches" "keys" "main"))
}

pub fn style() -> String {
    minify(&sources!("styles", ".css": "theme" "frame" "stages" "source" "listing" "graph" "why" "overview" "reports" "dialogs" "narrow").concat())
}

/// The whole site as one page.
pub fn pack(files: &Files) -> String {
    // With no `<` left, nothing in the data can end its element.
    let json = serde_json::to_string(files).expect("names are strings").replace('<', "\\u003c");
    let script = bundle(&sources!("scripts", ".js": "packed"));
    templates::render(
        "packed.html",
        &context! { signature => SIGNATURE, files => &json, script => &script },
    )
}

/// The editor that `phiscope serve` puts around the pages.
pub fn studio(title: &str) -> Files {
    let page = templates::render("studio.html", &context! { title => title });
    let script = bundle(&sources!("scripts", ".js": "dom" "highlight" "editor" "order" "studio"));
    let style = minify(&sources!("styles", ".css": "theme" "frame" "studio").concat());
    Files::from([
        ("index.html".into(), page),
        ("studio.js".into(), script),
        ("studio.css".into(), style),
    ])
}

/// Browsers load no modules from the disk, so the modules become one script with one scope.
fn bundle(modules: &[&str]) -> String {
    let mut script = String::from("\"use strict\";(() => {\n");
    let mut in_import = false;
    for line in modules.iter().flat_map(|module| module.lines()) {
        in_import |= line.starts_with("import ");
        if !in_import {
            script += line.strip_prefix("export ").unwrap_or(line);
            script.push('\n');
        }
        in_import &= !line.ends_with(';');
    }
    minify(&script) + "})();\n"
}

/// Drops comments and indentation. No string in our sources holds a comment, or spans lines.
fn minify(source: &str) -> String {
    let mut pieces = source.split("/*");
    let first = pieces.next().into_iter();
    let code: String =
        first.chain(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1))).collect();
    let lines =
        code.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
    lines.flat_map(|line| [line, "\n"]).collect()
}
