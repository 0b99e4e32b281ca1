/* Errors, which are returned, and notices, which go to standard error at once. */
#ifndef BASE_DIAGNOSTIC_H
#define BASE_DIAGNOSTIC_H

#include <stdbool.h>

enum { DIAGNOSTIC_SIZE = 1024 };

/* One line for the user that names the cause: lower case, with no prefix and no full stop. */
struct error {
    char text[DIAGNOSTIC_SIZE];
};

/* Returns false, so that a failing function can end with `return error_set(...)`. */
bool error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes "sctrace: TEXT" as one line. The text is escaped, so it may quote anything. */
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
