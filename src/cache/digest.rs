//! Hashes pieces of the IR, with labels in place of ids.

use std::hash::{Hash, Hasher};

use ir::{EntityRef, Field, Immediate, InterfaceMethod, Item, Op, Ty, TypeKind};
use xxhash_rust::xxh3::xxh3_128;

use super::labels::Labels;

#[derive(Default)]
pub struct Digest {
    bytes: Bytes,
    /// What was named by its label.
    pub named: Vec<Item>,
}

impl Digest {
    /// For data that holds no id.
    pub fn add(&mut self, data: impl Hash) {
        data.hash(&mut self.bytes);
    }

    /// The hash of all that was added since the last time.
    pub fn take(&mut self) -> u128 {
        let hash = xxh3_128(&self.bytes.0);
        self.bytes.0.clear();
        hash
    }

    pub fn item(&mut self, item: Item, labels: &Labels) {
        self.add(match item {
            Item::Func(id) => labels.funcs[id.index()],
            Item::Global(id) => labels.globals[id.index()],
            Item::Type(id) => labels.types[id.index()],
        });
        self.named.push(item);
    }

    pub fn ty(&mut self, ty: Ty, labels: &Labels) {
        match ty {
            Ty::Tuple(id) => {
                self.add(std::mem::discriminant(&ty));
                self.item(Item::Type(id), labels);
            }
            _ => self.add(ty),
        }
    }

    pub fn op(&mut self, op: Op, labels: &Labels) {
        let mut blanked = op;
        for immediate in blanked.immediates() {
            match immediate {
                Immediate::Func(id) => self.item(Item::Func(blank(id)), labels),
                Immediate::Global(id) => self.item(Item::Global(blank(id)), labels),
                Immediate::Type(id) => self.item(Item::Type(blank(id)), labels),
                Immediate::String(id) => self.add(labels.strings[blank(id).index()]),
                Immediate::Bits(_)
                | Immediate::Number(_)
                | Immediate::Flag(..)
                | Immediate::Check(_) => {}
            }
        }
        self.add(blanked);
    }

    pub fn kind(&mut self, kind: &TypeKind, labels: &Labels) {
        let parts = kind.mentions();
        self.add((std::mem::discriminant(kind), parts.len()));
        parts.into_iter().for_each(|part| self.item(Item::Type(part), labels));
        match kind {
            TypeKind::Basic(basic) => self.add(basic),
            TypeKind::Array { elem: _, len } => self.add(len),
            TypeKind::Chan { dir, elem: _ } => self.add(dir),
            TypeKind::Func { params, results: _, variadic } => self.add((params.len(), variadic)),
            TypeKind::Interface(methods) => {
                methods.iter().for_each(|InterfaceMethod { name, ty: _ }| self.add(name));
            }
            TypeKind::Struct(fields) => {
                for Field { name, ty: _, tag, embedded } in fields {
                    self.add((name, tag, embedded));
                }
            }
            TypeKind::Pointer(_)
            | TypeKind::Slice(_)
            | TypeKind::Map { .. }
            | TypeKind::Tuple(_) => {}
        }
    }
}

fn blank<Id: EntityRef>(id: &mut Id) -> Id {
    std::mem::replace(id, Id::new(0))
}

/// Hashing many small pieces at once is much quicker than one at a time.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_128(&self.0) as u64
    }
}
