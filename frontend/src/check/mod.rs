//! The type checker.

mod facts;

pub use facts::{Facts, Mode};
