//! Which types `==` applies to, and for which it is a comparison of bytes.

use super::{Basic, TypeId, TypeKind, Types};

impl Types {
    pub fn is_comparable(&self, ty: TypeId) -> bool {
        *self.data[ty].is_comparable.get_or_init(|| match self.kind(ty) {
            TypeKind::Slice(_) | TypeKind::Map { .. } | TypeKind::Func { .. } => false,
            &TypeKind::Array { elem, .. } => self.is_comparable(elem),
            _ => self.layout(ty).fields.iter().all(|&(_, field)| self.is_comparable(field)),
        })
    }

    /// Whether two values are equal exactly when their bytes are: the type is comparable, and has
    /// no floats, strings, interfaces, padding or blank fields.
    pub fn is_plain_memory(&self, ty: TypeId) -> bool {
        *self.data[ty].is_plain_memory.get_or_init(|| match self.kind(ty) {
            TypeKind::Basic(basic) => !matches!(
                basic,
                Basic::Float32
                    | Basic::Float64
                    | Basic::Complex64
                    | Basic::Complex128
                    | Basic::String
            ),
            TypeKind::Pointer(_) | TypeKind::Chan { .. } => true,
            &TypeKind::Array { elem, .. } => self.is_plain_memory(elem),
            TypeKind::Struct(fields) => {
                fields
                    .iter()
                    .all(|field| &*field.name.text != "_" && self.is_plain_memory(field.ty))
                    && fields.iter().map(|field| self.size(field.ty)).sum::<u64>() == self.size(ty)
            }
            _ => false,
        })
    }
}
