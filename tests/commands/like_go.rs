//! Small modules and command lines, each of which must give what it gives under `go`.
//!
//! `tests/like_go/NAME.txt` holds a shell script in which `$tool` is either command. Its files
//! follow, each under a line `-- path --`, and last what it prints, under `-- expected --`.

use std::fs;
use std::process::Command;

use rayon::prelude::*;

use crate::common::{files, folder_of, has, text};

#[test]
fn phiscope_prints_the_expected() {
    check_all(env!("CARGO_BIN_EXE_phiscope"), "tests/like_go", &[]);
}

#[test]
fn go_prints_the_expected_too() {
    check_all("go", "tests/like_go", &[]);
}

pub fn check_all(tool: &str, cases: &str, settings: &[(&str, &str)]) {
    if !has("go") {
        return;
    }
    let run = |path: &std::path::PathBuf| {
        let case = fs::read_to_string(path).unwrap();
        let mut sections = case.split("\n-- ");
        let script = sections.next().unwrap();
        let mut files: Vec<_> = sections.map(|it| it.split_once(" --\n").unwrap()).collect();
        let (_, expected) = files.pop().unwrap();
        let folder = folder_of(&files);
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).current_dir(&folder).env("tool", tool);
        shell.envs([
            ("GOFLAGS", ""),
            ("GOPROXY", "off"),
            ("GOTOOLCHAIN", "local"),
            ("CGO_ENABLED", "0"),
        ]);
        shell.envs(settings.iter().copied());
        let output = shell.env("PHISCOPE_CACHE", folder.path().join(".cache")).output().unwrap();
        let (found, errors) = (text(&output.stdout), text(&output.stderr));
        (found != expected).then(|| format!("{}:\n{found}{errors}", path.display()))
    };
    let faults: Vec<String> = files(cases, "txt").par_iter().filter_map(run).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
