//! The kinds of relocation, from the System V ABI's supplement for x86-64, "Relocation Types".

use object::elf;

pub struct Kind {
    pub name: String,
    /// Of the hole, in bytes.
    pub width: u64,
    /// What is written there.
    pub filling: &'static str,
}

pub fn kind(number: u32) -> Kind {
    const ADDRESS: &str = "the symbol's address, plus the addend";
    const DISTANCE: &str = "the distance from the hole to the symbol, plus the addend";
    const TO_SLOT: &str =
        "the distance to a slot of the GOT that holds the symbol's address, plus the addend";
    const RELAXED: &str = "the distance to a slot of the GOT that holds the symbol's address; if the symbol turns out to be near, the linker may rewrite the instruction to need no slot";
    const FROM_THREAD: &str = "the variable's offset from the thread's pointer";
    const IN_BLOCK: &str = "the variable's offset among its file's thread-local variables";
    let (name, width, filling) = match number {
        elf::R_X86_64_NONE => ("NONE", 0, "nothing"),
        elf::R_X86_64_64 => ("64", 8, ADDRESS),
        elf::R_X86_64_32 => ("32", 4, ADDRESS),
        elf::R_X86_64_32S => ("32S", 4, ADDRESS),
        elf::R_X86_64_16 => ("16", 2, ADDRESS),
        elf::R_X86_64_8 => ("8", 1, ADDRESS),
        elf::R_X86_64_PC64 => ("PC64", 8, DISTANCE),
        elf::R_X86_64_PC32 => ("PC32", 4, DISTANCE),
        elf::R_X86_64_PC16 => ("PC16", 2, DISTANCE),
        elf::R_X86_64_PC8 => ("PC8", 1, DISTANCE),
        elf::R_X86_64_PLT32 => (
            "PLT32",
            4,
            "the distance to the function, or to its jump in the PLT if a shared library may supply it, plus the addend",
        ),
        elf::R_X86_64_GOTPCREL => ("GOTPCREL", 4, TO_SLOT),
        elf::R_X86_64_GOTPCREL64 => ("GOTPCREL64", 8, TO_SLOT),
        elf::R_X86_64_GOTPCRELX => ("GOTPCRELX", 4, RELAXED),
        elf::R_X86_64_REX_GOTPCRELX => ("REX_GOTPCRELX", 4, RELAXED),
        elf::R_X86_64_GOT32 => ("GOT32", 4, "the offset of the symbol's slot in the GOT"),
        elf::R_X86_64_GOT64 => ("GOT64", 8, "the offset of the symbol's slot in the GOT"),
        elf::R_X86_64_GOTOFF64 => ("GOTOFF64", 8, "the distance from the GOT to the symbol"),
        elf::R_X86_64_PLTOFF64 => {
            ("PLTOFF64", 8, "the distance from the GOT to the function's jump in the PLT")
        }
        elf::R_X86_64_GOTPC32 => ("GOTPC32", 4, "the distance to the GOT"),
        elf::R_X86_64_GOTPC64 => ("GOTPC64", 8, "the distance to the GOT"),
        elf::R_X86_64_SIZE32 => ("SIZE32", 4, "the symbol's size"),
        elf::R_X86_64_SIZE64 => ("SIZE64", 8, "the symbol's size"),
        elf::R_X86_64_COPY => {
            ("COPY", 0, "a copy of a library's variable, which the library then uses too")
        }
        elf::R_X86_64_GLOB_DAT => ("GLOB_DAT", 8, "the symbol's address, in a slot of the GOT"),
        elf::R_X86_64_JUMP_SLOT => (
            "JUMP_SLOT",
            8,
            "the function's address, in the slot of the GOT that its jump in the PLT reads",
        ),
        elf::R_X86_64_RELATIVE => {
            ("RELATIVE", 8, "an address in this file, moved by where the file was loaded")
        }
        elf::R_X86_64_IRELATIVE => (
            "IRELATIVE",
            8,
            "what a function of this file returns, which picks the code that suits the processor",
        ),
        elf::R_X86_64_TPOFF64 => ("TPOFF64", 8, FROM_THREAD),
        elf::R_X86_64_TPOFF32 => ("TPOFF32", 4, FROM_THREAD),
        elf::R_X86_64_DTPOFF64 => ("DTPOFF64", 8, IN_BLOCK),
        elf::R_X86_64_DTPOFF32 => ("DTPOFF32", 4, IN_BLOCK),
        elf::R_X86_64_DTPMOD64 => {
            ("DTPMOD64", 8, "the number of the file that has the thread-local variable")
        }
        elf::R_X86_64_GOTTPOFF => (
            "GOTTPOFF",
            4,
            "the distance to a slot of the GOT that holds the variable's offset from the thread's pointer",
        ),
        elf::R_X86_64_TLSGD => (
            "TLSGD",
            4,
            "the distance to two slots of the GOT that identify a thread-local variable",
        ),
        elf::R_X86_64_TLSLD => (
            "TLSLD",
            4,
            "the distance to two slots of the GOT that identify this file's thread-local variables",
        ),
        elf::R_X86_64_GOTPC32_TLSDESC => {
            ("GOTPC32_TLSDESC", 4, "the distance to a descriptor of a thread-local variable")
        }
        elf::R_X86_64_TLSDESC_CALL => {
            ("TLSDESC_CALL", 0, "nothing: it marks a call that the linker may rewrite")
        }
        elf::R_X86_64_TLSDESC => {
            ("TLSDESC", 16, "a function that finds a thread-local variable, and its argument")
        }
        _ => {
            let filling = "something that phiscope does not know";
            return Kind { name: format!("type {number}"), width: 0, filling };
        }
    };
    Kind { name: format!("R_X86_64_{name}"), width, filling }
}
