//! Expressions, by precedence climbing.

use ir::Span;

use super::{Parse, Parser};
use crate::syntax::ast::*;
use crate::syntax::literal::{self, Fault};
use crate::syntax::token::{Bracket, Keyword, TokenKind};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parse<Expr> {
        self.binary(0)
    }

    pub(super) fn expressions(&mut self) -> Parse<Vec<Expr>> {
        let first = self.expression()?;
        self.expressions_from(first)
    }

    pub(super) fn expressions_from(&mut self, first: Expr) -> Parse<Vec<Expr>> {
        let mut list = vec![first];
        while self.eat(TokenKind::Comma) {
            list.push(self.expression()?);
        }
        Ok(list)
    }

    /// An expression whose operators all bind tighter than `precedence`.
    fn binary(&mut self, precedence: u8) -> Parse<Expr> {
        self.nested(|parser| {
            let mut left = parser.unary()?;
            while let TokenKind::Operator(op) = parser.token.kind
                && op.precedence() > precedence
            {
                parser.lengthen_chain()?;
                let op_span = parser.bump();
                let right = parser.binary(op.precedence())?;
                left = parser.binary_node(op, op_span, left, right);
            }
            Ok(left)
        })
    }

    pub(super) fn binary_node(
        &mut self,
        op: BinaryOp,
        op_span: Span,
        left: Expr,
        right: Expr,
    ) -> Expr {
        let (left, right) = (Box::new(left), Box::new(right));
        self.node(left.span, ExprKind::Binary { op, op_span, left, right })
    }

    fn unary(&mut self) -> Parse<Expr> {
        let op = match self.token.kind {
            TokenKind::Operator(BinaryOp::Mul) => None,
            TokenKind::Operator(BinaryOp::Add) => Some(UnaryOp::Plus),
            TokenKind::Operator(BinaryOp::Sub) => Some(UnaryOp::Negate),
            TokenKind::Operator(BinaryOp::Xor) => Some(UnaryOp::Complement),
            TokenKind::Operator(BinaryOp::And) => Some(UnaryOp::Address),
            TokenKind::Not => Some(UnaryOp::Not),
            TokenKind::Tilde => Some(UnaryOp::Tilde),
            TokenKind::Arrow => Some(UnaryOp::Receive),
            _ => return self.primary(),
        };
        let start = self.bump();
        let mut operand = self.nested(Self::unary)?;
        let kind = match op {
            Some(UnaryOp::Receive) if matches!(operand.kind, ExprKind::ChanType { .. }) => {
                self.shift_arrows(&mut operand)?;
                return Ok(Expr { span: self.since(start), ..operand });
            }
            Some(op) => ExprKind::Unary { op, operand: Box::new(operand) },
            None => ExprKind::Star(Box::new(operand)),
        };
        Ok(self.node(start, kind))
    }

    /// What looked like `<-(chan<- chan T)` is the type `<-chan <-chan T`: each arrow belongs to
    /// the `chan` on its right.
    fn shift_arrows(&mut self, mut ty: &mut Expr) -> Parse<()> {
        loop {
            let span = ty.span;
            let ExprKind::ChanType { direction, element } = &mut ty.kind else {
                let message = format!("unexpected {}, expected chan", self.excerpt(span));
                return Err(self.syntax_error(span, &message));
            };
            match std::mem::replace(direction, ChanDirection::Receive) {
                ChanDirection::Both => return Ok(()),
                ChanDirection::Send => ty = element,
                ChanDirection::Receive => {
                    return Err(self.syntax_error(span, "unexpected <-, expected chan"));
                }
            }
        }
    }

    fn primary(&mut self) -> Parse<Expr> {
        let mut expr = self.operand()?;
        loop {
            let start = expr.span;
            let kind = match self.token.kind {
                TokenKind::Dot => self.selector_or_assertion(Box::new(expr))?,
                TokenKind::Open(Bracket::Round) => self.call(Box::new(expr))?,
                TokenKind::Open(Bracket::Square) => {
                    self.in_brackets(|parser| parser.index_or_slice(Box::new(expr)))?
                }
                TokenKind::Open(Bracket::Curly) if self.may_start_composite(&expr) => {
                    if matches!(expr.kind, ExprKind::Paren(_)) {
                        self.syntax_error(start, "cannot parenthesize type in composite literal");
                    }
                    self.composite(Some(Box::new(expr)))?
                }
                _ => return Ok(expr),
            };
            expr = self.node(start, kind);
            self.lengthen_chain()?;
        }
    }

    fn may_start_composite(&self, ty: &Expr) -> bool {
        use ExprKind::*;
        match ty.without_parens().kind {
            Name(_) | Selector { .. } | Index { .. } => !self.in_header,
            ArrayType { .. } | SliceType(_) | StructType(_) | MapType { .. } => true,
            _ => false,
        }
    }

    fn operand(&mut self) -> Parse<Expr> {
        let start = self.token.span;
        let kind = match self.token.kind {
            TokenKind::Name => return self.ident().and_then(|name| self.name_or_c_name(name)),
            TokenKind::Number => {
                self.decode(literal::number).map_or(ExprKind::Bad, ExprKind::Literal)
            }
            TokenKind::Rune => self.decode(literal::rune).map_or(ExprKind::Bad, ExprKind::Literal),
            TokenKind::String => ExprKind::Literal(Literal::String(self.string())),
            TokenKind::Open(Bracket::Round) => {
                self.bump();
                let inner = self.in_brackets(Self::expression)?;
                self.close(Bracket::Round)?;
                ExprKind::Paren(Box::new(inner))
            }
            TokenKind::Keyword(Keyword::Func) => return self.function_literal_or_type(),
            _ if self.at_type() => return self.ty(),
            _ => return Err(self.expected("expression")),
        };
        Ok(self.node(start, kind))
    }

    pub(super) fn string(&mut self) -> Box<[u8]> {
        self.decode(literal::string).unwrap_or_default()
    }

    fn decode<T>(&mut self, decode: impl Fn(&str) -> Result<T, Fault>) -> Option<T> {
        let decoded = decode(self.text());
        let start = self.bump().lo;
        let report = |Fault { offset, message }| {
            let at = start + offset as u32;
            self.error(Span::new(at, at), message);
        };
        decoded.map_err(report).ok()
    }

    fn function_literal_or_type(&mut self) -> Parse<Expr> {
        let ty = self.ty()?;
        match ty.kind {
            ExprKind::FuncType(signature) if self.at(TokenKind::Open(Bracket::Curly)) => {
                let literal = FuncLit { signature: *signature, body: self.block("function")? };
                let kind = ExprKind::FuncLit(Box::new(literal));
                Ok(Expr { id: ty.id, span: self.since(ty.span), kind })
            }
            _ => Ok(ty),
        }
    }

    /// `x.(type)` becomes an assertion to [`ExprKind::Bad`], which a type switch takes apart.
    fn selector_or_assertion(&mut self, base: Box<Expr>) -> Parse<ExprKind> {
        self.bump();
        if self.at(TokenKind::Name) {
            return Ok(ExprKind::Selector { base, member: self.ident()? });
        }
        self.expect(TokenKind::Open(Bracket::Round), "name or (")?;
        let start = self.token.span;
        let ty = if self.eat_keyword(Keyword::Type) {
            self.stray_guards.push(start);
            self.node(start, ExprKind::Bad)
        } else {
            self.ty()?
        };
        self.close(Bracket::Round)?;
        Ok(ExprKind::TypeAssert { base, ty: Box::new(ty) })
    }

    fn call(&mut self, callee: Box<Expr>) -> Parse<ExprKind> {
        self.bump();
        let (mut args, mut spread) = (Vec::new(), false);
        self.list(Bracket::Round, TokenKind::Comma, "argument list", |parser| {
            if spread {
                return Err(parser.expected(")"));
            }
            args.push(parser.expression()?);
            spread = parser.eat(TokenKind::Ellipsis);
            Ok(())
        })?;
        Ok(ExprKind::Call { callee, args, spread })
    }

    fn index_or_slice(&mut self, base: Box<Expr>) -> Parse<ExprKind> {
        self.bump();
        if self.at(TokenKind::Close(Bracket::Square)) {
            return Err(self.expected("operand"));
        }
        let low = match self.slice_bound()? {
            Some(first) if !self.at(TokenKind::Colon) => {
                let mut indices = vec![first];
                if self.eat(TokenKind::Comma) {
                    indices.append(&mut self.bracketed_expressions()?);
                } else {
                    self.expect(TokenKind::Close(Bracket::Square), "comma, : or ]")?;
                }
                return Ok(ExprKind::Index { base, indices });
            }
            low => low.map(Box::new),
        };
        self.bump();
        let high = self.slice_bound()?.map(Box::new);
        let mut max = None;
        if self.at(TokenKind::Colon) {
            if high.is_none() {
                self.error(self.token.span, "middle index required in 3-index slice");
            }
            self.bump();
            max = self.slice_bound()?.map(Box::new);
            if max.is_none() {
                self.error(self.token.span, "final index required in 3-index slice");
            }
        }
        self.close(Bracket::Square)?;
        Ok(ExprKind::Slice { base, low, high, max })
    }

    fn slice_bound(&mut self) -> Parse<Option<Expr>> {
        match self.token.kind {
            TokenKind::Colon | TokenKind::Close(Bracket::Square) => Ok(None),
            _ => self.expression().map(Some),
        }
    }

    fn composite(&mut self, ty: Option<Box<Expr>>) -> Parse<ExprKind> {
        self.bump();
        let mut elements = Vec::new();
        self.list(Bracket::Curly, TokenKind::Comma, "composite literal", |parser| {
            let first = parser.element()?;
            elements.push(if parser.eat(TokenKind::Colon) {
                Element { key: Some(first), value: parser.element()? }
            } else {
                Element { key: None, value: first }
            });
            Ok(())
        })?;
        Ok(ExprKind::Composite { ty, elements })
    }

    fn element(&mut self) -> Parse<Expr> {
        if !self.at(TokenKind::Open(Bracket::Curly)) {
            return self.expression();
        }
        let start = self.token.span;
        let kind = self.nested(|parser| parser.composite(None))?;
        Ok(self.node(start, kind))
    }
}
