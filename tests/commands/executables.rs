//! What an executable promises besides its output: line tables, processor levels and bounded memory.

use std::path::Path;
use std::process::Command;

use crate::common::{folder_of, has, output_of, phiscope, root, text};

const CALLS: &str = "package main

//go:noinline
func inner(n int) int {
	return n * n
}

func main() {
	println(inner(7))
}
";

/// Allocates 10 GB, of which 10 MB are live at any time, and prints its peak in kilobytes.
const CHURN: &str = r#"package main

import (
	"fmt"
	"os"
)

type node struct {
	next *node
	data []byte
}

var live [1000]*node

func main() {
	for i := range 1_000_000 {
		live[i*7%len(live)] = &node{&node{}, make([]byte, 5000+i%10000)}
	}
	status, _ := os.ReadFile("/proc/self/status")
	fmt.Print(string(status))
}
"#;

fn build_in(folder: &Path) {
    output_of(phiscope().current_dir(folder).args(["build", "-o", "program", "file.go"]));
}

#[test]
fn gdb_stops_at_a_line_and_shows_the_callers() {
    if !has("gdb") {
        return;
    }
    let folder = folder_of(&[("file.go", CALLS)]);
    build_in(folder.path());
    let mut gdb = Command::new("gdb");
    gdb.current_dir(&folder).args([
        "-nx",
        "-batch",
        "-ex=break file.go:5",
        "-ex=run",
        "-ex=bt",
        "program",
    ]);
    let directory = format!("{}/", folder.path().canonicalize().unwrap().display());
    let session = output_of(&mut gdb);
    assert!(session.contains(&directory), "{session}");
    let session = session.replace(&directory, "");
    assert!(session.contains("main.inner () at file.go:5"), "{session}");
    assert!(session.contains("in main.main () at file.go:9"), "{session}");
}

#[test]
fn garbage_does_not_grow_the_process() {
    let folder = folder_of(&[("file.go", CHURN)]);
    let status = output_of(phiscope().current_dir(&folder).args(["run", "file.go"]));
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kilobytes: u32 = peak.trim_end_matches("kB").trim().parse().unwrap();
    assert!(kilobytes < 64 << 10, "{peak}");
}

#[test]
fn programs_survive_constant_collection() {
    for name in ["runtime_maps", "runtime_recover", "language_captures", "short_text"] {
        let source = root().join("tests/programs").join(name).with_extension("go");
        let output = output_of(phiscope().arg("run").arg(&source).env("PHISCOPE_GC_STRESS", "10"));
        assert_eq!(
            output,
            std::fs::read_to_string(source.with_extension("out")).unwrap(),
            "{name}"
        );
    }
}

#[test]
fn goamd64_chooses_the_instructions() {
    let source = "package main\n\nvar x, y float64\n\nfunc main() { x += y }\n";
    let folder = folder_of(&[("file.go", source)]);
    let build = |level| {
        let mut command = phiscope();
        command.current_dir(&folder).args(["build", "-S", "file.go"]).env("GOAMD64", level);
        command
    };
    assert!(output_of(&mut build("v1")).contains(" addsd "));
    assert!(output_of(&mut build("v3")).contains(" vaddsd "));
    let refusal = text(&build("v9").output().unwrap().stderr);
    assert!(refusal.contains("GOAMD64=v9: must be v1, v2, v3 or v4"), "{refusal}");
}
