/* Links the stub as flat code for the start of the window. See sctrace/ring.h for the offsets. */
ENTRY(stub_start)
SECTIONS {
    .text 0 : { *(.text.first) *(.text .text.* .rodata .rodata.*) }
    .data : { *(.data .data.* .bss .bss.* .got .got.*) }
    stub_armed = ADDR(.text) + 0x5000;
    stub_shared = ADDR(.text) + 0x6000;
    /DISCARD/ : { *(.eh_frame .note.* .comment) }
}
ASSERT(SIZEOF(.text) <= 0x4000, "the stub runs into the directory")
ASSERT(SIZEOF(.data) == 0, "the stub may have no writable data")
