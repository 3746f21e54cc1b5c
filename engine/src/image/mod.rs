//! An executable that holds the runtime, the machine and a program's bytecode.
//!
//! The linker does its usual work on the data and the assembly, and takes each Go function to be
//! at its stub. So closures, itabs and `reflect` are as in a native build. The rest is added after.

mod conventions;
pub(crate) mod handlers;
pub(crate) mod memory;
mod objects;
pub(crate) mod tables;

use std::borrow::Cow;
use std::fmt;

use backend::{Addresses, Executable, Outside, Site, Symbol};
use ir::foreign::Inputs;
use ir::{FuncId, Function, Item, Linkage, Program, SecondaryMap, Ty, TypeId};
use rayon::prelude::*;
use runtime::abi::{Module, Region};
use rustc_hash::FxHashMap;

use crate::bytecode::{self, Cache, Constant};
use crate::layout::*;
use memory::{Memory, at};
pub(crate) use objects::Loaded;
use tables::{LISTS, Tables};

static MACHINE_CODE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/machine.bin"));

const LARGEST_FRAME: u64 = 1 << 30;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Whether hot code is compiled.
    pub compiles: bool,
    pub specializes: bool,
    pub fuses: bool,
    /// Calls or iterations before compiling. If it is given, the program waits for its code.
    pub threshold: Option<u32>,
    pub deopt_every: Option<u32>,
    /// What the host wants to hear of.
    pub reports_sites: bool,
    pub reports_tiers: bool,
    /// Whether the program waits until each event is dealt with, so that a trace keeps its place
    /// in the output.
    pub waits_for_host: bool,
    /// The functions whose calls are timed, in order.
    pub timed: Vec<FuncId>,
    /// A function, and how many steps to record from its first call.
    pub recorded: Option<(FuncId, u32)>,
    pub passes: passes::Pipeline,
    pub backend: backend::Options,
}

impl Settings {
    /// About a tenth of a millisecond of interpreting, where compiling takes one or more.
    pub const THRESHOLD: u32 = 2000;

    pub fn threshold(&self) -> u32 {
        self.threshold.unwrap_or(Settings::THRESHOLD)
    }

    pub fn bytecode(&self, id: FuncId) -> bytecode::Options {
        bytecode::Options {
            counts: self.compiles,
            fuses: self.fuses,
            is_recorded: self.recorded.is_some_and(|it| it.0 == id),
            is_timed: self.timed.binary_search(&id).is_ok(),
        }
    }
}

#[derive(Debug)]
pub enum Error {
    Backend(backend::Error),
    /// What does not fit.
    TooLarge(&'static str),
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Backend(error) => error.fmt(out),
            Error::TooLarge(what) => {
                write!(out, "{what} for the bytecode machine; use -engine=native")
            }
        }
    }
}

impl std::error::Error for Error {}

impl From<backend::Error> for Error {
    fn from(error: backend::Error) -> Error {
        Error::Backend(error)
    }
}

pub struct Image {
    pub(crate) program: Program,
    pub(crate) settings: Settings,
    executable: Executable,
    pub(crate) arena: Memory,
    /// In the order of their ids, and of their addresses.
    pub(crate) functions: Vec<Loaded>,
    pub(crate) addresses: Addresses,
    pub(crate) tables: Tables,
    /// What compiled code calls in the machine, declared as routines.
    pub(crate) resume: FuncId,
    pub(crate) tick: FuncId,
    /// And in the runtime.
    pub(crate) clear: FuncId,
}

fn declare(program: &mut Program, name: &str, params: &[Ty], results: &[Ty]) -> FuncId {
    let mut func = Function::new(
        name.into(),
        ir::Signature { params: params.into(), results: results.into() },
    );
    (func.linkage, func.attributes.wrapper) = (Linkage::Runtime(name.into()), true);
    program.funcs.push(func)
}

