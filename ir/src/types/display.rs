//! Types in words, as `reflect.Type.String` and `%T` give them.

use std::cell::Cell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{ChanDir, Field, Name, TypeId, TypeKind, Types};
use crate::Ty;

/// Aliases can double a type's text at each step, so the rest is elided after this many parts.
const MOST_PARTS: u32 = 20_000;

impl Types {
    pub fn display(&self, ty: TypeId) -> String {
        Speller { types: self, parts_left: Cell::new(MOST_PARTS) }.display(ty)
    }

    /// A byte that tells most types apart, by which a type switch finds its case.
    pub fn tag(&self, ty: TypeId) -> u8 {
        Types::tag_of_text(&self.display(ty))
    }

    /// The same, for a type that has been [displayed](Types::display) already.
    pub fn tag_of_text(text: &str) -> u8 {
        FxBuildHasher.hash_one(text) as u8
    }

    /// The type of a value, as the text form writes it, but with a tuple's parts spelled out.
    pub fn display_ty(&self, ty: Ty) -> String {
        match ty {
            Ty::Void => "void".into(),
            Ty::Bool => "bool".into(),
            Ty::Int(int) => int.name().into(),
            Ty::Float(float) => float.name().into(),
            Ty::Ptr => "ptr".into(),
            Ty::Str => "string".into(),
            Ty::Slice => "slice".into(),
            Ty::Iface => "iface".into(),
            Ty::Vector(lane, lanes) => format!("{}x{lanes}", self.display_ty(lane.ty())),
            Ty::Tuple(_) => {
                let parts: Vec<_> = self.parts(ty).iter().map(|p| self.display_ty(p.1)).collect();
                format!("({})", parts.join(", "))
            }
        }
    }
}

struct Speller<'a> {
    types: &'a Types,
    parts_left: Cell<u32>,
}

impl Speller<'_> {
    fn display(&self, ty: TypeId) -> String {
        let is_spent = self.parts_left.replace(self.parts_left.get().saturating_sub(1)) == 0;
        match self.types.name(ty) {
            Some(name) if name.package_name.is_empty() => name.name.to_string(),
            Some(name) => format!("{}.{}", name.package_name, name.name),
            None if is_spent => "(...)".into(),
            None => self.display_kind(self.types.kind(ty)),
        }
    }

    fn display_kind(&self, kind: &TypeKind) -> String {
        match kind {
            TypeKind::Basic(basic) => basic.name().into(),
            &TypeKind::Pointer(elem) => format!("*{}", self.display(elem)),
            &TypeKind::Slice(elem) => format!("[]{}", self.display(elem)),
            &TypeKind::Array { elem, len } => format!("[{len}]{}", self.display(elem)),
            &TypeKind::Map { key, value } => {
                format!("map[{}]{}", self.display(key), self.display(value))
            }
            &TypeKind::Chan { dir, elem } => match self.display(elem) {
                inner if dir == ChanDir::Both && inner.starts_with("<-") => {
                    format!("chan ({inner})")
                }
                inner => format!("{} {inner}", dir.name()),
            },
            TypeKind::Func { params, results, variadic } => {
                let mut params = self.display_all(params);
                if let Some(last) = params.last_mut().filter(|_| *variadic) {
                    last.replace_range(.."[]".len(), "...");
                }
                let results = match self.display_all(results).as_slice() {
                    [] => String::new(),
                    [only] => format!(" {only}"),
                    several => format!(" ({})", several.join(", ")),
                };
                format!("func({}){results}", params.join(", "))
            }
            TypeKind::Interface(methods) => {
                let signature = |ty| self.display(ty).split_off("func".len());
                braces("interface", methods.iter().map(|m| qualified(&m.name) + &signature(m.ty)))
            }
            TypeKind::Struct(fields) => {
                braces("struct", fields.iter().map(|f| self.display_field(f)))
            }
            TypeKind::Tuple(fields) => format!("({})", self.display_all(fields).join(", ")),
        }
    }

    fn display_all(&self, types: &[TypeId]) -> Vec<String> {
        types.iter().map(|&ty| self.display(ty)).collect()
    }

    fn display_field(&self, field: &Field) -> String {
        let mut text = self.display(field.ty);
        if !field.embedded {
            text = format!("{} {text}", field.name.text);
        } else if text.rsplit(['.', '*']).next() != Some(&field.name.text) {
            text = format!("{} = {text}", field.name.text);
        }
        if !field.tag.is_empty() {
            text += &format!(" {:?}", String::from_utf8_lossy(&field.tag));
        }
        text
    }
}

fn qualified(name: &Name) -> String {
    match name.path().rsplit('/').next() {
        Some("") | None => name.text.to_string(),
        Some(package) => format!("{package}.{}", name.text),
    }
}

fn braces(keyword: &str, members: impl Iterator<Item = String>) -> String {
    match members.collect::<Vec<_>>().join("; ") {
        none if none.is_empty() => format!("{keyword} {{}}"),
        members => format!("{keyword} {{ {members} }}"),
    }
}
