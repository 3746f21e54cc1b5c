//! Walks a stack, by frame pointers and the module's tables, as the source would have it: inlined
//! calls appear, and wrappers and the runtime's own frames do not.

use alloc::string::String;
use core::fmt::Write;

use abi::{Function, List, Site, Str};

use crate::call::frame_pointer;
use crate::os::start::module;
use crate::panic::errors::ErrorType;
use crate::panic::{self, Panic};
use crate::scheduler::{self, Goroutine};
use crate::types::text;

/// One call in the source.
#[derive(Clone, Copy)]
pub struct Frame {
    /// The return address. Calls that were inlined share their caller's.
    pub pc: usize,
    /// An index into the module's sites, or `STAND_IN` plus an index into `STAND_INS`.
    site: u32,
}

/// Go's frames that programs count on when they skip callers.
const STAND_INS: [&str; 10] = [
    "runtime.gopanic",
    "runtime.Goexit",
    "runtime.main",
    "runtime.goexit",
    // Those that raise run-time errors: see `raisers`.
    "runtime.panicmem",
    "runtime.sigpanic",
    "runtime.panicBounds64",
    "runtime.panicBounds",
    "runtime.panicdivide",
    "runtime.panicerror",
];
const STAND_IN: u32 = 0x7fff_0000;
const PANIC: Frame = Frame { pc: 1, site: STAND_IN };
const GOEXIT: Frame = Frame { pc: 1, site: STAND_IN + 1 };
const MAIN: Frame = Frame { pc: 1, site: STAND_IN + 2 };
const STACK_BOTTOM: Frame = Frame { pc: 1, site: STAND_IN + 3 };

/// The stand-ins between `runtime.gopanic` and the function in which a run-time error happened.
fn raisers(panic: &Panic) -> core::ops::Range<u32> {
    let (first, count) = match panic.run_time_error() {
        None => (0, 0),
        Some((ErrorType::Bounds, _)) => (6, 2),
        Some((_, message)) if message.ends_with("nil pointer dereference") => (4, 2),
        Some((_, message)) if message.ends_with("divide by zero") => (8, 1),
        Some(_) => (9, 1),
    };
    STAND_IN + first..STAND_IN + first + count
}

fn table<T>(list: List<T>) -> &'static [T] {
    // SAFETY: used only for the module's lists, which the linker wrote.
    unsafe { list.as_slice() }
}

impl Frame {
    /// The innermost call at the instruction that holds `pc - 1`.
    fn at(pc: usize) -> Option<Self> {
        let (lines, code) = (table(module().lines), module().text);
        let after = lines.partition_point(|line| (line.pc as usize) < pc);
        (after > 0 && pc <= code.end).then(|| Self { pc, site: lines[after - 1].site })
    }

    fn site(self) -> Option<&'static Site> {
        table(module().sites).get(self.site as usize)
    }

    fn function(self) -> Option<&'static Function> {
        Some(&table(module().functions)[self.site()?.function as usize])
    }

    fn inlined_into(self) -> Option<Self> {
        let site = self.site()?.caller;
        (site != Site::NO_CALLER).then_some(Self { site, ..self })
    }

    fn is_wrapper(self) -> bool {
        self.function().is_some_and(|function| function.flags & Function::WRAPPER != 0)
    }

    /// Whether `recover` looks through this frame, as through those that `reflect` calls with.
    pub fn is_bridge(self) -> bool {
        self.name().starts_with("reflect.")
    }

    fn name(self) -> &'static str {
        let stand_in = || STAND_INS.get(self.site.wrapping_sub(STAND_IN) as usize).unwrap_or(&"");
        self.function().map_or_else(|| *stand_in(), |function| text(function.name))
    }

    fn file_and_line(self) -> (&'static str, u32) {
        let place = |site: &Site| (text(table(module().files)[site.file as usize]), site.line);
        self.site().map_or(("runtime.go", 1), place)
    }

    /// What Go code sees as a program counter. Code lies below 4 GB, so the upper half is free to
    /// say which of several inlined calls is meant.
    fn token(self) -> usize {
        (self.site as usize + 1) << 32 | self.pc
    }

    fn from_token(token: usize) -> Option<Self> {
        match (token >> 32) as u32 {
            0 => core::iter::successors(Self::at(token + 1), |frame| frame.inlined_into()).last(),
            site => Some(Self { pc: token as u32 as usize, site: site - 1 }),
        }
    }
}

