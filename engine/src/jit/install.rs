//! Writes compiled code into the running program, with its data, lines and traps.
//!
//! Code is never freed, since some goroutine may still be in it.

use backend::{Compiled, Site, Symbol};
use ir::{FuncId, Function, Op, Program};
use rustc_hash::FxHashMap;

use super::Unit;
use crate::host::Host;
use crate::image::memory::Memory;
use crate::layout::{END, JIT_CODE, JIT_DATA, TABLE_ROOM};

const NO_ROOM: &str = "there is no room for more code";

pub struct Space {
    code: u32,
    data: u32,
    /// The functions whose code made no bet, and so is never discarded. Calls go straight to it.
    finals: FxHashMap<FuncId, u64>,
    /// Tiers, each with its next state and count.
    pub offers: Vec<(u32, u32, u32)>,
}

impl Default for Space {
    fn default() -> Space {
        Space { code: JIT_CODE, data: JIT_DATA, finals: FxHashMap::default(), offers: Vec::new() }
    }
}

pub struct Needs {
    /// For the frames that its exits rebuild.
    pub more_stack: u64,
    pub is_final: bool,
    pub lends_variables: bool,
}

/// Whether its frame has a variable that holds pointers. Compiled ahead, no heap object points to
/// such a variable. But an interpreted callee has on the heap what it would have had on the stack,
/// so the collector must not take the variable for dead when no stack points to it.
pub fn lends_variables(program: &Program, func: &Function) -> bool {
    func.blocks().flat_map(|block| func.insts(block)).any(|inst| match func.op(inst) {
        Op::Slot { ty, .. } | Op::Closure { layout: ty, on_stack: true, .. } => {
            program.types.layout(ty).has_pointers
        }
        _ => false,
    })
}

impl Host {
    /// Returns where it is entered, and its size.
    pub(super) fn install(
        &mut self,
        unit: Unit,
        code: &Compiled,
        Needs { more_stack, is_final, lends_variables }: Needs,
    ) -> Result<(u32, usize), &'static str> {
        let (image, space) = (&mut self.image, &mut self.jit.space);
        let (program, tables) = (&image.program, &mut image.tables);
        // Half of each space is kept in hand, which is more than one function can take.
        let is_full = tables.lists.iter().any(|table| table.bytes.len() > TABLE_ROOM as usize / 2);
        let room = ((JIT_CODE - JIT_DATA) / 2)
            .checked_sub(space.data - JIT_DATA)
            .filter(|_| !is_full)
            .ok_or(NO_ROOM)?;
        let bytes = image.addresses.add_data(program, code, space.data.into(), room.into());
        let mut data = Memory {
            base: space.data,
            bytes: bytes.ok_or("it needs data that the program was not linked with")?,
        };
        let is_final = is_final && unit.header.is_none();
        let is_timed = image.settings.bytecode(unit.func).is_timed;
        let mut placed =
            code.place(space.code.into(), more_stack, |symbol, is_call, own_entry| match symbol {
                Symbol::Func(callee) if is_call && is_final && callee == unit.func => own_entry,
                Symbol::Func(callee) if is_call && space.finals.contains_key(&callee) => {
                    space.finals[&callee]
                }
                _ => image.addresses.get(program, symbol).expect("it has all its data"),
            });
        if lends_variables {
            (placed.call_sites, placed.regions) = (&[], &[]);
        }
        let fits = placed.bytes.len() < (END - space.code) as usize;
        if fits {
            let mut numbers: Vec<u32> = Vec::new();
            for site in &code.sites.sites {
                // An exit's call stands in for the frame that it rebuilds, and is hidden itself.
                let skipped = site.caller.filter(|_| site.function == image.resume);
                let caller = skipped.map_or(site.caller, |it| code.sites.sites[it as usize].caller);
                let function = if site.function == code.id { unit.func } else { site.function };
                let site =
                    Site { function, caller: caller.map(|it| numbers[it as usize]), ..*site };
                numbers.push(tables.add_site(program, site, &mut data));
            }
            for (index, &(offset, site)) in code.sites.lines.iter().enumerate() {
                tables.add_line(
                    if index == 0 { space.code } else { placed.body as u32 + offset },
                    numbers[site as usize],
                );
            }
            tables.add_code(&placed);
            // The calls of a timed function must pass its gate.
            space.finals.extend((is_final && !is_timed).then_some((unit.func, placed.entry)));
        }
        let start = space.code;
        space.data = data.end();
        self.write(data.base, &data.bytes);
        fits.then_some(()).ok_or(NO_ROOM)?;
        self.jit.space.code += placed.bytes.len() as u32;
        self.write(start, &placed.bytes);
        self.publish_tables();
        Ok((placed.entry as u32, placed.bytes.len()))
    }
}
