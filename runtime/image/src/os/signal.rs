//! Signal handlers, and what package `os/signal` builds on.
//!
//! A handler runs on a stack of its own, and may have interrupted the holder of any lock.

use core::arch::naked_asm;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};

use super::context::{Context, SignalInfo};
use super::start::module;
use super::{fault, libc, process};
use crate::panic::crash;
use crate::scheduler::local::{GOROUTINE, THREAD};
use crate::scheduler::{kernel, preempt};
use crate::sys;

const SIGQUIT: usize = 3;
pub const SIGILL: usize = 4;
const SIGTRAP: usize = 5;
pub const SIGABRT: usize = 6;
pub const SIGBUS: usize = 7;
pub const SIGFPE: usize = 8;
pub const SIGSEGV: usize = 11;
const SIGPIPE: usize = 13;
pub const SIGURG: usize = 23;
const SIGPROF: usize = 27;
const SIGSYS: usize = 31;
/// Asks a thread to make a system call. C libraries keep this number for the same purpose.
pub const SIGCALL: usize = 33;

const fn set(signals: &[usize]) -> u64 {
    match signals {
        [] => 0,
        [first, rest @ ..] => 1 << (*first - 1) | set(rest),
    }
}

const FAULTS: u64 = set(&[SIGILL, SIGBUS, SIGFPE, SIGSEGV]);
/// These end the program with the stack of every goroutine, unless it has asked for them.
const DUMPING: u64 = FAULTS | set(&[SIGQUIT, SIGTRAP, SIGABRT, 16, SIGSYS]);
/// These would end the process, but a Go program that has not asked for them takes no notice: the
/// user's own, those of timers and limits, and the real-time ones.
const HARMLESS: u64 = set(&[10, 12, SIGPIPE, 14, 24, 25, 26, 27, 29, 30]) | !0 << 34;
/// The runtime cannot do without these, so they are never ignored.
const OWN: u64 = FAULTS | set(&[SIGURG, SIGCALL]);
const ALWAYS_HANDLED: u64 = DUMPING | HARMLESS | OWN;
/// No thread keeps these blocked: besides the above, `SIGHUP`, `SIGINT`, `SIGTERM` and `SIGCHLD`.
const UNBLOCKED: u64 = DUMPING | OWN | set(&[1, 2, 15, 17]);

const DEFAULT: usize = 0;
const IGNORE: usize = 1;
const UNBLOCK: usize = 1;
const SET_MASK: usize = 2;

/// The signals that `os/signal` has asked for, and those of them that it has yet to receive.
static WANTED: AtomicU64 = AtomicU64::new(0);
static PENDING: AtomicU64 = AtomicU64::new(0);
/// Those that the parent left ignored, which they are again once they are no longer wanted.
static INHERITED_AS_IGNORED: AtomicU64 = AtomicU64::new(0);
static IGNORED: AtomicU64 = AtomicU64::new(0);
static ARRIVALS: AtomicU32 = AtomicU32::new(0);
static HANDLERS_RUNNING: AtomicU32 = AtomicU32::new(0);
/// Whether a signal has been received, and the next has not been asked for.
static PASSING_ON: AtomicBool = AtomicBool::new(false);
/// The mask that the process started with, less [`UNBLOCKED`].
static USUAL_MASK: AtomicU64 = AtomicU64::new(0);

/// The handlers that were there first, which C's constructors may have installed.
static EARLIER: [AtomicUsize; 64] = [const { AtomicUsize::new(DEFAULT) }; _];

fn members(signals: u64) -> impl Iterator<Item = usize> {
    (1..=64).filter(move |&signal| signals & set(&[signal]) != 0)
}

/// Sets a signal's handler if one is given, and returns what it was.
fn exchange(signal: usize, handler: Option<usize>) -> usize {
    // SA_SIGINFO, SA_RESTORER, SA_ONSTACK, SA_RESTART.
    const FLAGS: usize = 0x4 | 0x0400_0000 | 0x0800_0000 | 0x1000_0000;
    let action = handler.map(|code| [code, FLAGS, leave_handler as *const () as usize, usize::MAX]);
    let (action, mut old) = (action.as_ref().map_or(0, |it| it.as_ptr() as usize), [0; 4]);
    // SAFETY: both records have the kernel's layout.
    unsafe { sys::call(sys::SIGACTION, [signal, action, old.as_mut_ptr() as usize, 8]) };
    old[0]
}

