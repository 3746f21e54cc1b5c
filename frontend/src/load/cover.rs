//! Statement coverage, by rewriting the source: each run of statements that control cannot leave
//! or enter midway gets a counter. The runs are the ones that Go's tools expect in a profile.
//! No line is added before the end of the file, so tracebacks stay true.

use std::collections::BTreeSet;
use std::fmt::Write;

use ir::{SourceFile, SourceMap, Span};

use super::read::Text;
use super::target::Place;
use super::test_main::quote;
use super::{Origin, builtin};
use crate::syntax::ast::{Block, Decl, DeclKind, Expr, ExprKind, If, Stmt, StmtKind};
use crate::syntax::{self, Bodies};

/// The package that counters are registered with.
pub const REGISTRY: &str = "internal/phicover";

/// What `-cover` asks for.
#[derive(Clone, Debug, Hash)]
pub struct Cover {
    pub mode: CoverMode,
    /// The import paths of the packages to measure.
    pub packages: BTreeSet<String>,
    /// What the summary says after "of statements".
    pub scope: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CoverMode {
    Set,
    Count,
    Atomic,
}

impl CoverMode {
    pub fn name(self) -> &'static str {
        ["set", "count", "atomic"][self as usize]
    }
}

impl Cover {
    pub(super) fn add_counters(&self, place: &Place, files: &mut [Text]) {
        let is_measured = |file: &&mut Text| {
            !file.name.ends_with("_test.go") && !file.name.starts_with(builtin::PREFIX)
        };
        let files = files.iter_mut().filter(|_| self.packages.contains(&place.path));
        for (number, file) in files.filter(is_measured).enumerate() {
            let name = match file.path.rsplit_once('/') {
                Some((_, name)) if place.release.is_some() || place.origin != Origin::User => {
                    format!("{}/{name}", place.home)
                }
                _ => file.path.clone(),
            };
            if let Some(text) = instrument(&file.text, &name, number, self.mode) {
                file.text = text;
            }
        }
    }
}

/// The text with counters, unless it has errors. `name` is the file's in the profile, and `number`
/// tells it from the other files of its package.
fn instrument(text: &str, name: &str, number: usize, mode: CoverMode) -> Option<String> {
    let mut sources = SourceMap::default();
    let source = sources.add(name.to_owned(), text.to_owned())?;
    let file = syntax::parse(&source, Bodies::Parse).ok()?;
    let counters = format!("_cover_{number}");
    let import = (file.package.span.hi, format!("; import _cover_ {}", quote(REGISTRY)));
    let mut rewriter =
        Rewriter { source: &source, counters, mode, insertions: vec![import], runs: Vec::new() };
    file.decls.iter().for_each(|decl| rewriter.declaration(decl));

    let Rewriter { counters, mut insertions, runs, .. } = rewriter;
    insertions.sort_by_key(|&(offset, _)| offset);
    let (mut result, mut copied) = (String::new(), source.base);
    for (offset, insertion) in insertions {
        result += source.slice(Span::new(copied, offset));
        result += &insertion;
        copied = offset;
    }
    result += &text[(copied - source.base) as usize..];
    let mut table = String::new();
    for (span, statements) in &runs {
        let (start, end) = (sources.locate(span.lo)?, sources.locate(span.hi)?);
        let _ = write!(
            table,
            "{{{}, {}, {}, {}, {statements}}}, ",
            start.line, start.column, end.line, end.column
        );
    }
    let (count, name) = (runs.len(), quote(name));
    Some(format!(
        "{result}\nvar {counters} [{count}]_cover_.Counter\n\
         var _ = _cover_.Add({name}, {counters}[:], []_cover_.Run{{{table}}})\n"
    ))
}

struct Rewriter<'a> {
    source: &'a SourceFile,
    counters: String,
    mode: CoverMode,
    insertions: Vec<(u32, String)>,
    /// What each counter stands for, and how many statements that is.
    runs: Vec<(Span, usize)>,
}

