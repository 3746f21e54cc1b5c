//! Each reason that a program would not start, in words, with its cure.

use std::collections::BTreeSet;
use std::path::Path;

use object::elf;
use serde::Serialize;

use super::root::{has_execute_bit, may_execute};
use super::search::CUSTOMARY;
use super::{Found, Loaded, Root};
use crate::words::{code, some};
use crate::{File, names};

pub const MUSL: &str = "/lib/ld-musl-x86_64.so.1";
const STATIC: &str = "link it statically (in Go, `CGO_ENABLED=0`; in C, `-static`)";

#[derive(Serialize)]
pub struct Problem {
    /// `processor`, `permission`, `entry`, `loader`, `library`, `version` or `symbol`.
    pub kind: &'static str,
    pub message: String,
    pub cure: String,
}

pub fn is_for(file: &File) -> String {
    let is_narrow = file.machine == elf::EM_X86_64 && !file.is_64;
    format!(
        "is for {}{}",
        names::machine(file.machine),
        if is_narrow { " with 32-bit pointers" } else { "" }
    )
}

pub fn processor(file: &File) -> Problem {
    Problem {
        kind: "processor",
        message: format!(
            "It {}, another processor than x86-64. The kernel says \"exec format error\".",
            is_for(file)
        ),
        cure: "Build it for x86-64 (in Go, `GOARCH=amd64`; in Docker, `--platform=linux/amd64`), or run it on the processor that it is for.".into(),
    }
}

pub fn permission(subject: &str, place: &Path, root: &Root) -> Option<Problem> {
    let path = code(&place.to_string_lossy());
    let (cause, cure) = if !has_execute_bit(place) {
        ("has no permission to execute", format!("Run `chmod +x` on {path}."))
    } else if !root.is_container() && !may_execute(place) {
        // A container has users and mounts of its own, so this is asked only of the host.
        let cure = format!(
            "Run `chmod a+x` on {path}, or move it off a file system that is mounted `noexec`."
        );
        ("is one that you have no permission to execute", cure)
    } else {
        return None;
    };
    let message = format!("{subject} {cause}. The kernel says \"permission denied\".");
    Some(Problem { kind: "permission", message, cure })
}

pub fn entry(file: &File) -> Option<Problem> {
    let is_code = file.segments_of(elf::PT_LOAD).any(|it| {
        it.flags & elf::PF_X != 0 && (it.address..it.address + it.file_size).contains(&file.entry)
    });
    (!is_code).then(|| Problem {
        kind: "entry",
        message: format!("It has no code at {:#x}, where it is to start.", file.entry),
        cure: "Link it again, with a `_start`. If this file holds only debugging information, run the one that it describes.".into(),
    })
}

pub fn dangling(path: &str, root: &Root) -> Option<String> {
    let target = code(&root.link(path.as_ref())?.to_string_lossy());
    Some(format!("{} is a symbolic link to {target}, which leads to no file.", code(path)))
}

pub fn no_loader(path: &str, root: &Root) -> Problem {
    let has = |path: &str| root.resolve(path.as_ref()).is_ok();
    let link = dangling(path, root);
    let (system, cure) = match () {
        _ if link.is_some() => ("", "Copy the file that the link leads to as well"),
        _ if !path.contains("musl") && has(MUSL) => (
            " It was built for glibc, and this system has musl, as Alpine does.",
            "Use an image with glibc, such as Debian's, or build it on Alpine",
        ),
        _ if path.contains("musl") => (
            " It was built for musl, as on Alpine.",
            "Install musl, or build it on the system where it is to run",
        ),
        _ => ("", "Run it on a system that has this loader and its C library"),
    };
    Problem {
        kind: "loader",
        message: format!(
            "Its loader {} is missing. The kernel starts that program first, to load the libraries, so \"no such file or directory\" is about the loader and not about this file.{system}{}",
            code(path),
            link.map_or(String::new(), |link| format!(" {link}"))
        ),
        cure: format!("{cure}, or {STATIC}."),
    }
}

pub fn bad_loader(path: &str, fault: &str) -> Problem {
    Problem {
        kind: "loader",
        message: format!("Its loader {}, which is to load its libraries, {fault}.", code(path)),
        cure: format!("Install the C library again, or {STATIC}."),
    }
}

