//! The scripts and styles, which the executable carries, and the pages that hold them inside.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use tera::context;

use crate::{Files, data, templates};

/// Is in the first line of every file, so that a later run knows what it may replace.
pub const SIGNATURE: &str = "Written by phiscope explore";

macro_rules! sources {
    ($folder:literal, $ending:literal: $($name:literal)*) => { [$(include_str!(concat!("../", $folder, "/", $name, $ending))),*] };
}

pub fn script() -> String {
    data::script("dialogs", &include_str!("../templates/dialogs.html"))
        + &bundle(&sources!("scripts", ".js":
        "dom" "address" "replay" "model" "selection" "print" "diff" "flow" "layers" "lazy" "highlight" "hints" "rows" "wires" "graph"
        "listing" "tiles" "lives" "beside" "dumps" "steps" "middle" "changes" "source" "grid" "history" "fixes" "why" "search" "bookmark" "switches" "keys" "main"))
}

/// For the pages of a run, beside the other.
pub fn run_script() -> String {
    bundle(&sources!("scripts", ".js":
        "dom" "address" "highlight" "run/parts" "run/stepper" "run/sites" "run/lanes" "run/timeline" "run/race" "run/main"))
}

pub fn style() -> String {
    minify(&sources!("styles", ".css": "theme" "frame" "stages" "source" "listing" "machine" "graph" "why" "overview" "reports" "inspection" "run" "dialogs" "narrow").concat())
}

/// The whole site as one page.
pub fn pack(files: &Files) -> String {
    // Pages of one stage are much alike, and what is near packs best.
    let mut sorted: Vec<_> =
        files.iter().map(|(path, text)| (path, with_scripts(path, text))).collect();
    sorted.sort_by_key(|(path, _)| path.ends_with(".html").then(|| path.rsplit('/').next()));
    let json = data::json(&data::delta::without_repeats(&data::json(&sorted)));
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    let deflated = encoder.write_all(json.as_bytes()).and_then(|()| encoder.finish());
    let packed = BASE64_STANDARD.encode(deflated.expect("writing to memory cannot fail"));
    let script = bundle(&sources!("scripts", ".js": "compression" "packed"));
    templates::render(
        "packed.html",
        &context! { signature => SIGNATURE, files => &packed, script => &script },
    )
}

/// A packed page opens only where scripts run, so it needs no plain text.
fn with_scripts(path: &str, text: &str) -> String {
    let cut =
        || Some([text.split_once("<noscript>")?.0, text.split_once("</noscript>")?.1].concat());
    path.ends_with(".html").then(cut).flatten().unwrap_or_else(|| text.to_owned())
}

/// What compiles for the editor.
#[derive(Clone, Copy)]
pub enum Host<'a> {
    /// `phiscope serve`.
    Server,
    /// WebAssembly in the browser, which offers these files, each a name and a text.
    Playground(&'a [(&'a str, &'a str)]),
}

/// The editor that stands beside live pages.
pub fn studio(title: &str, host: Host<'_>) -> Files {
    let common =
        sources!("scripts", ".js": "dom" "hints" "drafts" "editor" "order" "viewer" "studio");
    let mut files = Files::new();
    let script = match host {
        Host::Server => bundle(&[&common[..], &sources!("scripts", ".js": "server")].concat()),
        Host::Playground(examples) => {
            let frame = bundle(&sources!("scripts", ".js": "compression" "packed"));
            let context = context! { signature => SIGNATURE, files => "", script => &frame };
            files.insert("frame.html".into(), templates::render("packed.html", &context));
            files.insert("worker.js".into(), bundle(&sources!("scripts", ".js": "worker")));
            let own = sources!("scripts", ".js": "compression" "link" "playground");
            data::script("examples", &examples) + &bundle(&[&common[..], &own].concat())
        }
    };
    let is_playground = matches!(host, Host::Playground(_));
    let context =
        context! { signature => SIGNATURE, title => title, is_playground => &is_playground };
    let style = sources!("styles", ".css": "theme" "frame" "dialogs" "studio").concat();
    files.extend([
        ("index.html".into(), templates::render("studio.html", &context)),
        ("studio.js".into(), script),
        ("studio.css".into(), minify(&style)),
        ("codemirror.js".into(), include_str!("../editor/codemirror.js").into()),
    ]);
    sign(&mut files);
    files
}

/// The templates sign the pages.
pub fn sign(files: &mut Files) {
    for (_, text) in files.iter_mut().filter(|(name, _)| !name.ends_with(".html")) {
        text.insert_str(0, &format!("/* {SIGNATURE} */\n"));
    }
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
