//! Finds the syntax around a span, so that a repair knows what to edit.

use frontend::syntax::ast::{Decl, DeclKind, Expr, ExprKind, File, Stmt, StmtKind};
use ir::Span;

#[derive(Clone, Copy)]
pub enum Node<'a> {
    /// A statement, and whether it is one of a list, so that another can follow it.
    Stmt(&'a Stmt, bool),
    Expr(&'a Expr),
}

pub struct Path<'a> {
    pub decl: &'a Decl,
    /// From the outside in.
    pub nodes: Vec<Node<'a>>,
}

impl<'a> Path<'a> {
    pub fn to(file: &'a File, span: Span) -> Option<Path<'a>> {
        let decl = file.decls.iter().find(|decl| decl.span.contains(span))?;
        let mut inner = within_declaration(decl);
        let mut nodes = Vec::new();
        while let Some(node) = inner.into_iter().find(|node| node.span().contains(span)) {
            nodes.push(node);
            inner = node.children();
        }
        Some(Path { decl, nodes })
    }

    /// From the inside out, as far as the nearest function literal.
    pub fn statements(&self) -> impl Iterator<Item = (&'a Stmt, bool)> {
        let is_literal =
            |node: &&Node<'a>| matches!(node, Node::Expr(Expr { kind: ExprKind::FuncLit(_), .. }));
        self.nodes.iter().rev().take_while(move |node| !is_literal(node)).filter_map(|node| {
            match *node {
                Node::Stmt(stmt, is_listed) => Some((stmt, is_listed)),
                Node::Expr(_) => None,
            }
        })
    }

    pub fn expression(&self) -> Option<&'a Expr> {
        if let Node::Expr(expr) = self.nodes.last()? { Some(expr) } else { None }
    }

    /// The statements of the function that the path ends at.
    pub fn body(&self) -> Option<&'a [Stmt]> {
        match (self.expression().map(|expr| &expr.kind), &self.decl.kind) {
            (Some(ExprKind::FuncLit(literal)), _) => Some(&literal.body.stmts),
            (None, DeclKind::Func(func)) => Some(&func.body.as_ref()?.get().stmts),
            _ => None,
        }
    }
}

fn within_declaration(decl: &Decl) -> Vec<Node<'_>> {
    match &decl.kind {
        DeclKind::Func(func) => func.body.iter().flat_map(|body| list(&body.get().stmts)).collect(),
        DeclKind::Var(var) => {
            var.values.iter().flat_map(|values| values.get()).map(Node::Expr).collect()
        }
        DeclKind::Const(_) | DeclKind::Type(_) => Vec::new(),
    }
}

fn list(stmts: &[Stmt]) -> impl Iterator<Item = Node<'_>> {
    stmts.iter().map(|stmt| Node::Stmt(stmt, true))
}

impl<'a> Node<'a> {
    fn span(self) -> Span {
        match self {
            Node::Stmt(stmt, _) => stmt.span,
            Node::Expr(expr) => expr.span,
        }
    }

    fn children(self) -> Vec<Node<'a>> {
        match self {
            Node::Stmt(stmt, _) => within_statement(stmt),
            Node::Expr(Expr { kind: ExprKind::FuncLit(literal), .. }) => {
                list(&literal.body.stmts).collect()
            }
            Node::Expr(expr) => operands(expr).into_iter().map(Node::Expr).collect(),
        }
    }
}

fn within_statement<'a>(stmt: &'a Stmt) -> Vec<Node<'a>> {
    let clause = |stmt: &'a Option<Stmt>| stmt.iter().map(|stmt| Node::Stmt(stmt, false));
    let optional = |expr: &'a Option<Expr>| expr.iter().map(Node::Expr);
    match &stmt.kind {
        StmtKind::Decl(decls) => decls.iter().flat_map(within_declaration).collect(),
        StmtKind::Labeled { stmt, .. } => vec![Node::Stmt(stmt, true)],
        StmtKind::Expr(expr) | StmtKind::Go(expr) | StmtKind::Defer(expr) => vec![Node::Expr(expr)],
        StmtKind::Send { value, .. } | StmtKind::OpAssign { value, .. } => vec![Node::Expr(value)],
        StmtKind::Assign { targets, values } | StmtKind::Define { targets, values, .. } => {
            targets.iter().chain(values).map(Node::Expr).collect()
        }
        StmtKind::Return(values) => values.iter().map(Node::Expr).collect(),
        StmtKind::Block(block) => list(&block.stmts).collect(),
        StmtKind::If(it) => {
            let head = clause(&it.init).chain([Node::Expr(&it.condition)]);
            head.chain(list(&it.then.stmts)).chain(clause(&it.otherwise)).collect()
        }
        StmtKind::Switch(it) => {
            let cases = it.cases.iter().flat_map(|case| list(&case.body));
            clause(&it.init).chain(optional(&it.tag)).chain(cases).collect()
        }
        StmtKind::TypeSwitch(it) => it.cases.iter().flat_map(|case| list(&case.body)).collect(),
        StmtKind::Select(cases) => cases.iter().flat_map(|case| list(&case.body)).collect(),
        StmtKind::For(it) => optional(&it.condition).chain(list(&it.body.stmts)).collect(),
        StmtKind::Range(it) => {
            [Node::Expr(&it.subject)].into_iter().chain(list(&it.body.stmts)).collect()
        }
        _ => Vec::new(),
    }
}

fn operands(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Composite { elements, .. } => {
            elements.iter().map(|element| &element.value).collect()
        }
        ExprKind::Paren(base)
        | ExprKind::Star(base)
        | ExprKind::Unary { operand: base, .. }
        | ExprKind::Selector { base, .. }
        | ExprKind::Slice { base, .. }
        | ExprKind::TypeAssert { base, .. } => vec![base],
        ExprKind::Index { base, indices: rest }
        | ExprKind::Call { callee: base, args: rest, .. } => {
            [&**base].into_iter().chain(rest).collect()
        }
        ExprKind::Binary { left, right, .. } => vec![left, right],
        _ => Vec::new(),
    }
}

/// How often `word` stands in `text`, and not as part of a longer name.
pub fn count_word(text: &str, word: &str) -> usize {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let stands_alone = |&(at, _): &(usize, &str)| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    };
    text.match_indices(word).filter(stands_alone).count()
}
