//! Which IR value each CLIF value stands for.

use std::collections::BTreeMap;

use cranelift_codegen::ir as cl;
use ir::{EntityRef, Op, Ty, Value};

use super::Translator;
use crate::lives::Holder;

impl Translator<'_> {
    /// The CLIF values from `first_copy` on are those that `cut_ranges` made.
    pub(super) fn holders(&self, first_copy: usize) -> Vec<Holder> {
        let (func, dfg) = (self.func, &self.cursor.func.dfg);
        let has_scalars = |&value: &Value| {
            func.ty(value) != Ty::Void
                && func.op(value) != Op::Pack
                && !self.is_made_at_each_use(value)
        };
        let mut held = BTreeMap::<cl::Value, (Value, u32)>::new();
        for value in self.layout.order.iter().flat_map(|&it| func.values(it)).filter(has_scalars) {
            let words = self.program.types.scalars(func.ty(value));
            let count: usize = words.iter().map(|&(_, ty)| self.register_count(ty)).sum();
            let scalars = self.scalars.iter().skip(self.first_scalar[value] as usize).take(count);
            for (part, &scalar) in (0..).zip(scalars) {
                // Several values may share a register, as a slice and its length do. The part has
                // the better name.
                let (first, _) = *held.entry(scalar).or_insert((value, part));
                if func.ty(first).is_composite() && func.variable(first).is_none() {
                    held.insert(scalar, (value, part));
                }
            }
        }
        for copy in (first_copy..dfg.num_values()).map(cl::Value::new) {
            let source = dfg.value_def(copy).inst().and_then(|inst| dfg.inst_args(inst).first());
            held.extend(source.and_then(|source| held.get(source)).map(|&it| (copy, it)));
        }
        held.into_iter().map(|(scalar, (value, part))| (scalar, value, part)).collect()
    }
}
