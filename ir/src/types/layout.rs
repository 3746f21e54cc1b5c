//! Where the bytes of a type lie on x86-64, and whether its values fit in registers.

use smallvec::{SmallVec, smallvec};

use super::{Basic, TypeId, TypeKind, Types};
use crate::{FloatTy, Record, Target, Ty};

/// A struct of more scalars than this lives in memory.
const MAX_SCALARS_IN_A_VALUE: u32 = 8;
/// So does one with more fields than this at all depths, which only empty or wrapping structs allow.
const MAX_FIELDS_IN_A_VALUE: u32 = 256;

#[derive(Clone, Debug)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    pub has_pointers: bool,
    /// The offset and type of each field of a struct, tuple or complex number.
    pub fields: Vec<(u64, TypeId)>,
    /// The type of its SSA values. Arrays and large structs have none: they live in memory, and
    /// a pointer stands for them.
    pub ty: Option<Ty>,
    scalars: u32,
    nested_fields: u32,
}

impl Types {
    pub fn layout(&self, ty: TypeId) -> &Layout {
        let ty = self.underlying(ty);
        self.data[ty].layout.get_or_init(|| self.compute_layout(ty))
    }

    pub fn size(&self, ty: TypeId) -> u64 {
        self.layout(ty).size
    }

    /// See [`Layout::ty`].
    pub fn value_ty(&self, ty: TypeId) -> Option<Ty> {
        self.layout(ty).ty
    }

    /// The bytes that a load or store of a value touches.
    pub fn value_size(&self, ty: Ty) -> u64 {
        match ty {
            Ty::Void => 0,
            Ty::Bool => 1,
            Ty::Int(int) => u64::from(int.bits() / 8),
            Ty::Float(FloatTy::F32) => 4,
            Ty::Float(FloatTy::F64) | Ty::Ptr => 8,
            Ty::Str | Ty::Iface => 16,
            Ty::Vector(lane, lanes) => u64::from(lane.size()) * u64::from(lanes),
            Ty::Slice => 24,
            Ty::Tuple(tuple) => self.size(tuple),
        }
    }

    /// The offset and type of each direct part of a composite value. Empty for any other.
    pub fn parts(&self, ty: Ty) -> SmallVec<[(u64, Ty); 4]> {
        match ty {
            Ty::Str => smallvec![(0, Ty::Ptr), (8, Ty::INT)],
            Ty::Slice => smallvec![(0, Ty::Ptr), (8, Ty::INT), (16, Ty::INT)],
            Ty::Iface => smallvec![(0, Ty::Ptr), (8, Ty::Ptr)],
            Ty::Tuple(tuple) => {
                let part = |&(offset, field): &(u64, TypeId)| {
                    (offset, self.value_ty(field).expect("the fields of a value are values"))
                };
                self.layout(tuple).fields.iter().map(part).collect()
            }
            Ty::Void | Ty::Bool | Ty::Int(_) | Ty::Float(_) | Ty::Ptr | Ty::Vector(..) => {
                smallvec![]
            }
        }
    }

    /// The offset and type of each scalar or vector in a value, however deeply it is nested.
    pub fn scalars(&self, ty: Ty) -> SmallVec<[(u64, Ty); 4]> {
        if !ty.is_composite() {
            return if ty == Ty::Void { smallvec![] } else { smallvec![(0, ty)] };
        }
        let mut scalars = SmallVec::new();
        for (base, part) in self.parts(ty) {
            scalars.extend(self.scalars(part).into_iter().map(|(at, ty)| (base + at, ty)));
        }
        scalars
    }

    /// Whether a value of one type may stand where the other is wanted.
    pub fn same_shape(&self, a: Ty, b: Ty) -> bool {
        a == b
            || matches!((a, b), (Ty::Tuple(_), Ty::Tuple(_))) && {
                let (a, b) = (self.parts(a), self.parts(b));
                a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| self.same_shape(a.1, b.1))
            }
    }

    /// [`Types::same_shape`] for each of two lists, such as arguments and parameters.
    pub fn same_shapes(&self, a: &[Ty], b: &[Ty]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| self.same_shape(a, b))
    }

    fn compute_layout(&self, id: TypeId) -> Layout {
        match self.kind(id) {
            TypeKind::Basic(Basic::Complex64) => self.complex(id, Basic::Float32),
            TypeKind::Basic(Basic::Complex128) => self.complex(id, Basic::Float64),
            TypeKind::Basic(basic) => self.primitive(basic.ty()),
            TypeKind::Pointer(_)
            | TypeKind::Map { .. }
            | TypeKind::Chan { .. }
            | TypeKind::Func { .. } => self.primitive(Ty::Ptr),
            TypeKind::Slice(_) => self.primitive(Ty::Slice),
            TypeKind::Interface(_) => self.primitive(Ty::Iface),
            &TypeKind::Array { elem, len } => {
                let elem = self.layout(elem);
                Layout {
                    size: elem.size.saturating_mul(len),
                    align: elem.align,
                    has_pointers: elem.has_pointers && len > 0,
                    fields: Vec::new(),
                    ty: None,
                    scalars: 0,
                    nested_fields: 0,
                }
            }
            TypeKind::Tuple(fields) => self.record(id, fields.iter().copied()),
            TypeKind::Struct(fields) => {
                let layout = self.record(id, fields.iter().map(|field| field.ty));
                let ty = layout.ty.filter(|_| {
                    layout.scalars <= MAX_SCALARS_IN_A_VALUE
                        && layout.nested_fields <= MAX_FIELDS_IN_A_VALUE
                });
                Layout { ty, ..layout }
            }
        }
    }

    fn primitive(&self, ty: Ty) -> Layout {
        let size = self.value_size(ty);
        Layout {
            size,
            align: size.min(Target::WORD),
            has_pointers: ty == Ty::Ptr || ty.is_composite(),
            fields: Vec::new(),
            ty: Some(ty),
            scalars: size.div_ceil(Target::WORD) as u32,
            nested_fields: 0,
        }
    }

    fn complex(&self, id: TypeId, half: Basic) -> Layout {
        Layout { nested_fields: 0, ..self.record(id, [half.id(); 2]) }
    }

    fn record(&self, id: TypeId, fields: impl IntoIterator<Item = TypeId>) -> Layout {
        let ty = Some(Ty::Tuple(id));
        let mut all = Layout {
            size: 0,
            align: 1,
            has_pointers: false,
            fields: Vec::new(),
            ty,
            scalars: 0,
            nested_fields: 0,
        };
        let mut record = Record::EMPTY;
        for field in fields {
            let layout = self.layout(field);
            all.fields.push((record.add(layout.size, layout.align), field));
            all.has_pointers |= layout.has_pointers;
            all.ty = layout.ty.and(all.ty);
            all.scalars = all.scalars.saturating_add(layout.scalars);
            all.nested_fields =
                all.nested_fields.saturating_add(layout.nested_fields).saturating_add(1);
        }
        Layout { size: record.size(), align: record.align, ..all }
    }
}
