//! Programs in the IR's text form, lowered, linked and run with no frontend and no pass.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod arithmetic;
mod vectors;

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::Mutex;

use ir::{Editor, FuncId};

const PRELUDE: &str = "
func print_int(i64) runtime rt_print_int
func print_uint(u64) runtime rt_print_uint
func print_bool(bool) runtime rt_print_bool
func print_string(string) runtime rt_print_string
func newline() runtime rt_print_newline
entry main
";

fn link(source: &str, cpu_level: u8) -> Result<Vec<u8>, backend::Error> {
    let source = format!("{source}{PRELUDE}");
    let mut program =
        ir::text::parse("test.ssa", &source).unwrap_or_else(|error| panic!("{error}"));
    let ids: Vec<FuncId> = program.funcs.keys().collect();
    for &id in &ids {
        let mut func = program.funcs[id].clone();
        let mut edit = Editor::new(&program, &mut func, None, u64::MAX);
        passes::lower::run(&mut edit, &program, true);
        edit.finish();
        ir::verify(&program, &func).unwrap_or_else(|fault| panic!("{}: {fault}", func.name));
        program.funcs[id] = func;
    }
    let options = backend::Options { cpu_level, verify: true, ..backend::Options::default() };
    let code = backend::compile(&program, &ids, &options)?;
    Ok(backend::link(&program, &code)?.bytes)
}

fn has_avx2() -> bool {
    let found = is_x86_feature_detected!("avx2");
    if !found {
        eprintln!("skipped: this processor lacks AVX2");
    }
    found
}

/// The exit status, and what the program printed to standard error.
fn run(source: &str, cpu_level: u8) -> (Option<i32>, String) {
    // A process that another test forks would hold the file open for writing, and so unrunnable.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let bytes = link(source, cpu_level).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("program");
    let _guard = ONE_AT_A_TIME.lock().unwrap();
    std::fs::write(&path, bytes).unwrap();
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    let output = Command::new(&path).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

/// Each `; prints: TEXT` is part of the next line that has it, and nothing else is printed
/// unless the program panics.
fn check(source: &str, status: i32) {
    let (found, output) = run(source, 1);
    let wanted: Vec<_> =
        source.lines().filter_map(|line| Some(line.split_once("; prints: ")?.1)).collect();
    let mut lines = output.lines();
    if status == 0 {
        assert_eq!(lines.collect::<Vec<_>>(), wanted);
    } else {
        for text in wanted {
            assert!(lines.any(|line| line.contains(text)), "no `{text}` in:\n{output}");
        }
    }
    assert_eq!(found, Some(status), "{output}");
}

#[test]
fn heap_maps_and_interfaces() {
    check(include_str!("heap.ssa"), 0);
}

#[test]
fn recovery_and_traceback() {
    check(include_str!("panics.ssa"), 2);
}

#[test]
fn a_missing_body_names_the_calls_that_lead_to_it() {
    let source = "func asm()\nfunc helper() {\ncall asm()\nreturn\n}\nfunc main() {\ncall helper()\nreturn\n}";
    let message = link(source, 1).unwrap_err().to_string();
    assert!(message.contains("asm has no body in Go or in assembly"), "{message}");
    assert!(message.ends_with("called from helper\n\tcalled from main"), "{message}");
}

#[test]
fn a_processor_below_the_level_gets_a_message() {
    // No processor has this level.
    let (status, output) = run("func main() {\nreturn\n}", 5);
    assert_eq!(status, Some(1));
    assert!(output.contains("Build it again with GOAMD64=v"), "{output}");
}
