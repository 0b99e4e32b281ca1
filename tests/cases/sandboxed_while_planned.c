/* A large program installs a filter between a tracer's first look at it and its second. */
#include "check.h"

#include <linux/filter.h>
#include <linux/seccomp.h>

__asm__(".text\n .fill 5 << 20, 1, 0xcc\n");

int main(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_memfd_create, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    guard();
    for (int i = 0; i < 10 * WARM; i++) {
        if (i == WARM)
            CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                        &(struct sock_fprog){COUNT(rules), rules}) == 0);
        CHECK(getppid() > 0);
    }
    return 0;
}
