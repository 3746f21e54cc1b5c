//! The flags for a package's C: those of the environment, of its `#cgo` lines, and of `pkg-config`.

use std::path::Path;

use crate::allowed::Policy;
use crate::{Result, Tools, tools, words};

const KINDS: [&str; 6] = ["CPPFLAGS", "CFLAGS", "CXXFLAGS", "FFLAGS", "LDFLAGS", "pkg-config"];

/// What the `#cgo` lines ask for, in the order of [`KINDS`].
#[derive(Default)]
pub struct Flags([Vec<String>; KINDS.len()]);

/// All the flags, for each tool.
pub(crate) struct Complete {
    pub c: Vec<String>,
    pub cxx: Vec<String>,
    pub link: Vec<String>,
}

impl Flags {
    /// Takes in one line of a preamble, if it is `#cgo [CONDITIONS] KIND: FLAGS`. `holds` judges
    /// one condition, such as `linux,!arm64`.
    pub fn read_line(
        &mut self,
        line: &str,
        dir: &Path,
        holds: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        let line = line.trim();
        let Some(rest) = line.strip_prefix("#cgo").filter(|it| it.starts_with([' ', '\t'])) else {
            return Ok(());
        };
        // These two are for Go's tool.
        if let ["noescape" | "nocallback", _] = Vec::from_iter(rest.split_whitespace())[..] {
            return Ok(());
        }
        let invalid = || format!("invalid #cgo line: {line}");
        let (head, tail) = rest.split_once(':').ok_or_else(invalid)?;
        let mut conditions = Vec::from_iter(head.split_whitespace());
        let kind = conditions.pop().ok_or_else(invalid)?;
        if !conditions.is_empty() && !conditions.into_iter().any(holds) {
            return Ok(());
        }
        let index = KINDS.iter().position(|&it| it == kind);
        let index = index.ok_or_else(|| format!("invalid #cgo verb: {line}"))?;
        let mut flags = words::split(tail).ok_or_else(invalid)?;
        for flag in &mut flags {
            if flag.is_empty() || !flag.replace("${SRCDIR}", "").chars().all(is_harmless) {
                return Err(format!("malformed #cgo argument: {flag}"));
            }
            *flag = flag.replace("${SRCDIR}", &dir.to_string_lossy());
        }
        make_absolute(&mut flags, dir);
        self.0[index].extend(flags);
        Ok(())
    }

    /// A flag's value may be on the next line, so the lists are checked only now.
    pub(crate) fn complete(&self, dir: &Path, tools: &Tools) -> Result<Complete> {
        let [cpp, c, cxx, _, link, packages] = &self.0;
        for (kind, flags) in KINDS.iter().zip(&self.0).filter(|(kind, _)| **kind != "pkg-config") {
            check(kind, flags, &format!("#cgo {kind}"), tools)?;
        }
        let [includes, libraries] = ask_pkg_config(packages, dir, tools)?;
        let cpp = [tools.words("CGO_CPPFLAGS", "")?, cpp.clone(), includes].concat();
        let usual = |name| tools.words(name, "-O2 -g");
        Ok(Complete {
            c: [cpp.clone(), usual("CGO_CFLAGS")?, c.clone()].concat(),
            cxx: [cpp, usual("CGO_CXXFLAGS")?, cxx.clone()].concat(),
            link: [usual("CGO_LDFLAGS")?, link.clone(), libraries].concat(),
        })
    }
}

fn is_harmless(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || !character.is_ascii()
        || "+-.,/=_:$@%! ~^".contains(character)
}

/// The folders of `-I` and `-L` are relative to the package.
fn make_absolute(flags: &mut [String], dir: &Path) {
    let mut is_folder = false;
    for flag in flags {
        let start = match flag.get(..2) {
            _ if is_folder => Some(0),
            Some("-I" | "-L") if flag.len() > 2 => Some(2),
            _ => None,
        };
        is_folder = !is_folder && matches!(flag.as_str(), "-I" | "-L");
        if let Some(start) = start {
            *flag = format!("{}{}", &flag[..start], dir.join(&flag[start..]).display());
        }
    }
}

fn check(kind: &str, flags: &[String], origin: &str, tools: &Tools) -> Result<()> {
    if flags.is_empty() {
        return Ok(());
    }
    Policy::of(kind, tools)?.check(flags).map_err(|flag| match kind {
        "pkg-config" => format!("invalid flag in {origin}: {flag}"),
        _ => format!("invalid flag in {origin}: {flag} (CGO_{kind}_ALLOW can allow it)"),
    })
}

/// The flags for compiling, and those for linking.
fn ask_pkg_config(wanted: &[String], dir: &Path, tools: &Tools) -> Result<[Vec<String>; 2]> {
    if wanted.is_empty() {
        return Ok(Default::default());
    }
    let (options, packages): (Vec<String>, Vec<String>) =
        wanted.iter().filter(|it| *it != "--").cloned().partition(|it| it.starts_with("--"));
    if let Some(name) = packages.iter().find(|name| !words::is_plain(name)) {
        return Err(format!("invalid pkg-config package name: {name}"));
    }
    // Go 1.25 may have no list of these.
    let unusual = Vec::from_iter(options.iter().filter(|it| *it != "--static").cloned());
    check("pkg-config", &unusual, "#cgo pkg-config", tools)?;
    let program = tools.words("PKG_CONFIG", "pkg-config")?;
    let ask = |question: &str, kind: &str| -> Result<Vec<String>> {
        let mut command = tools::command(program.get(..1).ok_or("PKG_CONFIG is blank")?, dir);
        let answer = tools::run(command.arg(question).args(&options).arg("--").args(&packages))?;
        let flags = words::split(&answer.out).ok_or("pkg-config left a quote open")?;
        check(kind, &flags, &format!("pkg-config {question}"), tools).map(|()| flags)
    };
    Ok([ask("--cflags", "CFLAGS")?, ask("--libs", "LDFLAGS")?])
}
