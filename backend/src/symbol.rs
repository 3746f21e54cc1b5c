//! The things that code and data refer to, whose addresses only the linker knows.

use ir::{FuncId, GlobalId, Immediate, Linkage, MachineOp, Op, Program, StrId, TypeId, Types};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::link::Image;

/// Under an alias, serde does not try to borrow it from its input.
type RuntimeName = &'static str;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Symbol {
    Func(FuncId),
    /// An entry point or variable of the runtime.
    Runtime(#[serde(deserialize_with = "runtime_name")] RuntimeName),
    Global(GlobalId),
    Bytes(StrId),
    BoxedString(StrId),
    BoxedWord(u64),
    Closure(FuncId),
    Descriptor(TypeId),
    Itab {
        concrete: TypeId,
        interface: TypeId,
    },
    Shape {
        ty: TypeId,
        count: u32,
    },
}

impl Symbol {
    /// The symbol whose address an operation gives, if it gives one.
    pub fn of(op: Op, types: &Types) -> Option<Symbol> {
        Some(match op {
            Op::Global(global) => Symbol::Global(global),
            Op::Descriptor(ty) => Symbol::Descriptor(ty),
            Op::TypeWord { concrete, interface } => Symbol::type_word(types, concrete, interface),
            Op::Machine(MachineOp::Code(func)) => Symbol::Func(func),
            Op::Machine(MachineOp::StaticClosure(func)) => Symbol::Closure(func),
            Op::Machine(MachineOp::Bytes(text)) => Symbol::Bytes(text),
            Op::Machine(MachineOp::BoxedString(text)) => Symbol::BoxedString(text),
            Op::Machine(MachineOp::BoxedWord { low, high }) => {
                Symbol::BoxedWord(u64::from(high) << 32 | u64::from(low))
            }
            Op::Machine(MachineOp::Shape { ty, count }) => Symbol::Shape { ty, count },
            Op::Machine(MachineOp::Data(data)) => Symbol::Runtime(data.name()),
            _ => return None,
        })
    }

    /// Interfaces with the same methods share their itabs.
    pub fn type_word(types: &Types, concrete: TypeId, interface: TypeId) -> Symbol {
        if types.interface_methods(interface).is_empty() {
            Symbol::Descriptor(concrete)
        } else {
            Symbol::Itab { concrete, interface: types.underlying(interface) }
        }
    }

    /// The program's ids that it holds.
    pub fn ids(&mut self) -> [Option<Immediate<'_>>; 2] {
        let only = match self {
            Symbol::Func(id) | Symbol::Closure(id) => Immediate::Func(id),
            Symbol::Global(id) => Immediate::Global(id),
            Symbol::Bytes(id) | Symbol::BoxedString(id) => Immediate::String(id),
            Symbol::Descriptor(ty) | Symbol::Shape { ty, count: _ } => Immediate::Type(ty),
            Symbol::Itab { concrete, interface } => {
                return [concrete, interface].map(|ty| Some(Immediate::Type(ty)));
            }
            Symbol::Runtime(_) | Symbol::BoxedWord(_) => return [None, None],
        };
        [Some(only), None]
    }

    /// A name for people to read.
    pub fn name(self, program: &Program) -> String {
        const LONGEST_TEXT: usize = 24;
        let show = |ty| program.types.display(ty);
        let quote = |id| {
            let text = String::from_utf8_lossy(program.string(id));
            let start: String = text.chars().take(LONGEST_TEXT).collect();
            format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
        };
        match self {
            Symbol::Func(id) => match &program.funcs[id].linkage {
                Linkage::Runtime(name) => name.clone(),
                Linkage::Go | Linkage::Assembly(_) | Linkage::Missing(_) => {
                    program.funcs[id].name.clone()
                }
            },
            Symbol::Runtime(name) => name.into(),
            Symbol::Global(id) => program.globals[id].name.clone(),
            Symbol::Bytes(id) => quote(id),
            Symbol::BoxedString(id) => format!("box:{}", quote(id)),
            Symbol::BoxedWord(word) => format!("box:{word:#x}"),
            Symbol::Closure(id) => format!("closure:{}", program.funcs[id].name),
            Symbol::Descriptor(ty) => format!("type:{}", show(ty)),
            Symbol::Itab { concrete, interface } => {
                format!("itab:{},{}", show(concrete), show(interface))
            }
            Symbol::Shape { ty, count: 1 } => format!("shape:{}", show(ty)),
            Symbol::Shape { ty, count } => format!("shape:[{count}]{}", show(ty)),
        }
    }
}

fn runtime_name<'de, D: Deserializer<'de>>(input: D) -> Result<RuntimeName, D::Error> {
    let found = Image::get().exported.get_key_value(<&str>::deserialize(input)?);
    found.map(|(&name, _)| name).ok_or_else(|| de::Error::custom("not a symbol of the runtime"))
}
