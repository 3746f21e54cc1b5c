//! Constant folding: computes now what is known now.
//!
//! Three steps feed one another. [`simplify`] looks at one instruction and its operands'
//! definitions. `propagate` follows constants through branches and loops. Then egg looks for a
//! cheaper form of the arithmetic that is left.
//!
//! What an instruction no longer needs is left for `dce`. Floats are computed when they are
//! constant, and never rearranged.

mod data;
mod logic;
mod objects;
mod params;
mod propagate;
pub(crate) mod rules;
mod simplify;

use ir::{Cfg, Editor, Remark, Scope};

use crate::Context;
use crate::algebra::{Region, Sharing};
pub use simplify::simplify;

/// Each round can uncover work for the next, but real code needs few.
const ROUNDS: usize = 4;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    let mut cfg = Cfg::new(edit);
    for _ in 0..ROUNDS {
        let changed_loops = simplify_all(edit, cx, &cfg);
        if propagate::run(edit, &cfg) {
            cfg = Cfg::new(edit);
        } else if !changed_loops {
            break;
        }
    }
    rearrange(edit, cx, &cfg);
}

/// Returns whether something changed that instructions already visited may use.
fn simplify_all(edit: &mut Editor<'_>, cx: &Context<'_>, cfg: &Cfg) -> bool {
    for &block in cfg.order() {
        params::remove_redundant(edit, cfg, block);
        let mut next = edit.first_inst(block);
        while let Some(inst) = next {
            next = edit.next_inst(inst);
            simplify(edit, cx, inst);
        }
    }
    // Only now is it known what the back edges pass.
    let closes_cycle =
        |block| cfg.incoming(block).iter().any(|it| cfg.rank(it.from) >= cfg.rank(block));
    let headers = cfg.order().iter().rev().filter(|&&block| closes_cycle(block));
    headers.fold(false, |changed, &header| params::remove_redundant(edit, cfg, header) | changed)
}

fn rearrange(edit: &mut Editor<'_>, cx: &Context<'_>, cfg: &Cfg) {
    let mut sharing = None;
    for inst in cfg.insts(edit) {
        if rules::ALGEBRA.first_match(edit, cx.types, inst).is_none() {
            continue;
        }
        let sharing = sharing.get_or_insert_with(|| Sharing::new(edit, cfg));
        let why = |scope: Scope<'_>| {
            Remark::new(format!("rearranged `{}` into a cheaper form", scope.describe(inst)))
        };
        let first_new = edit.value_ids();
        Region::around(edit, cx.types, Some(sharing), inst).improve(edit, &rules::ALGEBRA, why);
        simplify::simplify_since(edit, cx, first_new);
    }
}
