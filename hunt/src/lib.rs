//! Hunts miscompiles: generates Go programs, compares what they print under each pipeline and
//! under Go, and reduces those that differ. `docs/testing.md` says how to use it.

pub mod compare;
mod expand;
mod grammar;
mod number;
pub mod program;
pub mod reduce;
pub mod toolchain;
