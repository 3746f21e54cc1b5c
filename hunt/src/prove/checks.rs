//! What a run of `bce` claimed: that a check passes, that a branch goes one way, or that a reslice
//! leaves capacity. The prover is asked only for its loop invariants, which are then proved afresh.

use anyhow::Result;
use ir::{BinOp, Block, Cmp, EdgeId, Function, Op, Outcome, Program, Stage, Value};
use passes::claims::{self, Invariant};

use super::code::{Claim, Code, Goal, Point};
use super::meaning::Term;
use super::{Opinion, Topic};

impl Opinion {
    pub(super) fn judge_checks(
        &mut self,
        program: &Program,
        before: &Function,
        stage: &Stage,
    ) -> Result<()> {
        let done = stage.events.iter().filter(|event| event.outcome == Outcome::Done);
        let subjects: Vec<Value> = done.map(|event| event.subject).collect();
        if subjects.is_empty() {
            return Ok(());
        }
        let mut code = Code::new(program, before);
        let mut guesses = claims::invariants(program, before);
        guesses.extend(code.blocks().iter().flat_map(|&block| strides(&code, block)));
        code.adopt(&mut self.solver, guesses)?;
        for subject in subjects {
            let (topic, claim) = claim(&code, &stage.after, subject);
            let goal =
                Goal { at: Point::Before(subject), premises: &[], claim: Claim::Holds(&claim) };
            let verdict = code.judge(&mut self.solver, &goal)?;
            self.tally.add(topic, verdict, || super::place(program, before, subject));
        }
        Ok(())
    }
}

fn claim(code: &Code<'_>, after: &Function, subject: Value) -> (Topic, Term) {
    let (meaning, func) = (code.meaning, code.meaning.func);
    match func.op(subject) {
        Op::Check(_) => (Topic::Checks, meaning.passes(subject).expect("it is about integers")),
        Op::SliceAddr(_) => {
            (Topic::Reslices, !meaning.value(func.arg(subject, 2)).compare_with(Cmp::Le, 0))
        }
        Op::Branch => {
            let from = func.block_of(subject).expect("it is in the function");
            let [first, second] = [0, 1].map(|index| EdgeId { from, index });
            let mut old = func.edge(first);
            old.args.iter_mut().for_each(|arg| *arg = after.resolve(*arg));
            let taken = if after.edge(first) == old { first } else { second };
            (Topic::Branches, meaning.condition(taken).expect("it is a branch"))
        }
        op => panic!("what does `bce` claim about `{}`?", op.name()),
    }
}

/// Guesses that a counter which starts at a constant stays a multiple of its step away from it.
fn strides(code: &Code<'_>, header: Block) -> Vec<Invariant> {
    let (meaning, func) = (code.meaning, code.meaning.func);
    let guess = |&param: &Value| {
        let passed = |edge: Option<EdgeId>| Some(code.passed((param, None), edge?).0);
        let start = func.int_constant(passed(code.forward_edges(header).next())?)?.value();
        let next = passed(code.back_edges(header).next())?;
        let adds = func.op(next) == Op::Binary(BinOp::Add) && func.arg(next, 0) == param;
        let step = func.int_constant(func.arg(Some(next).filter(|_| adds)?, 1))?.value();
        let remainder = Some((meaning.value(param) - start) % step).filter(|_| step > 1)?;
        let multiples = vec![(-1, remainder.compare_with(Cmp::Ne, 0).to(ir::IntTy::I64))];
        Some(Invariant { header, multiples, constant: 0 })
    };
    func.params(header).iter().filter_map(guess).collect()
}
