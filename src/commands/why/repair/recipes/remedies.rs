//! The repairs of faults that show in the code.

use frontend::syntax::ast::{ExprKind, StmtKind};
use ir::{Function, Span};
use why::{Benchmark, Fault, Remedy};

use super::{Draft, fresh};
use crate::commands::why::edit::{Edit, indent};
use crate::commands::why::syntax::{Path, count_word};

impl Draft<'_> {
    pub(super) fn remedy(
        &mut self,
        benchmark: &Benchmark,
        fault: &Fault,
        may_use_loop: bool,
    ) -> Option<()> {
        let (file, _) = self.file_at(fault.span.lo)?;
        let path = Path::to(file, fault.span)?;
        let func = &self.program.funcs[benchmark.func];
        let b = func
            .params(Function::ENTRY)
            .last()
            .and_then(|&it| func.variable(it))
            .map(|it| self.text(it));
        match fault.remedy.as_ref()? {
            Remedy::AddLoop => self.add_loop(benchmark, may_use_loop),
            Remedy::UseOwnCount => {
                let head = path
                    .innermost_loop()
                    .map(|(stmt, body)| Span::new(stmt.span.lo, body.span.lo))?;
                let end = head.lo + self.text(head).find(".N")? as u32;
                self.replace(
                    Path::to(file, Span::new(end - 1, end))?.expression()?.span,
                    b?.into(),
                );
                Some(())
            }
            Remedy::CallBefore(condition, method) => {
                self.before_loop(*condition, &format!("{}.{method}()", b?))
            }
            Remedy::Remove => {
                let (stmt, _) =
                    path.statements().next().filter(|it| matches!(it.0.kind, StmtKind::Expr(_)))?;
                let line = file.source.line_of(stmt.span.lo);
                let span =
                    Span::new(file.source.line_span(line - 1).hi, file.source.line_span(line).hi);
                let is_alone = self.text(span).split("//").next()?.trim() == self.text(stmt.span);
                // What came before it in the loop was set-up, and would now be timed.
                let is_first = path.innermost_loop()?.1.stmts.first()?.span == stmt.span;
                (is_first && is_alone).then(|| self.replace(span, String::new()))
            }
            Remedy::Shadow(condition, names) => {
                self.start_loop(*condition, &format!("{0} := {0}", names.join(", ")))
            }
            Remedy::Rewind(condition, reader) => {
                let io = self.import(file, "io");
                self.start_loop(*condition, &format!("{reader}.Seek(0, {io}.SeekStart)"))
            }
            Remedy::SortCopy(condition) => {
                let ExprKind::Call { args, .. } = &path.expression()?.kind else { return None };
                let data = self.text(args.first()?.as_ident()?.span);
                let copy = fresh("work", |name| count_word(self.text(path.decl.span), name) > 0);
                self.before_loop(
                    *condition,
                    &format!("{copy} := append({data}[:0:0], {data}...)"),
                )?;
                self.start_loop(*condition, &format!("copy({copy}, {data})"))?;
                self.replace(args[0].span, copy);
                Some(())
            }
        }
    }

    fn before_loop(&mut self, condition: Span, statement: &str) -> Option<()> {
        let (file, _) = self.file_at(condition.lo)?;
        let start = Path::to(file, condition)?.innermost_loop()?.0.span.lo;
        self.require(Edit::insert(start, format!("{statement}\n{}", indent(&file.source, start))));
        Some(())
    }

    fn start_loop(&mut self, condition: Span, statement: &str) -> Option<()> {
        let (file, _) = self.file_at(condition.lo)?;
        let start = Path::to(file, condition)?.innermost_loop()?.1.stmts.first()?.span.lo;
        self.require(Edit::insert(start, format!("{statement}\n{}", indent(&file.source, start))));
        Some(())
    }
}
