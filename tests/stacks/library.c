/* A library whose inner function takes its name from -DNAME. */
#ifndef NAME
#define NAME inner
#endif

__attribute__((noinline, used)) static void NAME(void (*function)(void))
{
    function();
    __asm__ volatile("");
}

void enter(void (*function)(void))
{
    NAME(function);
    __asm__ volatile("");
}
