//! From the text of a Go file to its syntax tree.

pub mod ast;
pub mod deferred;
mod name;
mod operator;
