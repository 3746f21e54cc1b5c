//! `phiscope test`. Each `tests/testing/expected/NAME.out` holds arguments on its first line, and
//! then what `go test` prints for them, with the measurements blanked.

use std::fs;
use std::process::{Command, Output};

use rayon::prelude::*;
use regex_lite::Regex;

use crate::common::{files, folder_of, has, output_of, phiscope, root, text};

#[test]
fn it_prints_the_expected_with_no_go_installed() {
    check_all(|| {
        let mut command = phiscope();
        command.env_clear().arg("test");
        command
    });
}

#[test]
fn it_prints_the_expected_with_the_package_testing_of_go() {
    if has("go") {
        check_all(|| {
            let mut command = phiscope();
            command.args(["test", "-cpu=1"]);
            command
        });
    }
}

#[test]
fn go_prints_the_expected_too() {
    if has("go") {
        check_all(|| {
            let mut command = Command::new("go");
            command.args(["test", "-count=1", "-cpu=1", "-vet=off"]);
            command
        });
    }
}

fn check_all(tool: fn() -> Command) {
    files("tests/testing/expected", "out").par_iter().for_each(|path| {
        let case = fs::read_to_string(path).unwrap();
        let (arguments, expected) = case.split_once('\n').unwrap();
        let mut command = tool();
        command.current_dir(root().join("tests/testing")).args(arguments.split(' '));
        let Output { status, stdout, stderr } = command.output().unwrap();
        assert_eq!(blanked(&stdout), expected, "{arguments}\n{}", text(&stderr));
        assert_eq!(status.code(), Some(expected.ends_with("FAIL\n").into()), "{arguments}");
    });
}

fn blanked(output: &[u8]) -> String {
    let blanks = [(r"\d+\.\d+s", "0.0s"), (r" *[\d.]+ (ns/op|MB/s)", " 0 $1"), ("cpu: .*", "cpu:")];
    blanks.iter().fold(text(output), |text, (pattern, blank)| {
        Regex::new(pattern).unwrap().replace_all(&text, *blank).into_owned()
    })
}

/// Both streams of a failing run of one test, in the current directory.
fn failure_of(imports: &str, body: &str, flags: &[&str]) -> String {
    let source = format!(
        "package p\nimport (\"testing\"; {imports})\nfunc TestIt(t *testing.T) {{ {body} }}\n"
    );
    let folder = folder_of(&[("go.mod", "module p\n"), ("p_test.go", &source)]);
    let output = phiscope().current_dir(&folder).arg("test").args(flags).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    text(&output.stderr) + &blanked(&output.stdout)
}

#[test]
fn a_test_that_ends_badly_fails() {
    let panicked = failure_of("", "t.Log(\"so far\"); panic(\"boom\")", &[]);
    assert!(panicked.starts_with("--- FAIL: TestIt (0.0s)\n    p_test.go:3: so far\npanic: boom"));
    assert!(panicked.ends_with("exit status 2\nFAIL\tp\t0.0s\n"), "{panicked}");
    assert!(failure_of("\"os\"", "os.Exit(0)", &[]).contains("unexpected call to os.Exit(0)"));
    assert!(failure_of("", "select {}", &["-timeout=10ms"]).contains("test timed out after 10ms"));
    let spinning = failure_of("", "for {}", &["-timeout=10ms"]);
    assert!(spinning.contains("ran too long") || spinning.contains("timed out"), "{spinning}");
}

#[test]
fn a_test_that_does_not_compile_fails() {
    let output = failure_of("", "missing()", &[]);
    assert!(output.starts_with("p_test.go:3:29: undefined: missing"), "{output}");
    assert!(output.ends_with("FAIL\tp [build failed]\n"), "{output}");
}

#[test]
fn tests_get_their_own_flags() {
    if has("go") {
        let source = "package p\nimport (\"flag\"; \"testing\")\n\
                      var size = flag.Int(\"size\", 1, \"\")\n\
                      func TestIt(t *testing.T) { t.Log(\"size\", *size) }\n";
        let folder = folder_of(&[("p_test.go", source)]);
        let output =
            output_of(phiscope().current_dir(&folder).args(["test", "-v", "-args", "-size=7"]));
        assert!(output.contains("size 7"), "{output}");
    }
}

#[test]
fn a_main_package_of_tests_needs_no_main_function() {
    let test = "package main\nimport \"testing\"\nfunc TestOne(t *testing.T) {}\n";
    let folder = folder_of(&[("go.mod", "module m\ngo 1.25\n"), ("a_test.go", test)]);
    assert!(output_of(phiscope().arg("test").current_dir(&folder)).starts_with("PASS\nok"));
}
