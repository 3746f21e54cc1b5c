//! Comparing, joining, converting and decoding strings.

use ir::{BinOp, Builtin, Cmp, Edge, Effects, Op, Place, Routine, Ty, TypeId, Value, Values};
use runtime::abi;

use super::emitter::{Emitter, Verdict};
use super::expand::UseCounts;
use super::memory;

/// A constant of more bytes than this is compared by a call.
const INLINE_CONSTANT: usize = 32;
/// How many instructions back [`only_read`] looks for the conversion.
const BORROW_DISTANCE: usize = 16;

pub fn equality(out: &mut Emitter<'_, '_>, inst: Value, cmp: Cmp, uses: &mut UseCounts) {
    let program = out.program;
    let short = |text: Value| match out.op(text) {
        Op::String(id) => Some(program.string(id)).filter(|bytes| bytes.len() <= INLINE_CONSTANT),
        Op::Pack if out.constant(out.arg(text, 1)) == Some(0) => Some(&[][..]),
        _ => None,
    };
    let [a, b] = out.operands(inst);
    let (a, b, constant) = if short(a).is_some() { (b, a, short(a)) } else { (a, b, short(b)) };
    let ([data, len], [other_data, other_len]) =
        (only_read(out, inst, a, uses), only_read(out, inst, b, uses));
    if constant.is_some_and(<[u8]>::is_empty) {
        let result = out.compare_with_zero(cmp, len);
        return out.replace(inst, result);
    }
    let verdict = Verdict::replacing(out, inst, cmp == Cmp::Ne, uses[inst]);
    let lengths_differ = out.compare(Cmp::Ne, len, other_len);
    out.exit_if(lengths_differ, verdict.different.clone());
    let is_equal = match constant {
        Some(bytes) => memory::bytes_equal(out, data, bytes.len() as u64, |out, offset, ty| {
            let chunk = &bytes[offset as usize..][..out.types.value_size(ty) as usize];
            out.int(ty, chunk.iter().rfold(0, |high, &byte| high << 8 | i128::from(byte)))
        }),
        None => out.call(Routine::Memequal, Ty::Bool, &[data, other_data, len]),
    };
    verdict.decide(out, is_equal);
}

pub fn order(out: &mut Emitter<'_, '_>, inst: Value, cmp: Cmp, uses: &mut UseCounts) -> Value {
    let words = out.operands::<2>(inst).map(|text| only_read(out, inst, text, uses));
    let sign = out.call(Routine::StringCompare, Ty::INT, words.as_flattened());
    out.compare_with_zero(cmp, sign)
}

/// The data and length of a string that `reader` does not keep. If it is `string(bytes)`, and
/// nothing has been written since, then the bytes serve as they are and need not be copied.
pub fn only_read(
    out: &mut Emitter<'_, '_>,
    reader: Value,
    text: Value,
    uses: &mut UseCounts,
) -> [Value; 2] {
    let is_borrowed = matches!(out.op(text), Op::Builtin(Builtin::StringFromBytes, _)) && {
        let before = std::iter::successors(out.previous_inst(reader), |&at| out.previous_inst(at));
        let mut quiet = before
            .take_while(|&inst| !out.effects(inst).any(Effects::WRITES))
            .take(BORROW_DISTANCE);
        quiet.any(|inst| inst == text)
    };
    if !is_borrowed {
        return out.parts(text);
    }
    uses[text] -= 1;
    let bytes = out.arg(text, 0);
    out.parts(bytes)
}

pub fn concat(out: &mut Emitter<'_, '_>, of: TypeId, strings: &[Value]) -> Value {
    if strings.len() <= 3 {
        let words: Values = strings.iter().flat_map(|&text| out.parts::<2>(text)).collect();
        let routine = if strings.len() == 2 { Routine::Concat2 } else { Routine::Concat3 };
        return returned_by(out, of, routine, &words);
    }
    let array = out.scratch(strings.len() * size_of::<abi::Str>());
    for (index, &text) in strings.iter().enumerate() {
        out.store(array, (index * size_of::<abi::Str>()) as u64, text);
    }
    let count = out.word(strings.len() as u64);
    returned_by(out, of, Routine::Concat, &[array, count])
}

