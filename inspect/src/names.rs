//! What ELF's numbers are called, and what the customary sections are for.

use object::elf;

pub fn machine(number: u16) -> String {
    let name = match number {
        elf::EM_X86_64 => "x86-64",
        elf::EM_386 => "32-bit x86",
        elf::EM_AARCH64 => "64-bit Arm (AArch64)",
        elf::EM_ARM => "32-bit Arm",
        elf::EM_RISCV => "RISC-V",
        elf::EM_PPC | elf::EM_PPC64 => "PowerPC",
        elf::EM_S390 => "IBM Z",
        elf::EM_MIPS => "MIPS",
        elf::EM_LOONGARCH => "LoongArch",
        elf::EM_BPF => "BPF",
        _ => return format!("processor number {number}"),
    };
    name.into()
}

/// Its name as `readelf` prints it, and its purpose.
pub fn segment(kind: u32) -> (String, &'static str) {
    let (name, purpose) = match kind {
        elf::PT_NULL => ("NULL", "An unused entry"),
        elf::PT_LOAD => ("LOAD", "Is mapped into memory"),
        elf::PT_DYNAMIC => {
            ("DYNAMIC", "Lists the libraries and the tables that linking at run time needs")
        }
        elf::PT_INTERP => ("INTERP", "Names the loader, a program that loads this one's libraries"),
        elf::PT_NOTE => ("NOTE", "Notes, such as the id of the build"),
        elf::PT_PHDR => ("PHDR", "This list of segments"),
        elf::PT_TLS => ("TLS", "The first values of variables of which each thread has a copy"),
        elf::PT_GNU_EH_FRAME => ("GNU_EH_FRAME", "An index for unwinding the stack"),
        elf::PT_GNU_STACK => ("GNU_STACK", "Gives the stack its permissions"),
        elf::PT_GNU_RELRO => ("GNU_RELRO", "Is made read-only once its addresses are filled in"),
        elf::PT_GNU_PROPERTY => ("GNU_PROPERTY", "What the code needs and allows of the processor"),
        _ => return (format!("{kind:#x}"), "Is of a kind that phiscope does not know"),
    };
    (name.into(), purpose)
}

/// Each also covers the names that it starts, so the longer ones come first.
const SECTIONS: &[(&str, &str)] = &[
    (".text", "machine code"),
    (".runtime.text", "the runtime's code and constants"),
    (".runtime", "the runtime's variables"),
    (".rodata", "constants"),
    (".data.rel.ro", "constants that hold addresses"),
    (".data", "variables that have a first value"),
    (".noptrdata", "variables with a first value and no pointers"),
    (".bss", "variables that start as zero"),
    (".noptrbss", "variables with no pointers that start as zero"),
    (".tdata", "each thread's variables"),
    (".tbss", "each thread's variables that start as zero"),
    (".interp", "the path of the loader, which loads libraries"),
    (".dynamic", "the loader's list of what to do"),
    (".dynsym", "names shared with other files"),
    (".dynstr", "the text of the shared names"),
    (".gnu.hash", "an index of the shared names"),
    (".hash", "an index of the shared names"),
    (".gnu.version", "the versions of the shared names"),
    (".gnu_debuglink", "the name of a file with the debugging information"),
    (".rel", "relocations: places where an address must be filled in"),
    (".plt", "the procedure linkage table (PLT): a jump for each function of another file"),
    (".got", "the global offset table (GOT): addresses that are known only at run time"),
    (".init_array", "functions to call at the start"),
    (".fini_array", "functions to call at the end"),
    (".init", "code for the start"),
    (".fini", "code for the end"),
    (".eh_frame", "how to unwind the stack"),
    (".gcc_except_table", "where exceptions are caught"),
    (".gopclntab", "Go's table of functions and lines"),
    (".go.buildinfo", "how Go built it"),
    (".note", "a note for tools"),
    (".comment", "the compiler's name"),
    (".debug", "information for debuggers"),
    (".zdebug", "information for debuggers"),
    (".symtab", "symbols: the names of functions and variables"),
    (".strtab", "the text of the symbols"),
    (".shstrtab", "the names of the sections"),
];

pub fn section(name: &str) -> &'static str {
    SECTIONS.iter().find(|(start, _)| name.starts_with(start)).map_or("", |known| known.1)
}

/// As `ls` and `/proc/PID/maps` write them.
pub fn permissions(flags: u32) -> String {
    let letters = [(elf::PF_R, 'r'), (elf::PF_W, 'w'), (elf::PF_X, 'x')];
    letters.iter().map(|&(flag, letter)| if flags & flag != 0 { letter } else { '-' }).collect()
}

/// A symbol as its source spells it, if Rust or C++ encoded it.
pub fn demangled(symbol: &str) -> String {
    /// A short encoding can stand for a name of any length.
    struct Bounded(String);
    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, piece: &str) -> std::fmt::Result {
            self.0 += piece;
            if self.0.len() < 2_000 { Ok(()) } else { Err(std::fmt::Error) }
        }
    }
    let mut name = Bounded(String::new());
    let is_done = if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        std::fmt::write(&mut name, format_args!("{rust:#}")).is_ok()
    } else {
        let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
        symbol.starts_with("_Z")
            && cpp_demangle::Symbol::new(symbol)
                .is_ok_and(|cpp| cpp.structured_demangle(&mut name, &options).is_ok())
    };
    crate::printable(if is_done { &name.0 } else { symbol })
}
