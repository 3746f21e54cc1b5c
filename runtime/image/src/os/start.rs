//! From the first instruction to `main.main`.

use core::arch::naked_asm;
use core::cell::{Cell, UnsafeCell};
use core::ffi::{CStr, c_char};

use abi::{Closure, List, Module, Str};

use super::libc::{self, Libc};
use super::{clock, cpu, process, signal};
use crate::global::Global;
use crate::{call, heap, scheduler, sys};

#[unsafe(export_name = "rt_module")]
#[unsafe(link_section = ".data.module")]
// SAFETY: a module is integers and raw pointers.
static MODULE: Global<UnsafeCell<Module>> = Global(UnsafeCell::new(unsafe { core::mem::zeroed() }));

pub fn module() -> &'static Module {
    // SAFETY: only the linker writes it. `black_box` hides the zeros that it replaces.
    unsafe { &*core::hint::black_box(MODULE.get()) }
}

/// What the kernel left on the first stack: the number of arguments, then the arguments, the
/// environment and the auxiliary vector, each ending in a zero.
static PROCESS_BLOCK: Global<Cell<*const usize>> = Global(Cell::new(core::ptr::null()));

#[unsafe(naked)]
#[unsafe(no_mangle)]
unsafe extern "C" fn _start() -> ! {
    naked_asm!("xor ebp, ebp", "mov rdi, rsp", "call {}", sym start)
}

/// Where a program with C in it starts: libc has called `main`, and that calls this.
#[unsafe(no_mangle)]
unsafe extern "C" fn rt_c_start(process_block: *const usize, services: &'static Libc) -> ! {
    libc::set(services);
    start(process_block)
}

unsafe extern "C" fn start(process_block: *const usize) -> ! {
    static MAIN: Global<call::RustClosure> = Global(call::RustClosure(run_program));
    PROCESS_BLOCK.set(process_block);
    cpu::require_level(module().cpu_level);
    process::fill_standard_descriptors();
    clock::find_vdso();
    signal::install_handlers();
    scheduler::thread::adopt_first(call::frame_pointer());
    heap::configure();
    scheduler::run_main(MAIN.as_closure())
}

unsafe extern "C" fn run_program(_: *const Closure) {
    call::go(module().main, []);
    sys::exit(0)
}

/// The words from `start` up to a zero.
unsafe fn until_zero(start: *const usize) -> &'static [usize] {
    let len = (0..).take_while(|&index| *start.add(index) != 0).count();
    core::slice::from_raw_parts(start, len)
}

fn arguments() -> &'static [usize] {
    // SAFETY: see `PROCESS_BLOCK`.
    unsafe { until_zero(PROCESS_BLOCK.get().add(1)) }
}

fn environment() -> &'static [usize] {
    // SAFETY: see `PROCESS_BLOCK`.
    unsafe { until_zero(arguments().as_ptr_range().end.add(1)) }
}

/// Pairs of a key and a value.
pub extern "C" fn auxiliary_vector() -> List<[usize; 2]> {
    // SAFETY: see `PROCESS_BLOCK`.
    unsafe {
        let data = environment().as_ptr_range().end.add(1).cast::<[usize; 2]>();
        List { data, len: (0..).take_while(|&index| (*data.add(index))[0] != 0).count() }
    }
}

pub fn auxiliary_value(key: usize) -> Option<usize> {
    // SAFETY: the vector lives as long as the process.
    unsafe { auxiliary_vector().as_slice() }.iter().find(|pair| pair[0] == key).map(|pair| pair[1])
}

fn text_at(list: &[usize], index: usize) -> Option<&'static [u8]> {
    // SAFETY: both lists hold C strings that live as long as the process.
    list.get(index).map(|&text| unsafe { CStr::from_ptr(text as *const c_char) }.to_bytes())
}

pub fn environment_variable(name: &str) -> Option<&'static str> {
    let list = environment();
    let value = (0..list.len())
        .find_map(|index| text_at(list, index)?.strip_prefix(name.as_bytes())?.strip_prefix(b"="));
    str::from_utf8(value?).ok()
}

pub extern "C" fn rt_argument_count() -> usize {
    arguments().len()
}

pub extern "C" fn rt_argument(index: usize) -> Str {
    text_at(arguments(), index).map_or(Str::EMPTY, Str::new)
}

pub extern "C" fn rt_environment_count() -> usize {
    environment().len()
}

pub extern "C" fn rt_environment(index: usize) -> Str {
    text_at(environment(), index).map_or(Str::EMPTY, Str::new)
}
