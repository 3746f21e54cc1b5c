//! What follows from a function's shape alone. Each analysis is a snapshot: it does not follow
//! later edits, and knows only the reachable blocks.
//!
//! The graph, its dominators and its loops are found once and shared, until an edge changes.

mod cfg;
mod dominators;
mod loops;
mod uses;

pub use cfg::Cfg;
pub(crate) use cfg::KnownCfg;
pub use dominators::Dominators;
pub use loops::{Loop, LoopId, Loops};
pub use uses::{Use, Uses};

/// A list for each of `0..keys`, all in one allocation.
#[derive(Clone, Debug, Default)]
struct Groups<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Groups<T> {
    /// A counting sort, so items keep their order within a group.
    fn new(keys: usize, pairs: &[(usize, T)]) -> Groups<T> {
        let mut starts = vec![0u32; keys + 1];
        pairs.iter().for_each(|&(key, _)| starts[key] += 1);
        (1..=keys).for_each(|key| starts[key] += starts[key - 1]);
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for &(key, item) in pairs.iter().rev() {
            starts[key] -= 1;
            items[starts[key] as usize] = item;
        }
        Groups { starts, items }
    }

    /// Empty for a key that is newer than the groups.
    fn get(&self, key: usize) -> &[T] {
        match self.starts.get(key + 1) {
            Some(&end) => &self.items[self.starts[key] as usize..end as usize],
            None => &[],
        }
    }
}
