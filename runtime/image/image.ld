/* Two segments between abi::NIL_GUARD and abi::PROGRAM_BASE. The compiler adds the program's. */
ENTRY(_start)

PHDRS {
    text PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
}

SECTIONS {
    . = 0x401000;
    .text : {
        /* Routines that keep no frame pointer; see signal.rs. */
        frameless_start = .;
        *(.text.frameless)
        frameless_end = .;
        *(.text .text.*)
    } :text
    .rodata : { *(.rodata .rodata.* .data.rel.ro .data.rel.ro.* .got) } :text

    . = ALIGN(4096);
    .data : { *(.data .data.*) } :data
    .bss : { *(.bss .bss.*) } :data
    ASSERT(. <= 0x800000, "the image overlaps the program")

    /DISCARD/ : { *(.eh_frame .gcc_except_table* .comment .note* .llvm*) }
}
