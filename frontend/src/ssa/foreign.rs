//! What the linker must know of the symbols that Go and C share.

use ir::{Address, Data, FuncId, GlobalId, Op, Routine, Ty};

use super::Unit;
use super::functions::{Code, Instance};
use crate::check::Declaration;
use crate::types::{Basic, TypeId};

impl<'a> Unit<'a> {
    /// Notes a variable of the glue that starts as an address in C.
    pub(super) fn note_import(&mut self, id: GlobalId, declaration: Declaration<'a>) {
        if let Some(symbol) = declaration.ast.directive(cgo::IMPORT_DIRECTIVE)
            && self.workspace.package(declaration.package).c.is_some()
        {
            // A variable that starts as zeros would have no bytes in the file to fill in.
            self.program.globals[id].data.bytes = vec![0xff; 8];
            self.program.foreign.imports.push((id, symbol.to_owned()));
        }
    }

    /// Builds a function of the glue that C calls, whether or not any Go does.
    pub(super) fn add_export(&mut self, declaration: Declaration<'a>) {
        if let Some(symbol) = declaration.ast.directive("go:cgo_export_static")
            && self.workspace.package(declaration.package).c.is_some()
            && let Code::Function(id) =
                self.code(Instance { func: declaration.object(0), args: &[] })
        {
            self.program.funcs[id].attributes.wrapper = true;
            self.program.foreign.exports.push((id, symbol.to_owned()));
            let public = declaration.ast.directive("go:cgo_export_dynamic");
            self.program.foreign.public.extend(public.map(str::to_owned));
        }
    }

    /// If C can call Go: the function to call before the packages are initialized, and the one to
    /// call afterwards. The first mentions every export, so that the program reaches them all.
    pub(super) fn around_initialization(&mut self) -> Option<[FuncId; 2]> {
        let exports = Some(&self.program.foreign.exports).filter(|it| !it.is_empty())?;
        let addresses = (0..).step_by(8).zip(exports.iter().map(|&(id, _)| Address::Code(id)));
        let data = Data { bytes: vec![0; 8 * exports.len()], addresses: addresses.collect() };
        let ty = self.array_of(TypeId::of(Basic::UnsafePointer), exports.len() as u64);
        let table = self.anonymous_global(ty, data, false);
        let expect = self.routine(Routine::ExpectCallbacks, vec![Ty::Ptr], &[]);
        let before = self.declare_function("runtime.exportToC".into(), ir::Signature::default());
        let func = &mut self.program.funcs[before];
        (func.attributes.wrapper, func.attributes.initializer) = (true, true);
        let mut builder = ir::Builder::new(func);
        builder.create_block();
        let table = builder.emit(Op::Global(table), Ty::Ptr, &[]);
        builder.effect(Op::Call(expect), &[table]);
        builder.effect(Op::Return, &[]);
        Some([before, self.routine(Routine::AdmitThreads, Vec::new(), &[])])
    }
}