impl Image {
    pub fn new(
        mut program: Program,
        c: Option<&Inputs>,
        settings: Settings,
    ) -> Result<Image, Error> {
        let entry = program.entry.ok_or(backend::Error::NoEntry)?;
        let machine = Memory { base: MACHINE, bytes: MACHINE_CODE.to_vec() };
        if machine.bytes.is_empty() {
            return Err(backend::Error::NoRuntime.into());
        }
        let resume = declare(&mut program, "deoptimize", &[Ty::Ptr], &[]);
        let tick = declare(&mut program, "may_pass", &[], &[Ty::Bool]);
        let clear = declare(&mut program, ir::Routine::Memclr.name(), &[Ty::Ptr, Ty::INT], &[]);
        let mentions: Vec<Vec<Item>> =
            program.funcs.values().as_slice().par_iter().map(Function::mentions).collect();
        let mentions = |id: FuncId| &mentions[ir::EntityRef::index(id)][..];
        let reachable = program.reachable_through(&[entry], |id| Cow::from(mentions(id)));
        let (mut arena, mut functions) =
            (Memory::new(ARENA), load(&program, &reachable, &settings)?);
        arena.reserve(size_of::<Header>());
        let mut next_stub = STUBS;
        for loaded in &mut functions {
            let is_timed = settings.bytecode(loaded.code.func).is_timed;
            // A gate takes the room of a second stub.
            (loaded.stub, next_stub) = (next_stub, next_stub + (STUB_BYTES << u32::from(is_timed)));
            loaded.timer = is_timed.then(|| arena.reserve(size_of::<Timer>()));
            loaded.address = arena.reserve(size_of::<Code>() + 8 * loaded.code.constants.len());
            loaded.start = arena.reserve(loaded.code.bytes.len());
            arena.align(8);
            if next_stub > ARENA || arena.end() > ARENA + (TABLES - ARENA) / 2 {
                return Err(Error::TooLarge("the program is too large"));
            }
        }

        let entries =
            [(resume, at!(MACHINE, Entries, resume)), (tick, at!(MACHINE, Entries, tick))];
        let entries = entries.map(|(id, field)| (id, machine.get_32(field)));
        let stubs = functions.iter().map(|it| (it.code.func, it.stub));
        let placed =
            Vec::from_iter(stubs.chain(entries).map(|(id, address)| (id, u64::from(address))));
        let items = Vec::from_iter(reachable.iter().flat_map(|&id| mentions(id)).copied());
        let outside = Outside {
            functions: &placed,
            symbols: &symbols(&functions, &items),
            itabs: &itabs(&program, &items),
            c,
        };
        let assembled = Vec::from_iter(
            reachable.iter().copied().filter(|&id| program.funcs[id].assembled().is_some()),
        );
        let code = backend::compile(&program, &assembled, &settings.backend)?;
        let (mut executable, addresses) = backend::link_outside(&program, &code, &outside)?;
        if executable.segments.iter().any(|it| it.address + it.size > MACHINE.into()) {
            return Err(Error::TooLarge("package-level variables of over 1.4 GB are too large"));
        }

        let mut objects = SecondaryMap::new();
        functions.iter().for_each(|it| objects[it.code.func] = it.address);
        let mut writer = objects::Writer {
            program: &program,
            addresses: &addresses,
            objects,
            conventions: FxHashMap::default(),
            arena: &mut arena,
            stubs: Memory::new(STUBS),
            enter: machine.get_32(at!(MACHINE, Entries, enter)),
            threshold: settings.threshold(),
        };
        functions.iter().for_each(|loaded| writer.write(loaded));
        let stubs = writer.stubs;
        let base = Addresses::of_runtime("rt_module").expect("the runtime has it");
        let mut module = Memory {
            base: base as u32,
            bytes: executable.bytes_at(base, size_of::<Module>()).to_vec(),
        };
        let tables = Tables::read(&mut executable, &module);
        let mut image = Image {
            program,
            settings,
            executable,
            arena,
            functions,
            addresses,
            tables,
            resume,
            tick,
            clear,
        };
        image.write_tables(&mut module);
        image.write_header(&module, stubs.end());
        module.put_64(
            at!(module.base, Module, main),
            machine.get_32(at!(MACHINE, Entries, start)).into(),
        );
        image.executable.bytes_at(base, module.bytes.len()).copy_from_slice(&module.bytes);
        image.executable.add_segment(MACHINE.into(), &machine.bytes, true);
        image.executable.add_segment(STUBS.into(), &stubs.bytes, true);
        Ok(image)
    }

