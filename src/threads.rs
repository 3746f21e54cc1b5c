//! The pool of threads that every stage runs on.

use anyhow::{Context, Result};

/// The stages recurse over the syntax, whose nesting is limited to what this much stack can take.
/// Pages that are never touched cost nothing. Unoptimized code has larger frames.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 1 << 30 } else { 256 << 20 };

/// For a thread outside the pool that runs the stages.
pub fn stack_bytes() -> usize {
    address_space_limit().map_or(STACK_BYTES, |limit| STACK_BYTES.min(limit / 8))
}

pub fn start() -> Result<()> {
    let mut pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    // Under `ulimit -v`, the stacks share a quarter of what is allowed.
    if let Some(share) = address_space_limit().map(|limit| limit / 4) {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        pool = pool.num_threads((share / STACK_BYTES).clamp(1, cores));
        pool = pool.stack_size(STACK_BYTES.min(share));
    }
    pool.build_global().context("cannot start threads")
}

#[cfg(target_os = "linux")]
fn address_space_limit() -> Option<usize> {
    rustix::process::getrlimit(rustix::process::Resource::As).current?.try_into().ok()
}

#[cfg(not(target_os = "linux"))]
fn address_space_limit() -> Option<usize> {
    None
}
