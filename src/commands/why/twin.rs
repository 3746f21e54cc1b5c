//! The twin of a package: the same benchmarks, with each result in their loops kept alive.
//!
//! What is added stands on lines of its own, so that its instructions can be left out of the count.

use std::collections::BTreeMap;

use frontend::syntax::ast::{Expr, ExprKind, File, Stmt, StmtKind, UnaryOp};
use ir::{Function, Op, Program, Span, Ty, Value};
use why::go::{Line, Region};

use super::analysis::Replaced;
use super::edit::{self, Edit, Repair};
use super::syntax::{Binding, Files, Node, Path};

const RUNTIME: &str = "phiscopeRuntime";
const ADDED: &str = "/*phiscope*/";

pub struct Twin {
    pub files: Replaced,
    /// For each line of each changed file, the line that it was.
    origins: BTreeMap<usize, Vec<Option<u32>>>,
}

impl Twin {
    /// `None` if it would be no different.
    pub fn new(program: &Program, files: &Files, regions: &[Region]) -> Option<Twin> {
        let mut changes = BTreeMap::<Span, Repair>::new();
        for region in regions {
            let func = &program.funcs[region.func];
            let Some(file) = files.at(func.span.lo) else { continue };
            let keeper = Keeper { program, file, func, region };
            for stmt in keeper.statements() {
                changes.extend(keeper.keep(stmt).map(|edits| (stmt.span, edits)));
            }
        }
        let mut twin = Twin { files: Replaced::new(), origins: BTreeMap::new() };
        for (file, text) in edit::apply(&program.sources, changes.values())? {
            let mut number = 0;
            let origin = |line: &str| {
                // The line that was broken goes on after the added one.
                let is_added = line.starts_with(ADDED);
                number = if is_added { number - 1 } else { number + 1 };
                (!is_added).then_some(number)
            };
            twin.origins
                .insert(program.sources.file_index(file.base)?, text.lines().map(origin).collect());
            twin.files.insert(file.name.clone(), text);
        }
        (!twin.files.is_empty()).then_some(twin)
    }

    pub fn origin(&self, (file, number): Line) -> Option<Line> {
        match self.origins.get(&file) {
            Some(origins) => Some((file, (*origins.get((number as usize).checked_sub(1)?)?)?)),
            None => Some((file, number)),
        }
    }
}

struct Keeper<'a> {
    program: &'a Program,
    file: &'a File,
    func: &'a Function,
    region: &'a Region,
}

