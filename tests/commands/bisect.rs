//! `phiscope bisect`.

use std::process::Output;

use crate::common::{folder_of, phiscope, text};

/// Only the allocation count shows what `escape` did, so it plays the part of a faulty pass.
const COUNTS_ALLOCATIONS: &str = r#"package main

import (
	"os"
	"runtime"
)

//go:noinline
func work(n int) int {
	buffer := make([]int, 8)
	buffer[n&7] = n
	return buffer[3]
}

func main() {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range 100000 {
		work(i)
	}
	runtime.ReadMemStats(&after)
	if after.Mallocs-before.Mallocs < 50000 {
		os.Exit(1)
	}
}
"#;

fn bisect(args: &[&str]) -> Output {
    let folder = folder_of(&[("main.go", COUNTS_ALLOCATIONS)]);
    phiscope().current_dir(&folder).args(["bisect", "main.go"]).args(args).output().unwrap()
}

#[test]
fn it_names_the_rewrite_with_its_line_and_pass() {
    let itself = ["--", env!("CARGO_BIN_EXE_phiscope"), "run", "main.go"];
    for args in [&[][..], &["--", "sh", "-c", "exec {}"], &itself] {
        let Output { status, stdout, stderr } = bisect(args);
        let found = text(&stdout);
        assert!(status.success(), "{}", text(&stderr));
        assert!(found.starts_with("main.go:10:"), "{found}");
        assert!(found.contains("by `escape` in main.work"), "{found}");
    }
}

#[test]
fn it_says_when_no_rewrite_is_at_fault() {
    for (args, message) in [
        (&["-passes=default,-escape"][..], "nothing breaks after all"),
        (&["--", "false"], "fails with no rewrites at all"),
        (&["--", "no-such-command"], "cannot run no-such-command"),
    ] {
        let output = bisect(args);
        assert_eq!(output.status.code(), Some(1));
        assert!(text(&output.stderr).contains(message), "{}", text(&output.stderr));
    }
}
