//! Cranelift's instructions as text, each with what finishing did to it.

use std::fmt::Write;

use iced_x86::Formatter;
use ir::{EntityRef, Program};
use rustc_hash::FxHashMap;

use super::{Item, Kind, Target};
use crate::stand_in::StandIn;

#[derive(Clone, Copy)]
pub enum Change {
    Recoded(StandIn),
    Widened,
    ClearsUpperHalves,
    SavesWideRegisters,
    LargerFrame,
    Local,
    ClearsStalePointers,
    MovesNothing,
    ShortConstant,
    NoClamp,
    ShortEpilogue,
    AlreadyThere,
    FallsThrough,
    Inverted,
    TargetCopied,
}

impl Change {
    fn words(self) -> String {
        let words = match self {
            Change::Recoded(stand_in) => {
                return format!("a stand-in: becomes {}", stand_in.row().real);
            }
            Change::Widened => "widened to 256 bits",
            Change::ClearsUpperHalves => "vzeroupper goes first, or SSE code would run slowly",
            Change::SavesWideRegisters => "calls the twin that saves 256-bit registers",
            Change::LargerFrame => "makes room for 256-bit spills too",
            Change::Local => "gets the prefix gs:, as it reaches the processor's own state",
            Change::ClearsStalePointers => {
                "dead registers are cleared first, for the collector's sake"
            }
            Change::MovesNothing => "dropped: a stand-in for a move of a register to itself",
            Change::ShortConstant => "shortened: the constant fits in one byte",
            Change::NoClamp => "the index is in range, so the clamp becomes one move",
            Change::ShortEpilogue => "the frame is taken down in one instruction",
            Change::AlreadyThere => "dropped: the register and the slot are already equal",
            Change::FallsThrough => "dropped: control gets there without it",
            Change::Inverted => "inverted, to save the jump after it",
            Change::TargetCopied => "replaced by a copy of the code that it leads to",
        };
        words.to_owned()
    }
}

/// As in CLIF's text, a line starts with `@` and the id of the value that it came from.
pub fn text(program: &Program, original: &[Item], finished: &[Item]) -> String {
    let changes: FxHashMap<u64, Change> =
        finished.iter().filter_map(|item| Some((item.decoded.ip(), item.change?))).collect();
    let (mut formatter, mut text) = (crate::listing::formatter(), String::new());
    for item in original {
        let mut shown = String::new();
        match item.kind {
            Kind::Table(ref targets) => _ = write!(shown, ".table of {} cases", targets.len()),
            _ => formatter.format(&item.decoded, &mut shown),
        }
        if let Kind::Relative { target: Target::Symbol(symbol, _), .. } = item.kind {
            crate::listing::name_operand(&mut shown, &symbol.name(program));
        }
        if let Some(value) = item.value {
            _ = write!(text, "@{:04x} ", value.index());
        }
        _ = match changes.get(&item.decoded.ip()) {
            Some(change) => {
                writeln!(text, "{:04x}  {shown:32}  ; {}", item.decoded.ip(), change.words())
            }
            None => writeln!(text, "{:04x}  {shown}", item.decoded.ip()),
        };
    }
    text
}
