//! Each distinct string is stored once, and named by its index.

use rustc_hash::FxHashMap;

/// What the data has in place of an index, where there is nothing.
pub const ABSENT: i32 = -1;

#[derive(Default)]
pub struct Strings {
    pub all: Vec<String>,
    indices: FxHashMap<String, i32>,
}

impl Strings {
    pub fn index(&mut self, text: &str) -> i32 {
        self.indices.get(text).copied().unwrap_or_else(|| {
            self.all.push(text.to_owned());
            self.indices.insert(text.to_owned(), self.all.len() as i32 - 1);
            self.all.len() as i32 - 1
        })
    }

    pub fn optional(&mut self, text: Option<&str>) -> i32 {
        text.map_or(ABSENT, |text| self.index(text))
    }

    /// Sentences differ mostly in the code that they quote, so they are cut at backquotes.
    pub fn sentence(&mut self, text: &str) -> Vec<i32> {
        text.split('`').map(|piece| self.index(piece)).collect()
    }
}
