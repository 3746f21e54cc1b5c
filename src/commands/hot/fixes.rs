//! Changes that rid a line of a check or an allocation. Each is guessed from the syntax, and is
//! offered only once Go has compiled it and the check or allocation is gone.

use anyhow::Result;
use frontend::syntax::ast::{BinaryOp, DeclKind, Expr, ExprKind, File, Literal, Stmt, StmtKind};
use ir::Span;

use super::notes::Notes;
use super::spots::{Kind, Package, Spot};
use crate::commands::why::Toolchain;
use crate::commands::why::edit::{self, Edit, Repair, indent};
use crate::commands::why::syntax::{Files, Node, Path};

/// Each round costs a run of Go's compiler.
const MAX_ROUNDS: usize = 12;
/// How many elements a slice gets on the stack.
const ROOM: u32 = 64;

#[derive(Clone, PartialEq)]
pub struct Fix {
    pub advice: String,
    pub edits: Repair,
}

pub fn find(go: &Toolchain, package: &Package<'_>, spots: &mut [Spot]) -> Result<()> {
    let Some(&first) = spots.iter().flat_map(|spot| &spot.points).next() else { return Ok(()) };
    let files = Files::beside(&package.program, [first]);
    let mut untried: Vec<(Span, Fix)> = Vec::new();
    let guesses: Vec<Vec<(Span, Fix)>> =
        spots.iter().map(|spot| guesses(package, &files, spot)).collect();
    for guess in guesses.iter().flatten() {
        untried.extend((!untried.contains(guess)).then(|| guess.clone()));
    }
    let mut is_alone = false;
    for _ in 0..MAX_ROUNDS {
        let is_wanted = |guess: &(Span, Fix)| {
            spots.iter().zip(&guesses).any(|(spot, own)| spot.fix.is_none() && own.contains(guess))
        };
        untried.retain(is_wanted);
        // One guess for each function, so that none takes the credit for another.
        let mut round: Vec<(Span, Fix)> = Vec::new();
        for guess in untried.iter().take(if is_alone { 1 } else { usize::MAX }) {
            round.extend(round.iter().all(|it| it.0 != guess.0).then(|| guess.clone()));
        }
        if round.is_empty() {
            break;
        }
        let after = compile(go, package, &round);
        if after.is_none() && round.len() > 1 {
            is_alone = true;
            continue;
        }
        untried.retain(|guess| !round.contains(guess));
        for (spot, own) in spots.iter_mut().zip(&guesses).filter(|it| it.0.fix.is_none()) {
            let tried = own.iter().find(|guess| round.contains(guess));
            let works = |guess: &&(Span, Fix)| {
                after.as_ref().is_some_and(|it| is_gone(package, it, spot, guess.0))
            };
            spot.fix = tried.filter(works).map(|guess| guess.1.clone());
        }
    }
    Ok(())
}

/// The trial has no new lines, so that Go's line numbers stay as they were.
fn compile(go: &Toolchain, package: &Package<'_>, round: &[(Span, Fix)]) -> Option<Notes> {
    let flatten = |edit: &Edit| Edit { span: edit.span, text: edit.text.replace('\n', ";") };
    let repairs: Vec<Repair> =
        round.iter().map(|it| it.1.edits.iter().map(flatten).collect()).collect();
    Notes::of(
        go,
        package.target,
        &edit::apply_tidily(&package.program.sources, repairs.iter(), None)?,
    )
    .ok()
}

fn is_gone(package: &Package<'_>, after: &Notes, spot: &Spot, function: Span) -> bool {
    let (before, line) = (&package.notes, &spot.line);
    let declared =
        (line.0.clone(), package.program.sources.locate(function.lo).map_or(0, |at| at.line));
    let is_inlined = |notes: &Notes| notes.inlining.get(&declared) == Some(&None);
    let checks = |notes: &Notes| notes.checks.get(line).map_or(0, Vec::len);
    let escapes = |notes: &Notes| notes.escapes.get(line).map_or(0, Vec::len);
    // What pushes a function over the inlining budget costs more than it saves.
    (is_inlined(after) || !is_inlined(before))
        && match spot.kind {
            Kind::Check => checks(after) < checks(before),
            _ if escapes(before) > 0 => escapes(after) < escapes(before),
            _ => escapes(after) == 0 && after.local_makes.contains_key(line),
        }
}

