//! The SSA form that phiscope's stages share.

mod source;

pub use source::{Location, SourceFile, SourceMap, Span};
