//! Events and their changes as lists of numbers, which `scripts/replay.js` reads.

use ir::{Change, EntityRef, Event, Outcome, Place};

use super::places::Places;
use super::strings::{ABSENT, Strings};

/// Whether it is a refusal, its subject, place, text, rule, notes, causes and changes.
pub type RawEvent = (u8, i32, i32, Vec<i32>, i32, Vec<(Vec<i32>, i32)>, Vec<i32>, Vec<Vec<i32>>);

pub fn id(entity: impl EntityRef) -> i32 {
    entity.index() as i32
}

pub fn encode(event: &Event, strings: &mut Strings, places: &mut Places<'_>) -> RawEvent {
    let remark = &event.remark;
    let notes = remark
        .notes
        .iter()
        .map(|note| (strings.sentence(&note.text), note.value.map_or(ABSENT, id)))
        .collect();
    (
        u8::from(event.outcome == Outcome::Refused),
        id(event.subject),
        places.of(event.pos),
        strings.sentence(&remark.text),
        strings.optional(remark.rule),
        notes,
        remark.causes.iter().copied().map(id).collect(),
        event.changes.iter().filter_map(encode_change).collect(),
    )
}

/// The first number is one of `CHANGE` in `replay.js`.
fn encode_change(change: &Change) -> Option<Vec<i32>> {
    Some(match *change {
        Change::Create { value, place, .. } => vec![0, id(value), encode_place(place)],
        Change::Replace { old, new } => vec![1, id(old), id(new)],
        Change::Remove(value) => vec![2, id(value)],
        Change::Move { value, place } => vec![3, id(value), encode_place(place)],
        Change::SetArg { user, index, arg } => vec![4, id(user), index as i32, id(arg)],
        Change::CreateBlock(block) => vec![5, id(block)],
        Change::RemoveBlock(block) => vec![6, id(block)],
        Change::MarkCold(block) => vec![7, id(block)],
        Change::SetEdge { id: which, ref edge } => {
            let head = [8, id(which.from), which.index as i32, id(edge.target)];
            head.into_iter().chain(edge.args.iter().copied().map(id)).collect()
        }
        Change::AppendEdgeArg { id: which, arg } => {
            vec![9, id(which.from), which.index as i32, id(arg)]
        }
        // The table of values has the names, and a copy shares the place of its original.
        Change::Name { .. } | Change::Clone { .. } => return None,
    })
}

fn encode_place(place: Place) -> i32 {
    match place {
        Place::Before(value) => id(value),
        Place::End(block) => -id(block) - 1,
    }
}
