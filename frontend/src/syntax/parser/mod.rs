//! A recursive-descent parser for Go.
//!
//! A syntax error abandons the statement or declaration that holds it. Parsing resumes at the next
//! one, so each error that is reported stands on its own.

mod c_names;
mod decl;
mod directive;
mod expr;
mod stmt;
mod types;

use std::sync::Arc;

use ir::{SourceFile, Span};

use super::ast::{Expr, ExprKind, File, Ident, Linkname, Name, NodeId, Parsed};
use super::scanner::Scanner;
use super::token::{Bracket, Keyword, Token, TokenKind};
use super::{Bodies, MAX_CHAIN, MAX_ERRORS, MAX_NESTING};
use crate::diagnostic::Diagnostic;
pub use c_names::CNames;

/// An error has been recorded, and the construct in hand is given up.
struct Abandoned;

type Parse<T> = Result<T, Abandoned>;

struct Parser<'a> {
    source: &'a Arc<SourceFile>,
    scanner: Scanner<'a>,
    token: Token,
    /// Where the last token that was really written ends.
    previous_end: u32,
    next_id: u32,
    bodies: Bodies,
    errors: Vec<Diagnostic>,
    /// The brackets that are open, for finding the end of a broken statement.
    open_brackets: Vec<Bracket>,
    /// The brackets no longer match, so only a new top-level declaration is a safe place to resume.
    is_lost: bool,
    /// In the header of `if`, `for` or `switch`, where `T {` does not start a literal.
    in_header: bool,
    /// Each `.(type)` that no switch has claimed.
    stray_guards: Vec<Span>,
    linknames: Vec<Linkname>,
    c_names: Option<&'a CNames>,
    /// How many calls of [`Parser::nested`] are under way.
    depth: u32,
    /// The height of the tallest tree built so far within the innermost of them.
    height: u32,
}

pub fn parse_file(
    source: &Arc<SourceFile>,
    bodies: Bodies,
    c_names: Option<&CNames>,
) -> Result<File, Vec<Diagnostic>> {
    let mut parser = Parser { c_names, ..Parser::new(source, super::whole(source), 0, bodies) };
    let file = parser.file();
    match (file, parser.finish()) {
        (Ok(file), errors) if errors.is_empty() => Ok(file),
        (_, errors) => Err(errors),
    }
}

impl<'a> Parser<'a> {
    fn new(source: &'a Arc<SourceFile>, span: Span, first_id: u32, bodies: Bodies) -> Parser<'a> {
        let mut scanner = Scanner::new(source, span);
        Parser {
            source,
            token: scanner.next_token(),
            scanner,
            previous_end: span.lo,
            next_id: first_id,
            bodies,
            errors: Vec::new(),
            open_brackets: Vec::new(),
            is_lost: false,
            in_header: false,
            stray_guards: Vec::new(),
            linknames: Vec::new(),
            c_names: None,
            depth: 0,
            height: 0,
        }
    }

    /// Ends the parsing of text that was skipped at first.
    fn finish_deferred<T>(mut self, node: T) -> Parsed<T> {
        self.eat(TokenKind::Semicolon);
        if self.errors.is_empty() && !self.at(TokenKind::End) {
            self.unexpected(" after top level declaration");
        }
        Parsed { node, node_count: self.next_id, errors: self.finish() }
    }

    /// The errors in source order, at most one to a line.
    fn finish(mut self) -> Vec<Diagnostic> {
        if self.errors.is_empty() {
            for span in std::mem::take(&mut self.stray_guards) {
                self.error(span, "invalid syntax: use of .(type) outside type switch");
            }
        }
        let mut errors = self.scanner.errors;
        errors.append(&mut self.errors);
        errors.sort_by_key(|error| self.source.line_of(error.span.lo));
        errors.dedup_by_key(|error| self.source.line_of(error.span.lo));
        errors
    }

    // Tokens.

    fn bump(&mut self) -> Span {
        let Token { kind, span } = self.token;
        match kind {
            TokenKind::Open(bracket) => self.open_brackets.push(bracket),
            TokenKind::Close(bracket) => self.is_lost |= self.open_brackets.pop() != Some(bracket),
            _ => {}
        }
        if span.lo < span.hi {
            self.previous_end = span.hi;
        }
        self.token = self.scanner.next_token();
        span
    }

    fn at(&self, kind: TokenKind) -> bool {
        self.token.kind == kind
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        self.eat(TokenKind::Keyword(keyword))
    }

    fn expect(&mut self, kind: TokenKind, spelling: &str) -> Parse<Span> {
        if self.at(kind) { Ok(self.bump()) } else { Err(self.expected(spelling)) }
    }

    fn open(&mut self, bracket: Bracket) -> Parse<Span> {
        self.expect(TokenKind::Open(bracket), bracket.opening())
    }

    fn close(&mut self, bracket: Bracket) -> Parse<Span> {
        self.expect(TokenKind::Close(bracket), bracket.closing())
    }

    fn text(&self) -> &'a str {
        self.source.slice(self.token.span)
    }

