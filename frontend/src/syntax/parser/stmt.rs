//! Statements.

use ir::Span;

use super::{Abandoned, Parse, Parser};
use crate::syntax::ast::*;
use crate::syntax::token::{Bracket, Keyword, TokenKind};

const OPEN_BRACE: TokenKind = TokenKind::Open(Bracket::Curly);
const CLOSE_BRACE: TokenKind = TokenKind::Close(Bracket::Curly);

/// Where a simple statement stands, which decides what else it may be.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// It may be a label.
    Block,
    /// It may be a range clause.
    ForHeader,
    Other,
}

enum Simple {
    Stmt(Stmt),
    Range { targets: Vec<Expr>, defines: bool, subject: Expr },
}

impl Parser<'_> {
    /// `context` names what the block follows, for a message.
    pub(super) fn block(&mut self, context: &str) -> Parse<Block> {
        if !self.at(OPEN_BRACE) {
            return Err(self.expected(&format!("{{ after {context}")));
        }
        let start = self.bump();
        let stmts = self.in_brackets(Self::statements)?;
        self.close(Bracket::Curly)?;
        Ok(Block { span: self.since(start), stmts })
    }

    fn statements(&mut self) -> Parse<Vec<Stmt>> {
        use Keyword::{Case, Default};
        let depth = self.open_brackets.len();
        let mut stmts = Vec::new();
        while !matches!(
            self.token.kind,
            CLOSE_BRACE | TokenKind::End | TokenKind::Keyword(Case | Default)
        ) {
            if self.eat(TokenKind::Semicolon) {
                continue;
            }
            let start = self.token.span;
            match self.terminated_statement() {
                Ok(stmt) => stmts.push(stmt),
                Err(Abandoned) if self.token.span == start && self.at_new_declaration() => {
                    return Err(Abandoned);
                }
                Err(Abandoned) => self.recover_statement(depth)?,
            }
        }
        Ok(stmts)
    }

    fn terminated_statement(&mut self) -> Parse<Stmt> {
        let stmt = self.statement()?;
        if !self.eat(TokenKind::Semicolon) && !self.at(CLOSE_BRACE) {
            return Err(self.unexpected(" at end of statement"));
        }
        Ok(stmt)
    }

    fn statement(&mut self) -> Parse<Stmt> {
        self.nested(|parser| {
            use Keyword::{Chan, Func, Interface, Map, Struct};
            let start = parser.token.span;
            let kind = match parser.token.kind {
                TokenKind::Keyword(Keyword::If) => return parser.if_chain(),
                TokenKind::Keyword(Chan | Func | Interface | Map | Struct) => {
                    return parser.simple_statement(Place::Block);
                }
                TokenKind::Keyword(keyword) => parser.keyword_statement(keyword)?,
                OPEN_BRACE => StmtKind::Block(parser.block("")?),
                TokenKind::Semicolon | CLOSE_BRACE => StmtKind::Empty,
                _ => return parser.simple_statement(Place::Block),
            };
            Ok(parser.stmt(start, kind))
        })
    }

    fn stmt(&mut self, start: Span, kind: StmtKind) -> Stmt {
        Stmt { id: self.new_id(), span: self.since(start), kind }
    }

    fn keyword_statement(&mut self, keyword: Keyword) -> Parse<StmtKind> {
        use Keyword::*;
        match keyword {
            Const | Var | Type => {
                let mut decls = Vec::new();
                self.declarations(keyword, &mut decls)?;
                return Ok(StmtKind::Decl(decls));
            }
            Case | Default | Else | Import | Package | Range => return Err(self.expected("}")),
            _ => self.bump(),
        };
        Ok(match keyword {
            For => self.for_statement()?,
            Switch => self.switch()?,
            Select => StmtKind::Select(self.clauses("select", Self::select_case)?),
            Go => StmtKind::Go(self.unparenthesized("go")?),
            Defer => StmtKind::Defer(self.unparenthesized("defer")?),
            Break => StmtKind::Break(self.optional_label()?),
            Continue => StmtKind::Continue(self.optional_label()?),
            Goto => StmtKind::Goto(self.ident()?),
            Fallthrough => StmtKind::Fallthrough,
            _ if self.at(TokenKind::Semicolon) || self.at(CLOSE_BRACE) => {
                StmtKind::Return(Vec::new())
            }
            _ => StmtKind::Return(self.expressions()?),
        })
    }

    fn optional_label(&mut self) -> Parse<Option<Ident>> {
        self.at(TokenKind::Name).then(|| self.ident()).transpose()
    }

    fn unparenthesized(&mut self, keyword: &str) -> Parse<Expr> {
        let call = self.expression()?;
        if matches!(call.kind, ExprKind::Paren(_)) {
            self.error(call.span, format!("expression in {keyword} must not be parenthesized"));
        }
        Ok(call)
    }

    fn simple_statement(&mut self, place: Place) -> Parse<Stmt> {
        match self.simple(place)? {
            Simple::Stmt(stmt) => Ok(stmt),
            Simple::Range { .. } => unreachable!("only the header of a loop holds a range clause"),
        }
    }

    fn simple(&mut self, place: Place) -> Parse<Simple> {
        let start = self.token.span;
        if place == Place::ForHeader && self.eat_keyword(Keyword::Range) {
            return Ok(Simple::Range {
                targets: Vec::new(),
                defines: false,
                subject: self.expression()?,
            });
        }
        let first = self.expression()?;
        let kind = match (self.token.kind, first.as_ident()) {
            (TokenKind::Comma | TokenKind::Assign | TokenKind::Define, _) => {
                return self.assignment(first, place);
            }
            (TokenKind::OpAssign(op), _) => {
                let op_span = self.bump();
                let value = Box::new(self.expression()?);
                StmtKind::OpAssign { op, op_span, target: Box::new(first), value }
            }
            (TokenKind::IncDec(op), _) => {
                self.bump();
                StmtKind::IncDec { op, target: first }
            }
            (TokenKind::Arrow, _) => {
                self.bump();
                StmtKind::Send { channel: Box::new(first), value: Box::new(self.expression()?) }
            }
            (TokenKind::Colon, Some(label)) if place == Place::Block => {
                self.bump();
                if matches!(self.token.kind, TokenKind::Keyword(Keyword::Case | Keyword::Default)) {
                    return Err(self.syntax_error(label.span, "missing statement after label"));
                }
                StmtKind::Labeled { label, stmt: Box::new(self.statement()?) }
            }
            _ => StmtKind::Expr(first),
        };
        Ok(Simple::Stmt(self.stmt(start, kind)))
    }

    fn assignment(&mut self, first: Expr, place: Place) -> Parse<Simple> {
        let start = first.span;
        let targets = self.expressions_from(first)?;
        let defines = self.at(TokenKind::Define);
        if !defines && !self.at(TokenKind::Assign) {
            return Err(self.expected(":= or = or comma"));
        }
        let op_span = self.bump();
        if place == Place::ForHeader && self.eat_keyword(Keyword::Range) {
            return Ok(Simple::Range { targets, defines, subject: self.expression()? });
        }
        let values = self.assigned_values(targets.len())?;
        let kind = match defines {
            true => StmtKind::Define { targets, op_span, values },
            false => StmtKind::Assign { targets, values },
        };
        Ok(Simple::Stmt(self.stmt(start, kind)))
    }

    /// One of the parts that semicolons separate in the header of a `keyword` statement.
    fn header_part(&mut self, keyword: &str, place: Place) -> Parse<Option<Simple>> {
        match self.token.kind {
            TokenKind::Semicolon | OPEN_BRACE => Ok(None),
            TokenKind::Keyword(Keyword::Var) => {
                let message = format!("var declaration not allowed in {keyword} initializer");
                Err(self.syntax_error(self.token.span, &message))
            }
            _ => self.with_header(true, |parser| parser.simple(place)).map(Some),
        }
    }

    fn header_statement(&mut self, keyword: &str) -> Parse<Option<Stmt>> {
        Ok(match self.header_part(keyword, Place::Other)? {
            Some(Simple::Stmt(stmt)) => Some(stmt),
            _ => None,
        })
    }

    /// `init; last` or only `last`, after `if` or `switch`.
    fn two_part_header(&mut self, keyword: &str) -> Parse<(Option<Stmt>, Option<Stmt>)> {
        let first = self.header_statement(keyword)?;
        let separator = self.token;
        if !self.eat(TokenKind::Semicolon) {
            return Ok((None, first));
        }
        if keyword == "if" && separator.is_inserted_semicolon() && self.at(OPEN_BRACE) {
            let message = "unexpected newline, expected { after if clause";
            return Err(self.syntax_error(separator.span, message));
        }
        Ok((first, self.header_statement(keyword)?))
    }

    fn as_value(&mut self, stmt: Stmt, role: &str) -> Parse<Expr> {
        let is_assignment = matches!(stmt.kind, StmtKind::Assign { .. });
        if let StmtKind::Expr(value) = stmt.kind {
            return Ok(value);
        }
        let kind = if is_assignment { "assignment " } else { "" };
        let message = format!("cannot use {kind}{} as {role}", self.excerpt(stmt.span));
        Err(self.syntax_error(stmt.span, &message))
    }

    /// Reads `else if` in a loop, so that a long chain does not count as deep nesting.
    fn if_chain(&mut self) -> Parse<Stmt> {
        let mut arms = Vec::new();
        let mut otherwise = loop {
            let start = self.bump();
            let (init, Some(condition)) = self.two_part_header("if")? else {
                return Err(self.syntax_error(self.token.span, "missing condition in if statement"));
            };
            let condition = self.as_value(condition, "value")?;
            arms.push((
                start,
                If { init, condition, then: self.block("if clause")?, otherwise: None },
            ));
            if !self.eat_keyword(Keyword::Else) {
                break None;
            }
            match self.token.kind {
                TokenKind::Keyword(Keyword::If) => self.lengthen_chain()?,
                OPEN_BRACE => break Some(self.statement()?),
                _ => {
                    let message = "else must be followed by if or statement block";
                    return Err(self.syntax_error(self.token.span, message));
                }
            }
        };
        for (start, arm) in arms.into_iter().rev() {
            otherwise = Some(self.stmt(start, StmtKind::If(Box::new(If { otherwise, ..arm }))));
        }
        Ok(otherwise.expect("a chain has at least one arm"))
    }

    fn for_statement(&mut self) -> Parse<StmtKind> {
        let first = match self.header_part("for", Place::ForHeader)? {
            Some(Simple::Range { targets, defines, subject }) => {
                let body = self.block("for clause")?;
                return Ok(StmtKind::Range(Box::new(Range { targets, defines, subject, body })));
            }
            Some(Simple::Stmt(stmt)) => Some(stmt),
            None => None,
        };
        let (mut init, mut condition, mut post) = (None, first, None);
        if self.eat(TokenKind::Semicolon) {
            if self.at(OPEN_BRACE) {
                return Err(self.expected("for loop condition"));
            }
            init = std::mem::replace(&mut condition, self.header_statement("for")?);
            self.expect(TokenKind::Semicolon, "semicolon or newline")?;
            post = self.header_statement("for")?;
        }
        if let Some(Stmt { kind: StmtKind::Define { op_span, .. }, .. }) = post {
            self.syntax_error(op_span, "cannot declare in post statement of for loop");
        }
        let condition = condition.map(|stmt| self.as_value(stmt, "value")).transpose()?;
        Ok(StmtKind::For(Box::new(For { init, condition, post, body: self.block("for clause")? })))
    }

    fn switch(&mut self) -> Parse<StmtKind> {
        let (init, last) = self.two_part_header("switch")?;
        let (binding, tag) = match last {
            Some(Stmt { kind: StmtKind::Define { targets, mut values, .. }, .. })
                if targets.len() == 1 && values.len() == 1 && is_guard(&values[0]) =>
            {
                if targets[0].as_ident().is_none() {
                    let name = self.excerpt(targets[0].span);
                    self.error(
                        targets[0].span,
                        format!("invalid variable name {name} in type switch"),
                    );
                }
                (targets[0].as_ident(), values.pop())
            }
            Some(stmt) => (None, Some(self.as_value(stmt, "value")?)),
            None => (None, None),
        };
        Ok(match tag {
            Some(Expr { kind: ExprKind::TypeAssert { base, ty }, .. })
                if matches!(ty.kind, ExprKind::Bad) =>
            {
                self.stray_guards.pop();
                let cases = self.clauses("switch", Self::case)?;
                StmtKind::TypeSwitch(Box::new(TypeSwitch { init, binding, subject: *base, cases }))
            }
            tag => {
                let cases = self.clauses("switch", Self::case)?;
                StmtKind::Switch(Box::new(Switch { init, tag, cases }))
            }
        })
    }

    fn clauses<T>(&mut self, keyword: &str, clause: fn(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        if !self.eat(OPEN_BRACE) {
            let message = format!("missing {{ after {keyword} clause");
            return Err(self.syntax_error(self.token.span, &message));
        }
        let mut clauses = Vec::new();
        while !self.eat(CLOSE_BRACE) {
            clauses.push(clause(self)?);
        }
        Ok(clauses)
    }

    /// `case head: body` or `default: body`.
    fn clause<T>(
        &mut self,
        head: fn(&mut Self) -> Parse<T>,
    ) -> Parse<(Span, Option<T>, Vec<Stmt>)> {
        let start = self.token.span;
        let head = if self.eat_keyword(Keyword::Case) {
            Some(head(self)?)
        } else {
            self.expect(TokenKind::Keyword(Keyword::Default), "case or default or }")?;
            None
        };
        self.expect(TokenKind::Colon, ":")?;
        let body = self.statements()?;
        Ok((self.since(start), head, body))
    }

    fn case(&mut self) -> Parse<Case> {
        let (span, values, body) = self.clause(Self::expressions)?;
        Ok(Case { id: self.new_id(), span, values: values.unwrap_or_default(), body })
    }

    fn select_case(&mut self) -> Parse<SelectCase> {
        let (span, communication, body) =
            self.clause(|parser| parser.simple_statement(Place::Other))?;
        Ok(SelectCase { span, communication, body })
    }
}

/// Whether this is `x.(type)`.
fn is_guard(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::TypeAssert { ty, .. } if matches!(ty.kind, ExprKind::Bad))
}
