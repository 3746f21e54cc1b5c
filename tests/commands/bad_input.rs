//! Files as people save them, and outputs that cannot be written.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use crate::common::{folder_of, output_of, phiscope, text};

const PROGRAM: &str = "//go:build linux

package main

import \"fmt\"

//go:noinline
func greeting() string {
	return `one
two` // a raw string loses its carriage returns
}

func main() {
	fmt.Printf(\"%q\\n\", greeting())
}
";

fn run_in(folder: impl AsRef<Path>, args: &[&str]) -> Output {
    phiscope().current_dir(folder).args(args).output().unwrap()
}

/// Runs phiscope from a shell script, in which it is `$0`.
fn shell(folder: impl AsRef<Path>, script: &str) -> Output {
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_phiscope")]);
    command.current_dir(folder).output().unwrap()
}

#[track_caller]
fn assert_refused(output: &Output, message: &str) {
    let stderr = text(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{stderr}");
    assert!(stderr.contains(message), "expected {message:?} in:\n{stderr}");
}

#[test]
fn line_endings_marks_and_paths_change_nothing() {
    let crlf = PROGRAM.replace('\n', "\r\n");
    for (path, source) in [
        ("crlf.go", crlf.as_str()),
        ("bom.go", &format!("\u{feff}{crlf}")),
        ("unterminated.go", PROGRAM.trim_end()),
        ("my programs/first try.go", PROGRAM),
        ("Программы/привет.go", PROGRAM),
    ] {
        let folder = folder_of(&[(path, source)]);
        let printed = output_of(phiscope().current_dir(&folder).args(["run", path]));
        assert_eq!(printed, "\"one\\ntwo\"\n", "{path}");

        fs::write(folder.path().join(path), source.replace("greeting())", "greting())")).unwrap();
        let output = run_in(&folder, &["check", path]);
        assert_refused(&output, &format!("{path}:14:21: undefined: greting"));
        assert!(!output.stderr.contains(&b'\r') && !text(&output.stderr).contains('\u{fffd}'));
    }
}

#[test]
fn a_file_that_is_not_go_text_is_named_for_what_it_is() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let folder = folder_of(&[]);
    for (bytes, message) in [
        (utf16(&format!("\u{feff}{PROGRAM}")), "main.go:1:1: this file is UTF-16"),
        (utf16(PROGRAM), "main.go:1:1: this file is UTF-16"),
        (b"\x7fELF\x02\x01\x01\0\0\xff\x1b[2J".repeat(9999), "is this a binary file?"),
        (b"package main\n// caf\xe9\n".to_vec(), "main.go:2:7: invalid UTF-8"),
        (b"package main\rfunc main() {}\r".to_vec(), "save the file with LF or CRLF"),
        (Vec::new(), "main.go:1:1: this file is empty"),
    ] {
        fs::write(folder.path().join("main.go"), bytes).unwrap();
        for command in ["run", "build", "check"] {
            let output = run_in(&folder, &[command, "main.go"]);
            assert_refused(&output, message);
            assert!(output.stderr.len() < 1000 && !output.stderr.contains(&0x1b));
        }
    }
}

#[test]
fn a_missing_or_misnamed_file_is_named() {
    let folder = folder_of(&[("MAIN.GO", PROGRAM), ("empty.ssa", "")]);
    assert_refused(&run_in(&folder, &["run", "./MAIN.GO"]), "must be .go files: ./MAIN.GO");
    assert_refused(&run_in(&folder, &["opt", "empty.ssa"]), "empty.ssa defines no functions");
    for args in [["run", "absent.go"], ["check", "absent.go"], ["opt", "absent.ssa"]] {
        assert_refused(&run_in(&folder, &args), &format!("{}: No such file", args[1]));
    }
}

#[test]
fn an_output_that_cannot_be_written_names_the_cause() {
    let folder = folder_of(&[("main.go", PROGRAM)]);
    let build = |path| run_in(&folder, &["build", "main.go", "-o", path]);
    assert_refused(&build("main.go/inside"), "cannot write main.go/inside: Not a directory");
    assert_refused(&build("/dev/full"), "cannot write /dev/full: No space left on device");
    assert_refused(&shell(&folder, "$0 build -S main.go >/dev/full"), "No space left on device");
}

#[test]
fn a_source_file_is_never_overwritten() {
    let folder = folder_of(&[("main.go", PROGRAM), ("notes.txt", "mine"), ("empty.go", "")]);
    std::os::unix::fs::symlink("main.go", folder.path().join("link")).unwrap();
    for path in ["main.go", "./main.go", "link", "notes.txt"] {
        let before = fs::read(folder.path().join(path)).unwrap();
        for emit in [&[][..], &["-emit=obj"]] {
            let output = run_in(&folder, &[&["build", "main.go", "-o", path], emit].concat());
            assert_refused(&output, "will not overwrite");
        }
        assert_eq!(fs::read(folder.path().join(path)).unwrap(), before);
    }
}

/// A limit on the size of files stops the build in mid-write: by a signal, or else by an error.
#[test]
fn an_interrupted_build_leaves_the_old_output_whole() {
    let folder = folder_of(&[("main.go", PROGRAM)]);
    assert!(run_in(&folder, &["build", "-passes=none", "main.go"]).status.success());
    let old = fs::read(folder.path().join("main")).unwrap();

    let failed = shell(&folder, "trap '' XFSZ; ulimit -f 16; exec $0 build main.go");
    assert_refused(&failed, "cannot write main: File too large");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2, "a partial file is left");
    let killed = shell(&folder, "ulimit -c 0; ulimit -f 16; exec $0 build main.go");
    assert_eq!(killed.status.code(), None);
    assert!(fs::read(folder.path().join("main")).unwrap() == old);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = folder_of(&[("main.go", PROGRAM)]);
    for line in ["build -S main.go", "build -emit=ssa main.go", "run main.go", "passes", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = phiscope();
        command.current_dir(&folder).args(line.split(' ')).stdout(writer).stderr(Stdio::piped());
        let (mut child, mut stderr) = (command.spawn().unwrap(), String::new());
        child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        child.wait().unwrap();
        assert_eq!(stderr, "", "{line}");
    }
}
