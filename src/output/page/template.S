/* Embeds the joined page as a C string. */
    .section .rodata
    .globl page_template
page_template:
    .incbin "src/output/page/joined.html"
    .byte 0

    .section .note.GNU-stack, "", %progbits
