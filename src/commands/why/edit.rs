//! Changes to source text.

use std::sync::Arc;

use frontend::syntax::ast::File;
use ir::{Program, SourceFile, SourceMap, Span};

use super::{Replaced, Toolchain};

/// Puts `text` in the place of `span`, which may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn insert(at: u32, text: String) -> Edit {
        Edit { span: Span::new(at, at), text }
    }
}

/// Repairs that need the same import or the same helper have equal edits, which are made once.
pub type Repair = Vec<Edit>;

/// The new text of each file that the repairs change. `None` if two of them overlap.
pub fn apply<'a>(
    sources: &SourceMap,
    repairs: impl Iterator<Item = &'a Repair>,
) -> Option<Vec<(Arc<SourceFile>, String)>> {
    let mut edits: Vec<&Edit> = Vec::new();
    for repair in repairs {
        let earlier = edits.len();
        for edit in repair {
            if !edits[..earlier].contains(&edit) {
                edits.push(edit);
            }
        }
    }
    edits.sort_by_key(|edit| edit.span);
    let same_file =
        |a: &&Edit, b: &&Edit| sources.file_index(a.span.lo) == sources.file_index(b.span.lo);
    let rewrite = |edits: &[&Edit]| {
        let file = sources.file(edits[0].span.lo)?;
        let newline = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
        let (mut text, mut done) = (String::new(), file.base);
        for edit in edits {
            text += file.slice(Span::new(done, Some(edit.span.lo).filter(|&lo| lo >= done)?));
            text += &edit.text.replace("\r\n", "\n").replace('\n', newline);
            done = edit.span.hi;
        }
        Some((Arc::clone(file), text + &file.text[(done - file.base) as usize..]))
    };
    edits.chunk_by(same_file).map(rewrite).collect()
}

/// The blanks that start the line of `offset`.
pub fn indent(file: &SourceFile, offset: u32) -> &str {
    let line = file.line_text(file.line_of(offset));
    &line[..line.len() - line.trim_start().len()]
}

/// The name by which a file knows a standard package, and the edit that imports it if need be.
pub fn import(file: &File, path: &str) -> (String, Option<Edit>) {
    let source = &file.source;
    if let Some(known) = file.imports.iter().find(|import| import.path == path) {
        return (known.alias.map_or(path, |alias| alias.name.as_str()).into(), None);
    }
    let line_of = |index: usize| source.line_span(source.line_of(file.imports[index].path_span.lo));
    let is_later =
        |other: &str| other > path && !other.split('/').next().is_some_and(|it| it.contains('.'));
    // A file with a benchmark imports `testing`, which sorts after all that is asked for here.
    let edit = match file.imports.iter().position(|import| is_later(&import.path)).map(line_of) {
        None => Edit::insert(file.package.span.hi, format!("\n\nimport \"{path}\"")),
        Some(span) => match source.slice(span).strip_prefix("import ") {
            None => Edit::insert(span.lo, format!("\t\"{path}\"\n")),
            Some(rest) if file.imports.len() == 1 && rest.starts_with('"') => {
                Edit { span, text: format!("import (\n\t\"{path}\"\n\t{rest}\n)") }
            }
            Some(_) => Edit::insert(span.lo, format!("import \"{path}\"\n")),
        },
    };
    (path.into(), Some(edit))
}

/// The same, with each file that `gofmt` would have left alone still as it would have it.
pub fn apply_tidily<'a>(
    sources: &SourceMap,
    repairs: impl Iterator<Item = &'a Repair>,
    go: Option<&Toolchain>,
) -> Option<Replaced> {
    let mut files = Replaced::new();
    for (file, text) in apply(sources, repairs)? {
        // The edits are laid out as gofmt would, but they may shift a column of comments.
        let tidy = go.filter(|go| go.format(&file.text).is_some_and(|it| it == file.text));
        files.insert(file.name.clone(), tidy.and_then(|go| go.format(&text)).unwrap_or(text));
    }
    Some(files)
}

/// A unified diff, with paths from the current directory.
pub fn diff(program: &Program, files: &Replaced) -> String {
    let changed =
        program.sources.files().iter().filter_map(|file| Some((file, files.get(&file.name)?)));
    let diff = |(file, new): (&std::sync::Arc<ir::SourceFile>, &String)| {
        // The loader drops a byte order mark, which the patch must match.
        let on_disk = std::fs::read_to_string(&file.name).unwrap_or_default();
        let mark = on_disk.strip_suffix(&file.text).unwrap_or("");
        let (old, new) = (format!("{mark}{}", file.text), format!("{mark}{new}"));
        let path = std::path::Path::new(&file.name);
        let path = path.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(path);
        let name = path.to_string_lossy();
        let name = name.trim_start_matches("./").trim_start_matches('/');
        let end = if name.contains(' ') { "\t" } else { "" };
        let lines = similar::TextDiff::from_lines(&old, &new);
        lines
            .unified_diff()
            .header(&format!("a/{name}{end}"), &format!("b/{name}{end}"))
            .to_string()
    };
    changed.map(diff).collect()
}
