//! Scalar promotion in loops: carries in a register a variable in memory, such as `p.count`, that
//! the loop reads again and again.
//!
//! It is loaded in front of the loop, and again after any write that may alias it. Its own stores
//! update the register too. They also stay where they are, since a panic or an aliasing read would
//! see them. Only where nothing can, and the variable is not package-level, do they move to the exits.
//!
//! Other goroutines: a call or atomic operation counts as a write that may alias, so the variable is
//! read again after whatever synchronizes. A store moves to an exit only if one was sure to be made
//! on the way there, so no write is invented.

use ir::{
    Builder, Editor, Effects, Function, LoopId, Op, Place, Remark, Scope, Span, Ty, Value,
    Variables,
};

use crate::Context;
use crate::analysis::alias::{Location, Write};
use crate::analysis::induction::copy_invariant;
use crate::analysis::nest::Nest;
use crate::analysis::safety::{Writes, is_valid_at, may_stop};
use crate::transform::graph::preheader;

/// How many registers the cells of one loop may take.
const MOST_WORDS: usize = 6;
const MOST_CANDIDATES: usize = 24;

struct Cell {
    location: Location,
    ty: Ty,
    loads: Vec<Value>,
    stores: Vec<Value>,
    /// The other writes that may change it.
    clobbers: Vec<Value>,
    stores_can_wait: bool,
}

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>, nest: &Nest, id: LoopId) {
    let cells = choose(edit, cx, nest, id);
    let Some(first) = cells.first() else { return };
    let why = |scope: Scope<'_>| {
        let names: Vec<String> =
            cells.iter().map(|cell| format!("`{}`", scope.describe(cell.loads[0]))).collect();
        let remark =
            Remark::new(format!("keeps {} in a register through the loop", names.join(" and ")))
                .rule("cell-in-register");
        let delayed = cells.iter().filter(|cell| cell.stores_can_wait);
        delayed.fold(remark, |remark, cell| {
            remark.note("this store is made once, after the loop", cell.stores[0])
        })
    };
    edit.rewrite(first.loads[0], &why, |builder| promote(builder, cx, nest, id, &cells));
}

fn choose(func: &Function, cx: &Context<'_>, nest: &Nest, id: LoopId) -> Vec<Cell> {
    let induction = nest.induction(func, cx);
    let mut loads = nest
        .insts(func, id)
        .filter(|&inst| func.op(inst) == Op::Load && induction.is_invariant(id, func.arg(inst, 0)))
        .peekable();
    if loads.peek().is_none() {
        return Vec::new();
    }
    let writes = Writes::new(func, cx, nest, id);
    let mut cells: Vec<Cell> = Vec::new();
    for load in loads.filter(|_| writes.is_complete()) {
        let (location, ty) = (writes.aliases.access(func, load), func.ty(load));
        match cells.iter().position(|cell| cell.is_at(&location, ty)) {
            Some(index) => cells[index].loads.push(load),
            None if cells.len() == MOST_CANDIDATES => {}
            None => cells.push(Cell {
                location,
                ty,
                loads: vec![load],
                stores: Vec::new(),
                clobbers: Vec::new(),
                stores_can_wait: false,
            }),
        }
    }
    cells.iter_mut().for_each(|cell| cell.find_writes(func, &writes));
    cells
        .retain(|cell| cell.savings(func, nest, id) > 0 && cell.can_load_early(func, cx, nest, id));
    cells.sort_by_key(|cell| -cell.savings(func, nest, id));
    let mut words = 0;
    cells.retain(|cell| {
        words += cx.types.scalars(cell.ty).len();
        words <= MOST_WORDS
    });
    for cell in &mut cells {
        cell.stores_can_wait = cell.is_unobserved(func, cx, nest, id, &writes);
    }
    cells
}

impl Cell {
    fn is_at(&self, location: &Location, ty: Ty) -> bool {
        (self.location.root, self.location.offset, self.ty) == (location.root, location.offset, ty)
    }

    fn find_writes(&mut self, func: &Function, writes: &Writes<'_>) {
        for (inst, write) in &writes.all {
            let is_own = matches!(write, Write::At(at) if func.op(*inst) == Op::Store && self.is_at(at, func.ty(func.arg(*inst, 1))));
            if is_own {
                self.stores.push(*inst);
            } else if writes.aliases.clobbers(func, write, &self.location) {
                self.clobbers.push(*inst);
            }
        }
    }

