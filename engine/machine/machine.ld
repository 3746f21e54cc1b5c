/* The machine has no variables of its own: they are in the header. */
ENTRY(ENTRIES)

SECTIONS {
  . = MACHINE;
  .text : { KEEP(*(.text.entries)) *(.text .text.* .rodata .rodata.* .got) }
  /DISCARD/ : { *(.eh_frame .gcc_except_table* .comment .note*) }
}
