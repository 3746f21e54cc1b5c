//! Analyses, optimizations and lowering.
//!
//! A pass is a function from an [`ir::Editor`] and a [`Context`], with a row in [`PASSES`].

mod algebra;
pub mod analysis;
mod branches;
mod calls;
pub mod claims;
mod context;
mod copy;
mod loops;
pub mod lower;
mod manager;
mod memory;
mod pipeline;
mod plan;
mod repair;
mod stage;
mod table;
mod values;

pub use context::Context;
pub use lower::{LOWER, lower_all, lower_one};
pub use manager::{Optimization, Options, Recalled, optimize};
pub use pipeline::{Pipeline, find};
pub use plan::Plan;
pub use table::{DEFAULT, PASSES, Pass};
