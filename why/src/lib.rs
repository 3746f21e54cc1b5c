//! Says whether a benchmark measures its work, and why not.
//!
//! [`benchmarks`] finds the timed loops in a program. The caller optimizes it with the [`watched`]
//! functions in the trace, and a [`Judge`] reads from that trace what became of each loop's work.
//! [`blame`] confirms which passes are responsible, and [`go`] reads what Go's own compiler does.
//!
//! No verdict rests on a pattern in the source: only on what the passes did, and on the final IR.

mod blame;
mod cost;
mod discover;
mod fate;
mod finding;
pub mod go;
mod judge;
mod ledger;
mod line;
mod shape;
mod story;
mod usage;

pub use blame::{Blame, blame};
pub use discover::{Benchmark, Style, TimedLoop, benchmarks};
pub use finding::{Cause, Finding, Loss, Remains, Verdict};
pub use judge::{Judge, watched};
pub use line::{Account, Step, explain_line};
