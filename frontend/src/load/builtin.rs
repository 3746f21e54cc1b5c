//! The Go source that is embedded in phiscope, and how it meets the toolchain's.
//!
//! - A *stand-in* is a light version of a standard package, for a machine without Go.
//! - A *twin* has every member of Go's package, and is faster to build and to run. Go's is read
//!   only where it is itself the target.
//! - Any other built-in package is tied to our runtime, and always takes the place of Go's.
//! - An *overlay*, under `overlay/PATH`, adds files to the real package. Each of its declarations
//!   replaces the one of the same name. A line `//phiscope:omit a.go b.go` leaves files out, and
//!   `//phiscope:portable` selects files as if for an architecture that has no assembly.

use memchr::memmem;
use rustc_hash::FxHashSet;

use super::toolchain;
use crate::syntax::ast::{Decl, DeclKind, Expr, ExprKind, File, Name};

/// Begins the name of each embedded file, in messages and tracebacks.
pub const PREFIX: &str = "<built-in>/";

/// The package that has what modules take from Go's runtime by `//go:linkname`. Nothing imports it.
pub const LINK_TARGETS: &str = "internal/philink";

pub(super) const STAND_INS: &[&str] = &["context", "errors", "io", "os", "testing", "time"];
const TWINS: &[&str] = &["fmt", "math", "math/bits"];

pub fn has(path: &str) -> bool {
    path == "unsafe" || files(path).next().is_some()
}

/// Whether a program gets our package of this path.
pub fn serves(path: &str, is_target: bool) -> bool {
    let prefers_go = STAND_INS.contains(&path) || is_target && TWINS.contains(&path);
    has(path) && !(prefers_go && toolchain::source_root().is_ok())
}

/// The names and texts of the embedded files in `dir`.
pub fn files(dir: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let is_in_dir = move |name: &str| {
        name.strip_prefix(dir)
            .and_then(|rest| rest.strip_prefix('/'))
            .is_some_and(|rest| !rest.contains('/'))
    };
    runtime::go_sources().iter().copied().filter(move |(name, _)| is_in_dir(name))
}

#[derive(Default)]
pub struct Overlay {
    pub files: Vec<(&'static str, &'static str)>,
    pub omitted: Vec<&'static str>,
    pub is_portable: bool,
}

impl Overlay {
    pub fn of(path: &str) -> Overlay {
        let files: Vec<_> = files(&format!("overlay/{path}")).collect();
        let lines = || files.iter().flat_map(|(_, text)| text.lines());
        let omitted = lines().filter_map(|line| line.strip_prefix("//phiscope:omit "));
        let omitted = omitted.flat_map(str::split_whitespace).collect();
        let is_portable = lines().any(|line| line == "//phiscope:portable");
        Overlay { files, omitted, is_portable }
    }
}

/// Removes from the toolchain's files what the overlay's files declare.
pub fn apply_overlay<'a>(files: impl Iterator<Item = &'a mut File>) {
    let (ours, theirs): (Vec<_>, Vec<_>) =
        files.partition(|file| file.source.name.starts_with(PREFIX));
    let replaced: FxHashSet<_> = ours.iter().flat_map(|file| &file.decls).filter_map(key).collect();
    if replaced.is_empty() {
        return;
    }
    for file in theirs.into_iter().filter(|file| !file.source.name.ends_with("_test.go")) {
        let count = file.decls.len();
        file.decls.retain(|decl| !key(decl).is_some_and(|key| replaced.contains(&key)));
        if file.decls.len() < count {
            file.linknames.retain(|linkname| !replaced.contains(&(None, linkname.local)));
            drop_unused_imports(file);
        }
    }
}

fn drop_unused_imports(File { imports, decls, source, .. }: &mut File) {
    imports.retain(|import| {
        let last_element = import.path.trim_end_matches("/v2").rsplit('/').next().unwrap_or("");
        let name = import.alias.map_or(last_element, |alias| alias.name.as_str());
        let qualifier = format!("{name}.");
        let finder = memmem::Finder::new(&qualifier);
        let mentions = |decl: &Decl| finder.find(source.slice(decl.span).as_bytes()).is_some();
        name == "_" || name == "." || decls.iter().any(mentions)
    });
}

/// The receiver's type, for a method, and the name.
pub fn key(decl: &Decl) -> Option<(Option<Name>, Name)> {
    let name = declared_names(decl).next()?;
    match &decl.kind {
        _ if name.is_blank() => None,
        DeclKind::Func(func) => match &func.receiver {
            Some(receiver) => Some((base_name(&receiver.ty), name)),
            None => (name != "init").then_some((None, name)),
        },
        _ => Some((None, name)),
    }
}

fn base_name(ty: &Expr) -> Option<Name> {
    match &ty.kind {
        ExprKind::Star(base) | ExprKind::Index { base, .. } => base_name(base),
        _ => Some(ty.as_ident()?.name),
    }
}

fn declared_names(decl: &Decl) -> impl Iterator<Item = Name> {
    let idents = match &decl.kind {
        DeclKind::Const(it) => it.names.as_slice(),
        DeclKind::Var(it) => it.names.as_slice(),
        DeclKind::Type(it) => std::slice::from_ref(&it.name),
        DeclKind::Func(it) => std::slice::from_ref(&it.name),
    };
    idents.iter().map(|ident| ident.name)
}
