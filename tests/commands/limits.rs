//! The limits of `docs/limits.md`: past each, a short error with a position, in little memory.

use std::process::{Command, Output};

use crate::common::{folder_of, text};

const MILLION: usize = 1_000_000;

/// Runs with at most 2 GB of address space. The cap on processor time only turns a hang into a failure.
fn run_capped(file: &str, source: &str, command: &str) -> Output {
    let folder = folder_of(&[(file, source)]);
    let script = format!("ulimit -v 2097152; ulimit -t 120; exec \"$0\" {command} {file}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_phiscope")]);
    shell.current_dir(&folder).output().unwrap()
}

fn run_go(declarations: &str, body: &str) -> Output {
    let source = format!("package main\n{declarations}\nfunc main() {{\n{body}\n}}\n");
    run_capped("a.go", &source, "run")
}

#[track_caller]
fn assert_refused(output: Output, message: &str) {
    let stderr = text(&output.stderr);
    let start: String = stderr.chars().take(600).collect();
    assert_eq!(output.status.code(), Some(1), "{start}");
    let place: Vec<&str> = stderr.splitn(4, ':').collect();
    assert!(
        place.len() == 4 && place[1..3].iter().all(|number| number.parse::<u32>().is_ok()),
        "{start}"
    );
    assert!(stderr.contains(message) && stderr.len() < 3000, "{} bytes: {start}", stderr.len());
}

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + middle + &close.repeat(depth)
}

/// `depth` declarations, each made from its number and the one before.
fn ladder(depth: usize, rung: impl Fn(usize, usize) -> String) -> String {
    (1..=depth).map(|n| rung(n, n - 1) + "\n").collect()
}

/// Statements that nest `depth` times in each way that Go allows, and then print 1.
fn nestings(depth: usize) -> Vec<String> {
    let printed = |open, close| format!("x := 1; print({})", nested(open, "x", close, depth));
    let typed =
        |open, close| format!("var x {}; _ = x; print(1)", nested(open, "int", close, depth));
    vec![
        printed("(", ")"),
        printed("+ ", ""),
        printed("int(", ")"),
        printed("x * (", ")"),
        nested("{", "print(1)", "}", depth),
        format!("x := 1\n{}", nested("if x > 0 {\n", "print(1)", "}", depth)),
        nested("func() {", "print(1)", "}()", depth),
        typed("*", ""),
        typed("[]", ""),
        typed("[1]", ""),
        typed("func() ", ""),
        typed("struct{ a ", "}"),
    ]
}

#[test]
fn a_million_levels_of_nesting_are_refused() {
    for body in nestings(MILLION) {
        assert_refused(run_go("", &body), "nested more than 10000 levels deep");
    }
    let pointer = format!("type t = {}int\n", "*".repeat(MILLION));
    assert_refused(run_capped("a.ssa", &pointer, "opt"), "deep");
}

#[test]
fn nesting_within_the_limit_compiles() {
    for body in nestings(3000) {
        let output = run_go("", &body);
        assert_eq!(text(&output.stderr), "1", "{}: {}", &body[..30], output.status);
    }
}

#[test]
fn a_million_links_in_a_chain_are_refused() {
    for (start, link, end) in
        [("_ = x", "+x", ""), ("_ = x", ".a", ""), ("", "if x {} else ", "{}")]
    {
        let body = format!("{start}{}{end}", link.repeat(MILLION));
        assert_refused(run_go("", &body), "chain of more than 100000");
    }
}

#[test]
fn huge_constants_are_refused() {
    assert_refused(run_go("const c = 1 << 4000000000", ""), "invalid shift count");
    assert_refused(run_go("const c = 1 << 600", ""), "overflow");
    assert_refused(run_go(&format!("const c = {}", "9".repeat(MILLION)), ""), "long");
    assert_refused(run_go("const c = 1e4000000000", ""), "a.go:2:11");
    let squares = ladder(99, |n, last| format!("const c{n} = c{last} * c{last}"));
    assert_refused(run_go(&format!("const c0 = 3\n{squares}"), ""), "overflow");
    assert_refused(run_go(&format!("const c0 = 3.5\n{squares}"), ""), "a.go:");
    let doubles = ladder(99, |n, last| format!("const c{n} = c{last} + c{last}"));
    assert_refused(run_go(&format!("const c0 = \"ab\"\n{doubles}"), ""), "overflow");
}

#[test]
fn huge_types_are_refused() {
    assert_refused(run_go("var a [1 << 40][1 << 40]int", "print(len(a))"), "large");
    assert_refused(run_go("var a [1 << 40]byte", "a[5]++"), "large");
    let pairs = ladder(99, |n, last| format!("type t{n} struct{{ a, b t{last} }}"));
    assert_refused(run_go(&format!("type t0 int\n{pairs}"), "print(new(t99))"), "large");
}

#[test]
fn endless_instantiation_is_refused() {
    assert_refused(run_go("func f[T any]() { f[*T]() }", "f[int]()"), "instantiation cycle");
    assert_refused(run_go("type t[T any] struct{ next *t[[]T] }", ""), "instantiation cycle");
    let forks =
        ladder(60, |n, last| format!("func f{n}[T any]() {{ f{last}[*T](); f{last}[[]T]() }}"));
    assert_refused(run_go(&format!("func f0[T any]() {{}}\n{forks}"), "f60[int]()"), "instances");
    let forks = ladder(60, |n, last| {
        format!("type t{n}[T any] struct{{ a *t{last}[*T]; b *t{last}[[]T] }}")
    });
    assert_refused(
        run_go(&format!("type t0[T any] int\n{forks}"), "print(new(t60[int]))"),
        "instances",
    );
}

#[test]
fn types_that_double_at_each_step_compile() {
    let compare = "var a, b t60; var x, y any = a, b; print(x == y, a == b)";
    let aliases = ladder(60, |n, last| format!("type t{n} = struct{{ a, b *t{last} }}"));
    let empties = ladder(60, |n, last| format!("type t{n} struct{{ a, b t{last} }}"));
    for types in [format!("type t0 int\n{aliases}"), format!("type t0 struct{{}}\n{empties}")] {
        assert_eq!(text(&run_go(&types, compare).stderr), "truetrue");
    }
}

#[test]
fn a_sparse_literal_stays_out_of_the_executable() {
    let source = "package main\nvar a = []int{1 << 33: 1}\nfunc main() { print(len(a)) }\n";
    assert!(run_capped("a.go", source, "build").status.success());
    let output = run_go(
        "var a, b = [...]int32{9e6: 7, 2: 1}, []int32{9e6: 8}",
        "print(a[9e6], a[2], b[9e6])",
    );
    assert_eq!(text(&output.stderr), "718");
}
