//! The command line. Each command's own flags are beside its code, in `commands`.

use std::ffi::OsString;

use clap::{Args, CommandFactory, FromArgMatches, Parser};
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
#[command(name = "phiscope", version, after_help = EXAMPLES)]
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
    pub tags: TagFlags,
}

#[derive(Args, Clone, Debug, Default)]
pub struct TagFlags {
    /// Build tags to set, separated by commas
    #[arg(id = "tags", long = "tags", value_name = "LIST", value_delimiter = ',')]
    pub list: Vec<String>,
}

impl TargetFlags {
    pub fn request(&self) -> frontend::Request {
        let tags = self.tags.list.clone();
        frontend::Request { targets: self.targets.clone(), tags, ..Default::default() }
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
    let args = double_dashes(&cli, args.collect());
    let parsed =
        cli.try_get_matches_from_mut(args).and_then(|matches| Cli::from_arg_matches(&matches));
    parsed.unwrap_or_else(|error| error.exit()).command
}

/// Go's tools write long flags with one dash, which clap would read as a run of short ones.
fn double_dashes(cli: &clap::Command, mut args: Vec<OsString>) -> Vec<OsString> {
    let command = args.get(1).and_then(|name| cli.find_subcommand(name)).unwrap_or(cli);
    let mut is_value = false;
    for arg in args.iter_mut().skip(1).take_while(|arg| *arg != "--") {
        let is_flag = !std::mem::take(&mut is_value);
        let Some(rest) = arg.to_str().and_then(|text| text.strip_prefix('-')).filter(|_| is_flag)
        else {
            continue;
        };
        let rest = rest.strip_prefix('-').unwrap_or(rest);
        let name = rest.split('=').next().unwrap_or(rest);
        if rest == "args" {
            *arg = "--".into();
            break;
        }
        let is_named =
            |flag: &&clap::Arg| flag.get_long() == Some(name) || name.chars().eq(flag.get_short());
        let flag = command.get_arguments().find(is_named);
        is_value = name == rest
            && flag.is_some_and(|flag| {
                flag.get_action().takes_values() && !flag.is_require_equals_set()
            });
        if name.len() > 1 {
            *arg = format!("--{rest}").into();
        }
    }
    args
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(line: &str) -> String {
        let args = double_dashes(&Cli::command(), line.split(' ').map(OsString::from).collect());
        args.join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn long_flags_take_one_dash_or_two() {
        assert_eq!(
            rewritten("p build -passes=dce -m --checks"),
            "p build --passes=dce -m --checks"
        );
    }

    #[test]
    fn values_and_program_arguments_are_left_alone() {
        assert_eq!(rewritten("p build -passes -dce -o -odd"), "p build --passes -dce -o -odd");
        assert_eq!(rewritten("p run x.go -- -passes"), "p run x.go -- -passes");
    }
}
