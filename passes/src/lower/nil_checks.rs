//! Drops each nil check that the next access through the pointer makes anyway.
//!
//! Nothing is mapped near address zero, and the runtime turns a fault there into the same panic.
//! That is exact if nothing can be observed between the check and the access, and the two are on
//! one line of one function, which is all that a traceback shows.

use ir::{Cfg, Check, Editor, Function, Op, Program, Value};
use runtime::abi;

/// How many instructions past a check the access may be.
const DISTANCE: usize = 24;

pub fn run(edit: &mut Editor<'_>, program: &Program, cfg: &Cfg) {
    for &block in cfg.order() {
        // Backward, so that a later check that has gone no longer stands in the way.
        let mut next = Some(edit.terminator(block));
        while let Some(inst) = next {
            next = edit.previous_inst(inst);
            if edit.op(inst) == Op::Check(Check::Nil) && is_made_by_an_access(edit, program, inst) {
                edit.remove(
                    inst,
                    &"the next access faults if the pointer is nil, which panics alike",
                );
            }
        }
    }
}

fn is_made_by_an_access(func: &Function, program: &Program, check: Value) -> bool {
    let pointer = func.arg(check, 0);
    let line = |inst: Value| {
        let at = func.position(inst);
        (at.inlined, program.sources.file(at.point).map(|file| (file.base, file.line_of(at.point))))
    };
    let same_line = |inst: Value| func.pos(inst) == func.pos(check) || line(inst) == line(check);
    for inst in
        std::iter::successors(func.next_inst(check), |&at| func.next_inst(at)).take(DISTANCE)
    {
        match func.op(inst) {
            op @ (Op::Load | Op::Store) => {
                let address = func.arg(inst, 0);
                if offset_from(func, address, pointer)
                    .is_some_and(|offset| offset < abi::NIL_GUARD / 2)
                {
                    return same_line(inst);
                }
                // A load may stand for another pointer's check, or depend on this one.
                if op == Op::Store || may_derive_from(func, address, pointer) || !same_line(inst) {
                    return false;
                }
            }
            op if op == Op::LoadStrided || func.effects(inst).has_side_effect() => return false,
            _ => {}
        }
    }
    false
}

/// How far `address` lies past `pointer`, if that is a constant.
fn offset_from(func: &Function, address: Value, pointer: Value) -> Option<u64> {
    if address == pointer {
        return Some(0);
    }
    let [base, bytes] = (func.op(address) == Op::Offset).then(|| func.operands(address))?;
    func.constant(bytes)?.checked_add(offset_from(func, base, pointer)?)
}

fn may_derive_from(func: &Function, address: Value, pointer: Value) -> bool {
    address == pointer
        || match func.op(address) {
            Op::Offset => may_derive_from(func, func.arg(address, 0), pointer),
            op => matches!(op, Op::Select | Op::Convert | Op::Opaque),
        }
}
