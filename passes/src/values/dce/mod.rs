//! Dead-code elimination: removes what cannot affect anything that the program does.
//!
//! Four kinds of code are dead: blocks that nothing reaches, values that no effect depends on
//! (`values`), branches that decide only such values (`branches`), and loops that end and leave
//! nothing behind (`loops`).
//!
//! Soundness: a panic is an effect, and so is running for ever. So a check stays even when its
//! expression goes, and a loop or a call goes only with a proof that it ends.

mod branches;
mod loops;
mod values;

use ir::{Block, Cfg, Editor, Kind, Reason, because};

use crate::Context;
use branches::Control;

/// Removing a loop can kill the values that fed it, and so the loop before it.
const MAX_ROUNDS: usize = 4;

pub fn run(edit: &mut Editor<'_>, cx: &Context<'_>) {
    for round in 1.. {
        let mut cfg = Cfg::new(edit);
        remove_unreachable_blocks(edit, &cfg, &Kind::Unreachable);
        let control = Control::new(edit, &cfg);
        let mut live = values::mark(edit, &cfg, Some(&control), cx);
        if control.remove_dead(edit, &cfg, &live, cx) {
            cfg = Cfg::new(edit);
            let why = because("dead-arm", "removed code that served only a dead branch");
            remove_unreachable_blocks(edit, &cfg, &why);
            live = values::mark(edit, &cfg, None, cx);
        }
        values::remove_dead(edit, &cfg, &live, cx);
        if round == MAX_ROUNDS || !loops::remove_idle(edit, &cfg, cx) {
            break;
        }
    }
}

fn remove_unreachable_blocks(edit: &mut Editor<'_>, cfg: &Cfg, why: &impl Reason) {
    let unreachable: Vec<Block> = edit.blocks().filter(|&block| !cfg.is_reachable(block)).collect();
    for block in unreachable {
        let subject =
            edit.first_inst(block).unwrap_or_else(|| edit.terminator(ir::Function::ENTRY));
        edit.rewrite(subject, why, |builder| builder.remove_block(block));
    }
}
