//! Analyses, optimizations and lowering.
