//! Facts that more than one pass needs.

pub mod address;
pub mod alias;
pub mod call_graph;
pub mod distance;
pub mod exposure;
pub mod induction;
pub mod known;
pub mod measure;
pub mod prover;
pub mod range;
pub mod summary;
pub mod targets;
pub mod termination;
