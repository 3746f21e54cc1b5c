//! Looks for the work, as written, among the instructions of Go's loop.

use ir::{FuncId, Function, Op, Value};
use rustc_hash::FxHashMap;

use super::Comparer;
use super::listing::{Instruction, Line};
use crate::cost::{self, Flow};
use crate::{Style, TimedLoop, usage};

/// Go inlines no deeper than this in practice.
const MAX_DEPTH: u32 = 6;

/// How much of one call, or of all the loop's other operations, Go's loop has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Presence {
    pub call: Option<Value>,
    pub present: f32,
    pub missing: f32,
    /// A function in it that Go calls and does not inline.
    pub called: Option<FuncId>,
    /// Whether a function in it that Go inlines has a loop.
    pub has_loop: bool,
    /// Whether it allocates, outside the functions that Go calls.
    pub allocates: bool,
}

pub struct Evidence<'a> {
    /// Go's loop, less its counting and what the benchmark does beside its work.
    code: Vec<&'a Instruction>,
    /// How many instructions do work on each line.
    counts: FxHashMap<Line, u32>,
    /// For each line of the loop itself, how many operations it has besides calls and sinks.
    own_lines: FxHashMap<Line, u32>,
    /// The functions that Go calls, and that the work as we see it has not yet accounted for.
    strange_calls: Vec<&'a str>,
}

/// The operations of each line.
type Lines = FxHashMap<Option<Line>, Expected>;

#[derive(Default)]
struct Expected {
    operations: usize,
    /// How many of them load or store.
    accesses: usize,
    cost: f32,
}

impl<'a> Evidence<'a> {
    pub fn find(comparer: &Comparer<'a>, root: &str, timed: &TimedLoop) -> Option<Evidence<'a>> {
        let func = &comparer.program.funcs[timed.func];
        let tests = [timed.test, func.arg(timed.test, 0)].map(|it| comparer.line(func, it));
        // Go may have inlined a helper into this benchmark, with its arguments.
        let root = root.rsplit('.').next().unwrap_or(root);
        let mut routines: Vec<_> = comparer.listing.functions.iter().collect();
        routines.sort_by_key(|routine| !routine.symbol.split('.').any(|part| part == root));
        let is_test = |line: Line| tests.contains(&Some(line));
        let is_in = |line: Line, package: &str| {
            comparer.listing.files[line.0].parent().is_some_and(|dir| dir.ends_with(package))
        };
        // Once `pb.Next` is inlined, all of an empty loop may have the lines of package testing.
        let mut around =
            routines.iter().filter(|it| it.code.iter().any(|inst| inst.line.is_some_and(is_test)));
        let mut code = around.find_map(|it| {
            it.cycle_at(is_test).or_else(|| {
                it.cycle_at(|line| timed.style != Style::Count && is_in(line, "src/testing"))
            })
        })?;

        let mut own_lines = FxHashMap::<Line, u32>::default();
        for &inst in &timed.work {
            let is_plain = cost::of_operation(func, inst) > 0.0
                && !func.op(inst).is_call()
                && !usage::is_sink(func, inst)
                || matches!(func.op(inst), Op::Check(_) | Op::ElemAddr(_));
            if let Some(line) = comparer.line(func, inst).filter(|_| !func.op(inst).is_terminator())
            {
                *own_lines.entry(line).or_default() += u32::from(is_plain);
            }
        }
        let overhead: Vec<Line> =
            timed.overhead.iter().filter_map(|&it| comparer.line(func, it)).collect();
        let is_overhead = |line: Line| {
            is_in(line, "src/testing")
                || timed.style == Style::Parallel && is_in(line, "src/sync/atomic")
                || overhead.contains(&line)
                    && (tests.contains(&Some(line)) || !own_lines.contains_key(&line))
        };
        let is_work_call = |inst: &Instruction| {
            inst.callee().is_some_and(|it| !it.starts_with("testing."))
                && inst.line.is_some_and(|it| own_lines.contains_key(&it))
        };
        code.retain(|inst| !inst.line.is_some_and(is_overhead) || is_work_call(inst));
        let mut counts = FxHashMap::<Line, u32>::default();
        for line in code
            .iter()
            .filter(|inst| inst.is_work() || is_runtime_call(inst))
            .filter_map(|inst| inst.line)
        {
            *counts.entry(line).or_default() += 1;
        }
        let callees = code.iter().filter_map(|inst| inst.callee());
        let strange_calls =
            callees.filter(|it| it.contains('.') && !it.starts_with("runtime.")).collect();
        Some(Evidence { code, counts, own_lines, strange_calls })
    }

    pub fn calls(&self) -> bool {
        self.code
            .iter()
            .filter_map(|inst| inst.callee())
            .any(|it| !it.starts_with("runtime.gcWriteBarrier"))
    }

    /// Go has assembly for some functions, and its own source for our built-in packages.
    pub fn strange_call(&self) -> Option<&'a str> {
        self.strange_calls.first().map(|symbol| symbol.rsplit('/').next().unwrap_or(symbol))
    }

