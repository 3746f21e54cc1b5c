//! `phiscope playground`: all of the playground's site but its compiler. `scripts/playground` adds that.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use explorer::Host;

use super::tour;
use crate::cli::PassFlags;
use crate::explore::folder;

const EXAMPLES: [(&str, &str); 3] = [
    ("footprint.go", include_str!("../../examples/footprint.go")),
    ("checksum_test.go", include_str!("../../examples/checksum/checksum_test.go")),
    ("tour.go", tour::SOURCE),
];

#[derive(Args)]
pub struct Flags {
    /// The folder to write
    #[arg(short = 'o', value_name = "DIR")]
    output: PathBuf,
}

pub fn run(flags: &Flags) -> Result<()> {
    let mut files = explorer::studio("Playground", Host::Playground(&EXAMPLES));
    files.insert("tour.html".into(), explorer::pack(&tour::pages(&PassFlags::default(), false)?));
    folder::write(&flags.output, &files)
}
