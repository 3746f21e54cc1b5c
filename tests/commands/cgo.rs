//! Programs with C in them. The cases in `tests/cgo` have the form of those in `tests/like_go`.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::{folder_of, has, output_of, phiscope, text};
use crate::like_go::check_all;

const WITH_C: &[(&str, &str)] = &[("CGO_ENABLED", "1"), ("CC", "gcc"), ("CXX", "g++")];
const MODULE: (&str, &str) = ("go.mod", "module m\ngo 1.25\n");

fn has_tools() -> bool {
    ["go", "gcc", "g++", "pkg-config", "readelf", "eu-elflint"].into_iter().all(has)
}

fn tool(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = phiscope();
    command.current_dir(folder).envs(WITH_C.iter().copied()).args(arguments);
    command
}

/// A program that prints `C.f()`.
fn calling_f(preamble: &str) -> String {
    format!(
        "package main\n\n/*\n{preamble}\n*/\nimport \"C\"\n\nfunc main() {{ println(C.f()) }}\n"
    )
}

fn failure_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{command:?}: {}", text(&output.stderr));
    text(&output.stderr)
}

#[test]
fn phiscope_prints_the_expected() {
    if has_tools() {
        check_all(env!("CARGO_BIN_EXE_phiscope"), "tests/cgo", WITH_C);
    }
}

#[test]
fn go_prints_the_expected_too() {
    if has_tools() {
        check_all("go", "tests/cgo", WITH_C);
    }
}

#[test]
fn errors_name_what_is_wrong_and_who_wanted_it() {
    if !has_tools() {
        return;
    }
    let f = "static int f(void) { return 1; }";
    for (preamble, c_file, expected) in [
        ("int f(void);", "", "undefined C symbol f, which main.go of package m wants"),
        (
            "int f(void);",
            "int g(void); int f(void) { return g(); }",
            "g, which f in c.c of package m",
        ),
        (
            "int f(void) { return 1; }",
            "int f(void) { return 2; }",
            "f is defined twice: in main.go",
        ),
        (&format!("#cgo LDFLAGS: -lnone\n{f}"), "", "library -lnone, which package m wants"),
        (
            &format!("#cgo LDFLAGS: -Wl,--wrap=f\n{f}"),
            "",
            "does not support --wrap=f, which package m",
        ),
        (&format!("#cgo LDFLAGS: ./c.a\n{f}"), "", "c.a: it is damaged"),
        (
            &format!("#cgo CFLAGS: -fplugin=./x.so\n{f}"),
            "",
            "invalid flag in #cgo CFLAGS: -fplugin",
        ),
        (&format!("#cgo CFLAGS: -include @x\n{f}"), "", "invalid flag in #cgo CFLAGS: -include"),
        (&format!("#cgo LDFLAGS: -Wl,--push-state,-T\n{f}"), "", "invalid flag in #cgo LDFLAGS"),
        (&format!("#cgo pkg-config: -x\n{f}"), "", "invalid pkg-config package name: -x"),
        (&format!("#cgo CFLAGS: -DA=;\n{f}"), "", "main.go:4:1: malformed #cgo argument"),
        (&format!("#cgo FLAGS: -O\n{f}"), "", "invalid #cgo verb"),
        ("", "", "main.go:8:23: could not determine"),
        (f, "int broken(", "c.c:1"),
    ] {
        let main = calling_f(preamble);
        let files = [MODULE, ("main.go", &main), ("c.c", c_file), ("c.a", "!<arch>\ncut off")];
        let complaint = failure_of(&mut tool(folder_of(&files).path(), &["build"]));
        assert!(complaint.contains(expected), "{preamble}:\n{complaint}");
    }
}

#[test]
fn the_user_can_allow_a_flag_and_forbid_one() {
    if !has_tools() {
        return;
    }
    let main = calling_f("#cgo CFLAGS: -fwrapv -Wall\nstatic int f(void) { return 1; }");
    let folder = folder_of(&[MODULE, ("main.go", &main)]);
    let mut check = tool(folder.path(), &["check"]);
    assert!(failure_of(&mut check).contains("-fwrapv"));
    output_of(check.env("CGO_CFLAGS_ALLOW", "-fwrap."));
    assert!(failure_of(check.env("CGO_CFLAGS_DISALLOW", "-W.*")).contains("-Wall"));
    assert!(failure_of(check.env("CGO_ENABLED", "0")).contains("needs cgo, but CGO_ENABLED is 0"));
}

