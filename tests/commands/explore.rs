//! `explore` and `tour`: the files that they write, and the trace that they rest on.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use ir::{Change, FuncId};
use phiscope::driver::{Compilation, PassFlags};

use crate::common::{has, is_there, output_of, phiscope, root, text};

const EXAMPLE: &str = "examples/footprint.go";

fn explore(folder: &Path) -> Command {
    let mut command = phiscope();
    command.args(["explore", "-no-go", "-passes=inline,bce", EXAMPLE, "-o"]).arg(folder);
    command
}

fn names(folder: &Path) -> BTreeSet<String> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect()
}

#[test]
fn a_second_run_removes_its_stale_pages_and_nothing_else() {
    let site = tempfile::tempdir().unwrap();
    let path = |name: &str| site.path().join(name);
    output_of(&mut explore(site.path()));
    assert!(path("footprint/04-bce.html").exists() && path("largest/index.html").exists());
    fs::write(path("notes.txt"), "mine").unwrap();
    fs::write(path("largest/03-inline.html"), "mine now").unwrap();
    fs::copy(path("largest/04-bce.html"), path("largest/kept.html")).unwrap();

    output_of(explore(site.path()).arg("-func=footprint"));
    assert!(path("04-bce.html").exists() && !path("footprint").exists());
    assert_eq!(names(&path("largest")), ["03-inline.html".into(), "kept.html".into()].into());
    assert_eq!(fs::read_to_string(path("notes.txt")).unwrap(), "mine");
}

#[test]
fn a_page_that_is_not_ours_is_not_overwritten() {
    let site = tempfile::tempdir().unwrap();
    let index = site.path().join("index.html");
    fs::write(&index, "<h1>My blog</h1>").unwrap();
    for mut command in [explore(site.path()), explore(&index)] {
        let is_single = command.get_args().any(|arg| arg == index);
        let output = command.args(is_single.then_some("-single-file")).output().unwrap();
        assert!(!output.status.success() && text(&output.stderr).contains("will not overwrite"));
    }
    assert_eq!(names(site.path()), ["index.html".into()].into());
    assert_eq!(fs::read_to_string(index).unwrap(), "<h1>My blog</h1>");
}

#[test]
fn the_list_of_pages_cannot_name_a_file_elsewhere() {
    let both = tempfile::tempdir().unwrap();
    let [site, other] = ["site", "other"].map(|name| both.path().join(name));
    output_of(&mut explore(&site));
    output_of(&mut explore(&other));
    let list = fs::read_to_string(site.join(".phiscope-pages")).unwrap();
    fs::write(site.join(".phiscope-pages"), list + "../other/index.html\n").unwrap();
    output_of(&mut explore(&site));
    assert!(other.join("index.html").exists());
}

#[test]
fn the_same_input_gives_the_same_pages() {
    let page = |threads: &str| {
        let site = tempfile::tempdir().unwrap();
        output_of(explore(site.path()).arg("-single-file").env("RAYON_NUM_THREADS", threads));
        fs::read_to_string(site.path().join("phiscope-pages.html")).unwrap()
    };
    assert!(page("1") == page("4"));
}

#[test]
fn go_s_own_verdicts_stand_beside_ours() {
    if has("go") {
        let site = tempfile::tempdir().unwrap();
        output_of(
            phiscope().args(["explore", "-passes=inline,bce", EXAMPLE, "-o"]).arg(site.path()),
        );
        let index =
            |name: &str| fs::read_to_string(site.path().join(name).join("index.html")).unwrap();
        assert!(index("footprint").contains("<b>go build</b> keeps this check"));
        assert!(index("footprint").contains("<b>go build</b> inlines this call"));
        assert!(index("largest").contains("<b>go build</b> needs no check here"));
    }
}

