//! The records that phiscope and the machine in the running program agree on.
//!
//! Everything has a fixed address below 2 GB, so an address takes four bytes.

/// The machine's own code. It starts with its [`Entries`].
pub const MACHINE: u32 = 0x6000_0000;
/// A piece of native code for each function, by which the runtime and compiled code call it.
pub const STUBS: u32 = 0x6004_0000;
pub const STUB_BYTES: u32 = 64;
/// Where a stub holds the address of its [`Code`].
pub const STUB_CODE_OFFSET: u32 = 7;
/// The [`Header`], and then the code objects. A host shares all from here to [`END`].
pub const ARENA: u32 = 0x6200_0000;
/// The runtime's tables, each with [`TABLE_ROOM`] bytes to grow in.
pub const TABLES: u32 = 0x7000_0000;
pub const TABLE_ROOM: u32 = 0x0160_0000;
/// Lines, sites, files, traps, critical spans, call sites and regions.
pub const TABLE_COUNT: usize = 7;
/// The data and the code that the JIT makes.
pub const JIT_DATA: u32 = TABLES + TABLE_COUNT as u32 * TABLE_ROOM;
pub const JIT_CODE: u32 = 0x7b00_0000;
pub const END: u32 = 0x7fff_0000;

/// After a frame's parameters: where to return, and the caller's frame, locals and code object.
pub const LINK_WORDS: u32 = 4;

#[repr(C)]
pub struct Entries {
    pub start: u32,
    pub enter: u32,
    pub resume: u32,
    pub tick: u32,
    /// The table of the code for each opcode.
    pub handlers: u32,
}

#[repr(C)]
pub struct Header {
    /// The code for each opcode.
    pub dispatch: [u64; 256],
    /// In the order of [`ROUTINES`].
    pub routines: [u64; ROUTINES.len()],
    /// The stub of the program's entry.
    pub main: u64,
    pub stubs_end: u64,
    pub specializes: u32,
    pub threshold: u32,
    pub deopt_every: u32,
    pub guards_passed: u32,
    /// Whether the program waits for each compilation.
    pub waits_for_code: u32,
    /// Whether it reports what happens to each site.
    pub reports_sites: u32,
    /// Whether it reports each change of tier.
    pub reports_tiers: u32,
    /// Whether it waits while the host reads what a frame points to.
    pub shows_memory: u32,
    /// Whether it waits until each event has been dealt with.
    pub waits_for_host: u32,
    /// Only the first process to start is served. Its children interpret on their own.
    pub is_claimed: u32,
    /// The descriptor to write events to, or zero if no host listens.
    pub pipe: u32,
    pub sent: u32,
    pub handled: u32,
    pub is_record_over: u32,
    /// The goroutine whose steps are recorded.
    pub recorded: u64,
    /// In the processor's ticks: how long it has waited for its memory to be read, and when the
    /// last step was, by the clock of stamps. See `timing.rs` in the machine.
    pub stalled: u64,
    pub last_step: u64,
    pub pauses: [u64; PAUSES],
    /// Odd while the lengths change.
    pub table_version: u64,
    /// The lengths of the tables, and the addresses of the lists that the runtime reads them by.
    pub table_lengths: [u64; TABLE_COUNT],
    pub table_lists: [u64; TABLE_COUNT],
    /// Paths that end in a zero byte. They are empty if there is no host.
    pub memory_path: [u8; 48],
    pub pipe_path: [u8; 48],
}

pub const PAUSES: usize = 256;

/// What the machine's own code calls of the runtime.
pub const ROUTINES: [&str; 7] = [
    "rt_panic_check",
    "rt_grow_slice",
    "rt_decode_rune",
    "rt_find_itab",
    "rt_any_equal",
    "rt_defer_enter",
    "rt_current",
];

/// A code object. Its constants follow, a word each, and then its bytecode.
#[repr(C)]
pub struct Code {
    /// Where its stub jumps: to `interpreter`, or to compiled code.
    pub native: u64,
    pub tier: Tier,
    /// The part of its stub that enters the interpreter.
    pub interpreter: u32,
    pub start: u32,
    pub parameter_bytes: u32,
    /// The locals and variables after the link.
    pub frame_bytes: u32,
    /// The most stack that one call takes.
    pub needed_bytes: u32,
    pub convention: u32,
    /// That of a compiled loop, which takes the address of the locals.
    pub loop_convention: u32,
    /// Its [`Timer`], or zero.
    pub timer: u32,
}

/// Chooses the calls of a function that are timed.
#[repr(C)]
pub struct Timer {
    /// Compiled callers go through the `gate`, which counts down. It jumps to the compiled code at
    /// `target`, or to the interpreter if this call is to be timed.
    pub target: u64,
    pub gate: u32,
    pub countdown: i32,
    /// The calls timed since the function's tier changed.
    pub count: u32,
}