fn catch(signal: usize) -> usize {
    exchange(signal, Some(handle as *const () as usize))
}

fn change_mask(how: usize, signals: u64) -> u64 {
    let mut old = 0_u64;
    // SAFETY: both are sets of eight bytes.
    unsafe {
        sys::call(sys::SIGPROCMASK, [how, &raw const signals as usize, &raw mut old as usize, 8])
    };
    old
}

pub extern "C" fn block_all() -> u64 {
    set_mask(u64::MAX)
}

pub extern "C" fn set_mask(signals: u64) -> u64 {
    // A thread in libc's `setuid` holds a lock until every other has taken one of libc's two signals.
    let of_libc = if libc::get().is_some() { set(&[32, SIGCALL]) } else { 0 };
    change_mask(SET_MASK, signals & !of_libc)
}

pub fn install_handlers() {
    // Under libc, that signal is libc's.
    let ours = ALWAYS_HANDLED & !if libc::get().is_some() { set(&[SIGCALL]) } else { 0 };
    members(ours).for_each(|signal| EARLIER[signal - 1].store(catch(signal), SeqCst));
    USUAL_MASK.store(unblock_essentials() & !UNBLOCKED, SeqCst);
}

/// Returns the thread's mask as it was.
pub fn unblock_essentials() -> u64 {
    change_mask(UNBLOCK, UNBLOCKED)
}

pub fn use_usual_mask() {
    set_mask(USUAL_MASK.load(SeqCst));
}

/// Sets the thread's stack for handlers if one is given: its start, flags and size. Returns the
/// start of the one that it had, or zero.
fn exchange_stack(stack: Option<&[usize; 3]>) -> usize {
    let (stack, mut old) = (stack.map_or(0, |it| it.as_ptr() as usize), [0_usize; 3]);
    // SAFETY: both records have the kernel's layout, and the stack is the thread's own.
    unsafe { sys::call(sys::SIGALTSTACK, [stack, old.as_mut_ptr() as usize]) };
    old[0]
}

/// Gives this thread a stack for handlers, unless C has.
pub fn offer_stack(start: usize, size: usize) {
    if libc::get().is_none() || exchange_stack(None) == 0 {
        exchange_stack(Some(&[start, 0, size]));
    }
}

pub fn withdraw_stack(start: usize) {
    const DISABLE: usize = 2;
    if exchange_stack(None) == start {
        exchange_stack(Some(&[0, DISABLE, 0]));
    }
}

/// For a child that still shares this memory, where no handler may run.
pub extern "C" fn remove_handlers() {
    let caught = (ALWAYS_HANDLED | WANTED.load(SeqCst)) & !IGNORED.load(SeqCst);
    members(caught).for_each(|signal| _ = exchange(signal, Some(DEFAULT)));
}

#[unsafe(naked)]
unsafe extern "C" fn leave_handler() {
    naked_asm!("mov eax, 15", "syscall")
}

unsafe extern "C" fn handle(signal: u32, info: &SignalInfo, context: &mut Context) {
    let (signal, bit) = (signal as usize, set(&[signal as usize]));
    let is_fault = bit & FAULTS != 0 && info.code > 0;
    match signal {
        _ if is_fault && is_in_c(context) => return fault_in_c(signal, info, context),
        _ if is_fault => return fault::handle(signal, info, context),
        SIGCALL => return process::answer_call(),
        SIGURG => preempt::on_signal(context),
        SIGPROF => crate::profile::on_tick(context),
        _ => {}
    }
    HANDLERS_RUNNING.fetch_add(1, SeqCst);
    if WANTED.load(SeqCst) & bit != 0 {
        PENDING.fetch_or(bit, SeqCst);
        ARRIVALS.fetch_add(1, SeqCst);
        sys::wake_all(&ARRIVALS);
    } else if bit & DUMPING & !IGNORED.load(SeqCst) != 0 {
        if is_in_c(context) {
            crash::die_in_c(signal, context.rip, None);
        }
        crash::dump_and_exit(signal, context.rip);
    } else if bit & ALWAYS_HANDLED == 0 {
        // It came just as it ceased to be wanted, so it has its own effect after all.
        raise(signal);
    }
    HANDLERS_RUNNING.fetch_sub(1, SeqCst);
}

