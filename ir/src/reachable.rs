//! Which functions a function can lead to.

use crate::{
    Address, EntitySet, FuncId, Function, GlobalId, Immediate, Op, Program, TypeId, TypeKind,
};

impl Program {
    /// The functions that can run once `roots` do, in the order of their ids: through calls,
    /// closures, the data of globals, and the methods of every type that gets a descriptor.
    pub fn reachable(&self, roots: &[FuncId]) -> Vec<FuncId> {
        self.reachable_through(roots, |id| &self.funcs[id])
    }

    /// The same, if each function had the body that `body` gives it.
    pub fn reachable_through<'a>(
        &self,
        roots: &[FuncId],
        body: impl Fn(FuncId) -> &'a Function,
    ) -> Vec<FuncId> {
        let mut search = Search::default();
        search.pending.extend(roots.iter().map(|&root| Item::Func(root)));
        search.pending.extend(self.runtime_types.iter().map(|&(_, ty)| Item::Type(ty)));
        while let Some(item) = search.pending.pop() {
            match item {
                Item::Func(id) if search.funcs.insert(id) => search.function(body(id)),
                Item::Global(id) if search.globals.insert(id) => search.global(self, id),
                Item::Type(id) if search.types.insert(id) => search.ty(self, id),
                _ => {}
            }
        }
        self.funcs.keys().filter(|&id| search.funcs.contains(id)).collect()
    }
}

/// Something that a program declares.
pub(crate) enum Item {
    Func(FuncId),
    Global(GlobalId),
    Type(TypeId),
}

impl Item {
    pub fn named_by(immediate: Immediate<'_>) -> Option<Item> {
        match immediate {
            Immediate::Func(id) => Some(Item::Func(*id)),
            Immediate::Global(id) => Some(Item::Global(*id)),
            Immediate::Type(id) => Some(Item::Type(*id)),
            _ => None,
        }
    }

    pub fn behind(address: Address) -> impl Iterator<Item = Item> {
        let items = match address {
            Address::Global { global, .. } => [Some(Item::Global(global)), None],
            Address::Closure(func) => [Some(Item::Func(func)), None],
            Address::TypeWord { concrete, interface } => {
                [concrete, interface].map(|ty| Some(Item::Type(ty)))
            }
            Address::Bytes(_) => [None, None],
        };
        items.into_iter().flatten()
    }
}

#[derive(Default)]
struct Search {
    pending: Vec<Item>,
    funcs: EntitySet<FuncId>,
    globals: EntitySet<GlobalId>,
    types: EntitySet<TypeId>,
}

impl Search {
    fn function(&mut self, func: &Function) {
        for inst in func.blocks().flat_map(|block| func.insts(block)) {
            let mut op = func.op(inst);
            let needs_only_layout = matches!(
                op,
                Op::FieldAddr { .. }
                    | Op::ElemAddr(_)
                    | Op::SliceAddr(_)
                    | Op::Slot { .. }
                    | Op::New(_)
                    | Op::NewArray(_)
                    | Op::Copy(_)
                    | Op::Clear(_)
                    | Op::Closure { .. }
                    | Op::Capture { .. }
            );
            let named = op.immediates().into_iter().filter_map(Item::named_by);
            self.pending
                .extend(named.filter(|item| !(needs_only_layout && matches!(item, Item::Type(_)))));
        }
    }

    fn global(&mut self, program: &Program, id: GlobalId) {
        let addresses = program.globals[id].data.addresses.iter();
        self.pending.extend(addresses.flat_map(|&(_, address)| Item::behind(address)));
    }

    /// Reflection leads from a descriptor to those of its parts, and to that of a pointer to it.
    fn ty(&mut self, program: &Program, id: TypeId) {
        let types = &program.types;
        for method in types.methods(id) {
            self.pending.push(Item::Type(method.ty));
            self.pending.extend(method.code.map(Item::Func));
        }
        self.pending.extend(types.find(&TypeKind::Pointer(id)).map(Item::Type));
        self.pending.extend(types.kind(id).mentions().into_iter().map(Item::Type));
    }
}
