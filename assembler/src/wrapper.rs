//! The code between our calling convention and the assembly's, itself written as assembly.
//!
//! Go's assembly has its arguments on the stack, in order, and then its results. It may change
//! every register. Ours is described by [`Target`].

use std::fmt::Write;

use ir::assembly::{Assembled, Depth};
use ir::{Passing, Piece, Record, Role, Target, Ty, TypeId, Types};

use crate::operand::GENERAL;
use crate::{Code, Environment, Name, Text};

/// Where Go's own register convention has integers. Floats are in `X0` to `X14`.
const INTERNAL_REGISTERS: [&str; 9] = ["AX", "BX", "CX", "DI", "SI", "R8", "R9", "R10", "R11"];
const INTERNAL_FLOATS: usize = 15;

/// Go promises neither of these to assembly, but real libraries count on them: its compiled code
/// keeps `X15` zero, and its `memmove` leaves these registers alone on all but the longest copies.
const CLEAR_X15: &str = "XORPS X15, X15";
const LEFT_ALONE: [&str; 5] = ["DX", "R8", "R9", "R10", "R11"];

/// A Go function's parameters and results, in both conventions.
pub struct Call<'a> {
    types: &'a Types,
    pieces: Vec<Piece>,
    /// The offset on the stack and the size of each.
    params: Vec<(u64, u64)>,
    results: Vec<(u64, u64)>,
    size: u64,
}

impl<'a> Call<'a> {
    /// `None` if the arguments take over 1 GB.
    pub fn new(types: &'a Types, params: &[TypeId], results: &[TypeId]) -> Option<Call<'a>> {
        let mut record = Record::EMPTY;
        let [on_entry, on_exit] = [params, results].map(|list| {
            let place = |&ty| (record.add(types.size(ty), types.layout(ty).align), types.size(ty));
            let places: Vec<(u64, u64)> = list.iter().map(place).collect();
            record.add(0, Target::WORD);
            places
        });
        let (pieces, size) = (types.pieces(params, results), record.end);
        let call = Call { types, pieces, params: on_entry, results: on_exit, size };
        (size < 1 << 30 && call.stack_bytes() <= u16::MAX.into()).then_some(call)
    }

    /// What compiled code calls in place of `text`. Its one reference to a function is to that.
    /// `None` if `text` wants its arguments in registers, and there are too few.
    pub fn into_assembly(self, text: &Text, code: &Code) -> Option<Assembled<Name>> {
        let mut out = Listing::default();
        let mut saved = Target::PRESERVED_REGISTERS.to_vec();
        saved.retain(|&number| code.changed_registers >> number & 1 == 1);
        out.line("PUSHQ BP; MOVQ SP, BP");
        saved
            .iter()
            .for_each(|&number| out.line(format_args!("PUSHQ {}", GENERAL[usize::from(number)])));
        // Above the arguments, a word for each address that we were given.
        let size = self.size.max(u64::from(text.arguments_size).next_multiple_of(8));
        let addresses: Vec<&Piece> = self.pieces.iter().filter(|piece| is_address(piece)).collect();
        let kept = |piece: &Piece| {
            size + 8 * addresses.iter().take_while(|&&it| it != piece).count() as u64
        };
        let frame = size + 8 * addresses.len() as u64;
        out.line(format_args!("ADJSP ${frame}"));

        for piece in self.pieces.iter().filter(|piece| piece.role != Role::Result) {
            let to = if is_address(piece) { kept(piece) } else { self.offset(piece) };
            let from = place(piece, |word| format!("stacked+{}(FP)", 8 * word));
            out.copy(self.types, piece.ty, &from, &format!("{to}(SP)"));
        }
        for piece in self.with_role(Role::ArgumentAddress) {
            let (offset, size) = self.params[piece.value];
            out.line(format_args!(
                "MOVQ {}(SP), SI; LEAQ {offset}(SP), DI; MOVQ ${size}, CX; REP; MOVSB",
                kept(piece)
            ));
        }
        out.line(CLEAR_X15);
        if text.name.uses_registers {
            self.call_with_registers(&mut out)?;
        } else {
            out.line("CALL callee(SB)");
        }
        for piece in self.with_role(Role::ResultAddress) {
            let (offset, size) = self.results[piece.value];
            out.line(format_args!(
                "LEAQ {offset}(SP), SI; MOVQ {}(SP), DI; MOVQ ${size}, CX; REP; MOVSB",
                kept(piece)
            ));
        }
        // `BP` is free until it is popped, and holds no result.
        for piece in self.with_role(Role::AreaAddress) {
            out.line(format_args!("MOVQ {}(SP), BP", kept(piece)));
        }
        for piece in self.with_role(Role::Result) {
            let to = place(piece, |word| format!("{}(BP)", 8 * word));
            out.copy(self.types, piece.ty, &format!("{}(SP)", self.offset(piece)), &to);
        }

        out.line(format_args!("ADJSP $-{frame}"));
        saved
            .iter()
            .rev()
            .for_each(|&number| out.line(format_args!("POPQ {}", GENERAL[usize::from(number)])));
        match self.stack_bytes() {
            0 => out.line("POPQ BP; RET"),
            // Go has no name for the `ret` that pops arguments.
            bytes => out.line(format_args!("POPQ BP; BYTE $0xc2; WORD ${bytes}")),
        }
        Some(out.assemble())
    }

    /// `ABIInternal`, which only the standard library may use. The values pass through the stack.
    fn call_with_registers(&self, out: &mut Listing) -> Option<()> {
        if self.pieces.iter().any(is_address) {
            return None;
        }
        for role in [Role::Argument, Role::Result] {
            let (mut integers, mut floats) = (INTERNAL_REGISTERS.iter(), 0..INTERNAL_FLOATS);
            for piece in self.with_role(role) {
                let slot = format!("{}(SP)", self.offset(piece));
                let register = match piece.ty.is_float() {
                    true => format!("X{}", floats.next()?),
                    false => integers.next()?.to_string(),
                };
                let (from, to) =
                    if role == Role::Argument { (slot, register) } else { (register, slot) };
                out.copy(self.types, piece.ty, &from, &to);
            }
            if role == Role::Argument {
                out.line("CALL callee(SB)");
            }
        }
        Some(())
    }

    /// What assembly calls in place of a Go function. Its one reference to a function is to that.
    pub fn into_go(self) -> Assembled<Name> {
        let mut out = Listing::default();
        let on_stack = |offset: u64| format!("{}(BP)", 16 + offset);
        let is_overflow = |piece: &&Piece| matches!(piece.passing, Passing::Memory(_));
        let area = 8 * self.with_role(Role::Result).filter(is_overflow).count() as i64;
        // Compiled code wants a stack that is aligned to 16 bytes.
        let frame = area as u64 + 8 * LEFT_ALONE.len() as u64 + self.stack_bytes();
        out.line(format_args!("PUSHQ BP; MOVQ SP, BP; SUBQ ${frame}, SP; ANDQ $-16, SP"));
        let kept = || LEFT_ALONE.iter().zip((1..).map(|word: i64| -area - 8 * word));
        kept().for_each(|(register, at)| out.line(format_args!("MOVQ {register}, {at}(BP)")));
        for piece in self.pieces.iter().filter(|piece| piece.role != Role::Result) {
            let to = place(piece, |word| format!("{}(SP)", 8 * word));
            let address = match piece.role {
                Role::ArgumentAddress => on_stack(self.params[piece.value].0),
                Role::ResultAddress => on_stack(self.results[piece.value].0),
                Role::AreaAddress => format!("{}(BP)", -area),
                Role::Argument | Role::Result => {
                    out.copy(self.types, piece.ty, &on_stack(self.offset(piece)), &to);
                    continue;
                }
            };
            out.line(format_args!("LEAQ {address}, R11; MOVQ R11, {to}"));
        }
        out.line("CALL callee(SB)");
        for piece in self.with_role(Role::Result) {
            let from = place(piece, |word| format!("{}(BP)", 8 * i64::from(word) - area));
            out.copy(self.types, piece.ty, &from, &on_stack(self.offset(piece)));
        }
        kept().for_each(|(register, at)| out.line(format_args!("MOVQ {at}(BP), {register}")));
        out.line(CLEAR_X15);
        out.line("MOVQ BP, SP; POPQ BP; RET");
        Assembled { depths: vec![(0, Depth::FramePointer)], ..out.assemble() }
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(move |piece| piece.role == role)
    }

    /// Where the assembly has a scalar.
    fn offset(&self, piece: &Piece) -> u64 {
        let values = if piece.role == Role::Result { &self.results } else { &self.params };
        values[piece.value].0 + piece.offset
    }

    /// What our convention passes on the stack, and the callee pops.
    fn stack_bytes(&self) -> u64 {
        let is_stacked = |piece: &&Piece| {
            piece.role != Role::Result && matches!(piece.passing, Passing::Memory(_))
        };
        (8 * self.pieces.iter().filter(is_stacked).count() as u64).next_multiple_of(16)
    }
}

fn is_address(piece: &Piece) -> bool {
    !matches!(piece.role, Role::Argument | Role::Result)
}

/// Where our convention has a piece.
fn place(piece: &Piece, in_memory: impl FnOnce(u32) -> String) -> String {
    let registers: &[u8] = if piece.role == Role::Result {
        &Target::RESULT_REGISTERS
    } else {
        &Target::ARGUMENT_REGISTERS
    };
    match piece.passing {
        Passing::Integer(index) => GENERAL[usize::from(registers[index as usize])].to_owned(),
        Passing::Float(index) => format!("X{index}"),
        Passing::Memory(word) => in_memory(word),
    }
}

#[derive(Default)]
struct Listing(String);

impl Listing {
    fn line(&mut self, text: impl std::fmt::Display) {
        _ = writeln!(self.0, "{text}");
    }

