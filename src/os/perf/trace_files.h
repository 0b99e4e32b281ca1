/* The kernel's tracefs: where it is, and the layout of a tracepoint's records. */
#ifndef OS_PERF_TRACE_FILES_H
#define OS_PERF_TRACE_FILES_H

#include "base/buffer.h"
#include "base/diagnostic.h"

#define TRACE_FILES_CLOSED "tracefs is closed to this user"
/* Our ftrace instances are called this, then a pid, a dash and their purpose. */
#define TRACE_FILES_INSTANCE "sctrace-"

/* Where it is not mounted, this mounts it for this process alone. It also removes the instances
 * that a killed sctrace has left. Null, with the reason as a phrase, if it cannot be read. */
const char *trace_files_directory(struct error *reason);

enum { TRACEPOINT_FIELDS = 5 };

struct tracepoint {
    uint16_t id;
    struct tracepoint_field {
        uint16_t offset;
        uint16_t size; /* 0 if this kernel lacks it */
    } fields[TRACEPOINT_FIELDS];
};

/* The name is "SYSTEM:EVENT", and those of its fields have spaces between them. Fails with ENOENT
 * if the kernel has no such tracepoint. */
bool tracepoint_find(const char *name, const char *fields, struct tracepoint *point,
                     struct error *reason);

/* A field that is an integer, zero-extended. A record need not be aligned. */
static inline uint64_t tracepoint_number(const struct tracepoint *point, const uint8_t *record,
                                         unsigned index)
{
    struct tracepoint_field field = point->fields[index];
    uint64_t number = 0;

    if (field.size == sizeof number)
        memcpy(&number, record + field.offset, sizeof number);
    else if (field.size < sizeof number)
        memcpy(&number, record + field.offset, field.size);
    return number;
}

#endif
