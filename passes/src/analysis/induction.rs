//! Induction variables: the parameters of a loop's header that move by a regular step, the tests
//! that stop them, and how many times those tests pass.
//!
//! Nothing here depends on a loop's shape. A test counts if every iteration reaches it, whether it
//! stands at the top, at the bottom or in between.

use ir::{
    BinOp, Builder, Builtin, Cfg, Cmp, Dominators, EdgeId, Effects, Function, Int, IntTy, LoopId,
    Loops, Op, Ty, Types, UnOp, Value, Values, part,
};

use super::range::{Range, decoded_offset};

/// How many values one search may look at.
const FUEL: u32 = 32;
/// How deep an expression inside the loop may be and still count as invariant.
const INVARIANT_DEPTH: u32 = 3;

/// Answers questions about the loops of one function.
#[derive(Clone, Copy)]
pub struct Induction<'a> {
    pub func: &'a Function,
    pub types: &'a Types,
    pub cfg: &'a Cfg,
    pub dominators: &'a Dominators,
    pub loops: &'a Loops,
}

/// A basic induction variable: in iteration `k`, `param` is `start + k*step`, wrapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub param: Value,
    pub ty: IntTy,
    pub start: Value,
    pub step: Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Negative for a variable that counts down, even if its type has no sign.
    Constant(i128),
    /// Adds a value that [`Induction::is_invariant`].
    Invariant(Value),
}

/// A comparison that every iteration must pass in order to go round again.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    /// The loop goes on while `left cmp right`.
    pub cmp: Cmp,
    pub left: Value,
    pub right: Value,
    pub stay: EdgeId,
    pub exit: EdgeId,
}

/// A variable with a constant step, and the test that stops it at an invariant limit.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub variable: Variable,
    /// Not zero. The loop goes on below the limit if it is positive, and above it if not.
    pub step: i128,
    /// The test is on `param + offset`, wrapped: usually 0 at the top, and `step` at the bottom.
    pub offset: i128,
    /// It may be computed inside the loop: see [`copy_invariant`].
    pub limit: Value,
    /// Whether the loop goes on at the limit itself.
    pub inclusive: bool,
    pub test: Test,
    /// Whether the limit is proved to be no further than [`Counter::furthest_limit`], so that the
    /// tested value cannot wrap between one test and the next. Trip counts hold only then.
    pub cannot_wrap: bool,
}

