#include "os/filter.h"

#include "base/memory.h"

#include <errno.h>
#include <seccomp.h>
#include <stdlib.h>

#define ACTION_STOP SCMP_ACT_TRACE(FILTER_MARK)
#define SIGN_BIT UINT32_C(0x80000000)

struct filter {
    scmp_filter_ctx context;
};

struct filter *filter_create(bool stop_by_default)
{
    enum { BINARY_TREE = 2 };
    scmp_filter_ctx context = seccomp_init(stop_by_default ? ACTION_STOP : SCMP_ACT_ALLOW);

    if (!context)
        return NULL;
    if (seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, ACTION_STOP) != 0) {
        seccomp_release(context);
        return NULL;
    }
    /* Some kernels would otherwise turn speculation off, and so slow all of the program's code. */
    seccomp_attr_set(context, SCMP_FLTATR_CTL_SSB, 1);
    seccomp_attr_set(context, SCMP_FLTATR_CTL_OPTIMIZE, BINARY_TREE);
    seccomp_attr_set(context, SCMP_FLTATR_API_SYSRAWRC, 1);

    struct filter *filter = memory_zeroed(1, sizeof *filter);

    filter->context = context;
    return filter;
}

void filter_free(struct filter *filter)
{
    if (filter)
        seccomp_release(filter->context);
    free(filter);
}

static bool stop_if_masked(struct filter *filter, int32_t number, unsigned argument, uint32_t mask,
                           uint32_t value)
{
    return seccomp_rule_add(filter->context, ACTION_STOP, number, 1,
                            SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value)) == 0;
}

bool filter_stop_at(struct filter *filter, int32_t number, struct filter_condition condition)
{
    switch (condition.test) {
    case FILTER_ALWAYS:
        return seccomp_rule_add(filter->context, ACTION_STOP, number, 0) == 0;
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
        return seccomp_rule_add(filter->context, ACTION_STOP, number, 1,
                                SCMP_CMP(condition.argument, SCMP_CMP_NE, 0, 0)) == 0;
    }
    return false;
}

bool filter_let_through(struct filter *filter, int32_t number)
{
    return seccomp_rule_add(filter->context, SCMP_ACT_ALLOW, number, 0) == 0;
}

int filter_install(struct filter *filter)
{
    /* Root needs no no_new_privs, and its setuid programs are better off without. */
    seccomp_attr_set(filter->context, SCMP_FLTATR_CTL_NNP, 0);
    if (seccomp_load(filter->context) == 0)
        return 0;
    seccomp_attr_set(filter->context, SCMP_FLTATR_CTL_NNP, 1);
    return -seccomp_load(filter->context);
}
