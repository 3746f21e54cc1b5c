//! Keeps an object alive while its address is being worked on as an integer.
//!
//! In `unsafe.Pointer(uintptr(p) + n - 1)` the sum on the way may lie past the object. The collector
//! can stop a goroutine at any instruction, so `p` must stay in sight until the result is there.

use ir::{Cfg, Editor, Function, Op, Place, Ty, Value, Values};

/// How many operations of one address are followed.
const FUEL: usize = 32;

pub fn keep_objects(edit: &mut Editor<'_>, cfg: &Cfg) {
    for inst in cfg.insts(edit) {
        if edit.op(inst) != Op::Convert || edit.ty(inst) != Ty::Ptr {
            continue;
        }
        let pointers = out_of_sight(edit, edit.arg(inst, 0));
        if !pointers.is_empty() {
            let why = "keeps an object alive while its address is an integer";
            edit.rewrite(inst, &why, |builder| {
                builder.place =
                    Place::Before(builder.next_inst(inst).expect("a terminator follows"));
                pointers.iter().for_each(|&pointer| _ = builder.effect(Op::KeepAlive, &[pointer]));
            });
        }
    }
}

/// The pointers that an integer is more than one operation away from.
fn out_of_sight(func: &Function, address: Value) -> Values {
    let (mut pending, mut pointers) = (vec![(address, 0)], Values::new());
    for _ in 0..FUEL {
        let Some((value, steps)) = pending.pop() else { break };
        match func.op(value) {
            Op::Convert if func.ty(func.arg(value, 0)) == Ty::Ptr => {
                pointers.extend((steps > 1).then(|| func.arg(value, 0)))
            }
            Op::Unary(_) | Op::Binary(_) => {
                pending.extend(func.args(value).map(|operand| (operand, steps + 1)))
            }
            _ => {}
        }
    }
    pointers
}
