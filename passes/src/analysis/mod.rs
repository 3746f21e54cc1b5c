//! Facts that more than one pass needs.

pub mod summary;
