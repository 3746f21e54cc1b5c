//! Runs Go's compiler without the `go` command, which would load every dependency again for each
//! compilation, and also compile the package without its tests, and a `main` for them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use frontend::Target;
use frontend::syntax::ast::File;
use serde::Deserialize;
use why::go::Listing;

use crate::commands::why::{Replaced, Toolchain};

/// What `go list` says of a package.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Package {
    dir: PathBuf,
    import_path: String,
    standard: bool,
    module: Option<Module>,
    go_files: Vec<String>,
    cgo_files: Vec<String>,
    test_go_files: Vec<String>,
    x_test_go_files: Vec<String>,
}

#[derive(Deserialize)]
struct Module {
    #[serde(rename = "GoVersion")]
    go_version: Option<String>,
}

impl Package {
    pub fn of(go: &Toolchain, target: &Target) -> Option<Package> {
        serde_json::from_str(&go.describe(target).ok()?).ok()
    }

    /// The paths of its Go files and those of its tests.
    pub fn files(&self) -> impl Iterator<Item = String> {
        let lists = [&self.go_files, &self.cgo_files, &self.test_go_files, &self.x_test_go_files];
        lists.into_iter().flatten().map(|name| self.path(name))
    }

    fn path(&self, name: &str) -> String {
        self.dir.join(name).to_string_lossy().into_owned()
    }
}

pub struct Direct {
    package: Package,
    /// Where each import is compiled, as the compiler's `-importcfg` has it.
    imports: String,
}

impl Direct {
    /// `None` for a package that needs more than the compiler, or flags of its own.
    pub fn new(go: &Toolchain, target: &Target, package: Package, files: &[File]) -> Option<Self> {
        let imports = files.iter().flat_map(|file| &file.imports).map(|it| it.path.as_str());
        // The twin imports `runtime`.
        let mut imports: BTreeSet<&str> = imports.chain(["runtime"]).collect();
        imports.retain(|&path| path != "unsafe" && path != package.import_path);
        let is_special = package.standard
            || imports.iter().any(|&path| path == "C" || path.starts_with(['.', '-']))
            || package.dir.join("default.pgo").exists()
            // These would end the argument of `-trimpath`.
            || package.dir.to_str().is_none_or(|it| it.contains(';') || it.contains("=>"));
        if is_special {
            return None;
        }
        Some(Direct { imports: go.compiled(target, &imports).ok()?, package })
    }

    /// The assembly of the package and its tests. `files` has the text of each.
    pub fn assemble(&self, go: &Toolchain, files: &Replaced) -> Option<String> {
        let Direct { package, imports } = self;
        let scratch = tempfile::tempdir().ok()?;
        let (folder, path) = (scratch.path(), &package.import_path);
        let own = folder.join("own.a");
        let imports = format!("{imports}\npackagefile {path}={}\n", own.display());
        std::fs::write(folder.join("imports"), imports).ok()?;
        let compile = |path: &str, names: &[String], archive: &Path| {
            if names.is_empty() {
                return Some(String::new());
            }
            let mut command = go.compiler();
            command.args(Listing::FLAGS.split(' ')).args(["-pack", "-p", path, "-o"]).arg(archive);
            command.arg("-importcfg").arg(folder.join("imports"));
            command.arg(format!("-trimpath={}=>{}", folder.display(), package.dir.display()));
            command.args(package.module.as_ref().map(|module| {
                // Go assumes this of a module that names no version.
                let version = module.go_version.as_deref().unwrap_or("1.16");
                let numbers: Vec<&str> = version.split(|it: char| !it.is_ascii_digit()).collect();
                format!("-lang=go{}", numbers[..numbers.len().min(2)].join("."))
            }));
            for name in names {
                std::fs::write(folder.join(name), files.get(&package.path(name))?).ok()?;
                command.arg(folder.join(name));
            }
            // It writes line by line, and a pipe would wake us for each.
            let listing = folder.join("listing");
            let output = command.stdout(std::fs::File::create(&listing).ok()?).output().ok()?;
            let text = std::fs::read(listing).ok().filter(|_| output.status.success())?;
            Some(String::from_utf8_lossy(&text).into_owned())
        };
        let inside =
            compile(path, &[&package.go_files[..], &package.test_go_files].concat(), &own)?;
        // External tests matter only if a benchmark is among them.
        let is_needed = |name: &String| {
            files.get(&package.path(name)).is_some_and(|text| text.contains("Benchmark"))
        };
        let external = Some(&package.x_test_go_files[..]).filter(|it| it.iter().any(is_needed));
        let name = format!("{path}_test");
        Some(inside + &compile(&name, external.unwrap_or_default(), &folder.join("external.a"))?)
    }
}
