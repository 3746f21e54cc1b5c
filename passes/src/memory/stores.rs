//! Dead-store elimination: removes a store that another overwrites before anything can read it.
//!
//! We walk each block backward with the list of locations that are about to be overwritten.
//!
//! Soundness: whatever may read memory empties the list of what it may read. That includes anything
//! that may panic, because deferred calls would then run and see the first store. Every store to a
//! package-level variable stays, since benchmarks rely on that.

use ir::{Cfg, Editor, Effects, Op, Remark, Scope, Value};

use crate::Context;
use crate::analysis::alias::{Aliases, Location};

const MAX_PENDING: usize = 16;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let cfg = Cfg::new(edit);
    let aliases = Aliases::new(cx);
    let mut overwritten: Vec<(Location, Value)> = Vec::new();
    for &block in cfg.order() {
        overwritten.clear();
        let mut previous = edit.previous_inst(edit.terminator(block));
        while let Some(inst) = previous {
            previous = edit.previous_inst(inst);
            match edit.op(inst) {
                Op::Store => visit_store(edit, &aliases, &mut overwritten, inst),
                _ if overwritten.is_empty() => {}
                Op::Load => {
                    let read = aliases.access(edit, inst);
                    overwritten.retain(|(location, _)| !aliases.may_alias(edit, location, &read));
                }
                // Even a pure instruction may read memory that counts as constant, such as a box.
                _ if edit.effects(inst) != Effects::NONE => overwritten.clear(),
                _ => {}
            }
        }
    }
}

fn visit_store(
    edit: &mut Editor<'_>,
    aliases: &Aliases<'_>,
    overwritten: &mut Vec<(Location, Value)>,
    store: Value,
) {
    let location = aliases.access(edit, store);
    match overwritten.iter().find(|(later, _)| *later == location) {
        Some(_) if matches!(edit.op(location.object), Op::Global(_)) => {
            edit.keep(
                store,
                &"kept a store that is overwritten: it is to a package-level variable",
            );
        }
        Some(&(_, later)) => edit.remove(store, &|_: Scope<'_>| {
            let remark =
                Remark::new("removed a store: it is overwritten before anything can read it");
            remark.rule("dead-store").note("overwritten here", later)
        }),
        None if overwritten.len() < MAX_PENDING => overwritten.push((location, store)),
        None => {}
    }
}