impl Induction<'_> {
    pub fn variables(&self, id: LoopId) -> Vec<Variable> {
        let params = self.func.params(self.loops[id].header);
        params.iter().filter_map(|&param| self.variable(id, param)).collect()
    }

    /// `param` as a basic induction variable, if it is one of this loop.
    pub fn variable(&self, id: LoopId, param: Value) -> Option<Variable> {
        let ty = self.func.ty(param).as_int()?;
        let start = self.start(id, param)?;
        if let Some(step) = self.progress(id, param).and_then(Range::single) {
            return Some(Variable { param, ty, start, step: Step::Constant(step) });
        }
        let next = self.passed(&self.loops[id].back_edges, param)?;
        if self.func.op(next) != Op::Binary(BinOp::Add) {
            return None;
        }
        let [a, b] = self.func.operands(next);
        let (_, step) = [(a, b), (b, a)].into_iter().find(|&(base, _)| base == param)?;
        let step = Some(step).filter(|&step| self.is_invariant(id, step))?;
        Some(Variable { param, ty, start, step: Step::Invariant(step) })
    }

    /// The value with which a parameter of the header enters the loop, if there is just one.
    pub fn start(&self, id: LoopId, param: Value) -> Option<Value> {
        self.is_header_param(id, param).then(|| self.passed(&self.loops[id].entries, param))?
    }

    /// The least and the most that one iteration adds to a parameter of the header, before
    /// wrapping. For a string or slice it is about the length.
    pub fn progress(&self, id: LoopId, param: Value) -> Option<Range> {
        if !self.is_header_param(id, param) {
            return None;
        }
        let mut fuel = FUEL;
        self.merged_distance(&self.loops[id].back_edges, param, param, &mut fuel)
    }

    /// The loop's best counter: one that cannot wrap, if it has one.
    pub fn counter(&self, id: LoopId) -> Option<Counter> {
        let counters = self.tests(id).flat_map(|test| [true, false].map(|up| (test, up)));
        let counters = counters.filter_map(|(test, up)| self.counter_of(id, test, up));
        counters.min_by_key(|counter| !counter.cannot_wrap)
    }

    /// The exit tests on integers that every iteration passes, the last one first.
    pub fn tests(&self, id: LoopId) -> impl Iterator<Item = Test> {
        let latches = self.loops[id].back_edges.iter().map(|edge| edge.from);
        let last = latches.reduce(|a, b| self.dominators.common(a, b));
        let header = self.loops[id].header;
        let up = move |&block: &_| self.dominators.parent(block).filter(|_| block != header);
        // A test in an inner loop is left out, so that each test runs once in an iteration.
        let own = move |&block: &_| self.loops.innermost(block) == Some(id);
        std::iter::successors(last, up).filter(own).filter_map(move |from| {
            let branch = self.func.terminator(from);
            if self.func.op(branch) != Op::Branch {
                return None;
            }
            let edges = [0, 1].map(|index| EdgeId { from, index });
            let (stay, exit) = match edges.map(|it| self.loops.contains(id, self.func.target(it))) {
                [true, false] => (edges[0], edges[1]),
                [false, true] => (edges[1], edges[0]),
                _ => return None,
            };
            let (cmp, left, right) =
                comparison(self.func, self.func.arg(branch, 0), stay.index == 0)?;
            Some(Test { cmp, left, right, stay, exit })
        })
    }

    /// Whether a value is the same in every iteration: it is defined outside the loop, or is a
    /// small expression of such values, like `len(s)-1`, that is safe to compute anywhere.
    pub fn is_invariant(&self, id: LoopId, value: Value) -> bool {
        self.is_invariant_within(id, value, INVARIANT_DEPTH)
    }

    /// The parameter of the header that a value is a constant away from, and that constant. The
    /// length of a string or slice stands for the parameter itself.
    pub fn offset_from_param(&self, id: LoopId, mut value: Value) -> Option<(Value, i128)> {
        let mut offset = 0;
        for _ in 0..FUEL {
            if self.is_header_param(id, value) {
                return Some((value, offset));
            }
            let (base, distance) = self.step_back(value)?;
            (value, offset) = (base, offset + distance.single()?);
        }
        None
    }

    fn counter_of(&self, id: LoopId, test: Test, left_counts: bool) -> Option<Counter> {
        let (tested, limit) =
            if left_counts { (test.left, test.right) } else { (test.right, test.left) };
        let (param, offset) = self.offset_from_param(id, tested)?;
        let variable = self.variable(id, param)?;
        let Step::Constant(step) = variable.step else { return None };
        let limits = self.range(limit);
        let first = self.range(variable.start).plus(Range::exactly(offset)).wrapped(variable.ty);
        let approaches = match test.cmp {
            Cmp::Lt | Cmp::Le => step != 0 && (step > 0) == left_counts,
            // Single steps toward the limit cannot miss it, so `!=` is as good as `<`.
            Cmp::Ne => {
                step == 1 && first.high <= limits.low || step == -1 && first.low >= limits.high
            }
            Cmp::Eq => false,
        };
        if !approaches || !self.is_invariant(id, limit) {
            return None;
        }
        let inclusive = test.cmp == Cmp::Le;
        let cannot_wrap = stops_before_wrapping(variable.ty, step, limits, inclusive);
        Some(Counter { variable, step, offset, limit, inclusive, test, cannot_wrap })
    }

    pub(super) fn range(&self, value: Value) -> Range {
        Range::of(self.func, self.types, value)
    }

    pub(super) fn is_header_param(&self, id: LoopId, value: Value) -> bool {
        self.func.op(value) == Op::Param && self.func.block_of(value) == Some(self.loops[id].header)
    }

    /// What all of these edges pass to a parameter, if they agree.
    pub(super) fn passed(&self, edges: &[EdgeId], param: Value) -> Option<Value> {
        let index = self.func.param_index(param)?;
        let mut args = edges.iter().map(|&edge| self.func.edge_arg(edge, index));
        args.next().filter(|&first| args.all(|other| other == first))
    }

    fn is_invariant_within(&self, id: LoopId, value: Value, depth: u32) -> bool {
        let func = self.func;
        func.op(value).is_constant()
            || self.loops.is_invariant(func, id, value)
            || depth > 0
                && func.op(value) != Op::Param
                && (func.effects(value) == Effects::NONE || divides_by_constant(func, value))
                && func.args(value).all(|arg| self.is_invariant_within(id, arg, depth - 1))
    }

    /// How far from `origin` the values are that these edges pass to `param`.
    fn merged_distance(
        &self,
        edges: &[EdgeId],
        param: Value,
        origin: Value,
        fuel: &mut u32,
    ) -> Option<Range> {
        let index = self.func.param_index(param)?;
        let mut each =
            edges.iter().map(|&it| self.distance(self.func.edge_arg(it, index), origin, fuel));
        let first = each.next()??;
        each.try_fold(first, |all, one| Some(all.union(one?)))
    }

    fn distance(&self, value: Value, origin: Value, fuel: &mut u32) -> Option<Range> {
        *fuel = fuel.checked_sub(1)?;
        if value == origin {
            return Some(Range::exactly(0));
        }
        if self.func.op(value) == Op::Param {
            let block = self.func.block_of(value)?;
            let edges = self.cfg.incoming(block);
            let is_join = edges.iter().all(|it| self.cfg.rank(it.from) < self.cfg.rank(block));
            return is_join.then(|| self.merged_distance(edges, value, origin, fuel))?;
        }
        let (base, step) = self.step_back(value)?;
        Some(self.distance(base, origin, fuel)?.plus(step))
    }

    /// A value as an earlier one plus an amount. Strings and slices stand for their lengths.
    fn step_back(&self, value: Value) -> Option<(Value, Range)> {
        let func = self.func;
        let is_sequence = |value| matches!(func.ty(value), Ty::Str | Ty::Slice);
        let amount = |amount| {
            self.range(amount).wrapped(func.ty(amount).as_int().map_or(IntTy::I64, IntTy::signed))
        };
        let is_int = func.ty(value).as_int().is_some();
        match func.op(value) {
            Op::Binary(BinOp::Add) if is_int => {
                let [a, b] = func.operands(value);
                Some(if func.constant(a).is_some() { (b, amount(a)) } else { (a, amount(b)) })
            }
            Op::Binary(BinOp::Sub) if is_int => {
                Some((func.arg(value, 0), amount(func.arg(value, 1)).negated()))
            }
            Op::Extract(part::LEN) if is_sequence(func.arg(value, 0)) => {
                Some((func.arg(value, 0), Range::exactly(0)))
            }
            Op::Pack if is_sequence(value) => {
                Some((func.arg(value, part::LEN as usize), Range::exactly(0)))
            }
            Op::Builtin(Builtin::Append, _) => {
                Some((func.arg(value, 0), amount(func.arg(value, 1))))
            }
            Op::Extract(1) => {
                let [_, offset] = decoded_offset(func, func.arg(value, 0))?;
                Some((offset, Range::new(1, char::MAX.len_utf8() as i128)))
            }
            _ => None,
        }
    }
}

