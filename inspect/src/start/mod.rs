//! Does on paper what the kernel and the loader would do, and notes where they would stop.

mod binding;
mod problems;
mod root;
mod search;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use object::elf;

use crate::File;
use crate::read::Kind;
pub use problems::Problem;
pub use root::{Root, open};
use search::{Folders, Search};

/// What loads a library that names no loader.
const USUAL_LOADERS: [&str; 2] = ["/lib64/ld-linux-x86-64.so.2", problems::MUSL];

#[derive(Default)]
pub struct Start {
    /// In the order in which they are searched for symbols.
    pub(crate) libraries: Vec<Library>,
    pub(crate) problems: Vec<Problem>,
    /// What does not stop it from starting, but should be known.
    pub(crate) notes: Vec<String>,
    pub(crate) is_musl: bool,
    /// Each name by which a library was asked for, or calls itself.
    by_name: BTreeMap<String, usize>,
}

pub struct Library {
    pub name: String,
    /// Another library, or else the file itself.
    pub needed_by: Option<usize>,
    pub found: Option<Found>,
}

pub struct Found {
    pub path: String,
    pub reason: &'static str,
    pub file: File,
    real: PathBuf,
}

/// A file in the process, and its path inside the root.
#[derive(Clone, Copy)]
struct Loaded<'a> {
    file: &'a File,
    path: &'a str,
}

impl Start {
    /// `place` and `inside` are what [`Root::locate`] gave.
    pub fn judge(file: &File, place: &Path, inside: Option<&Path>, root: &Root) -> Start {
        let mut start = Start::default();
        if matches!(file.kind(), Kind::Object | Kind::Core) {
            return start;
        }
        // An x86-64 kernel also runs 32-bit x86 programs, given their libraries.
        let is_native = file.is_x86_64() || (file.machine == elf::EM_386 && !file.is_64);
        if !is_native {
            start.problems.push(problems::processor(file));
        }
        if file.kind() != Kind::Library {
            start.problems.extend(problems::permission("It", place, root));
            start.problems.extend(problems::entry(file));
        }
        if is_native && file.kind() != Kind::Static {
            let path = inside.map_or("/program".into(), Path::to_string_lossy);
            let mut lists = file.dynamic.rpath.iter().chain(&file.dynamic.runpath);
            if inside.is_none() && lists.any(|list| list.contains("ORIGIN")) {
                start.notes.push("It looks for libraries beside itself, but is not under the root. It is judged as if it were in `/`.".into());
            }
            start.load(Loaded { file, path: &path }, root);
        }
        start
    }

    pub fn would_start(&self) -> bool {
        self.problems.is_empty()
    }

    /// Breadth first, as the loader does.
    fn load(&mut self, main: Loaded<'_>, root: &Root) {
        let mut loader = self.find_loader(main.file, root);
        let loader_path = loader.as_ref().map(|it| it.real.to_string_lossy().into_owned());
        let loader_path = loader_path.or(main.file.interpreter.clone()).unwrap_or_default();
        self.is_musl = loader_path.contains("musl")
            || loader.as_ref().is_some_and(|it| it.file.definition("__dls3").is_some());
        let search = Search::new(root, loader.as_ref().map(|it| &it.file), self.is_musl);
        let loader_name = loader.as_ref().and_then(|it| it.file.dynamic.soname.clone());
        let mut loader_index = None;

        let mut wanting: Option<usize> = None;
        while wanting.is_none_or(|index| index < self.libraries.len()) {
            let chain = self.chain(wanting, main);
            let (needed, folders) = match chain.first() {
                Some(first) => (first.file.dynamic.needed.clone(), Some(search.folders(&chain))),
                None => (Vec::new(), None),
            };
            for (name, folders) in needed.into_iter().zip(folders.iter().cycle()) {
                if self.by_name.contains_key(&name)
                    || main.file.dynamic.soname == Some(name.clone())
                {
                    continue;
                }
                let is_loader = search.is_the_loader(&name) || loader_name.as_ref() == Some(&name);
                let index = match (is_loader, loader_index) {
                    (true, Some(index)) => index,
                    (true, None) => *loader_index.insert(self.add(&name, wanting, loader.take())),
                    (false, _) => {
                        let asker = self.chain(wanting, main)[0];
                        let found = find(&name, asker, wanting.is_none(), &search, folders, root);
                        let found = found.map_err(|problem| self.problems.push(problem)).ok();
                        self.add(&name, wanting, found)
                    }
                };
                self.by_name.insert(name, index);
            }
            wanting = Some(wanting.map_or(0, |index| index + 1));
        }
        binding::check_versions(self, main.file);
        // What a missing library or version would have supplied is not worth listing.
        if self.problems.iter().all(|problem| problem.kind == "permission") {
            binding::check_symbols(self, main.file, loader.as_ref().map(|it| &it.file));
        }
    }

