//! Whether the libraries that were found have the versions and the symbols that are asked of them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use object::elf;

use super::{Found, Start, problems};
use crate::File;
use crate::read::{Kind, Symbol};
use crate::words::{code, some};

/// Each file in the process, with the subject of a sentence about it.
fn files<'a>(start: &'a Start, main: &'a File) -> impl Iterator<Item = (String, &'a File)> {
    std::iter::once(("It".into(), main)).chain(start.found().map(|it| (code(&it.path), &it.file)))
}

pub fn check_versions(start: &mut Start, main: &File) {
    let mut found = Vec::new();
    // musl has no versions, and ignores what is asked.
    for (subject, file) in files(start, main).filter(|_| !start.is_musl) {
        let mut wanted: BTreeMap<usize, BTreeSet<&str>> = BTreeMap::new();
        for it in file.dynamic.requirements.iter().filter(|it| !it.is_weak) {
            if let Some(&index) = start.by_name.get(&it.library) {
                wanted.entry(index).or_default().insert(&it.version);
            }
        }
        for (index, mut lacking) in wanted {
            let Some(library) = &start.libraries[index].found else { continue };
            let offered = &library.file.dynamic.versions;
            offered.iter().for_each(|version| _ = lacking.remove(version.as_str()));
            // A library with no versions at all gets only a warning.
            if !lacking.is_empty() && !offered.is_empty() {
                found.push(problems::version(&subject, file, library, &lacking));
            }
        }
    }
    start.problems.extend(found);
}

/// `loader` is there if no file named it as a library.
pub fn check_symbols(start: &mut Start, main: &File, loader: Option<&File>) {
    let mut defined: HashMap<&str, Vec<(&File, &Symbol)>> = HashMap::new();
    for file in files(start, main).map(|it| it.1).chain(loader) {
        for symbol in file.dynamic.symbols.iter().filter(|it| is_exported(it)) {
            defined.entry(&symbol.name).or_default().push((file, symbol));
        }
    }
    let (mut found, mut notes) = (Vec::new(), Vec::new());
    for (subject, file) in files(start, main) {
        let (mut at_start, mut at_call) = (BTreeSet::new(), BTreeSet::new());
        let uses: BTreeSet<_> =
            file.dynamic.relocations.iter().map(|it| (it.symbol, it.kind)).collect();
        for (index, kind) in uses {
            let symbol = &file.dynamic.symbols[index];
            // A copied variable is defined here, but its first value must come from elsewhere.
            let is_foreign = !symbol.is_defined || kind == elf::R_X86_64_COPY;
            let serves = |&(owner, it): &(&File, &Symbol)| {
                !std::ptr::eq(owner, file) && matches(symbol, it, start.is_musl)
            };
            let is_missing = is_foreign
                && symbol.binding == elf::STB_GLOBAL
                && !defined.get(symbol.name.as_str()).is_some_and(|all| all.iter().any(serves));
            let is_lazy = kind == elf::R_X86_64_JUMP_SLOT && !start.binds_now(file);
            if is_missing {
                if is_lazy { &mut at_call } else { &mut at_start }.insert(symbol.name.as_str());
            }
        }
        if main.kind() == Kind::Library {
            at_start.append(&mut at_call);
            notes.extend((!at_start.is_empty()).then(|| {
                format!("{subject} leaves {} to the program that loads it.", some(at_start))
            }));
            continue;
        }
        found.extend((!at_start.is_empty()).then(|| problems::symbol(&subject, &some(at_start))));
        notes.extend((!at_call.is_empty()).then(|| {
            let names = some(at_call);
            format!("{subject} calls {names}, which no library defines. Such a call will end the program.")
        }));
    }
    start.problems.extend(found);
    start.notes.extend(notes);
}

fn is_exported(symbol: &Symbol) -> bool {
    symbol.is_defined && symbol.binding != elf::STB_LOCAL
}

fn matches(wanted: &Symbol, offered: &Symbol, ignores_versions: bool) -> bool {
    match (&wanted.version, &offered.version) {
        (Some(wanted), Some(offered)) => ignores_versions || wanted == offered,
        _ => true,
    }
}

impl Start {
    /// musl never waits for a function's first call.
    pub(crate) fn binds_now(&self, file: &File) -> bool {
        file.dynamic.binds_now || self.is_musl
    }

    /// The first library that defines a symbol, and its definition.
    pub(crate) fn provider(&self, wanted: &Symbol) -> Option<(&Found, &Symbol)> {
        self.found().find_map(|library| {
            let serves = |it: &&Symbol| {
                it.name == wanted.name && is_exported(it) && matches(wanted, it, self.is_musl)
            };
            let all = library.file.dynamic.symbols.iter().filter(serves);
            Some((library, all.min_by_key(|it| it.is_superseded)?))
        })
    }
}
