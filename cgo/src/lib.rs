//! All that runs other tools for a package that imports `"C"`. `docs/cgo.md` has the design.
//!
//! 1. [`Flags`] reads the package's `#cgo` lines, and refuses the flags that Go would.
//! 2. [`translate`] has Go's `cgo` tool say what each `C.name` means, and write the glue.
//! 3. [`compile`] has the C compiler make the objects.
//! 4. [`gather`] finds the libraries and start-up files that the linker must read with them.
//!
//! Nothing here parses C. An error is text for the user.

mod allowed;
mod cache;
mod compile;
mod flags;
mod glue;
mod inputs;
mod script;
mod tools;
mod translate;
mod words;

pub use cache::Cache;
pub use compile::{Objects, compile, is_source};
pub use flags::Flags;
pub use glue::{GLUE_FILE, IMPORT_DIRECTIVE};
pub use inputs::gather;
pub use tools::Tools;
pub use translate::{GoFile, Meaning, Mention, Translation, translate};

type Result<T> = std::result::Result<T, String>;
