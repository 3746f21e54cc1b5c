//! Says whether a benchmark measures its work, and why not.
//!
//! [`benchmarks`] finds the timed loops in a program. The caller optimizes it with the [`watched`]
//! functions in the trace, and a [`Judge`] reads from that trace what became of each loop's work.
//! [`blame`] confirms which passes are responsible, and [`go`] reads what Go's own compiler does.
//!
//! Mistakes with the timer, `b.N` and used-up inputs are found with the loops, and [`probe`] counts
//! the work of a run to find more. The crate itself runs nothing and reads no file.

mod blame;
mod cost;
mod discover;
mod fate;
mod fault;
mod finding;
pub mod go;
mod judge;
mod ledger;
mod line;
pub mod probe;
mod shape;
mod story;
mod usage;

pub use blame::{Blame, blame};
pub use discover::{Benchmark, Style, TimedLoop, benchmarks};
pub use fault::{Fault, FaultKind, Remedy};
pub use finding::{Cause, Finding, Loss, Remains, Verdict};
pub use judge::{Judge, watched};
pub use line::{Account, Step, explain_line};
pub use usage::results;
