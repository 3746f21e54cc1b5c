//! Calls of the runtime, as the table in `abi` describes them.

use abi::{Carrier, Contract, Routine};
use smallvec::SmallVec;

use crate::{Effects, FloatTy, Linkage, Ty, Types};

impl Linkage {
    /// The routine that it names. Stored text may name one that this runtime lacks.
    pub fn routine(&self) -> Option<Routine> {
        match self {
            Linkage::Runtime(symbol) => Routine::from_name(symbol),
            _ => None,
        }
    }
}

impl Effects {
    pub fn of_routine(routine: Routine) -> Effects {
        match routine.contract() {
            Contract::Pure => Effects::GUARDED,
            Contract::Reads => Effects::GUARDED | Effects::READS,
            Contract::Open | Contract::Cold => Effects::ALL,
        }
    }
}

impl Types {
    /// Whether the routine may be called with these arguments, for those results.
    pub fn fit_routine(&self, routine: Routine, arguments: &[Ty], results: &[Ty]) -> bool {
        let words = |types: &[Ty]| -> SmallVec<[Carrier; 8]> {
            let word = |(_, scalar)| match scalar {
                Ty::Float(FloatTy::F32) => Carrier::F32,
                Ty::Float(FloatTy::F64) => Carrier::F64,
                _ => Carrier::Integer,
            };
            types.iter().flat_map(|&ty| self.scalars(ty)).map(word).collect()
        };
        routine.accepts(&words(arguments), &words(results))
    }
}
