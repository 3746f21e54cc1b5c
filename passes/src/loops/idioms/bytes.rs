//! Merges the loads or stores of the bytes of one number, in either byte order.
//!
//! `uint32(b[0]) | uint32(b[1])<<8 | ...` becomes one load, made where the last of them was, so
//! after all their checks. Stores merge only if nothing between them can panic or look.
//!
//! A byte that has another use is not merged. It would be read twice, and another goroutine could
//! change it in between, after a check was proved away on the strength of the first reading.

use ir::{
    BinOp, Builder, Cfg, Editor, Effects, EntityRef, Function, IntTy, Op, Ty, UnOp, Uses, Value,
    because,
};
use smallvec::SmallVec;

use crate::Context;
use crate::analysis::distance::distance;

/// How many instructions may lie between the first access and the last.
const LONGEST_SPAN: usize = 128;

/// A load or store of the byte that is `shift` bits up in a number.
#[derive(Clone, Copy)]
struct Byte {
    access: Value,
    shift: u64,
}

type Bytes = SmallVec<[Byte; 8]>;

/// Bytes that make up a whole number in memory.
struct Word {
    ty: IntTy,
    lowest_address: Value,
    is_big_endian: bool,
    shift: u64,
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let moves_byte = |inst| match edit.op(inst) {
        Op::Load => edit.ty(inst) == Ty::BYTE,
        op => op == Op::Store && edit.ty(edit.arg(inst, 1)) == Ty::BYTE,
    };
    let mut blocks = edit
        .blocks()
        .filter(|&block| edit.insts(block).filter(|&inst| moves_byte(inst)).nth(1).is_some())
        .collect::<Vec<_>>();
    if blocks.is_empty() {
        return;
    }
    let cfg = Cfg::new(edit);
    blocks.retain(|&block| cfg.is_reachable(block));
    let (uses, known) = (Uses::new(edit, &cfg), edit.value_ids());
    let is_shared = |value: Value| value.index() >= known || uses.of(value).len() > 1;
    for block in blocks {
        // Backward, so that a whole number is met before its halves.
        let mut merged: Vec<Value> = Vec::new();
        for inst in edit.insts_backward(block).collect::<Vec<_>>() {
            match edit.op(inst) {
                _ if edit.is_removed(inst) => {}
                Op::Binary(BinOp::Or | BinOp::Add | BinOp::Xor) => {
                    _ = merge_loads(edit, cx, inst, &is_shared, &mut merged)
                }
                Op::Store => _ = merge_stores(edit, cx, inst),
                _ => {}
            }
        }
    }
}

fn merge_loads(
    edit: &mut Editor<'_>,
    cx: &Context<'_>,
    root: Value,
    is_shared: &dyn Fn(Value) -> bool,
    merged: &mut Vec<Value>,
) -> Option<()> {
    let (ty, mut bytes) = (edit.ty(root).as_int()?, Bytes::new());
    gather(edit, root, 0, &mut bytes, &mut 40)?;
    let word = Word::of(edit, cx, &bytes)
        .filter(|word| word.shift + u64::from(word.ty.bits()) <= ty.bits().into())?;
    if edit.args(root).any(|operand| shares_a_byte(edit, operand, is_shared)) {
        return None;
    }
    let is_ours = |inst: &Value| bytes.iter().any(|byte| byte.access == *inst);
    if merged.iter().rev().take(8).any(is_ours) {
        return None;
    }
    let earlier =
        std::iter::successors(Some(root), |&inst| edit.previous_inst(inst)).take(LONGEST_SPAN);
    let undisturbed = earlier
        .skip_while(|inst| !is_ours(inst))
        .take_while(|&inst| !cx.effects(edit, inst).any(Effects::WRITES | Effects::VISIBLE));
    let loads: SmallVec<[Value; 8]> = undisturbed.filter(is_ours).take(bytes.len()).collect();
    if loads.len() < bytes.len() {
        return None;
    }
    merged.extend(loads.iter().copied());
    edit.rewrite(
        root,
        &because("merge-loads", "loads the bytes of this number all at once"),
        |builder| {
            builder.go_to(loads[0]);
            let loaded = builder.emit(Op::Load, Ty::Int(word.ty), &[word.lowest_address]);
            let ordered = word.reorder(builder, loaded);
            let wide = builder.emit(Op::Convert, Ty::Int(ty), &[ordered]);
            let count = builder.int(Ty::UINT, word.shift.into());
            let whole =
                if word.shift == 0 { wide } else { builder.binary(BinOp::Shl, wide, count) };
            builder.replace(root, whole);
        },
    )
}

