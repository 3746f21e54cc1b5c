//! What the loader hands to the checker: packages, their files and their imports.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use ir::{SourceFile, SourceMap, Span};

use super::builtin::STAND_INS;
use super::source_root;
use crate::syntax::ast::{self, Name};

/// An index into [`Workspace::packages`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PackageId(pub u32);

impl PackageId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The targets and all that they import, with no syntax errors and no import cycles.
#[derive(Debug, Default)]
pub struct Workspace {
    pub sources: SourceMap,
    /// In the order in which Go initializes them, so each follows its imports, except where the
    /// tests of several targets import one another.
    /// `unsafe` is always here, without files; the checker supplies its members.
    pub packages: Vec<Package>,
    /// The package whose `main` function runs, when there is exactly one.
    pub main: Option<PackageId>,
    /// Whether that package is the generated one that runs tests.
    pub runs_tests: bool,
    /// The first values that the build gives to string variables, by names such as `main.version`.
    pub variables: BTreeMap<String, String>,
}

impl Workspace {
    pub fn package(&self, id: PackageId) -> &Package {
        &self.packages[id.index()]
    }

    pub fn ids(&self) -> impl Iterator<Item = PackageId> + use<> {
        (0..self.packages.len() as u32).map(PackageId)
    }

    pub fn find(&self, path: &str) -> Option<PackageId> {
        self.ids().find(|&id| self.package(id).path == path)
    }
}

#[derive(Debug)]
pub struct Package {
    /// The import path, which is unique. It is `main` for the package that runs.
    pub path: String,
    pub name: Name,
    /// In the order of their names, which is the order of initialization.
    pub files: Vec<PackageFile>,
    /// Each package that some file imports, once.
    pub imports: Vec<PackageId>,
    /// A target is checked in full. Of any other package, only what is reached is looked at.
    pub is_target: bool,
    pub origin: Origin,
    /// Its `.s` files.
    pub assembly: Vec<Arc<SourceFile>>,
    /// The package holds assembly or C, so its functions may lack bodies.
    pub has_foreign_code: bool,
    /// Its C, if it imports `"C"`.
    pub c: Option<Arc<ir::foreign::Package>>,
}

impl Package {
    pub fn is_standard(&self) -> bool {
        self.origin != Origin::User
    }

    /// What to tell someone who misses a member of this package, if it may be ours that lacks it.
    pub fn advice_on_missing_member(&self) -> Option<String> {
        let is_stand_in = self.origin == Origin::BuiltIn && STAND_INS.contains(&self.path.as_str());
        let advice = source_root().err().filter(|_| is_stand_in)?;
        Some(format!(
            "only the everyday parts of this package are built in; for the rest, {advice}"
        ))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The user's own code, or a module that it requires.
    User,
    /// The installed Go toolchain's source, perhaps with some declarations replaced by ours.
    Toolchain,
    /// Source that is embedded in phiscope.
    BuiltIn,
}

#[derive(Debug)]
pub struct PackageFile {
    pub ast: ast::File,
    /// The package that each of `ast.imports` names.
    pub imports: Vec<PackageId>,
    /// The language version: that of `go.mod`, or of the file's `//go:build` line.
    pub version: GoVersion,
    /// The contents of the file's `//go:embed` variables.
    pub embeds: Vec<Embed>,
}

#[derive(Debug)]
pub struct Embed {
    /// The span of the variable's name.
    pub variable: Span,
    /// The files in the order that `embed.FS` keeps them. A directory ends in `/` and is empty.
    pub files: Vec<(String, Vec<u8>)>,
}

/// The `N` of Go 1.N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GoVersion(pub u32);

impl GoVersion {
    pub const LATEST: GoVersion = GoVersion(26);

    /// Reads `1.21`, `go1.21.3` or `1.22rc1`.
    pub fn parse(text: &str) -> Option<GoVersion> {
        let minor = text.trim_start_matches("go").strip_prefix("1.")?;
        minor.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok().map(GoVersion)
    }
}

impl fmt::Display for GoVersion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "go1.{}", self.0)
    }
}
