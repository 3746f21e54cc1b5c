//! Runs the commands that the manual shows, and follows its links.
//!
//! In a `console` block, a line that starts with `$ ` is a command. The lines after it must appear
//! in its output, in order. A line `...` stands for what is left out.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::common::{files, has, root, text};

fn pages() -> Vec<PathBuf> {
    [vec![root().join("README.md")], files("docs", "md")].concat()
}

/// Each command of a page, with what it is shown to print.
fn sessions(page: &str) -> Vec<(&str, Vec<&str>)> {
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let mut sessions: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in blocks.flat_map(str::lines) {
        match line.strip_prefix("$ ") {
            Some(command) => sessions.push((command, Vec::new())),
            None if line.trim() == "..." => {}
            None => sessions.last_mut().unwrap().1.push(line.trim_end()),
        }
    }
    sessions
}

fn check(page: &Path) {
    let folder = tempfile::tempdir().unwrap();
    let copied =
        Command::new("cp").arg("-r").arg(root().join("examples")).arg(folder.path()).status();
    assert!(copied.unwrap().success());
    // Any Go 1.26 will do.
    let release = regex_lite::Regex::new(r"go1\.26\.\d+ *").unwrap();
    for (command, shown) in sessions(&fs::read_to_string(page).unwrap()) {
        if shown.iter().any(|line| release.is_match(line)) && !has("go") {
            continue;
        }
        let line = command.replace("cargo run --release --", "phiscope");
        let script = format!("phiscope() {{ \"$PHISCOPE\" \"$@\"; }}; {line}");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script])
            .env("PHISCOPE", env!("CARGO_BIN_EXE_phiscope"))
            .current_dir(&folder);
        let output = shell.output().unwrap();
        let printed = text(&output.stdout) + &text(&output.stderr);
        assert!(
            matches!(output.status.code(), Some(0 | 3)),
            "{command}: {}\n{printed}",
            output.status
        );
        let mut lines = printed.lines().map(|line| release.replace_all(line.trim_end(), ""));
        for wanted in shown {
            let is_found = lines.any(|line| line == release.replace_all(wanted, ""));
            assert!(
                is_found,
                "{}: `{command}` does not print {wanted:?}:\n{printed}",
                page.display()
            );
        }
    }
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    check(&root().join("README.md"));
}

#[test]
fn the_tutorial_shows_what_its_commands_print() {
    check(&root().join("docs/tutorial.md"));
}

#[test]
fn the_page_on_engines_shows_what_its_commands_print() {
    check(&root().join("docs/engines.md"));
}

#[test]
fn links_lead_somewhere() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            let is_there = link.starts_with("https://") || page.with_file_name(link).exists();
            assert!(is_there || link.is_empty(), "{} links to {link}", page.display());
        }
    }
}

#[test]
fn the_passes_that_are_described_exist() {
    let page = fs::read_to_string(root().join("docs/passes.md")).unwrap();
    let described = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    for name in described {
        assert!(passes::find(name).is_ok(), "docs/passes.md describes `{name}`, which is no pass");
    }
}
