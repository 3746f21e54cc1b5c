//! `//line FILE:LINE:COLUMN`, by which generated code says what it was generated from.

use std::path::{Component, Path, PathBuf};

use ir::{LineDirective, SourceFile, Span};
use memchr::memmem;

use crate::diagnostic::Diagnostic;

/// Go's compiler takes no larger line or column.
const LARGEST: u32 = 1 << 30;

/// Gives the file its directives, and returns the errors in them.
pub fn read_directives(source: &SourceFile) -> Vec<Diagnostic> {
    let text = source.text.as_bytes();
    if memmem::find(text, b"//line ").or_else(|| memmem::find(text, b"/*line ")).is_none() {
        return Vec::new();
    }
    let (mut directives, mut errors) = (Vec::<LineDirective>::new(), Vec::new());
    for comment in super::comments(source, super::whole(source)) {
        let (line, text) = (source.line_of(comment.lo), source.slice(comment));
        let (place, offset) = match text.split_at_checked("//line ".len()) {
            Some(("//line ", place)) if source.line_span(line).lo == comment.lo => {
                (place.trim_end_matches('\r'), comment.hi + 1)
            }
            Some(("/*line ", place)) => (place.trim_end_matches("*/"), comment.hi),
            _ => continue,
        };
        match parse(place) {
            None => {}
            Some(Err(message)) => {
                errors.push(Diagnostic::error(Span::new(comment.lo, comment.lo), message))
            }
            Some(Ok((file, line, column))) => {
                let (name, path) = match directives.last() {
                    _ if !file.is_empty() => {
                        (beside(&source.name, file), beside(&source.path, file))
                    }
                    _ if column.is_none() => ("??".into(), "??".into()),
                    Some(previous) => (previous.name.clone(), previous.path.clone()),
                    None => (source.name.clone(), source.path.clone()),
                };
                directives.push(LineDirective { offset, name, path, line, column });
            }
        }
    }
    source.set_line_directives(directives);
    errors
}

/// A file, a line, and perhaps a column.
type Place<'a> = (&'a str, u32, Option<u32>);

/// Without a colon it is an ordinary comment.
fn parse(place: &str) -> Option<Result<Place<'_>, String>> {
    let (before, last) = place.rsplit_once(':')?;
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let number = |what, text: &str| {
        let valid = text.parse().ok().filter(|n| is_number(text) && (1..=LARGEST).contains(n));
        valid.ok_or_else(|| format!("invalid {what} number: {text}"))
    };
    Some(match before.rsplit_once(':').filter(|(_, line)| is_number(line) && is_number(last)) {
        Some((file, line)) => number("column", last)
            .and_then(|column| Ok((file, number("line", line)?, Some(column)))),
        None => number("line", last).map(|line| (before, line, None)),
    })
}

/// A relative name starts from the directory of the file that it stands in.
fn beside(neighbour: &str, file: &str) -> String {
    let mut path = PathBuf::new();
    for part in Path::new(neighbour).with_file_name(file).components() {
        match part {
            Component::ParentDir if path.file_name().is_some() => _ = path.pop(),
            part => path.push(part),
        }
    }
    path.to_string_lossy().into_owned()
}
