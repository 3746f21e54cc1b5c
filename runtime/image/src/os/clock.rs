//! The clocks, read through the vDSO so that no system call is needed.

use core::cell::Cell;
use core::ffi::{CStr, c_char};

use super::start::auxiliary_value;
use crate::global::Global;
use crate::sys;

pub const SECOND: i64 = 1_000_000_000;

/// Fills in seconds and nanoseconds.
type GetTime = unsafe extern "C" fn(clock: usize, time: *mut [i64; 2]);

static GET_TIME: Global<Cell<GetTime>> = Global(Cell::new(ask_kernel));

pub fn find_vdso() {
    const AT_SYSINFO_EHDR: usize = 33;
    // SAFETY: the kernel maps a valid ELF file there, and the symbol has this signature.
    unsafe {
        let code = auxiliary_value(AT_SYSINFO_EHDR)
            .and_then(|vdso| find_symbol(vdso, c"__vdso_clock_gettime"));
        code.inspect(|&code| GET_TIME.set(core::mem::transmute::<usize, GetTime>(code)));
    }
}

unsafe extern "C" fn ask_kernel(clock: usize, time: *mut [i64; 2]) {
    sys::call(sys::CLOCK_GETTIME, [clock, time as usize]);
}

/// Searches the dynamic symbols of the ELF file at `file`, which is linked at address zero.
unsafe fn find_symbol(file: usize, name: &CStr) -> Option<usize> {
    const SHT_DYNSYM: usize = 11;
    let half = |offset: usize| usize::from(*((file + offset) as *const u16));
    let word = |offset: usize| *((file + offset) as *const u32) as usize;
    let section = |index: usize| word(0x28) + index * half(0x3a);
    let table = (0..half(0x3c)).map(section).find(|header| word(header + 4) == SHT_DYNSYM)?;
    let names = file + word(section(word(table + 0x28)) + 0x18);
    let symbols = word(table + 0x18);
    (symbols..symbols + word(table + 0x20))
        .step_by(24)
        .find(|&symbol| CStr::from_ptr((names + word(symbol)) as *const c_char) == name)
        .map(|symbol| file + word(symbol + 8))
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
