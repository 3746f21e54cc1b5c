//! What the source location of a CLIF instruction stands for.

use cranelift_codegen::ir::SourceLoc;
use ir::{EntityRef, Function, Value};

use crate::stand_in::StandIn;

/// How the machine code of an instruction is to be changed, to make it one that Cranelift lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recoding {
    None,
    /// The same operation on 256 bits.
    Widen,
    StandIn(StandIn),
}

impl Recoding {
    pub fn is_wide(self) -> bool {
        match self {
            Recoding::None => false,
            Recoding::Widen => true,
            Recoding::StandIn(stand_in) => stand_in.row().is_wide,
        }
    }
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
        self.is_wide |= recoding.is_wide();
        // Each stand-in has a location of its own, by which it is ticked off.
        if recoding != Recoding::Widen || self.recoded.last() != Some(&(value, recoding)) {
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

    /// The location of every stand-in.
    pub fn stand_ins(&self) -> impl Iterator<Item = (SourceLoc, StandIn)> {
        (self.value_ids..).zip(&self.recoded).filter_map(|(index, &(_, recoding))| match recoding {
            Recoding::StandIn(stand_in) => Some((SourceLoc::new(index as u32), stand_in)),
            Recoding::None | Recoding::Widen => None,
        })
    }

    /// Whether the function has 256-bit registers.
    pub fn is_wide(&self) -> bool {
        self.is_wide
    }
}