    /// The machine counts as a wrapper, so tracebacks show only the bytecode that it runs.
    fn write_tables(&mut self, module: &mut Memory) {
        let Image { program, arena, tables, functions, .. } = self;
        tables.add_function(program, self.resume, MACHINE, arena);
        let hidden = tables.add_site(program, Site::at(program, self.resume, 0), arena);
        tables.add_line(MACHINE, hidden);
        for loaded in functions.iter() {
            tables.add_function(program, loaded.code.func, loaded.stub, arena);
            let site = tables.add_site(program, loaded.lines[0].1, arena);
            tables.add_line(loaded.stub, site);
        }
        for (loaded, &(offset, site)) in
            functions.iter().flat_map(|it| it.lines.iter().map(move |line| (it, line)))
        {
            let site = tables.add_site(program, site, arena);
            tables.add_line(loaded.start + offset, site);
        }
        let regions = bytecode::region_depths().map(|depth| Region::new(depth as u32, 8));
        let first = tables.add_regions(regions);
        for (start, dead) in
            functions.iter().flat_map(|it| it.dead.iter().map(|dead| (it.start, dead)))
        {
            tables.add_call_site(start + dead.offset, first + dead.first_region, dead.bits);
        }
        let all = (0..TABLE_COUNT).map(|table| (&tables.lists[table], LISTS[table]));
        let functions = (at!(0, Module, functions), size_of::<runtime::abi::Function>());
        for (table, (list, size)) in all.chain([(&tables.functions, functions)]) {
            arena.align(8);
            module.put_list(module.base + list, arena.add(&table.bytes), table.bytes.len() / size);
        }
        // A signal may suspend the machine, and the JIT's code, as it does any compiled code.
        module.put_64(at!(module.base, Module, text.start), MACHINE.into());
        module.put_64(at!(module.base, Module, text.end), END.into());
        // The machine counts bits with `popcnt`.
        let level = if self.settings.compiles { self.settings.backend.cpu_level.max(2) } else { 2 };
        module.put_64(at!(module.base, Module, cpu_level), level.into());
    }

    fn write_header(&mut self, module: &Memory, stubs_end: u32) {
        let main =
            self.loaded(self.program.entry.expect("it was linked")).expect("it has code").stub;
        let Image { arena, settings, .. } = self;
        for (index, name) in (0..).zip(ROUTINES) {
            arena.put_64(
                at!(ARENA, Header, routines) + 8 * index,
                Addresses::of_runtime(name).expect("the runtime has it"),
            );
        }
        for (index, (list, _)) in (0..).zip(LISTS) {
            arena.put_32(at!(ARENA, Header, table_lists) + 8 * index, module.base + list);
        }
        for (field, value) in [
            (at!(ARENA, Header, main), main),
            (at!(ARENA, Header, stubs_end), stubs_end),
            (at!(ARENA, Header, specializes), settings.specializes.into()),
            (at!(ARENA, Header, threshold), settings.threshold()),
            (at!(ARENA, Header, deopt_every), settings.deopt_every.unwrap_or(0)),
            (at!(ARENA, Header, waits_for_code), settings.threshold.is_some().into()),
            (at!(ARENA, Header, reports_sites), settings.reports_sites.into()),
            (at!(ARENA, Header, reports_tiers), settings.reports_tiers.into()),
            (at!(ARENA, Header, shows_memory), settings.recorded.is_some().into()),
            (at!(ARENA, Header, waits_for_host), settings.waits_for_host.into()),
        ] {
            arena.put_32(field, value);
        }
    }

