//! The declarations that the text of some functions needs in order to be read back.

use crate::reachable::Item;
use crate::{EntitySet, FuncId, GlobalId, Program, Ty, TypeId};

#[derive(Default)]
pub(super) struct Mentions {
    pub funcs: EntitySet<FuncId>,
    pub globals: EntitySet<GlobalId>,
    pub types: EntitySet<TypeId>,
    pending: Vec<Item>,
}

impl Mentions {
    pub fn of(program: &Program, shown: &[FuncId]) -> Mentions {
        let mut found = Mentions::default();
        for &id in shown {
            let func = &program.funcs[id];
            found.pending.push(Item::Func(id));
            for value in func.blocks().flat_map(|block| func.values(block)) {
                found.add_ty(func.ty(value));
                let mut op = func.op(value);
                found.pending.extend(op.immediates().into_iter().filter_map(Item::named_by));
            }
        }
        while let Some(item) = found.pending.pop() {
            found.add(program, item);
        }
        found
    }

    fn add(&mut self, program: &Program, item: Item) {
        match item {
            Item::Func(id) if self.funcs.insert(id) => {
                let signature = &program.funcs[id].signature;
                signature.params.iter().chain(&signature.results).for_each(|&ty| self.add_ty(ty));
            }
            Item::Global(id) if self.globals.insert(id) => {
                let global = &program.globals[id];
                self.pending.push(Item::Type(global.ty));
                self.pending.extend(
                    global.data.addresses.iter().flat_map(|&(_, address)| Item::behind(address)),
                );
            }
            Item::Type(id) if self.types.insert(id) => {
                self.pending.extend(program.types.kind(id).mentions().into_iter().map(Item::Type));
                for method in program.types.methods(id) {
                    self.pending.push(Item::Type(method.ty));
                    self.pending.extend(method.code.map(Item::Func));
                }
            }
            _ => {}
        }
    }

    fn add_ty(&mut self, ty: Ty) {
        if let Ty::Tuple(id) = ty {
            self.pending.push(Item::Type(id));
        }
    }
}
