/* The AIO contexts, io_urings and mapped files of one address space. A tracee is one of its users,
 * and where a function speaks of a call, that is the tracee's pending one. */
#ifndef TRACER_OPERATIONS_QUEUES_H
#define TRACER_OPERATIONS_QUEUES_H

#include "tracer/operations/aio.h"
#include "tracer/operations/mapped.h"
#include "tracer/operations/uring.h"

/* A ring that a thread names by an index. */
struct registration {
    pid_t tid;
    uint32_t index;
    uint64_t inode;
};

struct queues {
    struct address_space *space;
    struct queues *next;
    VECTOR(struct aio_context) contexts;
    VECTOR(struct uring) rings;
    VECTOR(struct registration) registrations;
    struct mapped_files mapped;
    bool has_polled_ring;
    uint64_t disk_bytes[2]; /* read and written, when that was found */
};

struct queues *queues_of(struct operations *operations, const struct tracee *tracee);
void queues_watch_memory(struct queues *queues);
/* Returns whether any is still pending. */
bool queues_harvest(struct trace *trace, const struct tracee *tracee, struct queues *queues);
struct aio_context *queues_find_context(struct queues *queues, const struct tracee *tracee,
                                        bool adds);
/* For a ring that cannot be followed: counts only what the whole process moves to and from
 * disks. */
void queues_give_up_on_ring(struct trace *trace, const struct tracee *tracee,
                            struct queues *queues);
void queues_enter_ring(struct trace *trace, struct tracee *tracee, struct queues *queues);
void queues_note_setup(struct trace *trace, const struct tracee *tracee, struct queues *queues);
void queues_note_registration(const struct tracee *tracee, struct queues *queues);
void queues_end_range(struct operations *operations, const struct tracee *tracee,
                      struct queues *queues, struct code_range range);
/* Before an exec, an exit or detaching, while the tracee's memory can still be read. */
void queues_end_all(struct operations *operations, const struct tracee *tracee,
                    struct queues *queues);
void queues_abandon_all(struct trace *trace, const struct tracee *tracee, struct queues *queues);
void queues_free(struct operations *operations, struct queues *queues);

#endif
