//! Assembles Go's dialect of amd64 assembly. `docs/assembly.md` has the design.
//!
//! [`parse`] takes a file through `token`, `preprocess` and `statement`, and gives its functions
//! and data. [`Text::encode`] then makes the machine code of one function: `names` says which of
//! Intel's instructions a name means, and `forms` picks an encoding from iced's tables.
//! [`wrapper`] joins such code to compiled Go.

mod expression;
mod forms;
mod names;
mod operand;
mod placement;
mod preprocess;
mod statement;
mod text;
mod token;
pub mod wrapper;

use std::fmt;

use ir::Span;

pub use statement::parse;
pub use text::Code;

/// What a file needs from its package.
pub trait Environment {
    /// The text of a header, by the name that `#include` gives.
    fn header(&mut self, name: &str) -> Option<String>;
    /// What `go_asm.h` defines this as, if anything: `const_NAME`, `TYPE__size` or `TYPE_FIELD`.
    fn definition(&mut self, name: &str) -> Option<String>;
}

#[derive(Debug, Default)]
pub struct File {
    pub texts: Vec<Text>,
    pub data: Vec<Data>,
}

/// A function: `TEXT`, and the statements up to the next.
#[derive(Debug)]
pub struct Text {
    pub name: Name,
    pub span: Span,
    /// The bytes of its local variables, and of its arguments and results.
    pub frame_size: u32,
    pub arguments_size: u32,
    /// `NOFRAME`: it saves no frame pointer.
    is_frameless: bool,
    statements: Vec<statement::Statement>,
    /// The index of the statement at each label.
    labels: rustc_hash::FxHashMap<Box<str>, usize>,
}

/// A variable: `GLOBL`, and its `DATA`.
#[derive(Debug)]
pub struct Data {
    pub name: Name,
    pub span: Span,
    pub size: u64,
    pub is_read_only: bool,
    pub may_hold_pointers: bool,
    /// The first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    /// The words that hold an address: the offset of each, its symbol, and what is added to that.
    pub addresses: Vec<(u64, Name, i64)>,
}

/// A symbol.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Name {
    /// The import path before the `·`. Empty for the file's own package.
    pub package: Box<str>,
    pub name: Box<str>,
    /// `name<>`: only this file sees it.
    pub is_private: bool,
    /// `name<ABIInternal>`: a function that takes its arguments in registers.
    pub uses_registers: bool,
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.package.is_empty() { "" } else { "." };
        write!(out, "{}{dot}{}{}", self.package, self.name, if self.is_private { "<>" } else { "" })
    }
}

/// What comes from a macro or a header has the span of the place in the file that brought it in.
#[derive(Clone, Debug)]
pub struct Error {
    pub span: Span,
    pub message: String,
}

type Result<T> = std::result::Result<T, Error>;

fn fail<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Error { span, message: message.into() })
}