/// The loaded bytes that a value is put together from, if it has nothing else in it.
fn gather(
    func: &Function,
    value: Value,
    shift: u64,
    bytes: &mut Bytes,
    fuel: &mut u32,
) -> Option<()> {
    *fuel = fuel.checked_sub(1)?;
    match func.op(value) {
        Op::Binary(BinOp::Or | BinOp::Add | BinOp::Xor) => {
            func.args(value).try_for_each(|arg| gather(func, arg, shift, bytes, fuel))
        }
        Op::Binary(BinOp::Shl) => gather(
            func,
            func.arg(value, 0),
            shift + func.constant(func.arg(value, 1)).filter(|&by| by < 64)?,
            bytes,
            fuel,
        ),
        Op::Convert => {
            let access = Some(func.arg(value, 0))
                .filter(|&it| func.op(it) == Op::Load && func.ty(it) == Ty::BYTE)?;
            bytes.push(Byte { access, shift });
            Some(())
        }
        _ => None,
    }
}

/// Whether anything else uses a part of what [`gather`] has accepted.
fn shares_a_byte(func: &Function, value: Value, is_shared: &dyn Fn(Value) -> bool) -> bool {
    match func.op(value) {
        Op::Const(_) => false,
        Op::Load => is_shared(value),
        _ => is_shared(value) || func.args(value).any(|arg| shares_a_byte(func, arg, is_shared)),
    }
}

fn merge_stores(edit: &mut Editor<'_>, cx: &Context<'_>, last: Value) -> Option<()> {
    let (number, _) = stored_byte(edit, last)?;
    let earlier =
        std::iter::successors(Some(last), |&inst| edit.previous_inst(inst)).take(LONGEST_SPAN);
    let acting = earlier.filter(|&inst| !cx.effects(edit, inst).is_pure());
    let bytes: Bytes = acting
        .map_while(|inst| stored_byte(edit, inst).filter(|it| it.0 == number))
        .map(|it| it.1)
        .take(8)
        .collect();
    let (count, word) = [8, 4, 2]
        .into_iter()
        .find_map(|count| Some((count, Word::of(edit, cx, bytes.get(..count)?)?)))?;
    edit.rewrite(
        last,
        &because("merge-stores", "stores the bytes of this number all at once"),
        |builder| {
            let by = builder.int(Ty::UINT, word.shift.into());
            let shifted =
                if word.shift == 0 { number } else { builder.binary(BinOp::Shr, number, by) };
            let cut = builder.emit(Op::Convert, Ty::Int(word.ty), &[shifted]);
            let ordered = word.reorder(builder, cut);
            builder.effect(Op::Store, &[word.lowest_address, ordered]);
            bytes[..count].iter().for_each(|byte| builder.remove(byte.access));
        },
    )
}

/// The number that an instruction stores one byte of.
fn stored_byte(func: &Function, access: Value) -> Option<(Value, Byte)> {
    let byte = (func.op(access) == Op::Store).then(|| func.arg(access, 1))?;
    let wide =
        (func.ty(byte) == Ty::BYTE && func.op(byte) == Op::Convert).then(|| func.arg(byte, 0))?;
    let width = func.ty(wide).as_int()?.bits();
    let (number, shift) = match func.op(wide) {
        Op::Binary(BinOp::Shr) if let Some(shift) = func.constant(func.arg(wide, 1)) => {
            (func.arg(wide, 0), shift)
        }
        _ => (wide, 0),
    };
    (shift <= u64::from(width) - 8).then_some((number, Byte { access, shift }))
}

impl Word {
    fn of(func: &Function, cx: &Context<'_>, bytes: &[Byte]) -> Option<Word> {
        let ty = [IntTy::U16, IntTy::U32, IntTy::U64]
            .into_iter()
            .find(|ty| ty.bits() as usize == 8 * bytes.len())?;
        let mut bytes = Bytes::from_slice(bytes);
        bytes.sort_by_key(|byte| byte.shift);
        let address = |byte: &Byte| func.arg(byte.access, 0);
        let are_apart = |step| {
            bytes.windows(2).all(|pair| {
                pair[1].shift == pair[0].shift + 8
                    && distance(func, cx.types, address(&pair[0]), address(&pair[1])) == Some(step)
            })
        };
        // Alias analysis takes a wide access to an element for a run of such elements.
        let are_elements =
            bytes.iter().all(|byte| matches!(func.op(address(byte)), Op::ElemAddr(_)));
        let is_big_endian = [false, true]
            .into_iter()
            .find(|&big| are_elements && are_apart(if big { -1 } else { 1 }))?;
        let lowest = if is_big_endian { bytes.last()? } else { &bytes[0] };
        Some(Word { ty, lowest_address: address(lowest), is_big_endian, shift: bytes[0].shift })
    }

    fn reorder(&self, builder: &mut Builder<'_>, number: Value) -> Value {
        if self.is_big_endian {
            builder.emit(Op::Unary(UnOp::Bswap), Ty::Int(self.ty), &[number])
        } else {
            number
        }
    }
}
