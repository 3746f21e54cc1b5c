//! Analyses, optimizations and lowering.
//!
//! A pass is a function from an [`ir::Editor`] and a [`Context`], with a row in [`PASSES`].

mod algebra;
pub mod analysis;
mod bce;
mod between;
mod cfg;
mod context;
mod copy;
mod cse;
mod dce;
mod devirtualize;
mod escape;
mod evaluate;
mod fold;
mod inline;
mod loads;
mod loops;
pub mod lower;
mod manager;
mod nilcheck;
mod pipeline;
mod promote;
mod repair;
mod select;
mod stores;
mod strength;
mod switch;
mod table;
mod thread;

pub use context::Context;
pub use manager::{LOWER, Optimization, Options, lower_all, lower_one, optimize};
pub use pipeline::{Pipeline, find};
pub use table::{DEFAULT, PASSES, Pass};