/// Each comes with the function that it is in.
fn guesses(package: &Package<'_>, files: &Files, spot: &Spot) -> Vec<(Span, Fix)> {
    let at = |point: u32| {
        let file = files.at(point)?;
        Some(Site { file, path: Path::to(file, Span::new(point, point + 1))? })
    };
    let mut found = Vec::new();
    for site in spot.points.iter().filter_map(|&point| at(point)) {
        let fixes = match spot.kind {
            Kind::Check => {
                vec![site.compare_unsigned(), site.test_before_loop(), site.check_last_first()]
            }
            _ if package.notes.escapes.contains_key(&spot.line) => Vec::new(),
            _ => vec![site.make_on_stack()],
        };
        found.extend(fixes.into_iter().flatten().map(|fix| (site.path.decl.span, fix)));
    }
    let escapes = package.notes.escapes.get(&spot.line).filter(|_| spot.kind == Kind::Escape);
    for escape in escapes.into_iter().flatten().filter(|it| it.is_variable) {
        let first = escape
            .steps
            .first()
            .and_then(|step| at(package.offset(&(spot.line.0.clone(), step.line), step.column)?));
        found.extend(
            first.and_then(|site| {
                Some((site.path.decl.span, site.copy_on_the_way_out(&escape.what)?))
            }),
        );
    }
    found
}

/// The syntax around a check or an allocation.
struct Site<'a> {
    file: &'a File,
    path: Path<'a>,
}

impl<'a> Site<'a> {
    /// `i < len(s)` says nothing of a negative `i`. One unsigned comparison tests both ends.
    fn compare_unsigned(&self) -> Option<Fix> {
        let (slice, index) = self.indexing()?;
        let (index, length) = (self.text(index.span), format!("len({})", self.text(slice.span)));
        let here = self.path.expression()?.span;
        let is_test = |expr: &&Expr| match &expr.kind {
            ExprKind::Binary { op: BinaryOp::Lt | BinaryOp::Ge, left, right, .. } => {
                expr.span.hi <= here.lo
                    && self.text(left.span) == index
                    && self.text(right.span) == length
            }
            _ => false,
        };
        let exprs = self
            .path
            .everything()
            .into_iter()
            .filter_map(|it| if let Node::Expr(expr) = it { Some(expr) } else { None });
        let tests: Vec<&Expr> = exprs.filter(is_test).collect();
        // The test of a loop around the check, or else the nearest before it.
        let of_loop = self.path.statements().find_map(|(stmt, _)| match &stmt.kind {
            StmtKind::For(it) => tests
                .iter()
                .find(|test| it.condition.as_ref().is_some_and(|it| it.span.contains(test.span))),
            _ => None,
        });
        let test = of_loop.or(tests.iter().max_by_key(|test| test.span.lo))?;
        if !self.follows_surely(test.span, &format!("{}[{index}]", self.text(slice.span))) {
            return None;
        }
        let ExprKind::Binary { op_span, .. } = &test.kind else { return None };
        let text = format!("uint({index}) {} uint({length})", self.text(*op_span));
        let advice = format!(
            "on line {}, write `{text}`. A negative `{index}` then counts as past the end, where it panicked",
            self.line(test.span)
        );
        Some(Fix { advice, edits: vec![Edit { span: test.span, text }] })
    }

    /// A loop that surely indexes a slice up to its limit may as well test the length first.
    fn test_before_loop(&self) -> Option<Fix> {
        let (slice, index) = self.indexing()?;
        let (stmt, body) = self.path.innermost_loop()?;
        let (counter, limits) = match &stmt.kind {
            StmtKind::Range(it) => {
                let subject = self.text(it.subject.span);
                (it.targets.first()?, vec![format!("len({subject})"), subject.to_owned()])
            }
            StmtKind::For(it) => match (
                &it.condition.as_ref()?.kind,
                &it.post.as_ref()?.kind,
                &it.init.as_ref()?.kind,
            ) {
                (
                    ExprKind::Binary { op: BinaryOp::Lt, left, right, .. },
                    StmtKind::IncDec { op: BinaryOp::Add, .. },
                    StmtKind::Define { values, .. },
                ) if self.text(values[0].span) == "0" => {
                    (&**left, vec![self.text(right.span).to_owned()])
                }
                _ => return None,
            },
            _ => return None,
        };
        let is_count = matches!(&stmt.kind, StmtKind::Range(it) if matches!(it.subject.kind, ExprKind::Call { .. }));
        let (limit, slice) = (&limits[usize::from(is_count)], self.text(slice.span));
        let is_plain = |text: &str| !text.replace("len(", "").contains(['(', '\n', '<']);
        let is_sure = self.text(counter.span) == self.text(index.span) && self.is_sure(&body.stmts);
        (is_sure && is_plain(limit) && is_plain(slice)).then(|| {
            let test = format!(
                "if len({slice}) < {limit} {{ panic({:?}) }}",
                format!("{slice} is too short")
            );
            self.before(stmt, &test, "It panics only where the loop would have")
        })
    }

