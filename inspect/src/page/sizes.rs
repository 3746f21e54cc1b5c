//! Where the file's bytes go. Each is counted once: for a symbol, or else for its section.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use object::elf;
use serde::Serialize;

use super::layout::holds;
use super::treemap::{Rectangle, tiles};
use crate::names::demangled;
use crate::read::{File, Section, Symbol, go_functions};
use crate::words::{count, printable, size};

const MOST_GROUPS: usize = 60;
const MOST_ROWS: usize = 100;
/// A symbol has a tile if it is at least this part of the file.
const SMALLEST_TILE: u64 = 1_500;

#[derive(Serialize)]
pub struct Sizes {
    groups: Vec<Tile>,
    symbols: Vec<Row>,
    symbol_count: usize,
    is_stripped: bool,
}

#[derive(Serialize)]
struct Tile {
    name: String,
    size: String,
    holds: &'static str,
    place: Rectangle,
    parts: Vec<Tile>,
}

#[derive(Serialize)]
struct Row {
    name: String,
    package: String,
    holds: &'static str,
    size: String,
    /// Of the largest.
    percent: u64,
    page: Option<String>,
}

/// A package with its symbols, or a section with the bytes that no symbol claims.
struct Group {
    name: String,
    bytes: u64,
    holds: &'static str,
    /// Largest first.
    parts: Vec<Part>,
}

struct Part {
    symbol: String,
    name: String,
    bytes: u64,
    holds: &'static str,
}

pub fn largest(file: &File) -> String {
    let groups = groups(file);
    let words = groups.iter().take(3).map(|it| format!("{} {}", it.name, size(it.bytes)));
    words.collect::<Vec<_>>().join(", ")
}

pub fn of(file: &File, page_of: &dyn Fn(&str) -> Option<String>) -> Sizes {
    let mut groups = groups(file);
    let mut all: Vec<(&Group, &Part)> =
        groups.iter().flat_map(|group| group.parts.iter().map(move |part| (group, part))).collect();
    all.sort_by_key(|(_, part)| Reverse(part.bytes));
    let rows = all.iter().enumerate().filter_map(|(rank, (group, part))| {
        let page = page_of(&part.symbol);
        (rank < MOST_ROWS || page.is_some()).then(|| Row {
            name: part.name.clone(),
            package: group.name.clone(),
            holds: part.holds,
            size: size(part.bytes),
            percent: (part.bytes * 100).div_ceil(all[0].1.bytes),
            page,
        })
    });
    let (symbols, symbol_count) = (rows.collect(), all.len());

    if groups.len() > MOST_GROUPS {
        let rest = groups.split_off(MOST_GROUPS - 1);
        let (name, bytes) = (format!("{} more", rest.len()), rest.iter().map(|it| it.bytes).sum());
        groups.push(Group { name, bytes, holds: "mixed", parts: Vec::new() });
    }
    let whole = Rectangle { x: 0.0, y: 0.0, width: 5.0, height: 2.0 };
    let places = tiles(&groups.iter().map(|it| it.bytes).collect::<Vec<_>>(), whole);
    let tile = |(group, place): (&Group, Rectangle)| Tile {
        name: group.name.clone(),
        size: size(group.bytes),
        holds: group.holds,
        place: place.within(whole),
        parts: parts(group, place, file.bytes.len() as u64 / SMALLEST_TILE),
    };
    let groups = groups.iter().zip(places).map(tile).collect();
    Sizes { groups, symbols, symbol_count, is_stripped: file.symbols.is_empty() }
}

