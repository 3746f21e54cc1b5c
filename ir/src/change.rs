//! The few primitive changes that every edit is made of.
//!
//! A function changes only in [`Function::apply`], so replaying a log gives the same function.

use cranelift_entity::packed_option::PackedOption;

use crate::function::{BlockData, Links, ValueData};
use crate::{Block, Edge, EdgeId, Function, Op, Pos, Span, Ty, Value, Values};

/// Where an instruction goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Before(Value),
    /// After everything in the block. A parameter goes after the other parameters.
    End(Block),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Create {
        value: Value,
        op: Op,
        ty: Ty,
        args: Values,
        pos: Pos,
        place: Place,
    },
    /// Notes that `copy` was made from `original`, which inlining finds in the callee.
    Clone {
        copy: Value,
        original: Value,
    },
    Name {
        value: Value,
        variable: Span,
    },
    /// Makes every use of `old` a use of `new`, and removes `old`.
    Replace {
        old: Value,
        new: Value,
    },
    /// Removes an instruction or parameter. A terminator takes its edges with it.
    Remove(Value),
    /// Moves an instruction. A terminator takes its edges with it.
    Move {
        value: Value,
        place: Place,
    },
    /// Changes an operand to another value that is equal there.
    SetArg {
        user: Value,
        index: u32,
        arg: Value,
    },
    CreateBlock(Block),
    /// Removes a block that is empty.
    RemoveBlock(Block),
    MarkCold(Block),
    /// Changes an edge, or adds one after the last.
    SetEdge {
        id: EdgeId,
        edge: Edge,
    },
    AppendEdgeArg {
        id: EdgeId,
        arg: Value,
    },
}

impl Function {
    /// Redoes a logged change. `later` is the function some time after it, which has the
    /// positions that the change mentions.
    pub fn replay(&mut self, change: &Change, later: &Function) {
        if self.positions.len() < later.positions.len() {
            self.positions.clone_from(&later.positions);
        }
        self.apply(change.clone());
    }

    #[inline]
    pub(crate) fn apply(&mut self, change: Change) {
        match change {
            Change::Create { value, op, ty, args, pos, place } => {
                let created = self.add_value(ValueData::new(op, ty, args, pos));
                debug_assert_eq!(created, value);
                self.link(value, place);
            }
            Change::Clone { copy, .. } => self.values[copy].is_spelled = true,
            Change::Name { value, variable } => self.values[value].name = variable,
            Change::Replace { old, new } => {
                self.remove(old);
                self.links[old].replacement = new.into();
                self.values[new].is_spelled |= self.values[old].is_spelled;
                self.has_long_replacements = true;
            }
            Change::Remove(value) => self.remove(value),
            Change::Move { value, place } => {
                let from = self.unlink(value);
                let to = self.link(value, place);
                if self.op(value).is_terminator() {
                    self.blocks[to].edges = std::mem::take(&mut self.blocks[from].edges);
                    self.cfg.forget();
                }
            }
            Change::SetArg { user, index, arg } => self.values[user].args[index as usize] = arg,
            Change::CreateBlock(block) => {
                let created = self.blocks.push(BlockData::default());
                debug_assert_eq!(created, block);
                self.cfg.forget();
            }
            Change::RemoveBlock(block) => self.blocks[block].removed = true,
            Change::MarkCold(block) => self.blocks[block].cold = true,
            Change::SetEdge { id, edge } => {
                let edges = &mut self.blocks[id.from].edges;
                if edges.get(id.index as usize).is_none_or(|old| old.target != edge.target) {
                    self.cfg.forget();
                }
                match edges.get_mut(id.index as usize) {
                    Some(old) => *old = edge,
                    None => edges.push(edge),
                }
            }
            Change::AppendEdgeArg { id, arg } => {
                self.blocks[id.from].edges[id.index as usize].args.push(arg);
            }
        }
    }

    /// Adds a value that is in no block yet.
    pub(crate) fn add_value(&mut self, data: ValueData) -> Value {
        self.links.push(Links::default());
        self.values.push(data)
    }

    fn remove(&mut self, value: Value) {
        let block = self.unlink(value);
        if self.op(value).is_terminator() {
            self.blocks[block].edges.clear();
            self.cfg.forget();
        }
    }

    pub(crate) fn link(&mut self, value: Value, place: Place) -> Block {
        let (block, previous, next) = match place {
            Place::End(block) => (block, self.blocks[block].last, None.into()),
            Place::Before(next) => {
                let data = &self.links[next];
                (data.block.expect("inserting before a removed value"), data.previous, next.into())
            }
        };
        self.links[value].block = block.into();
        if self.op(value) == Op::Param {
            self.blocks[block].params.push(value);
        } else {
            self.join(block, previous, value.into());
            self.join(block, value.into(), next);
        }
        block
    }

    fn unlink(&mut self, value: Value) -> Block {
        let data = &mut self.links[value];
        let block = data.block.take().expect("the value was already removed");
        if self.values[value].op == Op::Param {
            let params = &mut self.blocks[block].params;
            params.remove(params.binary_search(&value).expect("a parameter is in its block"));
        } else {
            let (previous, next) = (data.previous.take(), data.next.take());
            self.join(block, previous.into(), next.into());
        }
        block
    }

    /// Makes two instructions neighbours. None stands for an end of the block.
    fn join(&mut self, block: Block, left: PackedOption<Value>, right: PackedOption<Value>) {
        match left.expand() {
            Some(left) => self.links[left].next = right,
            None => self.blocks[block].first = right,
        }
        match right.expand() {
            Some(right) => self.links[right].previous = left,
            None => self.blocks[block].last = left,
        }
    }
}

impl ValueData {
    pub(crate) fn new(op: Op, ty: Ty, args: Values, pos: Pos) -> ValueData {
        ValueData { op, args, ty, pos, name: Span::NONE, is_spelled: false }
    }
}
