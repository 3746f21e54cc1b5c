//! Finds the syntax around a span, so that an edit knows what to change.

use frontend::syntax::ast::{
    Block, Decl, DeclKind, Expr, ExprKind, File, Name, Range, Signature, Stmt, StmtKind,
};
use frontend::syntax::{Bodies, parse};
use ir::{Program, Span};

/// The syntax of a package's files, and of those of any other that holds its benchmarks' loops.
pub struct Files(Vec<File>);

impl Files {
    /// The files that lie beside those that hold the `offsets`.
    pub fn beside(program: &Program, offsets: impl IntoIterator<Item = u32>) -> Files {
        let folder = |name| std::path::Path::new(name).parent();
        let homes: std::collections::BTreeSet<_> = offsets
            .into_iter()
            .filter_map(|it| Some(folder(&program.sources.file(it)?.name)))
            .collect();
        let own = program.sources.files().iter().filter(|file| homes.contains(&folder(&file.name)));
        Files(own.filter_map(|file| parse(file, Bodies::Defer).ok()).collect())
    }

    pub fn at(&self, offset: u32) -> Option<&File> {
        self.0.iter().find(|file| {
            (file.source.base..=file.source.base + file.source.text.len() as u32).contains(&offset)
        })
    }

    pub fn test_file_at(&self, offset: u32) -> Option<&File> {
        self.at(offset).filter(|file| file.source.name.ends_with("_test.go"))
    }

    pub fn declarations(&self) -> impl Iterator<Item = &Decl> {
        self.0.iter().flat_map(|file| &file.decls)
    }

    pub fn global(&self, name: Name) -> Option<Binding<'_>> {
        self.declarations().find_map(|decl| declared(decl, name)).map(|it| it.1)
    }
}

/// What a name stands for, with its first value if that is written for it alone.
pub enum Binding<'a> {
    Constant(Option<&'a Expr>),
    Variable(Option<&'a Expr>),
    /// The key of a `range`, or else its value.
    Ranged(&'a Range, bool),
}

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

    /// The nearest `for` statement, and its body.
    pub fn innermost_loop(&self) -> Option<(&'a Stmt, &'a Block)> {
        self.statements().find_map(|(stmt, _)| match &stmt.kind {
            StmtKind::For(it) => Some((stmt, &it.body)),
            StmtKind::Range(it) => Some((stmt, &it.body)),
            _ => None,
        })
    }

    /// The statements of the list that one on the path is in.
    pub fn siblings(&self, stmt: &Stmt) -> Option<&'a [Stmt]> {
        let lists = self.nodes.iter().flat_map(|node| match node {
            Node::Stmt(Stmt { kind, .. }, _) => match kind {
                StmtKind::Block(block) => vec![&block.stmts[..]],
                StmtKind::If(it) => vec![&it.then.stmts[..]],
                StmtKind::For(it) => vec![&it.body.stmts[..]],
                StmtKind::Range(it) => vec![&it.body.stmts[..]],
                StmtKind::Switch(it) => it.cases.iter().map(|case| &case.body[..]).collect(),
                _ => Vec::new(),
            },
            Node::Expr(_) => Vec::new(),
        });
        let outermost = Path { decl: self.decl, nodes: Vec::new() }.body();
        lists.chain(outermost).find(|list| list.iter().any(|it| it.span == stmt.span))
    }

    /// The local declaration of a name that is in scope at the end of the path.
    pub fn binding(&self, name: Name) -> Option<(Span, Binding<'a>)> {
        let here = self.nodes.last()?.span().lo;
        let parameter = |signature: &Signature| {
            let mut names =
                signature.params.iter().chain(&signature.results).flat_map(|it| &it.names);
            names.find(|it| it.name == name).map(|it| (it.span, Binding::Variable(None)))
        };
        let among = |nodes: Vec<Node<'a>>, scope: Span| {
            nodes
                .into_iter()
                .rev()
                .filter(|it| it.span().hi <= here && scope.contains(it.span()))
                .find_map(|node| match node {
                    Node::Stmt(stmt, _) => defined(stmt, name),
                    Node::Expr(_) => None,
                })
        };
        let within = |node: &Node<'a>| {
            // The clauses of a `switch` or an `if` are scopes of their own, but its head is theirs too.
            let inner = among(node.children(), node.scope_at(here));
            inner.or_else(|| match node {
                Node::Expr(Expr { kind: ExprKind::FuncLit(literal), .. }) => {
                    parameter(&literal.signature)
                }
                Node::Stmt(Stmt { kind: StmtKind::Range(range), .. }, _)
                    if range.defines && range.body.span.lo < here =>
                {
                    let index = position(&range.targets, name)?;
                    Some((range.targets[index].span, Binding::Ranged(range, index == 0)))
                }
                Node::Stmt(Stmt { kind: StmtKind::If(it), .. }, _) => {
                    defined(it.init.as_ref().filter(|it| it.span.hi <= here)?, name)
                }
                _ => None,
            })
        };
        let outermost = || match &self.decl.kind {
            DeclKind::Func(func) => among(within_declaration(self.decl), self.decl.span)
                .or_else(|| parameter(&func.signature)),
            _ => None,
        };
        self.nodes.iter().rev().find_map(within).or_else(outermost)
    }

    /// Whether the declaration that the path is in assigns to a name, or to a part of it.
    pub fn changes(&self, name: Name) -> bool {
        fn is_rooted(expr: &Expr, name: Name) -> bool {
            match &expr.kind {
                ExprKind::Selector { base, .. } | ExprKind::Index { base, .. } => {
                    is_rooted(base, name)
                }
                _ => expr.as_ident().is_some_and(|it| it.name == name),
            }
        }
        self.everything().into_iter().any(|node| match node {
            Node::Stmt(Stmt { kind: StmtKind::Assign { targets, .. }, .. }, _) => {
                targets.iter().any(|it| is_rooted(it, name))
            }
            Node::Stmt(Stmt { kind: StmtKind::OpAssign { target, .. }, .. }, _) => {
                is_rooted(target, name)
            }
            Node::Stmt(Stmt { kind: StmtKind::IncDec { target, .. }, .. }, _) => {
                is_rooted(target, name)
            }
            _ => false,
        })
    }

    /// Every node of the declaration that the path is in.
    pub fn everything(&self) -> Vec<Node<'a>> {
        let mut found = within_declaration(self.decl);
        let mut next = 0;
        while let Some(node) = found.get(next) {
            found.extend(node.children());
            next += 1;
        }
        found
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

