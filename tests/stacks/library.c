/* A library whose inner function takes its name from -DNAME. */
#ifndef NAME
#define NAME inner
#endif

__attribute__((noinline, used)) static void NAME(void (*function)(void))
{
#ifdef VAST_REGISTER
    __asm__ volatile(".cfi_undefined 60000000");
#endif
#ifdef BRANCHING_RULE
    /* The frame's address is rsp + 16, by way of DW_OP_lit1 and a DW_OP_bra over a DW_OP_neg. */
    __asm__ volatile(".cfi_escape 0x0f, 7, 0x77, 16, 0x31, 0x28, 1, 0, 0x1f");
#endif
#ifdef LOOPING_RULE
    __asm__ volatile(".cfi_escape 0x0f, 3, 0x2f, 0xfd, 0xff"); /* DW_OP_skip to itself */
#endif
    function();
    __asm__ volatile("");
}

void enter(void (*function)(void))
{
    NAME(function);
    __asm__ volatile("");
}
