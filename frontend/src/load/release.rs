//! What the loader must know about each release of Go. A built-in file that suits only some
//! releases says so in its `//go:build` line.

use super::{GoVersion, toolchain};

/// The standard library is tied to its runtime, so our overlays fit none older than this.
pub const OLDEST: GoVersion = GoVersion(25);

/// The values of `GOEXPERIMENT` that are on by default.
pub fn experiments(version: GoVersion) -> &'static str {
    match version.0 {
        ..=25 => "regabiwrappers regabiargs dwarf5 aliastypeparams swissmap synchashtriemap",
        _ => "regabiwrappers regabiargs dwarf5 greenteagc randomizedheapbase64",
    }
}

/// What to add to any failure under a release that is newer than those that we know.
pub fn caveat() -> Option<String> {
    let toolchain = toolchain::toolchain().ok().filter(|it| it.version > GoVersion::LATEST)?;
    Some(format!(
        "the standard library is that of {}, and this phiscope knows Go 1.{} to 1.{}",
        toolchain.name,
        OLDEST.0,
        GoVersion::LATEST.0
    ))
}