fn position(targets: &[Expr], name: Name) -> Option<usize> {
    targets.iter().position(|it| it.as_ident().is_some_and(|it| it.name == name))
}

fn defined(stmt: &Stmt, name: Name) -> Option<(Span, Binding<'_>)> {
    match &stmt.kind {
        StmtKind::Define { targets, values, .. } => {
            let index = position(targets, name)?;
            let value = values.get(index).filter(|_| values.len() == targets.len());
            Some((targets[index].span, Binding::Variable(value)))
        }
        StmtKind::Decl(decls) => decls.iter().find_map(|decl| declared(decl, name)),
        _ => None,
    }
}

fn declared(decl: &Decl, name: Name) -> Option<(Span, Binding<'_>)> {
    match &decl.kind {
        DeclKind::Const(it) => {
            let index = it.names.iter().position(|it| it.name == name)?;
            Some((it.names[index].span, Binding::Constant(it.values.get(index))))
        }
        DeclKind::Var(it) => {
            let index = it.names.iter().position(|it| it.name == name)?;
            let values = it
                .values
                .as_ref()
                .map(|it| it.get())
                .filter(|values| values.len() == it.names.len());
            Some((it.names[index].span, Binding::Variable(values.map(|it| &it[index]))))
        }
        DeclKind::Type(_) | DeclKind::Func(_) => None,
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
    pub fn span(self) -> Span {
        match self {
            Node::Stmt(stmt, _) => stmt.span,
            Node::Expr(expr) => expr.span,
        }
    }

    /// The clause of this node that holds an offset, or else all of it.
    fn scope_at(self, offset: u32) -> Span {
        let clauses: Vec<Span> = match self {
            Node::Stmt(stmt, _) => match &stmt.kind {
                StmtKind::If(it) => [it.then.span]
                    .into_iter()
                    .chain(it.otherwise.as_ref().map(|it| it.span))
                    .collect(),
                StmtKind::Switch(it) => it.cases.iter().map(|case| case.span).collect(),
                StmtKind::TypeSwitch(it) => it.cases.iter().map(|case| case.span).collect(),
                StmtKind::Select(cases) => cases.iter().map(|case| case.span).collect(),
                _ => Vec::new(),
            },
            Node::Expr(_) => Vec::new(),
        };
        clauses.into_iter().rfind(|it| it.lo <= offset).unwrap_or(self.span())
    }

    pub fn children(self) -> Vec<Node<'a>> {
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
        StmtKind::Send { channel: target, value } | StmtKind::OpAssign { target, value, .. } => {
            vec![Node::Expr(target), Node::Expr(value)]
        }
        StmtKind::IncDec { target, .. } => vec![Node::Expr(target)],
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
        StmtKind::For(it) => {
            let head = clause(&it.init).chain(optional(&it.condition)).chain(clause(&it.post));
            head.chain(list(&it.body.stmts)).collect()
        }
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
        | ExprKind::TypeAssert { base, .. } => vec![base],
        ExprKind::Slice { base, low, high, max } => [base]
            .into_iter()
            .chain([low, high, max].into_iter().flatten())
            .map(|it| &**it)
            .collect(),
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