/// How a timed call ran.
pub struct Timing;

impl Timing {
    pub const INTERPRETED: u64 = 0;
    pub const COMPILED: u64 = 1;
    pub const BOTH: u64 = 2;
    /// Steps were recorded meanwhile, so its time means nothing.
    pub const RECORDED: u64 = 3;
}

/// The arguments of `PROBE`.
pub struct Probe;

impl Probe {
    pub const RECORD: u64 = 0;
    pub const CALL: u64 = 1;
    pub const RETURN: u64 = 2;
}

/// How hot a function or a loop is, and its compiled code.
#[repr(C)]
pub struct Tier {
    pub countdown: i32,
    /// One of the constants below. The host writes one byte of it at a time.
    pub state: u32,
    /// The code to run, or zero.
    pub entry: u32,
    /// What the host has made, for the machine to install, and the number of that compilation.
    pub offered: u32,
    pub serial: u32,
    /// Rises for as long as it is interpreted while it waits, so that the hottest goes first.
    pub heat: u32,
}

impl Tier {
    pub const COLD: u32 = 0;
    pub const WAITING: u32 = 1;
    pub const OFFERED: u32 = 2;
    pub const COMPILED: u32 = 3;
    pub const REFUSED: u32 = 4;
}

/// The inline cache of an adaptive instruction.
#[repr(C)]
pub struct Site {
    /// Executions until a generic instruction tries to specialize.
    pub countdown: i32,
    /// The convention of a call, or the descriptor of an interface.
    pub detail: u32,
    pub misses: u32,
    /// How many times it has been megamorphic.
    pub backoffs: u16,
    pub is_locked: u16,
    /// A key in the low half, and its answer in the high. One store changes both.
    pub entries: [u64; 4],
}

impl Site {
    pub const EMPTY: u64 = u32::MAX as u64;
    /// It specializes when it runs the second time.
    pub const WARM_UP: i32 = 1;
}

/// The code units that a record takes in the stream, with the room to align it.
pub const fn cache_units<T>() -> u32 {
    size_of::<T>() as u32 / 2 + 3
}

/// Where the record is in the cache of the instruction at `instruction`.
pub const fn cache_of(instruction: u32) -> u32 {
    (instruction + 2).next_multiple_of(8)
}

/// How native code takes some arguments and gives some results. A [`Place`] for each follows.
#[repr(C)]
pub struct Convention {
    pub arguments: u32,
    pub results: u32,
    /// The stack that a call takes for its results, and for all.
    pub result_bytes: u32,
    pub all_bytes: u32,
    /// The place of the address of the result area.
    pub area: u32,
    pub popped_bytes: u32,
}

#[repr(C)]
pub struct Place {
    /// Eight integer registers, eight float registers, and then words in memory.
    pub index: u32,
    /// The bits of the word that are not part of the value.
    pub unused_bits: u16,
    pub is_signed: u16,
}

/// What a failed guard hands to the interpreter. Pairs of a slot's number and its value follow.
/// The results of the function come back in its first words.
#[repr(C)]
pub struct Resumption {
    pub code: u64,
    pub instruction: u64,
    pub stack_depth: u64,
    pub pairs: u64,
    /// The guard's number, or zero in the frames of the callers of its function.
    pub guard: u64,
    /// The word that it tested.
    pub seen: u64,
    /// The code to discard, if any, and the code object that it belongs to.
    pub tier: u64,
    pub serial: u64,
    pub owner: u64,
}

/// What the machine tells its host. So many `words` follow.
#[repr(C)]
pub struct Event {
    pub kind: u64,
    pub nanoseconds: u64,
    pub ticks: u64,
    /// As in the [`Header`].
    pub stalled: u64,
    pub operands: [u64; 3],
    pub words: u64,
}

impl Event {
    /// The code object and the tier.
    pub const HOT: u64 = 1;
    /// The same, and the number of the compilation.
    pub const INSTALLED: u64 = 2;
    /// The instruction, its new opcode and the key.
    pub const SPECIALIZED: u64 = 3;
    /// The guard and the word that it saw. The [`Resumption`] follows.
    pub const RESUMED: u64 = 4;
    /// The instruction, the address of its frame's locals, and its opcode. The frame's words follow.
    pub const STEP: u64 = 5;
    /// The code object, the ticks that a call took, and its [`Timing`].
    pub const TIMED: u64 = 6;
    /// The id of the process.
    pub const STARTED: u64 = 7;
    /// Longer ones could mix with those of other threads.
    pub const MOST_WORDS: usize = 500;
}
