/* Stacks with unusual ends, and an unusual table. The argument chooses one. */
#include <signal.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#define STAY() __asm__ volatile("")

void from_zero(void (*function)(void));
void other_column(void (*function)(void));

#ifdef __x86_64__
/* The first makes its return address 0. The second has it in column 2, below that of the frame
 * pointer, which it saves and then spoils. */
__asm__(".text\n.type from_zero, @function\nfrom_zero: .cfi_startproc\n"
        "push $0\ncall *%rdi\npop %rax\nret\n.cfi_endproc\n.size from_zero, .-from_zero\n"
        ".type other_column, @function\nother_column: .cfi_startproc\n"
        ".cfi_return_column 2\n.cfi_offset 2, -8\n"
        "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset 6, -16\n"
        "xor %ebp, %ebp\ncall *%rdi\npop %rbp\nret\n"
        ".cfi_endproc\n.size other_column, .-other_column");
#endif

static void innermost(void)
{
    getppid();
    STAY();
}

static void handler(int number)
{
    innermost();
    _exit(number != SIGSEGV);
}

static void calls_null(void)
{
    void (*volatile nothing)(void) = NULL;

    signal(SIGSEGV, handler);
    nothing(); // NOLINT(clang-analyzer-core.CallAndMessage)
    STAY();
}

static void runs_coroutine(void)
{
    static char stack[1 << 16];
    static ucontext_t outer, inner;

    getcontext(&inner);
    inner.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inner.uc_link = &outer;
    makecontext(&inner, innermost, 0);
    swapcontext(&outer, &inner);
}

int main(int count, char **arguments)
{
    const char *way = arguments[count - 1];

    if (strcmp(way, "null") == 0)
        calls_null();
    if (strcmp(way, "coroutine") == 0)
        runs_coroutine();
#ifdef __x86_64__
    if (strcmp(way, "zero") == 0)
        from_zero(innermost);
    if (strcmp(way, "column") == 0)
        other_column(innermost);
#endif
    return 0;
}
