//! The registers of an interrupted thread. A handler edits them to change where it goes on.

use abi::{Operand, Place};

unsafe extern "C" {
    static frameless_start: u8;
    static frameless_end: u8;
}

/// The start of the kernel's `siginfo_t`.
#[repr(C)]
pub struct SignalInfo {
    number_and_error: [i32; 2],
    /// Positive if the processor raised the signal.
    pub code: i32,
    pub address: usize,
}

/// The start of the kernel's `ucontext_t`.
#[repr(C)]
pub struct Context {
    header: [usize; 5],
    r8_to_r15: [usize; 8],
    pub rdi: usize,
    pub rsi: usize,
    pub rbp: usize,
    rbx: usize,
    pub rdx: usize,
    rax: usize,
    rcx: usize,
    pub rsp: usize,
    pub rip: usize,
}

impl Context {
    pub fn read(&self, operand: Operand) -> usize {
        let value = operand.value as usize;
        let low = [self.rax, self.rcx, self.rdx, self.rbx, self.rsp, self.rbp, self.rsi, self.rdi];
        match operand.place {
            Place::Constant => value,
            Place::Register if value < 8 => low[value],
            Place::Register => self.r8_to_r15[value - 8],
        }
    }

    /// Nothing uses a red zone, so the memory below `rsp` is free.
    pub unsafe fn push(&mut self, word: usize) {
        self.rsp -= 8;
        *(self.rsp as *mut usize) = word;
    }

    /// Whether it is in a routine that keeps no frame, so that `rsp` points at the return address.
    pub fn is_frameless(&self) -> bool {
        (&raw const frameless_start..&raw const frameless_end).contains(&(self.rip as *const u8))
    }
}
