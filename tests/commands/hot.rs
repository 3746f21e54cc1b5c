//! `phiscope hot`, on tests/hot and a profile that is made up for it.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::common::{folder_of, has, output_of, phiscope, root, text};

pub fn number(field: u8, mut value: usize) -> Vec<u8> {
    let mut bytes = vec![field << 3];
    while value >= 128 {
        bytes.push(value as u8 | 128);
        value >>= 7;
    }
    [bytes, vec![value as u8]].concat()
}

pub fn message(field: u8, parts: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = [number(field, parts.concat().len()), parts.concat()].concat();
    bytes[0] |= 2;
    bytes
}

/// A profile from another machine, in which each line with a "hot" comment weighs its number.
fn profile(source: &str) -> Vec<u8> {
    let strings = [
        "",
        "cpu",
        "/elsewhere/hot.go",
        "example.com/hot.F",
        "example.com/hot.double",
        "runtime.mallocgc",
    ];
    let double = source.lines().position(|it| it.starts_with("func double")).unwrap() + 1;
    let mut parts = vec![message(1, &[number(1, 1)])];
    parts.extend(strings.map(|it| message(6, &[it.into()])));
    for (name, file, start) in [(3, 2, 0), (4, 2, double), (5, 0, 0)] {
        parts.push(message(
            5,
            &[number(1, name), number(2, name), number(4, file), number(5, start)],
        ));
    }
    let location = |id, function, line| {
        message(4, &[number(1, id), message(4, &[number(1, function), number(2, line)])])
    };
    parts.extend([location(1000, 5, 0), location(1001, 4, double)]);
    for (line, kind) in comments(source) {
        let callee =
            [("escape", 1000), ("call", 1001)].into_iter().find(|it| kind.starts_with(it.0));
        let stack = callee.map(|it| it.1).into_iter().chain([line]).map(|id| number(1, id));
        parts.extend([
            location(line, 3, line),
            message(2, &[stack.flatten().collect(), number(2, line)]),
        ]);
    }
    parts.concat()
}

fn comments(source: &str) -> Vec<(usize, &str)> {
    source
        .lines()
        .enumerate()
        .filter_map(|(at, line)| Some((at + 1, line.split_once("// hot ")?.1)))
        .collect()
}

fn module() -> (tempfile::TempDir, String) {
    let source = std::fs::read_to_string(root().join("tests/hot/hot.go")).unwrap();
    let folder =
        folder_of(&[("go.mod", "module example.com/hot\n\ngo 1.24\n"), ("hot.go", &source)]);
    std::fs::write(folder.path().join("cpu.pprof"), profile(&source)).unwrap();
    (folder, source)
}

fn hot(folder: &Path, args: &[&str]) -> String {
    output_of(phiscope().current_dir(folder).arg("hot").args(args))
}

#[test]
fn what_go_leaves_is_listed_by_its_share_with_reasons_and_fixes() {
    if !has("go") {
        return;
    }
    let (folder, source) = module();
    let printed = hot(folder.path(), &["-profile=cpu.pprof", "-json"]);
    let rows: Vec<Value> = printed.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let told = |row: &Value| {
        let fixed = if row["fix"].is_null() { "" } else { " fixed" };
        format!("{} {}{fixed}", row["line"], row["kind"].as_str().unwrap())
    };
    let wanted = comments(&source).into_iter().rev().filter(|it| it.1 != "nothing");
    assert_eq!(
        rows.iter().map(told).collect::<Vec<_>>(),
        wanted.map(|(line, kind)| format!("{line} {kind}")).collect::<Vec<_>>()
    );
    let total: usize = comments(&source).iter().map(|it| it.0).sum();
    assert!(rows.iter().all(|row| (row["share"].as_f64().unwrap() * total as f64).round()
        == row["line"].as_f64().unwrap()));
    for reason in
        ["nothing shows that `i >= 0`", "`&copied` takes its address", "marked go:noinline"]
    {
        assert!(printed.contains(reason), "{reason} is not in {printed}");
    }
}

#[test]
fn the_patch_applies_and_is_formatted() {
    if has("go") && has("git") {
        let (folder, _) = module();
        std::fs::write(
            folder.path().join("patch"),
            hot(folder.path(), &["-profile=cpu.pprof", "-diff"]),
        )
        .unwrap();
        output_of(Command::new("git").args(["apply", "patch"]).current_dir(folder.path()));
        assert_eq!(output_of(Command::new("gofmt").arg("-l").arg(folder.path())), "");
        let fixed = std::fs::read_to_string(folder.path().join("hot.go")).unwrap();
        for line in ["for ; uint(i) < uint(len(s)); i++ {", "\t_ = p[2]\n", "\t\tnext := next\n"] {
            assert!(fixed.contains(line), "{line} is not in {fixed}");
        }
    }
}

#[test]
fn a_benchmark_gives_the_profile_and_times_the_fixes() {
    if !has("go") {
        return;
    }
    let (folder, _) = module();
    let benchmark = "package hot\n\nimport \"testing\"\n\nvar to = make([]int, 1<<16)\n\n\
        func BenchmarkAdd(b *testing.B) {\n\tfor b.Loop() {\n\t\tAdd(to, to[1:])\n\t}\n}\n";
    std::fs::write(folder.path().join("hot_test.go"), benchmark).unwrap();
    assert!(hot(folder.path(), &["-bench=Add", "-benchtime=8000x"]).contains("to[i] += from[i]"));
    let measured =
        hot(folder.path(), &["-profile=cpu.pprof", "-bench=Add", "-benchtime=1x", "-measure"]);
    assert!(measured.contains("BenchmarkAdd: ") && measured.contains(" ns as fixed"), "{measured}");
}

#[test]
fn what_is_no_profile_is_refused() {
    if !has("go") {
        return;
    }
    let (folder, source) = module();
    let whole = profile(&source);
    for bytes in [&b""[..], b"package hot", b"\x1f\x8bjunk", &whole[..whole.len() - 1]] {
        std::fs::write(folder.path().join("bad"), bytes).unwrap();
        let output =
            phiscope().current_dir(folder.path()).args(["hot", "-profile=bad"]).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(text(&output.stderr).contains("bad"), "{output:?}");
    }
}

#[test]
fn the_explorer_ranks_functions_by_a_profile_and_knows_the_share_of_each_line() {
    let (folder, _) = module();
    let args = ["explore", "-no-go", "-profile=cpu.pprof", "-o=pages"];
    output_of(phiscope().current_dir(folder.path()).args(args));
    let page =
        |name: &str| std::fs::read_to_string(folder.path().join("pages").join(name)).unwrap();
    let index = page("index.html");
    let places = ["double", "Distinct", "Sum", "Skip"]
        .map(|it| index.find(&format!("data-name=\"{it}\"")).unwrap());
    assert!(places.is_sorted(), "{index}");
    assert!(page("Skip/data.js").contains("heat"));
}
