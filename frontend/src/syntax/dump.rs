//! The tokens and the tree of a file as plain rows, for `-emit` and the explorer.

use std::fmt;
use std::sync::Arc;

use ir::{SourceFile, Span};

use super::ast::*;
use super::scanner::Scanner;
use super::token::TokenKind;
use super::{Bodies, parse, whole};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DumpLine {
    pub kind: &'static str,
    pub text: String,
    pub span: Span,
    /// How many ancestors a node has. Always 0 for a token.
    pub depth: u32,
}

impl fmt::Display for DumpLine {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Indenting a long chain in full would take quadratic space.
        let indent = 2 * self.depth.min(100) as usize;
        let gap = if self.text.is_empty() { "" } else { " " };
        write!(out, "{:indent$}{}{gap}{}", "", self.kind, self.text)
    }
}

pub fn dump_tokens(source: &Arc<SourceFile>) -> Vec<DumpLine> {
    let mut scanner = Scanner::new(source, whole(source));
    let mut lines = Vec::new();
    loop {
        let token = scanner.next_token();
        let kind = match token.kind {
            TokenKind::End => return lines,
            TokenKind::Name => "name",
            TokenKind::Number => "number",
            TokenKind::Rune => "rune",
            TokenKind::String => "string",
            TokenKind::Invalid => "invalid",
            TokenKind::Keyword(_) => "keyword",
            TokenKind::Semicolon => "semicolon",
            TokenKind::Open(_) | TokenKind::Close(_) => "bracket",
            TokenKind::Comma | TokenKind::Colon | TokenKind::Dot => "punctuation",
            _ => "operator",
        };
        let text =
            if token.is_inserted_semicolon() { "(inserted)" } else { source.slice(token.span) };
        lines.push(DumpLine { kind, text: on_one_line(text), span: token.span, depth: 0 });
    }
}

/// The tree in preorder. It is empty if the file has syntax errors.
pub fn dump_ast(source: &Arc<SourceFile>) -> Vec<DumpLine> {
    let mut dumper = Dumper { source, lines: Vec::new(), depth: 0 };
    if let Ok(file) = parse(source, Bodies::Parse) {
        dumper.leaf("package", file.package.name.as_str(), file.package.span);
        file.imports
            .iter()
            .for_each(|import| dumper.leaf("import", &import.path, import.path_span));
        file.decls.iter().for_each(|decl| dumper.decl(decl));
    }
    dumper.lines
}

fn on_one_line(text: &str) -> String {
    text.replace('\r', "").replace('\n', "\\n")
}

struct Dumper<'a> {
    source: &'a SourceFile,
    lines: Vec<DumpLine>,
    depth: u32,
}

