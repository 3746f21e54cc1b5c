//! Go source to SSA: loading, parsing, type checking and SSA construction.

pub mod check;
pub mod constant;
pub mod diagnostic;
pub mod load;
pub mod syntax;
pub mod types;

pub use diagnostic::Diagnostic;
