/* The exit statuses that are sctrace's own. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

enum {
    STATUS_EXCEEDED = 123, /* a budget, or --fail-over */
    STATUS_FAILED = 125,
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
};

#endif
