/* Links the stub as flat code that runs at any address. Its plans follow at STUB_CODE_SIZE. */
ENTRY(stub_start)
SECTIONS {
    .text 0 : { *(.text.first) *(.text .text.* .rodata .rodata.*) }
    .data : { *(.data .data.* .bss .bss.* .got .got.*) }
    stub_plans = ADDR(.text) + 16384;
    /DISCARD/ : { *(.eh_frame .note.* .comment) }
}
ASSERT(SIZEOF(.text) <= 16384, "the stub is larger than STUB_CODE_SIZE")
ASSERT(SIZEOF(.data) == 0, "the stub may have no writable data")
