//! Encodes one function: its frame, and each statement in the way that Go means it.

use iced_x86::Register;
use ir::assembly::{Assembled, Depth};
use smallvec::SmallVec;

use crate::forms::{self, Address, Argument};
use crate::names;
use crate::operand::{Base, Memory, Operand, TLS};
use crate::placement::{self, Form, Piece, Target};
use crate::statement::Statement;
use crate::{Name, Result, Text, fail};

pub struct Code {
    pub assembled: Assembled<Name>,
    /// A bit for each general register that it may change.
    pub changed_registers: u16,
    /// Whether it reads Go's record of the running goroutine.
    pub reads_goroutine: bool,
}

impl Text {
    pub fn encode(&self) -> Result<Code> {
        let calls = self.statements.iter().any(|statement| statement.name == "CALL");
        let saves_frame_pointer = !self.is_frameless && (calls || self.frame_size > 0);
        let mut encoder = Encoder {
            text: self,
            pieces: Vec::with_capacity(self.statements.len() + 8),
            span: self.span,
            saves_frame_pointer,
            depth: 0,
            deepest: 0,
            is_depth_lost: false,
            // `CPUID` changes `BX` without naming it.
            changed_registers: 1 << Register::RBX.number(),
            reads_goroutine: false,
        };
        encoder.enter()?;
        let mut starts = Vec::with_capacity(self.statements.len() + 1);
        for (index, statement) in self.statements.iter().enumerate() {
            starts.push(encoder.pieces.len());
            encoder.span = statement.span;
            encoder.statement(index, statement)?;
        }
        starts.push(encoder.pieces.len());
        let mut assembled = placement::run(encoder.pieces, &starts);
        if encoder.is_depth_lost {
            assembled.depths = vec![(0, Depth::Unknown)];
        }
        let Encoder { changed_registers, reads_goroutine, deepest, .. } = encoder;
        assembled.frame_size = deepest as u32;
        Ok(Code { assembled, changed_registers, reads_goroutine })
    }
}

struct Encoder<'a> {
    text: &'a Text,
    pieces: Vec<Piece>,
    span: ir::Span,
    saves_frame_pointer: bool,
    /// The bytes on the stack below the return address. Like Go, we count them down the page, and
    /// follow no jump.
    depth: i64,
    deepest: i64,
    /// Whether some instruction sets `SP` by itself.
    is_depth_lost: bool,
    changed_registers: u16,
    reads_goroutine: bool,
}

const SP: Operand = Operand::Register(Register::RSP);
const BP: Operand = Operand::Register(Register::RBP);

