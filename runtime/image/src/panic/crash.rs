//! The last words of a program: unrecovered panics and fatal errors. Both exit with status 2.

use alloc::string::String;
use alloc::vec::Vec;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};

use abi::{Any, Kind, Str};

use super::{Panic, catch, in_progress};
use crate::call::{self, frame_pointer};
use crate::memory::load;
use crate::os::clock::SECOND;
use crate::os::signal::{self, SIGABRT};
use crate::os::start::environment_variable;
use crate::scheduler::local::{GOROUTINE, THREAD};
use crate::scheduler::thread::{self, current_thread};
use crate::scheduler::{self, world};
use crate::traceback::{self, Frames};
use crate::types::{self, text};
use crate::{print, report, sys};

/// The address and the instruction of the last nil dereference.
static NIL_FAULT: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; _];

// How much a crash shows, as `GOTRACEBACK` says.
const NO_STACK: u8 = 0;
const OWN_STACK: u8 = 1;
const ALL_STACKS: u8 = 2;
const CORE_DUMP: u8 = 3;
/// What `debug.SetTraceback` has asked for. It cannot ask for less than the variable does.
static REQUESTED_DETAIL: AtomicU8 = AtomicU8::new(NO_STACK);

fn parse_detail(setting: &str) -> u8 {
    match setting {
        "none" | "0" => NO_STACK,
        "single" | "" => OWN_STACK,
        "crash" | "wer" => CORE_DUMP,
        _ => ALL_STACKS,
    }
}

fn detail() -> u8 {
    parse_detail(environment_variable("GOTRACEBACK").unwrap_or(""))
        .max(REQUESTED_DETAIL.load(Relaxed))
}

pub extern "C" fn set_detail(setting: Str) {
    REQUESTED_DETAIL.store(parse_detail(text(setting)), Relaxed);
}

pub fn note_nil_fault(address: usize, pc: usize) {
    NIL_FAULT[0].store(address, Relaxed);
    NIL_FAULT[1].store(pc, Relaxed);
}

/// Only the first thread to fail goes on to report it. The others must not cut that short.
fn begin_dying() {
    static DYING: AtomicBool = AtomicBool::new(false);
    if current_thread().is_dying.replace(true) {
        sys::exit(2);
    }
    if DYING.swap(true, SeqCst) {
        (0..5).for_each(|_| sys::sleep(SECOND));
        sys::exit(2);
    }
    print::copy_to_crash_output();
}

/// Shows the current goroutine's `frames`, and perhaps the others' stacks.
fn finish(frames: Option<Frames>, least_detail: u8) -> ! {
    let own = GOROUTINE.get();
    let detail = if detail() == NO_STACK { NO_STACK } else { detail().max(least_detail) };
    let show = |describe: &mut dyn FnMut(&mut String)| {
        let mut stack = String::from(
            "
",
        );
        describe(&mut stack);
        print::bytes(stack.as_bytes());
    };
    if let (Some(own), Some(frames), OWN_STACK..) = (own, frames, detail) {
        let mut frames = Some(frames);
        show(&mut |out| traceback::describe(out, own, frames.take()));
    }
    if detail >= ALL_STACKS {
        let all_stopped = world::freeze();
        for other in scheduler::live()
            .into_iter()
            .filter(|&it| !own.is_some_and(|own| core::ptr::eq(it, own)))
        {
            let frames =
                || (all_stopped || other.status().0 != "running").then(|| Frames::of(other));
            show(&mut |out| traceback::describe(out, other, frames()));
        }
    }
    if detail == CORE_DUMP { signal::die_of(SIGABRT) } else { sys::exit(2) }
}

#[cold]
#[inline(never)]
pub fn fatal(message: &str) -> ! {
    fatal_at(message, 0, frame_pointer())
}

pub extern "C" fn rt_fatal(message: Str) -> ! {
    fatal(text(message))
}

/// `pc` is a return address in the function whose frame is `frame`.
pub fn fatal_at(message: &str, pc: usize, frame: usize) -> ! {
    begin_dying();
    report!(
        "fatal error: {message}
"
    );
    // SAFETY: callers pass a frame of the current stack.
    finish(Some(unsafe { Frames::new(pc, frame) }), OWN_STACK)
}

pub fn deadlock() -> ! {
    begin_dying();
    let message = match scheduler::goroutine::count() {
        0 => "no goroutines (main called runtime.Goexit)",
        _ => "all goroutines are asleep",
    };
    report!(
        "fatal error: {message} - deadlock!
"
    );
    finish(None, ALL_STACKS)
}

/// For a handler of a deadly signal that has interrupted C. The thread holds no lock of ours, and C's
/// frames cannot be walked, so the traceback starts at the call from Go.
pub fn die_in_c(signal: usize, pc: usize, address: Option<usize>) -> ! {
    THREAD.get().inspect(|_| begin_dying());
    report!("{}\nPC={pc:#x}", signal::describe(signal));
    address.inspect(|address| report!(" addr={address:#x}"));
    let Some(goroutine) = GOROUTINE.get() else {
        report!("\nsignal arrived on a thread of C's own\n");
        signal::die_of(signal)
    };
    report!("\nsignal arrived during cgo execution\n");
    finish(Some(Frames::of(goroutine)), OWN_STACK)
}

