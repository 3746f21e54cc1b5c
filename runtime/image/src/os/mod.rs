//! The process and its surroundings.

pub mod clock;
pub mod context;
pub mod cores;
pub mod cpu;
pub mod entropy;
mod fault;
pub mod libc;
pub mod process;
pub mod random;
pub mod signal;
pub mod start;
mod vdso;
