/* What the filter asks of libseccomp, where its older releases differ from this one. */
#include "unit.h"

#include "os/seccomp/filter.h"

#include <seccomp.h>
#include <sys/syscall.h>

static bool has_other_attribute;

/* Takes the place of the library's. */
int seccomp_attr_set(scmp_filter_ctx ctx, enum scmp_filter_attr attr, uint32_t value)
{
    has_other_attribute |= attr != SCMP_FLTATR_ACT_BADARCH;
    return 0;
}

static void a_tree_is_asked_for_only_with_rules(void **state)
{
    for (int rules = 0; rules <= 1; rules++) {
        struct filter *filter = filter_create(true);

        assert_true(!rules || filter_let_through(filter, SYS_getpid));
        assert_true(filter_compile(filter));
        assert_int_equal(has_other_attribute, rules && (SCMP_VER_MAJOR > 2 || SCMP_VER_MINOR >= 5));
        filter_free(filter);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tree_is_asked_for_only_with_rules)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
