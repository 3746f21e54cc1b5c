//! The passes that move, copy and widen the work of loops.
//!
//! All but `rotate`, `flatten` and `clear` do their best on a loop that has its test at the bottom, since
//! its body is then sure to run. A cycle made by `goto` turns them off for its function.

pub mod carry;
pub mod clear;
pub mod flatten;
pub mod idioms;
pub mod licm;
pub mod reassociate;
pub mod rotate;
pub mod sink;
pub mod split;
pub mod unroll;
pub mod unswitch;
pub mod vectorize;
pub mod version;