/// For a handler of `SIGQUIT` and its like. Another thread reports, since this one may hold a lock.
pub fn dump_and_exit(signal: usize, pc: usize) {
    static CAUSE: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; _];
    CAUSE[0].store(signal, SeqCst);
    CAUSE[1].store(pc, SeqCst);
    thread::start(|| {
        begin_dying();
        report!(
            "{}
PC={:#x}
",
            signal::describe(CAUSE[0].load(SeqCst)),
            CAUSE[1].load(SeqCst)
        );
        finish(None, ALL_STACKS)
    });
    // A program that has sent itself the signal must not run on to its end first.
    sys::sleep(SECOND / 50);
}

pub unsafe fn unrecovered_panic() -> ! {
    let mut panics: Vec<&Panic> = in_progress().filter(|panic| !panic.is_exit()).collect();
    panics.reverse();
    let same = |a: &&Panic, b: &&Panic| a.value.ty == b.value.ty && a.value.data == b.value.data;
    // The methods are the program's own, and may wait for other goroutines.
    let runs: Vec<_> = panics.chunk_by(same).map(|run| (run, message_of(run[0].value))).collect();
    scheduler::processor::pin();
    begin_dying();
    for (index, (run, message)) in runs.into_iter().enumerate() {
        report!("{}panic: ", if index == 0 { "" } else { "\t" });
        match message {
            Some(message) => print_indented(Str::new(&message)),
            None => print_value(run[0].value),
        }
        report!(
            "{}\n",
            match (run[0].recovered.get(), run.len()) {
                (false, _) => "",
                (true, 1) => " [recovered]",
                (true, _) => " [recovered, repanicked]",
            }
        );
    }
    let frames = || Frames::from_frame(frame_pointer());
    let [address, pc] = NIL_FAULT.each_ref().map(|word| word.load(Relaxed));
    if pc != 0 && frames().any(|frame| frame.pc == pc + 1) {
        report!("[signal SIGSEGV: segmentation violation code=0x1 addr={address:#x} pc={pc:#x}]\n");
    }
    finish(Some(frames().without_leading_panic()), OWN_STACK)
}

/// Calls the value's `Error` or `String` method.
unsafe fn message_of(value: Any) -> Option<Vec<u8>> {
    let method = [&b"Error"[..], b"String"].into_iter().find_map(|name| {
        let method = types::find_method(&*value.ty, name)?;
        (method.code != 0 && text((*method.ty).string) == "func() string").then_some(method)
    })?;
    match catch(|| call::go(method.code, [value.data as usize])) {
        Ok([data, len, ..]) => Some(Str { data: data as *const u8, len }.as_slice().into()),
        Err(_) => fatal("panic while printing panic value"),
    }
}

unsafe fn print_indented(message: Str) {
    for line in message.as_slice().split_inclusive(|&byte| byte == b'\n') {
        print::bytes(line);
        if line.ends_with(b"\n") {
            print::bytes(b"\t");
        }
    }
}

/// A basic value shows as itself, inside a conversion if its type is not predeclared.
unsafe fn print_value(value: Any) {
    let (ty, data) = (&*value.ty, value.data);
    let name = text(ty.string);
    let (open, close) = match ty.kind {
        Kind::String => ("(\"", "\")"),
        Kind::Complex64 | Kind::Complex128 => ("", ""),
        kind if kind as u8 <= Kind::Float64 as u8 => ("(", ")"),
        _ => return report!("({name}) {:#x}", data as usize),
    };
    let is_declared = name.contains('.');
    if is_declared {
        report!("{name}{open}");
    }
    match ty.kind {
        Kind::Bool => print::boolean(*data),
        Kind::Int8 => print::int(load::<i8>(data, 0).into()),
        Kind::Int16 => print::int(load::<i16>(data, 0).into()),
        Kind::Int32 => print::int(load::<i32>(data, 0).into()),
        Kind::Int | Kind::Int64 => print::int(load(data, 0)),
        Kind::Uint8 => print::uint((*data).into()),
        Kind::Uint16 => print::uint(load::<u16>(data, 0).into()),
        Kind::Uint32 => print::uint(load::<u32>(data, 0).into()),
        Kind::Float32 => print::float32(load(data, 0)),
        Kind::Float64 => print::float64(load(data, 0)),
        Kind::Complex64 => print::complex64(load(data, 0), load(data, 4)),
        Kind::Complex128 => print::complex128(load(data, 0), load(data, 8)),
        Kind::String => print_indented(load(data, 0)),
        _ => print::uint(load(data, 0)),
    }
    if is_declared {
        report!("{close}");
    }
}
