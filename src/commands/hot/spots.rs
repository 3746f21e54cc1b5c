//! Joins a profile with what Go's compiler left, and gives the reason for each.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use frontend::Target;
use ir::{FuncId, Op, Program, Remark, SourceFile, Span};
use serde::Serialize;

use super::fixes::Fix;
use super::heat::Heat;
use super::notes::{Escape, Line, Notes};

/// A callee that costs no more than this is all but inlined, and its call is much of its time.
const NEAR_BUDGET: u32 = 160;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Check,
    Escape,
    Call,
}

/// All of one kind that is left on one line.
pub struct Spot {
    pub line: Line,
    pub kind: Kind,
    pub share: f64,
    /// Where Go reports each of them.
    pub points: Vec<u32>,
    pub reason: String,
    /// The way by which a value escapes.
    pub steps: Vec<String>,
    pub fix: Option<Fix>,
}

pub struct Package<'a> {
    pub target: &'a Target,
    pub program: Program,
    pub notes: Notes,
}

impl Package<'_> {
    pub fn spots(&self, heat: &Heat, least: f64) -> Vec<Spot> {
        let spot = |line: &Line, kind, share, columns: &[u32], reason: String| {
            let points = columns.iter().filter_map(|&column| self.offset(line, column)).collect();
            Spot { line: line.clone(), kind, share, points, reason, steps: Vec::new(), fix: None }
        };
        let own = |line: &Line| heat.own.get(line).copied().unwrap_or(0.0);
        let hot_checks = self.notes.checks.iter().filter(|(line, _)| own(line) >= least);
        let mut spots: Vec<Spot> = hot_checks
            .map(|(line, columns)| spot(line, Kind::Check, own(line), columns, String::new()))
            .collect();
        self.explain_checks(&mut spots);

        for (line, (share, routine)) in heat.allocating.iter().filter(|it| it.1.0 >= least) {
            let escapes = self.notes.escapes.get(line).filter(|_| routine != "runtime.growslice");
            let makes = self.notes.local_makes.get(line).map_or(&[][..], Vec::as_slice);
            spots.push(match escapes {
                Some(escapes) => {
                    let columns: Vec<u32> = escapes.iter().map(|it| it.column).collect();
                    let names: Vec<String> =
                        escapes.iter().map(|it| format!("`{}`", it.what)).collect();
                    let reason = format!(
                        "{} {} to the heap",
                        names.join(" and "),
                        if names.len() == 1 { "escapes" } else { "escape" }
                    );
                    Spot {
                        steps: escapes.iter().flat_map(steps).collect(),
                        ..spot(line, Kind::Escape, *share, &columns, reason)
                    }
                }
                None => spot(
                    line,
                    Kind::Escape,
                    *share,
                    makes,
                    without_escaping(routine, !makes.is_empty()).into(),
                ),
            });
        }

        for ((line, declared), call) in &heat.calls {
            let refusal = self.notes.inlining.get(declared).and_then(Option::as_deref);
            let cost = refusal.and_then(|it| {
                it.strip_prefix("function too complex: cost ")?
                    .split(' ')
                    .next()?
                    .parse::<u32>()
                    .ok()
            });
            let is_small = refusal.is_none() || cost.is_some_and(|it| it <= NEAR_BUDGET);
            let share = own(line) + if is_small { call.inside } else { call.entering };
            let why = match refusal {
                _ if self.is_indirect(line) => {
                    "it is called through an interface or a function value"
                }
                Some(why) => why,
                None => "the call is recursive, or its caller is too large",
            };
            let reason = format!("`{}` is not inlined: {why}", call.callee);
            spots.extend(
                (share >= least).then(|| spot(line, Kind::Call, share.min(1.0), &[], reason)),
            );
        }
        spots
    }

    /// Asks our own prover about each check. One that Go only repeats at a call that it has
    /// inlined from this package is listed at its own line, and goes.
    fn explain_checks(&self, spots: &mut Vec<Spot>) {
        let program = &self.program;
        let points: Vec<u32> = spots.iter().flat_map(|spot| spot.points.clone()).collect();
        let holds = |span: Span| points.iter().any(|point| (span.lo..span.hi).contains(point));
        let watched: Vec<FuncId> = program
            .funcs
            .iter()
            .filter(|it| it.1.has_body() && holds(it.1.span))
            .map(|it| it.0)
            .collect();
        let options = passes::Options {
            watch: &|id| watched.binary_search(&id).is_ok(),
            ..Default::default()
        };
        let plan = passes::Plan::new(program, &watched);
        let trace = passes::optimize(program, &plan, &passes::Pipeline::default(), options).trace;
        let mut remarks = BTreeMap::<u32, &Remark>::new();
        for function in &trace.functions {
            for (_, event) in function.news() {
                let point = function.latest().positions().outermost(event.pos).point;
                match event.remark.kind {
                    ir::Kind::CheckKept { check, .. } if check.is_bounds() => {
                        _ = remarks.insert(point, &event.remark)
                    }
                    ir::Kind::CheckProved { check, .. } if check.is_bounds() => {
                        _ = remarks.entry(point).or_insert(&event.remark)
                    }
                    _ => {}
                }
            }
        }
        let is_repeat = |point: u32| {
            let calls = self.insts_at(Span::new(point, point + 1));
            calls
                .iter()
                .any(|op| matches!(*op, Op::Call(id) if program.funcs[id].attributes.target))
        };
        for spot in spots.iter_mut() {
            spot.points.retain(|&point| !is_repeat(point));
            let mut reasons: Vec<String> = Vec::new();
            for reason in spot.points.iter().map(|point| match remarks.get(point) {
                Some(it) if matches!(it.kind, ir::Kind::CheckKept { .. }) => it.why().to_owned(),
                Some(it) => format!("{}, but Go does not prove it", it.why()),
                None => "Go does not prove it in range, and phiscope has no check there".into(),
            }) {
                reasons.extend((!reasons.contains(&reason)).then_some(reason));
            }
            spot.reason = reasons.join("; ");
        }
        spots.retain(|spot| !spot.points.is_empty());
    }

    fn is_indirect(&self, line: &Line) -> bool {
        let ops = self.span(line).map(|span| self.insts_at(span)).unwrap_or_default();
        ops.iter().any(|op| op.is_call()) && !ops.iter().any(|op| matches!(op, Op::Call(_)))
    }

    /// The operations whose points are in a span.
    fn insts_at(&self, span: Span) -> Vec<Op> {
        let funcs = self
            .program
            .funcs
            .values()
            .filter(|func| func.span.lo < span.hi && span.lo < func.span.hi);
        let within = |func: &ir::Function| {
            let insts = func.blocks().flat_map(|block| func.insts(block));
            insts
                .filter(|&it| (span.lo..span.hi).contains(&func.position(it).point))
                .map(|it| func.op(it))
                .collect::<Vec<_>>()
        };
        funcs.flat_map(within).collect()
    }

    pub fn file(&self, line: &Line) -> Option<&Arc<SourceFile>> {
        let wanted = self.target.dir.join(&line.0).canonicalize().ok()?;
        let named = self.program.sources.files().iter().filter(|it| it.name.ends_with(&line.0));
        named.into_iter().find(|it| Path::new(&it.name).canonicalize().is_ok_and(|it| it == wanted))
    }

    /// `None` if the file has no such line, as when the profile is of another version.
    pub fn span(&self, line: &Line) -> Option<Span> {
        self.file(line)
            .filter(|file| (1..=file.line_count()).contains(&line.1))
            .map(|it| it.line_span(line.1))
    }

    pub fn offset(&self, line: &Line, column: u32) -> Option<u32> {
        self.span(line).map(|span| span.lo + column.saturating_sub(1))
    }
}