impl Rewriter<'_> {
    fn declaration(&mut self, decl: &Decl) {
        match &decl.kind {
            DeclKind::Func(func) if !func.name.name.is_blank() => {
                func.body.iter().for_each(|body| self.block(body.get()));
            }
            _ => self.literals(values_of(decl)),
        }
    }

    fn literals<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        function_literals(exprs).into_iter().for_each(|body| self.block(body));
    }

    fn block(&mut self, block: &Block) {
        self.list(&block.stmts, block.span, block.span.lo + 1, true);
    }

    /// The statements after `case ...:`, which follow `header_end`.
    fn clause(&mut self, header_end: u32, stmts: &[Stmt]) {
        let start = self.end_of_next(":", header_end);
        self.list(stmts, Span::new(start, start), start, false);
    }

    /// The first run starts with `span`, and its counter goes at `inside`. If `is_braced`, a run
    /// that is the whole list also ends with `span`.
    fn list(&mut self, stmts: &[Stmt], span: Span, inside: u32, is_braced: bool) {
        if stmts.is_empty() {
            return self.count(Span::new(inside, span.hi), inside, 0);
        }
        let (mut start, mut counter_at, mut length) = (span.lo, inside, 0);
        for (index, mut stmt) in stmts.iter().enumerate() {
            if length == 0 && index > 0 {
                (start, counter_at) = (stmt.span.lo, stmt.span.lo);
            }
            // A `goto` enters after the label. That of a loop or a switch must stay with it.
            while let StmtKind::Labeled { stmt: inner, .. } = &stmt.kind
                && !takes_break(inner)
            {
                if start != stmt.span.lo {
                    self.count(Span::new(start, stmt.span.lo), counter_at, length + 1);
                }
                (stmt, start, counter_at, length) = (inner, inner.span.lo, inner.span.lo, 0);
            }
            length += 1;
            let (end, is_last) = (self.end_of_run(stmt), index + 1 == stmts.len());
            if end.is_some() || is_last {
                let is_whole = is_braced && start == span.lo;
                let end = end.unwrap_or(if is_whole { span.hi } else { stmt.span.hi });
                if start != end {
                    self.count(Span::new(start, end), counter_at, length);
                }
                length = 0;
            }
            self.statement(stmt);
        }
    }

    /// Where the run ends, if it cannot go on past this statement.
    fn end_of_run(&self, stmt: &Stmt) -> Option<u32> {
        let header = own_expressions(stmt);
        if let Some(first) = function_literals(header.iter().copied()).first() {
            return Some(first.span.lo);
        }
        let header_end = header.iter().map(|expr| expr.span.hi).max().unwrap_or(stmt.span.lo);
        match &stmt.kind {
            StmtKind::Labeled { stmt, .. } => self.end_of_run(stmt),
            StmtKind::Block(block) => Some(block.span.lo),
            StmtKind::If(it) => Some(it.then.span.lo),
            StmtKind::For(it) => Some(it.body.span.lo),
            StmtKind::Range(it) => Some(it.body.span.lo),
            _ if takes_break(stmt) => Some(self.end_of_next("{", header_end) - 1),
            StmtKind::Break(_)
            | StmtKind::Continue(_)
            | StmtKind::Goto(_)
            | StmtKind::Fallthrough => Some(stmt.span.hi),
            StmtKind::Expr(Expr { kind: ExprKind::Call { callee, .. }, .. }) => {
                callee.as_ident().filter(|ident| ident.name == "panic").map(|_| stmt.span.hi)
            }
            _ => None,
        }
    }

    /// Counts what lies inside a statement.
    fn statement(&mut self, stmt: &Stmt) {
        self.literals(own_expressions(stmt));
        let mut cases = |cases: &[crate::syntax::ast::Case]| {
            for case in cases {
                self.literals(&case.values);
                self.clause(case.values.last().map_or(case.span.lo, |it| it.span.hi), &case.body);
            }
        };
        match &stmt.kind {
            StmtKind::Switch(it) => cases(&it.cases),
            StmtKind::TypeSwitch(it) => cases(&it.cases),
            StmtKind::Labeled { stmt, .. } => self.statement(stmt),
            StmtKind::Block(block) => self.block(block),
            StmtKind::If(it) => self.branches(it),
            StmtKind::For(it) => self.block(&it.body),
            StmtKind::Range(it) => self.block(&it.body),
            StmtKind::Select(cases) => {
                for case in cases {
                    self.literals(case.communication.iter().flat_map(own_expressions));
                    let header_end = case.communication.as_ref().map(|it| it.span.hi);
                    self.clause(header_end.unwrap_or(case.span.lo), &case.body);
                }
            }
            _ => {}
        }
    }

    /// The counter of an `else if` needs a block of its own to stand in.
    fn branches(&mut self, stmt: &If) {
        self.block(&stmt.then);
        let Some(otherwise) = &stmt.otherwise else { return };
        let start = self.end_of_next("else", stmt.then.span.hi);
        let span = Span::new(start, otherwise.span.hi);
        self.insertions.push((start, "{".into()));
        match &otherwise.kind {
            StmtKind::Block(block) => self.list(&block.stmts, span, start, true),
            _ => self.list(std::slice::from_ref(otherwise), span, start, true),
        }
        self.insertions.push((span.hi, "}".into()));
    }

    fn count(&mut self, run: Span, at: u32, statements: usize) {
        let counter = format!("{}[{}]", self.counters, self.runs.len());
        let step = match self.mode {
            CoverMode::Set => " = 1",
            CoverMode::Count => "++",
            CoverMode::Atomic => ".Increment()",
        };
        self.insertions.push((at, format!("{counter}{step};")));
        self.runs.push((run, statements));
    }

    fn end_of_next(&self, token: &str, from: u32) -> u32 {
        let mut tokens = syntax::token_spans(self.source, from);
        tokens.find(|&span| self.source.slice(span) == token).expect("the parser saw it").hi
    }
}

