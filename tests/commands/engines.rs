//! The bytecode machine and the JIT. `programs.rs` and `generated.rs` check what they compute.

use std::process::Output;

use engine::Opcode;
use engine::bytecode::{self, CodeObject, Options};

use crate::common::{folder_of, has, output_of, phiscope, root, text};

fn run(source: &str, arguments: &str) -> Output {
    let folder = folder_of(&[("main.go", source)]);
    phiscope().current_dir(&folder).args(arguments.split(' ')).arg("main.go").output().unwrap()
}

/// The lines of the trace that are about the program's own file.
fn trace(source: &str, flags: &str) -> Vec<String> {
    let output = run(source, &format!("run {flags}"));
    assert!(output.status.success(), "{}", text(&output.stderr));
    assert_eq!(text(&output.stdout), text(&run(source, "run").stdout));
    text(&output.stderr).lines().filter(|it| it.contains("] main.go:")).map(Into::into).collect()
}

fn shapes() -> String {
    std::fs::read_to_string(root().join("examples/shapes.go")).unwrap()
}

/// A call site that meets so many types in turn, and then only the first.
fn site_with(types: usize) -> String {
    let declare = |n| format!("type t{n} struct{{}}\nfunc (*t{n}) m() int {{ return {n} }}\n");
    let values = Vec::from_iter((0..types).map(|n| format!("&t{n}{{}}"))).join(", ");
    format!(
        "package main\nimport \"fmt\"\ntype i interface{{ m() int }}\n{}\
         func call(x i) int {{ return x.m() }}\nfunc main() {{\nall, sum := []i{{{values}}}, 0\n\
         for n := range 40 {{ sum += call(all[n/2%len(all)]) }}\n\
         for range 500 {{ sum += call(all[0]) }}\nfmt.Println(sum)\n}}\n",
        String::from_iter((0..types).map(declare))
    )
}

#[test]
fn a_site_caches_four_types_and_backs_off_at_five() {
    let life = |types| trace(&site_with(types), "-engine=vm -trace=specialize").join("\n");
    assert!(life(1).ends_with("specializes to CALL_METHOD_MONO for *main.t0"), "{}", life(1));
    assert!(life(4).ends_with("met *main.t3, so CALL_METHOD_POLY caches 4"), "{}", life(4));
    let five = life(5);
    assert!(five.contains("met *main.t4, so CALL_METHOD_MEGA backs off for 64 runs"), "{five}");
    assert!(five.ends_with("tries again, with CALL_METHOD_MONO for *main.t0"), "{five}");
    assert_eq!(trace(&site_with(5), "-engine=vm -specialize=false -trace=specialize"), [""; 0]);
}

#[test]
fn dis_shows_caches_only_after_a_run() {
    let listing = |flags: &str| text(&run(&site_with(2), &format!("dis -func=call{flags}")).stdout);
    let (fresh, used) = (listing(""), listing(" -adaptive"));
    assert!(fresh.contains("CALL_METHOD ") && !fresh.contains("cache:"), "{fresh}");
    assert!(
        used.contains("CALL_METHOD_POLY") && used.contains("cache: *main.t0, *main.t1"),
        "{used}"
    );
}

#[test]
fn a_lost_bet_rebuilds_inlined_frames_and_is_not_made_again() {
    let flags = "-engine=jit -jit-threshold=50 -trace=opt,deopt";
    let lines = trace(&shapes(), flags);
    let lost = lines.iter().position(|it| it.starts_with("[deopt]")).unwrap();
    let expected = "main.go:16: main.double expected *main.square and met *main.strip";
    assert!(lines[lost].contains(expected), "{lines:#?}");
    assert!(lines[lost].ends_with("the frames of main.double and main.total"), "{lines:#?}");
    let again = lines[lost..].iter().find(|it| it.contains("compiled the loop in main.total"));
    assert!(again.is_some_and(|it| it.ends_with("with no bets")), "{lines:#?}");
    let steady = trace(&shapes().replace("&strip{3, 4}", "&square{3}"), flags);
    assert!(!steady.iter().any(|it| it.starts_with("[deopt]")), "{steady:#?}");
}

