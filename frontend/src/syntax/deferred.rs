//! Function bodies and initializers that are parsed when someone first asks for them.
//!
//! A program reaches little of what it imports, and matching brackets is far cheaper than parsing.

use std::sync::{Arc, OnceLock};

use ir::{SourceFile, Span};

use crate::diagnostic::Diagnostic;

#[derive(Debug)]
pub struct Deferred<T> {
    pub span: Span,
    parsed: OnceLock<Parsed<T>>,
    skipped: Option<Skipped<T>>,
}

#[derive(Debug)]
pub struct Parsed<T> {
    pub node: T,
    /// One more than the last id in `node`.
    pub node_count: u32,
    /// Syntax errors in text that was skipped at first. Whoever asks for `node` reports them.
    pub errors: Vec<Diagnostic>,
}

/// What it takes to parse the text later.
#[derive(Debug)]
pub struct Skipped<T> {
    pub source: Arc<SourceFile>,
    pub first_id: u32,
    pub parse: fn(&Arc<SourceFile>, Span, u32) -> Parsed<T>,
}

impl<T> Deferred<T> {
    pub fn ready(span: Span, node: T, node_count: u32) -> Deferred<T> {
        let parsed = Parsed { node, node_count, errors: Vec::new() };
        Deferred { span, parsed: OnceLock::from(parsed), skipped: None }
    }

    pub fn skipped(span: Span, skipped: Skipped<T>) -> Deferred<T> {
        Deferred { span, parsed: OnceLock::new(), skipped: Some(skipped) }
    }

    pub fn get(&self) -> &T {
        &self.parsed().node
    }

    pub fn parsed(&self) -> &Parsed<T> {
        self.parsed.get_or_init(|| {
            let skipped = self.skipped.as_ref().expect("what is not parsed was skipped");
            (skipped.parse)(&skipped.source, self.span, skipped.first_id)
        })
    }

    /// False only if the text certainly holds no call and no receive. This parses nothing.
    pub fn may_call(&self) -> bool {
        self.skipped.as_ref().is_none_or(|skipped| {
            let text = skipped.source.slice(self.span).as_bytes();
            memchr::memchr2(b'(', b'<', text).is_some()
        })
    }
}
