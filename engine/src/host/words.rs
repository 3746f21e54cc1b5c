//! The words of a frame, as the Go values that they are.

use backend::Symbol;
use ir::{FloatTy, FuncId, Ty, TypeId, TypeKind, Types};

use super::Host;
use crate::bytecode::{Meaning, path};

/// How much of a string, a struct and an expression is shown.
const MOST_BYTES: u64 = 40;
const MOST_FIELDS: usize = 4;
const LONGEST_LABEL: usize = 32;

/// The string, slice or interface that a word of a value lies in, and its place there.
fn innermost(types: &Types, ty: Ty, mut word: usize) -> (Ty, usize) {
    if let Ty::Tuple(_) = ty {
        for (_, part) in types.parts(ty) {
            match word.checked_sub(types.scalars(part).len()) {
                Some(rest) => word = rest,
                None => return innermost(types, part, word),
            }
        }
    }
    (ty, word)
}

impl Host {
    /// The data word of a string or an interface shows the whole value, if its other word is there too.
    pub(crate) fn show_words(&self, func: FuncId, words: &[(Meaning, u64)]) -> Vec<String> {
        let whole = |meaning: Meaning, word: u64| {
            let (value, index) = meaning.origin?;
            let other =
                |index| Some(words.iter().find(|it| it.0.origin == Some((value, index)))?.1);
            let ty = self.program().funcs[func].ty(value);
            match innermost(&self.program().types, ty, index as usize) {
                (Ty::Str, 0) => self.show_string(word, other(index + 1)?),
                (Ty::Iface, 1) => match self.symbol_at(other(index - 1)?)? {
                    Symbol::Itab { concrete: ty, .. } | Symbol::Descriptor(ty) => {
                        self.show_dynamic(ty, word)
                    }
                    _ => None,
                },
                _ => None,
            }
        };
        let show = |&(it, word): &(Meaning, u64)| {
            whole(it, word).unwrap_or_else(|| self.show_word(it.ty, word))
        };
        words.iter().map(show).collect()
    }

    /// The variable or the expression that a word on the stack is the value of.
    pub(crate) fn label(&self, func: FuncId, meaning: Meaning) -> String {
        let (program, func) = (self.program(), &self.program().funcs[func]);
        let of_expression = || {
            let (value, index) = meaning.origin.filter(|it| func.is_spelled(it.0))?;
            let text = program.sources.text(func.position(value).span);
            let is_short = (1..=LONGEST_LABEL).contains(&text.len()) && !text.contains('\n');
            is_short
                .then(|| text.to_owned() + &path(&program.types, func.ty(value), index as usize))
        };
        meaning.name.map(|name| name.text(program)).or_else(of_expression).unwrap_or_default()
    }

    fn show_word(&self, ty: Option<Ty>, word: u64) -> String {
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

    fn show_string(&self, data: u64, length: u64) -> Option<String> {
        let bytes = if length == 0 { Vec::new() } else { self.peek(data, length.min(MOST_BYTES))? };
        let more = if length > MOST_BYTES { "…" } else { "" };
        Some(format!("{:?}{more}", String::from_utf8_lossy(&bytes)))
    }

    /// What an interface holds, from its data word.
    fn show_dynamic(&self, ty: TypeId, data: u64) -> Option<String> {
        let types = &self.program().types;
        match *types.kind(ty) {
            TypeKind::Pointer(_) if data == 0 => Some(format!("({})(nil)", types.display(ty))),
            TypeKind::Pointer(to) if matches!(types.kind(to), TypeKind::Struct(_)) => {
                Some(format!("&{}", self.show_struct(to, data)?))
            }
            _ if types.is_pointer_shaped(ty) => None,
            TypeKind::Struct(_) => self.show_struct(ty, data),
            _ => self.show_at(ty, data),
        }
    }

    fn show_struct(&self, ty: TypeId, address: u64) -> Option<String> {
        let types = &self.program().types;
        let TypeKind::Struct(fields) = types.kind(ty) else { return None };
        self.peek(address, types.size(ty).min(1))?;
        let placed = fields.iter().zip(&types.layout(ty).fields).take(MOST_FIELDS);
        let mut shown = Vec::from_iter(placed.map(|(field, (offset, _))| {
            let value = self.show_at(field.ty, address.wrapping_add(*offset));
            format!("{}: {}", field.name.text, value.as_deref().unwrap_or("…"))
        }));
        shown.extend((fields.len() > MOST_FIELDS).then(|| "…".into()));
        Some(format!("{}{{{}}}", types.display(ty), shown.join(", ")))
    }

    /// A scalar or a string in the program's memory.
    fn show_at(&self, ty: TypeId, address: u64) -> Option<String> {
        let types = &self.program().types;
        let word = |address: u64, size: u64| {
            let bytes = self.peek(address, size)?;
            Some(bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
        };
        match types.value_ty(ty)? {
            Ty::Str => self.show_string(word(address, 8)?, word(address.wrapping_add(8), 8)?),
            scalar if scalar.is_scalar() => {
                Some(self.show_word(Some(scalar), word(address, types.size(ty))?))
            }
            _ => None,
        }
    }
}
