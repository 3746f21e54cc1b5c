//! Analyses, optimizations and lowering.
//!
//! A pass is a function from an [`ir::Editor`] and a [`Context`], with a row in [`PASSES`].

mod algebra;
pub mod analysis;
mod branches;
mod calls;
mod context;
mod copy;
mod loops;
pub mod lower;
mod manager;
mod memory;
mod pipeline;
mod repair;
mod table;
mod values;

pub use context::Context;
pub use manager::{LOWER, Optimization, Options, lower_all, lower_one, optimize};
pub use pipeline::{Pipeline, find};
pub use table::{DEFAULT, PASSES, Pass};
