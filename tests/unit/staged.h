/* A pretended tracee, whose calls become events the way that a live source makes them: what the
 * capturing code does not ask for is not in the event. */
#ifndef UNIT_STAGED_H
#define UNIT_STAGED_H

#include "abi/call.h"
#include "base/array.h"
#include "event/event.h"
#include "model/polling.h"
#include "model/traffic.h"
#include "unit.h"

enum { STAGE_BASE = 0x10000, STAGE_SIZE = 8192 };

/* The descriptors that every stage has open. */
enum {
    FD_REGULAR = 3,
    FD_PIPE,
    FD_UNIX,
    FD_LOOPBACK,
    FD_REMOTE,
    FD_UNCONNECTED,
    FD_TIMER,
    FD_SIGNALS,
    FD_UNKNOWABLE,
};

struct stage {
    enum abi abi;
    uint8_t memory[STAGE_SIZE];
    size_t used;
    size_t bytes_read;
    union {
        struct event_call call;
        uint64_t room[STAGE_SIZE / sizeof(uint64_t)];
    };
};

/* Returns the address of the copy. */
static inline uint64_t stage_bytes(struct stage *stage, const void *bytes, size_t size)
{
    assert_true(stage->used + size <= STAGE_SIZE);
    memcpy(stage->memory + stage->used, bytes, size);
    stage->used += size;
    return STAGE_BASE + stage->used - size;
}

static inline uint64_t stage_words(struct stage *stage, const uint64_t *words, size_t count)
{
    uint64_t address = STAGE_BASE + stage->used;

    for (size_t i = 0; i < count; i++)
        stage_bytes(stage, &words[i], stage->abi == ABI_I386 ? 4 : 8);
    return address;
}

#define STAGE_WORDS(stage, ...) \
    stage_words(stage, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8)

static inline size_t stage_read(void *context, uint64_t address, void *out, size_t size)
{
    struct stage *stage = context;
    uint64_t offset = address - STAGE_BASE;

    if (offset >= stage->used)
        return 0;
    size = MIN(size, stage->used - offset);
    memcpy(out, stage->memory + offset, size);
    stage->bytes_read += size;
    return size;
}

static inline bool stage_describe(void *context, int fd, struct file_facts *facts)
{
    static const struct file_facts files[] = {
        [FD_REGULAR] = {.kind = FILE_REGULAR, .inode = 42, .path = "/data", .path_size = 5},
        [FD_PIPE] = {.kind = FILE_PIPE},
        [FD_UNIX] = {.kind = FILE_SOCKET},
        [FD_LOOPBACK] = {.kind = FILE_SOCKET,
                         .flags = FILE_INTERNET | FILE_CONNECTED | FILE_LOOPBACK},
        [FD_REMOTE] = {.kind = FILE_SOCKET, .flags = FILE_INTERNET | FILE_CONNECTED},
        [FD_UNCONNECTED] = {.kind = FILE_SOCKET, .flags = FILE_INTERNET},
        [FD_TIMER] = {.kind = FILE_TIMER},
        [FD_SIGNALS] = {.kind = FILE_SIGNALS},
    };

    if (fd < FD_REGULAR || fd >= FD_UNKNOWABLE)
        return false;
    *facts = files[fd];
    return true;
}

static inline struct probe stage_probe(struct stage *stage)
{
    return (struct probe){stage_read, stage_describe, stage};
}

/* Ends the stage's call with these chunks. */
static inline const struct event_call *stage_seal(struct stage *stage, const struct buffer *chunks)
{
    assert_true(chunks->size <= sizeof stage->room - sizeof stage->call);
    if (chunks->size)
        memcpy((char *)stage->room + sizeof stage->call, chunks->data, chunks->size);
    stage->call.head.size = (uint32_t)(sizeof stage->call + chunks->size);
    return &stage->call;
}

static inline void stage_number(struct event_call *call, enum call_id id)
{
    for (call->number = 0; call->number < call_number_limit(call->abi); call->number++)
        if (call_of_event(call) == call_by_id(id))
            return;
    for (call->number = 0; call->number < call_number_limit(call->abi); call->number++)
        for (call->subcall = 1; call->subcall < CALL_SUBCALL_LIMIT; call->subcall++)
            if (call_of_event(call) == call_by_id(id))
                return;
    fail_msg("the ABI has no %s", call_by_id(id)->name);
}

static inline struct event_call *stage_call(struct stage *stage, enum call_id id, int64_t result,
                                            const uint64_t args[CALL_MAX_ARGS])
{
    struct event_call *call = &stage->call;
    struct probe probe = stage_probe(stage);
    SCOPED_BUFFER chunks = {0};

    *call = (struct event_call){.head = {.kind = EVENT_CALL, .flags = CALL_UNFINISHED},
                                .abi = (uint16_t)stage->abi};
    stage_number(call, id);
    memcpy(call->args, args, sizeof call->args);
    for (enum phase phase = PHASE_ENTRY; phase <= PHASE_EXIT; phase++) {
        struct evidence evidence = evidence_to_capture(&chunks, &probe, phase);

        traffic_capture(call, call_by_id(id), &evidence);
        polling_capture(call, call_by_id(id), &evidence);
        call->head.flags = 0;
        call->result = result;
    }
    stage_seal(stage, &chunks);
    return call;
}

/* STAGE_CALL(&stage, read, 5, fd, buffer, size) is a read that returned 5. */
#define STAGE_CALL(stage, name, result, ...) \
    stage_call(stage, CALL_##name, result, (uint64_t[CALL_MAX_ARGS]){__VA_ARGS__})

#endif
