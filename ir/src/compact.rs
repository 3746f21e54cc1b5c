//! Numbers a new function's blocks and values without gaps, in the order in which they run.

use cranelift_entity::{EntityRef, PrimaryMap};

use crate::{Block, Cfg, Function, Value};

impl Function {
    /// Drops what is removed or unreachable, and renumbers the rest. This is the last step of
    /// building a function: once a pass has seen it, its ids must never change.
    pub fn compact(&mut self) {
        let cfg = Cfg::new(self);
        let order: Vec<Value> = cfg.order().iter().flat_map(|&block| self.values(block)).collect();
        let mut numbers = vec![None; self.value_ids()];
        for (number, value) in order.iter().enumerate() {
            numbers[value.index()] = Some(Value::new(number));
        }
        self.shorten_replacements();
        for value in self.values.keys() {
            numbers[value.index()] = numbers[self.resolve(value).index()];
        }
        let new_value = |old: Value| numbers[old.index()].expect("a definition reaches its uses");
        let new_block = |old: Block| Block::new(cfg.rank(old));

        let mut values = PrimaryMap::with_capacity(order.len());
        for old in order {
            let args = std::mem::take(&mut self.values[old].args);
            let data = values.push(self.values[old].clone());
            let data = &mut values[data];
            data.args = args;
            data.is_spelled = true;
            data.args.iter_mut().for_each(|arg| *arg = new_value(*arg));
            data.block = data.block.map(new_block).into();
            data.previous = data.previous.map(new_value).into();
            data.next = data.next.map(new_value).into();
        }
        self.values = values;

        let blocks = cfg.order().iter().map(|&old| {
            let mut data = std::mem::take(&mut self.blocks[old]);
            data.params.iter_mut().for_each(|param| *param = new_value(*param));
            data.first = data.first.map(new_value).into();
            data.last = data.last.map(new_value).into();
            for edge in &mut data.edges {
                edge.target = new_block(edge.target);
                edge.args.iter_mut().for_each(|arg| *arg = new_value(*arg));
            }
            data
        });
        self.blocks = blocks.collect();
        self.cfg.forget();
    }
}
