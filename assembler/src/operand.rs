//! Operands: registers, constants, and the many ways to write an address.

use iced_x86::Register;

use crate::token::{Cursor, Kind, unquote};
use crate::{Name, Result, fail};

#[derive(Clone, Debug)]
pub enum Operand {
    /// A general register is here as its 64 bits, and the instruction says how many are meant.
    /// Only `AH` and its kin have a size of their own.
    Register(Register),
    Integer(i64),
    Float(f64),
    String(Box<[u8]>),
    Memory(Memory),
    /// `$x(SB)`: the address itself.
    Address(Memory),
    Label(Box<str>),
    /// `2(PC)`: this many statements on.
    Relative(i64),
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub base: Base,
    pub index: Register,
    pub scale: u32,
    pub offset: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    /// `Register::None` for a bare address.
    Register(Register),
    /// `x(SB)`.
    Symbol(Box<Name>),
    /// `x+8(FP)`: from the first argument.
    Arguments,
    /// `x-8(SP)`: from the end of the local variables. Without a name, `SP` is the register.
    Locals,
    /// `(TLS)`: from the word where Go's runtime keeps the running goroutine.
    ThreadLocal,
}

/// `TLS` is no register of the machine. It stands for this one.
pub const TLS: Register = Register::EIP;

impl Cursor<'_, '_> {
    pub fn operand(&mut self) -> Result<Operand> {
        // `JMP *AX` is `JMP AX`.
        self.eat("*");
        if !self.eat("$") {
            return self.place();
        }
        let span = self.span();
        if self.peek(0).starts_with('"') {
            return match self.take(Kind::Quoted).and_then(unquote) {
                Some(bytes) => Ok(Operand::String(bytes.into())),
                None => fail(span, "invalid escape in a string"),
            };
        }
        if let Some(value) = self.float() {
            return Ok(Operand::Float(value));
        }
        match self.place()? {
            Operand::Memory(memory) if memory.is_bare() => Ok(Operand::Integer(memory.offset)),
            Operand::Memory(memory) => Ok(Operand::Address(memory)),
            Operand::Label(name) => fail(span, format!("undefined: {name}")),
            _ => fail(span, "expected a constant or an address after `$`"),
        }
    }

    fn place(&mut self) -> Result<Operand> {
        if let Some(register) = self.register() {
            return Ok(Operand::Register(register));
        }
        let span = self.span();
        let mut memory = Memory {
            base: Base::Register(Register::None),
            index: Register::None,
            scale: 1,
            offset: 0,
        };
        if let Some(word) = self.take(Kind::Word) {
            if self.rest.is_empty() {
                return Ok(Operand::Label(word.into()));
            }
            let marker = self.marker()?;
            if matches!(self.peek(0), "+" | "-") {
                memory.offset = self.integer()?;
            }
            memory.base = match (self.eat("("), self.take(Kind::Word)) {
                (true, Some("SB")) => Base::Symbol(Box::new(symbol(word, marker))),
                (true, Some("FP")) => Base::Arguments,
                (true, Some("SP")) => Base::Locals,
                _ => return fail(span, format!("undefined: {word}")),
            };
            self.expect(")")?;
        } else {
            if self.peek(0) != "(" || register_named(self.peek(1)).is_none() {
                memory.offset = self.integer()?;
            }
            if self.peek(2) != "*" && self.eat("(") {
                if self.eat("PC") {
                    return self.expect(")").map(|()| Operand::Relative(memory.offset));
                }
                memory.base = match self.register() {
                    Some(TLS) => Base::ThreadLocal,
                    Some(base) => Base::Register(base),
                    None if self.peek(0) == "FP" => {
                        return fail(span, "an argument needs its name, as in x+0(FP)");
                    }
                    None => return self.expected("a register"),
                };
                self.expect(")")?;
            }
        }
        if self.eat("(") {
            self.index(&mut memory)?;
        }
        Ok(Operand::Memory(memory))
    }

    /// What stands between `<` and `>` after a symbol.
    fn marker(&mut self) -> Result<Option<&'static str>> {
        if !self.eat("<") {
            return Ok(None);
        }
        let marker = ["ABIInternal", "ABI0"].into_iter().find(|abi| self.eat(abi)).unwrap_or("");
        self.expect(">").map(|()| Some(marker))
    }

    /// `CX*8)`.
    fn index(&mut self, memory: &mut Memory) -> Result<()> {
        let Some(index) = self.register() else { return self.expected("an index register") };
        let span = self.span();
        memory.scale = match self.eat("*").then(|| self.integer()).transpose()? {
            None => 1,
            Some(scale @ (1 | 2 | 4 | 8)) => scale as u32,
            Some(_) => return fail(span, "the scale must be 1, 2, 4 or 8"),
        };
        // In `0(CX)(TLS*1)`, `CX` was loaded from `TLS`, which on Linux does nothing.
        match index {
            TLS => memory.base = Base::ThreadLocal,
            _ => memory.index = index,
        }
        self.expect(")")
    }

    pub fn register(&mut self) -> Option<Register> {
        let register = register_named(self.peek(0))?;
        self.take(Kind::Word).map(|_| register)
    }
}

impl Memory {
    /// Whether it is only a number.
    pub fn is_bare(&self) -> bool {
        self.base == Base::Register(Register::None) && self.index == Register::None
    }
}

fn symbol(word: &str, marker: Option<&str>) -> Name {
    let (package, name) = word.rsplit_once('·').unwrap_or(("", word));
    Name {
        package: package.replace('·', ".").replace('∕', "/").into(),
        name: name.into(),
        is_private: marker == Some(""),
        uses_registers: marker == Some("ABIInternal"),
    }
}

/// Go's names for the general registers, in x86's order.
pub const GENERAL: [&str; 16] = [
    "AX", "CX", "DX", "BX", "SP", "BP", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14",
    "R15",
];

fn register_named(name: &str) -> Option<Register> {
    let among = |first: Register, names: &[&str], name: &str| {
        Some(first + names.iter().position(|&known| known == name)? as u32)
    };
    if let Some(digits) = name.find(|c: char| c.is_ascii_digit()).filter(|_| !name.starts_with('R'))
    {
        let (first, count) = match &name[..digits] {
            "X" => (Register::XMM0, 32),
            "Y" => (Register::YMM0, 32),
            "Z" => (Register::ZMM0, 32),
            "K" => (Register::K0, 8),
            "M" => (Register::MM0, 8),
            "CR" => (Register::CR0, 16),
            "DR" => (Register::DR0, 8),
            _ => return None,
        };
        let is_plain = !matches!(name.as_bytes()[digits..], [b'0', _, ..]);
        let number: u32 =
            name[digits..].parse().ok().filter(|&number| number < count && is_plain)?;
        return Some(first + number);
    }
    match name {
        "g" => Some(Register::R14),
        "TLS" => Some(TLS),
        _ => among(Register::RAX, &GENERAL, name)
            .or_else(|| {
                among(Register::RAX, &["AL", "CL", "DL", "BL", "SPB", "BPB", "SIB", "DIB"], name)
            })
            .or_else(|| among(Register::AH, &["AH", "CH", "DH", "BH"], name))
            .or_else(|| among(Register::ES, &["ES", "CS", "SS", "DS", "FS", "GS"], name))
            .or_else(|| among(Register::R8, &GENERAL[8..], name.strip_suffix('B')?)),
    }
}
