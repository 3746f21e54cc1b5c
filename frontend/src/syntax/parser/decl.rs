//! Files and declarations.

use std::sync::Arc;

use ir::{SourceFile, Span};

use super::{Abandoned, Parse, Parser};
use crate::syntax::Bodies;
use crate::syntax::ast::*;
use crate::syntax::deferred::Skipped;
use crate::syntax::token::{Bracket, Keyword, TokenKind};

impl Parser<'_> {
    pub(super) fn file(&mut self) -> Parse<File> {
        self.take_directives(Keyword::Package);
        if !self.eat_keyword(Keyword::Package) {
            return Err(self.syntax_error(self.token.span, "package statement must be first"));
        }
        let package = self.ident()?;
        self.expect(TokenKind::Semicolon, "semicolon or newline")?;
        let (mut imports, mut decls) = (Vec::new(), Vec::new());
        while !self.at(TokenKind::End) {
            let start = self.token.span;
            if self.top_level_declaration(&mut imports, &mut decls).is_err() {
                if self.token.span == start {
                    self.bump();
                }
                self.recover_declaration();
            }
        }
        self.take_directives(Keyword::Import);
        let linknames = std::mem::take(&mut self.linknames);
        Ok(File { source: Arc::clone(self.source), package, imports, decls, linknames })
    }

    fn top_level_declaration(
        &mut self,
        imports: &mut Vec<Import>,
        decls: &mut Vec<Decl>,
    ) -> Parse<()> {
        match self.token.kind {
            TokenKind::Keyword(Keyword::Import) => {
                if !decls.is_empty() {
                    self.syntax_error(
                        self.token.span,
                        "imports must appear before other declarations",
                    );
                }
                self.group(Keyword::Import, |parser, _| {
                    imports.push(parser.import()?);
                    Ok(())
                })?;
            }
            TokenKind::Keyword(Keyword::Func) => decls.push(self.function()?),
            TokenKind::Keyword(keyword @ (Keyword::Const | Keyword::Var | Keyword::Type)) => {
                self.declarations(keyword, decls)?;
            }
            kind => {
                let last = decls.last().map(|decl| &decl.kind);
                let lacks_body = matches!(last, Some(DeclKind::Func(FuncDecl { body: None, .. })));
                let message = if lacks_body && kind == TokenKind::Open(Bracket::Curly) {
                    "unexpected semicolon or newline before {"
                } else {
                    "non-declaration statement outside function body"
                };
                return Err(self.syntax_error(self.token.span, message));
            }
        }
        if !self.eat(TokenKind::Semicolon) && !self.at(TokenKind::End) {
            return Err(self.unexpected(" after top level declaration"));
        }
        Ok(())
    }

    /// `keyword spec` or `keyword (spec; spec)`.
    fn group(
        &mut self,
        keyword: Keyword,
        mut spec: impl FnMut(&mut Self, Vec<Directive>) -> Parse<()>,
    ) -> Parse<()> {
        let directives = self.take_directives(keyword);
        self.bump();
        if !self.eat(TokenKind::Open(Bracket::Round)) {
            return spec(self, directives);
        }
        self.list(Bracket::Round, TokenKind::Semicolon, "grouped declaration", |parser| {
            let directives = parser.take_directives(keyword);
            spec(parser, directives)
        })
    }

    fn import(&mut self) -> Parse<Import> {
        let alias = match self.token.kind {
            TokenKind::Name => Some(self.ident()?),
            TokenKind::Dot => {
                Some(Ident { id: self.new_id(), span: self.bump(), name: Name::new(".") })
            }
            _ => None,
        };
        let path_span = self.token.span;
        let message = match self.token.kind {
            TokenKind::String => {
                let path = String::from_utf8_lossy(&self.string()).into_owned();
                return Ok(Import { alias, path, path_span });
            }
            TokenKind::Number | TokenKind::Rune => "import path must be a string",
            _ => "missing import path; require quoted string",
        };
        self.error(path_span, message);
        Err(Abandoned)
    }

    /// A `const`, `var` or `type` declaration, at the top level or in a block.
    pub(super) fn declarations(&mut self, keyword: Keyword, decls: &mut Vec<Decl>) -> Parse<()> {
        let mut iota = 0;
        let mut repeated = None;
        self.group(keyword, |parser, directives| {
            let start = parser.token.span;
            if parser.depth == 0 {
                parser.next_id = 0;
            }
            let (kind, header_nodes) = match keyword {
                Keyword::Const => (parser.constant(iota, &mut repeated)?, parser.next_id),
                Keyword::Type => (parser.type_declaration()?, parser.next_id),
                _ => parser.variable()?,
            };
            iota += 1;
            decls.push(Decl { span: parser.since(start), kind, directives, header_nodes });
            Ok(())
        })
    }

    /// `repeated` is the text after the names in the last line of the group that had any.
    fn constant(&mut self, iota: u32, repeated: &mut Option<Span>) -> Parse<DeclKind> {
        let first = self.ident()?;
        let names = self.idents_from(first)?;
        let is_bare = matches!(self.token.kind, TokenKind::Semicolon | TokenKind::Close(_));
        let (ty, values) = match *repeated {
            Some(span) if is_bare => {
                let mut again = Parser::new(self.source, span, self.next_id, Bodies::Parse);
                (again.depth, again.c_names) = (self.depth + 1, self.c_names);
                let parts = again.constant_values().unwrap_or_default();
                self.next_id = again.next_id;
                parts
            }
            None if is_bare => (None, Vec::new()),
            _ => {
                let start = self.token.span;
                let parts = self.constant_values()?;
                *repeated = Some(self.since(start));
                parts
            }
        };
        let inherited = is_bare && repeated.is_some();
        Ok(DeclKind::Const(ConstDecl { names, ty, values, iota, inherited }))
    }

    fn constant_values(&mut self) -> Parse<(Option<Expr>, Vec<Expr>)> {
        let ty = if self.at_type() { Some(self.ty()?) } else { None };
        let values = if self.eat_equals() { self.expressions()? } else { Vec::new() };
        Ok((ty, values))
    }

    /// Also returns the number of ids before the initializer.
    fn variable(&mut self) -> Parse<(DeclKind, u32)> {
        let first = self.ident()?;
        let names = self.idents_from(first)?;
        let is_untyped = matches!(self.token.kind, TokenKind::Assign | TokenKind::Define);
        let ty = if is_untyped { None } else { Some(self.ty()?) };
        let header_nodes = self.next_id;
        let values = if self.eat_equals() { Some(self.initializer(names.len())?) } else { None };
        Ok((DeclKind::Var(VarDecl { names, ty, values }), header_nodes))
    }

    fn eat_equals(&mut self) -> bool {
        if self.at(TokenKind::Define) {
            self.expected("=");
        }
        self.eat(TokenKind::Assign) || self.eat(TokenKind::Define)
    }

    fn initializer(&mut self, names: usize) -> Parse<Deferred<Vec<Expr>>> {
        let start = self.token.span;
        if self.bodies == Bodies::Parse || self.depth > 0 {
            let values = self.assigned_values(names)?;
            return Ok(Deferred::ready(self.since(start), values, self.next_id));
        }
        loop {
            match self.token.kind {
                TokenKind::Open(bracket) => self.skip_brackets(bracket)?,
                TokenKind::Semicolon | TokenKind::Close(_) | TokenKind::End => break,
                _ => _ = self.bump(),
            }
        }
        Ok(self.defer(start, parse_skipped_initializer))
    }

    fn type_declaration(&mut self) -> Parse<DeclKind> {
        let name = self.ident()?;
        let type_params =
            if self.at_type_parameters() { self.type_parameters()? } else { Vec::new() };
        let is_alias = self.eat_equals();
        if !self.at_type() {
            return Err(self.unexpected(" in type declaration"));
        }
        Ok(DeclKind::Type(TypeDecl { name, type_params, is_alias, ty: self.ty()? }))
    }

    /// Tells `type T[P C] ...` from `type T [N]E`. Spec, "Type parameter declarations": what can be
    /// read as an expression is one, so `[P *C]` is a length unless a comma or a type says otherwise.
    pub(super) fn at_type_parameters(&self) -> bool {
        if !self.at(TokenKind::Open(Bracket::Square)) {
            return false;
        }
        let mut ahead = self.scanner.fork();
        if ahead.next_token().kind != TokenKind::Name {
            return false;
        }
        let is_type_only = |kind| {
            use TokenKind::{Arrow, Keyword, Open, Tilde};
            matches!(kind, Keyword(_) | Tilde | Arrow | Open(Bracket::Square))
        };
        let mut kind = ahead.next_token().kind;
        if kind == TokenKind::Name {
            return true;
        }
        let (mut depth, mut starts_operand) = (0usize, kind != TokenKind::Open(Bracket::Round));
        loop {
            match kind {
                _ if starts_operand && is_type_only(kind) => return true,
                TokenKind::Comma if depth == 0 => return true,
                TokenKind::Open(Bracket::Round) if starts_operand => depth += 1,
                TokenKind::Open(_) => {
                    ahead.skip_to_closing_bracket();
                    ahead.next_token();
                }
                TokenKind::Close(_) if depth > 0 => depth -= 1,
                TokenKind::Close(_) | TokenKind::End => return false,
                _ => starts_operand = matches!(kind, TokenKind::Operator(_)),
            }
            kind = ahead.next_token().kind;
        }
    }

    fn function(&mut self) -> Parse<Decl> {
        let directives = self.take_directives(Keyword::Func);
        self.next_id = 0;
        let start = self.bump();
        let is_method = self.at(TokenKind::Open(Bracket::Round));
        let receiver = if is_method { self.receiver()? } else { None };
        if !self.at(TokenKind::Name) {
            return Err(self.expected(if is_method { "name" } else { "name or (" }));
        }
        let name = self.ident()?;
        let mut type_params = Vec::new();
        if self.at(TokenKind::Open(Bracket::Square)) {
            if is_method {
                self.syntax_error(self.token.span, "method must have no type parameters");
            }
            type_params = self.type_parameters()?;
        }
        let signature = self.signature()?;
        let header_nodes = self.next_id;
        let body = if self.at(TokenKind::Open(Bracket::Curly)) { Some(self.body()?) } else { None };
        let kind = DeclKind::Func(FuncDecl { receiver, name, type_params, signature, body });
        Ok(Decl { span: self.since(start), kind, directives, header_nodes })
    }

    fn receiver(&mut self) -> Parse<Option<Box<Field>>> {
        let fields = self.parameters(false)?;
        match fields.as_slice() {
            [] => self.error(self.token.span, "method has no receiver"),
            [only] if only.names.len() <= 1 => {}
            _ => self.error(self.token.span, "method has multiple receivers"),
        }
        Ok(fields.into_iter().next().map(Box::new))
    }

    fn body(&mut self) -> Parse<Deferred<Block>> {
        let start = self.token.span;
        if self.bodies == Bodies::Defer {
            self.skip_brackets(Bracket::Curly)?;
            return Ok(self.defer(start, parse_skipped_body));
        }
        let block = self.block("function")?;
        Ok(Deferred::ready(block.span, block, self.next_id))
    }

    fn skip_brackets(&mut self, bracket: Bracket) -> Parse<()> {
        self.scanner.skip_to_closing_bracket();
        self.bump();
        self.close(bracket).map(drop)
    }

    fn defer<T>(
        &self,
        start: Span,
        parse: fn(&Arc<SourceFile>, Span, u32) -> Parsed<T>,
    ) -> Deferred<T> {
        let skipped = Skipped { source: Arc::clone(self.source), first_id: self.next_id, parse };
        Deferred::skipped(self.since(start), skipped)
    }
}

fn parse_skipped_body(source: &Arc<SourceFile>, span: Span, first_id: u32) -> Parsed<Block> {
    let mut parser = Parser::new(source, span, first_id, Bodies::Parse);
    let block = parser.block("function").unwrap_or(Block { span, stmts: Vec::new() });
    parser.finish_deferred(block)
}

fn parse_skipped_initializer(
    source: &Arc<SourceFile>,
    span: Span,
    first_id: u32,
) -> Parsed<Vec<Expr>> {
    let mut parser = Parser::new(source, span, first_id, Bodies::Parse);
    let values = parser.expressions().unwrap_or_else(|_| vec![parser.node(span, ExprKind::Bad)]);
    parser.finish_deferred(values)
}
