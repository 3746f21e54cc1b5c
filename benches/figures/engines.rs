//! The bytecode machine and the JIT, beside native Go and beside other interpreters.

use std::process::Command;

use anyhow::Result;

use crate::measure::{GO, PHISCOPE, Program, geometric_mean, race, root};
use crate::page::table;

const ROUNDS: usize = 3;

/// A row for each program, with its ratios, and one for their means.
fn rows(ratios: &[(String, Vec<f64>)]) -> Vec<String> {
    let cells = |ratios: &[f64], mark: &str| {
        String::from_iter(ratios.iter().map(|it| format!(" | {mark}{it:.2}x{mark}")))
    };
    let column =
        |index: usize| geometric_mean(&Vec::from_iter(ratios.iter().map(|it| it.1[index])));
    let means = Vec::from_iter((0..ratios[0].1.len()).map(column));
    let all = ratios.iter().map(|(name, ratios)| format!("{name}{}", cells(ratios, "")));
    all.chain([format!("**Geometric mean**{}", cells(&means, "**"))]).collect()
}

fn run_with(flags: &str, source: &str) -> Command {
    let mut command = Command::new(PHISCOPE);
    command.arg("run").args(flags.split(' ')).arg(root().join("benches/programs").join(source));
    command
}

pub fn beside_go() -> Result<String> {
    let mut ratios = Vec::new();
    for program in Program::all(".")? {
        let ours = |flags| run_with(flags, &format!("{}.go", program.name));
        let mut commands = [
            program.build(GO, "theirs", &[])?,
            ours("-engine=vm"),
            ours("-engine=jit"),
            ours("-engine=vm -fuse=false"),
            ours("-engine=vm -specialize=false"),
        ];
        let times = Vec::from_iter(race(&mut commands, ROUNDS)?.iter().map(|run| run.seconds));
        let (go, vm) = (times[0], times[1]);
        ratios.push((program.name, vec![vm / go, go / times[2], times[3] / vm, times[4] / vm]));
    }
    let header = "Program | `vm`'s time, against Go's | `jit`'s speed, against Go's | `vm`'s time with `-fuse=false` | With `-specialize=false`";
    Ok(table(header, &rows(&ratios)))
}

pub fn from_cold() -> Result<String> {
    let mut rows = Vec::new();
    for Program { name, .. } in Program::all("imports")? {
        let mut commands = ["native", "vm", "jit"].map(|engine| {
            let mut command = run_with(&format!("-engine={engine}"), &format!("imports/{name}.go"));
            command.env("PHISCOPE_CACHE", "off");
            command
        });
        let runs = race(&mut commands, ROUNDS)?;
        let times =
            String::from_iter(runs.iter().map(|run| format!(" | {:.0}", 1e3 * run.seconds)));
        rows.push(name + &times);
    }
    Ok(table("Program | `native`, ms | `vm`, ms | `jit`, ms", &rows))
}

/// It needs `python3.14` and `yaegi`.
pub fn beside_interpreters() -> Result<String> {
    let mut ratios = Vec::new();
    for Program { name, .. } in Program::all("interpreters")? {
        let other = |interpreter: &str, extension: &str| {
            let mut command = Command::new(interpreter);
            command.arg(root().join(format!("benches/programs/interpreters/{name}.{extension}")));
            command
        };
        let ours = run_with("-engine=vm", &format!("interpreters/{name}.go"));
        let runs = race(&mut [ours, other("python3.14", "py"), other("yaegi", "go")], ROUNDS)?;
        ratios.push((name, runs[1..].iter().map(|run| run.seconds / runs[0].seconds).collect()));
    }
    Ok(table("Program | Speed against CPython 3.14 | Against yaegi", &rows(&ratios)))
}
