//! Explains an ELF file, whoever made it. Neither the file nor its loader is ever run.
//!
//! [`File`] is what the bytes say, [`Start`] is what the kernel and the loader would make of them
//! among the files of a [`Root`], and [`Page`] and [`Report`] put both into words.
//!
//! Invariant: every number in a file is a stranger's. None is used as an index, or as the size of
//! an allocation or a loop, before it has been checked against the file's length.

mod names;
mod page;
mod read;
mod relocations;
mod report;
mod start;
mod words;

pub use page::Page;
pub use read::{Damage, File};
pub use report::Report;
pub use start::{Root, Start, open};
pub use words::printable;
