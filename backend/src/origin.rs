//! What the source location of a CLIF instruction stands for.

use cranelift_codegen::ir::SourceLoc;
use ir::{EntityRef, Function, Value};

/// How the machine code of an instruction is to be changed, to make it one that Cranelift lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recoding {
    None,
    /// A multiplication by one becomes `mov`.
    Move,
    /// The same operation on 256 bits.
    Widen,
    /// `vsqrtpd` becomes `vpermq`, with this order of the words.
    Permute(u8),
    /// `vdivpd` becomes `vinsertf128`.
    Join,
    /// `vpmulld` becomes `vpmuldq`, on 256 bits.
    MultiplyHalves,
}

/// A location is the id of a value, or past those, the number of an entry here.
pub struct Origins {
    value_ids: usize,
    recoded: Vec<(Value, Recoding)>,
    is_wide: bool,
}

impl Origins {
    pub fn new(func: &Function) -> Origins {
        Origins { value_ids: func.value_ids(), recoded: Vec::new(), is_wide: false }
    }

    pub fn locate(&mut self, value: Value, recoding: Recoding) -> SourceLoc {
        if recoding == Recoding::None {
            return SourceLoc::new(value.index() as u32);
        }
        self.is_wide |= recoding != Recoding::Move;
        if self.recoded.last() != Some(&(value, recoding)) {
            self.recoded.push((value, recoding));
        }
        SourceLoc::new((self.value_ids + self.recoded.len() - 1) as u32)
    }

    pub fn get(&self, location: SourceLoc) -> (Value, Recoding) {
        let index = location.bits() as usize;
        index
            .checked_sub(self.value_ids)
            .map_or((Value::new(index), Recoding::None), |at| self.recoded[at])
    }

    /// Whether the function has 256-bit registers.
    pub fn is_wide(&self) -> bool {
        self.is_wide
    }
}
