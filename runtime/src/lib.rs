//! The runtime image and the built-in Go packages. `docs/runtime.md` describes both.

pub use abi;

/// The runtime, as a static ELF executable with symbols. It lacks only a program.
pub static IMAGE: &[u8] = &ALIGNED_IMAGE.0;

/// The linker reads the image's headers in place.
#[repr(C, align(8))]
struct Aligned<Bytes: ?Sized>(Bytes);

static ALIGNED_IMAGE: &Aligned<[u8]> =
    &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/image.elf")));

/// Every file of the built-in packages, as a path such as `sync/atomic/value.go` and its text.
pub fn go_sources() -> &'static [(&'static str, &'static str)] {
    include!(concat!(env!("OUT_DIR"), "/go_sources.rs"))
}