    /// Of `b[0]`, `b[1]` and `b[2]`, the last alone needs a check if it comes first.
    fn check_last_first(&self) -> Option<Fix> {
        let (slice, index) = self.indexing()?;
        let constant = |index: &Expr| {
            if let ExprKind::Literal(Literal::Int(number)) = index.kind {
                Some(number)
            } else {
                None
            }
        };
        let (stmt, _) = self.path.statements().find(|it| it.1)?;
        let siblings = self.path.siblings(stmt)?;
        let is_simple = |it: &Stmt| {
            matches!(
                it.kind,
                StmtKind::Assign { .. }
                    | StmtKind::Define { .. }
                    | StmtKind::OpAssign { .. }
                    | StmtKind::Return(_)
            )
        };
        let name = slice.as_ident()?.name;
        let changes = |it: &Stmt| match &it.kind {
            StmtKind::Assign { targets, .. } | StmtKind::Define { targets, .. } => {
                targets.iter().any(|it| it.as_ident().is_some_and(|it| it.name == name))
            }
            _ => false,
        };
        let is_straight =
            |it: &Stmt| is_simple(it) && !changes(it) && !is_conditional(self.text(it.span));
        let run = siblings
            .chunk_by(|a, b| is_straight(a) && is_straight(b))
            .find(|run| run.iter().any(|it| it.span == stmt.span))?;
        let within = run[0].span.to(run[run.len() - 1].span);
        let indices: Vec<(u64, Span)> = self
            .path
            .everything()
            .into_iter()
            .filter_map(|node| match node {
                Node::Expr(Expr { kind: ExprKind::Index { base, indices }, span, .. })
                    if within.contains(*span) && self.text(base.span) == name.as_str() =>
                {
                    Some((constant(&indices[0])?, *span))
                }
                _ => None,
            })
            .collect();
        let (highest, earliest) =
            (indices.iter().map(|it| it.0).max()?, indices.iter().map(|it| it.1).min()?);
        let first =
            run.iter().find(|it| it.span.contains(earliest)).filter(|it| is_straight(it))?;
        (constant(index)? < highest).then(|| {
            self.before(
                first,
                &format!("_ = {}[{highest}]", name.as_str()),
                "Its one check serves for all the lower indices",
            )
        })
    }

    /// A slice that does not escape still needs a constant size to be on the stack.
    fn make_on_stack(&self) -> Option<Fix> {
        let call = self.path.expression()?;
        let ExprKind::Call { callee, args, .. } = &call.kind else { return None };
        let texts: Vec<&str> = args.iter().map(|it| self.text(it.span)).collect();
        let text = match (self.text(callee.span), &texts[..]) {
            ("make", [ty, "0", _]) => format!("make({ty}, 0, {ROOM})"),
            ("make", [ty, length] | [ty, length, _]) => {
                format!("append(make({ty}, 0, {ROOM}), make({ty}, {length})...)")
            }
            _ => return None,
        };
        let advice = format!(
            "write `{text}`. It has another capacity, and allocates only for more than {ROOM} elements"
        );
        Some(Fix { advice, edits: vec![Edit { span: call.span, text }] })
    }

