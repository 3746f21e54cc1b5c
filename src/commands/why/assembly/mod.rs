//! Gets the assembly of a package's benchmarks from Go, which compiles as little else as it can.

mod direct;
mod stubs;

use std::collections::BTreeSet;

use anyhow::Result;
use frontend::Target;
use frontend::syntax::ast::File;
use frontend::syntax::{Bodies, parse};
use why::go::Listing;

use super::toolchain::path_for_go;
use super::{Replaced, Toolchain};
use direct::{Direct, Package};
use stubs::Stubs;

pub struct Assembler<'a> {
    go: &'a Toolchain,
    target: &'a Target,
    /// The package's files, as Go names them.
    paths: Vec<String>,
    direct: Option<Direct>,
}

/// What must be compiled as it is written.
#[derive(Clone, Copy)]
pub enum Extent<'a> {
    /// The top-level benchmarks of these names, and what they may inline.
    Benchmarks(&'a (dyn Fn(&str) -> bool + Sync)),
    /// The whole package, and these others that it imports.
    Packages(&'a BTreeSet<&'a str>),
}

pub struct Assembly {
    pub text: String,
    /// The file and line of each stub.
    pub stubs: Vec<(String, u32)>,
}

impl<'a> Assembler<'a> {
    pub fn new(go: &'a Toolchain, target: &'a Target, replaced: &Replaced) -> Assembler<'a> {
        let package = Package::of(go, target);
        let paths = package.iter().flat_map(Package::files).collect();
        let assembler = Assembler { go, target, paths, direct: None };
        let direct = package.zip(assembler.parse(replaced));
        let direct = direct.and_then(|(package, files)| Direct::new(go, target, package, &files));
        Assembler { direct, ..assembler }
    }

    /// Whatever goes wrong on the quick way, the `go` command has the last word.
    pub fn assemble(&self, replaced: &Replaced, extent: Extent<'_>) -> Result<Assembly> {
        let mut others = &BTreeSet::new();
        match extent {
            Extent::Packages(packages) => others = packages,
            Extent::Benchmarks(wanted) => {
                if let Some(assembly) = self.with_stubs(replaced, wanted) {
                    return Ok(assembly);
                }
            }
        }
        let text = self.go.messages_with(self.target, others, replaced, Listing::FLAGS)?;
        Ok(Assembly { text, stubs: Vec::new() })
    }

    fn with_stubs(&self, replaced: &Replaced, wanted: &dyn Fn(&str) -> bool) -> Option<Assembly> {
        let files = self.parse(replaced)?;
        let directly = self.direct.as_ref().and_then(|direct| {
            let Stubs { files, lines } = Stubs::new(&files, wanted, &|_| true);
            Some(Assembly { text: direct.assemble(self.go, &files)?, stubs: lines })
        });
        directly.or_else(|| {
            // The `go` command has the package without its tests in its cache, if that is unchanged.
            let Stubs { mut files, lines } = Stubs::new(&files, wanted, &File::is_test);
            files.retain(|path, _| path.ends_with("_test.go"));
            let others = replaced.iter().filter(|it| !it.0.ends_with("_test.go"));
            files.extend(others.map(|(name, text)| (name.clone(), text.clone())));
            let text = self.go.messages(self.target, &files, Listing::FLAGS).ok()?;
            Some(Assembly { text, stubs: lines })
        })
    }

    fn parse(&self, replaced: &Replaced) -> Option<Vec<File>> {
        let mut replaced: Replaced =
            replaced.iter().map(|(name, text)| (path_for_go(name), text.clone())).collect();
        let mut sources = ir::SourceMap::default();
        let read = |path: &String| {
            let text = replaced.remove(path).or_else(|| std::fs::read_to_string(path).ok())?;
            parse(&sources.add(path.clone(), text)?, Bodies::Defer).ok()
        };
        self.paths.iter().map(read).collect::<Option<Vec<File>>>().filter(|it| !it.is_empty())
    }
}