impl Dumper<'_> {
    fn leaf(&mut self, kind: &'static str, text: &str, span: Span) {
        self.lines.push(DumpLine { kind, text: on_one_line(text), span, depth: self.depth });
    }

    /// Adds the children of a node, whose kind and text `children` returns.
    fn node<'t>(
        &mut self,
        span: Span,
        children: impl FnOnce(&mut Self) -> (&'static str, &'t str),
    ) {
        let row = self.lines.len();
        self.leaf("", "", span);
        self.depth += 1;
        let (kind, text) = children(self);
        self.depth -= 1;
        self.lines[row] = DumpLine { kind, text: on_one_line(text), span, depth: self.depth };
    }

    fn names<'a>(&mut self, names: impl IntoIterator<Item = &'a Ident>) -> &mut Self {
        names.into_iter().for_each(|ident| self.leaf("name", ident.name.as_str(), ident.span));
        self
    }

    fn exprs<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> &mut Self {
        exprs.into_iter().for_each(|expr| self.node(expr.span, |this| this.expr(expr)));
        self
    }

    fn one(&mut self, expr: &Expr) -> &mut Self {
        self.exprs([expr])
    }

    fn stmts<'a>(&mut self, stmts: impl IntoIterator<Item = &'a Stmt>) -> &mut Self {
        stmts.into_iter().for_each(|stmt| self.node(stmt.span, |this| this.stmt(stmt)));
        self
    }

    fn block(&mut self, block: &Block) -> &mut Self {
        self.node(block.span, |this| this.stmts(&block.stmts).is("block"));
        self
    }

    fn fields<'a>(
        &mut self,
        kind: &'static str,
        fields: impl IntoIterator<Item = &'a Field>,
    ) -> &mut Self {
        for field in fields {
            self.node(field.span, |this| this.names(&field.names).one(&field.ty).is(kind));
        }
        self
    }

    fn signature(&mut self, signature: &Signature) -> &mut Self {
        self.fields("parameter", &signature.params).fields("result", &signature.results)
    }

    fn cases(&mut self, cases: &[Case]) -> &mut Self {
        for Case { span, values, body, .. } in cases {
            let kind = if values.is_empty() { "default" } else { "case" };
            self.node(*span, |this| this.exprs(values).stmts(body).is(kind));
        }
        self
    }

    fn is(&self, kind: &'static str) -> (&'static str, &'static str) {
        (kind, "")
    }

    fn with<'t>(&self, kind: &'static str, text: &'t str) -> (&'static str, &'t str) {
        (kind, text)
    }

    fn decl(&mut self, decl: &Decl) {
        self.node(decl.span, |this| match &decl.kind {
            DeclKind::Const(ConstDecl { names, inherited: true, .. }) => {
                this.names(names).is("const")
            }
            DeclKind::Const(ConstDecl { names, ty, values, .. }) => {
                this.names(names).exprs(ty).exprs(values).is("const")
            }
            DeclKind::Var(VarDecl { names, ty, values }) => {
                this.names(names).exprs(ty).exprs(values.iter().flat_map(Deferred::get)).is("var")
            }
            DeclKind::Type(TypeDecl { name, type_params, is_alias, ty }) => {
                let kind = if *is_alias { "alias" } else { "type" };
                this.fields("type parameter", type_params).one(ty).with(kind, name.name.as_str())
            }
            DeclKind::Func(FuncDecl { receiver, name, type_params, signature, body }) => {
                this.fields("receiver", receiver.as_deref()).fields("type parameter", type_params);
                this.signature(signature);
                if let Some(body) = body {
                    this.block(body.get());
                }
                this.with("func", name.name.as_str())
            }
        });
    }

    fn stmt(&mut self, stmt: &Stmt) -> (&'static str, &'static str) {
        match &stmt.kind {
            StmtKind::Empty => self.is("empty"),
            StmtKind::Decl(decls) => {
                decls.iter().for_each(|decl| self.decl(decl));
                self.is("declaration")
            }
            StmtKind::Labeled { label, stmt } => {
                self.stmts([&**stmt]).with("label", label.name.as_str())
            }
            StmtKind::Expr(expr) => self.one(expr).is("expression"),
            StmtKind::Send { channel, value } => self.one(channel).one(value).is("send"),
            StmtKind::IncDec { op: BinaryOp::Add, target } => self.one(target).is("increment"),
            StmtKind::IncDec { target, .. } => self.one(target).is("decrement"),
            StmtKind::Assign { targets, values } => self.exprs(targets).exprs(values).is("assign"),
            StmtKind::OpAssign { op, target, value, .. } => {
                self.one(target).one(value).with("assign", op.text())
            }
            StmtKind::Define { targets, values, .. } => {
                self.exprs(targets).exprs(values).is("define")
            }
            StmtKind::Go(call) => self.one(call).is("go"),
            StmtKind::Defer(call) => self.one(call).is("defer"),
            StmtKind::Return(values) => self.exprs(values).is("return"),
            StmtKind::Break(label) => self.names(label).is("break"),
            StmtKind::Continue(label) => self.names(label).is("continue"),
            StmtKind::Goto(label) => self.names([label]).is("goto"),
            StmtKind::Fallthrough => self.is("fallthrough"),
            StmtKind::Block(block) => self.stmts(&block.stmts).is("block"),
            StmtKind::If(it) => self
                .stmts(&it.init)
                .one(&it.condition)
                .block(&it.then)
                .stmts(&it.otherwise)
                .is("if"),
            StmtKind::Switch(it) => {
                self.stmts(&it.init).exprs(&it.tag).cases(&it.cases).is("switch")
            }
            StmtKind::TypeSwitch(it) => self
                .stmts(&it.init)
                .names(&it.binding)
                .one(&it.subject)
                .cases(&it.cases)
                .is("type switch"),
            StmtKind::Select(cases) => {
                for SelectCase { span, communication, body } in cases {
                    let kind = if communication.is_none() { "default" } else { "case" };
                    self.node(*span, |this| this.stmts(communication).stmts(body).is(kind));
                }
                self.is("select")
            }
            StmtKind::For(it) => {
                self.stmts(&it.init).exprs(&it.condition).stmts(&it.post).block(&it.body).is("for")
            }
            StmtKind::Range(it) => {
                self.exprs(&it.targets).one(&it.subject).block(&it.body).is("range")
            }
        }
    }
}

