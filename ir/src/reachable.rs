//! Which functions a function can lead to.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::{
    Address, EntitySet, FuncId, Function, GlobalId, Immediate, Op, Program, TypeId, TypeKind,
};

impl Program {
    /// The functions that can run once `roots` do, in the order of their ids: through calls,
    /// closures, the data of globals, and the methods of every type that gets a descriptor.
    pub fn reachable(&self, roots: &[FuncId]) -> Vec<FuncId> {
        self.reachable_through(roots, |id| self.funcs[id].mentions().into())
    }

    /// The same, if each function's body mentioned what `mentions` says.
    pub fn reachable_through<'a>(
        &self,
        roots: &[FuncId],
        mentions: impl Fn(FuncId) -> Cow<'a, [Item]>,
    ) -> Vec<FuncId> {
        let mut search = Search::default();
        search.pending.extend(roots.iter().map(|&root| Item::Func(root)));
        search.pending.extend(self.runtime_types.iter().map(|&(_, ty)| Item::Type(ty)));
        while let Some(item) = search.pending.pop() {
            match item {
                Item::Func(id) if search.funcs.insert(id) => search.pending.extend(&*mentions(id)),
                Item::Global(id) if search.globals.insert(id) => search.global(self, id),
                Item::Type(id) if search.types.insert(id) => search.ty(self, id),
                _ => {}
            }
        }
        self.funcs.keys().filter(|&id| search.funcs.contains(id)).collect()
    }
}

impl Function {
    /// What its instructions name, except for the types of which they need only the layout.
    pub fn mentions(&self) -> Vec<Item> {
        let references = self.assembled().into_iter().flat_map(|code| &code.references);
        let mut items: Vec<Item> = references.map(|reference| reference.target).collect();
        for inst in self.blocks().flat_map(|block| self.insts(block)) {
            let mut op = self.op(inst);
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
            items
                .extend(named.filter(|item| !(needs_only_layout && matches!(item, Item::Type(_)))));
        }
        items.sort_unstable();
        items.dedup();
        items
    }
}

/// Something that a program declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Item {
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

    pub fn as_immediate(&mut self) -> Immediate<'_> {
        match self {
            Item::Func(id) => Immediate::Func(id),
            Item::Global(id) => Immediate::Global(id),
            Item::Type(id) => Immediate::Type(id),
        }
    }

    pub fn behind(address: Address) -> impl Iterator<Item = Item> {
        let items = match address {
            Address::Global { global, .. } => [Some(Item::Global(global)), None],
            Address::Closure(func) | Address::Code(func) => [Some(Item::Func(func)), None],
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
