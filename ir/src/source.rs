//! Source files, and spans of bytes within them.
//!
//! All files share one 32-bit offset space, so a span needs no file id.

use std::fmt;
use std::sync::{Arc, OnceLock};

/// The bytes `lo..hi` of the [`SourceMap`]. Offset 0 belongs to no file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub lo: u32,
    pub hi: u32,
}

impl Span {
    /// The span of code that nobody wrote.
    pub const NONE: Span = Span { lo: 0, hi: 0 };

    pub fn new(lo: u32, hi: u32) -> Span {
        Span { lo, hi }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { lo: self.lo, hi: last.hi }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.lo <= inner.lo && inner.hi <= self.hi
    }
}

#[derive(Debug)]
pub struct SourceFile {
    /// The path as messages show it.
    pub name: String,
    /// The path as an executable has it.
    pub path: String,
    pub text: String,
    /// The offset of the first byte.
    pub base: u32,
    line_starts: OnceLock<Vec<u32>>,
    line_directives: OnceLock<Vec<LineDirective>>,
}

/// From `offset` on, generated code claims to come from another place.
#[derive(Debug)]
pub struct LineDirective {
    pub offset: u32,
    /// These two are as those of a [`SourceFile`].
    pub name: String,
    pub path: String,
    pub line: u32,
    pub column: Option<u32>,
}

impl SourceFile {
    /// The line of `offset`, counted from 1.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts().partition_point(|&start| start <= offset) as u32
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts().len() as u32
    }

    /// The span of a line, counted from 1, without its line ending.
    pub fn line_span(&self, line: u32) -> Span {
        let lo = self.line_starts()[line as usize - 1];
        let text = self.text[(lo - self.base) as usize..].lines().next().unwrap_or("");
        Span::new(lo, lo + text.len() as u32)
    }

    pub fn line_text(&self, line: u32) -> &str {
        self.slice(self.line_span(line))
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[(span.lo - self.base) as usize..(span.hi - self.base) as usize]
    }

    /// Only the first call counts. The directives are in order.
    pub fn set_line_directives(&self, directives: Vec<LineDirective>) {
        self.line_directives.get_or_init(|| directives);
    }

    /// The path and number that tracebacks and debuggers give a line.
    pub fn claimed_line(&self, line: u32) -> (&str, u32) {
        let end = self.line_directives.get().filter(|_| line > 0).map(|_| self.line_span(line).hi);
        match end.and_then(|end| self.directive_at(end)) {
            Some(it) => (&it.path, it.line + line - self.line_of(it.offset)),
            None => (&self.path, line),
        }
    }

    fn directive_at(&self, offset: u32) -> Option<&LineDirective> {
        let directives = self.line_directives.get()?;
        directives[..directives.partition_point(|it| it.offset <= offset)].last()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(0).chain(after_newlines).map(|at| self.base + at as u32).collect()
        })
    }
}

/// A place as editors name it. The column counts bytes from 1, as Go's tools do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)?;
        if self.column > 0 { write!(out, ":{}", self.column) } else { Ok(()) }
    }
}

/// Every file of one compilation. Clones share the files.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<Arc<SourceFile>>,
}

impl SourceMap {
    /// Adds a file, or returns `None` once the sources would pass 4 GB in all.
    pub fn add(&mut self, name: String, text: String) -> Option<Arc<SourceFile>> {
        self.add_at_path(name.clone(), name, text)
    }

    /// The same, for a file that an executable names otherwise than messages do.
    pub fn add_at_path(
        &mut self,
        name: String,
        path: String,
        text: String,
    ) -> Option<Arc<SourceFile>> {
        // The gap of one gives each file's end a position of its own.
        let base = self.files.last().map_or(1, |last| last.base + last.text.len() as u32 + 1);
        base.checked_add(u32::try_from(text.len() + 1).ok()?)?;
        let (line_starts, line_directives) = Default::default();
        let file = Arc::new(SourceFile { name, path, text, base, line_starts, line_directives });
        self.files.push(Arc::clone(&file));
        Some(file)
    }

    pub fn files(&self) -> &[Arc<SourceFile>] {
        &self.files
    }

    /// The index in [`SourceMap::files`] of the file that holds `offset`.
    pub fn file_index(&self, offset: u32) -> Option<usize> {
        self.files.partition_point(|file| file.base <= offset).checked_sub(1)
    }

    pub fn file(&self, offset: u32) -> Option<&Arc<SourceFile>> {
        self.file_index(offset).map(|index| &self.files[index])
    }

    pub fn locate(&self, offset: u32) -> Option<Location<'_>> {
        let file = self.file(offset)?;
        let line = file.line_of(offset);
        let column = offset - file.line_starts()[line as usize - 1] + 1;
        Some(Location { file: &file.name, line, column })
    }

    /// Like [`SourceMap::locate`], but obeys `//line`. The column is 0 if that leaves it unknown.
    pub fn locate_as_claimed(&self, offset: u32) -> Option<Location<'_>> {
        let actual = self.locate(offset)?;
        let Some(directive) = self.file(offset)?.directive_at(offset) else { return Some(actual) };
        let below = actual.line - self.locate(directive.offset)?.line;
        let column = directive.column.map_or(0, |first| match below {
            0 => first + (offset - directive.offset),
            _ => actual.column,
        });
        Some(Location { file: &directive.name, line: directive.line + below, column })
    }

    /// The text of `span`, which is empty for [`Span::NONE`].
    pub fn text(&self, span: Span) -> &str {
        self.file(span.lo).map_or("", |file| file.slice(span))
    }
}