impl Counter {
    /// The last limit at which the step after a passed test still fits the type.
    pub fn furthest_limit(&self) -> i128 {
        furthest_limit(self.variable.ty, self.step, self.inclusive)
    }

    /// How many times the test passes before it fails, if that is a constant. Another exit may
    /// end the loop sooner. What stands before the test runs once more than this.
    pub fn trips(&self, func: &Function) -> Option<u64> {
        let start = func.int_constant(self.variable.start).filter(|_| self.cannot_wrap)?;
        let first = Int::new(self.variable.ty, start.value() + self.offset).value();
        let distance = (func.int_constant(self.limit)?.value() - first) * self.step.signum();
        let beyond_first = distance - i128::from(!self.inclusive);
        u64::try_from((beyond_first.div_euclid(self.step.abs()) + 1).max(0)).ok()
    }

    /// Computes [`Counter::trips`] at the cursor as a `u64`, given the limit as it is known there.
    pub fn emit_trips(&self, builder: &mut Builder<'_>, limit: Value) -> Value {
        let ty = Ty::Int(self.variable.ty);
        let mut first = self.variable.start;
        if self.offset != 0 {
            let offset = builder.int(ty, self.offset);
            first = builder.binary(BinOp::Add, first, offset);
        }
        let (low, high) = if self.step > 0 { (first, limit) } else { (limit, first) };
        let runs = builder.compare(if self.inclusive { Cmp::Le } else { Cmp::Lt }, low, high);
        // Where it runs at all, the distance is right without a sign, even across the whole type.
        let [low, high] = [low, high].map(|end| builder.emit(Op::Convert, Ty::UINT, &[end]));
        let mut trips = builder.binary(BinOp::Sub, high, low);
        if self.inclusive || self.step.abs() > 1 {
            let steps = [
                (BinOp::Sub, i128::from(!self.inclusive)),
                (BinOp::Div, self.step.abs()),
                (BinOp::Add, 1),
            ];
            for (op, number) in steps {
                let number = builder.int(Ty::UINT, number);
                trips = builder.binary(op, trips, number);
            }
        }
        let zero = builder.int(Ty::UINT, 0);
        builder.emit(Op::Select, Ty::UINT, &[runs, trips, zero])
    }
}