/// Assembly may have used the frame pointer for something else. If the return address `pc` is in
/// such code, this gives what the frame pointer would have been, going by the stack pointer there.
/// Only a wrapper has really saved its caller's, and only a wrapper is called from compiled code.
pub fn frame_in_assembly(pc: usize, stack: usize) -> Option<usize> {
    let (depths, code) = (table(module().depths), module().assembly);
    if pc <= code.start || pc > code.end {
        return None;
    }
    let before = depths.partition_point(|depth| (depth.pc as usize) < pc);
    match depths[..before].last()?.bytes {
        abi::Depth::FRAME_POINTER => None,
        abi::Depth::UNKNOWN => Some(0),
        bytes => Some(stack + bytes as usize - 8),
    }
}

/// The return address of a frame. Code that the linker did not place may call through a wrapper.
pub unsafe fn caller_of(frame: usize) -> usize {
    let pc = *(frame as *const usize).add(1);
    let unwrapped = (pc > module().assembly.end).then(|| Frames::from_frame(frame).next());
    unwrapped.flatten().map_or(pc, |caller| caller.pc)
}

/// The calls on a stack, innermost first.
pub struct Frames {
    pending: Option<Frame>,
    /// The address of a saved frame pointer, above which is a return address. Zero at the end.
    frame: usize,
    limit: usize,
    /// The next panic that the walk will pass.
    panic: Option<&'static Panic>,
}

impl Frames {
    /// Starts at `pc`, in the function of the current goroutine whose frame is `frame`.
    pub unsafe fn new(pc: usize, frame: usize) -> Self {
        let panic = panic::in_progress().next();
        Self { pending: Frame::at(pc), frame, limit: usize::MAX, panic }
    }

    /// Starts in the caller of the function whose frame is `frame`.
    pub unsafe fn from_frame(frame: usize) -> Self {
        Self::new(0, frame)
    }

    /// The calls of a suspended goroutine.
    pub fn of(goroutine: &Goroutine) -> Self {
        let pointer = goroutine.stack_pointer.get();
        let frame = if pointer == 0 { 0 } else { pointer + scheduler::switch::FRAME_OFFSET };
        // SAFETY: a goroutine that has yet to run has only its closure.
        let entry = unsafe { goroutine.entry.get().as_ref() };
        let pending = entry.and_then(|closure| Frame::at(closure.code + 1));
        Self { pending, frame, limit: usize::MAX, panic: None }
    }

    /// Stops at the function whose frame holds `address`.
    pub fn below(self, address: usize) -> Self {
        Self { limit: address, panic: None, ..self }
    }

    pub fn without_leading_panic(self) -> Self {
        Self { panic: panic::in_progress().nth(1), ..self }
    }
}

impl Iterator for Frames {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        loop {
            if let Some(frame) = self.pending {
                self.pending = frame.inlined_into();
                if !frame.is_wrapper() {
                    return Some(frame);
                }
            } else if self.frame == 0 || self.frame >= self.limit {
                return None;
            } else if let Some(passed) = self.panic.filter(|panic| panic.address() < self.frame) {
                self.panic = panic::in_progress().find(|panic| panic.address() > passed.address());
                return Some(if passed.is_exit() { GOEXIT } else { PANIC });
            } else {
                let record = self.frame as *const [usize; 2];
                // SAFETY: every function keeps a frame pointer, and the first one saves zero.
                let [frame, pc] = unsafe { *record };
                self.frame = frame_in_assembly(pc, self.frame + 16).unwrap_or(frame);
                self.pending = Frame::at(pc);
            }
        }
    }
}

/// Writes a stack in Go's format, leaving out the middle of a deep one.
pub fn describe(out: &mut String, goroutine: &Goroutine, frames: Option<Frames>) {
    const EACH_END: usize = 50;
    let mut last = [PANIC; EACH_END];
    let mut count = 0;
    let (status, is_durable) = goroutine.status();
    _ = write!(
        out,
        "goroutine {} [{status}{}",
        goroutine.id.get(),
        if is_durable { " (durable)" } else { "" }
    );
    if let Some(bubble) = goroutine.bubble.get() {
        _ = write!(out, ", synctest bubble {}", bubble.id);
    }
    let has_stack = frames.is_some();
    out.push_str(if has_stack {
        "]:\n"
    } else {
        "]:\n\tgoroutine running on other thread; stack unavailable\n"
    });
    for frame in frames.into_iter().flatten() {
        if count < EACH_END {
            describe_call(out, frame);
        }
        last[count % EACH_END] = frame;
        count += 1;
    }
    // Those who parse tracebacks expect a call, even of a goroutine that is still in its wrapper.
    if count == 0 && has_stack {
        describe_call(out, STACK_BOTTOM);
    }
    if count > 2 * EACH_END {
        _ = writeln!(out, "...{} frames elided...", count - 2 * EACH_END);
    }
    for index in count.saturating_sub(EACH_END).max(EACH_END)..count {
        describe_call(out, last[index % EACH_END]);
    }
    let (pc, parent) = goroutine.creator.get();
    if let Some(creator) = Frame::at(pc) {
        let (name, (file, line)) = (creator.name(), creator.file_and_line());
        _ = writeln!(out, "created by {name} in goroutine {parent}\n\t{file}:{line}");
    }
}

