//! The second opinion must be able to say no. Each proof here stands beside a claim that is false.

use ir::eval::{self, Scalar};
use ir::{BinOp, Cmp, Int, IntTy, Op, Program, Ty, UnOp};
use passes::claims::{Expr, Invariant};

use super::code::{Claim, Code, Goal, Point};
use super::query::{Query, Theory};
use super::solver::{Answer, Solver};
use super::{Verdict, rules};
use crate::number::Limits;

fn solver() -> Option<Solver> {
    let solver = Solver::start().ok();
    if solver.is_none() {
        assert!(std::env::var_os("CI").is_none(), "CI needs `z3`");
        // Written past the test harness, which would hide it.
        std::io::Write::write_all(&mut std::io::stderr(), b"skipped: needs `z3`\n").unwrap();
    }
    solver
}

#[test]
fn both_theories_agree_with_the_evaluator() {
    let Some(mut solver) = solver() else { return };
    let mut rng = fastrand::Rng::with_seed(1);
    let unary = UnOp::ALL.iter().map(|&op| (Op::Unary(op), 1));
    let binary = BinOp::ALL.iter().map(|&op| (Op::Binary(op), 2));
    let comparisons = Cmp::ALL.iter().map(|&cmp| (Op::Compare(cmp), 2));
    for (op, arity) in unary.chain(binary).chain(comparisons).chain([(Op::Convert, 1); 4]) {
        let mut cases = Vec::new();
        for &ty in IntTy::ALL.iter().cycle().take(64) {
            let other = IntTy::ALL[rng.usize(..IntTy::ALL.len())];
            let is_shift = matches!(op, Op::Binary(op) if op.is_shift());
            let types = [ty, if is_shift { other } else { ty }];
            let args: Vec<Int> = types[..arity]
                .iter()
                .map(|&ty| Int::new(ty, Limits::from(ty).edge(&mut rng)))
                .collect();
            let scalars: Vec<Scalar> = args.iter().map(|&arg| arg.into()).collect();
            let result =
                eval::apply(op, Ty::Int(if op == Op::Convert { other } else { ty }), &scalars);
            cases.extend(result.map(|result| (args, result)));
        }
        for theory in [Theory::Integers, Theory::Bits] {
            let some_differs = |query: &mut Query| {
                let mut differences = String::new();
                for (args, result) in &cases {
                    let mut args: Vec<_> = args.iter().map(|&arg| query.number(arg)).collect();
                    args[0].constant = None;
                    if theory == Theory::Bits
                        || super::integers::apply(op, result.ty, &args).is_some()
                    {
                        let found = query.apply(op, result.ty, &args);
                        let expected = query.apply(Op::Const(result.bits), result.ty, &[]);
                        differences += &format!(" (distinct {found} {expected})");
                    }
                }
                query.assume(&format!("(or false{differences})"));
            };
            assert_eq!(
                solver.ask(theory, some_differs).unwrap(),
                Answer::Impossible,
                "{op:?} {theory:?}"
            );
        }
    }
}

#[test]
fn a_rule_that_fails_for_one_number_is_refuted() {
    let Some(mut solver) = solver() else { return };
    let x = |ty| Expr::Leaf(0, Ty::Int(ty));
    let mut judge = |left, right| rules::judge(&mut solver, &left, &right, &[].into()).unwrap();
    assert_eq!(judge(x(IntTy::U64) / 2, x(IntTy::U64) >> 1), Verdict::Confirmed);
    assert_eq!(judge(x(IntTy::I64) / 2, x(IntTy::I64) >> 1), Verdict::Refuted);
    let grows = x(IntTy::I64).compare(Cmp::Lt, x(IntTy::I64) + 1);
    assert_eq!(judge(grows, Expr::bool(true)), Verdict::Refuted);
}

fn parse(body: &str) -> Program {
    ir::text::parse("test", &format!("func f(v0: slice, v1: i64) {{\n{body}\n}}")).unwrap()
}

/// The verdict on the last check, after `guess` has had its say.
fn verdict(
    solver: &mut Solver,
    body: &str,
    guess: impl Fn(&Code<'_>) -> Vec<Invariant>,
) -> Verdict {
    let program = parse(body);
    let func = program.funcs.values().next().unwrap();
    let mut code = Code::new(&program, func);
    code.adopt(solver, guess(&code)).unwrap();
    let insts = func.blocks().flat_map(|block| func.insts(block));
    let check = insts.filter(|&inst| matches!(func.op(inst), Op::Check(_))).last().unwrap();
    let claim = code.meaning.passes(check).unwrap();
    let goal = Goal { at: Point::Before(check), premises: &[], claim: Claim::Holds(&claim) };
    code.judge(solver, &goal).unwrap()
}

#[test]
fn a_narrow_index_may_be_negative_unless_it_has_no_sign() {
    let Some(mut solver) = solver() else { return };
    let last = |narrow: &str| {
        format!(
            "b0:
                v2: i64 = len v0
                v3: i64 = const 1
                v4: bool = le v3, v2
                branch v4, b1, b2
            b1:
                v5: i64 = sub v2, v3
                v6: {narrow} = convert v5
                v7: i64 = convert v6
                check.bounds v7, v2
                return
            b2:
                return"
        )
    };
    assert_eq!(verdict(&mut solver, &last("u16"), |_| vec![]), Verdict::Confirmed);
    assert_eq!(verdict(&mut solver, &last("i16"), |_| vec![]), Verdict::Refuted);
}

#[test]
fn an_invariant_counts_only_if_each_iteration_keeps_it() {
    let Some(mut solver) = solver() else { return };
    let counting = |start: i32, step: i64| {
        format!(
            "b0:
                v2: i64 = len v0
                v3: i64 = const {start}
                jump b1(v3)
            b1(v4: i64):
                v5: bool = lt v4, v2
                branch v5, b2, b3
            b2:
                check.bounds v4, v2
                v6: i64 = const {step}
                v7: i64 = add v4, v6
                jump b1(v7)
            b3:
                return"
        )
    };
    let is_natural = |code: &Code<'_>| {
        let header = code.blocks()[1];
        let counter = code.meaning.value(code.meaning.func.params(header)[0]);
        vec![Invariant { header, multiples: vec![(1, counter)], constant: 0 }]
    };
    assert_eq!(verdict(&mut solver, &counting(0, 1), is_natural), Verdict::Confirmed);
    assert_eq!(verdict(&mut solver, &counting(-1, 1), is_natural), Verdict::Refuted);
    assert!(matches!(verdict(&mut solver, &counting(0, 1), |_| vec![]), Verdict::Open(_)));
    for step in [-1, i64::MAX] {
        assert!(matches!(verdict(&mut solver, &counting(1, step), is_natural), Verdict::Open(_)));
    }
}
