//! Which flags a package may ask for. Building a package must not run its code, and a compiler has
//! many flags that would, such as `-fplugin`.
//!
//! The lists are read from the source of the installed `go` command, so they are exactly that
//! release's, with its security fixes.

use std::fs;

use regex_lite::Regex;

use crate::{Result, Tools, words};

const SOURCE: &str = "src/cmd/go/internal/work/security.go";

pub struct Policy {
    /// The user's own rules, which come first.
    forbidden_by_user: Option<Regex>,
    allowed_by_user: Option<Regex>,
    forbidden: Vec<Regex>,
    allowed: Vec<Regex>,
    /// The flags whose value is the next word.
    with_value: Vec<String>,
}

impl Policy {
    /// `kind` is what stands before the colon of a `#cgo` line, such as `LDFLAGS`.
    pub fn of(kind: &str, tools: &Tools) -> Result<Policy> {
        let path = tools.root.join(SOURCE);
        let source = fs::read_to_string(&path).map_err(|error| {
            format!("cannot read {}, which lists the allowed flags: {error}", path.display())
        })?;
        let user = |suffix: &str| {
            let name = format!("CGO_{kind}_{suffix}");
            let pattern = (tools.setting)(&name).filter(|_| kind != "pkg-config");
            pattern
                .map(|it| Regex::new(&it).map_err(|error| format!("{name}: {error}")))
                .transpose()
        };
        let tool = match kind {
            "LDFLAGS" => "Linker",
            "pkg-config" => "PkgConfig",
            _ => "Compiler",
        };
        let patterns = |name: String| {
            let compile = |it| Regex::new(it).map_err(|error| format!("{SOURCE}: {error}"));
            entries(&source, &name).map(compile).collect::<Result<Vec<Regex>>>()
        };
        let with_value = format!("valid{tool}FlagsWithNextArg");
        Ok(Policy {
            forbidden_by_user: user("DISALLOW")?,
            allowed_by_user: user("ALLOW")?,
            forbidden: patterns(format!("invalid{tool}Flags"))?,
            allowed: patterns(format!("valid{tool}Flags"))?,
            with_value: entries(&source, &with_value).map(str::to_owned).collect(),
        })
    }

    /// The error is the first flag that is not allowed.
    pub fn check<'a>(&self, mut flags: &'a [String]) -> std::result::Result<(), &'a str> {
        while let [flag, rest @ ..] = flags {
            let by_user = |rule: &Option<Regex>| rule.as_ref().is_some_and(|it| is_whole(it, flag));
            flags = match rest {
                _ if by_user(&self.forbidden_by_user) => return Err(flag),
                _ if by_user(&self.allowed_by_user) || self.allows(flag) => rest,
                [value, rest @ ..] if self.with_value.contains(flag) && fits(flag, value) => rest,
                _ => return Err(flag),
            };
        }
        Ok(())
    }

    fn allows(&self, flag: &str) -> bool {
        let allows_one = |flag: &str| {
            let is_in = |list: &[Regex]| list.iter().any(|pattern| is_whole(pattern, flag));
            is_in(&self.allowed) && !is_in(&self.forbidden)
        };
        match flag.strip_prefix("-Wl,") {
            Some(list) if list.starts_with("--push-state,") => {
                list.split(',').all(|part| allows_one(&format!("-Wl,{part}")))
            }
            _ => allows_one(flag),
        }
    }
}

fn fits(flag: &str, value: &str) -> bool {
    let inner = match value.strip_prefix("-Wl,") {
        Some(inner) if flag.starts_with("-Wl,") && !inner.contains(',') => inner,
        _ if flag == "-I" => {
            value.strip_prefix("$SYSROOT").or(value.strip_prefix('=')).unwrap_or(value)
        }
        _ => value,
    };
    words::is_plain(inner)
}

fn is_whole(pattern: &Regex, flag: &str) -> bool {
    pattern.find(flag).is_some_and(|found| found.len() == flag.len())
}

/// The strings of `var NAME = []T{…}`, which has one to a line, as `"a",` or ``re(`a`),``.
fn entries<'a>(source: &'a str, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let list = source.split_once(&format!("\nvar {name} = ")).map_or("", |(_, rest)| rest);
    let lines = list.lines().skip(1).take_while(|line| !line.starts_with('}'));
    lines.map(str::trim_start).filter_map(|line| match line.strip_prefix("re(`") {
        Some(rest) => Some(rest.split_once('`')?.0),
        None => Some(line.strip_prefix('"')?.split_once('"')?.0),
    })
}
