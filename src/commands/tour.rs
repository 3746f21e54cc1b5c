//! `phiscope tour`: the explorer's pages for the examples in `examples/tour.go`.

mod linking;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use explorer::{Files, Purpose, Stop};
use frontend::Request;

use super::explore::announce;
use crate::cli::PassFlags;
use crate::explore::{Exploration, chapters, folder};
use crate::output::{self};

pub const SOURCE: &str = include_str!("../../examples/tour.go");
/// Only a test file can hold a benchmark.
const BENCHMARK: &str = include_str!("../../examples/tour_test.go");

/// The examples that make up the course, in order. The others are further reading.
#[rustfmt::skip]
const COURSE: &[&str] = &[
    "perimeter", "price", "clamp", "triangle",
    "minutes", "square", "wasted", "total", "digits", "pagesFor", "BenchmarkMixBits",
    "element", "around", "main",
];

#[derive(Args)]
pub struct Flags {
    /// The folder to write
    #[arg(short = 'o', value_name = "DIR", default_value = "phiscope-tour")]
    output: PathBuf,
    /// Write the pages, but open no browser
    #[arg(long)]
    no_open: bool,
    /// Print the examples' source instead, to edit under `phiscope serve`
    #[arg(long)]
    source: bool,
    #[command(flatten)]
    passes: PassFlags,
}

pub fn run(flags: &Flags) -> Result<()> {
    if flags.source {
        return output::print(SOURCE);
    }
    folder::write(&flags.output, &pages(&flags.passes, true)?)?;
    announce(&flags.output.join("index.html"), !flags.no_open)
}

/// With `what_if`, every switch works in every example.
pub fn pages(passes: &PassFlags, what_if: bool) -> Result<Files> {
    let mut request = Request { tests: true, ..Request::of_text("tour.go", SOURCE) };
    request.replaced.insert("tour_test.go".into(), BENCHMARK.into());
    let program = crate::driver::load(&request)?.program;
    let exploration = Exploration::new(&request, passes, Purpose::Tour(stops()), "tour".into());
    let (runs, mut files) = chapters::pages(passes).unwrap_or_else(|error| {
        eprintln!("phiscope: leaving out the chapters on the engines: {error:#}");
        Default::default()
    });
    files.extend(
        Exploration { what_if, runs, linking: Some(linking::both_ways()), ..exploration }
            .pages(program)?,
    );
    Ok(files)
}

/// An example's comment reads `// NAME shows PAGE. CAPTION`.
fn stops() -> Vec<Stop> {
    let stop = |paragraph: &str| {
        let comment = paragraph
            .lines()
            .map_while(|line| line.strip_prefix("// "))
            .collect::<Vec<_>>()
            .join(" ");
        let (function, rest) = comment.split_once(" shows ")?;
        let (page, caption) = rest.split_once(". ")?;
        (!function.contains(' ')).then(|| Stop {
            function: function.into(),
            page: page.into(),
            caption: caption.into(),
            is_lesson: COURSE.contains(&function),
        })
    };
    // A checkout on Windows may have other line endings.
    let text = [SOURCE, BENCHMARK, linking::SOURCE].join("\n").replace('\r', "");
    let mut stops: Vec<Stop> = text.split("\n\n").filter_map(stop).collect();
    stops.sort_by_key(|stop| {
        COURSE.iter().position(|&it| it == stop.function).unwrap_or(usize::MAX)
    });
    stops
}
