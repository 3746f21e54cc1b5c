//! `panic`, `recover` and `runtime.Goexit`.
//!
//! A panic does not unwind as it goes. It runs the deferred calls on top of the stack as it stands,
//! which keeps the whole stack for a traceback, and cuts the stack back only after a recovery.

pub mod checks;
pub mod crash;
pub mod defer;
pub mod errors;

use core::cell::Cell;

use abi::{Any, Closure, DeferFrame};

use crate::call::{self, frame_pointer};
use crate::scheduler::{self, stack};
use crate::traceback::Frames;

/// A panic, or a `Goexit`, in progress. It lives on the stack of the call that started it.
pub struct Panic {
    /// Nil for a `Goexit`.
    value: Any,
    recovered: Cell<bool>,
    /// The one in progress when this one started.
    earlier: *const Panic,
}

impl Panic {
    fn new(value: Any) -> Self {
        Self { value, recovered: Cell::new(false), earlier: scheduler::current().panics.get() }
    }

    pub fn is_exit(&self) -> bool {
        self.value.ty.is_null()
    }

    /// The kind and message of its value, if the runtime made that.
    pub fn run_time_error(&self) -> Option<(errors::ErrorType, &'static str)> {
        errors::inspect(self.value)
    }

    pub fn address(&self) -> usize {
        core::ptr::from_ref(self) as usize
    }

    /// Runs deferred calls until there are no more. After a recovery it does not return.
    unsafe fn run_deferred_calls(&self) {
        let goroutine = scheduler::current();
        goroutine.panics.set(self);
        while !goroutine.defers.get().is_null() {
            let frame = goroutine.defers.get();
            while let Some(closure) = defer::pop(frame) {
                call::closure(closure);
                if self.recovered.get() {
                    resume(frame);
                }
            }
            goroutine.defers.set((*frame).previous);
        }
    }
}

/// The current goroutine's panics, latest first.
pub fn in_progress() -> impl Iterator<Item = &'static Panic> {
    // A thread that reports a crash may have no goroutine.
    let goroutine = scheduler::local::GOROUTINE.get();
    // SAFETY: a panic is unlinked before the stack is cut back past it.
    unsafe {
        let latest = goroutine.and_then(|goroutine| goroutine.panics.get().as_ref());
        core::iter::successors(latest, |panic| panic.earlier.as_ref())
    }
}

/// Continues in the function whose deferred call recovered. Panics that started below it are over,
/// but a `Goexit` cannot be stopped.
unsafe fn resume(frame: *mut DeferFrame) -> ! {
    let is_over = |panic: &&Panic| panic.address() < frame as usize;
    let exiting = in_progress().take_while(is_over).any(Panic::is_exit);
    let surviving = in_progress().find(|panic| !is_over(panic));
    scheduler::current().panics.set(surviving.map_or(core::ptr::null(), |panic| panic));
    // That function may be on another segment of the stack.
    stack::poison_limit();
    if exiting { rt_goexit() } else { defer::return_again(frame) }
}

#[cold]
#[inline(never)]
pub extern "C" fn raise(value: Any) -> ! {
    let panic = Panic::new(if value.ty.is_null() { errors::nil_panic() } else { value });
    // SAFETY: the frames on the goroutine's list belong to calls that have not returned.
    unsafe {
        // Each deferred call may panic in turn, on top of this one.
        stack::with_room(|| panic.run_deferred_calls());
        crash::unrecovered_panic()
    }
}

pub unsafe extern "C" fn rt_goexit() -> ! {
    Panic::new(Any::NIL).run_deferred_calls();
    scheduler::exit()
}

/// Marks the latest panic as recovered, if it is one that can be.
fn recover_if(allowed: impl FnOnce(&Panic) -> bool) -> Any {
    match in_progress().next() {
        Some(panic) if !panic.is_exit() && !panic.recovered.get() && allowed(panic) => {
            panic.recovered.set(true);
            errors::as_recovered(panic.value)
        }
        _ => Any::NIL,
    }
}

/// `recover` works only in a function that the panic itself called, perhaps through wrappers.
pub unsafe extern "C" fn rt_recover() -> Any {
    let frame = frame_pointer();
    recover_if(|panic| {
        let callers = Frames::from_frame(frame).below(panic.address());
        callers.filter(|caller| !caller.is_bridge()).take(2).count() == 1
    })
}

/// Runs `body`, and returns the value of a Go panic that it raises. Rust values that the panic
/// passes are not dropped.
pub fn catch<T>(body: impl FnOnce() -> T) -> Result<T, Any> {
    #[repr(C)]
    struct Catcher {
        code: unsafe extern "C" fn(&Catcher),
        caught: Cell<Any>,
    }
    unsafe extern "C" fn recover(catcher: &Catcher) {
        // This runs after a normal return too, when only earlier panics are in progress.
        let started_inside =
            |panic: &Panic| panic.address() < core::ptr::from_ref(catcher) as usize;
        catcher.caught.set(recover_if(started_inside));
    }
    let catcher = Catcher { code: recover, caught: Cell::new(Any::NIL) };
    let (mut body, mut result) = (Some(body), None);
    let deferred = (&raw const catcher).cast::<Closure>();
    defer::with_deferred(deferred, &mut || result = body.take().map(|body| body()));
    result.ok_or_else(|| catcher.caught.get())
}
