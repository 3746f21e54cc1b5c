//! Bounds-check elimination: removes the checks that cannot fail, and the branches that cannot go
//! both ways.
//!
//! In `for i := 0; i < len(s); i++ { sum += s[i] }` the loop's test implies the check. The same
//! goes for checks on slicing, on divisors, on shift counts and on `make`. The reasoning is all in
//! [`crate::analysis::prover`]: a removal carries its proof, and a check that stays names the
//! fact that was missing.
//!
//! A proof may rest on a check that is removed too. That is sound, because the earlier check still
//! would pass: were any removed check to fail, the first to fail would contradict its own proof.

use ir::{
    Cfg, Check, Dominators, EdgeId, Editor, Function, Loops, Op, Remark, Scope, Ty, Value, Values,
};

use crate::Context;
use crate::analysis::induction::{Induction, comparison};
use crate::analysis::prover::{Missing, Prover};
use crate::values::fold::always_take;

enum Verdict {
    Passes(Check),
    MayFail,
    AlwaysTakes(EdgeId),
    /// A reslice leaves some capacity, so its address needs no guard against leaving the object.
    LeavesCapacity(ir::TypeId),
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    for (inst, verdict, remark) in judge_all(edit.func(), cx, edit.is_recording()) {
        let why = |_: Scope<'_>| remark.clone();
        match verdict {
            Verdict::MayFail => edit.keep(inst, &why),
            Verdict::Passes(_) => {
                _ = edit.rewrite(inst, &why, |builder| remove_check(builder, cx, inst))
            }
            Verdict::AlwaysTakes(edge) => {
                edit.rewrite(inst, &why, |builder| always_take(builder, edge));
            }
            Verdict::LeavesCapacity(elem) => drop(edit.rewrite(inst, &why, |builder| {
                let operands: [Value; 2] = builder.operands(inst);
                let address = builder.emit(Op::ElemAddr(elem), Ty::Ptr, &operands);
                builder.replace(inst, address);
            })),
        }
    }
}

/// Removes a check that is sure to pass, or under `-verify` leaves it as an assertion.
pub fn remove_check(builder: &mut ir::Builder<'_>, cx: &Context<'_>, inst: Value) {
    if let Op::Check(check) = builder.op(inst)
        && cx.assert_checks
    {
        let args: Values = builder.args(inst).collect();
        builder.effect(Op::Assert(check), &args);
    }
    builder.remove(inst);
}

fn judge_all(func: &Function, cx: &Context<'_>, in_words: bool) -> Vec<(Value, Verdict, Remark)> {
    let cfg = Cfg::new(func);
    let mut questions = cfg.insts(func);
    questions.retain(|&inst| match func.op(inst) {
        Op::Check(check) => check != Check::Nil,
        Op::Branch => comparison(func, func.arg(inst, 0), true).is_some(),
        op => matches!(op, Op::SliceAddr(_)),
    });
    // A lone branch has nothing to learn from.
    if questions.len() <= 1 && questions.iter().all(|&inst| func.op(inst) == Op::Branch) {
        return Vec::new();
    }
    let dominators = Dominators::new(func, &cfg);
    let loops = Loops::new(&cfg, &dominators);
    let mut prover = Prover::new(
        cx.program,
        Induction { func, types: cx.types, cfg: &cfg, dominators: &dominators, loops: &loops },
    );
    let judge = |inst| {
        let (verdict, outcome) = match func.op(inst) {
            Op::Check(check) => match prover.passes(inst) {
                Ok(proof) => (Verdict::Passes(check), Ok(proof)),
                Err(missing) => (Verdict::MayFail, Err(missing)),
            },
            Op::SliceAddr(elem) => {
                (Verdict::LeavesCapacity(elem), Ok(prover.at_least(func.arg(inst, 2), 1, inst)?))
            }
            _ => {
                let (truth, proof) = prover.outcome(func.arg(inst, 0), inst)?;
                (
                    Verdict::AlwaysTakes(EdgeId {
                        from: func.block_of(inst)?,
                        index: u32::from(!truth),
                    }),
                    Ok(proof),
                )
            }
        };
        let remark = match outcome {
            _ if !in_words => Remark::default(),
            Ok(proof) => prover.explain(&proof, success(prover.scope(), inst, &verdict)),
            Err(missing) => prover.explain_known(
                func.arg(inst, 0),
                inst,
                refusal(prover.scope(), inst, missing),
            ),
        };
        Some((inst, verdict, remark))
    };
    questions.into_iter().filter_map(judge).collect()
}

fn success(scope: Scope<'_>, inst: Value, verdict: &Verdict) -> Remark {
    let operand = |index| scope.describe(scope.func.arg(inst, index));
    let (rule, text) = match *verdict {
        Verdict::Passes(check) => {
            let condition = match check {
                Check::Divisor => format!("{} != 0", operand(0)),
                Check::Shift => format!("{} >= 0", operand(0)),
                _ => format!("0 <= {}", upper_bound(scope, inst, check)),
            };
            ("check-proved", format!("removed the {}: `{condition}` always holds", noun(check)))
        }
        Verdict::AlwaysTakes(edge) => (
            "branch-proved",
            format!("removed the branch: `{}` is always {} here", operand(0), edge.index == 0),
        ),
        _ => (
            "capacity-proved",
            "simplified the address of a reslice: some capacity always remains".to_string(),
        ),
    };
    Remark::new(text).rule(rule).caused_by(scope.func.args(inst))
}

fn refusal(scope: Scope<'_>, inst: Value, missing: Missing) -> Remark {
    let Op::Check(check) = scope.func.op(inst) else { unreachable!("only a check is refused") };
    let operand = scope.describe(scope.func.arg(inst, 0));
    let (rule, reason) = match missing {
        Missing::UpperBound => {
            ("no-upper-bound", format!("nothing shows that `{}`", upper_bound(scope, inst, check)))
        }
        Missing::LowerBound => ("no-lower-bound", format!("nothing shows that `{operand} >= 0`")),
        Missing::NotZero => ("may-be-zero", format!("nothing shows that `{operand} != 0`")),
        Missing::Fuel => {
            ("out-of-fuel", format!("the search for a proof about `{operand}` reached its limit"))
        }
    };
    Remark::new(format!("kept the {}: {reason}", noun(check))).rule(rule)
}

fn upper_bound(scope: Scope<'_>, inst: Value, check: Check) -> String {
    let [operand, limit] = scope.func.operands(inst).map(|value| scope.describe(value));
    format!("{operand} {} {limit}", if check == Check::Bounds { "<" } else { "<=" })
}

fn noun(check: Check) -> &'static str {
    match check {
        Check::Divisor => "check for division by zero",
        Check::Shift => "check for a negative shift",
        Check::MakeLen | Check::MakeCap => "check on the size given to make",
        _ => "bounds check",
    }
}
