//! The driver: reads the command line, and takes a program through the stages.

mod cache;
mod cli;
mod commands;
pub mod driver;
mod engines;
mod explore;
mod launch;
mod output;
mod pgo;
pub mod playground;
mod profile;
mod progress;
mod report;
mod select;
mod serve;
mod threads;

use std::process::ExitCode;

/// The exit status after a fault in phiscope itself: `EX_SOFTWARE`.
const INTERNAL_ERROR: u8 = 70;

pub fn main() -> ExitCode {
    let command = cli::parse(std::env::args_os());
    std::panic::set_hook(Box::new(|info| {
        let place = info.location().map_or(String::new(), |place| format!(" ({place})"));
        eprintln!("phiscope: internal error: {}{place}", info.payload_as_str().unwrap_or("panic"));
    }));
    let run = || -> anyhow::Result<ExitCode> {
        threads::start()?;
        rayon::scope(|_| commands::run(command))
    };
    match std::panic::catch_unwind(run) {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => output::report_error(&error),
        Err(_) => {
            report_bug();
            ExitCode::from(INTERNAL_ERROR)
        }
    }
}

fn report_bug() {
    eprintln!(
        "This is a bug in phiscope {}, not in your program. Please report it on the \
                 project's issue tracker, with this message, the command and the source.",
        env!("CARGO_PKG_VERSION")
    );
}
