//! Interned identifiers, which compare in one instruction.
//!
//! A name hashes and orders by its text, so no output depends on which thread met it first.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{LazyLock, Mutex};

use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Clone, Copy)]
pub struct Name(&'static Entry);

struct Entry {
    text: &'static str,
    hash: u64,
}

type Table = FxHashMap<&'static str, Name>;

static ALL_NAMES: LazyLock<Mutex<Table>> = LazyLock::new(|| Mutex::new(roomy_table()));

thread_local! {
/// Spares the lock for names that this thread has seen.
static SEEN: RefCell<Table> = RefCell::new(roomy_table()); }

/// Even the smallest program meets about this many names.
fn roomy_table() -> Table {
    Table::with_capacity_and_hasher(1500, FxBuildHasher)
}

impl Name {
    pub fn new(text: &str) -> Name {
        SEEN.with_borrow_mut(|seen| {
            if let Some(&name) = seen.get(text) {
                return name;
            }
            let name = Name::intern(text);
            seen.insert(name.as_str(), name);
            name
        })
    }

    fn intern(text: &str) -> Name {
        let mut all = ALL_NAMES.lock().expect("interning does not panic");
        if let Some(&name) = all.get(text) {
            return name;
        }
        let text: &'static str = Box::leak(text.into());
        let name = Name(Box::leak(Box::new(Entry { text, hash: FxBuildHasher.hash_one(text) })));
        all.insert(text, name);
        name
    }

    pub fn as_str(self) -> &'static str {
        self.0.text
    }

    pub fn is_blank(self) -> bool {
        self.0.text == "_"
    }

    pub fn is_exported(self) -> bool {
        self.0.text.starts_with(char::is_uppercase)
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.0.text == *other
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Name) -> Ordering {
        self.0.text.cmp(other.0.text)
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0.text)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.text.fmt(out)
    }
}
