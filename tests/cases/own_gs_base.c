/* A GS base that the program sets, by a call or by an instruction, stays as it was set, is
 * inherited, and has nothing written behind it. */
#include "busy.h"
#include <asm/prctl.h>
#include <sys/auxv.h>

static uint64_t area[1024] = {42};

static void *check_base(void *unused)
{
    uint64_t base, first;

    warm_up();
    __asm__ volatile("mov %%gs:0, %0" : "=r"(first));
    CHECK_EQ(first, 42);
    CHECK(syscall(SYS_arch_prctl, ARCH_GET_GS, &base) == 0);
    CHECK_EQ(base, area);
    for (int i = 1; i < COUNT(area); i++)
        CHECK_EQ(area[i], 0);
    return unused;
}

static void *set_by_call(void *unused)
{
    uint64_t base;

    warm_up();
    CHECK(syscall(SYS_arch_prctl, ARCH_GET_GS, &base) == 0);
    CHECK_EQ(base, 0);
    CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, area) == 0);
    return check_base(unused);
}

static void run_thread(void *(*body)(void *))
{
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, body, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

int main(void)
{
    guard();
    run_thread(set_by_call);
    if (!(getauxval(AT_HWCAP2) & 2))
        return 0;
    warm_up();
    __asm__ volatile("wrgsbase %0" : : "r"(area));
    run_thread(check_base);
    check_base(NULL);
    return 0;
}