fn is_in_c(context: &Context) -> bool {
    let is_ours = context.rip < module().text.end && context.rip >= abi::NIL_GUARD as usize;
    // Go code may have jumped to a bad address.
    let has_left_go = GOROUTINE.get().is_none_or(|goroutine| goroutine.in_kernel.get());
    libc::get().is_some() && !is_ours && has_left_go
}

/// A library that handles its own faults goes on doing so, as under Go.
unsafe fn fault_in_c(signal: usize, info: &SignalInfo, context: &mut Context) {
    type Handler = unsafe extern "C" fn(usize, &SignalInfo, &mut Context);
    match EARLIER[signal - 1].load(SeqCst) {
        DEFAULT | IGNORE => crash::die_in_c(signal, context.rip, Some(info.address)),
        handler => core::mem::transmute::<usize, Handler>(handler)(signal, info, context),
    }
}

/// Go's words for one of [`DUMPING`].
pub fn describe(signal: usize) -> &'static str {
    match signal {
        SIGQUIT => "SIGQUIT: quit",
        SIGILL => "SIGILL: illegal instruction",
        SIGTRAP => "SIGTRAP: trace trap",
        SIGABRT => "SIGABRT: abort",
        SIGBUS => "SIGBUS: bus error",
        SIGFPE => "SIGFPE: floating-point exception",
        SIGSEGV => "SIGSEGV: segmentation violation",
        SIGSYS => "SIGSYS: bad system call",
        _ => "SIGSTKFLT: stack fault",
    }
}

fn raise(signal: usize) {
    sys::signal_thread(sys::thread_id(), signal);
}

/// Ends the process as the signal does by default.
pub fn die_of(signal: usize) -> ! {
    exchange(signal, Some(DEFAULT));
    change_mask(UNBLOCK, set(&[signal]));
    raise(signal);
    sys::exit(2)
}

/// As in Go, a broken standard stream ends the program quietly, unless it has asked otherwise.
pub extern "C" fn broken_standard_stream() {
    if (WANTED.load(SeqCst) | IGNORED.load(SeqCst)) & set(&[SIGPIPE]) == 0 {
        die_of(SIGPIPE);
    }
}

pub extern "C" fn want(signal: usize) {
    let bit = set(&[signal]);
    let was_ours = (WANTED.fetch_or(bit, SeqCst) | IGNORED.fetch_and(!bit, SeqCst)) & bit != 0;
    if catch(signal) == IGNORE && !was_ours {
        INHERITED_AS_IGNORED.fetch_or(bit, SeqCst);
    }
    // The mask of a thread that C made is C's.
    if !THREAD.get().is_some_and(|thread| thread.is_foreign.get()) {
        change_mask(UNBLOCK, bit);
    }
}

pub extern "C" fn stop_wanting(signal: usize) {
    let bit = set(&[signal]);
    if bit & WANTED.load(SeqCst) & !ALWAYS_HANDLED != 0 {
        exchange(
            signal,
            Some(if INHERITED_AS_IGNORED.load(SeqCst) & bit != 0 { IGNORE } else { DEFAULT }),
        );
    }
    WANTED.fetch_and(!bit, SeqCst);
}

pub extern "C" fn ignore(signal: usize) {
    let bit = set(&[signal]);
    IGNORED.fetch_or(bit, SeqCst);
    if bit & OWN == 0 {
        exchange(signal, Some(IGNORE));
    }
    WANTED.fetch_and(!bit, SeqCst);
}

pub extern "C" fn is_ignored(signal: usize) -> usize {
    (IGNORED.load(SeqCst) & set(&[signal]) != 0 || exchange(signal, None) == IGNORE).into()
}

/// Waits for a wanted signal. Only one goroutine calls this.
pub extern "C" fn receive() -> usize {
    loop {
        let arrivals = ARRIVALS.load(SeqCst);
        let first = members(PENDING.load(SeqCst)).next();
        PASSING_ON.store(first.is_some(), SeqCst);
        if let Some(signal) = first {
            PENDING.fetch_and(!set(&[signal]), SeqCst);
            return signal;
        }
        kernel::block(|| sys::wait_while(&ARRIVALS, arrivals, None));
    }
}

/// Whether every signal so far has been passed on. A signal moves through these in this order.
pub extern "C" fn all_delivered() -> usize {
    (HANDLERS_RUNNING.load(SeqCst) == 0 && PENDING.load(SeqCst) == 0 && !PASSING_ON.load(SeqCst))
        .into()
}
