//! Restores SSA form after some blocks were copied.
//!
//! A value of those blocks now has a definition in each copy. Each use outside them must get
//! whichever one ran, which is the problem of a variable that is assigned several times.

use ir::{Block, Builder, Edge, Function, Span, Types, Use, Uses, Value, Variable, Variables};

use crate::transform::copy::Copier;

pub struct Repair {
    variables: Variables,
    /// Each value that is used outside the blocks, with its block, its variable and those uses.
    leaving: Vec<(Value, Block, Variable, Vec<Use>)>,
}

impl Repair {
    /// Call this before copying. The edges out of `blocks` count as inside them.
    pub fn new(func: &Function, uses: &Uses, blocks: &[Block]) -> Repair {
        let mut repair = Repair { variables: Variables::default(), leaving: Vec::new() };
        let inside: rustc_hash::FxHashSet<Block> = blocks.iter().copied().collect();
        for (block, value) in
            blocks.iter().flat_map(|&block| func.values(block).map(move |value| (block, value)))
        {
            let outside: Vec<Use> = uses
                .of(value)
                .iter()
                .copied()
                .filter(|it| !inside.contains(&it.block(func)))
                .collect();
            if !outside.is_empty() {
                let name = func.variable(value).unwrap_or(Span::NONE);
                let variable = repair.variables.declare(func.ty(value), name, func.pos(value));
                repair.variables.write(variable, block, value);
                repair.leaving.push((value, block, variable, outside));
            }
        }
        repair
    }

    pub fn add_copy(&mut self, copier: &Copier<'_>) {
        for &(value, block, variable, _) in &self.leaving {
            self.variables.write(variable, copier.block(block), copier.value(value));
        }
    }

    /// The values that are used outside the blocks.
    pub fn leaving(&self) -> impl Iterator<Item = Value> {
        self.leaving.iter().map(|it| it.0)
    }

    /// Says what each of those values is at the end of a block that stands in for all the others.
    pub fn add_definitions(&mut self, block: Block, stand_in: impl Fn(Value) -> Value) {
        for &(value, _, variable, _) in &self.leaving {
            self.variables.write(variable, block, stand_in(value));
        }
    }

    /// Call this once every edge is in place.
    pub fn finish(mut self, builder: &mut Builder<'_>, types: &Types) {
        for (value, _, variable, uses) in self.leaving {
            builder.pos = builder.pos(value);
            for outside in uses {
                // The block does not define the variable, so it holds one value throughout.
                builder.place = builder.top_of(outside.block(builder));
                let current = self.variables.read(builder, variable);
                match outside {
                    Use::Operand { user, index } => builder.set_arg(user, index as usize, current),
                    Use::Argument { edge, index } => {
                        let Edge { target, mut args } = builder.edge(edge);
                        args[index as usize] = current;
                        builder.set_edge(edge, Edge { target, args });
                    }
                }
            }
        }
        self.variables.finish(builder, types);
    }
}
