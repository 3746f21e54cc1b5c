//! The IR as text, which `docs/ir.md` describes. Printing and then parsing loses only positions
//! and the names of variables.

mod lexer;
mod mentions;
mod parse;
mod parse_function;
mod parse_type;
mod print;
mod print_type;

pub use parse::{ParseError, parse};
pub use parse_function::constant as parse_constant;
pub use print::Printer;

/// The first line of a file is this word and [`VERSION`]. A file without it is of version 1.
const MAGIC: &str = "phiscope_ssa";
pub const VERSION: u32 = 1;

/// The names that `extract` takes on a string or slice.
const SLICE_PARTS: [&str; 3] = ["data", "len", "cap"];
