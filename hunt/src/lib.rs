//! Hunts miscompiles: generates Go programs, compares what they print under each pipeline and
//! under Go, and reduces those that differ. [`prove`] asks Z3 about the compiler's own proofs.
//! `docs/testing.md` says how to use it.

pub mod compare;
mod expand;
mod grammar;
mod number;
pub mod program;
pub mod prove;
pub mod reduce;
pub mod toolchain;