pub fn bad_library(path: &str, fault: &str) -> Problem {
    Problem {
        kind: "library",
        message: format!("The library {} {fault}.", code(path)),
        cure: "Replace it with a whole copy of the library, or remove it if it hides one.".into(),
    }
}

pub(super) fn no_library(
    name: &str,
    wanting: Loaded<'_>,
    is_main: bool,
    searched: &[String],
    passed_over: Option<String>,
    root: &Root,
) -> Problem {
    let subject = if is_main { "It".into() } else { code(wanting.path) };
    let mut message = format!("{subject} needs the library {}, which is not found", code(name));
    if !name.contains('/') && !searched.is_empty() {
        message += &format!(" in {}", some(searched.iter().map(String::as_str)));
    }
    message += &passed_over.map_or(".".into(), |why| format!(". {why}"));

    // Where people put a library, and expect it to be found.
    let beside = Path::new(wanting.path).parent().and_then(Path::to_str);
    let likely =
        CUSTOMARY.iter().copied().chain(["/usr/local/lib", "/usr/local/lib64"]).chain(beside);
    let mut unsearched = likely.filter(|&folder| !searched.iter().any(|it| it == folder));
    let holds_it = |folder: &&str| {
        let real = root.resolve(&Path::new(folder).join(name));
        let file = real.ok().and_then(|real| super::open(&root.outside(&real)).ok());
        file.is_some_and(|file| super::suits(&file, wanting.file))
    };
    let cure = if let Some(folder) = unsearched.find(holds_it) {
        message += &format!(" It is in {}, where the loader does not look.", code(folder));
        "Put that folder in `LD_LIBRARY_PATH`, or with glibc list it in `/etc/ld.so.conf` and run `ldconfig`.".into()
    } else if let Some(other) = other_release(name, searched, root) {
        message += &format!(" There is {}, another release of it.", code(&other));
        "Build it on this system, or install the release that it was built with.".into()
    } else {
        format!(
            "Install the package that has {}, or copy it into one of those folders.",
            code(name)
        )
    };
    Problem { kind: "library", message, cure }
}

/// `libssl.so.3`, for `libssl.so.1.1`.
fn other_release(name: &str, searched: &[String], root: &Root) -> Option<String> {
    const MOST_LISTED: usize = 8;
    let stem = &name[..name.find(".so.")? + ".so.".len()];
    let mut all = searched.iter().rev().take(MOST_LISTED).flat_map(|folder| root.names_in(folder));
    all.find(|other| other.starts_with(stem) && !other.starts_with(name))
}

pub fn version(subject: &str, file: &File, library: &Found, lacking: &BTreeSet<&str>) -> Problem {
    let mut versions: Vec<&str> = lacking.iter().copied().collect();
    versions.sort_by_cached_key(|version| std::cmp::Reverse(numbers(version)));
    let mut message = format!(
        "{subject} needs version {} of {}, which lacks {}.",
        some(versions.iter().copied()),
        code(&library.path),
        if versions.len() == 1 { "it" } else { "them" }
    );
    let family =
        |version: &str| version.split(|it: char| it.is_ascii_digit()).next().map(String::from);
    let related =
        library.file.dynamic.versions.iter().filter(|it| family(it) == family(versions[0]));
    if let Some(newest) = related.max_by_key(|it| numbers(it)) {
        message += &format!(" Its newest is {}.", code(newest));
    }
    let users =
        file.undefined().filter(|it| it.version.as_deref().is_some_and(|it| lacking.contains(it)));
    let users = some(users.map(|it| it.name.as_str()));
    if !users.is_empty() {
        message += &format!(" The need comes from {users}.");
    }
    let cure =
        format!("Build it on a system as old as this one, or run it on a newer one, or {STATIC}.");
    Problem { kind: "version", message, cure }
}

fn numbers(version: &str) -> Vec<u32> {
    version.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect()
}

pub fn symbol(subject: &str, names: &str) -> Problem {
    Problem {
        kind: "symbol",
        message: format!(
            "{subject} needs {names}, which none of the libraries that were found defines."
        ),
        cure: "Use the libraries that it was built with, or build it with these.".into(),
    }
}
