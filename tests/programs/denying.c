/* denying ITEM[,ITEM...] COMMAND...: runs it under a filter that refuses calls, as containers do.
 * An item is a name in the table below. It fails with EPERM, or as in NAME=ENOSYS or NAME=EACCES;
 * NAME=KILL kills.
 * "syscall_info" is the ptrace request that fails with EIO before Linux 5.3. With "unknown", the
 * filter kills for a number that no call has, as a list of allowed calls does. With
 * "signal_info" it kills a tracer as soon as that looks at a tracee's signal, and with
 * "restart" or "filtering" it kills for restart_syscall or seccomp. */
#include "cases/check.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>

enum { FIRST_UNKNOWN = 1000, ANY = -1, KILL = -1, LONGEST_FILTER = 256 };
enum { GET_SIGINFO = 0x4202, GET_SYSCALL_INFO = 0x420e };

static const struct rule {
    const char *name;
    unsigned number;
    int first_argument;
    int error;
} rules[] = {
    {"bpf", SYS_bpf, ANY, EPERM},
    {"kcmp", SYS_kcmp, ANY, EPERM},
    {"openat2", SYS_openat2, ANY, EPERM},
    {"perf_event_open", SYS_perf_event_open, ANY, EPERM},
    {"pidfd", SYS_pidfd_getfd, ANY, EPERM},
    {"pidfd", SYS_pidfd_open, ANY, EPERM},
    {"pidfd", SYS_pidfd_send_signal, ANY, EPERM},
    {"process_vm_readv", SYS_process_vm_readv, ANY, EPERM},
    {"process_vm_readv", SYS_process_vm_writev, ANY, EPERM},
    {"ptrace", SYS_ptrace, ANY, EPERM},
    {"sched_attr", SYS_sched_getattr, ANY, EPERM},
    {"sched_attr", SYS_sched_setattr, ANY, EPERM},
    {"seccomp", SYS_prctl, PR_SET_SECCOMP, EPERM},
    {"seccomp", SYS_seccomp, ANY, EPERM},
    {"memfd_create", SYS_memfd_create, ANY, EPERM},
    {"statx", SYS_statx, ANY, EPERM},
    {"syscall_info", SYS_ptrace, GET_SYSCALL_INFO, EIO},
    {"uname", SYS_uname, ANY, EPERM},
};

static struct sock_filter code[LONGEST_FILTER];
static unsigned short length;

static void add(struct sock_filter instruction)
{
    CHECK(length < COUNT(code));
    code[length++] = instruction;
}

static void add_test(size_t offset, unsigned short comparison, unsigned value, unsigned char skip)
{
    add((struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset));
    add((struct sock_filter)BPF_JUMP(BPF_JMP | comparison | BPF_K, value, 0, skip));
}

static void add_verdict(unsigned verdict)
{
    add((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, verdict));
}

static void add_rule(const struct rule *rule, int error)
{
    int conditional = rule->first_argument != ANY;

    add_test(offsetof(struct seccomp_data, nr), BPF_JEQ, rule->number, conditional ? 3 : 1);
    if (conditional)
        add_test(offsetof(struct seccomp_data, args), BPF_JEQ, rule->first_argument, 1);
    add_verdict(error == KILL ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | error);
}

static int error_named(const char *name)
{
    if (strcmp(name, "KILL") == 0)
        return KILL;
    CHECK(strcmp(name, "ENOSYS") == 0 || strcmp(name, "EACCES") == 0);
    return strcmp(name, "ENOSYS") == 0 ? ENOSYS : EACCES;
}

static void add_item(char *item)
{
    const char *name = strsep(&item, "=");
    unsigned short before = length;

    if (strcmp(name, "unknown") == 0) {
        add_test(offsetof(struct seccomp_data, nr), BPF_JGE, FIRST_UNKNOWN, 1);
        add_verdict(SECCOMP_RET_KILL_PROCESS);
    }
    if (strcmp(name, "restart") == 0 || strcmp(name, "filtering") == 0) {
        add_test(offsetof(struct seccomp_data, nr), BPF_JEQ,
                 name[0] == 'r' ? SYS_restart_syscall : SYS_seccomp, 1);
        add_verdict(SECCOMP_RET_KILL_PROCESS);
    }
    if (strcmp(name, "signal_info") == 0) {
        add_test(offsetof(struct seccomp_data, nr), BPF_JEQ, SYS_ptrace, 3);
        add_test(offsetof(struct seccomp_data, args), BPF_JEQ, GET_SIGINFO, 1);
        add_verdict(SECCOMP_RET_KILL_PROCESS);
    }
    for (size_t i = 0; i < COUNT(rules); i++)
        if (strcmp(name, rules[i].name) == 0)
            add_rule(&rules[i], item ? error_named(item) : rules[i].error);
    CHECK(length > before);
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    for (char *items = argv[1]; items;)
        add_item(strsep(&items, ","));
    add_verdict(SECCOMP_RET_ALLOW);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){length, code}) == 0);
    execvp(argv[2], argv + 2);
    FAIL("cannot run %s", argv[2]);
}