impl<'a> Keeper<'a> {
    /// The statements of the region that stand in a list, less those of function literals.
    fn statements(&self) -> Vec<&'a Stmt> {
        let path = Path::to(self.file, self.region.test.unwrap_or(self.func.span));
        let body = path.and_then(|it| {
            if self.region.test.is_some() {
                Some(&it.innermost_loop()?.1.stmts[..])
            } else {
                it.body()
            }
        });
        let mut pending: Vec<Node<'a>> =
            body.unwrap_or_default().iter().map(|it| Node::Stmt(it, true)).collect();
        let mut found = Vec::new();
        while let Some(node) = pending.pop() {
            if let Node::Stmt(stmt, is_listed) = node {
                found.extend(is_listed.then_some(stmt));
                pending.extend(node.children());
            }
        }
        found
    }

    fn keep(&self, stmt: &'a Stmt) -> Option<Repair> {
        let source = &self.file.source;
        let line = (self.program.sources.file_index(stmt.span.lo)?, source.line_of(stmt.span.lo));
        if self.region.settled.contains(&line) && source.line_of(stmt.span.hi) == line.1 {
            return None;
        }
        let is_blank = |target: &Expr| source.slice(target.span) == "_";
        let temporary = |index: usize| format!("phiscope{}_{index}", stmt.span.lo);
        let (mut edits, mut kept, mut after) = (Repair::new(), Vec::new(), String::new());
        // Takes all the results of a statement into temporaries. A block spares them any `goto`.
        let mut receive = |head: Span, names: Vec<String>, after: &mut String| {
            edits.push(Edit { span: head, text: format!("{{ {} := ", names.join(", ")) });
            after.push('}');
        };
        let mut variables = Vec::new();
        match &stmt.kind {
            StmtKind::Expr(call) => {
                let count =
                    self.call(call).and_then(|it| why::results(self.program, self.func, it));
                let name = |index| {
                    if self.is_status(call, index, count.unwrap_or(0)) {
                        "_".into()
                    } else {
                        temporary(index)
                    }
                };
                kept.extend((0..count.unwrap_or(0)).map(name));
                if !kept.is_empty() {
                    receive(Span::new(stmt.span.lo, stmt.span.lo), kept.clone(), &mut after);
                }
                variables.extend(self.buffers(call));
            }
            StmtKind::Assign { targets, values } | StmtKind::Define { targets, values, .. } => {
                let is_all_blank = targets.iter().all(is_blank);
                let is_dropped = |index: usize| {
                    is_blank(&targets[index])
                        && (is_all_blank || values.len() == 1 && self.call(&values[0]).is_some())
                        && (values.len() > 1 || !self.is_status(&values[0], index, targets.len()))
                };
                let dropped: Vec<usize> = (0..targets.len()).filter(|&it| is_dropped(it)).collect();
                kept.extend(dropped.iter().map(|&it| temporary(it)));
                if matches!(stmt.kind, StmtKind::Define { .. }) {
                    // A new variable must be used, and the statement that uses it is kept.
                    edits.extend(
                        dropped
                            .iter()
                            .map(|&it| Edit { span: targets[it].span, text: temporary(it) }),
                    );
                } else {
                    if !dropped.is_empty() {
                        let name = |index: usize| {
                            let target = &targets[index];
                            if !is_blank(target) {
                                after += &format!(
                                    "{} = {}; ",
                                    source.slice(target.span).replace(['\r', '\n'], " "),
                                    temporary(index)
                                );
                            }
                            if is_blank(target) && !dropped.contains(&index) {
                                "_".into()
                            } else {
                                temporary(index)
                            }
                        };
                        let names = (0..targets.len()).map(name).collect();
                        receive(Span::new(stmt.span.lo, values[0].span.lo), names, &mut after);
                        variables.extend(self.buffers(&values[0]));
                    }
                    variables.extend(targets.iter().filter_map(|it| self.local(it)));
                }
            }
            StmtKind::OpAssign { target, .. } => variables.extend(self.local(target)),
            StmtKind::IncDec { target, .. } => variables.extend(self.local(target)),
            _ => {}
        }
        // What a helper does to its variables is its own affair.
        let variables = variables.into_iter().filter(|_| self.region.test.is_some());
        let (assignments, end) = after.split_at(after.trim_end_matches('}').len());
        kept.extend(variables.map(|it| it.0.to_owned()));
        kept.retain(|name| name != "_");
        let calls: String = kept.iter().map(|it| format!("{RUNTIME}.KeepAlive({it}); ")).collect();
        edits.push(Edit::insert(stmt.span.hi, format!("\n{ADDED} {assignments}{calls}{end}\n")));
        edits.push(Edit::insert(
            self.file.package.span.hi,
            format!("; import {RUNTIME} \"runtime\""),
        ));
        (!kept.is_empty()).then_some(edits)
    }

    /// The instruction for a call, which for `math.Sqrt` and its like is an operation.
    fn call(&self, expr: &Expr) -> Option<Value> {
        let ExprKind::Call { callee, .. } = &expr.without_parens().kind else { return None };
        let func = self.func;
        let insts = func.blocks().flat_map(|block| func.insts(block));
        let written: Vec<Value> =
            insts.filter(|&it| func.position(it).span == expr.without_parens().span).collect();
        let is_intrinsic = |&&it: &&Value| {
            matches!(func.op(it), Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::Bitcast)
                && !matches!(&callee.kind, ExprKind::Name(name) if name.as_str().starts_with(char::is_lowercase))
        };
        written
            .iter()
            .rfind(|&&it| func.op(it).is_call())
            .or(written.iter().find(is_intrinsic))
            .copied()
    }

    /// Whether a result is a last `error` or `ok`, which real callers ignore too.
    fn is_status(&self, expr: &Expr, index: usize, count: usize) -> bool {
        let is_other = |call: Value| match self.func.op(call) {
            Op::Call(id) => !matches!(
                self.program.funcs[id].signature.results.last(),
                Some(Ty::Iface | Ty::Bool)
            ),
            _ => false,
        };
        count > 1 && index + 1 == count && !self.call(expr).is_some_and(is_other)
    }

    /// The local variables that a call may write to.
    fn buffers(&self, call: &'a Expr) -> Vec<(&'a str, Span)> {
        let ExprKind::Call { callee, args, .. } = &call.kind else { return Vec::new() };
        let receiver = match &callee.kind {
            ExprKind::Selector { base, .. } => self.local(base),
            _ => None,
        };
        let given = args.iter().filter_map(|arg| {
            let (name, declared) = self.local(arg)?;
            let is_view = matches!(arg.kind, ExprKind::Slice { .. } | ExprKind::Unary { .. });
            // To keep all of a variable that the loop computes would add work that nobody wants.
            (is_view || self.region.test.is_some_and(|test| declared.hi < test.lo))
                .then_some((name, declared))
        });
        receiver.into_iter().chain(given).collect()
    }

    /// The local variable that an expression is a part or the address of, and its declaration.
    fn local(&self, expr: &'a Expr) -> Option<(&'a str, Span)> {
        match &expr.kind {
            ExprKind::Name(name) if *name != "_" => {
                match Path::to(self.file, expr.span)?.binding(*name)? {
                    (_, Binding::Constant(_)) => None,
                    (declared, _) => Some((self.file.source.slice(expr.span), declared)),
                }
            }
            ExprKind::Paren(base)
            | ExprKind::Star(base)
            | ExprKind::Unary { op: UnaryOp::Address, operand: base }
            | ExprKind::Selector { base, .. }
            | ExprKind::Slice { base, .. }
            | ExprKind::Index { base, .. } => self.local(base),
            _ => None,
        }
    }
}
