/* The seccomp filter that stops a tracee at some calls and lets it make the rest at full speed.
 * Calls of any ABI but the host's own always stop. */
#ifndef OS_SECCOMP_FILTER_H
#define OS_SECCOMP_FILTER_H

#include <stdbool.h>
#include <stdint.h>

/* Tells our filter's stops from those that the program's own filter asks for. */
enum { FILTER_MARK = 0x5c7a };

enum filter_test {
    FILTER_ALWAYS,
    FILTER_EQUALS,   /* the low 32 bits of the argument are the value */
    FILTER_HAS_BITS, /* it has all the bits of the value */
    FILTER_POSITIVE, /* as an int */
    FILTER_NOT_NULL,
};

struct filter_condition {
    enum filter_test test;
    unsigned argument;
    uint32_t value;
};

struct filter;

/* Null if libseccomp fails. */
struct filter *filter_create(bool stop_by_default);
void filter_free(struct filter *filter);

/* Each names an exception to the default. */
bool filter_stop_at(struct filter *filter, int32_t number, struct filter_condition condition);
bool filter_let_through(struct filter *filter, int32_t number);

/* After the last rule. */
bool filter_compile(struct filter *filter);

/* Irrevocable, in the calling process and all its descendants. Returns an errno or 0. */
int filter_install(const struct filter *filter);

#endif
