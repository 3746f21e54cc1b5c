//! Measures phiscope beside Go, and rewrites the tables and the chart of `docs/performance.md`.
//!
//! `cargo bench --bench figures` measures everything. Name sections after `--` to measure only those.

mod cgo;
mod chart;
mod engines;
mod library;
mod measure;
mod page;
mod programs;
mod threads;
mod why;

use anyhow::{Result, bail};

/// Each section's name, and what gives its text.
type Section = (&'static str, fn() -> Result<String>);

const SECTIONS: &[Section] = &[
    ("speed", programs::speed),
    ("imports", programs::imports),
    ("memory", programs::memory),
    ("threads", threads::service),
    ("cgo", cgo::calls),
    ("passes", programs::worth_of_passes),
    ("engines", engines::beside_go),
    ("interpreters", engines::beside_interpreters),
    ("starts", engines::from_cold),
    ("library", library::benchmarks),
    ("why", why::times),
    ("explorer", explorer),
];

/// A browser does this measuring, so it is a script.
fn explorer() -> Result<String> {
    let mut node = std::process::Command::new("node");
    node.arg(measure::root().join("explorer/browser/bench.js")).env("PHISCOPE", measure::PHISCOPE);
    Ok(measure::run(&mut node)?.output)
}

fn main() -> Result<()> {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let names: Vec<&str> = SECTIONS.iter().map(|section| section.0).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("no section is named `{unknown}`; there are {}", names.join(", "));
    }
    for &(name, measure) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            eprintln!("measuring {name}");
            let text = measure()?;
            println!("{text}");
            page::replace_section(name, &text)?;
        }
    }
    Ok(())
}