#[test]
fn a_path_that_never_ran_is_left_out_until_it_does() {
    let source = "package main\nimport \"fmt\"\nfunc step(n int) int {\nif n == 700 {\n\
                  fmt.Println(n)\n}\nreturn n\n}\nfunc main() {\nfor n := range 900 { step(n) }\n}\n";
    let flags = "-engine=jit -passes=none -jit-threshold=50 -trace=opt,deopt";
    let all = trace(source, flags).join("\n");
    assert!(
        all.contains("betting that line 5 never runs")
            && all.contains("took a path that was left out"),
        "{all}"
    );
    let early = trace(&source.replace("700", "7"), flags).join("\n");
    assert!(!early.contains("never runs"), "{early}");
}

#[test]
fn guards_that_keep_failing_do_not_keep_the_compiler_busy() {
    let lines =
        trace(&site_with(1), "-engine=jit -jit-threshold=2 -deopt-every=1 -trace=opt,deopt");
    let count = |word: &str| lines.iter().filter(|it| it.contains(word)).count();
    assert!((1..10).contains(&count("discarding")), "{lines:#?}");
}

#[test]
fn tracebacks_are_those_of_native_code() {
    let source = shapes().replace("&strip{3, 4}", "(*strip)(nil)").replace(
        "fmt.Println(total(shapes))",
        "go func() { fmt.Println(total(shapes)) }()\nselect {}",
    );
    let calls = |flags: &str| {
        let output = run(&source, &format!("run {flags}"));
        assert_eq!(output.status.code(), Some(2));
        let noise =
            regex_lite::Regex::new(r"\((\.\.\.)?\)| \+0x\w+|\[signal .*\n|/tmp\S*/").unwrap();
        noise.replace_all(&text(&output.stderr), "").into_owned()
    };
    let native = calls("-engine=native");
    assert!(native.contains("main.double") && native.contains("created by main.main"), "{native}");
    assert_eq!(calls("-engine=vm"), native);
    assert_eq!(calls("-engine=jit -jit-threshold=50"), native);
}

#[test]
fn a_program_under_the_jit_keeps_its_exit_status() {
    let source = "package main\nimport \"os\"\nfunc main() { os.Exit(7) }\n";
    assert_eq!(run(source, "run -engine=jit").status.code(), Some(7));
}

#[test]
fn tests_run_on_both_engines() {
    let test = "package p\nimport \"testing\"\nfunc TestSum(t *testing.T) {\nsum := 0\n\
                for n := range 100000 { sum += n }\nt.Log(sum)\n}\n";
    let folder = folder_of(&[("go.mod", "module p\ngo 1.26\n"), ("p_test.go", test)]);
    for engine in ["-engine=vm", "-engine=jit"].into_iter().filter(|_| has("go")) {
        let printed = output_of(phiscope().current_dir(&folder).args(["test", "-v", engine]));
        assert!(printed.contains("p_test.go:6: 4999950000"), "{printed}");
    }
}

#[test]
fn c_calls_back_on_both_engines() {
    let main = "package main\n// int twice(int);\nimport \"C\"\n//export next\n\
                func next(n C.int) C.int { return n + 1 }\nfunc main() {\nn := C.int(0)\n\
                for range 100 { n = C.twice(n) }\nprintln(n)\n}\n";
    let c = "int next(int);\nint twice(int n) { return next(next(n)); }\n";
    let folder = folder_of(&[("go.mod", "module m\ngo 1.25\n"), ("main.go", main), ("c.c", c)]);
    for flags in ["-engine=vm", "-engine=jit -jit-threshold=2"] {
        if has("go") && has("gcc") {
            let mut command = phiscope();
            command.current_dir(&folder).envs([("CGO_ENABLED", "1"), ("CC", "gcc")]);
            let output = command.arg("run").args(flags.split(' ')).output().unwrap();
            assert_eq!(text(&output.stderr), "200\n");
        }
    }
}

/// The record that the pages of a run are made from, and how the command ended.
fn record(source: &str, flags: &str) -> (serde_json::Value, Output) {
    let site = tempfile::tempdir().unwrap();
    let output = run(source, &format!("explore -no-go -run -o {} {flags}", site.path().display()));
    let script = std::fs::read_to_string(site.path().join("record.js"));
    let script = script.unwrap_or_else(|_| panic!("{}", text(&output.stderr)));
    let json = script.lines().find_map(|line| line.split_once(".record = ")?.1.strip_suffix(';'));
    (serde_json::from_str(json.unwrap()).unwrap(), output)
}

