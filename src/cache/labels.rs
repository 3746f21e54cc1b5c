//! Names for a program's functions, variables, types, strings and files that outlast an edit.
//!
//! Ids count up in the order in which the frontend meets things, so one new call shifts them all.
//! A label is a hash of what something is called. No two in a program are equal, which is all that
//! correctness needs: a label that comes to mean something else changes the fingerprints.

use std::hash::Hash;

use backend::Site;
use ir::{EntityRef, FuncId, Immediate, Program};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::digest::Digest;

pub type Label = u64;

/// Each list is indexed by id.
#[derive(Default, Serialize, Deserialize)]
pub struct Labels {
    pub funcs: Vec<Label>,
    pub globals: Vec<Label>,
    pub types: Vec<Label>,
    pub strings: Vec<Label>,
    pub files: Vec<Label>,
    /// Where each function starts. Its lines count from there, so that it can move as a whole.
    pub first_lines: Vec<u32>,
}

impl Labels {
    pub fn new(program: &Program) -> Labels {
        let (mut labels, mut namer) = (Labels::default(), Namer::default());
        for id in program.types.ids() {
            let label = match program.types.name(id) {
                Some(name) => namer.label(name),
                // Its parts were interned before it, so they have their labels.
                None => {
                    namer.digest.kind(program.types.kind(id), &labels);
                    namer.label(())
                }
            };
            labels.types.push(label);
        }
        for global in program.globals.values() {
            let ty = labels.types[global.ty.index()];
            labels.globals.push(namer.label((stem(&global.name), ty, &global.data.bytes)));
        }
        for func in program.funcs.values() {
            labels.funcs.push(namer.label(stem(&func.name)));
            labels.first_lines.push(program.sources.locate(func.span.lo).map_or(0, |it| it.line));
        }
        labels.strings = program.strings().map(|bytes| namer.label(('"', bytes))).collect();
        labels.files = program.sources.files().iter().map(|it| namer.label(&it.name)).collect();
        labels
    }
}

/// A name without the serial number that the frontend gave it, as in `static.12`.
fn stem(name: &str) -> &str {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    if stem == "static." || stem.ends_with('·') { stem } else { name }
}

#[derive(Default)]
struct Namer {
    digest: Digest,
    seen: FxHashMap<Label, u64>,
}

impl Namer {
    /// Things that are called alike are told apart by their order.
    fn label(&mut self, name: impl Hash) -> Label {
        self.digest.add(name);
        let first = self.digest.take() as Label;
        let count = self.seen.entry(first).or_default();
        *count += 1;
        first.wrapping_add(*count)
    }
}

/// Translates the ids of an earlier program into those of this one.
pub struct Renumbering<'a> {
    old: &'a Labels,
    new: &'a Labels,
    ids: FxHashMap<Label, usize>,
}

impl<'a> Renumbering<'a> {
    pub fn new(old: &'a Labels, new: &'a Labels) -> Renumbering<'a> {
        let lists = [&new.funcs, &new.globals, &new.types, &new.strings, &new.files];
        let ids = lists.into_iter().flat_map(|list| list.iter().copied().zip(0..)).collect();
        Renumbering { old, new, ids }
    }

    pub fn func(&self, id: FuncId) -> Option<FuncId> {
        self.find(|labels| &labels.funcs, id.index()).map(FuncId::new)
    }

    /// Fails if this program has no such thing.
    pub fn apply(&self, id: Immediate<'_>) -> Option<()> {
        match id {
            Immediate::Func(id) => self.replace(|labels| &labels.funcs, id),
            Immediate::Global(id) => self.replace(|labels| &labels.globals, id),
            Immediate::Type(id) => self.replace(|labels| &labels.types, id),
            Immediate::String(id) => self.replace(|labels| &labels.strings, id),
            Immediate::Bits(_)
            | Immediate::Number(_)
            | Immediate::Flag(..)
            | Immediate::Check(_) => Some(()),
        }
    }

    pub fn move_site(&self, site: &mut Site) -> Option<()> {
        let old_start = self.old.first_lines[site.function.index()];
        site.function = self.func(site.function)?;
        if let Some(file) = &mut site.file {
            *file = self.find(|labels| &labels.files, *file as usize)? as u32;
            let new_start = self.new.first_lines[site.function.index()];
            site.line = site.line.wrapping_sub(old_start).wrapping_add(new_start);
        }
        Some(())
    }

    fn replace<Id: EntityRef>(&self, list: fn(&Labels) -> &Vec<Label>, id: &mut Id) -> Option<()> {
        self.find(list, id.index()).map(|index| *id = Id::new(index))
    }

    fn find(&self, list: fn(&Labels) -> &Vec<Label>, index: usize) -> Option<usize> {
        let label = list(self.old).get(index)?;
        self.ids.get(label).copied().filter(|&found| list(self.new).get(found) == Some(label))
    }
}
