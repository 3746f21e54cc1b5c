//! Gathers the files that `//go:embed` lines name, by the rules of package `embed`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::Embed;
use crate::diagnostic::Diagnostic;
use crate::syntax;
use crate::syntax::ast::{Decl, DeclKind, File};

type Contents = BTreeMap<String, Vec<u8>>;

const BAD_SYNTAX: &str = "invalid pattern syntax";
const VERSION_CONTROL: [&str; 4] = [".bzr", ".git", ".hg", ".svn"];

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
    let ([name], Some(_), None) = (var.names.as_slice(), &var.ty, &var.values) else {
        return refuse("go:embed applies only to a single variable with no initializer");
    };
    let mut contents = Contents::new();
    for line in &lines {
        let Some(patterns) = patterns(&line.arguments) else {
            return refuse("invalid quoted string in //go:embed");
        };
        for pattern in patterns {
            add_matches(dir, &pattern, &mut contents)
                .map_err(|why| Diagnostic::error(line.span, format!("pattern {pattern}: {why}")))?;
        }
    }
    if contents.is_empty() {
        return refuse("usage: //go:embed pattern...");
    }
    add_directories(&mut contents);
    let mut files = Vec::from_iter(contents);
    files.sort_by(|(left, _), (right, _)| directory_and_name(left).cmp(&directory_and_name(right)));
    Ok(Embed { variable: name.span, files })
}

fn patterns(mut rest: &str) -> Option<Vec<String>> {
    let mut patterns = Vec::new();
    while !rest.is_empty() {
        let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let (pattern, after) = match rest.starts_with(['"', '`']) {
            true => syntax::leading_string(rest)?,
            false => (word.to_owned(), after),
        };
        patterns.push(pattern);
        rest = after.trim_start();
    }
    Some(patterns)
}

fn add_matches(dir: &Path, pattern: &str, contents: &mut Contents) -> Result<(), String> {
    let (pattern, with_hidden) =
        pattern.strip_prefix("all:").map_or((pattern, false), |rest| (rest, true));
    let mut matched = vec![String::new()];
    for element in pattern.split('/') {
        let glob = glob_of(element).ok_or(BAD_SYNTAX)?;
        let inside = |parent: &String| {
            let names = names_in(&dir.join(parent)).into_iter().filter(|name| glob.matches(name));
            Vec::from_iter(names.map(|name| joined(parent, &name)))
        };
        matched = matched.iter().flat_map(inside).collect();
    }
    if matched.is_empty() {
        return Err("no matching files found".into());
    }
    for name in matched {
        check_way(dir, &name)?;
        let mut tree = Contents::new();
        add_tree(dir, &name, with_hidden, &mut tree)
            .map_err(|error| format!("cannot read {name}: {error}"))?;
        if tree.is_empty() {
            return Err(match dir.join(&name).is_dir() {
                true => format!("cannot embed directory {name}: contains no embeddable files"),
                false => format!("cannot embed irregular file {name}"),
            });
        }
        contents.append(&mut tree);
    }
    Ok(())
}

/// One element of a pattern of Go's `path.Match`, which differs from the crate's in that `**` is
/// just `*`, `[^a]` negates, and a backslash escapes.
fn glob_of(element: &str) -> Option<glob::Pattern> {
    let (mut translated, mut in_class) = (String::new(), false);
    let mut chars = element.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' if in_class => translated.push(chars.next()?),
            '\\' => translated += &glob::Pattern::escape(&chars.next()?.to_string()),
            '*' if !in_class && chars.peek() == Some(&'*') => {}
            '[' if !in_class => {
                in_class = true;
                translated += match chars.next_if(|&next| next == '^' || next == '!') {
                    Some('^') => "[!",
                    // No name holds a slash, and after it the mark is an ordinary member.
                    Some(_) => "[/!",
                    None => "[",
                };
            }
            _ => {
                in_class &= c != ']';
                translated.push(c);
            }
        }
    }
    glob::Pattern::new(&translated).ok().filter(|_| !matches!(element, "" | "." | ".."))
}

/// A file must be in the module, and would have to survive being published with it.
fn check_way(dir: &Path, name: &str) -> Result<(), String> {
    for part in Path::new(name).ancestors().filter(|part| *part != Path::new("")) {
        let (path, shown) = (dir.join(part), part.display());
        if path.join("go.mod").exists() {
            return Err(format!("cannot embed {name}: in different module"));
        } else if part != Path::new(name) && path.is_symlink() {
            return Err(format!("cannot embed {name}: in non-directory {shown}"));
        } else if part.file_name().is_some_and(|name| is_bad_name(&name.to_string_lossy())) {
            return Err(format!("cannot embed {name}: invalid name {shown}"));
        }
    }
    Ok(())
}

fn is_bad_name(name: &str) -> bool {
    let is_bad = |c: char| {
        c.is_control() || "\"'*<>?`|:;\\".contains(c) || !c.is_ascii() && !c.is_alphabetic()
    };
    VERSION_CONTROL.contains(&name) || name.ends_with('.') || name.contains(is_bad)
}

/// Links, other modules and version control are never embedded.
fn add_tree(
    dir: &Path,
    name: &str,
    with_hidden: bool,
    contents: &mut Contents,
) -> std::io::Result<()> {
    let path = dir.join(name);
    let kind = fs::symlink_metadata(&path)?.file_type();
    if kind.is_file() {
        contents.insert(name.to_owned(), fs::read(path)?);
    } else if kind.is_dir() && !path.join("go.mod").exists() {
        for inner in names_in(&path) {
            if (with_hidden || !inner.starts_with(['.', '_'])) && !is_bad_name(&inner) {
                add_tree(dir, &joined(name, &inner), with_hidden, contents)?;
            }
        }
    }
    Ok(())
}

fn names_in(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

fn joined(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}/{name}") }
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
