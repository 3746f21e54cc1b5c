//! An error, placed as the editor in the browser needs it.

use frontend::Diagnostic;
use ir::SourceMap;
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Problem {
    /// Empty if no source is at fault.
    pub file: String,
    line: u32,
    /// Columns in UTF-16 units, from 0.
    from: usize,
    to: usize,
    message: String,
}

impl Problem {
    pub fn unplaced(message: String) -> Problem {
        Problem { message, ..Problem::default() }
    }

    pub fn new(error: &Diagnostic, sources: &SourceMap) -> Problem {
        let Some(file) = sources.file(error.span.lo) else {
            return Problem::unplaced(error.message.clone());
        };
        let line = file.line_of(error.span.lo);
        let (start, text) = (file.line_span(line).lo, file.line_text(line));
        let column = |offset: u32| {
            text[..text.floor_char_boundary(offset.saturating_sub(start) as usize)]
                .encode_utf16()
                .count()
        };
        let from = column(error.span.lo);
        Problem {
            file: file.name.clone(),
            line,
            from,
            to: column(error.span.hi).max(from + 1),
            message: error.message.clone(),
        }
    }
}
