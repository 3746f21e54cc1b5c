//! The syntax tree of a Go file.
//!
//! Types are expressions, because `a[b]` and `(*T)(x)` cannot be told apart without names.
//! A tree that reaches the checker has no syntax errors: those stop a compilation first.

use std::sync::Arc;

use ir::{SourceFile, Span};

pub use super::deferred::{Deferred, Parsed};
pub use super::name::Name;
pub use super::operator::{BinaryOp, UnaryOp};

/// Numbers the expressions, identifiers and statements of one top-level [`Decl`] from 0, so that
/// facts about them fit in a `Vec`. Each top-level declaration starts again at 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Ident {
    pub id: NodeId,
    pub span: Span,
    pub name: Name,
}

#[derive(Debug)]
pub struct File {
    pub source: Arc<SourceFile>,
    pub package: Ident,
    pub imports: Vec<Import>,
    /// Groups are flattened: `var (a int; b int)` is two declarations.
    pub decls: Vec<Decl>,
    /// The file's `//go:linkname` lines, which may stand anywhere in it.
    pub linknames: Vec<Linkname>,
}

impl File {
    pub fn is_test(&self) -> bool {
        self.source.name.ends_with("_test.go")
    }
}

#[derive(Debug)]
pub struct Import {
    /// The local name, which may be `.` or `_`.
    pub alias: Option<Ident>,
    pub path: String,
    pub path_span: Span,
}

/// `//go:linkname local [import/path.name]`
#[derive(Debug)]
pub struct Linkname {
    pub span: Span,
    pub local: Name,
    pub target: Option<String>,
}

/// A comment such as `//go:noinline` or `//phiscope:runtime SYMBOL` above a declaration.
#[derive(Clone, Debug)]
pub struct Directive {
    pub span: Span,
    /// `go:noinline`, `go:embed`, `phiscope:runtime` and so on.
    pub name: Name,
    /// The rest of the line, trimmed.
    pub arguments: String,
}

/// A declaration at the top level or in a block.
#[derive(Debug)]
pub struct Decl {
    pub span: Span,
    pub kind: DeclKind,
    pub directives: Vec<Directive>,
    /// How many ids a top-level declaration uses outside its [`Deferred`] part, whose ids follow.
    pub header_nodes: u32,
}

impl Decl {
    /// The arguments of the directive called `name`, such as `go:noinline`.
    pub fn directive(&self, name: &str) -> Option<&str> {
        let found = self.directives.iter().find(|directive| directive.name == name);
        found.map(|directive| directive.arguments.as_str())
    }

    /// How many ids a top-level declaration uses in all. This parses its deferred part.
    pub fn node_count(&self) -> usize {
        let count = match &self.kind {
            DeclKind::Func(FuncDecl { body: Some(body), .. }) => body.parsed().node_count,
            DeclKind::Var(VarDecl { values: Some(values), .. }) => values.parsed().node_count,
            _ => self.header_nodes,
        };
        count as usize
    }
}

#[derive(Debug)]
pub enum DeclKind {
    Const(ConstDecl),
    Var(VarDecl),
    Type(TypeDecl),
    /// Only at the top level.
    Func(FuncDecl),
}

#[derive(Debug)]
pub struct ConstDecl {
    pub names: Vec<Ident>,
    pub ty: Option<Expr>,
    pub values: Vec<Expr>,
    pub iota: u32,
    /// `ty` and `values` repeat an earlier line of the group: they have its spans and fresh ids.
    pub inherited: bool,
}

#[derive(Debug)]
pub struct VarDecl {
    pub names: Vec<Ident>,
    pub ty: Option<Expr>,
    pub values: Option<Deferred<Vec<Expr>>>,
}

#[derive(Debug)]
pub struct TypeDecl {
    pub name: Ident,
    pub type_params: Vec<Field>,
    pub is_alias: bool,
    pub ty: Expr,
}

#[derive(Debug)]
pub struct FuncDecl {
    /// Has at most one name. Its type may be `T`, `*T`, `T[A, B]` or anything invalid.
    pub receiver: Option<Box<Field>>,
    pub name: Ident,
    pub type_params: Vec<Field>,
    pub signature: Signature,
    pub body: Option<Deferred<Block>>,
}

