//! The process and its surroundings.

pub mod clock;
pub mod cpu;
pub mod random;
mod signal;
pub mod start;