impl Encoder<'_> {
    fn enter(&mut self) -> Result<()> {
        if self.saves_frame_pointer {
            self.instruction("PUSHQ", &[BP])?;
            self.instruction("MOVQ", &[SP, BP])?;
        }
        self.adjust_stack(self.text.frame_size.into())
    }

    fn leave(&mut self) -> Result<()> {
        self.adjust_stack(-i64::from(self.text.frame_size))?;
        if self.saves_frame_pointer {
            self.instruction("POPQ", &[BP])?;
        }
        if self.depth == 0 {
            Ok(())
        } else {
            fail(self.span, "unbalanced PUSH/POP before this RET")
        }
    }

    fn adjust_stack(&mut self, bytes: i64) -> Result<()> {
        // One byte holds -128, but not 128.
        match bytes {
            0 => {}
            -128 | 1..=127 | 129.. => self.machine("SUBQ", &[Operand::Integer(bytes), SP])?,
            _ => self.machine("ADDQ", &[Operand::Integer(-bytes), SP])?,
        }
        self.deepen(bytes);
        Ok(())
    }

    fn deepen(&mut self, bytes: i64) {
        self.depth += bytes;
        self.deepest = self.deepest.max(self.depth);
    }

    fn emit(&mut self, form: Form) {
        let depth = u32::try_from(self.depth).map_or(Depth::Unknown, Depth::Bytes);
        self.pieces.push(Piece { form, point: self.span.lo, depth });
    }

    fn emit_bytes(&mut self, bytes: &[u8]) {
        self.emit(Form::Bytes(SmallVec::from_slice(bytes), None));
    }

    fn statement(
        &mut self,
        index: usize,
        Statement { name, operands, .. }: &Statement,
    ) -> Result<()> {
        let data_size = ["BYTE", "WORD", "LONG", "QUAD"].iter().position(|it| it == name);
        match (name.as_str(), &operands[..]) {
            ("FUNCDATA" | "PCDATA" | "NOP" | "END", _) => {}
            (_, &[Operand::Integer(value)]) if let Some(power) = data_size => {
                self.changed_registers = u16::MAX;
                self.emit_bytes(&value.to_le_bytes()[..1 << power]);
            }
            (_, []) if let Some(prefix) = names::prefix(name) => self.emit_bytes(&[prefix]),
            ("PCALIGN", &[Operand::Integer(bytes @ 8..=2048)]) if bytes.count_ones() == 1 => {
                self.emit(Form::Align(bytes as u32));
            }
            ("PCALIGN", _) => {
                return fail(self.span, "PCALIGN takes a power of two from 8 to 2048");
            }
            ("ADJSP", &[Operand::Integer(bytes)]) if bytes.unsigned_abs() < 1 << 30 => {
                self.adjust_stack(bytes)?
            }
            ("RET", [] | [_]) => {
                let depth = self.depth;
                self.leave()?;
                match &operands[..] {
                    [next] => self.transfer(index, "JMP", next)?,
                    _ => self.emit_bytes(&[0xc3]),
                }
                self.depth = depth;
            }
            (_, [target]) if is_transfer(name) => self.transfer(index, name, target)?,
            _ => self.instruction(name, operands)?,
        }
        Ok(())
    }

    /// A jump or a call.
    fn transfer(&mut self, index: usize, name: &str, operand: &Operand) -> Result<()> {
        let target = match operand {
            Operand::Label(label) => match self.text.labels.get(label) {
                Some(&statement) => Target::Statement(statement),
                None => return fail(self.span, format!("undefined label {label}")),
            },
            &Operand::Relative(count) => match (index as i64).checked_add(count) {
                Some(to) if (0..=self.text.statements.len() as i64).contains(&to) => {
                    Target::Statement(to as usize)
                }
                _ => return fail(self.span, format!("{count}(PC) is outside the function")),
            },
            Operand::Memory(Memory {
                base: Base::Symbol(name),
                index: Register::None,
                offset,
                ..
            }) => {
                self.changed_registers = u16::MAX;
                Target::Symbol { name: (**name).clone(), addend: self.offset(*offset)? }
            }
            _ => {
                self.changed_registers = u16::MAX;
                return self.machine(name, std::slice::from_ref(operand));
            }
        };
        let condition = names::jump_condition(name);
        if name == "CALL" && matches!(target, Target::Statement(_)) {
            self.is_depth_lost = true;
        }
        let form = match (name, target) {
            ("CALL", target) => Form::with_distance(&[0xe8], target),
            ("XBEGIN", target) => Form::with_distance(&[0xc7, 0xf8], target),
            (_, Target::Statement(statement)) => match counting_jump(name) {
                Some(opcode) => Form::CountingJump(opcode, statement),
                None => Form::Jump(condition, statement),
            },
            ("JMP", target) => Form::with_distance(&[0xe9], target),
            (_, target) if let Some(code) = condition => {
                Form::with_distance(&[0x0f, 0x80 | code], target)
            }
            _ => return fail(self.span, format!("{name} needs a label")),
        };
        self.emit(form);
        Ok(())
    }

    /// An ordinary instruction, after the changes that Go makes to what is written.
    fn instruction(&mut self, name: &str, operands: &[Operand]) -> Result<()> {
        use Operand::{Address, Float, Integer, Memory, Register as Reg};
        let only_reads = name.starts_with("CMP") || name.starts_with("TEST") || name == "PUSHQ";
        let is_sp = |operand: &Operand| matches!(operand, Reg(Register::RSP));
        self.is_depth_lost |= !only_reads && operands.last().is_some_and(is_sp);
        match (name, operands) {
            ("MOVQ", [Reg(TLS), _]) => {}
            ("MOVQ" | "MOVD", [Address(address), to]) => {
                self.machine("LEAQ", &[Memory(address.clone()), to.clone()])?
            }
            ("MOVL", [Address(address), to]) => {
                self.machine("LEAL", &[Memory(address.clone()), to.clone()])?
            }
            // The machine clears the upper half, where a 64-bit move would copy the sign into it.
            ("MOVQ" | "MOVD", [Integer(0x8000_0000..=0xffff_ffff), Reg(_)]) => {
                self.machine("MOVL", operands)?
            }
            ("MOVSD" | "MOVSS", [Float(zero), to]) if zero.to_bits() == 0 => {
                self.machine("XORPS", &[to.clone(), to.clone()])?
            }
            ("IMULW" | "IMULL" | "IMULQ", [by @ Integer(_), it]) => {
                self.machine(name, &[by.clone(), it.clone(), it.clone()])?
            }
            ("CMPB" | "CMPW" | "CMPL" | "CMPQ", [a, b]) => {
                self.machine(name, &[b.clone(), a.clone()])?
            }
            ("CMPPS" | "CMPPD" | "CMPSS" | "CMPSD", [from, to, predicate]) => {
                let predicate = match predicate {
                    Memory(number) if number.is_bare() => Integer(number.offset),
                    other => other.clone(),
                };
                self.machine(name, &[predicate, from.clone(), to.clone()])?;
            }
            // Intel gives these only one order, and leaves `X0` unsaid in the next.
            (
                "TESTB" | "TESTW" | "TESTL" | "TESTQ" | "XCHGB" | "XCHGW" | "XCHGL" | "XCHGQ",
                [a @ Memory(_), b],
            ) => {
                self.machine(name, &[b.clone(), a.clone()])?;
            }
            (
                "SHA256RNDS2" | "PBLENDVB" | "BLENDVPS" | "BLENDVPD",
                [Reg(Register::XMM0), rest @ ..],
            ) if rest.len() == 2 => {
                self.machine(name, rest)?;
            }
            _ => self.machine(name, operands)?,
        }
        self.deepen(match name {
            "PUSHQ" | "PUSHFQ" => 8,
            "POPQ" | "POPFQ" => -8,
            "PUSHW" | "PUSHFW" => 2,
            "POPW" | "POPFW" => -2,
            _ => 0,
        });
        Ok(())
    }

    /// One of Intel's instructions, with its operands in the opposite order.
    fn machine(&mut self, full_name: &str, operands: &[Operand]) -> Result<()> {
        let words: SmallVec<[&str; 3]> = full_name.split('.').collect();
        let (name, meanings) = (words[0], names::meanings(words[0]));
        if meanings.is_empty() {
            return fail(self.span, format!("unknown instruction {name}"));
        }
        let (mut arguments, mut pending) = (SmallVec::<[Argument; 5]>::new(), None);
        let invalid = || format!("{full_name} does not take these operands");
        for operand in operands.iter().rev() {
            arguments.push(match *operand {
                Operand::Register(register) => {
                    if register.is_gpr() {
                        self.changed_registers |= 1 << register.full_register().number();
                    }
                    Argument::Register(register)
                }
                Operand::Integer(value) => Argument::Integer(value),
                Operand::Memory(ref memory) => {
                    Argument::Memory(self.address(memory, &mut pending)?)
                }
                // A float is read from the end of the function.
                Operand::Float(value) if name.ends_with("SS") || name.ends_with("SD") => {
                    let single = u64::from((value as f32).to_bits());
                    pending = Some(Target::Constant(if name.ends_with("SS") {
                        single
                    } else {
                        value.to_bits()
                    }));
                    Argument::Memory(PENDING)
                }
                Operand::Label(ref word) => return fail(self.span, format!("undefined: {word}")),
                _ => return fail(self.span, invalid()),
            });
        }
        let Some(encoding) = forms::encode(&meanings, &arguments, &words[1..]) else {
            return fail(self.span, invalid());
        };
        self.emit(Form::Bytes(
            encoding.bytes,
            pending.map(|target| (encoding.field, Box::new(target))),
        ));
        Ok(())
    }

    fn address(&mut self, memory: &Memory, pending: &mut Option<Target>) -> Result<Address> {
        let Memory { mut index, scale, offset, .. } = *memory;
        let (mut segment, frame_pointer) =
            (Register::None, 8 * i64::from(self.saves_frame_pointer));
        // `0(CX)(GS)` names a segment in the place of an index.
        if index.is_segment_register() {
            segment = std::mem::take(&mut index);
        }
        let (base, more) = match memory.base {
            Base::Symbol(_) if index != Register::None => {
                return fail(
                    self.span,
                    "a symbol takes no index; load its address with LEAQ first",
                );
            }
            Base::Symbol(ref name) => {
                *pending =
                    Some(Target::Symbol { name: (**name).clone(), addend: self.offset(offset)? });
                return Ok(PENDING);
            }
            Base::Register(base) if base.is_segment_register() => {
                segment = base;
                (Register::None, 0)
            }
            Base::Register(base) if base == Register::None || base.is_gpr64() => (base, 0),
            Base::Register(_) => {
                return fail(self.span, "an address starts from a general register");
            }
            Base::Arguments => (Register::RSP, self.depth + 8),
            Base::Locals => (Register::RSP, self.depth - frame_pointer),
            Base::ThreadLocal => {
                (segment, self.reads_goroutine) = (Register::FS, true);
                (Register::None, -8)
            }
        };
        let offset = self.offset(offset.wrapping_add(more))?;
        Ok(Address { segment, base, index, scale, offset, is_pending: false })
    }

    /// `LEAL` adds 32-bit numbers, so an offset may be written without its sign.
    fn offset(&self, offset: i64) -> Result<i32> {
        let fits = i32::try_from(offset).is_ok() || u32::try_from(offset).is_ok();
        if fits {
            Ok(offset as i32)
        } else {
            fail(self.span, format!("the offset {offset} is too large"))
        }
    }
}

const PENDING: Address = Address {
    segment: Register::None,
    base: Register::RIP,
    index: Register::None,
    scale: 1,
    offset: 0,
    is_pending: true,
};

fn is_transfer(name: &str) -> bool {
    matches!(name, "JMP" | "CALL" | "XBEGIN")
        || names::jump_condition(name).is_some()
        || counting_jump(name).is_some()
}

/// The opcode of a jump that tests `CX`.
fn counting_jump(name: &str) -> Option<&'static [u8]> {
    match name {
        "LOOPNE" => Some(&[0xe0]),
        "LOOPEQ" => Some(&[0xe1]),
        "LOOP" => Some(&[0xe2]),
        "JCXZQ" => Some(&[0xe3]),
        "JCXZL" => Some(&[0x67, 0xe3]),
        _ => None,
    }
}
