//! Rewrites a command line in the manner of `go` into one that clap reads.

use std::collections::VecDeque;
use std::ffi::OsString;

/// Flags of Go's that we lack, and what to say about each.
const LACKING: &[(&str, &str)] = &[
    ("race msan asan", "phiscope has no race detector or sanitizer"),
    ("gcflags", "to see decisions use -m, and to switch optimizations off use -passes=none"),
    (
        "asmflags gccgoflags toolexec exec compiler pkgdir",
        "phiscope runs no other tools, but for C",
    ),
    ("buildmode linkshared", "phiscope writes only executables"),
    ("n x work", "phiscope builds in one process; -time-passes shows its stages"),
    ("fuzz fuzztime fuzzminimizetime", "phiscope runs the seeds of a fuzz test, and no more"),
    (
        "blockprofile blockprofilerate mutexprofile mutexprofilefraction",
        "phiscope profiles only time and memory",
    ),
    ("cover covermode coverpkg", "only `phiscope test` measures coverage"),
    ("overlay json", "this command has nothing like it"),
];

/// Flags of Go's that change nothing here, and whether each takes a value.
const HARMLESS: &[(&str, bool)] = &[
    ("a", false),
    ("modcacherw", false),
    ("buildvcs", false),
    ("installsuffix", true),
    ("vet", true),
];

/// So are these, with just these values.
const DEFAULTS: &[&str] = &[
    "buildmode=exe",
    "buildmode=default",
    "compiler=gc",
    "gcflags=",
    "race=false",
    "msan=false",
    "asan=false",
    "cover=false",
    "x=false",
    "json=false",
];

/// No program is likely to have these, so they are ours even directly after the target of `run`.
const OURS_AFTER_TARGET: &[&str] = &["passes", "stop-after", "print-after", "time-passes"];

/// `from_environment` is `GOFLAGS`, of which a command takes the flags that it knows.
pub fn for_clap(
    cli: &clap::Command,
    args: Vec<OsString>,
    from_environment: &str,
) -> Result<Vec<OsString>, String> {
    let mut pending = VecDeque::from(args);
    let mut done = Vec::from_iter(pending.pop_front());
    // Go takes `-C DIR` before the command too.
    if pending.front().is_some_and(|it| it == "-C")
        && let Some(name) = pending.remove(2)
    {
        pending.push_front(name);
    }
    let command = pending.front().and_then(|name| cli.find_subcommand(name));
    done.extend(command.and_then(|_| pending.pop_front()));
    let mut line = Line { command: command.unwrap_or(cli), done, passed_on: Vec::new() };
    if line.flag("tags").is_some() {
        for word in words(from_environment)? {
            line.take_default(&word).map_err(|problem| format!("in GOFLAGS: {problem}"))?;
        }
    }
    line.take_all(pending)?;
    if !line.passed_on.is_empty() {
        line.done.push("--".into());
    }
    Ok([line.done, line.passed_on].concat())
}

struct Line<'a> {
    command: &'a clap::Command,
    done: Vec<OsString>,
    /// The arguments of the program or of the tests.
    passed_on: Vec<OsString>,
}

/// `-name`, `--name` or `-name=value`
#[derive(Clone, Copy)]
struct Flag<'a> {
    name: &'a str,
    value: Option<&'a str>,
}

impl Flag<'_> {
    fn of(arg: &str) -> Option<Flag<'_>> {
        let rest =
            arg.strip_prefix("--").or_else(|| arg.strip_prefix('-')).filter(|it| !it.is_empty())?;
        Some(match rest.split_once('=') {
            Some((name, value)) => Flag { name, value: Some(value) },
            None => Flag { name: rest, value: None },
        })
    }
}

