//! Go source to SSA: loading, parsing, type checking and SSA construction.
