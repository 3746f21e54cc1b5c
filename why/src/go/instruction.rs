//! What one instruction of Go's does, as far as it matters to a benchmark.

use super::listing::Line;

#[derive(Debug)]
pub(super) struct Instruction {
    pub offset: u32,
    pub line: Option<Line>,
    /// The innermost of its routine's inlined calls that it belongs to.
    pub inlined: Option<usize>,
    pub mnemonic: String,
    pub operands: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A jump, padding, a nil check, a write barrier, or a move between registers.
    Plumbing,
    /// A move to or from the frame: a spill, or an access to a variable that lives there.
    Frame,
    Store,
    /// What could be adding to a total.
    Adding,
    Computing,
    Call,
}

impl Instruction {
    pub fn role(&self) -> Role {
        let (source, target) = self.operands.rsplit_once(", ").unwrap_or((&self.operands, ""));
        let is_memory = |operand: &str| operand.contains('(') && !operand.starts_with('$');
        let is_frame = |operand: &str| operand.ends_with("(SP)");
        let name = self.mnemonic.as_str();
        let is_move = name.starts_with("MOV");
        let is_bookkeeping = ["runtime.writeBarrier", "runtime.gcWriteBarrier", "runtime.x86Has"]
            .iter()
            .any(|it| self.operands.starts_with(it));
        match name {
            _ if is_bookkeeping || self.is_fallback() || name.starts_with('J') => Role::Plumbing,
            "CALL" => Role::Call,
            "NOP" | "RET" | "PUSHQ" | "POPQ" | "REP" => Role::Plumbing,
            "XCHGL" | "XORL" | "XORPS" if source == target => Role::Plumbing,
            "TESTB" if is_memory(target) && source == "AL" => Role::Plumbing,
            "LEAQ" if source.ends_with("(SB)") || is_frame(source) => Role::Plumbing,
            _ if is_move && (is_frame(source) || is_frame(target)) => Role::Frame,
            _ if is_move && is_memory(target) => Role::Store,
            _ if is_move && !is_memory(source) => Role::Plumbing,
            _ if ["ADD", "INC", "XOR", "OR", "LEA"].iter().any(|it| name.starts_with(it)) => {
                Role::Adding
            }
            _ => Role::Computing,
        }
    }

    /// Whether it changes memory outside the frame.
    pub fn writes_memory(&self) -> bool {
        let target = self.operands.rsplit(", ").next().unwrap_or("");
        let only_reads = ["CMP", "TEST", "CALL", "UCOMI", "MUL", "DIV", "IDIV"];
        target.contains('(')
            && !target.contains("(SP)")
            && !only_reads.iter().any(|it| self.mnemonic.starts_with(it))
    }

    /// Whether it only reads a package-level variable, as adding to a total there does.
    pub fn loads_global(&self) -> bool {
        self.mnemonic.starts_with("MOV") && self.operands.contains("(SB), ")
    }

    /// The symbol that it calls, or the register.
    pub fn callee(&self) -> Option<&str> {
        (self.mnemonic == "CALL").then(|| self.operands.trim_end_matches("(SB)"))
    }

    /// The symbol that it calls or takes the address of. A closure stands for its code.
    pub fn symbol(&self) -> Option<&str> {
        Some(self.operands.split_once("(SB)")?.0.trim_end_matches("·f"))
    }

    pub fn falls_through(&self) -> bool {
        !matches!(&*self.mnemonic, "JMP" | "RET" | "UNDEF")
            && !self.calls_runtime(&["panic", "goPanic", "gopanic", "throw", "morestack"])
    }

    /// Whether it reports a failed check that the compiler added.
    pub fn fails_check(&self) -> bool {
        self.calls_runtime(&["panic", "goPanic"]) && !self.calls_runtime(&["panicdottype"])
    }

    /// Whether it calls a routine of the runtime whose job is to allocate.
    pub fn allocates(&self) -> bool {
        self.calls_runtime(&["newobject", "malloc", "makeslice", "makemap", "growslice", "convT"])
    }

    pub fn calls_runtime(&self, prefixes: &[&str]) -> bool {
        let name = self.callee().and_then(|it| it.strip_prefix("runtime."));
        name.is_some_and(|name| prefixes.iter().any(|it| name.starts_with(it)))
    }

    /// A call that stands by for a processor without some instruction.
    pub fn is_fallback(&self) -> bool {
        let names = ["math.Floor", "math.Ceil", "math.Trunc", "math.RoundToEven", "math.FMA"];
        self.callee().is_some_and(|it| names.contains(&it) || it.starts_with("math/bits.OnesCount"))
    }
}
