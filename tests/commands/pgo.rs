//! A CPU profile guides inlining and devirtualization.

use std::fs;
use std::path::Path;

use crate::common::{folder_of, output_of, phiscope, text};
use crate::hot::{message, number};

/// The calls in `work` are of a large function, and of a method that seven types have.
fn source() -> String {
    let ty = |n| format!("type t{n} int\nfunc (t t{n}) m() int {{ return int(t) + {n} }}\n");
    let steps = "x = x*x ^ x>>3\n".repeat(40);
    format!(
        "package main\nfunc work(v i, x int) int {{\nx = large(x)\nx += v.m()\nreturn large(x) + v.m()\n}}\n\
         func large(x int) int {{\n{steps}return x\n}}\ntype i interface{{ m() int }}\n{}\
         var all = []i{{t0(0), t1(1), t2(2), t3(3), t4(4), t5(5), t6(6)}}\nvar run = work\n\
         func main() {{\nfor x, v := range all {{ if run(v, x) == 1 {{ panic(x) }} }}\n}}\n",
        String::from_iter((0..7).map(ty))
    )
}

/// Taken when `work` began on line 50. Its first two calls are hot.
fn profile() -> Vec<u8> {
    let strings = ["", "cpu", "main.work", "main.large", "main.t4.m"];
    let mut parts = vec![message(1, &[number(1, 1)])];
    parts.extend(strings.map(|it| message(6, &[it.into()])));
    parts.extend([2, 3, 4].map(|id| message(5, &[number(1, id), number(2, id), number(5, 50)])));
    for (id, function, line) in [(1, 2, 51), (2, 2, 52), (3, 3, 50), (4, 4, 50)] {
        parts.push(message(
            4,
            &[number(1, id), message(4, &[number(1, function), number(2, line)])],
        ));
    }
    for (callee, caller) in [(3, 1), (4, 2)] {
        parts.push(message(2, &[number(1, callee), number(1, caller), number(2, 100)]));
    }
    parts.concat()
}

/// The lines of `work` on which a call is inlined.
fn inlined(folder: &Path, flags: &[&str]) -> Vec<String> {
    let mut command = phiscope();
    let output = command.current_dir(folder).args(["run", "-m", "-func=work"]).args(flags);
    let output = output.arg("main.go").output().unwrap();
    let said = text(&output.stdout) + &text(&output.stderr);
    assert!(output.status.success(), "{said}");
    let lines = said.lines().filter(|line| line.contains(": inlined "));
    let mut lines: Vec<String> = lines.map(|line| line.split(':').nth(1).unwrap().into()).collect();
    lines.dedup();
    lines
}

#[test]
fn hot_calls_are_inlined_and_others_are_not() {
    let folder = folder_of(&[("main.go", &source())]);
    fs::write(folder.path().join("cpu.pprof"), profile()).unwrap();
    assert_eq!(inlined(folder.path(), &[]), [""; 0]);
    assert_eq!(inlined(folder.path(), &["-pgo=cpu.pprof"]), ["3", "4"]);
    fs::rename(folder.path().join("cpu.pprof"), folder.path().join("default.pgo")).unwrap();
    assert_eq!(inlined(folder.path(), &[]), ["3", "4"]);
    assert_eq!(inlined(folder.path(), &["-pgo=off"]), [""; 0]);
}

#[test]
fn an_empty_file_is_no_profile_and_any_other_must_be_one() {
    let folder = folder_of(&[("main.go", &source()), ("default.pgo", ""), ("bad", "junk")]);
    output_of(phiscope().current_dir(&folder).args(["run", "main.go"]));
    for name in ["bad", "missing"] {
        let output =
            phiscope().current_dir(&folder).args(["run", "-pgo", name, "main.go"]).output();
        let output = output.unwrap();
        assert!(!output.status.success() && text(&output.stderr).contains(name), "{output:?}");
    }
}
