//! The CLIF instructions that stand in for machine instructions which Cranelift cannot select.
//!
//! A stand-in is chosen for its shape alone: Cranelift makes one instruction of it, which reads
//! and writes the same registers as the real one does. So the allocation of registers holds for
//! both, and `finish` swaps one for the other.
//!
//! To add one, give it a variant, a row and a real form, and emit it with `Translator::stand_in`.

use iced_x86::{Code, EncodingKind, Instruction, Mnemonic, OpKind, Register};
use ir::FloatTy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandIn {
    /// `imul x, 1` for a copy that the allocator does not merge away.
    Move,
    /// A `bitcast` for Go's conversion of a float to a signed integer of this many bits.
    Truncate(FloatTy, u32),
    /// `sqrt` for putting a 256-bit register's four words in this order.
    Permute(u8),
    /// `fdiv` for the low halves of two registers as one.
    Join,
    /// `imul` of 32-bit lanes for the 64-bit products of the even ones.
    MultiplyHalves,
}

pub struct Row {
    /// What Cranelift selects for it.
    pub selected: &'static [Mnemonic],
    /// What it becomes, as its label says.
    pub real: &'static str,
    /// Whether it works on 256 bits.
    pub is_wide: bool,
}

impl StandIn {
    pub fn row(self) -> Row {
        use Mnemonic::{Imul, Movd, Movq, Vdivpd, Vmovd, Vmovq, Vpmulld, Vsqrtpd};
        let (selected, real, is_wide): (&[Mnemonic], _, _) = match self {
            StandIn::Move => (&[Imul], "mov", false),
            StandIn::Truncate(FloatTy::F32, _) => (&[Movd, Vmovd], "cvttss2si", false),
            StandIn::Truncate(FloatTy::F64, _) => (&[Movq, Vmovq], "cvttsd2si", false),
            StandIn::Permute(_) => (&[Vsqrtpd], "vpermq", true),
            StandIn::Join => (&[Vdivpd], "vinsertf128", true),
            StandIn::MultiplyHalves => (&[Vpmulld], "vpmuldq", true),
        };
        Row { selected, real, is_wide }
    }

    /// Makes the instruction that Cranelift selected the real one.
    pub fn make_real(self, instruction: &mut Instruction) {
        let is_vex = instruction.encoding() == EncodingKind::VEX;
        let code = match self {
            StandIn::Move if instruction.op0_register().is_gpr64() => Code::Mov_r64_rm64,
            StandIn::Move => Code::Mov_r32_rm32,
            StandIn::Truncate(from, bits) => {
                let whole = instruction.op0_register();
                instruction.set_op0_register(match bits {
                    32 => whole.full_register32(),
                    _ => whole.full_register(),
                });
                match (from, bits, is_vex) {
                    (FloatTy::F32, 32, false) => Code::Cvttss2si_r32_xmmm32,
                    (FloatTy::F32, 32, true) => Code::VEX_Vcvttss2si_r32_xmmm32,
                    (FloatTy::F32, ..) => unreachable!("the stand-in has only 32 bits"),
                    (FloatTy::F64, 32, false) => Code::Cvttsd2si_r32_xmmm64,
                    (FloatTy::F64, 32, true) => Code::VEX_Vcvttsd2si_r32_xmmm64,
                    (FloatTy::F64, _, false) => Code::Cvttsd2si_r64_xmmm64,
                    (FloatTy::F64, _, true) => Code::VEX_Vcvttsd2si_r64_xmmm64,
                }
            }
            StandIn::Permute(order) => {
                widen_registers(instruction, 2);
                set_byte(instruction, 2, order);
                Code::VEX_Vpermq_ymm_ymmm256_imm8
            }
            StandIn::Join => {
                widen_registers(instruction, 2);
                set_byte(instruction, 3, 1);
                Code::VEX_Vinsertf128_ymm_ymm_xmmm128_imm8
            }
            StandIn::MultiplyHalves => {
                widen_registers(instruction, 3);
                Code::VEX_Vpmuldq_ymm_ymm_ymmm256
            }
        };
        instruction.set_code(code);
    }
}

/// Makes the vector registers among the first `count` operands 256 bits wide.
fn widen_registers(instruction: &mut Instruction, count: u32) {
    for operand in 0..count {
        let register = instruction.op_register(operand);
        if register.is_xmm() {
            instruction.set_op_register(operand, Register::YMM0 + register.number() as u32);
        }
    }
}

fn set_byte(instruction: &mut Instruction, operand: u32, byte: u8) {
    instruction.set_op_kind(operand, OpKind::Immediate8);
    instruction.set_immediate8(byte);
}
