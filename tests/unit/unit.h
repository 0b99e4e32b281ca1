/* cmocka, with the headers that it needs first. */
#ifndef UNIT_H
#define UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Every test takes a state, and few need one. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Prints the reason for tests/harness/unit, which puts it on the test's line. */
#define skip_because(...)                          \
    do {                                           \
        print_message("# skipping: " __VA_ARGS__); \
        print_message("\n");                       \
        skip();                                    \
    } while (0)

#endif
