//! A whole program: its functions, variables, strings and types.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Function, SourceMap, TypeId, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FuncId(u32);
entity_impl!(FuncId, "f");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "g");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StrId(u32);
entity_impl!(StrId, "s");

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub sources: SourceMap,
    pub types: Types,
    pub funcs: PrimaryMap<FuncId, Function>,
    pub globals: PrimaryMap<GlobalId, Global>,
    /// Initializes every package and then runs `main`. A library has none.
    pub entry: Option<FuncId>,
    /// Types that the runtime must be able to name, by the names that it knows them by.
    pub runtime_types: Vec<(String, TypeId)>,
    pub foreign: crate::foreign::Foreign,
    /// The calls that a profile found hot, by their [points](crate::Position::point). A dynamic one
    /// has the functions that it went to, the likeliest first.
    pub hot_calls: FxHashMap<u32, Vec<FuncId>>,
    strings: PrimaryMap<StrId, Arc<[u8]>>,
    string_ids: FxHashMap<Arc<[u8]>, StrId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    /// The symbol: `main.total`.
    pub name: String,
    pub ty: TypeId,
    pub data: Data,
    /// Data that the compiler made and nothing writes. Never true of a package-level variable.
    pub constant: bool,
}

/// What a global holds when the program starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Data {
    /// The first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    /// The words that hold addresses, by their offsets.
    pub addresses: Vec<(u64, Address)>,
}

/// An address that is known once the program is linked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    Global {
        global: GlobalId,
        offset: u64,
    },
    Bytes(StrId),
    /// A function value that captures nothing.
    Closure(FuncId),
    /// Only data that is written in assembly points straight at code.
    Code(FuncId),
    TypeWord {
        concrete: TypeId,
        interface: TypeId,
    },
}

impl Program {
    pub fn is_hot(&self, func: &Function, call: crate::Value) -> bool {
        self.hot_calls.contains_key(&func.position(call).point)
    }

    pub fn intern_string(&mut self, bytes: &[u8]) -> StrId {
        self.string_ids.get(bytes).copied().unwrap_or_else(|| {
            let bytes: Arc<[u8]> = bytes.into();
            let id = self.strings.push(Arc::clone(&bytes));
            self.string_ids.insert(bytes, id);
            id
        })
    }

    /// A function as its own package names it, or with the last element of another package's path.
    pub fn short_name(&self, id: FuncId) -> &str {
        let (func, qualified) = (&self.funcs[id], without_folders(&self.funcs[id].name));
        qualified.split_once('.').filter(|_| func.attributes.target).map_or(qualified, |it| it.1)
    }

    pub fn string(&self, id: StrId) -> &[u8] {
        &self.strings[id]
    }

    /// Every string, in the order of their ids.
    pub fn strings(&self) -> impl Iterator<Item = &[u8]> {
        self.strings.values().map(|bytes| &**bytes)
    }
}

/// `a/b.F[c/d.T]` as `b.F[c/d.T]`.
pub fn without_folders(symbol: &str) -> &str {
    let path = &symbol[..symbol.find(['[', '(']).unwrap_or(symbol.len())];
    &symbol[path.rfind('/').map_or(0, |slash| slash + 1)..]
}
