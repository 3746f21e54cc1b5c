//! Finds, reads and parses the targets and all that they import.

mod package;

pub use package::{Embed, GoVersion, Origin, Package, PackageFile, PackageId, Workspace};