    /// From `start` to the end of the last token.
    fn since(&self, start: Span) -> Span {
        Span::new(start.lo, self.previous_end.max(start.lo))
    }

    // Nodes.

    fn new_id(&mut self) -> NodeId {
        self.next_id += 1;
        NodeId(self.next_id - 1)
    }

    fn ident(&mut self) -> Parse<Ident> {
        let text = self.text();
        let span = self.expect(TokenKind::Name, "name")?;
        Ok(Ident { id: self.new_id(), span, name: Name::new(text) })
    }

    /// The rest of `first, b, c`.
    fn idents_from(&mut self, first: Ident) -> Parse<Vec<Ident>> {
        let mut names = vec![first];
        while self.eat(TokenKind::Comma) {
            names.push(self.ident()?);
        }
        Ok(names)
    }

    /// An expression that runs from `start` to the last token.
    fn node(&mut self, start: Span, kind: ExprKind) -> Expr {
        Expr { id: self.new_id(), span: self.since(start), kind }
    }

    /// Parses items up to and including the closing bracket. The last separator is optional.
    fn list(
        &mut self,
        bracket: Bracket,
        separator: TokenKind,
        context: &str,
        mut item: impl FnMut(&mut Self) -> Parse<()>,
    ) -> Parse<()> {
        self.in_brackets(|parser| {
            while !parser.at(TokenKind::Close(bracket)) && !parser.at(TokenKind::End) {
                item(parser)?;
                if !parser.eat(separator) && !parser.at(TokenKind::Close(bracket)) {
                    let missing = if separator == TokenKind::Comma {
                        "comma"
                    } else {
                        "semicolon or newline"
                    };
                    let closing = bracket.closing();
                    let advice = format!(" in {context}; possibly missing {missing} or {closing}");
                    return Err(parser.unexpected(&advice));
                }
            }
            parser.close(bracket).map(drop)
        })
    }

