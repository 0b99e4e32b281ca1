/* denying CALL COMMAND...: runs it under a filter that refuses that call, as containers do. With
 * "unknown", the filter kills for a number that no call has, as a list of allowed calls does. */
#include "cases/check.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>

enum { FIRST_UNKNOWN = 1000 };

static unsigned number_of(const char *call)
{
    if (strcmp(call, "ptrace") == 0)
        return SYS_ptrace;
    if (strcmp(call, "shmat") == 0)
        return SYS_shmat;
    CHECK(strcmp(call, "uname") == 0);
    return SYS_uname;
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    int unknown = strcmp(argv[1], "unknown") == 0;
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | (unknown ? BPF_JGE : BPF_JEQ) | BPF_K,
                 unknown ? FIRST_UNKNOWN : number_of(argv[1]), 0, 1),
        BPF_STMT(BPF_RET | BPF_K, unknown ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };

    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(code), code}) == 0);
    execvp(argv[2], argv + 2);
    FAIL("cannot run %s", argv[2]);
}
