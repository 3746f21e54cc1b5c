//! Errors in the user's program, and how they are shown.

use std::fmt::{self, Write};

use ir::{SourceMap, Span};

/// An error in Go's own words, then what a learner needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// [`Span::NONE`] when no source is at fault, as for a missing file.
    pub span: Span,
    pub message: String,
    pub notes: Vec<(Span, String)>,
    pub help: Option<String>,
}

/// Why a compilation stopped. It displays as the errors, each with its excerpt.
#[derive(Debug)]
pub struct Failure {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: SourceMap,
}

impl From<String> for Failure {
    fn from(message: String) -> Failure {
        let diagnostics = vec![Diagnostic::error(Span::NONE, message)];
        Failure { diagnostics, sources: SourceMap::default() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.diagnostics.iter().take(MOST_SHOWN);
        let mut text: String = shown.map(|it| it.render(&self.sources)).collect();
        if self.diagnostics.len() > MOST_SHOWN {
            write!(text, "and {} more errors", self.diagnostics.len() - MOST_SHOWN)?;
        }
        out.write_str(text.trim_end())
    }
}

impl std::error::Error for Failure {}

const MOST_SHOWN: usize = 1000;

/// How many characters of a long line are shown on each side of the fault.
const EXCERPT_REACH: usize = 60;

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { span, message: message.into(), notes: Vec::new(), help: None }
    }

    /// Points at another place that bears on the error.
    pub fn note(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.notes.push((span, message.into()));
        self
    }

    pub fn help(mut self, message: impl Into<String>) -> Diagnostic {
        self.help = Some(message.into());
        self
    }

    /// `file:line:col: message`, an excerpt and the notes. Only the first line is not indented.
    pub fn render(&self, sources: &SourceMap) -> String {
        let mut out = String::new();
        write_message(&mut out, sources, self.span, &self.message);
        write_excerpt(&mut out, sources, self.span);
        for (span, note) in &self.notes {
            out.push_str("    note: ");
            write_message(&mut out, sources, *span, note);
        }
        if let Some(help) = &self.help {
            let _ = writeln!(out, "    help: {help}");
        }
        out
    }
}

fn write_message(out: &mut String, sources: &SourceMap, span: Span, message: &str) {
    let _ = match sources.locate_as_claimed(span.lo) {
        Some(location) => writeln!(out, "{location}: {message}"),
        None => writeln!(out, "{message}"),
    };
}

fn write_excerpt(out: &mut String, sources: &SourceMap, span: Span) {
    let Some(file) = sources.file(span.lo) else { return };
    let number = file.line_of(span.lo);
    let line = file.line_text(number);
    let column = line.floor_char_boundary((span.lo - file.line_span(number).lo) as usize);
    let (before, rest) = line.split_at(column);
    let start = before.char_indices().rev().nth(EXCERPT_REACH).map_or(0, |(at, _)| at);
    let end = rest.char_indices().nth(EXCERPT_REACH).map_or(rest.len(), |(at, _)| at);
    let marked = rest.floor_char_boundary(end.min(span.hi.saturating_sub(span.lo) as usize));

    let lead = printable(if start > 0 { "..." } else { "" }) + &printable(&before[start..]);
    let tail = if end < rest.len() { "..." } else { "" };
    let indent = " ".repeat(lead.chars().count());
    let carets = "^".repeat(printable(&rest[..marked]).chars().count().max(1));
    let gutter = " ".repeat(number.to_string().len());
    let _ = writeln!(out, "  {number} | {lead}{}{tail}", printable(&rest[..end]));
    let _ = writeln!(out, "  {gutter} | {indent}{carets}");
    if line.trim_end().contains('\r') {
        out.push_str("    help: a carriage return alone does not end a line; save the file with LF or CRLF\n");
    }
}

/// Keeps control characters in the source from reaching a terminal.
fn printable(text: &str) -> String {
    text.replace('\t', "    ").replace(char::is_control, "\u{fffd}")
}
