//! Runs the C compiler, on all files at once.

use std::path::Path;
use std::sync::Arc;

use ir::foreign::{Input, Package};
use rayon::prelude::*;
use serde_bytes::ByteBuf;

use crate::cache::{self, Job};
use crate::{Cache, Result, Tools, tools};

/// Shared libraries may then be linked with no copies of their data.
const FIRST_FLAGS: [&str; 4] = ["-fPIC", "-m64", "-pthread", "-fmessage-length=0"];
/// The linker needs machine code.
const LAST_FLAGS: [&str; 5] = ["-fno-lto", "-MD", "-MT", "out", "-c"];

pub struct Objects {
    pub(crate) files: Vec<Input>,
    /// What the compiler said of the files that were not in the cache.
    pub warnings: String,
}

/// Whether a file of this name is a part of a package that imports `"C"`.
pub fn is_source(name: &str) -> bool {
    is_cxx(name) || [".c", ".m", ".s", ".S", ".sx", ".syso"].iter().any(|it| name.ends_with(it))
}

pub(crate) fn is_cxx(name: &str) -> bool {
    [".cc", ".cpp", ".cxx"].iter().any(|it| name.ends_with(it))
}

/// Makes an object of each file of each package, and one that starts the runtime.
pub fn compile(packages: &[Arc<Package>], tools: &Tools, cache: Option<Cache>) -> Result<Objects> {
    let support = Package {
        path: "runtime/cgo".into(),
        dir: "/".into(),
        generated: vec![("support.c".into(), include_str!("support.c").into())],
        c_flags: [tools.words("CGO_CPPFLAGS", "")?, vec!["-O2".into()]].concat(),
        ..Package::default()
    };
    let mut files: Vec<(&Package, &str, bool)> = Vec::new();
    for package in packages.iter().map(|it| &**it).chain([&support]) {
        let generated = package.generated.iter().filter(|(name, _)| is_source(name));
        files.extend(generated.map(|(name, _)| (package, &**name, true)));
        files.extend(package.sources.iter().map(|name| (package, &**name, false)));
    }
    let make = |&(package, name, is_generated): &(&Package, &str, bool)| {
        let (bytes, warnings) =
            compile_one(package, name, is_generated, tools, cache).map_err(|complaint| {
                format!("cannot compile the C of {}\n{complaint}", package.path)
            })?;
        let name = format!("{} of package {}", name.replace(".cgo2.c", ".go"), package.path);
        Ok((Input { name, bytes, ..Input::default() }, warnings))
    };
    // All are tried, so that the error is the same whichever thread fails first.
    let results: Vec<Result<(Input, String)>> =
        files.par_iter().with_max_len(1).map(make).collect();
    let (files, warnings) = results.into_iter().collect::<Result<(Vec<Input>, String)>>()?;
    Ok(Objects { files, warnings })
}

fn compile_one(
    package: &Package,
    name: &str,
    is_generated: bool,
    tools: &Tools,
    cache: Option<Cache>,
) -> Result<(Vec<u8>, String)> {
    let Package { dir, generated, .. } = package;
    if name.ends_with(".syso") {
        return Ok((tools::read(&dir.join(name))?, String::new()));
    }
    let compiler = tools.compiler(is_cxx(name))?;
    let flags = if is_cxx(name) { &package.cxx_flags } else { &package.c_flags };
    let key = (tools::identity(&compiler[0]), &compiler, flags, &package.path, name, is_generated);
    let mut warnings = String::new();
    let object: ByteBuf = Job { cache, dir, generated }.run(key, || {
        let wanted = generated.iter().filter(|(it, _)| it == name || it.ends_with(".h"));
        let folder = tools::scratch(wanted.map(|(name, text)| (&**name, &**text)))?;
        let scratch = folder.path();
        let source = if is_generated { scratch } else { Path::new(".") }.join(name);
        let (object, rules) = (scratch.join("out.o"), scratch.join("out.d"));
        let mut command = tools::command(&compiler, dir);
        command.args(["-I", ".", "-I"]).arg(scratch).args(FIRST_FLAGS);
        // The same input must give the same bytes.
        command.arg(format!("-ffile-prefix-map={}=/tmp/go-build", scratch.display()));
        command
            .arg(format!("-frandom-seed={}/{name}", package.path))
            .arg("-gno-record-gcc-switches");
        command.args(flags).args(LAST_FLAGS).arg("-MF").arg(&rules).arg("-o").arg(&object);
        warnings = tools::run(command.arg(&source))?.errors;
        // Plain assembly is not preprocessed, and then no rules are written.
        let rules = std::fs::read_to_string(rules).unwrap_or_default();
        let mut files = cache::files_read(&rules, scratch);
        files.extend((!is_generated).then(|| name.to_owned()));
        Ok((ByteBuf::from(tools::read(&object)?), files))
    })?;
    Ok((object.into_vec(), warnings))
}
