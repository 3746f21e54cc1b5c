//! Finds the installed Go toolchain, whose source is our standard library. No process is started.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use super::GoVersion;

/// The standard library is tied to its runtime, so our overlays fit one release.
const SUPPORTED: GoVersion = GoVersion::LATEST;

static SOURCE_ROOT: LazyLock<Result<PathBuf, String>> = LazyLock::new(find);

/// `GOROOT/src`, or what the user must do to have one.
pub fn source_root() -> Result<&'static Path, &'static str> {
    SOURCE_ROOT.as_deref().map_err(String::as_str)
}

fn find() -> Result<PathBuf, String> {
    let advice = format!("install Go 1.{}, and put `go` on PATH or set GOROOT", SUPPORTED.0);
    let root = variable("GOROOT").or_else(root_on_path).ok_or_else(|| advice.clone())?;
    let version_file = root.join("VERSION");
    let text = fs::read_to_string(&version_file)
        .map_err(|error| format!("cannot read {}: {error}; {advice}", version_file.display()))?;
    let version = text.lines().next().unwrap_or("");
    if GoVersion::parse(version) != Some(SUPPORTED) {
        return Err(format!(
            "{} holds {version}, which is not supported; {advice}",
            root.display()
        ));
    }
    fs::canonicalize(root.join("src"))
        .map_err(|error| format!("cannot read the source in {}: {error}; {advice}", root.display()))
}

fn root_on_path() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let commands = env::split_paths(&path).filter_map(|dir| dir.join("go").canonicalize().ok());
    let mut roots = commands.filter_map(|command| Some(command.parent()?.parent()?.to_owned()));
    roots.find(|root| root.join("VERSION").is_file())
}

/// Where `go mod download` puts modules.
pub fn module_cache() -> Option<PathBuf> {
    setting("GOMODCACHE").or_else(|| {
        let first_of_gopath = setting("GOPATH").and_then(|list| env::split_paths(&list).next());
        Some(first_of_gopath.or_else(|| Some(variable("HOME")?.join("go")))?.join("pkg/mod"))
    })
}

/// An environment variable, or what `go env -w` has stored for it.
fn setting(name: &str) -> Option<PathBuf> {
    variable(name).or_else(|| {
        let config =
            variable("XDG_CONFIG_HOME").or_else(|| Some(variable("HOME")?.join(".config")));
        let stored =
            fs::read_to_string(variable("GOENV").or(config.map(|dir| dir.join("go/env")))?);
        stored
            .ok()?
            .lines()
            .find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.into()))
    })
}

pub fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
