//! Spec, "Package unsafe".

use super::Checker;
use super::builtin::ArgumentTo;
use super::operand::Operand;
use crate::constant::Constant;
use crate::syntax::ast::{Expr, ExprKind};
use crate::types::{Basic, Builtin, Layout, MAX_TYPE_SIZE, Member, TypeId, TypeKind};

impl<'a> Checker<'a> {
    pub(super) fn unsafe_builtin(
        &mut self,
        call: &'a Expr,
        builtin: Builtin,
        args: &mut [Operand<'a>],
    ) -> Option<Operand<'a>> {
        let (types, context) = (self.types, &ArgumentTo(builtin));
        let byte_pointer = types.pointer(types.predeclared.byte);
        let (first, rest) = args.split_first_mut()?;
        let mut takes = |from, gives| self.assign_to(first, from, context).map(|()| gives);
        let ty = match builtin {
            Builtin::Add => {
                takes(TypeId::of(Basic::UnsafePointer), TypeId::of(Basic::UnsafePointer))?
            }
            Builtin::String => takes(byte_pointer, TypeId::STRING)?,
            Builtin::StringData => takes(TypeId::STRING, byte_pointer)?,
            Builtin::Slice => match types.common_shape(first.ty) {
                Some(TypeKind::Pointer(element)) => types.slice(element),
                _ => bail!(self, first, "invalid argument: {} is not a pointer", first),
            },
            Builtin::SliceData => match self.slice_element(first.ty) {
                Some(element) => types.pointer(element),
                None => bail!(self, first, "invalid argument: {} is not a slice", first),
            },
            _ => {
                let ty = self.give_default_type(first, context)?;
                let pick = |it: Layout| if builtin == Builtin::Sizeof { it.size } else { it.align };
                return Some(measure(call, self.layout(first.expr, ty)?.map(pick)));
            }
        };
        if let [len] = rest {
            self.integer_argument(len.clone(), "length", builtin == Builtin::Add)?;
        }
        Some(Operand::computed(call, ty))
    }

    /// There is no layout if it depends on a type parameter.
    fn layout(&mut self, at: &Expr, ty: TypeId) -> Option<Option<Layout>> {
        let layout = self.types.layout(ty);
        if layout.is_none() && !self.types.has_params(ty) {
            self.report_unfinished(at, ty);
            return None;
        }
        if layout.is_some_and(|layout| layout.size >= MAX_TYPE_SIZE) {
            bail!(self, at, "{} is too large", at);
        }
        Some(layout)
    }

    pub(super) fn offset_of(&mut self, call: &'a Expr, arg: &'a Expr) -> Option<Operand<'a>> {
        let (types, selector) = (self.types, arg.without_parens());
        self.value(arg)?;
        let (ExprKind::Selector { base, member }, Some(selection)) =
            (&selector.kind, self.found().selection(selector.id))
        else {
            bail!(self, arg, "invalid argument: {} is not a selector expression", arg)
        };
        let Member::Field { index, .. } = selection.member else {
            bail!(self, arg, "invalid argument: {} is a method value", arg)
        };
        let outermost = self.found().ty(base.id);
        let outermost = types.pointee(outermost).unwrap_or(outermost);
        let (mut ty, mut offset) = (outermost, self.layout(arg, outermost)?.map(|_| 0));
        for &index in selection.path.iter().chain([&index]) {
            let TypeKind::Struct(fields) = types.shape(ty) else {
                bail!(
                    self,
                    arg,
                    "invalid argument: field {} is embedded via a pointer in {}",
                    member,
                    outermost
                )
            };
            offset =
                offset.and_then(|offset| Some(offset + types.offset_of(fields, index as usize)?));
            ty = fields[index as usize].ty;
        }
        Some(measure(call, offset))
    }
}

fn measure(call: &Expr, bytes: Option<u64>) -> Operand<'_> {
    Operand::folded(call, TypeId::UINTPTR, bytes.map(|bytes| Constant::Int(bytes.into())))
}
