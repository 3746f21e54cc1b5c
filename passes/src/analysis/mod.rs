//! Facts that more than one pass needs.

pub mod address;
pub mod affine;
pub mod alias;
pub mod call_graph;
pub mod distance;
pub mod escape;
pub mod evolution;
pub mod exposure;
pub mod extent;
pub mod glossary;
pub mod induction;
pub mod known;
pub mod measure;
pub mod nest;
pub mod prover;
pub mod quick_way;
pub mod range;
pub mod safety;
pub mod stretch;
pub mod summary;
pub mod targets;
pub mod termination;
pub mod weight;
