//! Go source to SSA: loading, parsing, type checking and SSA construction.

pub mod check;
pub mod constant;
pub mod diagnostic;
pub mod load;
mod pipeline;
mod ssa;
pub mod syntax;
pub mod types;

pub use diagnostic::{Diagnostic, Failure};
pub use load::{Contents, Cover, CoverMode, ModuleMode, Request, Target, list_targets};
pub use pipeline::{Built, Timings, build, check};
pub use syntax::{DumpLine, dump_ast, dump_tokens};