    fn in_brackets<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.with_header(false, parse)
    }

    fn with_header<T>(&mut self, in_header: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_header, in_header);
        let result = parse(self);
        self.in_header = outer;
        result
    }

    // Limits. Later stages recurse over the tree, so its height must be bounded.

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        if self.depth == MAX_NESTING {
            return Err(self.give_up(format!("nested more than {MAX_NESTING} levels deep")));
        }
        self.depth += 1;
        let siblings_height = std::mem::take(&mut self.height);
        let result = parse(self);
        self.height = siblings_height.max(self.height + 1);
        self.depth -= 1;
        result
    }

    /// Counts one more link of a chain such as `a + b + c`, which deepens the tree in a loop.
    fn lengthen_chain(&mut self) -> Parse<()> {
        self.height += 1;
        if self.height > MAX_CHAIN {
            return Err(
                self.give_up(format!("chain of more than {MAX_CHAIN} operators or branches"))
            );
        }
        Ok(())
    }

    #[cold]
    fn give_up(&mut self, message: String) -> Abandoned {
        self.errors.push(Diagnostic::error(self.token.span, message));
        self.scanner.seek(self.scanner.end());
        self.token = self.scanner.next_token();
        Abandoned
    }

    // Errors.

    /// Records an error after which parsing can go on as if nothing had happened.
    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(Diagnostic::error(span, message));
        }
    }

    #[cold]
    fn syntax_error(&mut self, span: Span, message: &str) -> Abandoned {
        // An early end of file, like an invalid token, has been explained already.
        let has_errors = !self.errors.is_empty() || !self.scanner.errors.is_empty();
        if !(self.at(TokenKind::Invalid) || has_errors && self.token.span.lo == self.scanner.end())
        {
            self.error(span, format!("syntax error: {message}"));
        }
        Abandoned
    }

    #[cold]
    fn expected(&mut self, what: &str) -> Abandoned {
        self.unexpected(&format!(", expected {what}"))
    }

    #[cold]
    fn unexpected(&mut self, context: &str) -> Abandoned {
        let mut span = self.token.span;
        let text = self.excerpt(span);
        let found = match self.token.kind {
            _ if span.lo == self.scanner.end() => "EOF".into(),
            _ if self.token.is_inserted_semicolon() => "newline".into(),
            TokenKind::Semicolon => "semicolon".into(),
            TokenKind::Comma => "comma".into(),
            TokenKind::Name => format!("name {text}"),
            TokenKind::Keyword(_) => format!("keyword {text}"),
            TokenKind::Number | TokenKind::Rune | TokenKind::String => format!("literal {text}"),
            _ => text,
        };
        // The end of a file belongs to its last line, not to the empty one after it.
        if self.at(TokenKind::End) && self.source.text.ends_with('\n') {
            span = Span::new(span.lo - 1, span.lo - 1);
        }
        self.syntax_error(span, &format!("unexpected {found}{context}"))
    }

    /// The start of some source text, short enough for a message.
    fn excerpt(&self, span: Span) -> String {
        let text = self.source.slice(span);
        let short: String = text.chars().take_while(|c| !c.is_control()).take(60).collect();
        if short.len() < text.len() { short + "…" } else { short }
    }

    /// Skips to the end of the broken statement, which began inside `depth` brackets.
    fn recover_statement(&mut self, depth: usize) -> Parse<()> {
        while !self.is_lost && !self.at(TokenKind::End) && !self.at_new_declaration() {
            let is_outermost = self.open_brackets.len() == depth;
            if is_outermost && self.at(TokenKind::Close(Bracket::Curly)) {
                // Unless it starts a line, this brace is more likely the fault than a block's end.
                self.is_lost = !self.starts_line();
                break;
            }
            let is_end = is_outermost && self.at(TokenKind::Semicolon);
            self.bump();
            // A brace here opens the body of a broken header, which makes no sense alone.
            if is_end && self.starts_line() && !self.at(TokenKind::Open(Bracket::Curly)) {
                return Ok(());
            }
        }
        self.is_lost |= !self.at(TokenKind::Close(Bracket::Curly));
        if self.is_lost { Err(Abandoned) } else { Ok(()) }
    }

    /// Skips to the next declaration that starts in the first column.
    fn recover_declaration(&mut self) {
        while !self.at(TokenKind::End) && !self.at_new_declaration() {
            self.bump();
        }
        self.open_brackets.clear();
        self.is_lost = false;
    }

    fn starts_line(&self) -> bool {
        self.source.slice(Span::new(self.previous_end, self.token.span.lo)).contains('\n')
    }

    fn at_new_declaration(&self) -> bool {
        use Keyword::{Const, Func, Type, Var};
        let before = &self.source.text[..(self.token.span.lo - self.source.base) as usize];
        matches!(self.token.kind, TokenKind::Keyword(Const | Func | Type | Var))
            && before.ends_with('\n')
    }
}

fn name_expr(ident: Ident) -> Expr {
    Expr { id: ident.id, span: ident.span, kind: ExprKind::Name(ident.name) }
}