impl<'a> Line<'a> {
    fn take_all(&mut self, mut pending: VecDeque<OsString>) -> Result<(), String> {
        let (is_run, is_test) =
            (self.command.get_name() == "run", self.command.get_name() == "test");
        let mut last_target: Option<OsString> = None;
        while let Some(arg) = pending.pop_front() {
            let flag = arg.to_str().and_then(Flag::of);
            if arg == "--"
                || flag.is_some_and(|it| it.name == "args") && !(is_run && last_target.is_some())
            {
                break;
            }
            let is_file = |arg: &OsString| arg.as_encoded_bytes().ends_with(b".go");
            let is_of_program = is_run
                && last_target.as_ref().is_some_and(|last| match flag {
                    Some(flag) => !OURS_AFTER_TARGET.contains(&flag.name),
                    None => !(is_file(last) && is_file(&arg)),
                });
            match flag {
                _ if is_of_program => {
                    pending.push_front(arg);
                    break;
                }
                Some(flag) if self.take(flag, &mut pending)? => {}
                // What follows a flag of the tests' own may be its value, so it is no target.
                _ if is_test && (flag.is_some() || !self.passed_on.is_empty()) => {
                    self.passed_on.push(arg)
                }
                Some(flag) if flag.name.len() > 1 => self.push(flag),
                _ => {
                    last_target = Some(arg.clone());
                    self.done.push(arg);
                }
            }
        }
        self.passed_on.extend(pending);
        Ok(())
    }