fn describe_call(out: &mut String, frame: Frame) {
    let name = if frame.site == PANIC.site { "panic" } else { frame.name() };
    let (file, line) = frame.file_and_line();
    let is_physical = frame.site().is_some_and(|site| site.caller == Site::NO_CALLER);
    _ = match frame.function().filter(|_| is_physical) {
        Some(function) => {
            let offset = frame.pc.wrapping_sub(function.entry as usize);
            writeln!(out, "{name}()\n\t{file}:{line} +{offset:#x}")
        }
        None => writeln!(out, "{name}(...)\n\t{file}:{line}"),
    };
}

/// Fills `tokens` with the caller and its callers, after skipping some. Returns how many.
pub unsafe extern "C" fn rt_callers(skip: isize, tokens: *mut usize, capacity: usize) -> usize {
    let main = Some(MAIN).filter(|_| scheduler::current().is_main());
    let mut panics = panic::in_progress().filter(|panic| !panic.is_exit());
    let with_raisers = |frame: Frame| {
        let passed = if frame.site == PANIC.site { panics.next() } else { None };
        let below = passed.map_or(0..0, raisers).map(|site| Frame { site, ..PANIC });
        core::iter::once(frame).chain(below)
    };
    let frames = Frames::from_frame(frame_pointer())
        .flat_map(with_raisers)
        .chain(main)
        .chain([STACK_BOTTOM]);
    let wanted = frames.skip(skip.max(0) as usize).take(capacity);
    wanted.enumerate().map(|(index, frame)| *tokens.add(index) = frame.token()).count()
}

/// Fills `stacks` with the tokens of each goroutine's innermost calls, and a zero after them.
/// Returns how many goroutines there are, and writes nothing if not all fit.
pub unsafe extern "C" fn all_callers(stacks: *mut usize, count: usize, depth: usize) -> usize {
    let mut found = 0;
    scheduler::world::stop(|| {
        let goroutines = scheduler::live();
        found = goroutines.len();
        for (index, goroutine) in goroutines.into_iter().enumerate().filter(|_| found <= count) {
            let tokens = Frames::of(goroutine).chain([STACK_BOTTOM]).map(Frame::token).chain([0]);
            tokens
                .take(depth)
                .enumerate()
                .for_each(|(at, token)| *stacks.add(index * depth + at) = token);
        }
    });
    found
}

/// Fills `tokens` with the calls that one return address stands for. Returns how many.
pub unsafe extern "C" fn calls_at(pc: usize, tokens: *mut usize, capacity: usize) -> usize {
    let frames = core::iter::successors(Frame::at(pc), |frame| frame.inlined_into());
    let wanted = frames.filter(|frame| !frame.is_wrapper()).take(capacity);
    wanted.enumerate().map(|(index, frame)| *tokens.add(index) = frame.token()).count()
}

/// Mirrored by `symbol` in package `runtime`.
#[repr(C)]
pub struct Symbol {
    name: Str,
    file: Str,
    line: usize,
    entry: usize,
    /// Unless the call was inlined, or only stands for one of Go's.
    function: Option<&'static Function>,
    inlined: bool,
}

/// Leaves `symbol` alone if `token` means nothing.
pub extern "C" fn rt_symbolize(token: usize, symbol: &mut Symbol) {
    let Some(frame) = Frame::from_token(token) else { return };
    let outermost = core::iter::successors(Some(frame), |frame| frame.inlined_into()).last();
    let (file, line) = frame.file_and_line();
    *symbol = Symbol {
        name: Str::new(frame.name().as_bytes()),
        file: Str::new(file.as_bytes()),
        line: line as usize,
        entry: outermost.and_then(Frame::function).map_or(0, |function| function.entry as usize),
        function: frame.function().filter(|_| frame.inlined_into().is_none()),
        inlined: frame.inlined_into().is_some(),
    };
}

/// The stack of the caller's caller, and perhaps those of all other goroutines.
pub unsafe extern "C" fn rt_stack(all: u8) -> Str {
    let (mut out, current) = (String::new(), scheduler::current());
    let mut frames = Frames::from_frame(frame_pointer());
    frames.next();
    describe(&mut out, current, Some(frames));
    if all != 0 {
        scheduler::world::stop(|| {
            for other in scheduler::live().into_iter().filter(|&it| !core::ptr::eq(it, current)) {
                out.push('\n');
                describe(&mut out, other, Some(Frames::of(other)));
            }
        });
    }
    crate::strings::from_bytes(out.as_bytes())
}
