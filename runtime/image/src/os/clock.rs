//! The clocks, read through the vDSO so that no system call is needed.

use core::cell::Cell;

use super::vdso;
use crate::global::Global;
use crate::sys;

pub const SECOND: i64 = 1_000_000_000;

/// Fills in seconds and nanoseconds.
type GetTime = unsafe extern "C" fn(clock: usize, time: *mut [i64; 2]);

static GET_TIME: Global<Cell<GetTime>> = Global(Cell::new(ask_kernel));

pub fn find_vdso() {
    if let Some(code) = vdso::find(c"__vdso_clock_gettime") {
        // SAFETY: the symbol has this signature.
        GET_TIME.set(unsafe { core::mem::transmute::<usize, GetTime>(code) });
    }
}

unsafe extern "C" fn ask_kernel(clock: usize, time: *mut [i64; 2]) {
    sys::call(sys::CLOCK_GETTIME, [clock, time as usize]);
}

fn read(clock: usize) -> i64 {
    let mut time = [0; 2];
    // SAFETY: it writes only `time`.
    unsafe { GET_TIME.get()(clock, &mut time) };
    time[0] * SECOND + time[1]
}

/// Nanoseconds since 1970.
pub extern "C" fn wall() -> i64 {
    read(0)
}

pub extern "C" fn monotonic() -> i64 {
    read(1)
}