#[test]
fn a_record_ends_with_its_call_or_its_budget_or_the_program() {
    let end = |source: &str, flags: &str| {
        let record = record(source, &format!("-engine=vm -fuse=false {flags}")).0;
        (record["end"].as_str().map(String::from), record["steps"].as_array().unwrap().len())
    };
    assert_eq!(end(&shapes(), "-record=scale"), (Some("returned".into()), 7));
    assert_eq!(end(&shapes(), "-record=scale -steps=6"), (Some("budget".into()), 6));
    let exits = "package main\nimport \"os\"\nfunc unused() {}\nfunc main() { os.Exit(7) }\n";
    assert!(matches!(end(exits, "-steps=1000"), (None, 1..1000)));
    assert_eq!(end(exits, "-record=unused"), (None, 0));
    assert_eq!(record(exits, "-engine=jit").1.status.code(), Some(7));
}

#[test]
fn watching_a_run_does_not_change_what_it_computes() {
    for name in ["examples/engines/tiers.go", "examples/shapes.go"] {
        let source = std::fs::read_to_string(root().join(name)).unwrap();
        let (record, output) = record(&source, "-engine=jit -jit-threshold=2 -deopt-every=7");
        assert!(text(&output.stdout).starts_with(&text(&run(&source, "run").stdout)));
        assert!(record["happenings"].as_array().unwrap().iter().any(|it| it["topic"] == "deopt"));
    }
}

#[test]
fn flags_need_their_engines() {
    for (flags, advice) in [
        ("-jit-threshold=2", "need -engine=jit"),
        ("-engine=vm -deopt-every=2", "need -engine=jit"),
        ("-trace=opt", "need -engine=vm or -engine=jit"),
        ("-engine=vm -S", "need -engine=native"),
    ] {
        let output = run(&shapes(), &format!("run {flags}"));
        assert!(!output.status.success() && text(&output.stderr).contains(advice), "{flags}");
    }
    for (flags, advice) in [("-engine=vm", "needs -run"), ("-run -steps=5", "-engine=vm or")] {
        let output = run(&shapes(), &format!("explore {flags}"));
        assert!(!output.status.success() && text(&output.stderr).contains(advice), "{flags}");
    }
}

#[test]
fn a_native_executable_has_nothing_of_the_machine() {
    let source = "package main\nimport \"os\"\nfunc main() {\n\
                  maps, _ := os.ReadFile(\"/proc/self/maps\")\nos.Stdout.Write(maps)\n}\n";
    let has_machine =
        |flags| text(&run(source, flags).stdout).lines().any(|it| it.starts_with("60000000-"));
    assert!(has_machine("run -engine=vm") && !has_machine("run"));
}

#[test]
fn the_verifier_finds_broken_bytecode() {
    let source = "phiscope_ssa 1\nfunc main.f(v0: bool) -> i64 {\nb0:\n  v1: i64 = const 1\n  \
                  branch v0, b1, b2\nb1:\n  return v1\nb2:\n  v2: i64 = const 2\n  return v2\n}\n";
    let program = ir::text::parse("f.ssa", source).unwrap();
    let id = program.funcs.keys().next().unwrap();
    let sound = bytecode::translate(&program, id, Options::default()).code;
    let broken = |opcode: Opcode, unit: [u8; 2]| {
        let mut code: CodeObject = sound.clone();
        let at = sound.instructions().find(|it| it.opcode == opcode).unwrap().offset as usize;
        code.bytes[at..at + 2].copy_from_slice(&unit);
        code.verify(&program).unwrap_err()
    };
    assert_eq!(sound.verify(&program), Ok(()));
    let (jump, load) = (Opcode::POP_JUMP_IF_FALSE, Opcode::LOAD_FAST);
    assert!(broken(jump, [jump as u8, 99]).contains("jumps to no instruction"));
    assert!(broken(jump, [jump as u8, 1]).contains("stack"));
    assert!(broken(load, [load as u8, 1]).contains("out of range"));
    assert!(broken(load, [Opcode::ADD as u8, 0]).contains("too shallow"));
}
