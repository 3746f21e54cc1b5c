//! Which locals are dead at each call, so that the collector can skip them as it does in native
//! frames. Otherwise a stale word could keep a growing structure.
//!
//! Every frame has the same regions: one for each word near its frame pointer.

use ir::EntityRef;

use super::Translation;
use super::schedule::Step;
use crate::layout::LINK_WORDS;
use crate::table::VARIES;

const CHUNKS: usize = 8;
/// The first region is so many words below the frame pointer. That leaves the last parameters and
/// the first locals in one chunk.
const DEEPEST: i64 = 5 * 64 + 39;

/// How far below the frame pointer each region starts, from the lowest address up.
pub fn region_depths() -> impl Iterator<Item = i32> {
    (0..64 * CHUNKS as i64).map(|region| 8 * (DEEPEST - region) as i32)
}

#[derive(Clone, Copy, Debug)]
pub struct DeadLocals {
    /// The offset of the instruction after the call.
    pub offset: u32,
    pub first_region: u32,
    pub bits: u64,
}

impl Translation {
    pub fn dead_locals(&self) -> Vec<DeadLocals> {
        let (graph, parameters) = (&self.graph, self.code.parameters);
        let region = |slot: u32| {
            let region = DEEPEST - (i64::from(slot) - i64::from(parameters) - 1);
            usize::try_from(region)
                .ok()
                .filter(|&it| it < 64 * CHUNKS)
                .map(|it| (it / 64, 1_u64 << (it % 64)))
        };
        let is_call = |step: &Step| matches!(*step, Step::Run(node) if graph.operation(node).is_some_and(|it| it.opcode.row().takes == VARIES));
        let calls = Vec::from_iter(
            (0..).zip(&self.steps).filter(|it| is_call(it.1)).map(|it: (u32, _)| it.0),
        );
        let mut all = [0; CHUNKS];
        let own = (0..parameters).chain(self.reserved_slots().end..self.code.locals.len() as u32);
        own.filter_map(region).for_each(|(chunk, bit)| all[chunk] |= bit);
        let mut dead = vec![all; calls.len()];
        for (node, life) in self.locals.lives.iter().filter(|it| it.0.index() < graph.nodes.len()) {
            let Some((chunk, bit)) = self.locals.slots[node].and_then(region) else { continue };
            for range in life {
                let [first, end] =
                    [range.start, range.end].map(|at| calls.partition_point(|&call| call < at));
                dead[first..end].iter_mut().for_each(|bits| bits[chunk] &= !bit);
            }
        }
        let chunks = calls.iter().zip(dead).flat_map(|(&call, bits)| {
            let offset = self.offsets[call as usize + 1];
            (0..).step_by(64).zip(bits).map(move |(first_region, bits)| DeadLocals {
                offset,
                first_region,
                bits,
            })
        });
        chunks.filter(|it| it.bits != 0).collect()
    }

    /// The link, and the record of a function that defers.
    fn reserved_slots(&self) -> std::ops::Range<u32> {
        let extra = self.graph.defers.map_or(0, |_| super::locals::DEFER_WORDS);
        self.code.parameters..self.code.parameters + LINK_WORDS + extra
    }

    /// The runs of locals that nothing reads once a compiled loop has taken over.
    pub fn spent_slots(&self) -> Vec<std::ops::Range<u32>> {
        let (reserved, end) = (self.reserved_slots(), self.code.locals.len() as u32);
        let kept = self.graph.defers.and_then(|node| self.locals.slots[node]).unwrap_or(end);
        [0..reserved.start, reserved.end..kept, kept + 1..end]
            .into_iter()
            .filter(|it| !it.is_empty())
            .collect()
    }
}