fn parts(group: &Group, outer: Rectangle, smallest: u64) -> Vec<Tile> {
    let (large, small) =
        group.parts.split_at(group.parts.partition_point(|it| it.bytes > smallest));
    let mut all: Vec<_> = large.iter().map(|it| (it.name.clone(), it.bytes, it.holds)).collect();
    if !small.is_empty() {
        let name = count(small.len(), "small symbol");
        all.push((name, small.iter().map(|it| it.bytes).sum(), "mixed"));
    }
    let places = tiles(&all.iter().map(|it| it.1).collect::<Vec<_>>(), outer);
    let tile = |((name, bytes, holds), place): ((String, u64, &'static str), Rectangle)| Tile {
        name,
        size: size(bytes),
        holds,
        place: place.within(outer),
        parts: Vec::new(),
    };
    all.into_iter().zip(places).map(tile).collect()
}

/// Largest first, and none empty.
fn groups(file: &File) -> Vec<Group> {
    let of_go = file.symbols.is_empty().then(|| go_functions(file)).flatten();
    let mut by_section: BTreeMap<usize, Vec<(&Symbol, Option<&str>)>> = BTreeMap::new();
    let mut source = None;
    for symbol in of_go.as_deref().unwrap_or(file.best_symbols()) {
        // The local symbols of each source file follow its name.
        if symbol.kind == elf::STT_FILE {
            source = Some(symbol.name.as_str()).filter(|name| !name.is_empty());
        } else if let Some(section) = symbol.section.filter(|_| symbol.kind != elf::STT_TLS) {
            let source = source.filter(|_| symbol.binding == elf::STB_LOCAL);
            by_section.entry(section).or_default().push((symbol, source));
        }
    }
    let mut packages: BTreeMap<String, Vec<Part>> = BTreeMap::new();
    let (mut groups, mut outside) = (Vec::new(), file.bytes.len() as u64);
    for (index, section) in file.sections.iter().enumerate() {
        let (mut unclaimed, mut reached, holds) = (section.file_size(), 0, contents(section));
        outside = outside.saturating_sub(unclaimed);
        let mut symbols = by_section.remove(&index).unwrap_or_default();
        symbols.sort_by_key(|(symbol, _)| (symbol.address, Reverse(symbol.size)));
        for (symbol, source) in symbols {
            let Some(start) = symbol.address.checked_sub(section.address) else { continue };
            // Two names for the same bytes count once.
            let end = start.saturating_add(symbol.size).min(section.file_size());
            let bytes = end.saturating_sub(start.max(reached));
            if bytes > 0 {
                (unclaimed, reached) = (unclaimed - bytes, end);
                let name = demangled(&symbol.name);
                let package = match section.name.starts_with(".runtime.") {
                    true => "runtime",
                    false => package(&name).or(source).unwrap_or("other symbols"),
                };
                let parts = packages.entry(printable(package)).or_default();
                parts.push(Part { symbol: symbol.name.clone(), name, bytes, holds });
            }
        }
        let rest = if unclaimed < section.file_size() { "rest of " } else { "" };
        let name = format!("{rest}{}", printable(&section.name));
        groups.push(Group { name, bytes: unclaimed, holds, parts: Vec::new() });
    }
    let name = if file.sections.is_empty() { "no sections" } else { "headers and padding" };
    groups.push(Group { name: name.into(), bytes: outside, holds: "mixed", parts: Vec::new() });
    for (name, mut parts) in packages {
        parts.sort_by_key(|part| Reverse(part.bytes));
        groups.push(Group {
            name,
            bytes: parts.iter().map(|it| it.bytes).sum(),
            holds: "mixed",
            parts,
        });
    }
    groups.retain(|group| group.bytes > 0);
    groups.sort_by_key(|group| Reverse(group.bytes));
    groups
}

fn contents(section: &Section) -> &'static str {
    match section.has(elf::SHF_ALLOC) {
        true => holds(section.has(elf::SHF_EXECINSTR), section.has(elf::SHF_WRITE)),
        false => "unloaded",
    }
}

/// A Go package, a Rust crate or a C++ namespace, as far as the name shows.
fn package(name: &str) -> Option<&str> {
    /// What C compilers append to the names of the copies that they make.
    const SUFFIXES: [&str; 7] =
        ["part", "isra", "constprop", "cold", "lto_priv", "localalias", "llvm"];
    if let Some((scope, _)) = name.split_once("::") {
        return scope.rsplit(['<', ' ', '&', '*', '(', '[']).find(|it| !it.is_empty()).map(|it| {
            match it {
                "namespace)" => "anonymous namespaces",
                _ => it.trim_end_matches('>'),
            }
        });
    }
    if name.starts_with("type:") || name.starts_with("go:") || name.starts_with("$f") {
        return Some("Go's types and constants");
    }
    // A path may have dots before its last slash, and type arguments may have both.
    let path = &name[..name.find(['[', '(']).unwrap_or(name.len())];
    let last = path.rfind('/').unwrap_or(0);
    let dot = last + path[last..].find('.')?;
    let next = name[dot + 1..].split('.').next()?;
    let is_of_c = SUFFIXES.contains(&next) || next.starts_with(|it: char| it.is_ascii_digit());
    (dot > 0 && !is_of_c).then_some(&name[..dot])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_show_their_packages() {
        for (symbol, expected) in [
            ("main.main", Some("main")),
            ("example.com/a/b.(*T[other.org/c.U]).M", Some("example.com/a/b")),
            ("_ZN4core3fmt5write17h0123456789abcdefE", Some("core")),
            ("_ZNSt6vectorIiSaIiEE9push_backERKi", Some("std")),
            ("parse.part.0", None),
            ("completed.0", None),
            ("printf", None),
        ] {
            assert_eq!(package(&demangled(symbol)), expected);
        }
    }
}