/// `a, b T` in a list of parameters, results, type parameters or struct fields. It has no names
/// when it is an unnamed parameter or an embedded field.
#[derive(Debug)]
pub struct Field {
    pub span: Span,
    pub names: Vec<Ident>,
    /// For `a ...T`, this is [`ExprKind::Ellipsis`]. The parser allows that only where Go does.
    pub ty: Expr,
    pub tag: Option<Box<[u8]>>,
}

#[derive(Debug)]
pub struct Signature {
    pub span: Span,
    pub params: Vec<Field>,
    pub results: Vec<Field>,
}

#[derive(Debug)]
pub enum InterfaceElement {
    Method {
        name: Ident,
        signature: Signature,
    },
    /// A type, or a union written with [`BinaryOp::Or`] and [`UnaryOp::Tilde`].
    Embedded(Expr),
}

#[derive(Debug)]
pub struct Expr {
    pub id: NodeId,
    pub span: Span,
    pub kind: ExprKind,
}

impl Expr {
    /// The operands, from left to right. The keys of a literal are not among them.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        let (mut few, mut list, mut elements): ([Option<&Expr>; 4], &[Expr], &[Element]) =
            Default::default();
        match &self.kind {
            ExprKind::Paren(base)
            | ExprKind::Star(base)
            | ExprKind::Unary { operand: base, .. }
            | ExprKind::TypeAssert { base, .. }
            | ExprKind::Selector { base, .. } => few[0] = Some(base),
            ExprKind::Binary { left, right, .. } => few = [Some(left), Some(right), None, None],
            ExprKind::Index { base, indices: rest }
            | ExprKind::Call { callee: base, args: rest, .. } => {
                (few[0], list) = (Some(&**base), rest)
            }
            ExprKind::Slice { base, low, high, max } => {
                few = [Some(base), low.as_deref(), high.as_deref(), max.as_deref()];
            }
            ExprKind::Composite { elements: all, .. } => elements = all,
            _ => {}
        }
        few.into_iter().flatten().chain(list).chain(elements.iter().map(|element| &element.value))
    }

    pub fn without_parens(&self) -> &Expr {
        let mut expr = self;
        while let ExprKind::Paren(inner) = &expr.kind {
            expr = inner;
        }
        expr
    }

    /// This expression as an identifier with the same id, if it is a bare name.
    pub fn as_ident(&self) -> Option<Ident> {
        match self.kind {
            ExprKind::Name(name) => Some(Ident { id: self.id, span: self.span, name }),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum ExprKind {
    /// Stands where the parser reported an error.
    Bad,
    Name(Name),
    Literal(Literal),
    /// `T{a, k: v}`. The type is absent when an outer literal implies it.
    Composite {
        ty: Option<Box<Expr>>,
        elements: Vec<Element>,
    },
    FuncLit(Box<FuncLit>),
    Paren(Box<Expr>),
    Selector {
        base: Box<Expr>,
        member: Ident,
    },
    /// `a[i]`, or the instance `f[A, B]`. There is at least one index.
    Index {
        base: Box<Expr>,
        indices: Vec<Expr>,
    },
    /// `a[low:high]`, or `a[low:high:max]`, in which `high` is present too.
    Slice {
        base: Box<Expr>,
        low: Option<Box<Expr>>,
        high: Option<Box<Expr>>,
        max: Option<Box<Expr>>,
    },
    /// `x.(T)`
    TypeAssert {
        base: Box<Expr>,
        ty: Box<Expr>,
    },
    /// A call or a conversion. `spread` is a final `...`.
    Call {
        callee: Box<Expr>,
        args: Vec<Expr>,
        spread: bool,
    },
    /// `*x`: an indirection or a pointer type.
    Star(Box<Expr>),
    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    Binary {
        op: BinaryOp,
        op_span: Span,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// `[len]T`, or `[...]T` without a length.
    ArrayType {
        len: Option<Box<Expr>>,
        element: Box<Expr>,
    },
    SliceType(Box<Expr>),
    /// `...T`, the type of a final parameter.
    Ellipsis(Box<Expr>),
    StructType(Vec<Field>),
    InterfaceType(Vec<InterfaceElement>),
    FuncType(Box<Signature>),
    MapType {
        key: Box<Expr>,
        value: Box<Expr>,
    },
    ChanType {
        direction: ChanDirection,
        element: Box<Expr>,
    },
}

/// A well-formed literal. Numbers keep their text, less any `_`, with prefixes such as `0x`.
#[derive(Debug)]
pub enum Literal {
    /// An integer that fits in 64 bits, as nearly all do.
    Int(u64),
    BigInt(Box<str>),
    Float(Box<str>),
    /// The text before the `i`. `012i` is decimal, so leading zeros of plain digits are dropped.
    Imaginary(Box<str>),
    Rune(u32),
    /// The bytes that the literal stands for.
    String(Box<[u8]>),
}

#[derive(Debug)]
pub struct Element {
    pub key: Option<Expr>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct FuncLit {
    pub signature: Signature,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChanDirection {
    Both,
    Send,
    Receive,
}

#[derive(Debug)]
pub struct Block {
    /// From `{` to `}`.
    pub span: Span,
    pub stmts: Vec<Stmt>,
}

impl Block {
    pub fn closing_brace(&self) -> Span {
        Span::new(self.span.hi - 1, self.span.hi)
    }
}

#[derive(Debug)]
pub struct Stmt {
    pub id: NodeId,
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Debug)]
pub enum StmtKind {
    Empty,
    Decl(Vec<Decl>),
    Labeled {
        label: Ident,
        stmt: Box<Stmt>,
    },
    Expr(Expr),
    Send {
        channel: Box<Expr>,
        value: Box<Expr>,
    },
    /// `x++` with [`BinaryOp::Add`], or `x--` with [`BinaryOp::Sub`].
    IncDec {
        op: BinaryOp,
        target: Expr,
    },
    /// `a, b = x, y`
    Assign {
        targets: Vec<Expr>,
        values: Vec<Expr>,
    },
    /// `a += x`
    OpAssign {
        op: BinaryOp,
        op_span: Span,
        target: Box<Expr>,
        value: Box<Expr>,
    },
    /// `a, b := x, y`. The checker reports targets that are not names.
    Define {
        targets: Vec<Expr>,
        op_span: Span,
        values: Vec<Expr>,
    },
    /// The checker reports an operand that is not a call, as it does for `Defer`.
    Go(Expr),
    Defer(Expr),
    Return(Vec<Expr>),
    Break(Option<Ident>),
    Continue(Option<Ident>),
    Goto(Ident),
    Fallthrough,
    Block(Block),
    If(Box<If>),
    Switch(Box<Switch>),
    TypeSwitch(Box<TypeSwitch>),
    Select(Vec<SelectCase>),
    For(Box<For>),
    Range(Box<Range>),
}

#[derive(Debug)]
pub struct If {
    pub init: Option<Stmt>,
    pub condition: Expr,
    pub then: Block,
    /// A [`StmtKind::If`] or a [`StmtKind::Block`].
    pub otherwise: Option<Stmt>,
}

#[derive(Debug)]
pub struct Switch {
    pub init: Option<Stmt>,
    pub tag: Option<Expr>,
    pub cases: Vec<Case>,
}

/// `switch init; binding := subject.(type) { ... }`
#[derive(Debug)]
pub struct TypeSwitch {
    pub init: Option<Stmt>,
    pub binding: Option<Ident>,
    pub subject: Expr,
    pub cases: Vec<Case>,
}

#[derive(Debug)]
pub struct Case {
    /// Names the variable that a type switch declares in this case.
    pub id: NodeId,
    pub span: Span,
    /// Empty for `default`.
    pub values: Vec<Expr>,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub struct SelectCase {
    pub span: Span,
    /// Absent for `default`. The checker reports one that neither sends nor receives.
    pub communication: Option<Stmt>,
    pub body: Vec<Stmt>,
}

#[derive(Debug)]
pub struct For {
    pub init: Option<Stmt>,
    pub condition: Option<Expr>,
    pub post: Option<Stmt>,
    pub body: Block,
}

/// `for targets := range subject { ... }`
#[derive(Debug)]
pub struct Range {
    /// The checker reports more than the subject permits.
    pub targets: Vec<Expr>,
    pub defines: bool,
    pub subject: Expr,
    pub body: Block,
}
