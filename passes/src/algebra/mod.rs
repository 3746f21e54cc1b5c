//! Named rewrite rules on integer arithmetic, and the choice among them by cost.
//!
//! A [`Rule`] is a pattern and a function that builds its replacement. Matching one against an
//! instruction is cheap, so an e-graph is built only around an instruction where some rule
//! applies. There egg applies all of them together, and the cheapest equal expression wins
//! (Willsey et al., "egg: Fast and Extensible Equality Saturation", POPL 2021).
//!
//! Rules see only pure operations that cannot fail, and never a pointer or a float.

mod expr;
mod instance;
mod pattern;
mod region;
mod rule;
mod saturate;
mod term;
#[cfg(test)]
mod tests;

pub use expr::Expr;
pub use instance::VARIABLES;
pub use region::{Region, Sharing, sign};
pub use rule::{Formula, Match, Rule, RuleSet, rule};
