//! Runs every `.ssa` file in this folder. `docs/ir.md` describes what a file may expect.
//!
//! `FILES=bce/ cargo test` runs only those whose path contains `bce/`.

mod runs;

use std::fs;
use std::path::{Path, PathBuf};

use ir::text::{Printer, parse};
use ir::{FuncId, Function, Outcome, Program, Trace};
use phiscope_passes::{Options, Pipeline, Plan, optimize};

type Checked = Result<(), String>;

#[test]
fn files() {
    let filter = std::env::var("FILES").unwrap_or_default();
    let mut paths = ssa_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files"));
    paths.retain(|path| path.to_string_lossy().contains(&filter));
    assert!(!paths.is_empty());
    let check = |path: &PathBuf| {
        let checked =
            std::panic::catch_unwind(|| check_file(path)).unwrap_or(Err("panicked".into()));
        checked.err().map(|failure| format!("{}: {failure}", path.display()))
    };
    let failures: Vec<String> = paths.iter().filter_map(check).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));
}

fn ssa_files(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    entries.sort();
    let files =
        entries.into_iter().flat_map(|it| if it.is_dir() { ssa_files(&it) } else { vec![it] });
    files.filter(|path| path.extension().is_some_and(|it| it == "ssa")).collect()
}

fn check_file(path: &Path) -> Checked {
    let text = fs::read_to_string(path).unwrap();
    let before = parse("file.ssa", &text)?;
    let list = text.lines().find_map(|line| line.strip_prefix("; passes:"));
    let pipeline: Pipeline = list.ok_or("no `; passes:` line")?.parse()?;
    let compile = |pipeline: &Pipeline, options| {
        let plan = Plan::new(&before, &before.funcs.keys().collect::<Vec<_>>());
        let mut optimization = optimize(&before, &plan, pipeline, options);
        let mut after = before.clone();
        optimization.install(&mut after);
        (after, optimization)
    };

    let (after, optimization) =
        compile(&pipeline, Options { watch: &|_| true, ..Options::default() });
    check_expectations(&text, &after, &optimization.trace)?;
    check_replay(&optimization.trace)?;
    check_round_trip(&before)?;
    check_round_trip(&after)?;
    if compile(&pipeline, Options::default()).0.funcs != after.funcs {
        return Err("tracing changed the code".into());
    }

    // The runs hold after every single rewrite, and under the default pipeline too.
    let mut variants =
        vec![("the default pipeline".into(), compile(&Pipeline::default(), Options::default()).0)];
    for limit in 0..=optimization.rewrites {
        let options = Options { verify: true, stop_after: Some(limit), ..Options::default() };
        variants.push((format!("{limit} rewrites"), compile(&pipeline, options).0));
    }
    variants.push(("the passes".into(), after));
    for run in text.lines().filter_map(|line| line.strip_prefix("; run:")) {
        runs::check(run.trim(), &before, &variants)
            .map_err(|failure| format!("run:{run}: {failure}"))?;
    }
    Ok(())
}

fn check_expectations(text: &str, after: &Program, trace: &Trace) -> Checked {
    let file = &after.sources.files()[0];
    let mut expectations = 0;
    for (number, line) in (1..).zip(text.lines()) {
        let offset = file.line_span(number).hi;
        let Some((id, func)) = after.funcs.iter().filter(|it| it.1.span.lo <= offset).last() else {
            continue;
        };
        let code = || Printer::new(after).function(func);
        for (keyword, wanted) in
            line.split(" ; ").skip(1).filter_map(|comment| comment.split_once(':'))
        {
            let (keyword, wanted) = (keyword.trim(), wanted.trim());
            let remarks = remarks_on_line(after, trace, id, number);
            let logged =
                |outcome| remarks.iter().any(|(it, text)| *it == outcome && text.contains(wanted));
            let holds = match keyword {
                "done" | "removed" => logged(Outcome::Done),
                "kept" => logged(Outcome::Refused),
                "untouched" => remarks.iter().all(|(outcome, _)| *outcome == Outcome::Refused),
                "has" => code().contains(wanted),
                "lacks" => !code().contains(wanted),
                _ if keyword.contains(' ') => continue,
                _ => return Err(format!("line {number}: no expectation is called `{keyword}`")),
            };
            if !holds {
                return Err(format!(
                    "line {number}: not {keyword}: {wanted}\n{remarks:?}\n{}",
                    code()
                ));
            }
            expectations += 1;
        }
    }
    if expectations == 0 && !text.contains("; run:") {
        Err("it expects nothing".into())
    } else {
        Ok(())
    }
}

/// Each remark with its rule and notes, about the instructions of one line.
fn remarks_on_line(
    program: &Program,
    trace: &Trace,
    id: FuncId,
    line: u32,
) -> Vec<(Outcome, String)> {
    let Some(function) = trace.function(id) else { return Vec::new() };
    let line_of = |pos| {
        program.sources.locate(function.latest().positions().outermost(pos).point).map(|at| at.line)
    };
    let events = function.stages.iter().flat_map(|stage| &stage.events);
    let words = |event: &ir::Event| {
        let notes: Vec<&str> = event.remark.notes.iter().map(|note| &*note.text).collect();
        (
            event.outcome,
            format!(
                "{} [{}] {}",
                event.remark.text,
                event.remark.rule.unwrap_or(""),
                notes.join("; ")
            ),
        )
    };
    events.filter(|event| line_of(event.pos) == Some(line)).map(words).collect()
}

fn check_replay(trace: &Trace) -> Checked {
    for function in &trace.functions {
        let mut replayed = Function::clone(&function.initial);
        for stage in &function.stages {
            let changes = stage.events.iter().flat_map(|event| &event.changes);
            changes.for_each(|change| replayed.replay(change, &stage.after));
            if !replayed.same_code(&stage.after) {
                return Err(format!("replaying {} does not give its result", stage.pass));
            }
        }
    }
    Ok(())
}

fn check_round_trip(program: &Program) -> Checked {
    let printed = Printer::new(program).program();
    let parsed = parse("printed.ssa", &printed).map_err(|error| format!("{error}\n{printed}"))?;
    let again = Printer::new(&parsed).program();
    if printed == again { Ok(()) } else { Err(format!("no round trip:\n{printed}\n{again}")) }
}
