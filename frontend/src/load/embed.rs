//! Gathers the files that `//go:embed` lines name.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::Embed;
use super::manifest::words;
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{Decl, DeclKind, ExprKind, File};

type Contents = BTreeMap<String, Vec<u8>>;

pub fn gather(file: &File, dir: &Path) -> Result<Vec<Embed>, Diagnostic> {
    let embedding = file.decls.iter().filter(|decl| decl.directive("go:embed").is_some());
    embedding.map(|decl| gather_variable(file, decl, dir)).collect()
}

fn gather_variable(file: &File, decl: &Decl, dir: &Path) -> Result<Embed, Diagnostic> {
    let lines: Vec<_> = decl.directives.iter().filter(|line| line.name == "go:embed").collect();
    let refuse = |message: &str| Err(Diagnostic::error(lines[0].span, message));
    let DeclKind::Var(var) = &decl.kind else { return refuse("misplaced go:embed directive") };
    if !file.imports.iter().any(|import| import.path == "embed") {
        return refuse(
            "go:embed requires import \"embed\" (or import _ \"embed\", if package is not used)",
        );
    }
    let ([name], Some(ty), None) = (var.names.as_slice(), &var.ty, &var.values) else {
        return refuse("go:embed applies only to a single variable with no initializer");
    };
    let mut contents = Contents::new();
    for line in &lines {
        for pattern in words(&line.arguments) {
            add_matches(dir, pattern, &mut contents)
                .map_err(|why| Diagnostic::error(line.span, format!("pattern {pattern}: {why}")))?;
        }
    }
    let is_file_system =
        matches!(&ty.kind, ExprKind::Selector { member, .. } if member.name == "FS");
    match contents.len() {
        0 => return refuse("usage: //go:embed pattern..."),
        _ if is_file_system => add_directories(&mut contents),
        1 => {}
        _ => return refuse("invalid go:embed: multiple files for a string or a slice of bytes"),
    }
    let mut files = Vec::from_iter(contents);
    files.sort_by(|(left, _), (right, _)| directory_and_name(left).cmp(&directory_and_name(right)));
    Ok(Embed { variable: name.span, files })
}

fn add_matches(dir: &Path, pattern: &str, contents: &mut Contents) -> Result<(), String> {
    let (pattern, with_hidden) =
        pattern.strip_prefix("all:").map_or((pattern, false), |rest| (rest, true));
    if pattern.split('/').any(|element| matches!(element, "" | "." | "..")) {
        return Err("invalid pattern syntax".into());
    }
    let rooted = format!("{}/{pattern}", glob::Pattern::escape(&dir.to_string_lossy()));
    let mut matched = Contents::new();
    for path in glob::glob(&rooted).map_err(|_| "invalid pattern syntax")?.flatten() {
        add_tree(dir, &path, with_hidden, &mut matched)
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    }
    if matched.is_empty() {
        return Err("no matching files found".into());
    }
    contents.append(&mut matched);
    Ok(())
}

/// Links, other modules and version control are never embedded.
fn add_tree(
    dir: &Path,
    path: &Path,
    with_hidden: bool,
    contents: &mut Contents,
) -> std::io::Result<()> {
    let kind = fs::symlink_metadata(path)?.file_type();
    if kind.is_file() {
        let name = path.strip_prefix(dir).unwrap_or(path).to_string_lossy().into_owned();
        contents.insert(name, fs::read(path)?);
    } else if kind.is_dir() && !path.join("go.mod").exists() && !path.ends_with(".git") {
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            if with_hidden || !entry.file_name().to_string_lossy().starts_with(['.', '_']) {
                add_tree(dir, &entry.path(), with_hidden, contents)?;
            }
        }
    }
    Ok(())
}

fn add_directories(contents: &mut Contents) {
    let parents = |name: &String| {
        Vec::from_iter(name.match_indices('/').map(|(at, _)| name[..=at].to_owned()))
    };
    let directories: Vec<_> = contents.keys().flat_map(parents).collect();
    contents.extend(directories.into_iter().map(|name| (name, Vec::new())));
}

fn directory_and_name(path: &str) -> (&str, &str) {
    let path = path.trim_end_matches('/');
    path.rsplit_once('/').unwrap_or((".", path))
}
