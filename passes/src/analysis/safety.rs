//! Whether a read of memory gives the same throughout a loop, and whether it may be made early.

use ir::{Block, Builtin, Check, Effects, Function, LoopId, Op, Ty, Value};

use super::alias::{Aliases, Location, Write};
use super::nest::Nest;
use crate::Context;

/// Past this many writes, a loop is taken to write everything.
const MOST_WRITES: usize = 96;
/// How many instructions are searched, in a callee or on the way to a loop.
const FUEL: usize = 256;

/// What a loop writes.
pub struct Writes<'a> {
    cx: &'a Context<'a>,
    pub aliases: Aliases<'a>,
    pub all: Vec<(Value, Write)>,
}

impl<'a> Writes<'a> {
    pub fn new(func: &Function, cx: &'a Context<'a>, nest: &'a Nest, id: LoopId) -> Writes<'a> {
        let aliases = Aliases::new(cx);
        let writes =
            nest.insts(func, id).filter_map(|inst| Some((inst, aliases.write(func, inst)?)));
        Writes { cx, all: writes.take(MOST_WRITES + 1).collect(), aliases }
    }

    pub fn is_complete(&self) -> bool {
        self.all.len() <= MOST_WRITES
    }

    /// An instruction of the loop that may change what `inst` reads.
    pub fn clobberer(&self, func: &Function, inst: Value) -> Option<Value> {
        if !self.cx.effects(func, inst).any(Effects::READS) {
            return None;
        }
        let loaded = (func.op(inst) == Op::Load).then(|| self.aliases.access(func, inst));
        let clobbers = |write: &Write| match (func.op(inst), write) {
            _ if !self.is_complete() => true,
            _ if let Some(read) = &loaded => self.aliases.clobbers(func, write, read),
            (Op::Builtin(Builtin::MapLen, _), Write::At(_)) => false,
            // A key in memory is passed by its address.
            (Op::Builtin(Builtin::MapFind, _), Write::At(_)) => {
                func.ty(func.arg(inst, 1)) == Ty::Ptr
            }
            (Op::Call(callee), Write::At(written)) => {
                self.may_read(self.cx.callee(callee), written, &mut { FUEL })
            }
            _ => true,
        };
        self.all.iter().find(|(_, write)| clobbers(write)).map(|&(writer, _)| writer)
    }

    /// Across a call, only types can keep two accesses apart.
    fn may_read(&self, callee: &Function, written: &Location, fuel: &mut usize) -> bool {
        let mut insts = callee.blocks().flat_map(|block| callee.insts(block));
        !callee.has_body()
            || insts.any(|inst| {
                *fuel = fuel.saturating_sub(1);
                match callee.op(inst) {
                    _ if *fuel == 0 => true,
                    _ if !self.cx.effects(callee, inst).any(Effects::READS) => false,
                    Op::Load => {
                        !self.aliases.types_keep_apart(written, &self.aliases.access(callee, inst))
                    }
                    Op::Call(inner) => self.may_read(self.cx.callee(inner), written, fuel),
                    _ => true,
                }
            })
    }
}

/// Whether the instruction after this one may never run, because of a panic or an endless call.
pub fn may_stop(func: &Function, cx: &Context<'_>, inst: Value) -> bool {
    let goes_on = func.op(inst).is_terminator()
        || matches!(func.op(inst), Op::KeepAlive | Op::Opaque | Op::Assert(_));
    !goes_on && cx.effects(func, inst).any(Effects::PANICS | Effects::VISIBLE)
}

/// Whether a load or store cannot fault at the end of `block`, whatever guards it where it stands:
/// it is of a variable, or of a field of a struct that is known to be there.
pub fn is_valid_at(
    func: &Function,
    cx: &Context<'_>,
    nest: &Nest,
    access: Value,
    block: Block,
) -> bool {
    let address = func.arg(access, 0);
    let pointer = struct_of(func, address);
    if is_punned(func, cx, access) {
        return false;
    }
    if matches!(func.op(pointer), Op::Global(_) | Op::Slot { count: 1.., .. } | Op::New(_)) {
        return true;
    }
    // A new block is known to no analysis, so the search goes on from the block that it precedes.
    let first =
        if nest.cfg.is_reachable(block) { Some(block) } else { func.successors(block).next() };
    let above = std::iter::successors(first.filter(|&it| nest.cfg.is_reachable(it)), |&it| {
        nest.dominators.parent(it)
    });
    let blocks = std::iter::once(block).chain(above.skip(1));
    let mut earlier = blocks.flat_map(|block| func.insts_backward(block)).take(FUEL);
    earlier.any(|inst| {
        matches!(func.op(inst), Op::Load | Op::Store | Op::Check(Check::Nil))
            && struct_of(func, func.arg(inst, 0)) == pointer
    })
}

/// Whether an instruction was written in code that uses `unsafe`, so that its types may lie.
pub fn is_punned(func: &Function, cx: &Context<'_>, inst: Value) -> bool {
    func.position(inst).inlined.map_or(func, |site| &cx.program.funcs[site.callee]).attributes.puns
}

fn struct_of(func: &Function, mut address: Value) -> Value {
    while let Op::FieldAddr { .. } = func.op(address) {
        address = func.arg(address, 0);
    }
    address
}
