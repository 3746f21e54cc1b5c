//! The figures for the programs in `benches/programs/threads`, which measure themselves.

use anyhow::Result;

use crate::measure::{GO, PHISCOPE, Program, run};
use crate::page::table;

const ROUNDS: usize = 3;
const SERVER_SECONDS: &str = "3";

/// What the first two numbers are that a program prints, and what to divide each by.
fn meanings(program: &str) -> [(&'static str, f64); 2] {
    match program {
        "server" => [("Requests per second", 1.0), ("99th percentile of latency, µs", 1.0)],
        _ => [
            ("Longest pause with 500 MB live, ms", 1e3),
            ("Longest delay of a timer then, ms", 1e3),
        ],
    }
}

pub fn service() -> Result<String> {
    let mut rows = Vec::new();
    for program in Program::all("threads")?.iter().rev() {
        let mut commands =
            [program.build(PHISCOPE, "ours", &[])?, program.build(GO, "theirs", &[])?];
        commands.iter_mut().for_each(|command| _ = command.arg(SERVER_SECONDS));
        let mut readings: [Vec<Vec<f64>>; 2] = Default::default();
        for _ in 0..ROUNDS {
            for (command, readings) in commands.iter_mut().zip(&mut readings) {
                let output = run(command)?.output;
                readings.push(output.split_whitespace().map(str::parse).collect::<Result<_, _>>()?);
            }
        }
        for (index, (meaning, unit)) in meanings(&program.name).into_iter().enumerate() {
            let [ours, theirs] = readings.each_mut().map(|rounds| {
                rounds.sort_by(|a, b| a[index].total_cmp(&b[index]));
                rounds[ROUNDS / 2][index] / unit
            });
            let digits = usize::from(unit > 1.0);
            rows.push(format!("{meaning} | {ours:.digits$} | {theirs:.digits$}"));
        }
    }
    Ok(table("Figure | phiscope | Go", &rows))
}
