//! Picks an instruction's encoding. The forms are iced's: none is written down here.
//!
//! Every form that takes the operands is tried, and the shortest wins. A form that needs AVX-512
//! is used only if there is no other.

use std::sync::LazyLock;

use iced_x86::{
    Code, CpuidFeature, DecoderOptions, Encoder, EncodingKind, Instruction, Mnemonic, OpCodeInfo,
    OpCodeOperandKind, OpKind, Register, RoundingControl,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::names::Meaning;

/// An operand as the machine has it.
#[derive(Clone, Copy)]
pub enum Argument {
    /// As in `Operand::Register`.
    Register(Register),
    Integer(i64),
    Memory(Address),
}

#[derive(Clone, Copy)]
pub struct Address {
    pub segment: Register,
    pub base: Register,
    pub index: Register,
    pub scale: u32,
    pub offset: i32,
    /// The offset is yet to be filled in, so it needs four bytes.
    pub is_pending: bool,
}

pub struct Encoding {
    pub bytes: SmallVec<[u8; 16]>,
    /// Where the offset of an address is in the bytes.
    pub field: usize,
}

struct Table {
    mnemonics: FxHashMap<String, Mnemonic>,
    /// By mnemonic.
    forms: Vec<Vec<&'static OpCodeInfo>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut forms = vec![Vec::new(); Mnemonic::values().len()];
    for form in Code::values().map(Code::op_code).filter(|form| is_in_go(form)) {
        forms[form.mnemonic() as usize].push(form);
    }
    let known = Mnemonic::values().filter(|&mnemonic| !forms[mnemonic as usize].is_empty());
    let mnemonics = known.map(|it| (format!("{it:?}").to_ascii_uppercase(), it)).collect();
    Table { mnemonics, forms }
});

fn is_in_go(form: &OpCodeInfo) -> bool {
    use CpuidFeature::{AVX_IFMA, AVX_NE_CONVERT, AVX_VNNI, FPU};
    // Under these names Go means AVX-512's instructions, which older processors have.
    let is_left_out =
        |feature: &CpuidFeature| matches!(feature, AVX_IFMA | AVX_NE_CONVERT | AVX_VNNI | FPU);
    form.is_instruction()
        && form.mode64()
        && form.intel_decoder64()
        && form.decoder_option() == DecoderOptions::NONE
        && matches!(form.encoding(), EncodingKind::Legacy | EncodingKind::VEX | EncodingKind::EVEX)
        && !form.code().cpuid_features().iter().any(is_left_out)
}

/// By Intel's name, in capitals.
pub fn mnemonic(name: &str) -> Option<Mnemonic> {
    TABLE.mnemonics.get(name).copied()
}

/// Whether it comes in all of the sizes from 16 to 64 bits.
pub fn needs_size(mnemonic: Mnemonic) -> bool {
    let has = |size| {
        TABLE.forms[mnemonic as usize].iter().any(|form| general_sizes(form).next() == Some(size))
    };
    has(2) && has(8)
}

/// `arguments` are in Intel's order. `suffixes` are AVX-512's, such as `Z` and `BCST`.
pub fn encode(meanings: &[Meaning], arguments: &[Argument], suffixes: &[&str]) -> Option<Encoding> {
    let forms = meanings.iter().flat_map(|meaning| {
        TABLE.forms[meaning.mnemonic as usize].iter().filter(|form| has_sizes(form, meaning))
    });
    let encodings = forms.filter_map(|form| {
        let instruction = bind(form, arguments, suffixes)?;
        let mut encoder = Encoder::new(64);
        encoder.encode(&instruction, 0).ok()?;
        let field = encoder.get_constant_offsets().displacement_offset();
        let encoding = Encoding { bytes: SmallVec::from_slice(&encoder.take_buffer()), field };
        Some((form.encoding() == EncodingKind::EVEX, encoding))
    });
    encodings.min_by_key(|(is_evex, encoding)| (*is_evex, encoding.bytes.len())).map(|(_, it)| it)
}

fn has_sizes(form: &OpCodeInfo, meaning: &Meaning) -> bool {
    let mut sizes = general_sizes(form);
    let found = [sizes.next().unwrap_or(form.operand_size() / 8), sizes.next().unwrap_or(0)];
    found.into_iter().zip(meaning.sizes).all(|(found, wanted)| wanted.is_none_or(|it| it == found))
        && meaning.vector_size.is_none_or(|size| form.memory_size().size() == size as usize)
}

fn general_sizes(form: &OpCodeInfo) -> impl Iterator<Item = u32> {
    form.op_kinds().iter().filter_map(|&kind| match slot(kind) {
        Slot::Register(first) | Slot::Either(first) | Slot::Only(first) if first.is_gpr() => {
            Some(first.size() as u32)
        }
        _ => None,
    })
}