/// Makes a value that [`Induction::is_invariant`] available at the cursor, in front of the loop.
pub fn copy_invariant(builder: &mut Builder<'_>, loops: &Loops, id: LoopId, value: Value) -> Value {
    if loops.is_invariant(builder, id, value) {
        return value;
    }
    let args: Values = builder.args(value).collect();
    let args: Values = args.iter().map(|&arg| copy_invariant(builder, loops, id, arg)).collect();
    let copy = builder.emit(builder.op(value), builder.ty(value), &args);
    builder.note_clone(copy, value);
    copy
}

/// The comparison of integers that holds when `condition` is `truth`.
pub fn comparison(func: &Function, condition: Value, truth: bool) -> Option<(Cmp, Value, Value)> {
    match func.op(condition) {
        Op::Unary(UnOp::Not) => comparison(func, func.arg(condition, 0), !truth),
        Op::Compare(cmp) => {
            let [a, b] = func.operands(condition);
            func.ty(a).as_int()?;
            Some(if truth { (cmp, a, b) } else { opposite(cmp, a, b) })
        }
        _ => None,
    }
}

/// The comparison that holds exactly when `a cmp b` does not. NaN breaks this for `<` and `<=`.
pub fn opposite<T>(cmp: Cmp, a: T, b: T) -> (Cmp, T, T) {
    match cmp {
        Cmp::Eq => (Cmp::Ne, a, b),
        Cmp::Ne => (Cmp::Eq, a, b),
        Cmp::Lt => (Cmp::Le, b, a),
        Cmp::Le => (Cmp::Lt, b, a),
    }
}

/// Whether a value that passed its test against any of `limits` can take a `step` without wrapping.
pub(super) fn stops_before_wrapping(ty: IntTy, step: i128, limits: Range, inclusive: bool) -> bool {
    let furthest = furthest_limit(ty, step, inclusive);
    if step > 0 { limits.high <= furthest } else { limits.low >= furthest }
}

fn furthest_limit(ty: IntTy, step: i128, inclusive: bool) -> i128 {
    let end = if step > 0 { ty.highest() } else { ty.lowest() };
    end - step + if inclusive { 0 } else { step.signum() }
}

pub fn divides_by_constant(func: &Function, value: Value) -> bool {
    matches!(func.op(value), Op::Binary(BinOp::Div | BinOp::Rem))
        && func.constant(func.arg(value, 1)).is_some_and(|bits| bits != 0)
}
