//! phiscope's side of a running program: it hears the machine's events, and compiles what is hot.
//!
//! Nothing here waits, or knows of processes. The caller brings the events, and says when to work.

pub(crate) mod sites;
mod steps;
mod words;

use std::io::{self, Read};

use backend::Symbol;
use ir::FuncId;
use rustc_hash::FxHashMap;

use crate::bytecode::Listing;
use crate::image::memory::{Memory, at};
use crate::image::{Image, tables};
use crate::jit::{Compilation, Jit};
use crate::layout::{self, ARENA, END, Header, TABLE_COUNT, TABLE_ROOM, TABLES};
use crate::recording::{Detail, Happening, Recording, Topic};

/// A file that the program maps, from its arena on. Both calls take an offset in it.
pub trait SharedMemory: Send {
    fn read(&self, offset: u64, into: &mut [u8]);
    fn write(&self, offset: u64, bytes: &[u8]);
}

/// See `layout::Event`.
pub struct Event {
    kind: u64,
    nanoseconds: u64,
    operands: [u64; 3],
    words: Vec<u64>,
}

impl Event {
    pub fn read(pipe: &mut impl Read) -> io::Result<Event> {
        let mut word = || {
            let mut bytes = [0; 8];
            pipe.read_exact(&mut bytes).map(|()| u64::from_le_bytes(bytes))
        };
        let (kind, nanoseconds, operands) = (word()?, word()?, [word()?, word()?, word()?]);
        let count = word()?.min(layout::Event::MOST_WORDS as u64);
        Ok(Event {
            kind,
            nanoseconds,
            operands,
            words: (0..count).map(|_| word()).collect::<Result<_, _>>()?,
        })
    }

    /// Its words, to read a record from.
    fn record(&self) -> Memory {
        Memory { base: 0, bytes: self.words.iter().flat_map(|word| word.to_le_bytes()).collect() }
    }
}

pub struct Host {
    pub(crate) image: Image,
    shared: Box<dyn SharedMemory>,
    pub(crate) jit: Jit,
    /// What lies at each address, made when it is first needed.
    symbols: std::cell::OnceCell<FxHashMap<u64, Symbol>>,
    /// The bytes of each table that the shared memory has.
    published: [usize; TABLE_COUNT],
    handled: u32,
    /// The times of the first event and the latest.
    clock: Option<[u64; 2]>,
    steps: steps::Steps,
    /// The caller may take from it as it grows.
    pub recording: Recording,
}

impl Host {
    /// The size of the shared memory. Little of it is ever touched.
    pub const SHARED_BYTES: u64 = (END - ARENA) as u64;

    /// Call this after [`Image::take_executable`], and before the program starts.
    pub fn new(mut image: Image, shared: Box<dyn SharedMemory>) -> Host {
        shared.write(0, &std::mem::take(&mut image.arena.bytes));
        let (jit, symbols, published, steps, recording) = Default::default();
        let mut host = Host {
            image,
            shared,
            jit,
            symbols,
            published,
            handled: 0,
            clock: None,
            steps,
            recording,
        };
        host.publish_tables();
        host
    }

    pub fn program(&self) -> &ir::Program {
        &self.image.program
    }

    pub(crate) fn read(&self, base: u32, size: usize) -> Memory {
        let mut bytes = vec![0; size];
        self.shared.read((base - ARENA).into(), &mut bytes);
        Memory { base, bytes }
    }

    pub(crate) fn write(&self, address: u32, bytes: &[u8]) {
        self.shared.write((address - ARENA).into(), bytes);
    }

    pub(crate) fn publish_tables(&mut self) {
        let mut lengths = Vec::new();
        for (index, table) in self.image.tables.lists.iter().enumerate() {
            let done = std::mem::replace(&mut self.published[index], table.bytes.len());
            self.write(TABLES + index as u32 * TABLE_ROOM + done as u32, &table.bytes[done..]);
            lengths.extend(((table.bytes.len() / tables::LISTS[index].1) as u64).to_le_bytes());
        }
        // The machine could read a length half written, so it reads them under a count that is
        // odd while they change.
        self.jit.version += 1;
        self.write(at!(ARENA, Header, table_version), &[self.jit.version as u8]);
        self.write(at!(ARENA, Header, table_lengths), &lengths);
        self.jit.version += 1;
        self.write(at!(ARENA, Header, table_version), &[self.jit.version as u8]);
    }

    pub(crate) fn symbol_at(&self, address: u64) -> Option<Symbol> {
        let all = self
            .symbols
            .get_or_init(|| self.image.addresses.iter().map(|(symbol, at)| (at, symbol)).collect());
        all.get(&address).copied()
    }

    /// Deals with an event. Then show what it added to the recording, and [`Host::acknowledge`] it.
    pub fn hear(&mut self, event: &Event) {
        self.clock.get_or_insert([event.nanoseconds; 2])[1] = event.nanoseconds;
        let [first, second, third] = event.operands;
        match event.kind {
            layout::Event::HOT => self.grew_hot(first, second as u32),
            layout::Event::INSTALLED => self.installed(first, second as u32),
            layout::Event::SPECIALIZED => {
                self.specialized(first, second as u8, third, &event.record())
            }
            layout::Event::RESUMED => {
                self.resumed(first as usize, second, third != 0, &event.record())
            }
            layout::Event::STEP => self.stepped(first, second, &event.words),
            _ => {}
        }
    }

    /// Lets the program go on, if it waits for its last event.
    pub fn acknowledge(&mut self) {
        self.handled = self.handled.wrapping_add(1);
        if self.image.settings.reports_sites || self.image.settings.reports_tiers {
            self.write(at!(ARENA, Header, handled), &self.handled.to_le_bytes());
        }
    }

    pub(crate) fn note(
        &mut self,
        topic: Topic,
        func: FuncId,
        point: u32,
        text: String,
        detail: Detail,
    ) {
        let program = &self.image.program;
        let point = if point == 0 { program.funcs[func].span.lo } else { point };
        let place =
            program.sources.file(point).map(|file| (file.name.clone(), file.line_of(point)));
        let (file, line) = place.unwrap_or(("<autogenerated>".into(), 1));
        let microseconds =
            self.clock.map_or(0, |[first, latest]| latest.saturating_sub(first) / 1000);
        let function = program.funcs[func].name.clone();
        self.recording.happenings.push(Happening {
            topic,
            microseconds,
            function,
            file,
            line,
            text,
            detail,
        });
    }

    /// Has each compilation of these functions keep the trace of its passes.
    pub fn watch(&mut self, functions: Vec<FuncId>) {
        self.jit.watched = functions;
    }

    pub fn take_compilations(&mut self) -> Vec<Compilation> {
        std::mem::take(&mut self.jit.compilations)
    }

    /// A function's bytecode as it is now.
    pub fn listing(&self, id: FuncId) -> Option<Listing> {
        let loaded = self.image.loaded(id)?;
        let now = self.read(loaded.start, loaded.code.bytes.len());
        Some(loaded.code.listing(self.program(), |offset| self.observe(loaded, &now, offset)))
    }
}