/// Go's own account, less the steps that only restate the one before.
fn steps(escape: &Escape) -> Vec<String> {
    let told = escape
        .steps
        .iter()
        .filter(|step| step.how != "spill" && !step.code.starts_with("... argument"));
    let tell = |step: &super::notes::Step| {
        let how = match step.how.as_str() {
            "address-of" => "takes its address",
            "assign" | "assign-pair" | "assign-pair-dot-type" => "stores it",
            "return" => "returns it",
            "call parameter" if Some(step) != escape.steps.last() => "passes it on",
            "call parameter" => "passes it to a function that keeps it, or that Go cannot see into",
            "interface-converted" => "puts it in an interface",
            "captured by a closure" | "reference" => "captures it in a closure",
            "too large for stack" => "is too large for the stack",
            "non-constant size" => "has a size that is not a constant",
            other => return format!("line {}: `{}` ({other})", step.line, step.code),
        };
        format!("line {}: `{}` {how}", step.line, step.code)
    };
    told.map(tell).collect()
}

/// Why a line allocates, though Go reports nothing there that escapes.
fn without_escaping(routine: &str, has_local_make: bool) -> &'static str {
    match routine.trim_start_matches("runtime.") {
        "growslice" => "`append` outgrows the capacity of its slice",
        name if name.starts_with("map") || name.starts_with("makemap") => "a map is made, or grows",
        _ if has_local_make => {
            "the slice does not escape, but its size is not a constant, so only 32 bytes of it fit on the stack"
        }
        name if name.contains("string") => {
            "the string or its copy does not fit in the 32 bytes that Go keeps for it on the stack"
        }
        _ => "the runtime allocates for an operation on this line",
    }
}