    /// The loads saved less those added, weighing each by how often it is likely to run.
    fn savings(&self, func: &Function, nest: &Nest, id: LoopId) -> i64 {
        let weight = |&inst: &Value| match func.block_of(inst).expect("it is in the loop") {
            block if func.is_cold(block) => 0,
            block => 1 << (2 * (nest.loops.depth(block) - nest.loops[id].depth).min(8)),
        };
        self.loads.iter().map(weight).sum::<i64>()
            - 2 * self.clobbers.iter().map(weight).sum::<i64>()
    }

    fn can_load_early(&self, func: &Function, cx: &Context<'_>, nest: &Nest, id: LoopId) -> bool {
        let (header, load) = (nest.loops[id].header, self.loads[0]);
        let is_sure_to_run =
            func.insts(header).find(|&inst| inst == load || may_stop(func, cx, inst)) == Some(load);
        is_sure_to_run
            || nest
                .dominators
                .parent(header)
                .is_some_and(|front| is_valid_at(func, cx, nest, load, front))
    }

    /// Whether nothing in the loop can tell that the stores were put off, and one of them comes
    /// before every exit.
    fn is_unobserved(
        &self,
        func: &Function,
        cx: &Context<'_>,
        nest: &Nest,
        id: LoopId,
        writes: &Writes<'_>,
    ) -> bool {
        let observes = |inst: Value| match func.op(inst) {
            Op::Load => {
                !self.loads.contains(&inst)
                    && writes.aliases.may_alias(
                        func,
                        &self.location,
                        &writes.aliases.access(func, inst),
                    )
            }
            op => {
                !op.is_terminator()
                    && cx
                        .effects(func, inst)
                        .any(Effects::READS | Effects::PANICS | Effects::VISIBLE)
            }
        };
        let precedes = |&store: &Value, exit| {
            func.block_of(store).is_some_and(|block| nest.dominators.dominates(block, exit))
        };
        let exits = nest.loops.exits(func, id);
        self.clobbers.is_empty()
            && !self.stores.is_empty()
            && !exits.is_empty()
            && !matches!(func.op(self.location.object), Op::Global(_))
            && !nest.insts(func, id).any(observes)
            && exits.iter().all(|exit| self.stores.iter().any(|store| precedes(store, exit.from)))
    }
}

fn promote(builder: &mut Builder<'_>, cx: &Context<'_>, nest: &Nest, id: LoopId, cells: &[Cell]) {
    let front = preheader(builder, &nest.loops[id]);
    let insts: Vec<Value> = nest.insts(builder, id).collect();
    let exits = if cells.iter().any(|cell| cell.stores_can_wait) {
        nest.loops.exits(builder, id)
    } else {
        Vec::new()
    };
    let landings: Vec<_> = exits.into_iter().map(|exit| builder.split_edge(exit)).collect();
    let mut variables = Variables::default();
    for cell in cells {
        let (model, pos) = (cell.loads[0], builder.pos(cell.loads[0]));
        let variable =
            variables.declare(cell.ty, builder.variable(model).unwrap_or(Span::NONE), pos);
        (builder.place, builder.pos) = (Place::Before(builder.terminator(front)), pos);
        let address = copy_invariant(builder, &nest.loops, id, builder.arg(model, 0));
        let first = builder.emit(Op::Load, cell.ty, &[address]);
        builder.note_clone(first, model);
        variables.write(variable, front, first);
        for &inst in &insts {
            let Some(block) = builder.block_of(inst) else { continue };
            if cell.loads.contains(&inst) {
                variables.replace_by_read(builder, inst, variable);
            } else if cell.stores.contains(&inst) {
                variables.write(variable, block, builder.arg(inst, 1));
            } else if cell.clobbers.contains(&inst) {
                builder.place =
                    Place::Before(builder.next_inst(inst).expect("a terminator follows"));
                variables.write(variable, block, builder.emit(Op::Load, cell.ty, &[address]));
            }
        }
        if cell.stores_can_wait {
            builder.pos = builder.pos(cell.stores[0]);
            for &landing in &landings {
                builder.place = builder.top_of(landing);
                let last = variables.read(builder, variable);
                let store = builder.effect(Op::Store, &[address, last]);
                builder.note_clone(store, cell.stores[0]);
            }
            cell.stores.iter().for_each(|&store| builder.remove(store));
        }
    }
    variables.finish(builder, cx.types);
}
