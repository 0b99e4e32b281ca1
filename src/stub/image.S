/* Embeds the linked stub as data. */
    .section .rodata
    .globl stub_image, stub_image_size
    .balign 8
stub_image:
    .incbin "src/stub/stub.bin"
end:
    .balign 4
stub_image_size:
    .long end - stub_image

    .section .note.GNU-stack, "", @progbits
