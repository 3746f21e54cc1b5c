//! Finds the functions that may see one variable under two types, so that alias analysis must not
//! trust their types.
//!
//! A package of the standard library keeps its puns to itself, so only its own functions are
//! marked. Any other may hand them to anyone, so then every function is. Importing `unsafe` is not
//! the only way to make one: `reflect` gives out an `unsafe.Pointer`, which code can convert, or
//! pass to `reflect.NewAt`, without naming its type. And assembly can return what it likes.

use super::Unit;
use crate::load::{PackageId, Workspace};
use crate::types::{Basic, TypeId, TypeKind};

pub fn imports_unsafe(workspace: &Workspace, package: PackageId) -> bool {
    workspace.package(package).imports.iter().any(|&id| workspace.package(id).path == "unsafe")
}

impl Unit<'_> {
    /// Notes a conversion in a package outside the standard library.
    pub(super) fn note_conversion(&mut self, from: TypeId, to: TypeId) {
        self.users_pun |= self.is_unsafe_pointer(from)
            && matches!(self.types.canonical_shape(to), TypeKind::Pointer(_));
    }

    /// Notes that such a package mentions a function with these parameters.
    pub(super) fn note_parameters(&mut self, params: &[TypeId]) {
        self.users_pun |= params.iter().any(|&param| self.is_unsafe_pointer(param));
    }

    /// Notes a function whose body is not in Go.
    pub(super) fn note_foreign_body(&mut self, package: PackageId) {
        self.users_pun |= !self.workspace.package(package).is_standard();
    }

    pub(super) fn finish_puns(&mut self) {
        let workspace = self.workspace;
        let mut users = workspace.ids().filter(|&id| !workspace.package(id).is_standard());
        if self.users_pun || users.any(|id| imports_unsafe(workspace, id)) {
            self.program.funcs.values_mut().for_each(|func| func.attributes.puns = true);
        }
    }

    fn is_unsafe_pointer(&self, ty: TypeId) -> bool {
        self.types.basic(ty) == Some(Basic::UnsafePointer)
    }
}
