//! Passes that find where a call goes, and then do without it.

pub mod devirtualize;
pub mod evaluate;
pub mod inline;
