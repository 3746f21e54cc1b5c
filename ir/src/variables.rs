//! Variables that are assigned many times, turned into values that are assigned once.
//!
//! Say what each block reads and writes, in that block's order, taking the blocks in any order.
//! A read that follows a write in its block is answered at once, as in Braun et al., "Simple and
//! Efficient Construction of SSA Form" (2013). Any other gets a placeholder until the graph is
//! complete. Then, as in Cytron et al. (1991), definitions can merge only at their iterated
//! dominance frontier, so the one that reaches a block is in its nearest dominator that writes or
//! merges the variable. A binary search finds that, where Braun's walk through predecessors would
//! take time in proportion to variables times blocks. Only merges that a read needs become
//! block parameters.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Block, Builder, Cfg, Dominators, Function, Op, Pos, Span, Ty, Types, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable(u32);
entity_impl!(Variable, "var");

#[derive(Default)]
pub struct Variables {
    all: PrimaryMap<Variable, Accesses>,
    /// What each variable holds in each block that has mentioned it so far.
    latest: FxHashMap<(Variable, Block), Latest>,
}

#[derive(Clone, Copy)]
struct Latest {
    value: Value,
    written: bool,
}

struct Accesses {
    ty: Ty,
    name: Span,
    pos: Pos,
    writers: SmallVec<[Block; 4]>,
    /// Values that stand for what the variable holds on entry to their blocks.
    placeholders: SmallVec<[(Block, Value); 4]>,
}

impl Variables {
    /// A new variable, whose block parameters get this name (or [`Span::NONE`]) and position.
    /// Where no write reaches, it is zero.
    pub fn declare(&mut self, ty: Ty, name: Span, pos: Pos) -> Variable {
        let (writers, placeholders) = Default::default();
        self.all.push(Accesses { ty, name, pos, writers, placeholders })
    }

    pub fn write(&mut self, variable: Variable, block: Block, value: Value) {
        let before = self.latest.insert((variable, block), Latest { value, written: true });
        if !before.is_some_and(|before| before.written) {
            self.all[variable].writers.push(block);
        }
    }

    /// What the variable holds at the cursor. Do not look into the value before `finish`.
    pub fn read(&mut self, builder: &mut Builder<'_>, variable: Variable) -> Value {
        let block = builder.current_block();
        if let Some(latest) = self.latest.get(&(variable, block)) {
            return latest.value;
        }
        let placeholder = builder.emit(Op::Opaque, self.all[variable].ty, &[]);
        self.await_entry_value(variable, block, placeholder);
        placeholder
    }

    /// Replaces an instruction, such as a load, by what the variable holds there: now or in `finish`.
    pub fn replace_by_read(&mut self, builder: &mut Builder<'_>, inst: Value, variable: Variable) {
        let block = builder.block_of(inst).expect("the instruction is in a block");
        match self.latest.get(&(variable, block)) {
            Some(latest) => builder.replace(inst, latest.value),
            None => self.await_entry_value(variable, block, inst),
        }
    }

    fn await_entry_value(&mut self, variable: Variable, block: Block, value: Value) {
        self.all[variable].placeholders.push((block, value));
        self.latest.insert((variable, block), Latest { value, written: false });
    }

    /// Answers the remaining reads, once every reachable block has its terminator.
    pub fn finish(self, builder: &mut Builder<'_>, types: &Types) {
        if self.all.values().any(|accesses| !accesses.placeholders.is_empty()) {
            let cfg = Cfg::new(builder);
            let dominators = Dominators::new(builder, &cfg);
            self.finish_with(builder, types, &cfg, &dominators);
        }
    }

    /// [`Variables::finish`], for a caller that has analyses of the final graph.
    pub fn finish_with(
        self,
        builder: &mut Builder<'_>,
        types: &Types,
        cfg: &Cfg,
        dominators: &Dominators,
    ) {
        let mut search = Search {
            builder,
            types,
            cfg,
            dominators,
            frontiers: frontiers(cfg, dominators),
            merged: vec![None; cfg.order().len()],
            sites: Vec::new(),
            nearest: Vec::new(),
            unfilled: Vec::new(),
            params: Vec::new(),
        };
        let mut answers = Vec::new();
        for (variable, accesses) in self.all.iter().filter(|(_, it)| !it.placeholders.is_empty()) {
            search.find_sites(variable, accesses, |block| self.latest[&(variable, block)].value);
            for &(block, placeholder) in &accesses.placeholders {
                answers.push((placeholder, search.at_start(accesses, block)));
            }
            search.fill_params(accesses);
        }
        // Oldest first, since an answer may be an older placeholder.
        answers.sort_unstable();
        let params = search.params;
        answers.into_iter().for_each(|(placeholder, value)| builder.replace(placeholder, value));
        remove_redundant(builder, cfg, params);
    }
}

/// For each reachable block by rank, the blocks where its dominance ends.
fn frontiers(cfg: &Cfg, dominators: &Dominators) -> Vec<SmallVec<[Block; 2]>> {
    let mut frontiers = vec![SmallVec::new(); cfg.order().len()];
    for &join in cfg.order().iter().filter(|&&block| cfg.incoming(block).len() > 1) {
        for edge in cfg.incoming(join) {
            let mut runner = Some(edge.from);
            while let Some(block) = runner.filter(|_| runner != dominators.parent(join)) {
                let frontier = &mut frontiers[cfg.rank(block)];
                if frontier.last() == Some(&join) {
                    break;
                }
                frontier.push(join);
                runner = dominators.parent(block);
            }
        }
    }
    frontiers
}

