//! Finds what the linker must read beside the objects.
//!
//! Only the C compiler knows its start-up files, its folders, and what a flag such as `-fopenmp`
//! means. With `-###` it prints the command of its own linker and runs nothing. That command is
//! read here, and the libraries in it are looked up as `ld` would.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ir::foreign::{Input, Inputs, Package};

use crate::compile::{Objects, is_cxx};
use crate::{Result, Tools, script, tools, words};

/// Keeps the place of the objects in the command.
const OBJECTS: &str = "-lphiscope.objects";

/// Flags of `ld` that change nothing that a program could see. The first take a value.
const IDLE_PAIRS: &str = "-plugin -m -o -rpath-link -O";
const IDLE_PREFIXES: &str = "-plugin-opt --build-id --eh-frame-hdr --hash-style -L -O -s -S -( -) \
    --start-group --end-group --sysroot --warn- --no-warn- --no-undefined --allow-shlib-undefined \
    --no-allow-shlib-undefined --gc-sections --no-gc-sections --sort-common -Bsymbolic -rpath-link \
    --enable-new-dtags --disable-new-dtags --no-add-needed --no-copy-dt-needed-entries -pie -no-pie \
    --compress-debug-sections --as-needed --relax --no-relax --strip- -fuse-ld -v";

/// How the libraries that follow are taken.
#[derive(Clone, Copy, Default)]
struct Mode {
    as_needed: bool,
    is_static: bool,
    is_whole: bool,
}

struct Gatherer<'a> {
    packages: &'a [Arc<Package>],
    folders: Vec<PathBuf>,
    /// The folder that stands for `/`, if the compiler has its own C library.
    root: Option<&'a str>,
    seen: BTreeSet<PathBuf>,
    inputs: Inputs,
}

pub fn gather(packages: &[Arc<Package>], mut objects: Objects, tools: &Tools) -> Result<Inputs> {
    let command = linker_command(packages, tools)?;
    let after = |flag: &'static str| {
        let joined = command.iter().map(move |word| word.strip_prefix(flag));
        let next = command.iter().skip(1).map(|it| Some(&**it)).chain([None]);
        joined.zip(next).filter_map(|(rest, next)| if rest?.is_empty() { next } else { rest })
    };
    let root = after("--sysroot=").next();
    let usual = ["/usr/local/lib", "/lib64", "/usr/lib64", "/lib", "/usr/lib"];
    let usual = usual.map(|folder| PathBuf::from(root.unwrap_or("").to_owned() + folder));
    let folders = after("-L").map(PathBuf::from).chain(usual).collect();
    let (seen, inputs) = Default::default();
    let mut gatherer = Gatherer { packages, folders, root, seen, inputs };

    let (mut mode, mut saved) = (Mode::default(), Vec::new());
    let mut words = command.iter().map(String::as_str).skip(1);
    while let Some(word) = words.next() {
        let (inputs, mut value) = (&mut gatherer.inputs, || words.next().unwrap_or("").to_owned());
        match word {
            OBJECTS => inputs.files.append(&mut objects.files),
            "-dynamic-linker" | "--dynamic-linker" => inputs.interpreter = Some(value()),
            "-rpath" | "--rpath" | "-R" => inputs.run_path.push(value()),
            "-E" | "-export-dynamic" | "--export-dynamic" => inputs.exports_all = true,
            "--no-export-dynamic" => inputs.exports_all = false,
            "--allow-multiple-definition" => inputs.allows_duplicates = true,
            "--no-allow-multiple-definition" => inputs.allows_duplicates = false,
            "--warn-unresolved-symbols" => inputs.allows_undefined = true,
            "-z" => inputs.binds_now |= value() == "now",
            "--as-needed" | "--no-as-needed" => mode.as_needed = word == "--as-needed",
            "--whole-archive" | "--no-whole-archive" => mode.is_whole = word == "--whole-archive",
            "-Bstatic" | "-dn" | "-static" | "--static" => mode.is_static = true,
            "-Bdynamic" | "-dy" => mode.is_static = false,
            "--push-state" => saved.push(mode),
            "--pop-state" => mode = saved.pop().unwrap_or_default(),
            "-L" => _ = value(),
            "-l" => gatherer.add_library(&value(), mode)?,
            _ if let Some(name) = word.strip_prefix("-l") => gatherer.add_library(name, mode)?,
            _ if !word.starts_with('-') => gatherer.add_file(Path::new(word), word, mode)?,
            _ if let Some(folder) = word.strip_prefix("-rpath=").or(word.strip_prefix("-R")) => {
                inputs.run_path.push(folder.into())
            }
            _ if let Some((_, policy)) = word.split_once("-unresolved-symbols=") => {
                inputs.allows_undefined = matches!(policy, "ignore-all" | "ignore-in-object-files")
            }
            _ if IDLE_PAIRS.split(' ').any(|it| it == word) => _ = value(),
            "-shared" => return Err(gatherer.unsupported(word)),
            _ if IDLE_PREFIXES.split_whitespace().any(|it| word.starts_with(it)) => {}
            _ => return Err(gatherer.unsupported(word)),
        }
    }
    Ok(gatherer.inputs)
}

