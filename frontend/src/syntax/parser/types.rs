//! Types, signatures and parameter lists.

use ir::Span;

use super::{Parse, Parser, name_expr};
use crate::syntax::ast::*;
use crate::syntax::token::{Bracket, Keyword, TokenKind};

const STAR: TokenKind = TokenKind::Operator(BinaryOp::Mul);

/// One item of a parameter list. Whether a lone `x` is a name or a type depends on the others.
struct Entry {
    name: Option<Ident>,
    ty: Expr,
}

impl Parser<'_> {
    pub(super) fn at_type(&self) -> bool {
        use Keyword::{Chan, Func, Interface, Map, Struct};
        matches!(
            self.token.kind,
            TokenKind::Name
                | TokenKind::Arrow
                | STAR
                | TokenKind::Open(Bracket::Round | Bracket::Square)
                | TokenKind::Keyword(Chan | Func | Interface | Map | Struct)
        )
    }

    pub(super) fn ty(&mut self) -> Parse<Expr> {
        if !self.at_type() {
            return Err(self.expected("type"));
        }
        if self.at(TokenKind::Name) {
            let name = self.ident()?;
            return self.type_name(name);
        }
        let first = self.token.kind;
        let start = self.bump();
        let kind = self.nested(|parser| parser.type_literal(first))?;
        Ok(self.node(start, kind))
    }

    fn boxed_type(&mut self) -> Parse<Box<Expr>> {
        self.ty().map(Box::new)
    }

    /// What follows the token `first` of a type that is not a name.
    fn type_literal(&mut self, first: TokenKind) -> Parse<ExprKind> {
        Ok(match first {
            STAR => ExprKind::Star(self.boxed_type()?),
            TokenKind::Open(Bracket::Round) => {
                let inner = self.boxed_type()?;
                self.close(Bracket::Round)?;
                ExprKind::Paren(inner)
            }
            TokenKind::Open(_) => self.array_or_slice()?,
            TokenKind::Arrow => {
                self.expect(TokenKind::Keyword(Keyword::Chan), "chan")?;
                self.channel(ChanDirection::Receive)?
            }
            TokenKind::Keyword(Keyword::Chan) if self.eat(TokenKind::Arrow) => {
                self.channel(ChanDirection::Send)?
            }
            TokenKind::Keyword(Keyword::Chan) => self.channel(ChanDirection::Both)?,
            TokenKind::Keyword(Keyword::Map) => {
                self.open(Bracket::Square)?;
                let key = self.boxed_type()?;
                self.close(Bracket::Square)?;
                ExprKind::MapType { key, value: self.boxed_type()? }
            }
            TokenKind::Keyword(Keyword::Struct) => {
                ExprKind::StructType(self.members("struct type", Self::struct_field)?)
            }
            TokenKind::Keyword(Keyword::Interface) => {
                ExprKind::InterfaceType(self.members("interface type", Self::interface_element)?)
            }
            _ if self.at(TokenKind::Open(Bracket::Square)) => {
                let message = "function type must have no type parameters";
                return Err(self.syntax_error(self.token.span, message));
            }
            _ => ExprKind::FuncType(Box::new(self.signature()?)),
        })
    }

    /// The rest of `name`, `name.T` or either with type arguments.
    fn type_name(&mut self, name: Ident) -> Parse<Expr> {
        let mut ty = self.name_or_c_name(name)?;
        if self.eat(TokenKind::Dot) {
            let member = self.ident()?;
            ty = self.node(name.span, ExprKind::Selector { base: Box::new(ty), member });
        }
        if self.eat(TokenKind::Open(Bracket::Square)) {
            if self.at(TokenKind::Close(Bracket::Square)) {
                return Err(self.expected("type argument list"));
            }
            let indices = self.bracketed_expressions()?;
            ty = self.node(name.span, ExprKind::Index { base: Box::new(ty), indices });
        }
        Ok(ty)
    }

    /// The rest of `[a, b]`.
    pub(super) fn bracketed_expressions(&mut self) -> Parse<Vec<Expr>> {
        let mut items = Vec::new();
        self.list(Bracket::Square, TokenKind::Comma, "type argument list", |parser| {
            items.push(parser.expression()?);
            Ok(())
        })?;
        Ok(items)
    }

    fn array_or_slice(&mut self) -> Parse<ExprKind> {
        if self.eat(TokenKind::Close(Bracket::Square)) {
            return Ok(ExprKind::SliceType(self.boxed_type()?));
        }
        let is_counted = self.eat(TokenKind::Ellipsis);
        let len = if is_counted { None } else { Some(self.in_brackets(Self::expression)?) };
        self.close(Bracket::Square)?;
        Ok(ExprKind::ArrayType { len: len.map(Box::new), element: self.boxed_type()? })
    }

    fn channel(&mut self, direction: ChanDirection) -> Parse<ExprKind> {
        if !self.at_type() {
            return Err(self.syntax_error(self.token.span, "missing channel element type"));
        }
        Ok(ExprKind::ChanType { direction, element: self.boxed_type()? })
    }

    fn members<T>(&mut self, context: &str, member: fn(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        let mut members = Vec::new();
        self.open(Bracket::Curly)?;
        self.list(Bracket::Curly, TokenKind::Semicolon, context, |parser| {
            members.push(member(parser)?);
            Ok(())
        })?;
        Ok(members)
    }

    fn struct_field(&mut self) -> Parse<Field> {
        let start = self.token.span;
        let (names, ty) = match self.token.kind {
            TokenKind::Name => self.named_or_embedded_field()?,
            STAR | TokenKind::Open(Bracket::Round) => {
                self.eat(STAR);
                if self.at(TokenKind::Open(Bracket::Round)) {
                    return Err(self.syntax_error(start, "cannot parenthesize embedded type"));
                }
                let name = self.ident()?;
                let pointee = Box::new(self.type_name(name)?);
                (Vec::new(), self.node(start, ExprKind::Star(pointee)))
            }
            _ => return Err(self.expected("field name or embedded type")),
        };
        if matches!(self.token.kind, TokenKind::Number | TokenKind::Rune) {
            return Err(self.syntax_error(self.token.span, "struct field tag must be a string"));
        }
        let tag = self.at(TokenKind::String).then(|| self.string());
        Ok(Field { span: self.since(start), names, ty, tag })
    }

    fn named_or_embedded_field(&mut self) -> Parse<(Vec<Ident>, Expr)> {
        let first = self.ident()?;
        match self.token.kind {
            TokenKind::Dot | TokenKind::String | TokenKind::Semicolon | TokenKind::Close(_) => {
                Ok((Vec::new(), self.type_name(first)?))
            }
            TokenKind::Open(Bracket::Square) => {
                let Entry { name, ty } = self.name_then_bracket(first)?;
                Ok((Vec::from_iter(name), ty))
            }
            _ => Ok((self.idents_from(first)?, self.ty()?)),
        }
    }

    /// `name []E`, `name [N]E` or the instance `name[A, B]`. Only the first two go on after `]`.
    fn name_then_bracket(&mut self, name: Ident) -> Parse<Entry> {
        let after_bracket = self.scanner.fork().next_token().kind;
        if matches!(after_bracket, TokenKind::Close(_) | TokenKind::Ellipsis) {
            return Ok(Entry { name: Some(name), ty: self.ty()? });
        }
        let start = self.bump();
        let mut indices = self.bracketed_expressions()?;
        if indices.len() == 1 && self.at_type() {
            let len = indices.pop().map(Box::new);
            let kind = ExprKind::ArrayType { len, element: self.boxed_type()? };
            return Ok(Entry { name: Some(name), ty: self.node(start, kind) });
        }
        let kind = ExprKind::Index { base: Box::new(name_expr(name)), indices };
        Ok(Entry { name: None, ty: self.node(name.span, kind) })
    }

    fn interface_element(&mut self) -> Parse<InterfaceElement> {
        if !self.at(TokenKind::Name) {
            return self.constraint().map(InterfaceElement::Embedded);
        }
        let name = self.ident()?;
        if self.at(TokenKind::Open(Bracket::Round)) {
            return Ok(InterfaceElement::Method { name, signature: self.signature()? });
        }
        if self.at_type_parameters() && self.at_generic_method() {
            let message = "interface method must have no type parameters";
            return Err(self.syntax_error(self.token.span, message));
        }
        let first = self.type_name(name)?;
        self.union_from(first).map(InterfaceElement::Embedded)
    }

    fn at_generic_method(&self) -> bool {
        let mut ahead = self.scanner.fork();
        ahead.skip_to_closing_bracket();
        ahead.next_token();
        ahead.next_token().kind == TokenKind::Open(Bracket::Round)
    }

    /// `A | ~B`
    fn constraint(&mut self) -> Parse<Expr> {
        let first = self.union_term()?;
        self.union_from(first)
    }

    fn union_from(&mut self, mut union: Expr) -> Parse<Expr> {
        while self.at(TokenKind::Operator(BinaryOp::Or)) {
            self.lengthen_chain()?;
            let op_span = self.bump();
            let right = self.union_term()?;
            union = self.binary_node(BinaryOp::Or, op_span, union, right);
        }
        Ok(union)
    }

    fn union_term(&mut self) -> Parse<Expr> {
        let start = self.token.span;
        if self.eat(TokenKind::Tilde) {
            let operand = self.boxed_type()?;
            return Ok(self.node(start, ExprKind::Unary { op: UnaryOp::Tilde, operand }));
        }
        if self.at_type() { self.ty() } else { Err(self.expected("~ term or type")) }
    }

    pub(super) fn signature(&mut self) -> Parse<Signature> {
        let start = self.token.span;
        let params = self.parameters(true)?;
        let results = match self.token.kind {
            TokenKind::Open(Bracket::Round) => self.parameters(false)?,
            _ if self.at_type() => vec![field(Vec::new(), self.ty()?)],
            _ => Vec::new(),
        };
        Ok(Signature { span: self.since(start), params, results })
    }

    pub(super) fn parameters(&mut self, may_be_variadic: bool) -> Parse<Vec<Field>> {
        let entries = self.entries(Bracket::Round)?;
        let fields = if entries.iter().all(|entry| entry.name.is_none()) {
            entries.into_iter().map(|entry| field(Vec::new(), entry.ty)).collect()
        } else {
            self.group_names(entries, "missing parameter name", "missing parameter type")?
        };
        self.check_variadic(&fields, may_be_variadic);
        Ok(fields)
    }

    pub(super) fn type_parameters(&mut self) -> Parse<Vec<Field>> {
        let start = self.token.span;
        let entries = self.entries(Bracket::Square)?;
        if entries.is_empty() {
            return Err(self.syntax_error(start, "empty type parameter list"));
        }
        let fields =
            self.group_names(entries, "missing type parameter name", "missing type constraint")?;
        self.check_variadic(&fields, false);
        Ok(fields)
    }

    fn entries(&mut self, bracket: Bracket) -> Parse<Vec<Entry>> {
        let mut entries = Vec::new();
        self.open(bracket)?;
        self.list(bracket, TokenKind::Comma, "parameter list", |parser| {
            let mut entry = parser.entry(bracket)?;
            if bracket == Bracket::Square {
                entry.ty = parser.union_from(entry.ty)?;
            }
            entries.push(entry);
            Ok(())
        })?;
        Ok(entries)
    }

    fn entry(&mut self, bracket: Bracket) -> Parse<Entry> {
        let name = if self.at(TokenKind::Name) { Some(self.ident()?) } else { None };
        let start = self.token.span;
        let ty = match (name, self.token.kind) {
            (Some(name), TokenKind::Open(Bracket::Square)) => return self.name_then_bracket(name),
            (_, TokenKind::Ellipsis) => {
                self.bump();
                if !self.at_type() {
                    return Err(self.syntax_error(start, "... is missing type"));
                }
                let element = self.boxed_type()?;
                self.node(start, ExprKind::Ellipsis(element))
            }
            (_, TokenKind::Tilde) if bracket == Bracket::Square => self.union_term()?,
            _ if self.at_type() => self.ty()?,
            (Some(name), _) => return Ok(Entry { name: None, ty: self.type_name(name)? }),
            (None, _) => return Err(self.expected(bracket.closing())),
        };
        Ok(Entry { name, ty })
    }

    /// Reads `a, b T, c U` as two fields, in a list where every item must have a name.
    fn group_names(
        &mut self,
        entries: Vec<Entry>,
        no_name: &str,
        no_type: &str,
    ) -> Parse<Vec<Field>> {
        let (mut fields, mut names) = (Vec::new(), Vec::new());
        for Entry { name, ty } in entries {
            match (name, ty.as_ident()) {
                (Some(name), _) => {
                    names.push(name);
                    fields.push(field(std::mem::take(&mut names), ty));
                }
                (None, Some(name)) => names.push(name),
                (None, None) => return Err(self.syntax_error(ty.span, no_name)),
            }
        }
        match names.last() {
            Some(name) => Err(self.syntax_error(name.span, no_type)),
            None => Ok(fields),
        }
    }

    fn check_variadic(&mut self, fields: &[Field], is_allowed: bool) {
        for (index, field) in fields.iter().enumerate() {
            let is_final = index + 1 == fields.len() && field.names.len() <= 1;
            match field.ty.kind {
                ExprKind::Ellipsis(_) if !is_allowed => {
                    self.error(field.ty.span, "invalid use of ...")
                }
                ExprKind::Ellipsis(_) if !is_final => {
                    self.error(field.ty.span, "can only use ... with final parameter");
                }
                _ => {}
            }
        }
    }
}

fn field(names: Vec<Ident>, ty: Expr) -> Field {
    let span = Span::to(names.first().map_or(ty.span, |name| name.span), ty.span);
    Field { span, names, ty, tag: None }
}
