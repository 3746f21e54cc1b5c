//! Passes that take fewer and cheaper branches.

pub mod between;
pub mod cfg;
pub mod crossjump;
pub mod select;
pub mod switch;
pub mod thread;
