//! The runtime image and the built-in Go packages. `docs/runtime.md` describes both.

pub use abi;

/// The runtime, as a static ELF executable with symbols. It lacks only a program.
pub static IMAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/image.elf"));

/// Every file of the built-in packages, as a path such as `sync/atomic/value.go` and its text.
pub fn go_sources() -> &'static [(&'static str, &'static str)] {
    include!(concat!(env!("OUT_DIR"), "/go_sources.rs"))
}