/// A block that writes the variable at hand, or where its definitions merge, or both.
struct Site {
    block: Block,
    merges: bool,
    param: Option<Value>,
    last_write: Option<Value>,
}

struct Search<'a, 'f> {
    builder: &'a mut Builder<'f>,
    types: &'a Types,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    frontiers: Vec<SmallVec<[Block; 2]>>,
    /// By rank, the last variable that was found to merge at each block.
    merged: Vec<Option<Variable>>,
    /// In the order of a walk down the dominator tree. The entry is always the first.
    sites: Vec<Site>,
    /// From each number of that walk onward, the index of the nearest dominating site.
    nearest: Vec<(u32, usize)>,
    /// Blocks with a new parameter that their edges do not pass yet.
    unfilled: Vec<Block>,
    params: Vec<Value>,
}

impl Search<'_, '_> {
    fn find_sites(&mut self, variable: Variable, it: &Accesses, last: impl Fn(Block) -> Value) {
        let site = |block, merges, last_write| Site { block, merges, param: None, last_write };
        self.sites.clear();
        self.sites.push(site(Function::ENTRY, false, None));
        let writers = it.writers.iter().filter(|&&block| self.cfg.is_reachable(block));
        self.sites.extend(writers.map(|&block| site(block, false, Some(last(block)))));
        let mut next = 0;
        while let Some(block) = self.sites.get(next).map(|site| site.block) {
            for &join in &self.frontiers[self.cfg.rank(block)] {
                if self.merged[self.cfg.rank(join)].replace(variable) != Some(variable) {
                    self.sites.push(site(join, true, None));
                }
            }
            next += 1;
        }
        self.sites.sort_unstable_by_key(|site| self.dominators.subtree(site.block).start);
        self.sites.dedup_by(|twin, kept| {
            if twin.block == kept.block {
                kept.merges |= twin.merges;
                kept.last_write = kept.last_write.or(twin.last_write);
            }
            twin.block == kept.block
        });
        self.index_sites();
    }

    fn index_sites(&mut self) {
        self.nearest.clear();
        let mut open: SmallVec<[(u32, usize); 16]> = SmallVec::new();
        let subtrees = self.sites.iter().map(|site| self.dominators.subtree(site.block));
        let past_the_end = self.cfg.order().len() as u32;
        for (index, subtree) in
            subtrees.chain(std::iter::once(past_the_end..past_the_end)).enumerate()
        {
            while let [.., (_, outer), (end, _)] = open[..]
                && end <= subtree.start
            {
                self.nearest.push((end, outer));
                open.pop();
            }
            self.nearest.push((subtree.start, index));
            open.push((subtree.end, index));
        }
    }

    fn nearest_site(&self, block: Block) -> usize {
        let number = self.dominators.subtree(block).start;
        self.nearest[self.nearest.partition_point(|&(from, _)| from <= number) - 1].1
    }

    fn at_start(&mut self, accesses: &Accesses, block: Block) -> Value {
        let Some(parent) = self.dominators.parent(block) else { return self.param(accesses, 0) };
        let site = self.nearest_site(block);
        if self.sites[site].block == block && self.sites[site].merges {
            return self.param(accesses, site);
        }
        self.at_end(accesses, parent)
    }

    fn at_end(&mut self, accesses: &Accesses, block: Block) -> Value {
        let site = self.nearest_site(block);
        self.sites[site].last_write.unwrap_or_else(|| self.param(accesses, site))
    }

    /// What the variable holds at the top of a site: a parameter, or zero at the entry.
    fn param(&mut self, accesses: &Accesses, site: usize) -> Value {
        let Site { block, param, .. } = &mut self.sites[site];
        *param.get_or_insert_with(|| {
            self.builder.pos = accesses.pos;
            if *block == Function::ENTRY {
                self.builder.place = self.builder.top_of(*block);
                return self.builder.zero(self.types, accesses.ty);
            }
            let param = self.builder.add_param(*block, accesses.ty);
            self.builder.name(param, accesses.name);
            self.unfilled.push(*block);
            self.params.push(param);
            param
        })
    }

    fn fill_params(&mut self, accesses: &Accesses) {
        while let Some(block) = self.unfilled.pop() {
            for &edge in self.cfg.incoming(block) {
                let arg = self.at_end(accesses, edge.from);
                self.builder.append_edge_arg(edge, arg);
            }
        }
    }
}

/// Removes the parameters that are passed only one value besides themselves, as after `x = x`.
fn remove_redundant(builder: &mut Builder<'_>, cfg: &Cfg, mut params: Vec<Value>) {
    let block_of = |func: &Function, param| func.block_of(param).expect("it is a parameter");
    params.sort_by_key(|&param| cfg.rank(block_of(builder, param)));
    let mut count = usize::MAX;
    while std::mem::replace(&mut count, params.len()) != params.len() {
        params.retain(|&param| {
            let incoming = cfg.incoming(block_of(builder, param));
            let index = builder.param_index(param).expect("it is a parameter");
            let args = incoming.iter().map(|&edge| builder.edge_arg(edge, index));
            let mut others = args.filter(|&arg| arg != param);
            let first = others.next().expect("a reachable block is entered from outside");
            if others.any(|arg| arg != first) {
                return true;
            }
            builder.drop_edge_args(incoming, |other| other == param);
            builder.replace(param, first);
            false
        });
    }
}