impl<'a> Dumper<'a> {
    fn expr(&mut self, expr: &Expr) -> (&'static str, &'a str) {
        match &expr.kind {
            ExprKind::Bad => self.is("invalid"),
            ExprKind::Name(name) => ("name", name.as_str()),
            ExprKind::Literal(_) => ("literal", self.source.slice(expr.span)),
            ExprKind::Composite { ty, elements } => {
                self.exprs(ty.as_deref());
                for Element { key, value } in elements {
                    match key {
                        Some(key) => self.node(key.span.to(value.span), |this| {
                            this.one(key).one(value).is("pair")
                        }),
                        None => _ = self.one(value),
                    }
                }
                self.is("composite")
            }
            ExprKind::FuncLit(it) => {
                self.signature(&it.signature).block(&it.body).is("func literal")
            }
            ExprKind::Paren(inner) => self.one(inner).is("parentheses"),
            ExprKind::Selector { base, member } => {
                self.one(base).with("selector", member.name.as_str())
            }
            ExprKind::Index { base, indices } => self.one(base).exprs(indices).is("index"),
            ExprKind::Slice { base, low, high, max } => self
                .one(base)
                .exprs([low, high, max].into_iter().flat_map(Option::as_deref))
                .is("slice"),
            ExprKind::TypeAssert { base, ty } => self.one(base).one(ty).is("type assertion"),
            ExprKind::Call { callee, args, spread } => {
                self.one(callee).exprs(args).with("call", if *spread { "..." } else { "" })
            }
            ExprKind::Star(operand) => self.one(operand).with("unary", "*"),
            ExprKind::Unary { op, operand } => self.one(operand).with("unary", op.text()),
            ExprKind::Binary { op, left, right, .. } => {
                self.one(left).one(right).with("binary", op.text())
            }
            ExprKind::ArrayType { len, element } => {
                self.exprs(len.as_deref()).one(element).is("array type")
            }
            ExprKind::SliceType(element) => self.one(element).is("slice type"),
            ExprKind::Ellipsis(element) => self.one(element).is("variadic"),
            ExprKind::StructType(fields) => self.fields("field", fields).is("struct type"),
            ExprKind::InterfaceType(elements) => {
                elements.iter().for_each(|element| self.interface_element(element));
                self.is("interface type")
            }
            ExprKind::FuncType(signature) => self.signature(signature).is("func type"),
            ExprKind::MapType { key, value } => self.one(key).one(value).is("map type"),
            ExprKind::ChanType { direction, element } => {
                let text = match direction {
                    ChanDirection::Both => "",
                    ChanDirection::Send => "send",
                    ChanDirection::Receive => "receive",
                };
                self.one(element).with("chan type", text)
            }
        }
    }

    fn interface_element(&mut self, element: &InterfaceElement) {
        match element {
            InterfaceElement::Method { name, signature } => self
                .node(name.span.to(signature.span), |this| {
                    this.signature(signature).with("method", name.name.as_str())
                }),
            InterfaceElement::Embedded(ty) => _ = self.one(ty),
        }
    }
}