    fn find_loader(&mut self, file: &File, root: &Root) -> Option<Found> {
        let at = |path: &str| {
            let real = root.resolve(path.as_ref()).map_err(|_| problems::no_loader(path, root))?;
            let loader = open(&root.outside(&real));
            let loader = loader.map_err(|damage| problems::bad_loader(path, &damage.0))?;
            if !suits(&loader, file) {
                return Err(problems::bad_loader(path, &problems::is_for(&loader)));
            }
            Ok(Found { path: path.into(), reason: "being the loader", file: loader, real })
        };
        let Some(path) = file.interpreter.as_ref().filter(|_| file.kind() == Kind::Dynamic) else {
            return USUAL_LOADERS.iter().find_map(|path| at(path).ok());
        };
        let found = at(path).map_err(|problem| self.problems.push(problem)).ok()?;
        let subject = format!("Its loader {}", crate::words::code(path));
        self.problems.extend(problems::permission(&subject, &root.outside(&found.real), root));
        Some(found)
    }

    /// One file is loaded once, by however many names.
    fn add(&mut self, name: &str, needed_by: Option<usize>, found: Option<Found>) -> usize {
        if let Some(new) = &found {
            let is_it = |old: &Library| old.found.as_ref().is_some_and(|it| it.real == new.real);
            if let Some(index) = self.libraries.iter().position(is_it) {
                return index;
            }
            if let Some(soname) = &new.file.dynamic.soname {
                self.by_name.entry(soname.clone()).or_insert(self.libraries.len());
            }
        }
        self.libraries.push(Library { name: name.into(), needed_by, found });
        self.libraries.len() - 1
    }

    /// A library, the one that wanted it, and so on to `main`. Nothing, if it was not found.
    fn chain<'a>(&'a self, mut next: Option<usize>, main: Loaded<'a>) -> Vec<Loaded<'a>> {
        let mut chain = Vec::new();
        while let Some(library) = next.map(|index| &self.libraries[index]) {
            let Some(found) = &library.found else { return Vec::new() };
            chain.push(Loaded { file: &found.file, path: &found.path });
            next = library.needed_by;
        }
        chain.push(main);
        chain
    }

    pub(crate) fn found(&self) -> impl Iterator<Item = &Found> {
        self.libraries.iter().filter_map(|library| library.found.as_ref())
    }
}

fn suits(library: &File, program: &File) -> bool {
    (library.machine, library.is_64) == (program.machine, program.is_64)
}

fn find(
    name: &str,
    wanting: Loaded<'_>,
    is_main: bool,
    search: &Search<'_>,
    folders: &Folders,
    root: &Root,
) -> Result<Found, Problem> {
    let mut passed_over = None;
    for (path, reason) in search.candidates(name, &wanting, folders) {
        let Ok(real) = root.resolve(path.as_ref()) else {
            passed_over = passed_over.or_else(|| problems::dangling(&path, root));
            continue;
        };
        // The loader passes over a library for another processor, and gives up at any other fault.
        let file = open(&root.outside(&real)).map_err(|it| problems::bad_library(&path, &it.0))?;
        if !suits(&file, wanting.file) {
            let what = problems::is_for(&file);
            passed_over = Some(format!("{} {what}.", crate::words::code(&path)));
        } else if !file.is_movable() || (file.dynamic.is_pie && !search.is_musl) {
            return Err(problems::bad_library(&path, "is not a shared library"));
        } else {
            return Ok(Found { path, reason, file, real });
        }
    }
    Err(problems::no_library(name, wanting, is_main, &folders.all, passed_over, root))
}
