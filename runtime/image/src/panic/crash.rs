//! The last words of a program: unrecovered panics and fatal errors. Both exit with status 2.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;

use abi::{Any, Kind, Str};

use super::{Panic, catch, in_progress};
use crate::call::{self, frame_pointer};
use crate::global::Global;
use crate::memory::load;
use crate::traceback::{self, Frames};
use crate::types::{self, text};
use crate::{print, report, scheduler, sys};

/// The address and the instruction of the last nil dereference.
static NIL_FAULT: Global<Cell<[usize; 2]>> = Global(Cell::new([0; 2]));

pub fn note_nil_fault(address: usize, pc: usize) {
    NIL_FAULT.set([address, pc]);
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
    static DYING: Global<Cell<bool>> = Global(Cell::new(false));
    if !DYING.replace(true) {
        report!("fatal error: {message}\n");
        // SAFETY: callers pass a frame of the current stack.
        print_stack(unsafe { Frames::new(pc, frame) });
    }
    sys::exit(2)
}

pub fn deadlock(message: &str) -> ! {
    const SHOWN: usize = 100;
    report!("fatal error: {message}\n");
    let mut stacks = String::new();
    for goroutine in scheduler::live().take(SHOWN) {
        stacks.push('\n');
        traceback::describe_goroutine(&mut stacks, goroutine, frame_pointer());
    }
    print::bytes(stacks.as_bytes());
    if let hidden @ 1.. = scheduler::live().count().saturating_sub(SHOWN) {
        report!("\n...{hidden} more goroutines...\n");
    }
    sys::exit(2)
}

fn print_stack(frames: Frames) {
    let mut stack = String::from("\n");
    traceback::describe(&mut stack, scheduler::current(), frames);
    print::bytes(stack.as_bytes());
}

pub unsafe fn unrecovered_panic() -> ! {
    let mut panics: Vec<&Panic> = in_progress().filter(|panic| !panic.is_exit()).collect();
    panics.reverse();
    let same = |a: &&Panic, b: &&Panic| a.value.ty == b.value.ty && a.value.data == b.value.data;
    for (index, run) in panics.chunk_by(same).enumerate() {
        let message = call_message_method(run[0].value);
        report!("{}panic: ", if index == 0 { "" } else { "\t" });
        match message {
            Some(message) => print_indented(message),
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
    let [address, pc] = NIL_FAULT.get();
    if pc != 0 && frames().any(|frame| frame.pc == pc + 1) {
        report!("[signal SIGSEGV: segmentation violation code=0x1 addr={address:#x} pc={pc:#x}]\n");
    }
    print_stack(frames().without_leading_panic());
    sys::exit(2)
}

/// Calls the value's `Error` or `String` method.
unsafe fn call_message_method(value: Any) -> Option<Str> {
    let method = [&b"Error"[..], b"String"].into_iter().find_map(|name| {
        let method = types::find_method(&*value.ty, name)?;
        (method.code != 0 && text((*method.ty).string) == "func() string").then_some(method)
    })?;
    match catch(|| call::go(method.code, [value.data as usize])) {
        Ok([data, len, ..]) => Some(Str { data: data as *const u8, len }),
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