    /// Moves a scalar. From memory to memory it goes through `R11`, which our convention leaves free.
    fn copy(&mut self, types: &Types, ty: Ty, from: &str, to: &str) {
        let width = types.value_size(ty).ilog2() as usize;
        let (load, store) = (
            ["MOVBLZX", "MOVWLZX", "MOVL", "MOVQ"][width],
            ["MOVB", "MOVW", "MOVL", "MOVQ"][width],
        );
        match (from.ends_with(')'), to.ends_with(')')) {
            (true, true) => self.line(format_args!("{load} {from}, R11; {store} R11, {to}")),
            (true, false) => self.line(format_args!("{load} {from}, {to}")),
            (false, _) => self.line(format_args!("{store} {from}, {to}")),
        }
    }

    fn assemble(self) -> Assembled<Name> {
        let source = format!("#include \"textflag.h\"\nTEXT wrapper(SB), NOFRAME, $0\n{}", self.0);
        let code = crate::parse(&source, 0, &mut Nothing).and_then(|file| file.texts[0].encode());
        let assembled =
            code.unwrap_or_else(|error| panic!("{} in\n{source}", error.message)).assembled;
        // Nobody wrote it, so it has no place in the source.
        Assembled { points: Vec::new(), alignment: 16, ..assembled }
    }
}

struct Nothing;

impl Environment for Nothing {
    fn header(&mut self, _: &str) -> Option<String> {
        None
    }

    fn definition(&mut self, _: &str) -> Option<String> {
        None
    }
}
