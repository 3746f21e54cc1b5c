//! Go source to SSA: loading, parsing, type checking and SSA construction.

pub mod diagnostic;
pub mod load;
pub mod syntax;

pub use diagnostic::Diagnostic;
