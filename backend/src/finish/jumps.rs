//! Saves taken jumps in loops, by copying the few instructions that a jump leads to.
//!
//! The usual case is the end of an `if` that jumps to the loop's test. The best is an interpreter,
//! where each case gets its own copy of the dispatch, and so its own entry in the branch predictor.

use iced_x86::Code;
use ir::Function;

use super::{Change, Item, Kind};
use crate::layout::Layout;

/// How many instructions are copied to reach a loop's test, and to reach a jump table's jump.
const LONGEST_LATCH: usize = 6;
const LONGEST_DISPATCH: usize = 24;
/// The function may grow by half, and by this many instructions.
const SPARE_GROWTH: usize = 300;

pub fn run(func: &Function, layout: &Layout, mut items: Vec<Item>) -> Vec<Item> {
    straighten(&mut items);
    let mut budget = items.len() / 2 + SPARE_GROWTH;
    let mut tails = Vec::new();
    for (index, is_hot) in
        super::in_hot_loops(func, layout, &items).map(|id| id.is_some()).enumerate()
    {
        if let (true, &Kind::Jump { condition: None, target }) = (is_hot, &items[index].kind)
            && let Some(tail) = tail(&items, index, target).filter(|tail| tail.len() <= budget)
        {
            budget -= tail.len();
            let mut jump = items[index].clone();
            jump.delete(Change::TargetCopied);
            tails.push((index, [tail, vec![jump]].concat()));
        }
    }
    if !tails.is_empty() {
        items = splice(items, tails);
        straighten(&mut items);
    }
    items
}

/// Turns `jcc a; jmp b; a:` into one jump, and drops a jump to what follows it.
fn straighten(items: &mut [Item]) {
    let mut is_label = vec![false; items.len()];
    items
        .iter_mut()
        .for_each(|item| item.targets().iter().for_each(|&target| is_label[target] = true));
    let skip_empty =
        |items: &[Item], from: usize| (from..items.len()).find(|&index| !items[index].is_empty());
    for index in 0..items.len() {
        let Kind::Jump { condition, target } = items[index].kind else { continue };
        let (Some(next), target) = (skip_empty(items, index + 1), skip_empty(items, target)) else {
            continue;
        };
        match (condition, &items[next].kind) {
            _ if Some(next) == target => items[index].delete(Change::FallsThrough),
            (Some(code), &Kind::Jump { condition: None, target: other })
                if skip_empty(items, next + 1) == target
                    && !is_label[index + 1..=next].contains(&true) =>
            {
                items[index].kind = Kind::Jump { condition: Some(code ^ 1), target: other };
                items[index].change = Some(Change::Inverted);
                items[next].delete(Change::FallsThrough);
            }
            _ => {}
        }
    }
}

/// What can stand in place of the jump at `from`.
fn tail(items: &[Item], from: usize, mut at: usize) -> Option<Vec<Item>> {
    let (mut copied, mut latch) = (Vec::<usize>::new(), None);
    let copy =
        |indices: &[usize]| indices.iter().map(|&index| items[index].clone()).collect::<Vec<_>>();
    for _ in 0..2 * LONGEST_DISPATCH {
        let item = &items[at];
        match item.kind {
            _ if at == from || copied.len() == LONGEST_DISPATCH => break,
            Kind::Jump { condition: None, target } => {
                at = target;
                continue;
            }
            _ if item.is_empty() => {}
            Kind::Trap(..) | Kind::Table(_) => break,
            _ if item.decoded.is_call_near()
                || item.decoded.is_call_near_indirect()
                || !item.falls_through() && item.decoded.code() != Code::Jmp_rm64 =>
            {
                break;
            }
            _ => copied.push(at),
        }
        if item.decoded.code() == Code::Jmp_rm64 {
            return Some(copy(&copied));
        }
        if matches!(item.kind, Kind::Jump { target, .. } if target <= from)
            && copied.len() <= LONGEST_LATCH
        {
            latch.get_or_insert((copied.len(), at + 1));
        }
        at += 1;
    }
    let (length, exit) = latch?;
    let mut tail = copy(&copied[..length]);
    tail.push(Item { kind: Kind::Jump { condition: None, target: exit }, ..items[from].clone() });
    Some(tail)
}

/// Replaces some items, which are in order, each by several.
fn splice(items: Vec<Item>, replacements: Vec<(usize, Vec<Item>)>) -> Vec<Item> {
    let (mut result, mut places) =
        (Vec::with_capacity(2 * items.len()), Vec::with_capacity(items.len()));
    let mut replacements = replacements.into_iter().peekable();
    for (index, item) in items.into_iter().enumerate() {
        places.push(result.len());
        match replacements.next_if(|&(replaced, _)| replaced == index) {
            Some((_, several)) => result.extend(several),
            None => result.push(item),
        }
    }
    result.iter_mut().flat_map(Item::targets).for_each(|target| *target = places[*target]);
    result
}
