//! The vDSO: a small library that the kernel maps into every process, to spare it system calls.

use core::ffi::{CStr, c_char};

use super::start::auxiliary_value;

/// The address of one of its functions, if this kernel has it.
pub fn find(name: &CStr) -> Option<usize> {
    const AT_SYSINFO_EHDR: usize = 33;
    // SAFETY: the kernel maps a valid ELF file there.
    unsafe { find_symbol(auxiliary_value(AT_SYSINFO_EHDR)?, name) }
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
