//! Gives each item its offset and writes the bytes: with short jumps where they reach, and with
//! each innermost loop in as few cache lines as it can have.

use ir::{Function, Op, Pos, Value};
use runtime::abi;

use super::{Assembly, Item, Kind, Origin, Relocation, Target};
use crate::clif::LocalAccess;
use crate::layout::Layout;

const CACHE_LINE: u32 = 64;
const CONSTANT_ALIGNMENT: u32 = 32;
/// A longer loop gains too little from one line less.
const LONGEST_ALIGNED_LOOP: u32 = 6 * CACHE_LINE;
/// Making one jump long can put another out of reach. After this many rounds, all are made long.
const ROUNDS: usize = 12;

pub fn run(func: &Function, layout: &Layout, items: &[Item], constants: &[u8]) -> Assembly {
    let loops = innermost_loops(func, layout, items);
    let (offsets, sizes) = place(items, &loops);
    let code_size = offsets[items.len()];
    let constants_start = code_size.next_multiple_of(CONSTANT_ALIGNMENT);
    let mut out = Assembly {
        alignment: if loops.is_empty() { 16 } else { CACHE_LINE },
        code_size,
        ..Assembly::default()
    };
    out.bytes.reserve(constants_start as usize + constants.len());
    for (index, item) in items.iter().enumerate() {
        let (start, end) = (offsets[index], offsets[index] + sizes[index]);
        ir::assembly::pad_with_nops(&mut out.bytes, start as usize);
        let origin = Origin { offset: start, value: item.value, pos: position(func, item) };
        if end > start
            && out
                .origins
                .last()
                .is_none_or(|last| (last.value, last.pos) != (origin.value, origin.pos))
        {
            out.origins.push(origin);
        }
        out.bytes.extend_from_slice(&item.bytes);
        match (item.local, out.critical.last_mut()) {
            (Some(LocalAccess::First), _) => out.critical.push(abi::CodeSpan { start: end, end }),
            (Some(LocalAccess::Last), Some(span)) => span.end = end,
            _ => {}
        }
        let dead = (0..).step_by(64).zip(item.dead.iter().flat_map(|dead| **dead));
        let site = |(first_region, dead)| abi::CallSite { pc: end, first_region, dead };
        out.call_sites.extend(dead.map(site).filter(|site| site.dead != 0));
        let distance = |to: u32| to.wrapping_sub(end).to_le_bytes();
        match item.kind {
            Kind::Plain => {}
            Kind::Jump { condition, target } => {
                let distance = distance(offsets[target]);
                match (condition, end - start) {
                    (None, 2) => out.bytes.extend([0xeb, distance[0]]),
                    (Some(code), 2) => out.bytes.extend([0x70 | code, distance[0]]),
                    (None, _) => out.bytes.extend([0xe9].into_iter().chain(distance)),
                    (Some(code), _) => {
                        out.bytes.extend([0x0f, 0x80 | code].into_iter().chain(distance))
                    }
                }
            }
            Kind::Relative { field, target } => {
                let offset = start + field as u32;
                let distance = match target {
                    Target::Item(item) => distance(offsets[item]),
                    Target::Constant(at) => distance(constants_start + at),
                    Target::Symbol(symbol, addend) => {
                        out.relocations.push(Relocation {
                            offset,
                            symbol,
                            addend: addend - (end - offset) as i32,
                        });
                        [0; 4]
                    }
                };
                out.bytes[offset as usize..][..4].copy_from_slice(&distance);
            }
            Kind::Table(ref targets) => {
                out.bytes.extend(
                    targets
                        .iter()
                        .flat_map(|&target| offsets[target].wrapping_sub(start).to_le_bytes()),
                );
                out.jump_tables.push(start..end);
            }
            Kind::Trap(check, operands) => {
                out.traps.push(abi::Trap { pc: end - 2, check, operands })
            }
        }
    }
    if !constants.is_empty() {
        out.bytes.resize(constants_start as usize, 0);
        out.bytes.extend_from_slice(constants);
    }
    out
}

/// The offset and size of each item, and last the offset of the end.
fn place(items: &[Item], loops: &[(usize, usize)]) -> (Vec<u32>, Vec<u32>) {
    let size = |item: &Item| match &item.kind {
        Kind::Jump { .. } => 2,
        Kind::Table(targets) => 4 * targets.len() as u32,
        _ => item.bytes.len() as u32,
    };
    let mut sizes: Vec<u32> = items.iter().map(size).collect();
    let mut offsets = vec![0u32; items.len() + 1];
    for round in 0.. {
        let (mut offset, mut loops) = (0, loops.iter().peekable());
        for (index, &size) in sizes.iter().enumerate() {
            if let Some(&(first, last)) = loops.next_if(|&&(first, _)| first == index) {
                offset += padding(offset, sizes[first..=last].iter().sum());
            }
            offsets[index] = offset;
            offset += size;
        }
        offsets[items.len()] = offset;
        let mut grew = false;
        for (index, item) in items.iter().enumerate() {
            if let (&Kind::Jump { condition, target }, 2) = (&item.kind, sizes[index])
                && (round >= ROUNDS
                    || i8::try_from(i64::from(offsets[target]) - i64::from(offsets[index] + 2))
                        .is_err())
            {
                (sizes[index], grew) = (5 + u32::from(condition.is_some()), true);
            }
        }
        if !grew {
            break;
        }
    }
    (offsets, sizes)
}

/// The least padding after which a loop at `offset` spans the fewest cache lines.
fn padding(offset: u32, size: u32) -> u32 {
    let into_line = offset % CACHE_LINE;
    let saves_a_line = (into_line + size).div_ceil(CACHE_LINE) > size.div_ceil(CACHE_LINE);
    if saves_a_line && size <= LONGEST_ALIGNED_LOOP { CACHE_LINE - into_line } else { 0 }
}

/// The first and last item of each innermost loop's hot part, in order.
fn innermost_loops(func: &Function, layout: &Layout, items: &[Item]) -> Vec<(usize, usize)> {
    let mut loops: Vec<(usize, usize)> = Vec::new();
    if layout.loops.is_empty() {
        return loops;
    }
    let mut previous = None;
    for ((index, item), current) in
        items.iter().enumerate().zip(super::in_hot_loops(func, layout, items))
    {
        if let Kind::Jump { target, .. } = item.kind
            && target <= index
            && current.is_some_and(|id| layout.loops[id].is_innermost)
        {
            let earlier = loops.len().checked_sub(2).map(|at| loops[at].1);
            match loops.last_mut() {
                Some(last) if previous == current && earlier.is_none_or(|end| end < target) => {
                    *last = (last.0.min(target), index)
                }
                Some(last) if last.1 >= target => continue,
                _ => loops.push((target, index)),
            }
            previous = current;
        }
    }
    loops
}

fn position(func: &Function, item: &Item) -> Pos {
    let Some(value) = item.value else { return Pos::NONE };
    let is_fused = item.may_fault && !matches!(func.op(value), Op::Load | Op::Store);
    func.pos(if is_fused { fused_load(func, value, 2).unwrap_or(value) } else { value })
}

/// The load that Cranelift made a part of its user: the last one among the operands.
fn fused_load(func: &Function, user: Value, depth: u32) -> Option<Value> {
    let direct = func.args(user).filter(|&arg| func.op(arg) == Op::Load).max();
    direct.or_else(|| {
        func.args(user).filter(|_| depth > 1).find_map(|arg| fused_load(func, arg, depth - 1))
    })
}
