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

#endif
