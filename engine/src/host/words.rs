//! A word of a frame, as the Go value that it is.

use backend::Symbol;
use ir::{FloatTy, Ty};

use super::Host;

impl Host {
    pub(crate) fn show_word(&self, ty: Option<Ty>, word: u64) -> String {
        match (ty, self.symbol_at(word)) {
            (Some(Ty::Bool), _) => (word != 0).to_string(),
            (Some(Ty::Int(int)), _) => ir::Int::from_bits(int, word).to_string(),
            (Some(Ty::Float(FloatTy::F64)), _) => format!("{:?}", f64::from_bits(word)),
            (Some(Ty::Float(FloatTy::F32)), _) => format!("{:?}", f32::from_bits(word as u32)),
            (Some(_), _) if word == 0 => "nil".into(),
            (_, Some(Symbol::Itab { .. } | Symbol::Descriptor(_))) => {
                format!("type {}", self.name_of_key(word))
            }
            (_, Some(symbol @ Symbol::Global(_))) => format!("&{}", symbol.name(self.program())),
            (_, Some(symbol)) => symbol.name(self.program()),
            (None, None) if (word as i64).unsigned_abs() < 1 << 32 => (word as i64).to_string(),
            (_, None) => format!("{word:#x}"),
        }
    }
}