fn takes_break(stmt: &Stmt) -> bool {
    use StmtKind::{For, Range, Select, Switch, TypeSwitch};
    matches!(stmt.kind, For(_) | Range(_) | Switch(_) | TypeSwitch(_) | Select(_))
}

/// The expressions of a statement that are in none of its blocks or clauses.
fn own_expressions(stmt: &Stmt) -> Vec<&Expr> {
    fn header<'s>(init: &'s Option<Stmt>, test: Option<&'s Expr>) -> Vec<&'s Expr> {
        init.iter().flat_map(own_expressions).chain(test).collect()
    }
    match &stmt.kind {
        StmtKind::Decl(decls) => decls.iter().flat_map(values_of).collect(),
        StmtKind::Expr(expr) | StmtKind::Go(expr) | StmtKind::Defer(expr) => vec![expr],
        StmtKind::IncDec { target, .. } => vec![target],
        StmtKind::Send { channel: target, value } | StmtKind::OpAssign { target, value, .. } => {
            vec![target, value]
        }
        StmtKind::Assign { targets, values } | StmtKind::Define { targets, values, .. } => {
            targets.iter().chain(values).collect()
        }
        StmtKind::Return(values) => values.iter().collect(),
        StmtKind::If(it) => header(&it.init, Some(&it.condition)),
        StmtKind::Switch(it) => header(&it.init, it.tag.as_ref()),
        StmtKind::TypeSwitch(it) => header(&it.init, Some(&it.subject)),
        StmtKind::For(it) => {
            [header(&it.init, it.condition.as_ref()), header(&it.post, None)].concat()
        }
        StmtKind::Range(it) => vec![&it.subject],
        _ => Vec::new(),
    }
}

fn values_of(decl: &Decl) -> &[Expr] {
    match &decl.kind {
        DeclKind::Var(var) => var.values.as_ref().map_or(&[], |values| values.get()),
        _ => &[],
    }
}

/// The bodies of the outermost function literals, in order.
fn function_literals<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<&'e Block> {
    let (mut pending, mut bodies) = (Vec::from_iter(exprs), Vec::new());
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::FuncLit(literal) => bodies.push(&literal.body),
            ExprKind::Composite { elements, .. } => {
                pending.extend(elements.iter().flat_map(|it| &it.key))
            }
            _ => {}
        }
        pending.extend(expr.operands());
    }
    bodies.sort_by_key(|body| body.span.lo);
    bodies
}
