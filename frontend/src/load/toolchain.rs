//! Finds the Go that `go` would use here, whose source is our standard library.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use super::environment::{module_cache, setting};
use super::manifest::{Manifest, governing_files};
use super::{GoVersion, release};

pub struct Toolchain {
    /// `GOROOT/src`
    pub source: PathBuf,
    /// Such as `go1.26.3`.
    pub name: String,
    pub version: GoVersion,
}

static FOUND: LazyLock<Result<Toolchain, String>> = LazyLock::new(find);

/// The toolchain, or what the user must do to have one.
pub fn toolchain() -> Result<&'static Toolchain, &'static str> {
    FOUND.as_ref().map_err(String::as_str)
}

/// `GOROOT/src`
pub fn source_root() -> Result<&'static Path, &'static str> {
    toolchain().map(|toolchain| toolchain.source.as_path())
}

/// The release of the standard library.
pub fn version() -> GoVersion {
    toolchain().map_or(GoVersion::LATEST, |toolchain| toolchain.version)
}

fn find() -> Result<Toolchain, String> {
    let advice =
        format!("install Go 1.{}, and put `go` on PATH or set GOROOT", GoVersion::LATEST.0);
    let root = setting("GOROOT").map(PathBuf::from).or_else(root_on_path).ok_or(&advice)?;
    let installed = Toolchain::at(&root).map_err(|problem| format!("{problem}; {advice}"))?;
    let chosen = installed.switched().unwrap_or(installed);
    if chosen.version < release::OLDEST {
        let (root, name) = (root.display(), chosen.name);
        return Err(format!("{root} holds {name}, which is not supported; {advice}"));
    }
    Ok(chosen)
}

/// A `go` that lies in no toolchain is the shim of a version manager, and only it knows more.
fn root_on_path() -> Option<PathBuf> {
    let command = on_path("go")?;
    let root = command.ancestors().nth(2).filter(|root| root.join("VERSION").is_file());
    root.map(Path::to_owned).or_else(|| ask_for_root(&on_path_as_linked("go")?))
}

fn on_path(name: &str) -> Option<PathBuf> {
    on_path_as_linked(name)?.canonicalize().ok()
}

fn on_path_as_linked(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|dir| dir.join(name)).find(|file| file.is_file())
}

fn ask_for_root(go: &Path) -> Option<PathBuf> {
    // Told to stay local, it downloads nothing.
    let mut command = Command::new(go);
    command.args(["env", "GOROOT"]).env("GOTOOLCHAIN", "local").stdin(Stdio::null());
    let answer = String::from_utf8(command.output().ok()?.stdout).ok()?;
    Some(answer.trim()).filter(|root| !root.is_empty()).map(PathBuf::from)
}

impl Toolchain {
    fn at(root: &Path) -> Result<Toolchain, String> {
        let unreadable =
            |name, error| format!("cannot read {}: {error}", root.join(name).display());
        let text =
            fs::read_to_string(root.join("VERSION")).map_err(|it| unreadable("VERSION", it))?;
        let name = text.split_whitespace().next().unwrap_or("").to_owned();
        let version = GoVersion::parse(&name)
            .ok_or_else(|| format!("{} holds {name}, which is no release", root.display()))?;
        let source = root.join("src");
        Ok(Toolchain { source: source.canonicalize().unwrap_or(source), name, version })
    }

    /// The toolchain that `GOTOOLCHAIN` or the module makes `go` switch to, if that has been
    /// fetched. See <https://go.dev/doc/toolchain>.
    fn switched(&self) -> Option<Toolchain> {
        let choice = setting("GOTOOLCHAIN").unwrap_or_else(|| "auto".into());
        let (least, follows_module) = match choice.split_once('+') {
            None if choice == "auto" || choice == "path" => ("local", true),
            None => (choice.as_str(), false),
            Some((least, _)) => (least, true),
        };
        let mut names = vec![if least == "local" { self.name.clone() } else { least.to_owned() }];
        if follows_module
            && let (work, module) = governing_files(&env::current_dir().ok()?)
            && let Some(manifest) = work.or(module).and_then(|file| Manifest::read(&file).ok())
            && manifest.toolchain.as_deref() != Some("default")
        {
            // `go 1.26` asks for the first release of that language.
            let first = |go: String| if go.matches('.').count() == 1 { go + ".0" } else { go };
            names.extend(manifest.go.map(|go| format!("go{}", first(go))));
            names.extend(manifest.toolchain);
        }
        let wanted = names.into_iter().rev().max_by_key(|name| release_order(name))?;
        if release_order(&wanted) == release_order(&self.name) {
            return None;
        }
        let (os, arch) = (env::consts::OS.replace("macos", "darwin"), host_architecture());
        let fetched =
            module_cache()?.join(format!("golang.org/toolchain@v0.0.1-{wanted}.{os}-{arch}"));
        let wrapped = || Toolchain::at(&ask_for_root(&on_path_as_linked(&wanted)?)?).ok();
        Toolchain::at(&fetched).ok().or_else(wrapped)
    }
}

fn host_architecture() -> &'static str {
    if env::consts::ARCH == "aarch64" { "arm64" } else { "amd64" }
}

/// The minor and patch numbers of a name such as `go1.26.3`.
fn release_order(name: &str) -> (Option<GoVersion>, u32) {
    let patch = name.split(['.', '-']).nth(2).and_then(|patch| patch.parse().ok());
    (GoVersion::parse(name), patch.unwrap_or(0))
}