/// What may stand in one place of a form. A register here is the first of its class.
#[derive(Clone, Copy)]
enum Slot {
    Register(Register),
    Either(Register),
    Only(Register),
    /// With an index of this class.
    Memory(Register),
    /// An integer that is extended from this many bits.
    Integer(OpKind, u32),
    One,
    /// Memory that is not written down, as in `MOVSB`.
    Implied(OpKind),
    Unsupported,
}

#[rustfmt::skip]
fn slot(kind: OpCodeOperandKind) -> Slot {
    use OpCodeOperandKind as K;
    use Register::{AL, AX, EAX, K0, MM0, RAX, XMM0, YMM0, ZMM0};
    match kind {
        K::r8_reg | K::r8_opcode => Slot::Register(AL),
        K::r16_reg | K::r16_rm | K::r16_opcode => Slot::Register(AX),
        K::r32_reg | K::r32_rm | K::r32_opcode | K::r32_vvvv => Slot::Register(EAX),
        K::r64_reg | K::r64_rm | K::r64_opcode | K::r64_vvvv | K::r64_reg_mem => Slot::Register(RAX),
        K::k_reg | K::k_rm | K::k_vvvv => Slot::Register(K0),
        K::mm_reg | K::mm_rm => Slot::Register(MM0),
        K::xmm_reg | K::xmm_rm | K::xmm_vvvv | K::xmm_is4 => Slot::Register(XMM0),
        K::ymm_reg | K::ymm_rm | K::ymm_vvvv | K::ymm_is4 => Slot::Register(YMM0),
        K::zmm_reg | K::zmm_rm | K::zmm_vvvv => Slot::Register(ZMM0),
        K::seg_reg => Slot::Register(Register::ES),
        K::cr_reg => Slot::Register(Register::CR0),
        K::dr_reg => Slot::Register(Register::DR0),
        K::r8_or_mem => Slot::Either(AL),
        K::r16_or_mem => Slot::Either(AX),
        K::r32_or_mem => Slot::Either(EAX),
        K::r64_or_mem => Slot::Either(RAX),
        K::k_or_mem => Slot::Either(K0),
        K::mm_or_mem => Slot::Either(MM0),
        K::xmm_or_mem => Slot::Either(XMM0),
        K::ymm_or_mem => Slot::Either(YMM0),
        K::zmm_or_mem => Slot::Either(ZMM0),
        K::al => Slot::Only(AL),
        K::cl => Slot::Only(Register::CL),
        K::ax => Slot::Only(AX),
        K::dx => Slot::Only(Register::DX),
        K::eax => Slot::Only(EAX),
        K::rax => Slot::Only(RAX),
        K::fs => Slot::Only(Register::FS),
        K::gs => Slot::Only(Register::GS),
        K::mem => Slot::Memory(RAX),
        K::mem_vsib32x | K::mem_vsib64x => Slot::Memory(XMM0),
        K::mem_vsib32y | K::mem_vsib64y => Slot::Memory(YMM0),
        K::mem_vsib32z | K::mem_vsib64z => Slot::Memory(ZMM0),
        K::imm8 => Slot::Integer(OpKind::Immediate8, 8),
        K::imm16 => Slot::Integer(OpKind::Immediate16, 16),
        K::imm32 => Slot::Integer(OpKind::Immediate32, 32),
        K::imm64 => Slot::Integer(OpKind::Immediate64, 64),
        K::imm8sex16 => Slot::Integer(OpKind::Immediate8to16, 8),
        K::imm8sex32 => Slot::Integer(OpKind::Immediate8to32, 8),
        K::imm8sex64 => Slot::Integer(OpKind::Immediate8to64, 8),
        K::imm32sex64 => Slot::Integer(OpKind::Immediate32to64, 32),
        K::imm8_const_1 => Slot::One,
        K::seg_rSI => Slot::Implied(OpKind::MemorySegRSI),
        K::seg_rDI => Slot::Implied(OpKind::MemorySegRDI),
        K::es_rDI => Slot::Implied(OpKind::MemoryESRDI),
        _ => Slot::Unsupported,
    }
}

