//! Reads `go.mod` and `go.work`, which share a syntax: see <https://go.dev/ref/mod#go-mod-file>.

use std::fs;
use std::path::{Path, PathBuf};

use super::GoVersion;
use super::environment::setting;
use crate::syntax;

#[derive(Default)]
pub struct Manifest {
    pub dir: PathBuf,
    pub module: String,
    /// Such as `1.26` or `1.26.3`.
    pub go: Option<String>,
    pub toolchain: Option<String>,
    /// Each is `key=value`.
    pub godebug: Vec<String>,
    pub requires: Vec<Release>,
    pub excludes: Vec<Release>,
    pub replaces: Vec<Replace>,
    /// Directories that patterns do not enter.
    pub ignores: Vec<String>,
    /// The module directories of a workspace.
    pub uses: Vec<PathBuf>,
}

/// One version of a module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    pub module: String,
    pub version: String,
}

pub struct Replace {
    pub module: String,
    /// Without one, every version is replaced.
    pub version: Option<String>,
    pub by: Replacement,
}

pub enum Replacement {
    Directory { written: String, dir: PathBuf },
    Module(Release),
}

/// The `go.work` and the `go.mod` that apply in a directory.
pub fn governing_files(dir: &Path) -> (Option<PathBuf>, Option<PathBuf>) {
    let nearest = |name| dir.ancestors().map(|dir| dir.join(name)).find(|file| file.is_file());
    let work = match setting("GOWORK").as_deref() {
        None | Some("auto") => nearest("go.work"),
        Some("off") => None,
        Some(file) => Some(file.into()),
    };
    (work, nearest("go.mod"))
}

impl Manifest {
    pub fn read(file: &Path) -> Result<Manifest, String> {
        let text = fs::read_to_string(file)
            .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
        let dir = file.parent().unwrap_or(file).to_owned();
        let mut manifest = Manifest { dir, ..Manifest::default() };
        let mut block: Option<String> = None;
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let malformed = || format!("{}:{number}:1: malformed line: {line:?}", file.display());
            let tokens = tokens(line).ok_or_else(malformed)?;
            let tokens = Vec::from_iter(tokens.iter().map(String::as_str));
            match (block.as_deref().as_ref(), tokens.as_slice()) {
                (_, []) | (None, [_, "(", ")"]) => {}
                (None, [verb, "("]) => block = Some((*verb).into()),
                (Some(_), [")"]) => block = None,
                (Some(verb), arguments) | (None, [verb, arguments @ ..]) => {
                    manifest.apply(verb, arguments).ok_or_else(malformed)?;
                }
            }
        }
        Ok(manifest)
    }

    /// The language version of the module's files. Go assumes 1.16 when none is given.
    pub fn language(&self) -> GoVersion {
        self.go.as_deref().and_then(GoVersion::parse).unwrap_or(GoVersion(16))
    }

    /// Since Go 1.17 a `go.mod` lists every module that its packages need, however indirectly.
    pub fn is_complete(&self) -> bool {
        self.language() >= GoVersion(17)
    }

    fn apply(&mut self, verb: &str, arguments: &[&str]) -> Option<()> {
        let release = |module: &str, version: &str| Release {
            module: module.into(),
            version: version.into(),
        };
        match (verb, arguments) {
            ("module", &[path]) => self.module = path.into(),
            ("go", &[version]) => {
                self.go = Some(GoVersion::parse(version).map(|_| version.into())?)
            }
            ("toolchain", &[name]) => self.toolchain = Some(name.into()),
            ("godebug", &[setting]) if setting.contains('=') => self.godebug.push(setting.into()),
            ("require", &[path, version]) => self.requires.push(release(path, version)),
            ("exclude", &[path, version]) => self.excludes.push(release(path, version)),
            ("ignore", &[dir]) => self.ignores.push(dir.into()),
            ("use", &[dir]) => self.uses.push(self.dir.join(dir)),
            ("replace", _) => {
                let arrow = arguments.iter().position(|&word| word == "=>")?;
                let by = match arguments[arrow + 1..] {
                    [dir] => {
                        Replacement::Directory { written: dir.into(), dir: self.dir.join(dir) }
                    }
                    [path, version] => Replacement::Module(release(path, version)),
                    _ => return None,
                };
                let version = (arrow == 2).then(|| arguments[1].into());
                self.replaces.push(Replace { module: arguments[0].into(), version, by });
            }
            ("module" | "go" | "godebug" | "require" | "exclude" | "use", _) => return None,
            // The others say nothing about a build, and later releases may add more.
            _ => {}
        }
        Some(())
    }
}

/// The words, strings and parentheses before a line's comment.
fn tokens(line: &str) -> Option<Vec<String>> {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start();
    while !rest.is_empty() && !rest.starts_with("//") {
        let end = rest.find(|c: char| c.is_whitespace() || "()".contains(c)).unwrap_or(rest.len());
        let end = rest[..end].find("//").unwrap_or(end).max(1);
        let (token, after) = match rest.starts_with(['"', '`']) {
            true => syntax::leading_string(rest)?,
            false => (rest[..end].to_owned(), &rest[end..]),
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    Some(tokens)
}

impl std::fmt::Display for Release {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}@{}", self.module, self.version)
    }
}
