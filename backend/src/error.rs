//! Why there is no executable.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// `GOAMD64` has this value.
    UnknownLevel(String),
    /// A function's variables do not fit in a stack frame. `place` is where it is declared.
    FrameTooLarge { place: String, function: String },
    /// The program's variables do not fit in the 2 GB that its code can address.
    DataTooLarge { largest: String },
    /// The last function in this chain of calls has no code, or needs `feature`.
    MissingBody { place: String, chain: Vec<String>, feature: Option<String> },
    /// What is wrong with the C objects or their libraries.
    C(String),
    /// The program is a library.
    NoEntry,
    /// phiscope was built by a Rust that cannot compile for Linux.
    NoRuntime,
    /// A fault of the compiler's own.
    Internal(String),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::UnknownLevel(level) => write!(out, "GOAMD64={level}: must be v1, v2, v3 or v4"),
            Error::FrameTooLarge { place, function } => {
                write!(out, "{place}the stack frame of {function} is too large (over 1 GB)")
            }
            Error::DataTooLarge { largest } => {
                write!(out, "the package-level variables take over 2 GB; the largest is {largest}")
            }
            Error::MissingBody { place, chain, feature } => {
                let missing = chain.last().map_or("a function", String::as_str);
                match feature {
                    Some(it) => {
                        write!(out, "{place}{missing} needs {it}, which phiscope does not support")?
                    }
                    None => write!(out, "{place}{missing} has no body in Go or in assembly")?,
                }
                chain
                    .iter()
                    .rev()
                    .skip(1)
                    .try_for_each(|caller| write!(out, "\n\tcalled from {caller}"))
            }
            Error::C(message) => write!(out, "{message}"),
            Error::NoEntry => write!(out, "there is no main function to link"),
            Error::NoRuntime => write!(
                out,
                "executables are for x86-64 Linux, and this phiscope lacks their runtime; to write them, run `rustup target add x86_64-unknown-linux-gnu` and install phiscope again"
            ),
            Error::Internal(message) => write!(out, "internal error in the backend: {message}"),
        }
    }
}

impl std::error::Error for Error {}

/// How a message about a function begins: `file:line:col: `, or nothing if it has no source.
pub fn place_of(program: &ir::Program, id: ir::FuncId) -> String {
    program.sources.locate(program.funcs[id].span.lo).map_or(String::new(), |at| format!("{at}: "))
}