    /// If the allocation is not `in_view`, it may be in any function that the loop calls.
    pub fn allocates(&self, in_view: bool) -> bool {
        let allocators = [
            "newobject",
            "mallocgc",
            "makeslice",
            "newarray",
            "concatstring",
            "slicebytetostring",
            "slicerunetostring",
            "stringtoslice",
        ];
        let is_allocator = |name: &str| {
            name.strip_prefix("runtime.")
                .map_or(!in_view, |name| allocators.iter().any(|it| name.starts_with(it)))
        };
        self.code.iter().filter_map(|inst| inst.callee()).any(is_allocator)
    }

    /// Whether the loop does nothing but save results and, if the work is calls, prepare their input.
    pub fn is_idle(&self, is_about_calls: bool) -> bool {
        let mut allowed = self.own_lines.clone();
        let mut work = self.code.iter().filter(|inst| inst.is_work());
        !self.calls()
            && work.all(|inst| match inst.line.and_then(|line| allowed.get_mut(&line)) {
                None => false,
                Some(_) if inst.may_be_sink() => true,
                Some(left) => is_about_calls && *left > 0,
            })
    }

    pub fn weigh(&mut self, comparer: &mut Comparer<'a>, timed: &TimedLoop) -> Vec<Presence> {
        let func = &comparer.program.funcs[timed.func];
        let (calls, others): (Vec<Value>, Vec<Value>) =
            timed.work.iter().partition(|&&it| func.op(it).is_call());
        let mut pieces = Vec::new();
        for call in calls {
            let (mut piece, mut lines) =
                (Presence { call: Some(call), ..Presence::default() }, Lines::default());
            let callee = timed.callees.iter().find(|it| it.0 == call).map(|it| it.1);
            self.expand(comparer, (func, call, callee), (1.0, MAX_DEPTH), &mut piece, &mut lines);
            pieces.push(self.settle(piece, lines));
        }
        let mut lines = Lines::default();
        for inst in others.into_iter().filter(|&inst| !usage::is_sink(func, inst)) {
            expect(
                &mut lines,
                comparer.line(func, inst),
                func.op(inst),
                cost::of_operation(func, inst),
            );
        }
        pieces.push(self.settle(Presence::default(), lines));
        pieces
    }

