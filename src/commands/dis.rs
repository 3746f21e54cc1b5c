//! `phiscope dis`: prints code objects, as they are made or as a run has left them.

use std::ffi::OsString;

use anyhow::{Result, ensure};
use clap::Args;
use engine::bytecode::{self, Listing};

use crate::cli::TargetFlags;
use crate::engines::{self, Server};
use crate::launch::Executable;
use crate::{driver, output, select};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    target: TargetFlags,
    /// Only the functions that match; `*` stands for anything
    #[arg(long, value_name = "NAME", help_heading = None)]
    func: Option<String>,
    /// Run the program first, and show what each adaptive instruction became
    #[arg(long, help_heading = None)]
    adaptive: bool,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS", help_heading = None)]
    args: Vec<OsString>,
}

pub fn run(flags: &Flags) -> Result<()> {
    let built = driver::load(&flags.target.request())?;
    let selected = select::functions(&built.program, flags.func.as_deref())?;
    let settings =
        engine::Settings { specializes: true, fuses: true, ..engine::Settings::default() };
    let fresh = |program: &ir::Program, id| {
        bytecode::translate(program, id, settings.bytecode(id)).code.listing(program, |_| None)
    };
    let listings: Vec<Listing> = if flags.adaptive {
        ensure!(built.program.entry.is_some(), "-adaptive needs a main package to run");
        let (bytes, server) = Server::new(engines::image(built.program, settings.clone())?)?;
        let service = server.start(None)?;
        // Standard output is for the listing.
        let status = Executable::new(&built.name, &bytes)?
            .command()
            .args(&flags.args)
            .stdout(std::io::stderr())
            .status()?;
        if !status.success() {
            eprintln!("phiscope: the program ended with {status}");
        }
        let host = service.finish()?;
        selected
            .iter()
            .map(|&id| host.listing(id).unwrap_or_else(|| fresh(host.program(), id)))
            .collect()
    } else {
        selected.iter().map(|&id| fresh(&built.program, id)).collect()
    };
    output::print(&Vec::from_iter(listings.iter().map(Listing::render)).join("\n"))
}