pub fn returned_by(
    out: &mut Emitter<'_, '_>,
    of: TypeId,
    routine: Routine,
    args: &[Value],
) -> Value {
    let words = make(out, of, routine, args);
    out.emit(Op::Pack, Ty::Str, &words)
}

/// Calls a routine that makes text, with a buffer in the frame if the text does not escape.
fn make(out: &mut Emitter<'_, '_>, of: TypeId, routine: Routine, args: &[Value]) -> [Value; 2] {
    let buffer = if of == ir::IN_FRAME { out.scratch(abi::TEXT_BUFFER_SIZE) } else { out.nil() };
    out.call_for_pair(routine, Ty::INT, &[args, &[buffer]].concat())
}

pub fn from_slice(out: &mut Emitter<'_, '_>, of: TypeId, routine: Routine, slice: Value) -> Value {
    let words: [Value; 2] = out.parts(slice);
    returned_by(out, of, routine, &words)
}

pub fn to_bytes(out: &mut Emitter<'_, '_>, of: TypeId, text: Value) -> Value {
    let [source, len] = out.parts(text);
    let [data, cap] = make(out, of, Routine::StringToBytes, &[source, len]);
    out.emit(Op::Pack, Ty::Slice, &[data, len, cap])
}

/// `[]byte(text)` needs no copy if nothing writes the bytes, keeps them or sees their capacity.
pub fn borrow_bytes(
    edit: &mut ir::Editor<'_>,
    program: &ir::Program,
    uses: &ir::Uses,
    inst: Value,
) {
    let mut pending = vec![inst];
    while let Some(value) = pending.pop() {
        for used in uses.of(value) {
            let ir::Use::Operand { user, index } = *used else { return };
            match (edit.op(user), index) {
                (Op::Extract(ir::part::DATA) | Op::ElemAddr(_) | Op::Offset, 0) => {
                    pending.push(user)
                }
                (Op::Extract(ir::part::LEN) | Op::Load | Op::LoadStrided, 0)
                | (Op::Builtin(Builtin::CopyElems, _), 1) => {}
                _ => return,
            }
        }
    }
    edit.rewrite(inst, &"these bytes are only read, so the string's own will do", |builder| {
        let mut out = Emitter::new(builder, program);
        let text = out.arg(inst, 0);
        let [data, len] = out.parts(text);
        let bytes = out.emit(Op::Pack, Ty::Slice, &[data, len, len]);
        out.replace(inst, bytes);
    });
}

pub fn to_runes(out: &mut Emitter<'_, '_>, of: TypeId, text: Value) -> Value {
    let words: [Value; 2] = out.parts(text);
    let [data, len] = make(out, of, Routine::StringToRunes, &words);
    out.emit(Op::Pack, Ty::Slice, &[data, len, len])
}

pub fn decode_rune(out: &mut Emitter<'_, '_>, inst: Value) -> Value {
    let ([text, index], ty) = (out.operands(inst), out.ty(inst));
    let [data, len] = out.parts(text);
    let (join, decoded) = out.join_before(inst, &[Ty::RUNE, Ty::INT]);
    let address = out.emit(Op::Offset, Ty::Ptr, &[data, index]);
    let byte = out.load(Ty::BYTE, address, 0);
    let (rune, limit) = (out.convert(byte, Ty::RUNE), out.int(Ty::RUNE, 0x80));
    let is_ascii = out.compare(Cmp::Lt, rune, limit);
    let fast = out.block();
    out.exit_if(is_ascii, Edge::new(fast, &[]));
    out.slow_path(Routine::ColdDecodeRune, &[data, len, index], join);
    out.place = Place::End(fast);
    let next = out.with_constant(BinOp::Add, index, 1);
    out.jump(join, &[rune, next]);
    out.place = Place::Before(inst);
    out.emit(Op::Pack, ty, &decoded)
}