    /// The executable's bytes. If a host is to serve it, `paths` lead to their shared memory and to
    /// the pipe for its events.
    pub fn take_executable(&mut self, paths: Option<[&str; 2]>) -> Vec<u8> {
        let fields = [at!(ARENA, Header, memory_path), at!(ARENA, Header, pipe_path)];
        for (field, path) in fields.into_iter().zip(paths.into_iter().flatten()) {
            assert!(path.len() < 48, "a path under /proc is short");
            self.arena.put(field, path.as_bytes());
        }
        self.executable.add_segment(ARENA.into(), &self.arena.bytes, false);
        // The kernel starts C's heap after the last segment.
        self.executable.add_segment(END.into(), &[0], false);
        std::mem::take(&mut self.executable.bytes)
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Whether it has a function that the native linker would refuse, unless the passes drop it.
    pub fn lacks_code(&self) -> bool {
        self.functions.iter().any(|it| !self.program.funcs[it.code.func].has_body())
    }

    pub(crate) fn loaded(&self, id: FuncId) -> Option<&Loaded> {
        Some(&self.functions[self.functions.binary_search_by_key(&id, |it| it.code.func).ok()?])
    }

    /// The function whose code object or bytecode has this address.
    pub(crate) fn loaded_at(&self, address: u64) -> Option<&Loaded> {
        self.functions[..self.functions.partition_point(|it| u64::from(it.address) <= address)]
            .last()
    }
}

fn load(
    program: &Program,
    reachable: &[FuncId],
    settings: &Settings,
) -> Result<Vec<Loaded>, Error> {
    let is_interpreted =
        |&&id: &&FuncId| matches!(program.funcs[id].linkage, Linkage::Go | Linkage::Missing(_));
    let one = |&id: &FuncId| {
        let function = &program.funcs[id].name;
        let translate = || bytecode::translate(program, id, settings.bytecode(id));
        let loaded = Loaded::new(program, ir::blame("make bytecode", function, translate));
        if loaded.needed_bytes() > LARGEST_FRAME {
            return Err(backend::Error::FrameTooLarge {
                place: backend::place_of(program, id),
                function: function.clone(),
            }
            .into());
        }
        if settings.backend.verify
            && let Err(fault) = loaded.code.verify(program)
        {
            return Err(
                backend::Error::Internal(format!("the bytecode of {function}: {fault}")).into()
            );
        }
        Ok(loaded)
    };
    reachable.par_iter().filter(is_interpreted).map(one).collect()
}

/// What the bytecode refers to, and every variable that compiled code might.
fn symbols(functions: &[Loaded], items: &[Item]) -> Vec<Symbol> {
    let details =
        functions.iter().flat_map(|it| &it.code.caches).filter_map(|(_, cache)| match cache {
            Cache::Site(_, detail) => detail.as_ref(),
            Cache::Loop(_) | Cache::Path(_) => None,
        });
    let constants = functions.iter().flat_map(|it| &it.code.constants).chain(details);
    let named = constants.filter_map(|constant| match *constant {
        Constant::Address(symbol) | Constant::Routine(symbol, ..) | Constant::Native(symbol, _) => {
            Some(symbol)
        }
        Constant::Number(_) | Constant::Code(_) | Constant::Convention(_) => None,
    });
    let variables = items.iter().filter_map(|&item| {
        if let Item::Global(id) = item { Some(Symbol::Global(id)) } else { None }
    });
    named.chain(variables).collect()
}

/// Each interface that the code names, with each type that implements it.
fn itabs(program: &Program, items: &[Item]) -> Vec<(TypeId, TypeId)> {
    let types = &program.types;
    let named = items.iter().filter_map(|&item| {
        if let Item::Type(ty) = item { Some(types.underlying(ty)) } else { None }
    });
    let mut interfaces =
        Vec::from_iter(named.filter(|&ty| !types.interface_methods(ty).is_empty()));
    interfaces.sort_unstable();
    interfaces.dedup();
    let mut by_first_method = FxHashMap::<_, Vec<TypeId>>::default();
    for interface in interfaces {
        by_first_method
            .entry(&types.interface_methods(interface)[0].name)
            .or_default()
            .push(interface);
    }
    let mut pairs = Vec::new();
    for (concrete, method) in
        types.ids().flat_map(|ty| types.methods(ty).iter().map(move |method| (ty, method)))
    {
        let candidates = by_first_method.get(&method.name).into_iter().flatten();
        pairs.extend(
            candidates.filter(|&&it| types.implements(concrete, it)).map(|&it| (concrete, it)),
        );
    }
    pairs
}
