//! Analyses, optimizations and lowering.
//!
//! A pass is a function from an [`ir::Editor`] and a [`Context`], with a row in [`PASSES`].
//!
//! The families of passes are `values`, `calls`, `memory`, `branches` and `loops`. None imports
//! another. What they share lies below them, in `analysis`, `algebra` and `transform`.

mod algebra;
pub mod analysis;
mod branches;
mod calls;
pub mod claims;
mod context;
mod loops;
pub mod lower;
mod manager;
mod memory;
mod pipeline;
mod plan;
mod stage;
mod table;
mod transform;
mod values;

pub use context::Context;
pub use lower::{LOWER, lower_all, lower_one};
pub use manager::{Optimization, Options, Recalled, Session, optimize};
pub use pipeline::{Pipeline, find};
pub use plan::Plan;
pub use table::{DEFAULT, PASSES, Pass};
