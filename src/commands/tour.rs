//! `phiscope tour`: the explorer's pages for the examples in `examples/tour.go`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use explorer::{Purpose, Stop};

use super::explore::announce;
use crate::cli::PassFlags;
use crate::explore::{Exploration, folder};
use crate::output::{self};

const SOURCE: &str = include_str!("../../examples/tour.go");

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
    let request = frontend::Request::of_text("tour.go", SOURCE);
    let program = crate::driver::load(&request)?.program;
    let exploration = Exploration {
        request: &request,
        func: None,
        passes: &flags.passes,
        what_if: true,
        with_go: false,
        purpose: Purpose::Tour(stops()),
        title: "tour".into(),
        arguments: vec!["tour".into()],
    };
    folder::write(&flags.output, &exploration.pages(program)?)?;
    announce(&flags.output.join("index.html"), !flags.no_open)
}

/// An example's comment reads `// NAME shows PASS. CAPTION`.
fn stops() -> Vec<Stop> {
    let stop = |paragraph: &str| {
        let comment = paragraph
            .lines()
            .map_while(|line| line.strip_prefix("// "))
            .collect::<Vec<_>>()
            .join(" ");
        let (function, rest) = comment.split_once(" shows ")?;
        let (subject, caption) = rest.split_once(". ")?;
        let pass = passes::find(subject).ok().map(|pass| pass.name);
        (!function.contains(' ')).then(|| Stop {
            function: function.into(),
            pass,
            caption: caption.into(),
        })
    };
    SOURCE.split("\n\n").filter_map(stop).collect()
}
