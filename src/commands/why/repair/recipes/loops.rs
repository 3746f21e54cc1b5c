//! Steps that change the timed loop, or add one.

use frontend::load::GoVersion;
use frontend::syntax::ast::{BinaryOp, Expr, ExprKind, Literal, Stmt, StmtKind};
use ir::{Function, Op, Span};
use why::{Benchmark, Style};

use super::{Draft, fresh};
use crate::commands::why::edit::indent;
use crate::commands::why::syntax::{Path, count_word};

const HAS_LOOP: GoVersion = GoVersion(24);

impl<'a> Draft<'a> {
    /// `b.Loop` may run once in a benchmark, and leaves `b.N` meaningless until it has.
    pub(super) fn use_loop(&mut self, benchmark: &Benchmark) -> Option<()> {
        let [timed] = &benchmark.loops[..] else { return None };
        if timed.style == Style::Loop {
            return Some(());
        }
        let func = &self.program.funcs[timed.func];
        let (file, _) = self.file_at(func.span.lo).filter(|&&(_, version)| version >= HAS_LOOP)?;
        let path = Path::to(file, func.position(func.arg(timed.test, 0)).span)?;
        let is_loop = |stmt: &&Stmt| matches!(stmt.kind, StmtKind::For(_) | StmtKind::Range(_));
        let [stmt] =
            path.statements().map(|(stmt, _)| stmt).filter(is_loop).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let (counter, bound, body) = counting(stmt)?;
        let ExprKind::Selector { base, member } = &bound.kind else { return None };
        let caller = &self.program.funcs[benchmark.func];
        let counts = |func: &Function| count_word(self.text(func.span), self.text(bound.span));
        let runs_once =
            timed.func == benchmark.func || calls_once(caller, timed.func) && counts(caller) == 0;
        if member.name != "N" || counts(func) != 1 || !runs_once {
            return None;
        }
        let b = self.text(base.span);
        let head = match counter
            .map(|it| self.text(it.span))
            .filter(|&it| it != "_" && count_word(self.text(body), it) > 0)
        {
            Some(i) => format!("for {i} := 0; {b}.Loop(); {i}++ "),
            None => format!("for {b}.Loop() "),
        };
        self.replace(Span::new(stmt.span.lo, body.lo), head);
        Some(())
    }

    /// Puts a loop around all that follows the last call that sets `b` up.
    pub(super) fn add_loop(&mut self, benchmark: &Benchmark, may_use_loop: bool) -> Option<()> {
        let func = &self.program.funcs[benchmark.func];
        let (file, version) = self.file_at(func.span.lo)?;
        let b = self.text(func.variable(*func.params(Function::ENTRY).last()?)?);
        let body = Path::to(file, func.span)?.body()?;
        let calls_b = |stmt: &Stmt, methods: &[&str]| {
            methods.iter().any(|it| self.text(stmt.span).starts_with(&format!("{b}.{it}(")))
        };
        let ends_work = |stmt: &Stmt| calls_b(stmt, &["StopTimer", "ReportMetric"]);
        let sets_up = |stmt: &Stmt| {
            calls_b(stmt, &["ResetTimer", "StartTimer", "SetBytes", "ReportAllocs"])
                || matches!(stmt.kind, StmtKind::Defer(_))
        };
        let rest = &body[body.iter().rposition(sets_up).map_or(0, |last| last + 1)..];
        let work = &rest[..rest.iter().position(ends_work).unwrap_or(rest.len())];
        let span = work.first()?.span.to(work.last()?.span);

        let text = self.text(span);
        let head = if may_use_loop && *version >= HAS_LOOP {
            format!("for {b}.Loop()")
        } else {
            let i = fresh("i", |name| count_word(text, name) > 0);
            format!("for {i} := 0; {i} < {b}.N; {i}++")
        };
        // Indenting would change a raw string.
        if text.split('`').skip(1).step_by(2).any(|raw| raw.contains('\n')) {
            return None;
        }
        let margin = indent(&file.source, span.lo);
        let shift = |line: &str| if line.is_empty() { "\n".into() } else { format!("\t{line}\n") };
        let lines: String = format!("{margin}{text}").lines().map(shift).collect();
        self.replace(span, format!("{head} {{\n{lines}{margin}}}"));
        Some(())
    }
}

/// The counter, the bound and the body of `for i := 0; i < n; i++` or `for i := range n`.
fn counting(stmt: &Stmt) -> Option<(Option<&Expr>, &Expr, Span)> {
    match &stmt.kind {
        StmtKind::Range(it) if it.defines || it.targets.is_empty() => {
            Some((it.targets.first(), &it.subject, it.body.span))
        }
        StmtKind::For(it) => {
            let StmtKind::Define { targets, values, .. } = &it.init.as_ref()?.kind else {
                return None;
            };
            let ExprKind::Binary { op: BinaryOp::Lt, right, .. } = &it.condition.as_ref()?.kind
            else {
                return None;
            };
            let starts_at_zero =
                matches!(values[..], [Expr { kind: ExprKind::Literal(Literal::Int(0)), .. }]);
            let steps_by_one =
                matches!(it.post.as_ref()?.kind, StmtKind::IncDec { op: BinaryOp::Add, .. });
            (starts_at_zero && steps_by_one).then_some((targets.first(), right, it.body.span))
        }
        _ => None,
    }
}

fn calls_once(caller: &Function, callee: ir::FuncId) -> bool {
    let cfg = ir::Cfg::new(caller);
    let loops = ir::Loops::new(&cfg, &ir::Dominators::new(caller, &cfg));
    let calls = cfg.insts(caller).into_iter().filter(|&inst| caller.op(inst) == Op::Call(callee));
    let depths: Vec<_> =
        calls.map(|call| caller.block_of(call).map(|block| loops.depth(block))).collect();
    depths == [Some(0)]
}