#[test]
fn the_tour_shows_each_pass_at_work_and_has_its_lesson() {
    let site = tempfile::tempdir().unwrap();
    output_of(phiscope().args(["tour", "-no-open", "-o"]).arg(site.path()).env("PATH", ""));
    let index = fs::read_to_string(site.path().join("index.html")).unwrap();
    let is_shown = |pass: &&str| {
        let link = index.split('"').find(|link| link.ends_with(&format!("-{pass}.html")));
        let page = link.map(|link| fs::read_to_string(site.path().join(link)).unwrap());
        page.is_some_and(|page| page.contains("Here it made") && page.contains("class=\"example\""))
    };
    let lessons = fs::read_to_string(root().join("explorer/lessons.txt")).unwrap();
    let names = passes::PASSES.iter().map(|pass| pass.name);
    let taught: Vec<_> = names.filter(|pass| lessons.contains(&format!("\n{pass}: "))).collect();
    let lacking: Vec<_> = taught.iter().filter(|pass| !is_shown(pass)).collect();
    assert!(
        taught.len() >= 5 && lacking.is_empty(),
        "{lacking:?} need an example in examples/tour.go"
    );
}

#[test]
fn a_single_file_is_small() {
    let site = tempfile::tempdir().unwrap();
    output_of(
        phiscope().args(["explore", "-no-go", "-single-file", EXAMPLE, "-o"]).arg(site.path()),
    );
    assert!(fs::metadata(site.path().join("phiscope-pages.html")).unwrap().len() < 1_200_000);
}

fn compiled(file: &str, watch: bool) -> (ir::Trace, Vec<u8>) {
    let targets = vec![root().join(file).to_string_lossy().into_owned()];
    let request = frontend::Request { targets, ..Default::default() };
    let (mut compilation, _) = Compilation::load(&request, &PassFlags::default()).unwrap();
    let roots = compilation.roots();
    let watched: Vec<FuncId> =
        if watch { compilation.program.reachable(&roots) } else { Vec::new() };
    compilation.optimize(&roots, &watched);
    let funcs = compilation.program.reachable(&roots);
    compilation.lower(&funcs);
    let code = compilation.generate(&funcs, watch).unwrap();
    let bytes = compilation.link(&code).unwrap().bytes;
    (compilation.trace, bytes)
}

#[test]
fn the_log_accounts_for_every_change_and_changes_nothing() {
    for file in ["examples/tour.go", "benches/programs/stackvm.go", "benches/programs/pipeline.go"]
    {
        let (trace, bytes) = compiled(file, true);
        assert!(bytes == compiled(file, false).1, "tracing changes the code of {file}");
        assert!(trace.functions.len() > 3);
        for function in &trace.functions {
            for (at, stage) in function.stages.iter().enumerate() {
                let (before, context) =
                    (function.before(at), format!("{} in {}", stage.pass, stage.after.name));
                let (mut replayed, mut explained) = (ir::Function::clone(before), BTreeSet::new());
                for event in &stage.events {
                    assert!(event.remark.text.contains(' '), "{context}");
                    for change in &event.changes {
                        replayed.replay(change, &stage.after);
                        if let Change::Remove(old) | Change::Replace { old, .. } = *change {
                            explained.insert(old);
                        }
                    }
                }
                assert!(replayed.same_code(&stage.after), "{context}");
                let values = before.blocks().flat_map(|block| before.values(block));
                assert!(
                    values
                        .filter(|&it| stage.after.is_removed(it))
                        .all(|it| explained.contains(&it)),
                    "{context}"
                );
            }
        }
    }
}

/// The tests in `explorer/browser`, which `npm ci` in `explorer` makes ready.
fn in_a_browser(browser: &str) {
    let folder = root().join("explorer");
    if has(browser)
        && has("node")
        && is_there("cd explorer && npm ci", folder.join("node_modules").exists())
    {
        let mut node = Command::new("node");
        node.args(["--test", "--test-reporter=spec", "browser/all.js"]).current_dir(folder);
        output_of(
            node.env("PHISCOPE", env!("CARGO_BIN_EXE_phiscope")).env("PHISCOPE_BROWSER", browser),
        );
    }
}

#[test]
fn in_chromium() {
    in_a_browser("chromium");
}

#[test]
fn in_firefox() {
    in_a_browser("firefox-esr");
}
