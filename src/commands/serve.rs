//! `phiscope serve`.

use anyhow::Result;
use clap::Args;
use explorer::Purpose;

use super::explore::{SubjectFlags, browse};
use crate::cli::PassFlags;
use crate::output;
use crate::serve::{Session, listen};

#[derive(Args)]
pub struct Flags {
    #[command(flatten)]
    subject: SubjectFlags,
    /// The port to listen on, at 127.0.0.1 [default: the same as last time, if it is free]
    #[arg(long)]
    port: Option<u16>,
    /// Open the page in a browser
    #[arg(long)]
    open: bool,
    #[command(flatten)]
    passes: PassFlags,
}

pub fn run(flags: &Flags) -> Result<()> {
    let pages = |request: &frontend::Request, passes: &PassFlags, live, program| {
        flags.subject.exploration(request, passes, Purpose::Live(live)).pages(program)
    };
    let session = Session::start(flags.subject.request().0, &flags.passes, &pages)?;
    let (address, edits) = listen(flags.port, &flags.subject.title(), session.board())?;
    output::print(&format!("serving http://{address}/ (Ctrl-C stops it)\n"))?;
    if flags.open {
        browse(format!("http://{address}/").as_ref());
    }
    session.follow(&edits);
    Ok(())
}
