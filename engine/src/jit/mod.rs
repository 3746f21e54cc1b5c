//! The JIT: decides what to compile, takes it through the ordinary passes and backend, and offers
//! the code to the running program.
//!
//! It never goes back and forth for ever. A bet that was lost is not made again, and what has been
//! discarded [`MOST_DISCARDS`] times is compiled with no bets at all.

mod exits;
mod feedback;
mod install;
mod report;
mod speculate;

use ir::clock::Instant;
use ir::{Block, Cfg, Dominators, FuncId, FunctionTrace, Loops, PassRole, Value};
use passes::{Pipeline, Session};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bytecode::{Cache, Point};
use crate::host::Host;
use crate::image::memory::at;
use crate::layout::Tier;

const MOST_DISCARDS: u32 = 3;
/// Compiling a function of more values than this would hold up all the others.
const LARGEST: usize = 30_000;
/// How many values of its callees one compilation may take through the early passes.
const CALLEE_FUEL: usize = 5000;

/// A function or a loop, to be compiled.
#[derive(Clone, Copy)]
pub struct Unit {
    pub func: FuncId,
    pub header: Option<Block>,
    /// The address of its `Tier`.
    pub tier: u32,
    pub serial: u32,
    pub bets: bool,
    pub inlines: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Bet {
    /// A dynamic call has one of these keys.
    Targets(Vec<u32>),
    NeverRuns,
    /// No bet: compiled code ends with its loop.
    LoopEnd,
}

pub struct Guard {
    pub func: FuncId,
    pub point: Point,
    pub source_point: u32,
    pub bet: Bet,
    /// What its function was copied into, innermost first.
    pub callers: Vec<FuncId>,
    pub unit: Unit,
    /// In the function that was compiled: its tests, and the call that rebuilds each frame.
    pub tests: Vec<Value>,
    pub exits: Vec<Value>,
}

/// One of a watched function. The function that was compiled has an id of its own in the program.
pub struct Compilation {
    pub number: u32,
    pub trace: FunctionTrace,
    pub marks: Vec<Mark>,
}

/// An instruction that belongs to a guard.
pub struct Mark {
    pub value: Value,
    pub label: &'static str,
    pub text: String,
}

#[derive(Default)]
pub struct Jit {
    session: Option<Session>,
    /// What waits to be compiled, each with its heat when last looked at.
    queue: Vec<(Unit, u32)>,
    serial: u32,
    /// A guard's number is its index plus one.
    pub guards: Vec<Guard>,
    pub lost: FxHashSet<(FuncId, Point)>,
    discards: FxHashMap<u32, u32>,
    /// The loops that have been told once to wait for something around them.
    deferred: FxHashSet<u32>,
    space: install::Space,
    pub version: u64,
    pub watched: Vec<FuncId>,
    pub compilations: Vec<Compilation>,
}

impl Host {
    fn unit_at(&self, code: u64, tier: u32) -> Option<Unit> {
        let loaded = self.image.loaded_at(code)?;
        let header = loaded.code.caches.iter().find_map(|(offset, cache)| match cache {
            Cache::Loop(header) if loaded.cache(*offset) == tier => Some(*header),
            _ => None,
        });
        Some(Unit { func: loaded.code.func, header, tier, serial: 0, bets: false, inlines: false })
    }

    pub(crate) fn grew_hot(&mut self, code: u64, tier: u32) {
        if let Some(unit) = self.unit_at(code, tier) {
            self.report_hot(unit);
            self.jit.queue.push((unit, 0));
        }
    }

    fn set_state(&self, tier: u32, state: u32) {
        self.write(at!(tier, Tier, state), &[state as u8]);
    }

    /// The state of a tier, and about how often it has run, up to the threshold.
    fn look_at(&self, tier: u32) -> (u32, i64) {
        let (now, threshold) =
            (self.read(tier, size_of::<Tier>()), i64::from(self.image.settings.threshold()));
        let (state, countdown) =
            (now.get_32(at!(tier, Tier, state)), now.get_32(at!(tier, Tier, countdown)) as i32);
        (state, if state == Tier::COLD { threshold - 1 - i64::from(countdown) } else { threshold })
    }

    /// Works out what every compilation needs. It takes a while, so do it while nothing waits.
    pub fn prepare(&mut self) {
        let (image, settings) = (&self.image, &self.image.settings);
        if settings.compiles && self.jit.session.is_none() {
            let is_present = |id| image.loaded(id).is_some();
            self.jit.session = Some(Session::new(
                &image.program,
                is_present,
                &settings.passes,
                settings.backend.verify,
            ));
        }
    }

    /// Compiles whatever has been interpreted most since the last time. Returns whether anything
    /// was waiting. Then show what it added to the recording, and [`Host::offer`] the result.
    pub fn compile_next(&mut self) -> bool {
        let mut queue = std::mem::take(&mut self.jit.queue);
        let mut hottest = (0, 0);
        for (index, (unit, seen)) in queue.iter_mut().enumerate() {
            let field = at!(unit.tier, Tier, heat);
            let heat = self.read(field, 4).get_32(field);
            hottest = hottest.max((heat.wrapping_sub(std::mem::replace(seen, heat)), index));
        }
        let Some((asked, _)) = (!queue.is_empty()).then(|| queue.remove(hottest.1)) else {
            return false;
        };
        self.jit.queue = queue;
        if self.look_at(asked.tier).0 != Tier::WAITING {
            return true;
        }
        self.prepare();
        let unit = self.widen(asked);
        let start = Instant::now();
        match self.compile(unit) {
            Ok((unit, entry, bytes)) => {
                self.report_compiled(unit, bytes, start.elapsed());
                self.write(at!(unit.tier, Tier, offered), &entry.to_le_bytes());
                self.write(at!(unit.tier, Tier, serial), &unit.serial.to_le_bytes());
                self.jit.space.offers.push((unit.tier, Tier::OFFERED, 0));
            }
            Err(reason) => {
                self.report_refused(unit, reason);
                self.jit.space.offers.push((unit.tier, Tier::REFUSED, 0));
            }
        }
        if unit.tier != asked.tier {
            let patience = self.image.settings.threshold().saturating_mul(10).min(i32::MAX as u32);
            self.jit.space.offers.push((asked.tier, Tier::COLD, patience));
        }
        true
    }

