/* A function like those that V8 has between JavaScript and C++: it has a frame pointer, no unwind
 * table, and an address of code in its frame. */
#include <unistd.h>

void call_through_builtin(pid_t (*function)(void)) __asm__("Builtins_CEntry");

__asm__(".text\n"
        ".type Builtins_CEntry, @function\n"
        "Builtins_CEntry:\n"
        "push %rbp; mov %rsp, %rbp; push %rdi; push %rdi; call *%rdi; leave; ret\n"
        ".size Builtins_CEntry, . - Builtins_CEntry\n");

int main(void)
{
    call_through_builtin(getppid);
    return 0;
}
