//! Sizes, alignments and field offsets on x86-64, for `unsafe.Sizeof` and its kin.

use ir::{Record, Target};

use super::{Class, Field, TypeId, TypeKind, Types};

/// No type is this large, as under Go's compiler.
pub const MAX_TYPE_SIZE: u64 = 1 << 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Saturates at [`MAX_TYPE_SIZE`].
    pub size: u64,
    pub align: u64,
}

impl Types<'_> {
    /// `None` if the layout depends on a type parameter, or on an unfinished or recursive type.
    pub fn layout(&self, ty: TypeId) -> Option<Layout> {
        let words = |count: u64| Some(Layout { size: Target::WORD * count, align: Target::WORD });
        match self.shape(ty) {
            TypeKind::Basic(_) if !self.is_complete(ty) => None,
            TypeKind::Basic(basic) => {
                let halves = basic.is(Class::COMPLEX | Class::STRING);
                Some(Layout { size: basic.size(), align: basic.size() >> u8::from(halves) })
            }
            TypeKind::Slice(_) => words(3),
            TypeKind::Interface(_) => words(2),
            TypeKind::Param(_) => None,
            TypeKind::Array { len, element } => self.remember_layout(ty, || {
                let Layout { size, align } = self.layout(element)?;
                Some(Layout { size: size.saturating_mul(len).min(MAX_TYPE_SIZE), align })
            }),
            TypeKind::Struct(fields) => self.remember_layout(ty, || self.struct_layout(fields)),
            _ => words(1),
        }
    }

    /// Where the field at `index` begins.
    pub fn offset_of(&self, fields: &[Field<'_>], index: usize) -> Option<u64> {
        let Layout { size, align } = self.layout(fields[index].ty)?;
        Some(self.pack(&fields[..index])?.add(size, align).min(MAX_TYPE_SIZE))
    }

    fn remember_layout(
        &self,
        ty: TypeId,
        compute: impl FnOnce() -> Option<Layout>,
    ) -> Option<Layout> {
        if let Some(&known) = self.layouts.borrow().get(&ty) {
            return known;
        }
        self.layouts.borrow_mut().insert(ty, None);
        let layout = compute();
        match layout {
            Some(_) => self.layouts.borrow_mut().insert(ty, layout),
            None => self.layouts.borrow_mut().remove(&ty),
        };
        layout
    }

    fn struct_layout(&self, fields: &[Field<'_>]) -> Option<Layout> {
        let record = self.pack(fields)?;
        Some(Layout { size: record.size().min(MAX_TYPE_SIZE), align: record.align })
    }

    fn pack(&self, fields: &[Field<'_>]) -> Option<Record> {
        let mut record = Record::EMPTY;
        for field in fields {
            let Layout { size, align } = self.layout(field.ty)?;
            record.add(size, align);
        }
        Some(record)
    }
}
