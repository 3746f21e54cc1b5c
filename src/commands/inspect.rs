//! `phiscope inspect`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use inspect::{Page, Report, Root, Start, printable};

use super::explore::{announce, browse};
use crate::explore::folder;
use crate::output;

const DEFAULT_PAGE: &str = "phiscope-inspect.html";
const WOULD_NOT_START: u8 = 3;

#[derive(Args)]
pub struct Flags {
    /// An ELF object, executable or shared library
    file: PathBuf,
    /// Look for its loader and libraries under this folder, as in a container's image
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Print one JSON object, and write the page only for -o or -open
    #[arg(long)]
    json: bool,
    /// The page to write [default: phiscope-inspect.html]
    #[arg(short = 'o', value_name = "PAGE")]
    output: Option<PathBuf>,
    /// Open the page in a browser
    #[arg(long)]
    open: bool,
}

pub fn run(flags: &Flags) -> Result<ExitCode> {
    let root = match &flags.root {
        Some(folder) => Root::container(folder)
            .with_context(|| format!("cannot use {} as the root", folder.display()))?,
        None => Root::host(),
    };
    let name = flags.file.to_string_lossy();
    let (place, inside) =
        root.locate(&flags.file).with_context(|| format!("{} cannot be read", printable(&name)))?;
    let file = inspect::open(&place).map_err(|damage| anyhow!("{} {damage}", printable(&name)))?;
    let start = Start::judge(&file, &place, inside.as_deref(), &root);

    let report = Report::new(&name, &file, &start);
    output::print(&if flags.json {
        serde_json::to_string(&report)? + "\n"
    } else {
        report.summary()
    })?;
    let is_asked_for = flags.output.is_some() || flags.open;
    if is_asked_for || !flags.json {
        let page = explorer::inspection(&Page::new(&name, &file, Some(&start), &|_| None));
        match write(&page, flags) {
            // The verdict stands in a folder that cannot be written to, as a container's often is.
            Err(error) if !is_asked_for => eprintln!("phiscope: {error:#}"),
            written => written?,
        }
    }
    Ok(if start.would_start() { ExitCode::SUCCESS } else { WOULD_NOT_START.into() })
}

fn write(page: &str, flags: &Flags) -> Result<()> {
    let path = flags.output.as_deref().unwrap_or(Path::new(DEFAULT_PAGE));
    let path = if output::is_folder(path) { path.join(DEFAULT_PAGE) } else { path.into() };
    folder::write_single(&path, page)?;
    if !flags.json {
        return announce(&path, flags.open);
    }
    if flags.open {
        browse(std::path::absolute(path)?.as_os_str());
    }
    Ok(())
}
