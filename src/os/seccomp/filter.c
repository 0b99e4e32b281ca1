#include "os/seccomp/filter.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ACTION_STOP SCMP_ACT_TRACE(FILTER_MARK)
#define SIGN_BIT UINT32_C(0x80000000)

struct filter {
    scmp_filter_ctx context;
    struct buffer program;
};

struct filter *filter_create(bool stop_by_default)
{
    scmp_filter_ctx context = seccomp_init(stop_by_default ? ACTION_STOP : SCMP_ACT_ALLOW);

    if (!context)
        return NULL;
    if (seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, ACTION_STOP) != 0) {
        seccomp_release(context);
        return NULL;
    }
    struct filter *filter = memory_zeroed(1, sizeof *filter);

    filter->context = context;
    return filter;
}

void filter_free(struct filter *filter)
{
    if (!filter)
        return;
    seccomp_release(filter->context);
    buffer_free(&filter->program);
    free(filter);
}

/* Until 2.5.4, libseccomp makes of a binary tree with no rules a filter that ignores the default
 * action. So we ask for a tree only with a rule. */
static bool add_rule(struct filter *filter, uint32_t action, int32_t number,
                     const struct scmp_arg_cmp *test)
{
#if SCMP_VER_MAJOR > 2 || SCMP_VER_MINOR >= 5
    enum { BINARY_TREE = 2 };

    seccomp_attr_set(filter->context, SCMP_FLTATR_CTL_OPTIMIZE, BINARY_TREE);
#endif
    return seccomp_rule_add_array(filter->context, action, number, test != NULL, test) == 0;
}

static bool stop_if_masked(struct filter *filter, int32_t number, unsigned argument, uint32_t mask,
                           uint32_t value)
{
    return add_rule(filter, ACTION_STOP, number,
                    &SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value));
}

bool filter_stop_at(struct filter *filter, int32_t number, struct filter_condition condition)
{
    switch (condition.test) {
    case FILTER_ALWAYS:
        return add_rule(filter, ACTION_STOP, number, NULL);
    case FILTER_EQUALS:
        return stop_if_masked(filter, number, condition.argument, UINT32_MAX, condition.value);
    case FILTER_HAS_BITS:
        return stop_if_masked(filter, number, condition.argument, condition.value, condition.value);
    case FILTER_POSITIVE:
        /* A rule can test an argument only once, and the upper half of an int is garbage. */
        for (uint32_t bit = 1; bit != SIGN_BIT; bit <<= 1)
            if (!stop_if_masked(filter, number, condition.argument, SIGN_BIT | bit, bit))
                return false;
        return true;
    case FILTER_NOT_NULL:
        return add_rule(filter, ACTION_STOP, number,
                        &SCMP_CMP(condition.argument, SCMP_CMP_NE, 0, 0));
    }
    return false;
}

bool filter_let_through(struct filter *filter, int32_t number)
{
    return add_rule(filter, SCMP_ACT_ALLOW, number, NULL);
}

bool filter_compile(struct filter *filter)
{
    enum { LONGEST = BPF_MAXINSNS * sizeof(struct sock_filter) };
    int ends[2];

    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    ssize_t room = fcntl(ends[0], F_GETPIPE_SZ);
    ssize_t size = seccomp_export_bpf(filter->context, ends[1]) == 0
                       ? read(ends[0], buffer_reserve(&filter->program, LONGEST), LONGEST)
                       : -1;

    close(ends[0]);
    close(ends[1]);
    /* A program that fills the pipe may have been cut. */
    if (size <= 0 || size == room || size == LONGEST)
        return false;
    filter->program.size += (size_t)size;
    return true;
}

static bool install(const struct filter *filter)
{
    struct sock_fprog program = {
        (unsigned short)(filter->program.size / sizeof(struct sock_filter)),
        (void *)filter->program.data};

    /* Some kernels would otherwise turn speculation off, and so slow all of the program's code. */
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &program) == 0;
}

int filter_install(const struct filter *filter)
{
    /* Root needs no no_new_privs, and its setuid programs are better off without. */
    if (install(filter) ||
        (errno == EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && install(filter)))
        return 0;
    return errno;
}
