//! Small questions about a type.

use super::{Basic, Class, Signature, TypeId, TypeKind, Types};
use crate::syntax::ast::ChanDirection;

impl<'a> Types<'a> {
    /// The underlying type, if it is basic.
    pub fn basic(&self, ty: TypeId) -> Option<Basic> {
        if let TypeKind::Basic(basic) = self.shape(ty) { Some(basic) } else { None }
    }

    /// The underlying type, if it is a function.
    pub fn signature(&self, ty: TypeId) -> Option<Signature<'a>> {
        if let TypeKind::Func(signature) = self.shape(ty) { Some(signature) } else { None }
    }

    /// What the underlying type points to, if it is a pointer.
    pub fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        if let TypeKind::Pointer(target) = self.shape(ty) { Some(target) } else { None }
    }

    /// The shape of `ty`, or of the array that it points to.
    pub fn shape_through_array_pointer(&self, ty: TypeId) -> TypeKind<'a> {
        match self.pointee(ty).map(|target| self.shape(target)) {
            Some(array @ TypeKind::Array { .. }) => array,
            _ => self.shape(ty),
        }
    }

    /// False for a type parameter.
    pub fn is(&self, ty: TypeId, class: Class) -> bool {
        self.basic(ty).is_some_and(|basic| basic.is(class))
    }

    /// True also for a type parameter whose types all belong to the class.
    pub fn all_are(&self, ty: TypeId, class: Class) -> bool {
        self.all_terms(ty, |term| self.is(term, class))
    }

    pub fn is_invalid(&self, ty: TypeId) -> bool {
        self.underlying(ty) == TypeId::INVALID
    }

    pub fn is_param(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Param(_))
    }

    /// False for a type parameter.
    pub fn is_interface(&self, ty: TypeId) -> bool {
        matches!(self.shape(ty), TypeKind::Interface(_))
    }

    /// Spec, "Types": predeclared types, defined types and type parameters are named types.
    pub fn has_name(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Basic(_) | TypeKind::Named(_) | TypeKind::Param(_))
    }

    /// Whether the type is a slice whose elements have this underlying type.
    pub fn is_slice_of(&self, ty: TypeId, basic: Basic) -> bool {
        matches!(self.shape(ty), TypeKind::Slice(element) if self.basic(element) == Some(basic))
    }

    /// Whether all its types are strings or slices of bytes, which slice and copy alike.
    pub fn is_bytes_or_string(&self, ty: TypeId) -> bool {
        let bytes = self.slice(TypeId::of(Basic::Uint8));
        self.all_terms(ty, |it| {
            self.is(it, Class::STRING) || self.identical(self.underlying(it), bytes)
        })
    }

    pub fn has_nil(&self, ty: TypeId) -> bool {
        self.all_terms(ty, |term| match self.shape(term) {
            TypeKind::Basic(basic) => basic == Basic::UnsafePointer,
            TypeKind::Array { .. } | TypeKind::Struct(_) | TypeKind::Tuple(_) => false,
            _ => true,
        })
    }

    /// Whether `wide` is a two-way channel and `narrow` any channel of the same elements.
    pub fn narrows_channel(&self, wide: TypeId, narrow: TypeId) -> bool {
        match (self.shape(wide), self.shape(narrow)) {
            (
                TypeKind::Chan { direction: ChanDirection::Both, element },
                TypeKind::Chan { element: other, .. },
            ) => self.identical(element, other),
            _ => false,
        }
    }

    /// The type that an untyped value takes where nothing asks for another.
    pub fn default_type(&self, ty: TypeId) -> TypeId {
        match self.kind(ty) {
            TypeKind::Basic(Basic::UntypedBool) => TypeId::BOOL,
            TypeKind::Basic(Basic::UntypedInt) => TypeId::INT,
            TypeKind::Basic(Basic::UntypedRune) => self.predeclared.rune,
            TypeKind::Basic(Basic::UntypedFloat) => TypeId::FLOAT64,
            TypeKind::Basic(Basic::UntypedComplex) => TypeId::of(Basic::Complex128),
            TypeKind::Basic(Basic::UntypedString) => TypeId::STRING,
            _ => ty,
        }
    }

    /// Whether `==` applies, though it may panic on an interface.
    pub fn is_comparable(&self, ty: TypeId) -> bool {
        self.memoize(
            ty,
            |entry| &mut entry.comparable,
            true,
            || match self.shape(ty) {
                TypeKind::Basic(basic) => basic != Basic::UntypedNil,
                TypeKind::Pointer(_) | TypeKind::Chan { .. } | TypeKind::Interface(_) => true,
                TypeKind::Array { element, .. } => self.is_comparable(element),
                TypeKind::Struct(fields) => fields.iter().all(|field| self.is_comparable(field.ty)),
                TypeKind::Param(_) => {
                    !self.type_set(ty).is_empty() && self.is_strictly_comparable(ty)
                }
                _ => false,
            },
        )
    }

    /// Whether `==` applies and cannot panic.
    pub fn is_strictly_comparable(&self, ty: TypeId) -> bool {
        let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match self.shape(ty) {
                _ if !seen.insert(ty) => {}
                TypeKind::Basic(_) | TypeKind::Pointer(_) | TypeKind::Chan { .. } => {}
                shape @ (TypeKind::Array { .. } | TypeKind::Struct(_)) => {
                    shape.for_each_part(|part| pending.push(part));
                }
                TypeKind::Param(_) | TypeKind::Interface(_) => match self.type_set(ty).terms {
                    Some(terms) => pending.extend(terms.iter().map(|term| term.ty)),
                    None if self.type_set(ty).comparable => {}
                    None => return false,
                },
                _ => return false,
            }
        }
        true
    }
}
