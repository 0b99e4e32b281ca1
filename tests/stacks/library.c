/* A library whose inner function takes its name from -DNAME. */
#ifndef NAME
#define NAME inner
#endif

__attribute__((noinline, used)) static void NAME(void (*function)(void))
{
#ifdef VAST_REGISTER
    __asm__ volatile(".cfi_undefined 60000000");
#endif
    function();
    __asm__ volatile("");
}

void enter(void (*function)(void))
{
    NAME(function);
    __asm__ volatile("");
}
