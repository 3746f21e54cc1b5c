//! phiscope's side of a running program: it hears the machine's events, and compiles what is hot.
//!
//! Nothing here waits, or knows of processes. The caller brings the events, and says when to work.

mod clock;
pub(crate) mod sites;
pub(crate) mod steps;
mod words;

use std::io::{self, Read};

use backend::Symbol;
use ir::FuncId;
use rustc_hash::FxHashMap;

use crate::bytecode::Listing;
use crate::image::memory::{Memory, at};
use crate::image::{Image, tables};
use crate::jit::{Compilation, Jit};
use crate::layout::{self, ARENA, END, Header, TABLE_COUNT, TABLE_ROOM, TABLES, Timing};
use crate::recording::{Call, Detail, Happening, Recording, Spot, Topic};

/// A file that the program maps, from its arena on. The first two calls take an offset in it.
pub trait SharedMemory: Send {
    fn read(&self, offset: u64, into: &mut [u8]);
    fn write(&self, offset: u64, bytes: &[u8]);
    /// Reads the program's private memory, if the system allows that.
    fn peek(&self, process: u64, address: u64, into: &mut [u8]) -> bool;
}

/// See `layout::Event`.
pub struct Event {
    kind: u64,
    nanoseconds: u64,
    ticks: u64,
    stalled: u64,
    operands: [u64; 3],
    words: Vec<u64>,
}

impl Event {
    pub fn read(pipe: &mut impl Read) -> io::Result<Event> {
        let mut word = || {
            let mut bytes = [0; 8];
            pipe.read_exact(&mut bytes).map(|()| u64::from_le_bytes(bytes))
        };
        let (kind, nanoseconds, ticks, stalled) = (word()?, word()?, word()?, word()?);
        let operands = [word()?, word()?, word()?];
        let count = word()?.min(layout::Event::MOST_WORDS as u64);
        Ok(Event {
            kind,
            nanoseconds,
            ticks,
            stalled,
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
    clock: clock::Clock,
    /// The program's, if it waits while its memory is read.
    process: Option<u64>,
    pub(crate) steps: steps::Steps,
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
            clock: clock::Clock::default(),
            process: None,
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

    fn peek(&self, address: u64, size: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; size as usize];
        self.shared.peek(self.process?, address, &mut bytes).then_some(bytes)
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
        self.clock.advance(event);
        let [first, second, third] = event.operands;
        match event.kind {
            layout::Event::HOT => self.grew_hot(first, second as u32),
            layout::Event::INSTALLED => self.installed(first, second as u32, third as u32),
            layout::Event::SPECIALIZED => {
                self.specialized(first, second as u8, third, &event.record())
            }
            layout::Event::RESUMED => {
                self.resumed(first as usize, second, third != 0, &event.record())
            }
            layout::Event::STEP => self.stepped(first, second, third as u8, &event.words),
            layout::Event::TIMED => self.timed(first, second, third),
            layout::Event::STARTED => self.process = self.image.settings.recorded.map(|_| first),
            _ => {}
        }
    }

    /// Lets the program go on, if it waits for its last event.
    pub fn acknowledge(&mut self) {
        self.handled = self.handled.wrapping_add(1);
        self.write(at!(ARENA, Header, handled), &self.handled.to_le_bytes());
    }

    fn timed(&mut self, code: u64, ticks: u64, how: u64) {
        let tier = match how {
            Timing::INTERPRETED => "interpreted",
            Timing::COMPILED => "compiled",
            Timing::BOTH => "both",
            _ => return,
        };
        let Some(loaded) = self.image.loaded_at(code) else { return };
        let name = self.image.program.funcs[loaded.code.func].name.clone();
        let (microseconds, nanoseconds) = (self.clock.microseconds, self.clock.nanoseconds(ticks));
        self.recording.calls.entry(name).or_default().push(Call {
            microseconds,
            nanoseconds,
            tier,
        });
    }

    fn spot(&self, func: FuncId, point: u32) -> Spot {
        const LONGEST_LINE: usize = 200;
        let (program, is_watched) = (self.program(), self.jit.watched.contains(&func));
        let point = if point == 0 { program.funcs[func].span.lo } else { point };
        let (file, line, source) =
            program.sources.file(point).map_or(("<autogenerated>", 1, ""), |it| {
                (&it.name, it.line_of(point), it.line_text(it.line_of(point)).trim())
            });
        let source = source[..source.floor_char_boundary(LONGEST_LINE)].into();
        Spot {
            function: program.funcs[func].name.clone(),
            is_watched,
            file: file.into(),
            line,
            source,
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
        let (spot, recording) = (self.spot(func, point), &mut self.recording);
        if recording.happenings.len() == Recording::MOST_HAPPENINGS {
            return recording.dropped += 1;
        }
        let step = recording.steps.len().checked_sub(1).filter(|_| recording.end.is_none());
        let microseconds = self.clock.microseconds;
        recording.happenings.push(Happening { topic, microseconds, step, spot, text, detail });
    }

    /// Has each compilation of these functions keep the trace of its passes.
    pub fn watch(&mut self, functions: Vec<FuncId>) {
        self.jit.watched = functions;
    }

    /// All that is known of a run that has ended.
    pub fn finish(mut self) -> (ir::Program, Recording, Vec<Compilation>) {
        (self.recording.sites, self.recording.microseconds) =
            (self.sites(), self.clock.microseconds);
        (self.image.program, self.recording, self.jit.compilations)
    }

    /// A function's bytecode as it is now.
    pub fn listing(&self, id: FuncId) -> Option<Listing> {
        let loaded = self.image.loaded(id)?;
        let now = self.read(loaded.start, loaded.code.bytes.len());
        Some(loaded.code.listing(self.program(), |offset| self.observe(loaded, &now, offset)))
    }
}
