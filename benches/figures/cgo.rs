//! The cost of crossing between Go and C, which `benches/programs/cgo/calls.go` measures itself.

use std::process::Command;

use anyhow::Result;

use crate::measure::{GO, PHISCOPE, root, run};
use crate::page::table;

const ROUNDS: usize = 3;
const KINDS: [&str; 3] =
    ["A call with two numbers", "A call with a pointer", "A call that calls back"];

pub fn calls() -> Result<String> {
    let mut best = [[f64::INFINITY; 2]; KINDS.len()];
    for _ in 0..ROUNDS {
        for (side, compiler) in [PHISCOPE, GO].into_iter().enumerate() {
            let mut command = Command::new(compiler);
            command.current_dir(root().join("benches/programs/cgo")).args(["run", "calls.go"]);
            let output = run(command.env("CGO_ENABLED", "1").env("CC", "gcc"))?.output;
            for (best, time) in best.iter_mut().zip(output.split_whitespace()) {
                best[side] = best[side].min(time.parse()?);
            }
        }
    }
    let row = |(kind, [ours, theirs]): (&str, [f64; 2])| {
        format!("{kind} | {:.2}x | {ours:.1} | {theirs:.1}", theirs / ours)
    };
    Ok(table(
        "Crossing | Speed | ns | Go's ns",
        &Vec::from_iter(KINDS.into_iter().zip(best).map(row)),
    ))
}