fn linker_command(packages: &[Arc<Package>], tools: &Tools) -> Result<Vec<String>> {
    let has_cxx = packages.iter().flat_map(|it| &it.sources).any(|name| is_cxx(name));
    let mut command = tools::command(&tools.compiler(has_cxx)?, Path::new("."));
    command.args(["-###", "-m64", "-pthread", OBJECTS]);
    for package in packages.iter().rev() {
        for flag in &package.link_flags {
            // A file's path is relative to the package.
            let beside = package.dir.join(flag);
            command.arg(if words::is_plain(flag) && beside.is_file() {
                beside
            } else {
                flag.into()
            });
        }
    }
    let plan = tools::run(command.arg("-no-pie"))?.errors;
    let mut commands = plan.lines().filter(|it| it.starts_with(' ')).filter_map(words::split);
    let found = commands.rfind(|words| words.iter().any(|word| word == OBJECTS));
    found.ok_or_else(|| format!("the C compiler does not say how it would link:\n{plan}"))
}

impl Gatherer<'_> {
    fn add_library(&mut self, name: &str, mode: Mode) -> Result<()> {
        let names = match name.strip_prefix(':') {
            Some(exact) => vec![exact.to_owned()],
            None if mode.is_static => vec![format!("lib{name}.a")],
            None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
        };
        match self.search(&names) {
            Some((path, name)) => self.add_file(&path, &name, mode),
            None => {
                let folders = self.folders.iter().filter_map(|it| it.canonicalize().ok());
                let folders = BTreeSet::from_iter(folders.map(|it| it.display().to_string()));
                Err(format!(
                    "cannot find the library -l{name}, which {} wants: no {} in {}",
                    self.who_wants(name),
                    names.join(" or "),
                    Vec::from_iter(folders).join(", ")
                ))
            }
        }
    }

    fn search(&self, names: &[String]) -> Option<(PathBuf, String)> {
        let in_folder = |folder: &PathBuf| {
            names.iter().map(|it| (folder.join(it), it.clone())).find(|(path, _)| path.is_file())
        };
        self.folders.iter().find_map(in_folder)
    }

    fn add_file(&mut self, path: &Path, load_name: &str, mode: Mode) -> Result<()> {
        let wanted = |error| format!("{error}; {} wants it", self.who_wants(load_name));
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // The linker goes back to earlier archives by itself. This also ends a cycle of scripts.
        if self.seen.contains(&real) {
            return Ok(());
        }
        let (name, bytes) = (real.display().to_string(), tools::read(path).map_err(wanted)?);
        self.seen.insert(real.clone());
        if bytes.starts_with(b"\x7fELF") || bytes.starts_with(b"!<arch>\n") {
            let (Mode { as_needed, is_whole, .. }, load_name) = (mode, load_name.to_owned());
            self.inputs.files.push(Input { name, bytes, load_name, as_needed, is_whole });
            return Ok(());
        }
        let files = str::from_utf8(&bytes).ok().and_then(script::files);
        for (file, as_needed) in files.ok_or(format!("{name} is no object, archive or library"))? {
            let mode = Mode { as_needed: mode.as_needed || as_needed, ..mode };
            let root = self.root.filter(|root| path.starts_with(root)).unwrap_or("");
            match file.strip_prefix("-l") {
                Some(name) => self.add_library(name, mode)?,
                None if file.starts_with('/') => {
                    self.add_file(Path::new(&(root.to_owned() + &file)), &file, mode)?
                }
                None if real.with_file_name(&file).is_file() => {
                    self.add_file(&real.with_file_name(&file), &file, mode)?
                }
                None => self.add_library(&format!(":{file}"), mode)?,
            }
        }
        Ok(())
    }

    fn who_wants(&self, word: &str) -> String {
        let asks = |package: &&Arc<Package>| {
            let mut parts = package.link_flags.iter().flat_map(|flag| flag.split(','));
            parts.any(|part| part == word || part.strip_prefix("-l") == Some(word))
        };
        let package = self.packages.iter().find(asks);
        package.map_or("the C compiler".into(), |package| format!("package {}", package.path))
    }

    fn unsupported(&self, flag: &str) -> String {
        format!("phiscope's linker does not support {flag}, which {} wants", self.who_wants(flag))
    }
}