    fn take_default(&mut self, word: &str) -> Result<(), String> {
        let flag = Flag::of(word).ok_or_else(|| format!("{word} is not a flag"))?;
        let needs_value = self.flag(flag.name).is_some_and(takes_value);
        if needs_value && flag.value.is_none() {
            return Err(format!("{word} needs a value"));
        }
        // These are meant for `go test`, whichever command runs.
        let is_for_tests = ["json", "cover", "covermode", "coverpkg"].contains(&flag.name);
        match self.command.get_name() {
            "test" => self.take(flag, &mut VecDeque::new()).map(drop),
            _ if is_for_tests => Ok(()),
            "build" | "run" => self.take(flag, &mut VecDeque::new()).map(drop),
            // A command that only looks at code takes just what decides which code that is.
            _ if ["tags", "mod", "modfile"].contains(&flag.name) => {
                self.take(flag, &mut VecDeque::new()).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// Says whether the flag is one of ours or of Go's.
    fn take(
        &mut self,
        mut flag: Flag<'_>,
        pending: &mut VecDeque<OsString>,
    ) -> Result<bool, String> {
        if self.command.get_name() == "test" {
            flag.name = flag.name.strip_prefix("test.").unwrap_or(flag.name);
        }
        let Flag { name, value } = flag;
        let Some(known) = self.flag(name) else { return self.take_foreign(flag, pending) };
        if known.get_action().takes_values() {
            self.push(flag);
            self.done.extend(
                (value.is_none() && takes_value(known)).then(|| pending.pop_front()).flatten(),
            );
            return Ok(true);
        }
        let switch = Flag { name, value: None };
        match value.unwrap_or("true") {
            "true" | "True" | "TRUE" | "t" | "T" | "1" => self.push(switch),
            "false" | "False" | "FALSE" | "f" | "F" | "0" => {
                self.done.retain(|arg| *arg != spelled(switch));
            }
            other => return Err(format!("invalid boolean value {other:?} for -{name}")),
        }
        Ok(true)
    }

    fn take_foreign(
        &mut self,
        flag: Flag<'_>,
        pending: &mut VecDeque<OsString>,
    ) -> Result<bool, String> {
        let Flag { name, value } = flag;
        if ["help", "h", "version", "V"].contains(&name) {
            self.push(flag);
            return Ok(true);
        } else if self.flag("tags").is_none() {
            return Ok(false);
        }
        if let Some(&(_, has_value)) = HARMLESS.iter().find(|(harmless, _)| *harmless == name) {
            (has_value && value.is_none()).then(|| pending.pop_front());
            return Ok(true);
        }
        // Only `build` has anything to be verbose about.
        if name == "v" || value.is_some_and(|value| DEFAULTS.contains(&&*format!("{name}={value}")))
        {
            return Ok(true);
        }
        match LACKING.iter().find(|(names, _)| names.split(' ').any(|it| it == name)) {
            Some((_, why)) => Err(format!("-{name} is a flag of go's that phiscope lacks: {why}")),
            None => Ok(false),
        }
    }

    fn flag(&self, name: &str) -> Option<&'a clap::Arg> {
        let is_named =
            |flag: &&clap::Arg| flag.get_long() == Some(name) || name.chars().eq(flag.get_short());
        self.command.get_arguments().find(is_named)
    }

    fn push(&mut self, flag: Flag<'_>) {
        self.done.push(spelled(flag));
    }
}

/// Whether the next argument is the flag's value, if none is attached.
fn takes_value(flag: &clap::Arg) -> bool {
    flag.get_action().takes_values() && !flag.is_require_equals_set()
}

/// Clap would read a long flag with one dash as a run of short ones.
fn spelled(Flag { name, value }: Flag<'_>) -> OsString {
    let dashes = if name.len() > 1 { "--" } else { "-" };
    format!("{dashes}{name}{}", value.map_or(String::new(), |value| format!("={value}"))).into()
}

/// Splits at spaces. A word may be in quotes, within which nothing is special.
fn words(text: &str) -> Result<Vec<String>, String> {
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let (word, after) = match rest.strip_prefix(['"', '\'']) {
            Some(quoted) => {
                quoted.split_once(&rest[..1]).ok_or(format!("unterminated string in {text}"))?
            }
            None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        words.push(word.to_owned());
        rest = after.trim_start();
    }
    Ok(words)
}

#[derive(Clone, Debug, Default)]
pub struct LinkerFlags {
    /// What `-X` sets: each variable's name and value.
    pub variables: Vec<(String, String)>,
    /// Those of `-extldflags`, for a program with C in it.
    pub for_c: Vec<String>,
}

pub fn linker_flags(text: &str) -> Result<LinkerFlags, String> {
    // A pattern of packages may come first, and only one is ever linked.
    let flags = text.split_once('=').filter(|_| !text.trim_start().starts_with(['-', '"', '\'']));
    let (mut words, mut found) =
        (words(flags.map_or(text, |it| it.1))?.into_iter(), LinkerFlags::default());
    while let Some(word) = words.next() {
        let Flag { name, value } = Flag::of(&word).ok_or(format!("{word} is not a flag"))?;
        let mut value = || value.map(str::to_owned).or_else(|| words.next()).unwrap_or_default();
        match name {
            "s" | "w" => {}
            "X" => {
                let definition = value();
                let (name, value) = definition
                    .split_once('=')
                    .filter(|it| it.0.contains('.'))
                    .ok_or("-X takes importpath.name=value")?;
                found.variables.push((name.to_owned(), value.to_owned()));
            }
            "extldflags" => found.for_c = self::words(&value())?,
            // There is one linker, and the executable has no id.
            "buildid" | "linkmode" | "checklinkname" | "compressdwarf" => _ = value(),
            _ => return Err(format!("-{name} is a flag of Go's linker that phiscope lacks")),
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    fn with_environment(line: &str, environment: &str) -> String {
        let args = format!("p {line}").split(' ').map(OsString::from).collect();
        let args = for_clap(&crate::cli::Cli::command(), args, environment);
        args.map_or_else(
            |problem| problem,
            |args| args[1..].join(" ".as_ref()).into_string().unwrap(),
        )
    }

    #[test]
    fn flags_are_read_as_go_reads_them() {
        for (line, expected) in [
            ("build -passes=dce -m --checks", "build --passes=dce -m --checks"),
            ("build -passes -dce -o -odd", "build --passes -dce -o -odd"),
            ("-C dir build -a -buildvcs=false -trimpath=true", "build -C dir --trimpath"),
            ("run x.go -- -passes", "run x.go -- -passes"),
            ("run -m a.go b.go c -m d.go", "run -m a.go b.go -- c -m d.go"),
            ("run . -passes none -v -- x", "run . --passes none -- -v -- x"),
            ("test -test.run X -short -short=false -vet off .", "test --run X ."),
            ("test . -update all -v -args -v", "test . -v -- -update all -v"),
        ] {
            assert_eq!(with_environment(line, ""), expected);
        }
    }

    #[test]
    fn a_command_takes_the_defaults_that_it_knows() {
        let defaults = "-count=1 -trimpath '-tags=a b'";
        assert_eq!(with_environment("build -trimpath=false", defaults), "build --tags=a b");
        assert_eq!(with_environment("test", defaults), "test --count=1 --trimpath --tags=a b");
    }

    #[test]
    fn a_flag_that_we_lack_is_named() {
        assert!(with_environment("test -race", "").contains("no race detector"));
        assert!(with_environment("build", "-race").starts_with("in GOFLAGS: -race"));
    }

    #[test]
    fn the_linker_sets_variables() {
        let set = linker_flags("all=-s -X 'main.a=b c' -X=m/p.d=e=f").unwrap().variables;
        assert_eq!(set, [("main.a".into(), "b c".into()), ("m/p.d".into(), "e=f".into())]);
        assert!(linker_flags("-X name").is_err() && linker_flags("-H windowsgui").is_err());
    }
}
