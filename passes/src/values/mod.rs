//! Passes that compute values sooner, once, more cheaply or not at all.

pub mod bce;
pub mod cse;
pub mod dce;
pub mod fold;
pub mod nilcheck;
pub mod strength;
