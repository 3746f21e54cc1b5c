//! Reads `go.mod` and `go.work`, which share a syntax.

use std::fs;
use std::path::{Path, PathBuf};

use super::GoVersion;

#[derive(Default)]
pub struct Manifest {
    pub dir: PathBuf,
    pub module: String,
    pub go: Option<GoVersion>,
    /// Module paths with their versions.
    pub requires: Vec<(String, String)>,
    pub replaces: Vec<Replace>,
    /// The module directories of a workspace.
    pub uses: Vec<PathBuf>,
}

pub struct Replace {
    pub module: String,
    /// Without one, every version is replaced.
    pub version: Option<String>,
    pub by: Replacement,
}

pub enum Replacement {
    Directory(PathBuf),
    Module(String, String),
}

impl Manifest {
    pub fn read(file: &Path) -> Result<Manifest, String> {
        let text = fs::read_to_string(file)
            .map_err(|error| format!("cannot read {}: {error}", file.display()))?;
        let dir = file.parent().unwrap_or(file).to_owned();
        let mut manifest = Manifest { dir, ..Manifest::default() };
        let mut block: Option<&str> = None;
        for (index, line) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            let understood = match (&{ block }, words(line).as_slice()) {
                (_, []) => true,
                (None, [verb, "("]) => block.replace(*verb).is_none(),
                (Some(_), [")"]) => block.take().is_some(),
                (Some(verb), arguments) | (None, [verb, arguments @ ..]) => {
                    manifest.apply(verb, arguments).is_some()
                }
            };
            if !understood {
                return Err(format!(
                    "{}:{}:1: malformed line: {line:?}",
                    file.display(),
                    index + 1
                ));
            }
        }
        Ok(manifest)
    }

    /// The language version of the module's files. Go assumes 1.16 when none is given.
    pub fn language(&self) -> GoVersion {
        self.go.unwrap_or(GoVersion(16))
    }

    fn apply(&mut self, verb: &str, arguments: &[&str]) -> Option<()> {
        match (verb, arguments) {
            (_, ["()"] | ["(", ")"]) => {}
            ("module", &[path]) => self.module = path.into(),
            ("go", &[version]) => self.go = Some(GoVersion::parse(version)?),
            ("require", &[path, version]) => self.requires.push((path.into(), version.into())),
            ("use", &[dir]) => self.uses.push(self.dir.join(dir)),
            ("replace", _) => {
                let arrow = arguments.iter().position(|&word| word == "=>")?;
                let by = match arguments[arrow + 1..] {
                    [dir] => Replacement::Directory(self.dir.join(dir)),
                    [path, version] => Replacement::Module(path.into(), version.into()),
                    _ => return None,
                };
                let version = (arrow == 2).then(|| arguments[1].into());
                self.replaces.push(Replace { module: arguments[0].into(), version, by });
            }
            ("module" | "go" | "require" | "use", _) => return None,
            _ => {}
        }
        Some(())
    }
}

/// Splits at spaces, except within quotes, and stops at a comment.
pub fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = line.trim_start();
    while !rest.is_empty() && !rest.starts_with("//") {
        let (word, after) = match rest.strip_prefix(['"', '`']) {
            Some(quoted) => quoted.split_once(&rest[..1]),
            None => rest.split_once(char::is_whitespace),
        }
        .unwrap_or((rest, ""));
        words.push(word);
        rest = after.trim_start();
    }
    words
}
