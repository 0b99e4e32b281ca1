/* Embeds the linked stub as data. A host without the fast engine has none. */
    .section .rodata
    .globl stub_image, stub_image_size
    .balign 8
stub_image:
#ifdef __x86_64__
    .incbin "src/stub/stub.bin"
#endif
end:
    .balign 4
stub_image_size:
    .long end - stub_image

    .section .note.GNU-stack, "", @progbits