    /// A variable that escapes only on a way out of the function can be copied there.
    fn copy_on_the_way_out(&self, name: &str) -> Option<Fix> {
        let here = self.path.nodes.last()?.span();
        let block = self.path.statements().find_map(|(stmt, _)| match &stmt.kind {
            StmtKind::If(it) if it.then.span.contains(here) => Some(&it.then),
            _ => None,
        })?;
        let last = block.stmts.last()?;
        let leaves =
            matches!(last.kind, StmtKind::Return(_)) || self.text(last.span).starts_with("panic(");
        let DeclKind::Func(func) = &self.path.decl.kind else { return None };
        let is_result =
            func.signature.results.iter().flat_map(|it| &it.names).any(|it| it.name == name);
        let stmt = block.stmts.iter().find(|it| it.span.contains(here))?;
        (leaves && !is_result).then(|| {
            self.before(
                stmt,
                &format!("{name} := {name}"),
                "Only this copy then goes to the heap, and only on that way out",
            )
        })
    }

    fn indexing(&self) -> Option<(&'a Expr, &'a Expr)> {
        let ExprKind::Index { base, indices } = &self.path.expression()?.kind else { return None };
        Some((base, &indices[0]))
    }

    /// Whether nothing is decided or assigned between a test and the next such indexing, so that
    /// a negative index that passes the one panics at the other.
    fn follows_surely(&self, test: Span, indexing: &str) -> bool {
        let nodes = self.path.everything();
        let later = || nodes.iter().filter(|node| node.span().lo >= test.hi);
        let Some(next) = later().map(|it| it.span()).filter(|&it| self.text(it) == indexing).min()
        else {
            return false;
        };
        let is_in_head = |stmt: &Stmt| match &stmt.kind {
            StmtKind::If(it) => next.hi <= it.condition.span.hi,
            StmtKind::Switch(it) => it.tag.as_ref().is_some_and(|tag| next.hi <= tag.span.hi),
            StmtKind::Assign { .. }
            | StmtKind::Define { .. }
            | StmtKind::OpAssign { .. }
            | StmtKind::Return(_)
            | StmtKind::Expr(_) => stmt.span.contains(next),
            _ => false,
        };
        later().filter(|node| node.span().lo < next.lo).all(|node| match *node {
            // The step of a loop, and the way out of a guard, are written before it and do not run before it.
            Node::Stmt(stmt, is_listed) => !is_listed || is_in_head(stmt) || matches!(stmt.kind, StmtKind::Return(_) | StmtKind::Break(_)),
            Node::Expr(Expr { kind: ExprKind::Binary { op: BinaryOp::LogicalAnd | BinaryOp::LogicalOr, right, .. }, .. }) => !right.span.contains(next),
            Node::Expr(_) => true,
        })
    }

    /// Whether every pass through a loop's body reaches the site, and none ends the loop.
    fn is_sure(&self, body: &'a [Stmt]) -> bool {
        let Some(here) = self.path.expression().map(|it| it.span) else { return false };
        let whole = body[0].span.to(body[body.len() - 1].span);
        let jumps = self.path.everything().into_iter().any(|node| match node {
            Node::Stmt(stmt, _) if whole.contains(stmt.span) => {
                matches!(
                    stmt.kind,
                    StmtKind::Return(_)
                        | StmtKind::Break(_)
                        | StmtKind::Continue(_)
                        | StmtKind::Goto(_)
                )
            }
            _ => false,
        });
        let reaches = |stmt: &Stmt| match &stmt.kind {
            StmtKind::If(it) => it.condition.span.contains(here),
            StmtKind::Assign { .. }
            | StmtKind::Define { .. }
            | StmtKind::OpAssign { .. }
            | StmtKind::IncDec { .. }
            | StmtKind::Expr(_) => stmt.span.contains(here),
            _ => false,
        };
        !jumps
            && body
                .iter()
                .find(|it| reaches(it))
                .is_some_and(|it| !is_conditional(self.text(Span::new(it.span.lo, here.lo))))
    }

    fn before(&self, stmt: &Stmt, statement: &str, caveat: &str) -> Fix {
        let text = format!("{statement}\n{}", indent(&self.file.source, stmt.span.lo));
        let advice = format!("before line {}, add `{statement}`. {caveat}", self.line(stmt.span));
        Fix { advice, edits: vec![Edit::insert(stmt.span.lo, text)] }
    }

    fn text(&self, span: Span) -> &'a str {
        self.file.source.slice(span)
    }

    fn line(&self, span: Span) -> u32 {
        self.file.source.line_of(span.lo)
    }
}

/// Whether some of a piece of code may not be run.
fn is_conditional(text: &str) -> bool {
    ["&&", "||", "func("].iter().any(|it| text.contains(it))
}
