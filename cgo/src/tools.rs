//! Which programs to run, as Go would choose them, and running them.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;
use std::{env, fs};

use crate::{Result, words};

pub struct Tools {
    /// `GOROOT`
    pub(crate) root: PathBuf,
    /// What `go env` would say of a name, unless that is its default.
    pub(crate) setting: fn(&str) -> Option<String>,
}

/// What a program wrote.
pub(crate) struct Output {
    pub out: String,
    pub errors: String,
}

impl Tools {
    pub fn new(root: &Path, setting: fn(&str) -> Option<String>) -> Tools {
        Tools { root: root.to_owned(), setting }
    }

    /// `Ok` if files that import `"C"` are a part of a build, and otherwise why they are not.
    pub fn check_enabled(&self) -> Result<()> {
        let built_in = || self.built_with("internal/buildcfg/zbootstrap.go", "DefaultCGO_ENABLED");
        match ((self.setting)("CGO_ENABLED").as_deref(), built_in) {
            (Some("1"), _) => Ok(()),
            (Some("0"), _) => Err("CGO_ENABLED is 0".into()),
            (_, built_in) => match built_in().as_deref() {
                Some("0") => Err("this Go has cgo off unless CGO_ENABLED is 1".into()),
                Some("1") => Ok(()),
                _ if (self.setting)("CC").is_some() || self.compiler(false).is_ok() => Ok(()),
                _ => Err("there is no C compiler on PATH".into()),
            },
        }
    }

    /// The string after `marker` in a file that was written when the toolchain was built.
    fn built_with(&self, file: &str, marker: &str) -> Option<String> {
        let text = fs::read_to_string(self.root.join("src").join(file)).ok()?;
        Some(text.split_once(marker)?.1.split(['"', '`']).nth(1)?.to_owned())
    }

    /// The words of a setting.
    pub(crate) fn words(&self, name: &str, default: &str) -> Result<Vec<String>> {
        let text = (self.setting)(name).unwrap_or_else(|| default.into());
        words::split(&text).ok_or_else(|| format!("{name} has an unclosed quote"))
    }

    /// The command for C or C++, whose first word is the program's path.
    pub(crate) fn compiler(&self, is_cxx: bool) -> Result<Vec<String>> {
        let (name, usual) = if is_cxx { ("CXX", "g++") } else { ("CC", "gcc") };
        let marker = format!("func Default{name}(");
        let default = self.built_with("cmd/go/internal/cfg/zdefaultcc.go", &marker);
        // A toolchain that was built without cgo names something that is no compiler.
        let default = default.filter(|it| find_program(it).is_some());
        let mut command = self.words(name, default.as_deref().unwrap_or(usual))?;
        let program = command.first().map_or("", String::as_str);
        let language = if is_cxx { "C++" } else { "C" };
        let path = find_program(program).ok_or_else(|| {
            format!("{language} compiler {program:?} not found; install one, or set {name}")
        })?;
        command[0] = path.to_string_lossy().into_owned();
        Ok(command)
    }

    pub(crate) fn cgo(&self) -> Result<PathBuf> {
        let path = self.root.join("pkg/tool/linux_amd64/cgo");
        let advice = "cgo needs the Go for linux/amd64";
        path.is_file()
            .then(|| path.clone())
            .ok_or(format!("{} is missing; {advice}", path.display()))
    }
}

/// Only absolute folders of `PATH` count, since the tools run in a package's directory.
fn find_program(name: &str) -> Option<PathBuf> {
    if name.contains('/') {
        return std::path::absolute(name).ok().filter(|path| path.is_file());
    }
    let folders = env::split_paths(&env::var_os("PATH")?).collect::<Vec<_>>();
    folders.iter().filter(|it| it.is_absolute()).map(|it| it.join(name)).find(|it| it.is_file())
}

/// What tells one release of a program from another, and its view of headers from another.
pub(crate) fn identity(program: impl AsRef<Path>) -> impl std::hash::Hash {
    let file: Option<(u64, Option<SystemTime>)> =
        fs::metadata(program).ok().map(|it| (it.len(), it.modified().ok()));
    (file, ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"].map(env::var_os))
}

pub(crate) fn command(words: &[String], dir: &Path) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(dir);
    command
}

/// The error is what the program complained of.
pub(crate) fn run(command: &mut Command) -> Result<Output> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.env("TERM", "dumb").stdin(Stdio::null()).output();
    let output = output.map_err(|error| format!("cannot run {name}: {error}"))?;
    let [out, errors] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    match errors.trim_end() {
        _ if output.status.success() => Ok(Output { out, errors }),
        "" => Err(format!("{name} failed: {}", output.status)),
        complaint => Err(complaint.to_owned()),
    }
}

/// A folder that is deleted with this value, and holds these files.
pub(crate) fn scratch<'a>(
    files: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<tempfile::TempDir> {
    let make = || -> std::io::Result<_> {
        let parent = std::path::absolute(env::temp_dir())?;
        let folder = tempfile::Builder::new().prefix("phiscope-cgo").tempdir_in(parent)?;
        files.into_iter().try_for_each(|(name, text)| fs::write(folder.path().join(name), text))?;
        Ok(folder)
    };
    make().map_err(|error| format!("cannot write temporary files: {error}"))
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}
