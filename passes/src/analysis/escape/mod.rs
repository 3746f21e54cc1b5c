//! How long the objects that a function's pointers point to are held.
//!
//! `flow` sorts the pointers into `classes`, and finds the longest time for which each class is
//! held. A call is looked up in its callee's `leaks`, so the analysis reaches across functions
//! without inlining them.

mod classes;
mod flow;
mod leaks;
mod numbers;

pub use classes::Lifetime;
pub use flow::Flow;
pub use leaks::Leaks;
