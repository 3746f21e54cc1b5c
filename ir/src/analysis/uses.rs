//! Where each value is used.

use cranelift_entity::EntityRef;

use super::Groups;
use crate::{Block, Cfg, EdgeId, Function, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Operand {
        user: Value,
        index: u32,
    },
    /// Passed along an edge to the target's parameter number `index`.
    Argument {
        edge: EdgeId,
        index: u32,
    },
}

impl Use {
    /// The instruction or parameter that receives the value.
    pub fn user(self, func: &Function) -> Value {
        match self {
            Use::Operand { user, .. } => user,
            Use::Argument { edge, index } => func.params(func.target(edge))[index as usize],
        }
    }

    /// The block in which the value must be available.
    pub fn block(self, func: &Function) -> Block {
        match self {
            Use::Operand { user, .. } => func.block_of(user).expect("the user is still there"),
            Use::Argument { edge, .. } => edge.from,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Uses(Groups<Use>);

impl Uses {
    pub fn new(func: &Function, cfg: &Cfg) -> Uses {
        let mut uses = Vec::with_capacity(func.value_ids() * 3 / 2);
        for &block in cfg.order() {
            for user in func.insts(block) {
                let operands = (0..).zip(func.args(user));
                uses.extend(
                    operands.map(|(index, arg)| (arg.index(), Use::Operand { user, index })),
                );
            }
            for edge in func.edges(block) {
                let args = (0..).zip(func.edge_args(edge));
                uses.extend(args.map(|(index, arg)| (arg.index(), Use::Argument { edge, index })));
            }
        }
        Uses(Groups::new(func.value_ids(), &uses))
    }

    pub fn of(&self, value: Value) -> &[Use] {
        self.0.get(value.index())
    }
}
