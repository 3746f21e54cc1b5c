//! Turns 128-bit vector instructions into 256-bit ones, as `clif::vector` asked.
//!
//! The register allocator does not know which registers are wide. So in a function that has any,
//! every move and spill of a vector register is widened, and the spills get new room at the top
//! of the frame. The upper halves are cleared before control leaves, because SSE code runs slowly
//! while they are in use.

use iced_x86::{Code, Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};
use ir::Routine;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Change, Item, Kind, Target};
use crate::symbol::Symbol;

const VZEROUPPER: [u8; 3] = [0xc5, 0xf8, 0x77];
const WIDE_BYTES: usize = ir::Target::WIDEST_VECTOR as usize;

/// Returns how much the frame has grown.
pub fn run(items: &mut [Item], constants: &mut Vec<u8>) -> u32 {
    let mut spills: FxHashMap<u64, usize> = FxHashMap::default();
    for item in items.iter_mut() {
        let instruction = item.decoded;
        match (instruction.code(), &mut item.kind) {
            (
                Code::Call_rel32_64,
                Kind::Relative { target: Target::Symbol(Symbol::Runtime(name), _), .. },
            ) if let Some(wide) = Routine::from_name(name).and_then(Routine::wide_twin) => {
                (*name, item.change) = (wide, Some(Change::SavesWideRegisters));
            }
            (Code::Call_rel32_64 | Code::Call_rm64 | Code::Retnq | Code::Retnq_imm16, _) => {
                item.replace_bytes(
                    [&VZEROUPPER, &item.bytes[..]].concat(),
                    Change::ClearsUpperHalves,
                );
            }
            (Code::Movdqa_xmm_xmmm128, _) if instruction.op1_kind() == OpKind::Register => {
                let (to, from) = (number(&instruction, 0), number(&instruction, 1));
                item.replace_bytes(wide_move(LOAD, to, from, REGISTER), Change::Widened);
            }
            (code @ (Code::Movdqu_xmm_xmmm128 | Code::Movdqu_xmmm128_xmm), _) if item.is_spill => {
                let next = spills.len();
                let slot = *spills.entry(instruction.memory_displacement64()).or_insert(next);
                let (opcode, register) =
                    if code == Code::Movdqu_xmm_xmmm128 { (LOAD, 0) } else { (STORE, 1) };
                let mut bytes =
                    wide_move(opcode, number(&instruction, register), RBP, DISPLACEMENT_32);
                bytes.extend((-(((slot + 1) * WIDE_BYTES) as i32)).to_le_bytes());
                item.replace_bytes(bytes, Change::Widened);
            }
            (code, _) if item.is_spill && instruction.memory_size().size() == 16 => {
                panic!("Cranelift spills a vector with {code:?}, which cannot be widened")
            }
            _ if item.recoding.is_wide() && works_on_lanes(&instruction) => {
                set_length(item);
                double_constant(item, constants);
            }
            _ => {}
        }
    }
    if !spills.is_empty() {
        grow_frame(items, spills.len() * WIDE_BYTES);
    }
    (spills.len() * WIDE_BYTES) as u32
}

fn number(instruction: &Instruction, operand: u32) -> u8 {
    instruction.op_register(operand).number() as u8
}

const LOAD: u8 = 0x6f;
const STORE: u8 = 0x7f;
const REGISTER: u8 = 0xc0;
const DISPLACEMENT_32: u8 = 0x80;
const RBP: u8 = 5;

/// `vmovdqu` between a 256-bit register and the operand that `mode` and `other` name.
fn wide_move(opcode: u8, register: u8, other: u8, mode: u8) -> Vec<u8> {
    let extensions = !((register >> 3) << 7 | (other >> 3) << 5) & 0xe0;
    vec![0xc4, extensions | 1, 0x7e, opcode, mode | (register & 7) << 3 | other & 7]
}

/// Not the scalar work around a vector operation, such as moving a shift's count.
fn works_on_lanes(instruction: &Instruction) -> bool {
    (0..2).any(|operand| instruction.op_register(operand).is_xmm())
        && !matches!(instruction.mnemonic(), Mnemonic::Vmovd | Mnemonic::Vmovq)
}

/// An AVX instruction has one bit for the length of its vectors.
fn set_length(item: &mut Item) {
    const LENGTH_256: u8 = 0x04;
    let (mut bytes, narrow) = (item.bytes.to_vec(), item.decoded.code());
    // The bit is in the last byte of the VEX prefix, which has two bytes or three.
    match bytes[0] {
        0xc5 => bytes[1] |= LENGTH_256,
        0xc4 => bytes[2] |= LENGTH_256,
        _ => panic!("{narrow:?} cannot be widened"),
    }
    let wide = Decoder::new(64, &bytes, DecoderOptions::NONE).decode();
    assert!(
        wide.mnemonic() == narrow.mnemonic() && wide.code() != narrow,
        "{narrow:?} has no form for 256 bits"
    );
    item.replace_bytes(bytes, Change::Widened);
}

/// If the instruction reads a constant, gives it one with the same 16 bytes in both halves.
pub fn double_constant(item: &mut Item, constants: &mut Vec<u8>) {
    if let Kind::Relative { target: Target::Constant(offset), .. } = &mut item.kind {
        let half: SmallVec<[u8; 16]> = constants[*offset as usize..][..16].into();
        constants.resize(constants.len().next_multiple_of(WIDE_BYTES), 0);
        *offset = constants.len() as u32;
        constants.extend(half.repeat(2));
    }
}

/// The epilogue restores `rsp` from `rbp`, so only the prologue changes.
fn grow_frame(items: &mut [Item], extra: usize) {
    let reserves = |item: &&mut Item| {
        item.decoded.mnemonic() == Mnemonic::Sub && item.decoded.op0_register() == Register::RSP
    };
    let prologue = items.iter_mut().take_while(|item| item.value.is_none());
    // Before the last one come those that probe a large frame.
    let item = prologue.filter(reserves).last().expect("a function that spills has a frame");
    let size = item.decoded.immediate(1) as u32 + extra as u32;
    item.replace_bytes(
        [&[0x48, 0x81, 0xec][..], &size.to_le_bytes()].concat(),
        Change::LargerFrame,
    );
}