fn bind(form: &OpCodeInfo, arguments: &[Argument], suffixes: &[&str]) -> Option<Instruction> {
    let mut instruction = Instruction::default();
    instruction.set_code(form.code());
    let mut given = SmallVec::<[Argument; 5]>::from_slice(arguments);
    // One operand too many is a mask, which follows the destination.
    if let [_, Argument::Register(mask), ..] = given[..]
        && given.len() > form.op_count() as usize
        && form.can_use_op_mask_register()
        && mask.is_k()
        && mask != Register::K0
    {
        instruction.set_op_mask(mask);
        given.remove(1);
    }
    let mut given = given.into_iter();
    for (index, &kind) in (0..).zip(form.op_kinds()) {
        match slot(kind) {
            Slot::Implied(kind) => instruction.set_op_kind(index, kind),
            Slot::Only(register) if arguments.is_empty() => {
                instruction.set_op_register(index, register)
            }
            slot => fill(&mut instruction, index, slot, given.next()?)?,
        }
    }
    let has_memory = instruction.op_kinds().any(|kind| kind == OpKind::Memory);
    for &suffix in suffixes {
        let rounding = ["RN_SAE", "RD_SAE", "RU_SAE", "RZ_SAE"].iter().position(|&it| it == suffix);
        match (suffix, rounding) {
            ("Z", _) if form.can_use_zeroing_masking() && instruction.has_op_mask() => {
                instruction.set_zeroing_masking(true)
            }
            ("BCST", _) if form.can_broadcast() && has_memory => instruction.set_is_broadcast(true),
            ("SAE", _) if form.can_suppress_all_exceptions() && !has_memory => {
                instruction.set_suppress_all_exceptions(true)
            }
            (_, Some(mode)) if form.can_use_rounding_control() && !has_memory => {
                instruction.set_rounding_control(RoundingControl::values().nth(1 + mode)?);
            }
            _ => return None,
        }
    }
    given.next().is_none().then_some(instruction)
}

fn fill(instruction: &mut Instruction, index: u32, slot: Slot, argument: Argument) -> Option<()> {
    match (slot, argument) {
        (Slot::Register(class) | Slot::Either(class), Argument::Register(register)) => {
            instruction.set_op_register(index, in_class(register, class)?);
        }
        (Slot::Only(only), Argument::Register(register))
            if in_class(register, only.base()) == Some(only) =>
        {
            instruction.set_op_register(index, only);
        }
        (Slot::Either(_) | Slot::Memory(_), Argument::Memory(address)) => {
            let class = if let Slot::Memory(class) = slot { class } else { Register::RAX };
            let found =
                if address.index == Register::None { Register::RAX } else { address.index.base() };
            if found != class || address.index == Register::RSP {
                return None;
            }
            instruction.set_op_kind(index, OpKind::Memory);
            instruction.set_segment_prefix(address.segment);
            instruction.set_memory_base(address.base);
            instruction.set_memory_index(address.index);
            instruction.set_memory_index_scale(address.scale);
            instruction.set_memory_displacement64(address.offset as u64);
            // The encoder takes one byte to mean "as short as fits".
            let is_long = address.is_pending || address.base == Register::None;
            instruction.set_memory_displ_size(if is_long {
                8
            } else {
                u32::from(address.offset != 0)
            });
        }
        (Slot::One, Argument::Integer(1)) => {
            set_integer(instruction, index, OpKind::Immediate8, 1)?
        }
        (Slot::Integer(kind, bits), Argument::Integer(value)) => {
            set_integer(instruction, index, kind, narrowed(value, kind, bits)?)?;
        }
        _ => return None,
    }
    Some(())
}

fn set_integer(instruction: &mut Instruction, index: u32, kind: OpKind, value: i64) -> Option<()> {
    instruction.set_op_kind(index, kind);
    instruction.try_set_immediate_i64(index, value).ok()
}

/// The value as the instruction sees it, if a field of `bits` bits can hold that.
///
/// As under Go, a constant of 32 bits is taken with or without a sign, and a narrower instruction
/// ignores the bits that it has no room for.
fn narrowed(value: i64, kind: OpKind, bits: u32) -> Option<i64> {
    let extended = |value: i64, bits: u32| value << (64 - bits) >> (64 - bits);
    let seen = match kind {
        OpKind::Immediate64 => return Some(value),
        _ if i32::try_from(value).is_err() && u32::try_from(value).is_err() => return None,
        OpKind::Immediate8 => extended(value, 8),
        OpKind::Immediate16 | OpKind::Immediate8to16 => extended(value, 16),
        _ => extended(value, 32),
    };
    (extended(seen, bits) == seen).then_some(seen)
}

/// The register as one of the class that begins with `first`.
fn in_class(register: Register, first: Register) -> Option<Register> {
    let number = register.number() as u32;
    match first {
        _ if !register.is_gpr64() => Some(register).filter(|it| it.base() == first),
        // `AH` to `BH` lie between `BL` and `SPL`.
        Register::AL => Some(first + number + if number < 4 { 0 } else { 4 }),
        _ => first.is_gpr().then(|| first + number),
    }
}
