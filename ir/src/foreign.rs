//! The C in a program. Only the linker needs it: to the passes, a call into C is a call of the runtime.

use std::path::PathBuf;
use std::sync::Arc;

use crate::{FuncId, GlobalId};

#[derive(Clone, Debug, Default)]
pub struct Foreign {
    /// Each comes after those that it imports. With none, there is no libc.
    pub packages: Vec<Arc<Package>>,
    /// The variables in which the linker puts the address of a symbol of C's.
    pub imports: Vec<(GlobalId, String)>,
    /// The functions that C calls, with the symbols that it knows them by.
    pub exports: Vec<(FuncId, String)>,
    /// The C functions that `//export` makes. A shared library may look them up by name.
    pub public: Vec<String>,
}

/// The C of one package, not yet compiled.
#[derive(Debug, Default)]
pub struct Package {
    /// Its import path.
    pub path: String,
    pub dir: PathBuf,
    /// The files of C, C++ or assembly in `dir`, and any objects there, by name.
    pub sources: Vec<String>,
    /// What Go's `cgo` tool wrote: the name and the text of each C file and header.
    pub generated: Vec<(String, String)>,
    pub c_flags: Vec<String>,
    pub cxx_flags: Vec<String>,
    pub link_flags: Vec<String>,
}

/// The compiled C, with all that the C compiler would have had its own linker read and do.
#[derive(Debug, Default)]
pub struct Inputs {
    /// Where two define a symbol, the earlier counts.
    pub files: Vec<Input>,
    /// The path of the dynamic loader. Under `-static` there is none, and libc is linked in.
    pub interpreter: Option<String>,
    /// The folders in which the loader first looks for libraries.
    pub run_path: Vec<String>,
    /// Whether shared libraries see every global symbol, and not just those that they name.
    pub exports_all: bool,
    /// Whether the loader finds every function at the start, and not at its first call.
    pub binds_now: bool,
    pub allows_duplicates: bool,
    /// Whether a symbol that no file defines is left for the loader to find.
    pub allows_undefined: bool,
}

/// An object, an archive of them, or a shared library.
#[derive(Debug, Default)]
pub struct Input {
    /// As messages show it.
    pub name: String,
    pub bytes: Vec<u8>,
    /// What the loader is to look for, if this is a shared library that does not name itself.
    pub load_name: String,
    /// Such a library is left out unless a symbol comes from it.
    pub as_needed: bool,
    /// All of such an archive is linked, and not just the members that define a wanted symbol.
    pub is_whole: bool,
}
