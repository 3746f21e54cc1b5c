//! Turns faults into panics.
//!
//! The handler runs on a stack of its own. It edits the saved registers so that, when it returns,
//! the faulting instruction seems to have called a function that panics.

use core::arch::naked_asm;
use core::cell::UnsafeCell;

use abi::{Check, NIL_GUARD, Operand, Place};

use super::start::module;
use crate::global::Global;
use crate::panic::{checks, crash};
use crate::{report, scheduler, sys};

const SIGILL: usize = 4;
const SIGBUS: usize = 7;
const SIGFPE: usize = 8;
const SIGSEGV: usize = 11;
const SIGPIPE: usize = 13;

const STACK_SIZE: usize = 64 << 10;
static STACK: Global<UnsafeCell<[u8; STACK_SIZE]>> = Global(UnsafeCell::new([0; STACK_SIZE]));

unsafe extern "C" {
    static frameless_start: u8;
    static frameless_end: u8;
}

#[repr(C)]
struct SignalInfo {
    number_and_error: [i32; 2],
    /// Positive if the processor raised the signal.
    code: i32,
    address: usize,
}

/// The start of the kernel's `ucontext_t`.
#[repr(C)]
struct Context {
    header: [usize; 5],
    r8_to_r15: [usize; 8],
    rdi: usize,
    rsi: usize,
    rbp: usize,
    rbx: usize,
    rdx: usize,
    rax: usize,
    rcx: usize,
    rsp: usize,
    rip: usize,
}

pub fn install_handlers() {
    // SA_SIGINFO, SA_RESTORER, SA_ONSTACK, SA_RESTART.
    const FLAGS: usize = 0x4 | 0x0400_0000 | 0x0800_0000 | 0x1000_0000;
    let stack = [STACK.get() as usize, 0, STACK_SIZE];
    let action = [handle as *const () as usize, FLAGS, leave_handler as *const () as usize, 0];
    // SAFETY: both records have the kernel's layout.
    unsafe {
        sys::call(sys::SIGALTSTACK, [stack.as_ptr() as usize]);
        for signal in [SIGILL, SIGBUS, SIGFPE, SIGSEGV, SIGPIPE] {
            sys::call(sys::SIGACTION, [signal, action.as_ptr() as usize, 0, 8]);
        }
    }
}

#[unsafe(naked)]
unsafe extern "C" fn leave_handler() {
    naked_asm!("mov eax, 15", "syscall")
}

unsafe extern "C" fn handle(signal: u32, info: &SignalInfo, context: &mut Context) {
    let signal = signal as usize;
    if signal == SIGPIPE {
        return handle_broken_pipe(context.rdi);
    }
    // From here on `rip` is a return address: one past a byte of the instruction that faulted.
    let pc = context.rip;
    context.rip += 1;
    if (&raw const frameless_start..&raw const frameless_end).contains(&(pc as *const u8)) {
        context.rip = *(context.rsp as *const usize);
        context.rsp += 8;
    }
    let traps = module().traps.as_slice();
    match signal {
        _ if info.code <= 0 => {}
        SIGFPE => return context.call_panic(Check::Divide, [0; 2]),
        SIGILL => {
            if let Ok(index) = traps.binary_search_by_key(&pc, |trap| trap.pc as usize) {
                let operands = traps[index].operands.map(|operand| context.read(operand));
                return context.call_panic(traps[index].check, operands);
            }
        }
        // Codes 1 and 2 are the ones that come with an address.
        SIGSEGV if info.code <= 2 && info.address < NIL_GUARD as usize => {
            crash::note_nil_fault(info.address, pc);
            return context.call_panic(Check::Nil, [0; 2]);
        }
        SIGSEGV if scheduler::current().overflows_at(info.address) => {
            report!("runtime: goroutine stack exceeds 1000000000-byte limit\n");
            crash::fatal_at("stack overflow", context.rip, context.rbp);
        }
        _ => {}
    }
    report!("unexpected fault address {:#x}\n[signal {signal} pc={pc:#x}]\n", info.address);
    crash::fatal_at("fault", context.rip, context.rbp);
}

/// As in Go, a broken standard stream ends the program quietly, and other writes return an error.
unsafe fn handle_broken_pipe(file: usize) {
    if file == 1 || file == 2 {
        let default_action = [0_usize; 4];
        sys::call(sys::SIGACTION, [SIGPIPE, default_action.as_ptr() as usize, 0, 8]);
        sys::call(sys::KILL, [sys::call(sys::GETPID, []) as usize, SIGPIPE]);
    }
}

impl Context {
    unsafe fn read(&self, operand: Operand) -> usize {
        let value = operand.value as usize;
        let low = [self.rax, self.rcx, self.rdx, self.rbx, self.rsp, self.rbp, self.rsi, self.rdi];
        match operand.place {
            Place::Constant => value,
            Place::Register if value < 8 => low[value],
            Place::Register => self.r8_to_r15[value - 8],
        }
    }

    /// Nothing uses a red zone, so the memory below `rsp` is free.
    unsafe fn call_panic(&mut self, check: Check, [x, y]: [usize; 2]) {
        self.rsp = (self.rsp & !15) - 8;
        *(self.rsp as *mut usize) = self.rip;
        self.rip = checks::fail as *const () as usize;
        (self.rdi, self.rsi, self.rdx) = (check as usize, x, y);
    }
}
