//! The command line. Each command's own flags are beside its code, in `commands`.

mod arguments;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, FromArgMatches, Parser};
use frontend::{ModuleMode, Request};
use passes::Pipeline;

use crate::commands::Command;

const EXAMPLES: &str = "\
Examples:
  phiscope run hello.go                 Build and run a program
  phiscope build -m -func=sum .         See what the optimizer did to one function
  phiscope run -passes=default,-bce .   Switch a pass off
  phiscope explore -open hello.go       Read a page for each pass

Every long flag takes one dash or two, and `=` or a space.";

/// An optimizing compiler for Go that explains itself.
#[derive(Parser)]
#[command(name = "phiscope", version, args_override_self = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Args, Clone, Debug)]
pub struct TargetFlags {
    /// Go files, a directory, an import path, `./...` or `std`
    #[arg(value_name = "TARGET", default_value = ".")]
    pub targets: Vec<String>,
    #[command(flatten)]
    pub build: BuildFlags,
}

/// The flags that `go build` has too.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "As under go")]
pub struct BuildFlags {
    /// Change to this directory first
    #[arg(short = 'C', value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Build tags to set, separated by commas
    #[arg(long, value_name = "LIST")]
    tags: Option<String>,
    /// `-X package.name=value` sets a string variable; `-extldflags` are for C; `-s` and `-w` change nothing
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, value_parser = arguments::linker_flags)]
    ldflags: Option<arguments::LinkerFlags>,
    /// Keep the directories of this machine out of the executable
    #[arg(long)]
    trimpath: bool,
    /// Whether required modules come from `vendor`
    #[arg(long = "mod", value_name = "MODE", value_parser = module_modes())]
    module_mode: Option<ModuleMode>,
    /// Read this file in place of go.mod
    #[arg(long, value_name = "FILE")]
    modfile: Option<PathBuf>,
    /// A CPU profile to optimize by, or `off` [default: `auto`, the main package's default.pgo]
    #[arg(long, value_name = "FILE")]
    pgo: Option<PathBuf>,
    /// Test at most N packages at once [default: the number of processors]
    #[arg(short = 'p', value_name = "N")]
    pub processes: Option<std::num::NonZeroUsize>,
}

fn module_modes() -> impl TypedValueParser<Value = ModuleMode> {
    PossibleValuesParser::new(["readonly", "mod", "vendor"]).map(|name| match name.as_str() {
        "readonly" => ModuleMode::ReadOnly,
        "mod" => ModuleMode::Mod,
        _ => ModuleMode::Vendor,
    })
}

impl BuildFlags {
    pub fn request(&self, targets: &[String]) -> Request {
        let tags = self.tags.iter().flat_map(|list| list.split([',', ' ']));
        let linker = self.ldflags.clone().unwrap_or_default();
        Request {
            targets: targets.to_vec(),
            tags: tags.filter(|tag| !tag.is_empty()).map(str::to_owned).collect(),
            variables: linker.variables,
            c_link_flags: linker.for_c,
            trims_paths: self.trimpath,
            module_mode: self.module_mode,
            module_file: self.modfile.clone(),
            profile: self.pgo.clone(),
            c_cache: crate::cache::FOR_C,
            ..Request::default()
        }
    }
}

impl TargetFlags {
    pub fn request(&self) -> Request {
        self.build.request(&self.targets)
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Choosing passes")]
pub struct PassFlags {
    /// `default`, `none`, or passes in order; `default,-bce` leaves one out
    #[arg(long, value_name = "LIST", default_value = "default", allow_hyphen_values = true)]
    pub passes: Pipeline,
    /// Verify the IR after each pass, and turn each removed check into an assertion
    #[arg(long)]
    pub verify: bool,
    /// Make only the first N rewrites
    #[arg(long, value_name = "N", env = "PHISCOPE_STOP_AFTER")]
    pub stop_after: Option<u64>,
}

/// Exits with status 2 if the command line is wrong.
pub fn parse(args: impl Iterator<Item = OsString>) -> Command {
    let mut cli = Cli::command();
    let from_environment = frontend::load::setting("GOFLAGS").unwrap_or_default();
    let args = arguments::for_clap(&cli, args.collect(), &from_environment)
        .unwrap_or_else(|problem| refuse(&problem));
    let matches = cli.try_get_matches_from_mut(args).unwrap_or_else(|error| error.exit());
    let flags = matches.subcommand().map(|(_, flags)| flags);
    if let Some(directory) = flags.and_then(|it| it.try_get_one::<PathBuf>("directory").ok()?)
        && let Err(error) = std::env::set_current_dir(directory)
    {
        refuse(&format!("cannot change to {}: {error}", directory.display()));
    }
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command
}

fn refuse(problem: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::UnknownArgument, format!("{problem}\n")).exit()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }
}