    /// Counts a call as present if Go makes it, and otherwise expects the lines of the callee.
    fn expand(
        &mut self,
        comparer: &mut Comparer<'a>,
        (caller, call, callee): (&Function, Value, Option<FuncId>),
        (often, depth): (f32, u32),
        piece: &mut Presence,
        lines: &mut Lines,
    ) {
        let line = comparer.line(caller, call);
        let at_line =
            self.code.iter().filter(|inst| inst.line == line).filter_map(|inst| inst.callee());
        let mut symbols = at_line.filter(|symbol| !symbol.starts_with("runtime.gcWriteBarrier"));
        let func = callee.map(|id| &comparer.program.funcs[id]);
        let is_made = match func {
            Some(func) => symbols
                .any(|symbol| !symbol.contains('.') || bare_name(symbol) == bare_name(&func.name)),
            None => symbols.next().is_some(),
        };
        let is_visible =
            |func: &&Function| func.has_body() && depth > 0 && comparer.is_on_disk(func);
        match func.filter(is_visible) {
            _ if is_made => {
                self.strange_calls.retain(|symbol| {
                    func.is_none_or(|it| bare_name(symbol) != bare_name(&it.name))
                });
                piece.present += often * comparer.costs.of(caller, call);
                piece.called = piece.called.or(callee);
            }
            // Go has other source for our built-in packages, or makes an instruction of the call.
            None if self.counts.keys().any(|line| !self.own_lines.contains_key(line)) => {
                piece.present += often
            }
            None => expect(lines, line, caller.op(call), often),
            Some(func) => {
                let flow = Flow::new(func);
                piece.has_loop |= !flow.loops.is_empty();
                let rates = flow.frequencies(func, None);
                for &block in flow.cfg.order().iter().filter(|&&block| rates[block] > 0.0) {
                    let often = often * rates[block];
                    for inst in func.insts(block) {
                        piece.allocates |= cost::allocates(func, inst);
                        match func.op(inst) {
                            Op::Call(id) => self.expand(
                                comparer,
                                (func, inst, Some(id)),
                                (often, depth - 1),
                                piece,
                                lines,
                            ),
                            op if op.is_call() => piece.present += often,
                            // A generic test for NaN is nothing where the type has none.
                            Op::Compare(_) if func.arg(inst, 0) == func.arg(inst, 1) => {}
                            op => expect(
                                lines,
                                comparer.line(func, inst),
                                op,
                                often * cost::of_operation(func, inst),
                            ),
                        }
                    }
                }
            }
        }
    }

    /// One instruction can do two or three operations, so only a line with far fewer is short.
    fn settle(&self, mut piece: Presence, lines: Lines) -> Presence {
        let mut lines: Vec<_> = lines.into_iter().collect();
        lines.sort_by_key(|&(line, _)| line);
        for (line, Expected { operations, accesses, cost }) in lines {
            // An access to the frame may be a spill, or may be to a variable that lives there.
            let in_frame =
                self.code.iter().filter(|it| it.line == line && it.touches_frame()).take(accesses);
            let found = line.and_then(|line| self.counts.get(&line)).copied().unwrap_or(0) as usize
                + in_frame.count();
            let share = (3.0 * found as f32 / operations as f32).min(1.0);
            piece.present += cost * share;
            piece.missing += cost * (1.0 - share);
        }
        piece
    }
}

fn expect(lines: &mut Lines, line: Option<Line>, op: Op, cost: f32) {
    if cost > 0.0 {
        let expected = lines.entry(line).or_default();
        expected.operations += 1;
        expected.accesses += usize::from(matches!(op, Op::Load | Op::Store | Op::Copy(_)));
        expected.cost += cost;
    }
}

fn is_runtime_call(inst: &Instruction) -> bool {
    inst.callee().is_some_and(|symbol| symbol.starts_with("runtime."))
}

/// `f` for `a/b.f`, `b.(*T[int]).f` and `b.f[go.shape.int]`.
fn bare_name(symbol: &str) -> &str {
    let name =
        if symbol.ends_with(']') { symbol.split('[').next().unwrap_or(symbol) } else { symbol };
    name.rsplit('.').next().unwrap_or(name)
}

impl Comparer<'_> {
    fn line(&self, func: &Function, value: Value) -> Option<Line> {
        let (sources, point) = (&self.program.sources, func.position(value).point);
        Some((self.files[sources.file_index(point)?]?, sources.locate(point)?.line))
    }

    fn is_on_disk(&self, func: &Function) -> bool {
        self.program
            .sources
            .file(func.span.lo)
            .is_some_and(|file| std::path::Path::new(&file.name).exists())
    }
}
