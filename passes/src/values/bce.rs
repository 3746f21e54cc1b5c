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
    Cfg, Check, Cmp, Condition, Dominators, EdgeId, Editor, Function, Kind, Loops, Op, Remark,
    Scope, Ty, Value,
};

use crate::Context;
use crate::analysis::glossary::Glossary;
use crate::analysis::induction::{Induction, comparison};
use crate::analysis::prover::{Missing, Prover};
use crate::transform::checks::remove_check;
use crate::transform::graph::always_take;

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
        let mut names = Glossary::new(prover.scope());
        let remark = match outcome {
            _ if !in_words => Remark::default(),
            Ok(proof) => {
                let remark = success(&mut names, inst, &verdict);
                prover.explain(&proof, &mut names, remark)
            }
            Err(missing) => {
                let remark = refusal(&mut names, inst, missing);
                prover.explain_known(func.arg(inst, 0), inst, &mut names, remark)
            }
        };
        Some((inst, verdict, remark))
    };
    questions.into_iter().filter_map(judge).collect()
}

fn success(names: &mut Glossary<'_>, inst: Value, verdict: &Verdict) -> Remark {
    let func = names.scope.func;
    let remark = match *verdict {
        Verdict::Passes(check) => {
            let fact = match check.condition() {
                Condition::Within(cmp) => {
                    let upper = upper_bound(names, inst, cmp);
                    let operand = func.arg(inst, 0);
                    let has_sign = func.ty(operand) == Ty::INT && func.constant(operand).is_none();
                    let lower = has_sign.then(|| format!("0 <= {}", names.number(operand).text));
                    lower.into_iter().chain(upper).reduce(|a, b| format!("{a} && {b}"))
                }
                _ => lone_condition(names, inst, check),
            };
            Kind::CheckProved { check, within: callee(names.scope, inst), claim: names.claim(fact) }
                .remark()
        }
        Verdict::AlwaysTakes(edge) => {
            let taken = comparison(func, func.arg(inst, 0), edge.index == 0);
            let fact = taken.and_then(|(cmp, a, b)| names.comparison(cmp, a, b));
            Kind::BranchProved { claim: names.claim(fact) }.remark()
        }
        _ => Remark::new("simplified the address of a reslice")
            .because("some capacity always remains")
            .rule("capacity-proved"),
    };
    remark.caused_by(func.args(inst))
}

fn refusal(names: &mut Glossary<'_>, inst: Value, missing: Missing) -> Remark {
    let Op::Check(check) = names.scope.func.op(inst) else {
        unreachable!("only a check is refused")
    };
    let fact = match check.condition() {
        Condition::Within(cmp) if missing != Missing::LowerBound => upper_bound(names, inst, cmp),
        _ => lone_condition(names, inst, check),
    };
    let rule = match missing {
        Missing::UpperBound => "no-upper-bound",
        Missing::LowerBound => "no-lower-bound",
        Missing::NotZero => "may-be-zero",
        Missing::Fuel => "out-of-fuel",
    };
    let (within, ran_out) = (callee(names.scope, inst), missing == Missing::Fuel);
    Kind::CheckKept { check, within, missing: names.claim(fact), ran_out }.remark().rule(rule)
}

fn upper_bound(names: &mut Glossary<'_>, inst: Value, cmp: Cmp) -> Option<String> {
    names.name_index(inst);
    let [operand, limit] = names.scope.func.operands(inst);
    names.comparison(cmp, operand, limit)
}

/// What a check asks of its first operand alone.
fn lone_condition(names: &mut Glossary<'_>, inst: Value, check: Check) -> Option<String> {
    names.name_index(inst);
    let operand = names.number(names.scope.func.arg(inst, 0)).text;
    let sign = if check.condition() == Condition::NotZero { "!=" } else { ">=" };
    (operand != "0").then(|| format!("{operand} {sign} 0"))
}

/// The inlined function that an instruction was written in.
fn callee(scope: Scope<'_>, inst: Value) -> Option<String> {
    Some(scope.program.short_name(scope.func.position(inst).inlined?.callee).to_string())
}
