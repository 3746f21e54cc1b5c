//! Changes that more than one pass makes.

pub mod checks;
pub mod copy;
pub mod graph;
pub mod guards;
pub mod prelude;
pub mod repair;
