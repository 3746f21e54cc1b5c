//! The tour's chapters on the three engines. Each runs one of `examples/engines`, here and now.

use std::process::{ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};
use engine::Settings;
use engine::recording::Step;
use explorer::{Files, Link};
use frontend::Request;
use ir::clock::Instant;
use serde_json::json;

use super::run::{Focus, Observed, observe};
use crate::driver::{self, Compilation, PassFlags};
use crate::engines::{self, Engine};
use crate::launch::Executable;

/// Each with its name.
type Example<'a> = (&'a str, &'a str);

macro_rules! example {
    ($name:literal) => {
        ($name, include_str!(concat!("../../examples/engines/", $name)))
    };
}

const STACK: Example<'_> = example!("stack.go");
const DISPATCH: Example<'_> = example!("dispatch.go");
const SITES: Example<'_> = example!("sites.go");
const TIERS: Example<'_> = example!("tiers.go");

/// The turns of the loop in [`DISPATCH`], as written, and as the chart has them.
const WRITTEN: &str = "var turns = 5";
const TURNS: [u64; 6] = [1_000, 10_000, 100_000, 1_000_000, 10_000_000, 50_000_000];
const ROUNDS: usize = 2;

/// The chapters, and their files.
pub fn pages(passes: &PassFlags) -> Result<(Vec<Link>, Files)> {
    let backend = backend::Options::from_environment()?;
    let plain = Settings {
        specializes: true,
        passes: passes.passes.clone(),
        backend,
        ..Settings::default()
    };
    let fused = Settings { fuses: true, ..plain.clone() };
    let jit = Settings { compiles: true, ..fused.clone() };
    let waiting = Settings { threshold: Some(20_000), ..jit.clone() };
    let watch = |example: Example<'_>, settings: &Settings, record: &str, steps: u32| {
        let focus = Focus { func: None, times: settings.compiles, record, steps };
        observe(load(example)?, settings.clone(), &focus, run_quietly)
    };
    let runs = [
        (STACK.0, watch(STACK, &plain, "scale", 100)?),
        (DISPATCH.0, watch(DISPATCH, &fused, "mix", 200)?),
        (SITES.0, watch(SITES, &fused, "main", 1000)?),
        (TIERS.0, watch(TIERS, &waiting, "sum", 200)?),
    ];

    let most = TURNS[TURNS.len() - 1];
    let mut times = Vec::new();
    for (engine, settings) in
        [(Engine::Native, None), (Engine::Vm, Some(&fused)), (Engine::Jit, Some(&jit))]
    {
        let all: Result<Vec<_>> =
            TURNS.iter().map(|&turns| time(turns, settings, passes)).collect();
        times.push((engine, all?));
    }
    let per_turn = |[_, running]: [f64; 2], turns: u64| 1e9 * running / turns as f64;
    let [native, with] = [0, 1].map(|engine| per_turn(times[engine].1[TURNS.len() - 1], most));
    let without = per_turn(time(most / 5, Some(&plain), passes)?, most / 5);
    let many = dispatches_per_turn(&watch(DISPATCH, &plain, "mix", 200)?)?;
    let few = dispatches_per_turn(&runs[1].1)?;
    let cost = format!(
        "After each instruction the machine dispatches: it reads the next opcode, and jumps to the code for it. \
         One turn of this loop is {many} instructions, and took {without:.1} ns here: {:.2} ns for each, with its dispatch. \
         Superinstructions, in brackets, leave {few} dispatches, and {with:.1} ns. Machine code has none, and took {native:.1} ns.",
        without / many as f64
    );

    let chapter = |(number, (title, page, caption)): (usize, (&str, &str, &str))| Link {
        title: title.into(),
        caption: caption.into(),
        page: format!("engines.{}/{page}.html", number + 1),
    };
    let chapters = [
        ("Bytecode and its stack", "stepper", STACK_CAPTION),
        ("What a dispatch costs", "stepper", cost.as_str()),
        ("Inline caches", "sites", SITES_CAPTION),
        ("Compiling a running loop", "timeline", TIERS_CAPTION),
        ("Which engine ends first", "race", RACE_CAPTION),
    ];
    let chapters = Vec::from_iter(chapters.into_iter().enumerate().map(chapter));
    let mut files = Files::new();
    for (number, (name, run)) in (1..).zip(runs) {
        files.extend(run.pages(name, "phiscope tour", &format!("engines.{number}/"), &chapters)?);
    }
    let lines = times.iter().map(|(engine, times)| {
        json!({ "engine": format!("{engine:?}").to_lowercase(), "seconds": times })
    });
    let race = explorer::Run {
        title: DISPATCH.0.into(),
        folder: format!("engines.{}/", chapters.len()),
        pages: &["race"],
        record: json!({ "turns": TURNS, "lines": Vec::from_iter(lines), "source": DISPATCH.1, "rounds": ROUNDS }),
        compiled: None,
    };
    files.extend(race.render(&chapters));
    Ok((chapters, files))
}

