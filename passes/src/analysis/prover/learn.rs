//! Facts from control flow: a branch teaches where its edge dominates, and a check where it has passed.

use ir::{BinOp, Block, Check, Cmp, Condition, EdgeId, IntTy, Op, Ty, UnOp, Value};

use super::Prover;
use super::atoms::Linear;
use super::facts::{Lead, Source};
use super::points::Extent;
use crate::analysis::induction::comparison;

/// How many steps of `&&`, `||` and `!` one condition is followed through.
const CONDITION_FUEL: u32 = 12;
/// A block with more edges into it is not split into cases.
pub const MOST_CASES: usize = 16;

/// Where a fact holds, and the branch or check that says so.
#[derive(Clone, Copy)]
struct Lesson {
    extent: Extent,
    teacher: Value,
}

impl Prover<'_> {
    pub(super) fn learn_all(&mut self) {
        let func = self.func;
        for index in 0..self.points.order.len() {
            let block = self.points.order[index];
            match self.points.entering(block) {
                Some(edge) => self.learn_edge(edge),
                None => self.note_cases(block),
            }
            for inst in func.insts(block) {
                if let Op::Check(check) = func.op(inst) {
                    self.learn_check(
                        check,
                        Lesson { extent: self.points.after(func, inst), teacher: inst },
                    );
                }
            }
            for edge in func.edges(block) {
                if self.points.entering(func.target(edge)) != Some(edge) {
                    self.learn_edge(edge);
                }
            }
        }
    }

    fn learn_edge(&mut self, edge: EdgeId) {
        let extent = self.points.edge(self.func, edge);
        self.learn_edge_within(edge, extent, &mut { CONDITION_FUEL });
        self.learn_stride(edge, extent);
    }

    fn learn_edge_within(&mut self, edge: EdgeId, extent: Extent, fuel: &mut u32) {
        let func = self.func;
        let lesson = Lesson { extent, teacher: func.terminator(edge.from) };
        match func.op(lesson.teacher) {
            Op::Branch => {
                self.learn_truth(func.arg(lesson.teacher, 0), edge.index == 0, lesson, fuel)
            }
            Op::Switch => {
                let is_default = edge.index as usize + 1 == func.edges(edge.from).len();
                let (index, case) =
                    (self.exact(func.arg(lesson.teacher, 0)), Linear::constant(edge.index.into()));
                self.learn_relation(
                    if is_default { Cmp::Le } else { Cmp::Eq },
                    &case,
                    &index,
                    &[],
                    lesson,
                );
            }
            _ => {}
        }
    }

    fn learn_truth(&mut self, condition: Value, truth: bool, lesson: Lesson, fuel: &mut u32) {
        let func = self.func;
        let Some(left) = fuel.checked_sub(1) else { return };
        *fuel = left;
        match (func.op(condition), truth) {
            (Op::Unary(UnOp::Not), _) => {
                self.learn_truth(func.arg(condition, 0), !truth, lesson, fuel)
            }
            (Op::Binary(BinOp::And), true) | (Op::Binary(BinOp::Or), false) => {
                func.args(condition)
                    .for_each(|operand| self.learn_truth(operand, truth, lesson, fuel));
            }
            (Op::Param, _) => self.learn_path(condition, truth, lesson, fuel),
            (Op::Compare(cmp @ (Cmp::Eq | Cmp::Ne)), _)
                if func.ty(func.arg(condition, 0)) == Ty::Str =>
            {
                let [a, b] = func.operands(condition).map(|text| self.part(text, ir::part::LEN));
                if (cmp == Cmp::Eq) == truth {
                    self.learn_relation(Cmp::Eq, &a, &b, &[], lesson);
                } else if b == Linear::ZERO {
                    self.learn_relation(Cmp::Ne, &a, &b, &[], lesson);
                }
            }
            _ => {
                if let Some((cmp, a, b)) = comparison(func, condition, truth) {
                    self.learn_comparison(cmp, a, b, lesson);
                }
            }
        }
    }

    /// The value of `a && b` is a parameter. If only one edge can have given it this truth, that
    /// edge was taken, and so were those that dominate it.
    fn learn_path(&mut self, param: Value, truth: bool, lesson: Lesson, fuel: &mut u32) {
        let (func, dominators) = (self.func, self.induction.dominators);
        let (Some(join), Some(index)) = (func.block_of(param), func.param_index(param)) else {
            return;
        };
        let edges = self.induction.cfg.incoming(join);
        if edges.len() > MOST_CASES || !self.is_join(join) {
            return;
        }
        let may_give =
            |edge: &&EdgeId| func.constant(func.edge_arg(**edge, index)) != Some(u64::from(!truth));
        let mut possible = edges.iter().filter(may_give);
        let (Some(&edge), None) = (possible.next(), possible.next()) else { return };
        self.learn_truth(func.edge_arg(edge, index), truth, lesson, fuel);
        self.learn_edge_within(edge, lesson.extent, fuel);
        let above = std::iter::successors(Some(edge.from), |&block| dominators.parent(block));
        for block in above.take_while(|&block| !dominators.dominates(block, join)).take(MOST_CASES)
        {
            if let Some(edge) = self.points.entering(block) {
                self.learn_edge_within(edge, lesson.extent, fuel);
            }
        }
    }

    /// Whether every edge into a block comes from above it.
    pub(super) fn is_join(&self, block: Block) -> bool {
        let cfg = self.induction.cfg;
        cfg.incoming(block).iter().all(|edge| cfg.rank(edge.from) < cfg.rank(block))
    }

    fn learn_comparison(&mut self, cmp: Cmp, a: Value, b: Value, lesson: Lesson) {
        let ty = self.func.ty(a).as_int().expect("the comparison is of integers");
        let (left, right) = (self.exact(a), self.exact(b));
        self.learn_relation(cmp, &left, &right, &[], lesson);
        if ty.is_signed() || !matches!(cmp, Cmp::Lt | Cmp::Le) || self.wrapped_atom(&left).is_none()
        {
            return;
        }
        // `uint(i) < uint(n)` says `0 <= i && i < n`, if `n` is not negative.
        let (limit, provided) =
            match self.wrapped_atom(&right).filter(|_| self.func.op(b) == Op::Convert) {
                Some(_) => (self.signed(b, ty), self.signed(b, ty)),
                None => (right, right.negated().plus_constant(ty.signed().highest())),
            };
        let index = self.signed(a, ty);
        self.learn(index, &[provided], lesson);
        self.learn_relation(cmp, &index, &limit, &[provided], lesson);
    }

    fn learn_check(&mut self, check: Check, lesson: Lesson) {
        let func = self.func;
        let operand = func.arg(lesson.teacher, 0);
        let Some(ty) = func.ty(operand).as_int() else { return };
        let checked = self.exact(operand);
        match check.condition() {
            Condition::NotZero => {
                self.learn_relation(Cmp::Ne, &checked, &Linear::ZERO, &[], lesson)
            }
            Condition::NotNegative => self.learn(checked, &[], lesson),
            Condition::Within(cmp) => {
                let limit = func.arg(lesson.teacher, 1);
                if ty.is_signed() {
                    let limit = self.exact(limit);
                    let provided = [limit.negated().plus_constant(IntTy::I64.highest())];
                    self.learn(checked, &provided, lesson);
                    self.learn_relation(cmp, &checked, &limit, &provided, lesson);
                } else {
                    self.learn_comparison(cmp, operand, limit, lesson);
                }
            }
        }
    }

    fn learn_relation(
        &mut self,
        cmp: Cmp,
        a: &Linear,
        b: &Linear,
        provided: &[Linear],
        lesson: Lesson,
    ) {
        let Some(gap) = b.minus(a) else { return };
        match cmp {
            Cmp::Lt => self.learn(gap.plus_constant(-1), provided, lesson),
            Cmp::Le => self.learn(gap, provided, lesson),
            Cmp::Eq => {
                [gap, gap.negated()].into_iter().for_each(|gap| self.learn(gap, provided, lesson))
            }
            // A gap that is not zero is at least one, on whichever side it lies.
            Cmp::Ne => {
                for gap in [gap, gap.negated()] {
                    self.learn(gap.plus_constant(-1), &[gap], lesson);
                }
            }
        }
    }

    /// A counter that starts at a multiple of its step, and is below another, is a whole step below.
    fn learn_stride(&mut self, edge: EdgeId, extent: Extent) -> Option<()> {
        let (func, loops) = (self.func, self.induction.loops);
        let id = loops.headed_by(edge.from).filter(|_| func.edges(edge.from).len() == 2)?;
        let counter = self
            .induction
            .counter(id)
            .filter(|it| it.test.stay == edge && it.step > 1 && !it.inclusive)?;
        let first = func.int_constant(counter.variable.start)?.value() + counter.offset;
        let never_wraps = counter.cannot_wrap && counter.variable.ty.holds(first);
        if first % counter.step != 0 || !(never_wraps || counter.step.count_ones() == 1) {
            return None;
        }
        let (tested, limit) = (self.exact(counter.test.left), self.exact(counter.limit));
        let is_multiple =
            [limit.constant, limit.common_factor().into()].iter().all(|it| it % counter.step == 0);
        let step = Some(Linear::constant(counter.step))
            .filter(|_| counter.variable.ty.holds(counter.step))?;
        let remainder = self.atoms.apply(BinOp::Rem, counter.variable.ty, &limit, &step);
        let provided: &[Linear] = if is_multiple { &[] } else { &[remainder.negated(), remainder] };
        let form = limit.minus(&tested)?.plus_constant(-counter.step);
        self.file(form, provided, extent, Source::Stride(func.terminator(edge.from)));
        Some(())
    }

    /// After `a || b`, what follows from each holds. The edges into such a block all branch on
    /// some atom, so a search that is stuck on that atom can try them one by one.
    fn note_cases(&mut self, block: Block) {
        let (func, edges) = (self.func, self.induction.cfg.incoming(block));
        let tested = |edge: &EdgeId| {
            // An arm with nothing in it is as good as the edge that leads to it.
            let is_empty = func.first_inst(edge.from).is_some_and(|inst| func.op(inst) == Op::Jump);
            let edge = if is_empty { self.points.entering(edge.from)? } else { *edge };
            let branch =
                Some(func.terminator(edge.from)).filter(|&it| func.op(it) == Op::Branch)?;
            comparison(func, func.arg(branch, 0), true).map(|(_, a, b)| [a, b])
        };
        if !(2..=MOST_CASES).contains(&edges.len())
            || !edges.iter().all(|edge| tested(edge).is_some())
        {
            return;
        }
        let operands: Vec<[Value; 2]> = edges.iter().filter_map(tested).collect();
        let forms: Vec<[Linear; 2]> =
            operands.iter().map(|pair| pair.map(|it| self.exact(it))).collect();
        for atom in forms[0].iter().flat_map(Linear::atoms) {
            if forms.iter().all(|pair| pair.iter().any(|form| form.coefficient(atom) != 0)) {
                self.facts.file(atom, Lead::Cases(block), self.points.block(block));
            }
        }
    }

    fn learn(&mut self, form: Linear, provided: &[Linear], lesson: Lesson) {
        self.file(form, provided, lesson.extent, Source::Test(lesson.teacher));
    }

    fn file(&mut self, form: Linear, provided: &[Linear], extent: Extent, source: Source) {
        let Some(fact) = self.add_fact(form, provided, extent, source) else { return };
        for &(atom, coefficient) in form.terms() {
            self.facts.file(atom, Lead::Fact(fact), extent);
            for operand in self.atoms.operands(atom) {
                self.facts.file(
                    operand,
                    Lead::Through { atom, from_below: coefficient > 0 },
                    extent,
                );
            }
        }
    }
}
