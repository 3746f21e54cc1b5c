//! Steps that use the results of a statement.

use frontend::syntax::ast::{Expr, ExprKind, Stmt, StmtKind};
use ir::{Span, Ty};

use super::{Draft, Site, fresh};
use crate::commands::why::edit::{Edit, indent};
use crate::commands::why::syntax::count_word;

/// How a result is used: the text before it, and the text after.
type Keeper = (String, &'static str);

impl<'a> Draft<'a> {
    pub(super) fn keep_results(
        &mut self,
        site: Site<'a>,
        stmt: &Stmt,
        on_heap: bool,
    ) -> Option<()> {
        let keeper = if on_heap {
            self.sink(site)?
        } else {
            (self.import(site.file, "runtime") + ".KeepAlive(", ")")
        };
        let is_blank = |target: &Expr| self.text(target.span) == "_";
        let mut temporaries =
            Temporaries { scope: self.text(site.path()?.decl.span), made: Vec::new() };
        let mut after: Vec<String> = Vec::new();
        let keep = |name: &str| format!("{}{name}{}", keeper.0, keeper.1);
        match &stmt.kind {
            StmtKind::Expr(call) if self.results(site) > 1 => {
                let names: Vec<String> =
                    (0..self.results(site)).map(|_| temporaries.next()).collect();
                self.edits.push(Edit::insert(call.span.lo, format!("{} := ", names.join(", "))));
                after.extend(names.iter().map(|name| keep(name)));
            }
            // A call that gives nothing leaves its work in what it was given.
            StmtKind::Expr(Expr { kind: ExprKind::Call { callee, args, .. }, .. })
                if self.results(site) == 0 =>
            {
                let receiver = if let ExprKind::Selector { base, .. } = &callee.kind {
                    Some(&**base)
                } else {
                    None
                };
                let given = args
                    .iter()
                    .filter_map(buffer)
                    .next()
                    .or(receiver.and_then(buffer))
                    .or(args.first())?;
                let is_view =
                    args.iter().any(|arg| arg.span != given.span && arg.span.contains(given.span));
                after.push(keep(&format!(
                    "{}{}",
                    if is_view { "&" } else { "" },
                    self.text(given.span)
                )));
            }
            StmtKind::Expr(value) => {
                self.enclose(Span::new(stmt.span.lo, value.span.lo), stmt, &keeper)
            }
            StmtKind::Assign { targets, values } if targets.len() == 1 && is_blank(&targets[0]) => {
                self.enclose(Span::new(stmt.span.lo, values[0].span.lo), stmt, &keeper);
            }
            StmtKind::Assign { targets, values } if targets.iter().any(is_blank) => {
                let names: Vec<String> = targets.iter().map(|_| temporaries.next()).collect();
                let assigned = targets.iter().zip(&names).filter(|(target, _)| !is_blank(target));
                after.extend(
                    assigned.map(|(target, name)| format!("{} = {name}", self.text(target.span))),
                );
                after.extend(names.iter().map(|name| keep(name)));
                self.replace(
                    Span::new(stmt.span.lo, values[0].span.lo),
                    format!("{} := ", names.join(", ")),
                );
            }
            StmtKind::Define { targets, .. } if targets.iter().any(is_blank) => {
                for blank in targets.iter().filter(|target| is_blank(target)).collect::<Vec<_>>() {
                    let name = temporaries.next();
                    after.push(keep(&name));
                    self.replace(blank.span, name);
                }
            }
            StmtKind::Assign { targets, .. } | StmtKind::Define { targets, .. } => {
                after.extend(targets.iter().map(|target| keep(self.text(target.span))));
            }
            StmtKind::OpAssign { target, .. } => after.push(keep(self.text(target.span))),
            _ => return None,
        }
        let source = &site.file.source;
        let line = source.line_span(source.line_of(stmt.span.hi));
        let rest = source.slice(Span::new(stmt.span.hi, line.hi.max(stmt.span.hi))).trim();
        let margin = format!("\n{}", indent(source, stmt.span.lo));
        let (at, separator) = if rest.is_empty() || rest.starts_with("//") {
            (line.hi, &*margin)
        } else {
            (stmt.span.hi, "; ")
        };
        self.edits.extend(after.iter().map(|text| Edit::insert(at, format!("{separator}{text}"))));
        Some(())
    }

    /// Makes the value that follows `head` the operand of a use.
    fn enclose(&mut self, head: Span, stmt: &Stmt, keeper: &Keeper) {
        // Earlier steps may have edits that start where the value does, and must come inside.
        self.edits.insert(0, Edit { span: head, text: keeper.0.clone() });
        self.edits.push(Edit::insert(stmt.span.hi, keeper.1.into()));
    }

    /// A package-level variable that takes the result at no extra cost.
    fn sink(&mut self, site: Site<'a>) -> Option<Keeper> {
        let ty = match &site.expression()?.kind {
            ExprKind::Call { callee, args, .. } if self.text(callee.span) == "make" => {
                self.text(args[0].span)
            }
            _ if let Some([result]) = self.callee(site).map(|it| &it.signature.results[..]) => {
                self.text(result.ty.span)
            }
            _ if site.func.ty(site.value) != Ty::Ptr => return None,
            _ if site.version.0 >= 18 => "any",
            _ => "interface{}",
        };
        let name = self.name("heap", "Sink", site.path()?.decl.span);
        self.declare(
            site,
            &format!("// {name} keeps what is stored in it on the heap.\nvar {name} {ty}"),
        )?;
        Some((format!("{name} = "), ""))
    }

    fn results(&self, site: Site<'a>) -> usize {
        why::results(self.program, site.func, site.value).unwrap_or(1)
    }
}

/// The variable in `v[:]` or `&v`.
fn buffer(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Slice { base, .. } | ExprKind::Unary { operand: base, .. } => Some(base),
        _ => None,
    }
}

/// Names for results, which the function does not use yet.
struct Temporaries<'a> {
    scope: &'a str,
    made: Vec<String>,
}

impl Temporaries<'_> {
    fn next(&mut self) -> String {
        let name = fresh("result", |name| {
            count_word(self.scope, name) > 0 || self.made.iter().any(|it| it == name)
        });
        self.made.push(name.clone());
        name
    }
}
