//! Reading an adaptive instruction's cache, and putting it into words.

use backend::Symbol;

use super::Host;
use crate::bytecode::{Cache, Observed};
use crate::image::Loaded;
use crate::image::memory::{Memory, at};
use crate::layout::Site;
use crate::recording::{Detail, SiteState, Topic};
use crate::table::Opcode;

pub struct Seen {
    /// Each key, with its answer.
    pub entries: Vec<(u32, u32)>,
    pub misses: u32,
    pub backoffs: u32,
    pub countdown: i32,
}

impl Seen {
    pub fn read(memory: &Memory, site: u32) -> Seen {
        let entries = (0..4).map(|way| memory.get_64(at!(site, Site, entries) + 8 * way));
        Seen {
            entries: entries
                .filter(|&entry| entry != Site::EMPTY)
                .map(|entry| (entry as u32, (entry >> 32) as u32))
                .collect(),
            misses: memory.get_32(at!(site, Site, misses)),
            backoffs: u16::from_le_bytes(memory.get(at!(site, Site, backoffs))).into(),
            countdown: memory.get_32(at!(site, Site, countdown)) as i32,
        }
    }
}

impl Host {
    /// The type that a type word stands for, or the function at an address.
    pub(crate) fn name_of_key(&self, key: u64) -> String {
        match self.symbol_at(key) {
            Some(Symbol::Itab { concrete: ty, .. } | Symbol::Descriptor(ty)) => {
                self.program().types.display(ty)
            }
            Some(symbol) => symbol.name(self.program()).trim_end_matches("·f").into(),
            None if key == 0 => "nil".into(),
            None => "something that reflect made".into(),
        }
    }

    fn names(&self, seen: &Seen) -> Vec<String> {
        seen.entries.iter().map(|&(key, _)| self.name_of_key(key.into())).collect()
    }

    pub(super) fn observe(&self, loaded: &Loaded, now: &Memory, offset: u32) -> Option<Observed> {
        let opcode = *crate::fused::parts(now.get::<1>(loaded.start + offset)[0]).first()?;
        let seen = Seen::read(now, loaded.cache(offset));
        let (names, Seen { misses, backoffs, countdown, .. }) =
            (self.names(&seen).join(", "), &seen);
        let cache = match opcode as usize - opcode.family()? as usize {
            0 if *countdown == Site::WARM_UP => "never ran".into(),
            0 => "did not specialize".into(),
            3 => format!(
                "last saw {names} and more; misses {misses}, backoffs {backoffs}, {countdown} runs until it tries again"
            ),
            _ => format!("cache: {names}; misses {misses}, backoffs {backoffs}"),
        };
        Some(Observed { opcode, cache })
    }

    /// Every site of the watched functions, and those of others that have specialized.
    pub(super) fn sites(&self) -> Vec<SiteState> {
        let mut all = Vec::new();
        for loaded in &self.image.functions {
            let code = &loaded.code;
            let mut sites =
                code.caches.iter().filter(|it| matches!(it.1, Cache::Site(..))).peekable();
            let Some(now) = sites.peek().map(|_| self.read(loaded.start, code.bytes.len())) else {
                continue;
            };
            let is_watched = self.jit.watched.contains(&code.func);
            all.extend(sites.filter_map(|&(offset, _)| {
                let Observed { opcode, cache } = self.observe(loaded, &now, offset)?;
                (is_watched || opcode.family() != Some(opcode)).then(|| SiteState {
                    spot: self.spot(code.func, code.point(offset)),
                    offset,
                    opcode: opcode.row().name,
                    meaning: opcode.row().meaning,
                    cache,
                })
            }));
        }
        all
    }

    pub(super) fn specialized(&mut self, instruction: u64, opcode: u8, key: u64, site: &Memory) {
        let Some(loaded) = self.image.loaded_at(instruction) else { return };
        let (offset, opcode, seen) = (
            instruction as u32 - loaded.start,
            Opcode::ALL[usize::from(opcode)],
            Seen::read(site, 0),
        );
        let (func, point, cache) = (loaded.code.func, loaded.code.point(offset), self.names(&seen));
        let (name, came, function) =
            (opcode.row().name, self.name_of_key(key), &self.program().funcs[func].name);
        let expected = Vec::from_iter(cache.iter().filter(|&it| *it != came).cloned()).join(" or ");
        let text = match opcode.family().map_or(0, |family| opcode as usize - family as usize) {
            1 if seen.backoffs > 0 => format!("{function} tries again, with {name} for {came}"),
            1 => format!("{function} specializes to {name} for {came}"),
            2 => format!(
                "{function} expected {expected} and met {came}, so {name} caches {}",
                cache.len()
            ),
            _ if cache.len() < 4 => format!(
                "{function} met {came}, which no cache can hold, so {name} backs off for {} runs",
                seen.countdown
            ),
            _ => format!(
                "{function} expected {expected} and met {came}, so {name} backs off for {} runs",
                seen.countdown
            ),
        };
        let Seen { misses, backoffs, countdown, .. } = seen;
        self.note(
            Topic::Specialize,
            func,
            point,
            text,
            Detail::Site { offset, opcode: name, misses, backoffs, countdown, cache },
        );
    }
}
