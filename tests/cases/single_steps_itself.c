/* A program that steps through a call with the trap flag sees the same steps when the call is hot.
 */
#include "check.h"

enum { MOST_STEPS = 16 };

struct walk {
    greg_t places[MOST_STEPS];
    long count;
};

static struct walk walk;

pid_t parent_with_flags(long flags);
__asm__(".text\n .p2align 4\n"
        ".type parent_with_flags, @function\n"
        "parent_with_flags: push %rdi; popf\n"
        "    mov $110, %eax; syscall; nop; nop\n"
        "    push $2; popf; ret\n"
        ".size parent_with_flags, . - parent_with_flags\n"
        ".fill 16, 1, 0xcc\n");

static void note_step(int sig, siginfo_t *info, void *context)
{
    (void)sig, (void)info;
    CHECK(walk.count < MOST_STEPS);
    walk.places[walk.count++] = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
}

static struct walk step_through(void)
{
    walk = (struct walk){0};
    CHECK_EQ(parent_with_flags(0x102), getppid());
    __asm__ volatile("" : : : "memory");
    return walk;
}

int main(void)
{
    guard();
    CHECK(sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = note_step, .sa_flags = SA_SIGINFO},
                    NULL) == 0);
    struct walk cold = step_through();

    for (int i = 0; i < WARM; i++)
        parent_with_flags(2);
    struct walk hot = step_through();

    CHECK(cold.count > 3);
    CHECK(memcmp(&cold, &hot, sizeof cold) == 0);
    return 0;
}