const STACK_CAPTION: &str = "The same Go can run with no machine code of its own. For `a * (b + 2)`, instructions push \
    the operands on a stack, and each operator replaces them by its result, as in CPython. But CPython's `BINARY_OP` must ask \
    what it was given, and specializes on that. Go's types have said so already: `ADD` adds integers.";
const SITES_CAPTION: &str = "A call through an interface is left to run time, so its instruction rewrites itself, as CPython's \
    do, and caches the types that it meets: one, then three, and then too many. A dynamic type plays the part of V8's hidden \
    class. A field needs no cache, since in Go it is a fixed offset.";
const TIERS_CAPTION: &str = "`sum` is called once, so its loop is compiled while it runs, as V8 and a JVM do by on-stack \
    replacement. The code bets that the call meets only the type in its cache. When a second type comes the guard fails, the \
    interpreter gets its frame back, and the loop is compiled again. V8 must also bet that numbers stay small integers; Go's types make that needless.";
const RACE_CAPTION: &str = "Compiling ahead costs the most before the program starts, and interpreting the most while it runs. \
    A JIT starts as an interpreter, and compiles only what has proved hot. So which ends first depends on how much work there is.";

fn load((name, source): Example<'_>) -> Result<frontend::Built> {
    driver::load(&Request::of_text(name, source))
}

fn run_quietly(executable: &Executable) -> Result<ExitStatus> {
    let status = executable.command().stdout(Stdio::null()).status()?;
    ensure!(status.success(), "an example ended with {status}");
    Ok(status)
}

/// The steps from one jump back to the next.
fn dispatches_per_turn(run: &Observed) -> Result<usize> {
    let goes_back = |(_, pair): &(usize, &[Step])| pair[1].offset <= pair[0].offset;
    let mut turns = run.recording.steps.windows(2).enumerate().filter(goes_back).map(|it| it.0);
    let (first, second) = turns.next().zip(turns.next()).context("the loop was not recorded")?;
    Ok(second - first)
}

/// The seconds that it takes to make an executable, and to run it, in the fastest round.
fn time(turns: u64, settings: Option<&Settings>, passes: &PassFlags) -> Result<[f64; 2]> {
    let source = DISPATCH.1.replace(WRITTEN, &format!("var turns = {turns}"));
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let program = load((DISPATCH.0, &source))?.program;
        let (bytes, _service) = match settings {
            Some(settings) => engines::executable(program, settings.clone(), Vec::new())?,
            None => (Compilation::new(program, Vec::new(), passes).executable()?.bytes, None),
        };
        let (executable, building) = (Executable::new("dispatch", &bytes)?, start.elapsed());
        run_quietly(&executable)?;
        let round = [building, start.elapsed() - building].map(|it| it.as_secs_f64());
        if round[0] + round[1] < best[0] + best[1] {
            best = round;
        }
    }
    Ok(best)
}