    /// Lets the program have what was compiled last.
    pub fn offer(&mut self) {
        for (tier, state, countdown) in std::mem::take(&mut self.jit.space.offers) {
            self.set_state(tier, state);
            self.write(at!(tier, Tier, countdown), &countdown.to_le_bytes());
        }
    }

    /// What is around a loop and has started more than once will soon start again, and gives better
    /// code. If the loop asks a second time, that was wrong.
    fn widen(&mut self, asked: Unit) -> Unit {
        let (Some(header), true) = (asked.header, self.jit.deferred.insert(asked.tier)) else {
            return asked;
        };
        let (func, loaded) =
            (&self.program().funcs[asked.func], self.image.loaded(asked.func).expect("it has run"));
        let cfg = Cfg::new(func);
        let loops = Loops::new(&cfg, &Dominators::new(func, &cfg));
        let is_around =
            |outer: Block| loops.headed_by(outer).is_some_and(|it| loops.contains(it, header));
        let around = loaded.code.caches.iter().filter_map(|(offset, cache)| match *cache {
            Cache::Loop(outer) if is_around(outer) => Some((Some(outer), loaded.cache(*offset))),
            _ => None,
        });
        let is_busy =
            |&(_, tier): &(_, u32)| matches!(self.look_at(tier), (Tier::COLD | Tier::WAITING, 2..));
        let outermost = std::iter::once((None, loaded.tier())).chain(around).find(is_busy);
        outermost.map_or(asked, |(header, tier)| Unit { header, tier, ..asked })
    }

    /// Returns the unit as it was compiled, the address of its code, and its size.
    fn compile(&mut self, unit: Unit) -> Result<(Unit, u32, usize), &'static str> {
        let (original, settings) = (&self.program().funcs[unit.func], self.image.settings.clone());
        if original.value_ids() > LARGEST {
            return Err("it is too large");
        }
        if let Some(header) = unit.header {
            let cfg = Cfg::new(original);
            let loops = Loops::new(&cfg, &Dominators::new(original, &cfg));
            if !loops.is_reducible() || loops.headed_by(header).is_none() {
                return Err("`goto` makes a cycle here that is not a loop");
            }
        }
        self.jit.serial += 1;
        let bets = self.jit.discards.get(&unit.tier).is_none_or(|&count| count < MOST_DISCARDS);
        let unit = Unit {
            serial: self.jit.serial,
            bets,
            inlines: settings.passes.has_role(PassRole::Inlines),
            ..unit
        };
        let (func, guards, more_stack) = speculate::build(self, unit);
        let id = self.image.program.funcs.push(func);

        let mut session = self.jit.session.take().expect("it was prepared");
        let (program, mut fuel) = (self.program(), CALLEE_FUEL);
        // A large callee is not inlined, and one that has not run may never be called.
        let wanted = |callee: FuncId| {
            let (size, is_own) =
                (program.funcs[callee].value_ids(), program.funcs[callee].attributes.target);
            let has_run =
                || self.image.loaded(callee).is_some_and(|it| self.look_at(it.tier()).1 > 0);
            let is_wanted = size <= fuel && (size <= 40 || size <= 500 && (is_own || has_run()));
            fuel -= if is_wanted { size } else { 0 };
            is_wanted
        };
        let (optimized, mut trace) =
            session.optimize(program, id, wanted, self.jit.watched.contains(&unit.func));
        let needs = install::Needs {
            more_stack,
            is_final: guards.iter().all(|guard| guard.bet == Bet::LoopEnd),
            lends_variables: install::lends_variables(program, &optimized),
        };
        // A loop's entry has no values for what only dead code reads, so that must not be kept.
        let pipeline = if unit.header.is_some() { &Pipeline::default() } else { &settings.passes };
        let lowered = passes::lower_one(
            program,
            &optimized,
            trace.as_mut(),
            pipeline,
            settings.backend.verify,
        );
        self.jit.session = Some(session);
        self.image.program.funcs[id] = lowered;
        let code = backend::compile_one(self.program(), id, &settings.backend)
            .map_err(|_| "its frame is too large")?;
        let (entry, bytes) = self.install(unit, &code, needs)?;
        match trace {
            Some(trace) => {
                let marks = self.marks(&guards, trace.latest());
                self.jit.compilations.push(Compilation { number: unit.serial, trace, marks });
            }
            None => self.image.program.funcs[id] = ir::Function::default(),
        }
        self.jit.guards.extend(guards);
        Ok((unit, entry, bytes))
    }

    pub(crate) fn resumed(
        &mut self,
        number: usize,
        seen: u64,
        discards: bool,
        record: &crate::image::memory::Memory,
    ) {
        let Some(guard) = number.checked_sub(1).and_then(|index| self.jit.guards.get(index)) else {
            return;
        };
        if discards {
            self.jit.lost.insert((guard.func, guard.point));
            self.jit.deferred.remove(&guard.unit.tier);
            *self.jit.discards.entry(guard.unit.tier).or_default() += 1;
        }
        self.report_resumed(number - 1, seen, discards, record);
    }
}
