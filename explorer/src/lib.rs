//! Renders finished traces as web pages. It never runs a pass.
//!
//! Each function gets a folder with an index, a page for each stage, and `data.js`: its first IR
//! and its log. The pages are frames, which the scripts fill by replaying that log.
//!
//! Invariant: the user's text reaches a page only through the templates, which escape it, or as a
//! JSON string, which the scripts turn into text nodes.

mod assets;
mod data;
mod effects;
mod findings;
mod function;
mod history;
mod input;
mod inspection;
mod lessons;
mod linking;
mod merges;
mod mnemonics;
mod plain;
mod ranking;
mod registers;
mod run;
mod site;
mod summary;
mod templates;
mod tour;

pub use assets::{Host, SIGNATURE, pack, studio};
pub use input::*;
pub use inspection::alone as inspection;
pub use linking::{Linking, Way};
pub use merges::find as find_merges;
pub use ranking::order;
pub use run::Run;
pub use site::{CONTENTS, Files, render};