#[test]
fn c_is_compiled_again_only_when_a_file_that_it_reads_has_changed() {
    if !has_tools() {
        return;
    }
    let main =
        calling_f("#include \"inner dir/h.h\"\nint g(void);\nstatic int f(void) { return g(); }")
            .replace("C.f()", "C.f(), C.N");
    let folder = folder_of(&[
        MODULE,
        ("main.go", &main),
        ("c.c", "#include \"inner dir/h.h\"\n#warning compiled\nint g(void) { return N; }\n"),
        ("inner dir/h.h", "#define N 1\n"),
    ]);
    let run = || text(&tool(folder.path(), &["run", "."]).output().unwrap().stderr);
    let was_compiled_and_prints =
        |run: String| (run.contains("compiled"), run.lines().last().unwrap().to_owned());
    assert_eq!(was_compiled_and_prints(run()), (true, "1 1".into()));
    fs::write(folder.path().join("main.go"), main.replace("C.N", "-C.N")).unwrap();
    assert_eq!(was_compiled_and_prints(run()), (false, "1 -1".into()));
    fs::write(folder.path().join("inner dir/h.h"), "#define N 2\n").unwrap();
    assert_eq!(was_compiled_and_prints(run()), (true, "2 -2".into()));
}

#[test]
fn only_a_program_with_c_of_its_own_is_dynamic() {
    if !has_tools() {
        return;
    }
    let plain = "package main\nimport (_ \"net\"; _ \"os/user\"; \"runtime/cgo\")\nfunc main() { cgo.NewHandle(1) }\n";
    let with_c = calling_f("#include <stdlib.h>\nstatic int f(void) { return rand(); }");
    for (main, is_dynamic) in [(plain, false), (&with_c, true)] {
        let folder = folder_of(&[MODULE, ("main.go", main)]);
        let builds = ["a", "b"].map(|name| {
            output_of(tool(folder.path(), &["build", "-o", name]).env("PHISCOPE_CACHE", "off"));
            fs::read(folder.path().join(name)).unwrap()
        });
        assert!(builds[0] == builds[1], "the same input gave other bytes");
        let program = folder.path().join("a");
        let segments = output_of(Command::new("readelf").arg("-l").arg(&program));
        assert_eq!(segments.contains("INTERP"), is_dynamic);
        output_of(Command::new("eu-elflint").arg(&program));
    }
}

#[test]
fn reports_show_the_users_own_text_and_run_no_c() {
    if !has_tools() {
        return;
    }
    let library = "package m\n\n// #include <stdio.h>\n\
        // __attribute__((constructor)) static void mark(void) { fopen(\"ran\", \"w\"); }\n\
        // static int f(int n) { return n; }\nimport \"C\"\n\n\
        func Pick(s []int) int { return s[C.f(1)] }\n";
    let test = "package m\nimport \"testing\"\nvar sink int\n\
        func BenchmarkPick(b *testing.B) { for b.Loop() { sink = Pick([]int{1, 2}) } }\n";
    let folder = folder_of(&[MODULE, ("m.go", library), ("m_test.go", test)]);
    output_of(&mut tool(folder.path(), &["check"]));
    assert!(output_of(&mut tool(folder.path(), &["why", "."])).contains("sound"));
    output_of(&mut tool(folder.path(), &["explore", "-o", "pages", "-func", "Pick", "."]));
    assert!(
        output_of(&mut tool(folder.path(), &["build", "-S", "-func", "Pick"]))
            .contains("s[C.f(1)]")
    );
    assert!(!folder.path().join("ran").exists());

    fs::write(folder.path().join("m.go"), library.replace("C.f(1)", "C.f(\"\")")).unwrap();
    assert!(failure_of(&mut tool(folder.path(), &["check"])).contains("m.go:8:39: cannot use"));
}

#[test]
fn the_tour_links_one_program_both_ways_or_says_what_that_takes() {
    let site = tempfile::tempdir().unwrap();
    let page = |name| fs::read_to_string(site.path().join("phiscope-tour").join(name));
    let mut tour = tool(site.path(), &["tour", "-no-open"]);
    output_of(tour.env("CC", "no-such-compiler"));
    assert!(page("linking.html").unwrap().contains("It was not built here"));
    assert!(page("dynamic.html").is_err());
    if has_tools() {
        output_of(tour.env("CC", "gcc").env("CGO_ENABLED", "0"));
        assert!(page("linking.html").unwrap().contains("libm.so.6"));
        assert!(page("static.html").unwrap().contains("A static executable"));
        assert!(page("dynamic.html").unwrap().contains("One call of <code>hypot"));
    }
}
