//! The passes that move, copy and widen the work of loops, and what they share.
//!
//! All but `rotate` and `flatten` do their best on a loop that has its test at the bottom, since
//! its body is then sure to run. A cycle made by `goto` turns them off for its function.

pub mod carry;
mod evolution;
mod extent;
pub mod flatten;
mod guards;
pub mod idioms;
pub mod licm;
pub mod nest;
pub mod prelude;
pub mod reassociate;
pub mod rotate;
mod safety;
pub mod sink;
pub mod split;
mod stretch;
pub mod unroll;
pub mod unswitch;
pub mod vectorize;
pub mod version;

pub use safety::is_punned;
