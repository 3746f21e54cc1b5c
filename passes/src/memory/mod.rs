//! Passes that keep data off the heap, and out of memory altogether.

pub mod escape;
pub mod loads;
pub mod promote;
pub mod stores;
