//! `phiscope why`, on the benchmarks in tests/why.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::common::{files, has, output_of, phiscope, root, text};

fn why(folder: &Path, args: &[&str]) -> Output {
    phiscope().current_dir(folder).arg("why").args(args).output().unwrap()
}

fn findings(folder: &Path, args: &[&str]) -> Vec<Value> {
    let output = why(folder, &[args, &["-json"]].concat());
    assert!(matches!(output.status.code(), Some(0 | 3)), "{}", text(&output.stderr));
    text(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Compares one field of each finding with one word of the "want" comment on its line.
fn compare_with_comments(args: &[&str], field: &str, word: usize) {
    let mut wrong = Vec::new();
    for path in files("tests/why", "go") {
        let (source, name) = (std::fs::read_to_string(&path).unwrap(), path.to_str().unwrap());
        if source.contains("\"strconv\"") && !has("go") {
            continue;
        }
        let found = findings(path.parent().unwrap(), &[args, &[name]].concat());
        assert_eq!(found.len(), source.matches("// want ").count(), "{name}");
        for finding in found {
            let line = source.lines().nth(finding["line"].as_u64().unwrap() as usize - 1).unwrap();
            let want =
                line.split_once("// want ").and_then(|(_, want)| want.splitn(2, ' ').nth(word));
            // Without Go, a finding that only Go has points at the benchmark, not at the call.
            let want = want.or((field == "verdict").then_some("sound"));
            let is_blamed =
                finding["lines"].as_array().unwrap().is_empty() == finding["restored_by"].is_null();
            if want != Some(finding[field].as_str().unwrap_or("null")) || !is_blamed {
                wrong.push(format!("{name}: want {want:?}, got {finding}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_benchmark_gets_its_verdict() {
    compare_with_comments(&["-no-go"], "verdict", 0);
}

#[test]
fn the_result_under_go_is_read_from_its_assembly() {
    if has("go") {
        compare_with_comments(&[], "go", 1);
    }
}

/// A module with these files.
fn module(version: &str, sources: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("why test").tempdir().unwrap();
    let manifest = format!("module example.com/m\n\ngo {version}\n");
    for (name, source) in [("go.mod", &*manifest)].iter().chain(sources) {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, source).unwrap();
    }
    folder
}

fn apply_repairs(folder: &Path, args: &[&str]) -> String {
    let output = why(folder, &[args, &["-diff"]].concat());
    assert_eq!(output.status.code(), Some(3), "{}", text(&output.stderr));
    assert!(!text(&output.stderr).contains("no repair"), "{}", text(&output.stderr));
    std::fs::write(folder.join("patch"), &output.stdout).unwrap();
    output_of(Command::new("git").args(["apply", "patch"]).current_dir(folder));
    let after = why(folder, args);
    assert_eq!(after.status.code(), Some(0), "{}{}", text(&after.stdout), text(&after.stderr));
    text(&output.stdout)
}

#[test]
fn every_finding_has_a_repair_that_applies_and_is_sound() {
    if !has("go") || !has("git") {
        return;
    }
    let is_sound =
        |path: &Path| path.ends_with("routine_test.go") || path.ends_with("atomic_test.go");
    for path in files("tests/why", "go").iter().filter(|it| !is_sound(it)) {
        let folder = module("1.24", &[("a_test.go", &std::fs::read_to_string(path).unwrap())]);
        apply_repairs(folder.path(), &[]);
        assert_eq!(output_of(Command::new("gofmt").arg("-l").arg(folder.path())), "");
        let folder = module("1.24", &[("a_test.go", &std::fs::read_to_string(path).unwrap())]);
        apply_repairs(folder.path(), &["-compiler=phiscope"]);
    }
}

/// Compares the faults of a file's benchmarks with its "fault" comments.
fn compare_faults(name: &str, args: &[&str]) {
    let folder = root().join("tests/why/faults");
    let source = std::fs::read_to_string(folder.join(name)).unwrap();
    let comment = |(index, line): (usize, &str)| {
        Some(format!("{} {}", index + 1, line.split_once("// fault ")?.1.split(',').next()?))
    };
    let wanted: Vec<String> = source.lines().enumerate().filter_map(comment).collect();
    let found = findings(&folder, &[args, &[name]].concat());
    let details = found.iter().flat_map(|it| it["details"].as_array().unwrap());
    let faults = details.map(|it| format!("{} {}", it["line"], it["fault"].as_str().unwrap()));
    assert_eq!(faults.collect::<Vec<_>>(), wanted);
}

#[test]
fn mistakes_with_the_timer_the_count_and_the_input_show_in_the_code() {
    if has("go") {
        compare_faults("code_test.go", &[]);
    }
}

#[test]
fn a_probe_tells_a_used_up_input_from_a_warm_up() {
    compare_faults("probe_test.go", &["-passes=none", "-probe"]);
}

#[test]
fn each_plain_mistake_is_repaired() {
    if !has("go") || !has("git") {
        return;
    }
    let source = std::fs::read_to_string(root().join("tests/why/faults/code_test.go")).unwrap();
    let folder = module("1.21", &[("a_test.go", &source)]);
    std::fs::write(folder.path().join("patch"), why(folder.path(), &["-diff"]).stdout).unwrap();
    output_of(Command::new("git").args(["apply", "patch"]).current_dir(folder.path()));
    let left =
        findings(folder.path(), &["-probe"]).into_iter().filter(|it| it["faults"] != json!([]));
    assert_eq!(left.count(), source.lines().filter(|it| it.ends_with(", no repair")).count());
}

#[test]
fn only_the_chosen_compiler_fails_the_run() {
    if !has("go") {
        return;
    }
    let status = |args: &[&str], name: &str| {
        let filter = format!("-bench=^Benchmark{name}$");
        why(&root().join("tests/why"), &[args, &[&filter, "inputs_test.go"]].concat()).status.code()
    };
    assert_eq!(status(&[], "Invariant"), Some(0));
    assert_eq!(status(&["-compiler=both"], "Invariant"), Some(3));
    assert_eq!(status(&["-passes=default"], "Invariant"), Some(3));
    assert_eq!(status(&["-passes=default,-licm"], "Invariant"), Some(0));
    assert_eq!(status(&[], "ConstantInLoop"), Some(3));
    assert_eq!(status(&["-compiler=phiscope"], "ConstantInLoop"), Some(0));
}

#[test]
fn a_package_that_go_cannot_compile_is_not_checked_and_does_not_pass() {
    if has("go") {
        let refused = "package p\n\n//go:systemstack\nfunc onlyForTheRuntime() {}\n";
        let folder = module("1.24", &[("a_test.go", DROPPED), ("a.go", refused)]);
        let output = why(folder.path(), &[]);
        assert_eq!(output.status.code(), Some(1));
        assert!(text(&output.stdout).contains("BenchmarkSquare: not checked"), "{output:?}");
    }
}

#[test]
fn a_benchmark_may_call_a_test_and_have_its_loop_in_another_package() {
    if has("go") {
        let suite = DROPPED.replace("package p", "package suite");
        let own = "package p\n\nimport (\n\t\"example.com/m/suite\"\n\t\"testing\"\n)\n\n\
            func TestUnused(*testing.T) {}\n\nfunc TestUsed(*testing.T) {}\n\n\
            func BenchmarkShared(b *testing.B) {\n\tTestUsed(nil)\n\tsuite.BenchmarkSquare(b)\n}\n";
        let folder = module("1.24", &[("suite/suite.go", &suite), ("a_test.go", own)]);
        assert_eq!(findings(folder.path(), &[])[0]["go"], "gone");
    }
}

#[test]
fn an_empty_loop_is_not_blamed_on_a_result_that_took_no_work() {
    if !has("go") {
        return;
    }
    let source = r#"package m

import "testing"

type Meters uint16

func wrap(x uint16) Meters  { return Meters(x) }
func scale(x uint16) Meters { return Meters(x*x*x/7 + 3) }

type Logger interface{ Log(n int) int }
type quiet struct{}
type busy struct{}

func (quiet) Log(n int) int { return 0 }
func (busy) Log(n int) int  { return n*n*n/7 + 3 }

var input uint16
var sink Meters

func BenchmarkConversion(b *testing.B) {
	x, last := input, Meters(0)
	for i := 0; i < b.N; i++ {
		last = wrap(x)
	}
	sink = last
}

func BenchmarkConvertedWork(b *testing.B) {
	for i := 0; i < b.N; i++ {
		wrap(uint16(scale(input)))
	}
}

func BenchmarkEmptyMethod(b *testing.B) {
	var logger Logger = quiet{}
	for i := 0; i < b.N; i++ {
		logger.Log(i)
	}
}

func BenchmarkBusyMethod(b *testing.B) {
	var logger Logger = busy{}
	for i := 0; i < b.N; i++ {
		logger.Log(i)
	}
}
"#;
    let found = findings(module("1.24", &[("a_test.go", source)]).path(), &[]);
    let wanted = [
        ("kept", "keeps the work"),
        ("gone", "nothing uses its result"),
        ("gone", "no call through the interface"),
        ("gone", "nothing uses its result"),
    ];
    assert_eq!(found.len(), wanted.len());
    for (finding, (outcome, story)) in found.iter().zip(wanted) {
        assert_eq!(finding["go"], outcome, "{finding}");
        assert!(finding["go_reason"].as_str().unwrap().contains(story), "{finding}");
    }
}

#[test]
fn what_go_is_spared_changes_no_verdict() {
    if !has("go") {
        return;
    }
    let padding = "\t\tx = x*x + 1\n".repeat(60);
    let library = format!(
        "package p\n\nconst debug = false\n\n\
         func LooksLarge(x int) int {{\n\tif debug {{\n{padding}\t}}\n\treturn x * x / 7\n}}\n\n\
         func Large(x int) int {{\n{padding}\treturn x\n}}\n"
    );
    for (call, want) in [("LooksLarge(i)", "gone"), ("Large(i)", "kept")] {
        let tests = format!(
            "package p_test\n\nimport (\n\t\"example.com/m\"\n\t\"testing\"\n)\n\n\
             func BenchmarkIt(b *testing.B) {{\n\tfor i := range b.N {{\n\t\tp.{call}\n\t}}\n}}\n"
        );
        // Only the `go` command can compile a package that embeds a file.
        let embeds = "package p\n\nimport _ \"embed\"\n\n//go:embed go.mod\nvar manifest string\n";
        for extra in ["package p\n", embeds] {
            let folder =
                module("1.24", &[("a.go", &library), ("b.go", extra), ("a_test.go", &tests)]);
            assert_eq!(findings(folder.path(), &[])[0]["go"], want, "{call} {extra}");
        }
    }
}

#[test]
fn a_baseline_lets_only_new_faults_fail() {
    let folder = module("1.24", &[("a_test.go", DROPPED), ("notes.json", "{}")]);
    let status = |args: &[&str]| why(folder.path(), &[&["-no-go"], args].concat()).status.code();
    assert_eq!(status(&["-baseline=known.json"]), Some(1));
    assert_eq!(status(&["-baseline=notes.json", "-update-baseline"]), Some(1));
    assert_eq!(std::fs::read_to_string(folder.path().join("notes.json")).unwrap(), "{}");
    assert_eq!(status(&["-baseline=known.json", "-update-baseline"]), Some(0));
    assert_eq!(status(&["-baseline=known.json", "-update-baseline", "-bench=Other"]), Some(0));
    std::fs::write(folder.path().join("a_test.go"), format!("// Moved.\n{DROPPED}")).unwrap();
    assert_eq!(status(&["-baseline=known.json"]), Some(0));
    std::fs::write(folder.path().join("a_test.go"), DROPPED.replace("kSquare", "kNew")).unwrap();
    assert_eq!(status(&["-baseline=known.json"]), Some(3));
}

#[test]
fn faults_come_as_annotations_and_as_sarif() {
    let folder = module("1.24", &[("a b/a_test.go", DROPPED)]);
    let printed = |format: &str| text(&why(folder.path(), &["-no-go", format, "./..."]).stdout);
    let head =
        "::error file=a b/a_test.go,line=9,col=3,title=BenchmarkSquare%3A lost::`square` was";
    assert!(printed("-format=github").starts_with(head), "{}", printed("-format=github"));
    let sarif: Value = serde_json::from_str(&printed("-format=sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "lost");
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%20b/a_test.go"
    );
}

#[test]
fn the_names_in_a_table_are_read() {
    let source = r#"package p

import ("fmt"; "testing")

var cases = []struct{ name string; n int }{{"a few", 3}, {n: 9, name: "many"}}

func BenchmarkTable(b *testing.B) {
	for _, c := range cases {
		for _, size := range []int{8, 1 << 10} {
			b.Run(fmt.Sprintf("%s/size=%d", c.name, size), func(b *testing.B) { for b.Loop() {} })
		}
	}
}

func BenchmarkGrown(b *testing.B) {
	sizes := []int{1}
	sizes = append(sizes, 2)
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) { for b.Loop() {} })
	}
}
"#;
    let found = findings(module("1.24", &[("a_test.go", source)]).path(), &["-no-go"]);
    let names = ["a_few/size=8", "a_few/size=1024", "many/size=8", "many/size=1024"];
    assert_eq!(found[0]["names"], json!(names.map(|it| format!("BenchmarkTable/{it}"))));
    assert_eq!(found[1]["names"], json!([]));
}

const DROPPED: &str = "\
package p

import \"testing\"

func square(x int) int { return x*x + 1 }

func BenchmarkSquare(b *testing.B) {
\tfor i := 0; i < b.N; i++ {
\t\tsquare(i)
\t}
}
";

#[test]
fn a_repair_keeps_to_the_modules_version_of_go() {
    if has("git") {
        let patch =
            |version| apply_repairs(module(version, &[("a_test.go", DROPPED)]).path(), &["-no-go"]);
        assert!(patch("1.24").contains("+\tfor i := 0; b.Loop(); i++ {"));
        assert!(patch("1.23").contains("+\t\truntime.KeepAlive(square(i))"));
    }
}

#[test]
fn a_repair_applies_to_a_file_as_windows_saves_it() {
    if has("git") {
        let source = format!("\u{feff}{}", DROPPED.replace('\n', "\r\n"));
        let folder = module("1.21", &[("my bench_test.go", &source)]);
        apply_repairs(folder.path(), &["-no-go"]);
        let repaired = std::fs::read_to_string(folder.path().join("my bench_test.go")).unwrap();
        assert_eq!(repaired.matches('\n').count(), repaired.matches("\r\n").count());
    }
}

#[test]
fn the_story_names_the_passes_and_how_to_bring_the_work_back() {
    let folder = module("1.24", &[("a_test.go", DROPPED)]);
    let story = text(&why(folder.path(), &["-no-go"]).stdout);
    let story = story.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "a_test.go:9:3: BenchmarkSquare: eliminated 9 | square(i)",
        "`square` was inlined; nothing uses its result, so its 2 operations were removed",
        "Lost by dce, after inline. With -passes=default,-dce the work is back",
        "phiscope explore -open -func=BenchmarkSquare .",
    ] {
        assert!(story.contains(part), "{part:?} is not in: {story}");
    }
}

#[test]
fn every_pass_that_is_enough_alone_is_named() {
    let source = DROPPED.replace("\tfor", "\tn := b.N\n\tfor").replace("square(i)", "square(n)");
    let found = findings(module("1.24", &[("a_test.go", &source)]).path(), &["-no-go"]);
    assert_eq!(found[0]["restored_by"], "default,-dce,-licm");
    assert_eq!(found[0]["passes"], json!(["inline", "dce", "licm"]));
}

#[test]
fn a_module_ends_with_a_summary_and_fails_on_a_finding_that_is_not_intended() {
    let tagged = format!("//go:build slow\n\n{DROPPED}");
    let intended = DROPPED.replace("func Bench", "//phiscope:intended the baseline\nfunc Bench");
    let folder = module(
        "1.24",
        &[
            ("a/a_test.go", DROPPED),
            ("b/b_test.go", &intended),
            ("c/c.go", "package c\n"),
            ("d/d_test.go", &tagged),
        ],
    );
    let all = why(folder.path(), &["-no-go", "./..."]);
    assert_eq!(all.status.code(), Some(3));
    assert!(text(&all.stdout).contains("2 benchmarks: 1 lost, 1 intended"));
    assert_eq!(findings(folder.path(), &["-no-go", "-tags=slow", "./..."]).len(), 3);
    let accepted = why(folder.path(), &["-no-go", "-v", "./b"]);
    assert_eq!(accepted.status.code(), Some(0));
    assert!(text(&accepted.stdout).contains("eliminated (intended: the baseline)"));
    assert_eq!(why(folder.path(), &["-no-go", "-bench=Other", "./..."]).status.code(), Some(0));
}

#[test]
fn a_package_with_errors_does_not_hide_the_others() {
    let broken = DROPPED.replace("x*x", "y");
    let folder = module("1.24", &[("a/a_test.go", &broken), ("b/b_test.go", DROPPED)]);
    let output = why(folder.path(), &["-no-go", "./..."]);
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("undefined: y"));
    assert!(text(&output.stdout).contains("BenchmarkSquare: eliminated"));
}

#[test]
fn only_measuring_and_probing_run_the_users_code() {
    let source = DROPPED.replace("import \"testing\"", "import (\n\t\"os\"\n\t\"testing\"\n)")
        + "\nfunc init() { os.WriteFile(\"ran\", nil, 0o644) }\n";
    if !has("go") {
        return;
    }
    let folder = module("1.24", &[("a_test.go", &source)]);
    why(folder.path(), &["-diff"]);
    assert_eq!(findings(folder.path(), &[])[0]["measured"], json!([]));
    assert!(!folder.path().join("ran").exists());

    let found = findings(folder.path(), &["-compiler=both", "-measure", "-benchtime=1000x"]);
    let timings = found[0]["measured"].as_array().unwrap();
    assert_eq!(timings.len(), 2);
    assert!(timings.iter().all(|it| it["written"].is_f64() && it["repaired"].as_f64() > Some(0.0)));
    assert!(folder.path().join("ran").exists());
}

#[test]
fn any_line_is_explained() {
    let source = "\
package main

func double(x int) int { return x * 2 }

func work(s []int, n, k int) (sum int) {
\tfor i := range s {
\t\tsum += s[i]
\t\tsum ^= n * k
\t\t_ = sum * sum
\t}
\tsum += s[n]
\treturn double(sum) + double(4)
}

func main() { println(work(make([]int, 3), 1, 2)) }
";
    let folder = module("1.24", &[("main.go", source)]);
    for (line, want) in [
        (3, "inlined into `work`"),
        (7, "1 check removed"),
        (8, "1 operation moved out of a loop"),
        (9, "1 operation removed as unused"),
        (11, "1 check kept"),
        (12, "1 call inlined, 1 call folded"),
        (2, "No code comes from this line"),
    ] {
        let said = text(&why(folder.path(), &[&format!("main.go:{line}")]).stdout);
        assert!(said.contains(want), "{want:?} is not in: {said}");
    }
    let past_the_end = why(folder.path(), &["main.go:99"]);
    assert_eq!(past_the_end.status.code(), Some(1));
    assert!(text(&past_the_end.stderr).contains("main.go:99: the file has only 15 lines"));
}
