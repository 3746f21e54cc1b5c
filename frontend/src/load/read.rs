//! Reads the files that make up a package, as text.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io};

use memchr::memmem;

use super::builtin::{self, Overlay};
use super::constraint::{Architecture, Verdict};
use super::target::Place;
use super::{GoVersion, Origin, Request};

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Text {
    /// As messages show it.
    pub name: String,
    /// As the executable has it.
    pub path: String,
    pub text: String,
    pub version: GoVersion,
    /// Why this is not Go source, and at which offset that shows.
    pub fault: Option<(usize, &'static str)>,
}

impl Text {
    pub fn new(name: String, text: String) -> Text {
        Text { path: name.clone(), name, text, version: GoVersion::LATEST, fault: None }
    }
}

#[derive(Default)]
pub struct Texts {
    pub files: Vec<Text>,
    pub assembly: Vec<Text>,
    pub has_foreign_code: bool,
    pub has_excluded_files: bool,
}

pub fn read_package(
    place: &Place,
    overlay: &Overlay,
    with_tests: bool,
    request: &Request,
) -> Result<Texts, String> {
    let (mut texts, tags) = (Texts::default(), &super::c::tags(place.origin, request));
    if place.origin == Origin::BuiltIn {
        texts.files.extend(builtin::files(&place.path).filter_map(|file| embedded(file, request)));
        return Ok(texts);
    }
    let architecture =
        if overlay.is_portable { Architecture::Portable } else { Architecture::Amd64 };
    let mut paths = place.listed.clone();
    if paths.is_empty() {
        let names = list(&place.dir).map_err(|error| unreadable(&place.dir, &error))?;
        for name in names.iter().filter(|name| !overlay.omitted.contains(&name.as_str())) {
            let is_go = name.ends_with(".go") && (with_tests || !name.ends_with("_test.go"));
            if !architecture.admits_name(name) {
                texts.has_excluded_files |= is_go;
            } else if is_go {
                paths.push(shortened(place.dir.join(name)));
            } else {
                texts.has_foreign_code |= name.ends_with(".s") || name.ends_with(".syso");
                if name.ends_with(".s") {
                    paths.push(shortened(place.dir.join(name)));
                }
            }
        }
    }
    for path in paths {
        let name = path.to_string_lossy().into_owned();
        let bytes = match request.replaced.get(&name) {
            Some(text) => text.clone().into_bytes(),
            None => fs::read(&path).map_err(|error| unreadable(&path, &error))?,
        };
        let is_assembly = name.ends_with(".s");
        let mut file = match is_assembly {
            // It may be empty, and its comments may hold any bytes.
            true => Text::new(name, String::from_utf8_lossy(&bytes).into_owned()),
            false => decode(name, bytes, place.version),
        };
        let dir = if request.trims_paths { place.trimmed_dir().into() } else { place.dir.clone() };
        file.path = dir.join(path.file_name().unwrap_or_default()).to_string_lossy().into_owned();
        match architecture.judge(&file.text, tags) {
            Some(Verdict { is_included: false, .. }) if place.listed.is_empty() => {
                texts.has_excluded_files |= !is_assembly;
                continue;
            }
            // Go cannot be asked to go back further than 1.21 for one file.
            Some(Verdict { minimum: Some(version), .. }) => {
                file.version = version.max(GoVersion(21))
            }
            Some(_) => {}
            None => {
                file.fault =
                    file.text.find("//go:build").map(|at| (at, "malformed //go:build line"))
            }
        }
        if is_assembly { &mut texts.assembly } else { &mut texts.files }.push(file);
    }
    texts.files.extend(overlay.files.iter().copied().filter_map(|file| embedded(file, request)));
    Ok(texts)
}

/// A file of ours, if it suits this release of Go, or the lack of one.
fn embedded((name, text): (&str, &str), request: &Request) -> Option<Text> {
    let tags = Vec::from_iter(super::source_root().map(|_| "phiscope.toolchain".to_owned()));
    let is_included = Architecture::Amd64.judge(text, &tags)?.is_included;
    let mut file =
        is_included.then(|| Text::new(format!("{}{name}", builtin::PREFIX), text.to_owned()))?;
    // Libraries tell the frames of the standard library by their directory. The name is one that
    // no file of Go's has, so that a debugger shows none in its place.
    if let Ok(root) = super::source_root() {
        let (package, name) = name.trim_start_matches("overlay/").rsplit_once('/')?;
        let root = if request.trims_paths { Path::new("") } else { root };
        file.path =
            root.join(package).join(format!("phiscope_{name}")).to_string_lossy().into_owned();
    }
    Some(file)
}

pub fn list(dir: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        if !(kind.is_dir() || kind.is_symlink() && entry.path().is_dir()) {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    Ok(names)
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {error}", path.display())
}

/// Relative to the current directory, if it lies below that.
fn shortened(path: PathBuf) -> PathBuf {
    static CURRENT: LazyLock<Option<PathBuf>> = LazyLock::new(|| env::current_dir().ok());
    let relative = CURRENT.as_ref().and_then(|current| path.strip_prefix(current).ok());
    relative.map(Path::to_owned).unwrap_or(path)
}

fn decode(name: String, mut bytes: Vec<u8>, version: GoVersion) -> Text {
    if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) {
        bytes.drain(..BYTE_ORDER_MARK.len());
    }
    let mut fault = match bytes.as_slice() {
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [1..=127, 0, 1..=127, 0, ..]
        | [0, 1..=127, 0, 1..=127, ..] => {
            Some((0, "this file is UTF-16; Go source must be saved as UTF-8"))
        }
        text if text.trim_ascii().is_empty() => Some((0, "this file is empty; expected 'package'")),
        text => {
            let nul = memchr::memchr(0, text)
                .map(|at| (at, "invalid NUL character; is this a binary file?"));
            let mark = || memmem::find(text, BYTE_ORDER_MARK.as_bytes());
            nul.or_else(|| mark().map(|at| (at, "invalid BOM in the middle of the file")))
        }
    };
    let text = String::from_utf8(bytes).unwrap_or_else(|error| {
        let at = error.utf8_error().valid_up_to();
        let (first, message) =
            fault.unwrap_or((at, "invalid UTF-8 encoding; save this file as UTF-8"));
        fault = Some((first.min(at), message));
        String::from_utf8_lossy(error.as_bytes()).into_owned()
    });
    Text { version, fault, ..Text::new(name, text) }
}
