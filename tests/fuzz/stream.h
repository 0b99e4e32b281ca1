/* A made-up run with every kind of event and chunk, for seeds that are the same every time. */
#ifndef FUZZ_STREAM_H
#define FUZZ_STREAM_H

#include "abi/call.h"
#include "base/clock.h"
#include "event/event.h"
#include "event/evidence.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>

enum { STREAM_DATA = 0x1000, STREAM_TIME = 0x2000 };

struct stream {
    struct buffer events;
    size_t last; /* where the last event starts */
    uint64_t time_ns;
};

#define FOR_EACH_EVENT(each, events)                              \
    for (const struct event *each = (const void *)(events)->data; \
         (const char *)(each) < (events)->data + (events)->size;  \
         (each) = (const void *)((const char *)(each) + (each)->size))

/* Adds to the last event. */
static inline void stream_extend(struct stream *stream, const void *bytes, size_t size)
{
    buffer_add(&stream->events, bytes, size);
    buffer_add_repeated(&stream->events, 0, align_up(size, EVENT_ALIGNMENT) - size);
    ((struct event *)(void *)(stream->events.data + stream->last))->size =
        (uint32_t)(stream->events.size - stream->last);
}

static inline void stream_add(struct stream *stream, enum event_kind kind, uint64_t task,
                              void *fixed, size_t size)
{
    struct event *event = fixed;

    event->kind = (uint16_t)kind;
    event->task = task;
    event->time_ns = stream->time_ns += kind == EVENT_START ? 0 : 3 * MILLISECOND;
    stream->last = stream->events.size;
    stream_extend(stream, event, size);
}

#define STREAM_ADD(stream, kind, task, type, ...) \
    stream_add(stream, kind, task, &(struct type){__VA_ARGS__}, sizeof(struct type))
#define STREAM_TEXT(stream, text) stream_extend(stream, text, sizeof(text))

static inline void stream_chunk(struct stream *stream, struct chunk *chunk, size_t fixed_size,
                                const void *rest, size_t size)
{
    chunk->size = (uint32_t)(fixed_size + size);
    stream_extend(stream, chunk, fixed_size);
    stream_extend(stream, rest, size);
}

static inline void stream_memory(struct stream *stream, enum phase phase, uint64_t address,
                                 const void *bytes, size_t size)
{
    struct chunk_memory chunk = {{0, CHUNK_MEMORY, (uint8_t)phase, 0}, address};

    stream_chunk(stream, &chunk.head, sizeof chunk, bytes, size);
}

/* A socket's endpoints follow its path, from the T of TCP. */
static inline void stream_file(struct stream *stream, enum phase phase, int fd, enum file_kind kind,
                               const char *path)
{
    struct chunk_file chunk = {{0, CHUNK_FILE, (uint8_t)phase, FILE_INTERNET | FILE_CONNECTED},
                               fd,
                               (uint16_t)kind,
                               (uint16_t)strcspn(path, "T"),
                               .inode = 7};

    stream_chunk(stream, &chunk.head, sizeof chunk, path, strlen(path));
}

static inline void stream_call(struct stream *stream, enum event_kind kind, uint64_t task,
                               enum call_id id, int64_t result, const uint64_t args[CALL_MAX_ARGS])
{
    struct event_call call = {.duration_ns = 2 * MILLISECOND, .result = result};

    while (call_by_number(ABI_X86_64, call.number) != call_by_id(id))
        call.number++;
    memcpy(call.args, args, sizeof call.args);
    call.head.flags = kind == EVENT_CALL ? 0 : CALL_UNFINISHED;
    stream_add(stream, kind, task, &call, sizeof call);
    struct chunk_stack stack = {{0, CHUNK_STACK, PHASE_ENTRY, 0}, .stack = 1};

    stream_chunk(stream, &stack.head, sizeof stack, NULL, 0);
}

#define STREAM_CALL(stream, task, result, name, ...)           \
    stream_call(stream, EVENT_CALL, task, CALL_##name, result, \
                (uint64_t[CALL_MAX_ARGS]){__VA_ARGS__})

static inline void stream_add_file_calls(struct stream *stream, uint64_t task)
{
    static const char name[] = "b/\033c";
    struct chunk_cause cause = {{0, CHUNK_CAUSE, PHASE_EXIT, 0}, CAUSE_NO_FILE, .culprit_size = 4};
    struct chunk_disk disk = {{0, CHUNK_DISK, PHASE_EXIT, 0}, 4096, 512};

    STREAM_CALL(stream, task, -ENOENT, openat, (uint64_t)AT_FDCWD, STREAM_DATA);
    stream_memory(stream, PHASE_ENTRY, STREAM_DATA, name, sizeof name);
    stream_file(stream, PHASE_ENTRY, AT_FDCWD, FILE_DIRECTORY, "/a");
    stream_chunk(stream, &cause.head, sizeof cause, "/a/bnear", 8);
    STREAM_CALL(stream, task, 4, openat, 3, STREAM_DATA);
    stream_memory(stream, PHASE_ENTRY, STREAM_DATA, name, sizeof name);
    stream_file(stream, PHASE_EXIT, 4, FILE_REGULAR, "c");
    STREAM_CALL(stream, task, 1, read, 4, STREAM_DATA, 1);
    stream_file(stream, PHASE_ENTRY, 4, FILE_REGULAR, "/a/</script>\377");
    stream_memory(stream, PHASE_EXIT, STREAM_DATA, "x", 1);
    stream_chunk(stream, &disk.head, sizeof disk, NULL, 0);
    STREAM_CALL(stream, task, 9, sendfile, 5, 4, 0, 9);
    stream_file(stream, PHASE_ENTRY, 5, FILE_SOCKET, "socket:[7]TCP:[10.0.0.1:80->10.0.0.2:81]");
    STREAM_CALL(stream, task, 0, fsync, 4);
    stream_file(stream, PHASE_ENTRY, 4, FILE_REGULAR, "/a/b");
    STREAM_CALL(stream, task, 5, dup2, 4, 5);
    STREAM_CALL(stream, task, 0, close, 4);
}

static inline void stream_add_calls(struct stream *stream, uint64_t task)
{
    struct chunk_lock lock = {{0, CHUNK_LOCK, PHASE_ENTRY, 0}, .frame = 1};

    stream_add_file_calls(stream, task);
    STREAM_CALL(stream, task, 0, poll, STREAM_DATA, 1, 2);
    stream_memory(stream, PHASE_ENTRY, STREAM_DATA, (int32_t[]){3, 1}, 8);
    STREAM_CALL(stream, task, 0, nanosleep, STREAM_TIME);
    stream_memory(stream, PHASE_ENTRY, STREAM_TIME, (int64_t[]){0, 1000}, 16);
    STREAM_CALL(stream, task, 0, futex, STREAM_DATA, FUTEX_WAIT_PRIVATE, 2);
    stream_memory(stream, PHASE_ENTRY, STREAM_DATA, (int32_t[10]){2, 0, 8, 1}, 40);
    stream_chunk(stream, &lock.head, sizeof lock, NULL, 0);
    STREAM_CALL(stream, task, 1, futex, STREAM_DATA, FUTEX_WAKE_PRIVATE, 1);
    STREAM_CALL(stream, task, 9, wait4, UINT32_MAX);
}

static inline void stream_add_start(struct stream *stream)
{
    STREAM_ADD(stream, EVENT_START, 0, event_start, .epoch_ns = SECOND, .engine = ENGINE_PTRACE,
               .wants = UINT32_MAX, .string_limit = 32, .ticks_per_second = 100);
    STREAM_TEXT(stream, "execname=a) b (c\0calls=all\0verbose=all\0exec=environment");
    STREAM_ADD(stream, EVENT_TASK, 1, event_task, .head.flags = TASK_PREEXISTING, .process = 1,
               .tid = 7, .pid = 7, .name = "a) b (c");
    STREAM_ADD(stream, EVENT_TASK, 2, event_task, .process = 1, .creator = 1, .tid = 8, .pid = 7);
    for (uint32_t id = 1; id <= 2; id++) {
        STREAM_ADD(stream, EVENT_FRAME, 0, event_frame, .id = id, .line = 5, .offset = id,
                   .object_size = 4, .symbol_size = 3, .source_size = 3);
        STREAM_TEXT(stream, "/a/bf;\033f.c");
    }
    STREAM_ADD(stream, EVENT_STACK, 0, event_stack, .id = 1, .depth = 2);
    stream_extend(stream, (uint32_t[]){1, 2}, 8);
}

static inline void stream_add_process(struct stream *stream)
{
    STREAM_ADD(stream, EVENT_TASK, 3, event_task, .process = 3, .creator = 1, .tid = 9, .pid = 9,
               .parent_pid = 7);
    STREAM_ADD(stream, EVENT_EXEC, 3, event_exec, .name = "child");
    STREAM_ADD(stream, EVENT_COMMAND, 3, event_command, .size = 8);
    STREAM_TEXT(stream, "child\0\n");
    STREAM_CALL(stream, 3, 0, execve, STREAM_DATA);
    STREAM_ADD(stream, EVENT_NAME, 3, event_name, .name = "\033[2J");
    STREAM_ADD(stream, EVENT_SIGNAL, 3, event_signal, .number = SIGTSTP, .info = {SIGTSTP});
    STREAM_ADD(stream, EVENT_STOP, 3, event_stop, .signal = SIGTSTP);
    STREAM_ADD(stream, EVENT_CPU, 3, event_cpu, .user_ticks = 2, .kernel_ticks = 1);
    STREAM_ADD(stream, EVENT_CPU_TIME, 3, event_cpu_time, .used_ns = MILLISECOND);
    STREAM_ADD(stream, EVENT_EXIT, 3, event_exit, .status = 256);
    STREAM_ADD(stream, EVENT_GAP, 0, event_gap, .gap = GAP_IO_URING);
}

static inline void stream_add_waits(struct stream *stream)
{
    for (uint64_t task = 1; task <= 2; task++) {
        const uint64_t args[CALL_MAX_ARGS] = {STREAM_DATA, FUTEX_WAIT, 2};
        struct wait_party other = {.tid = (int32_t)(9 - task), .pid = 7};

        stream_call(stream, EVENT_BLOCKED, task, CALL_futex, 0, args);
        STREAM_ADD(stream, EVENT_WAIT, task, event_wait, .head.flags = WAIT_STEADY,
                   .object = STREAM_DATA, .kind = WAIT_MUTEX, .state = 'S');
        stream_extend(stream, &other, sizeof other);
        stream_call(stream, EVENT_PENDING, task, CALL_futex, 0, args);
        STREAM_ADD(stream, EVENT_SCHEDULE, task, event_schedule, .running_ns = 100, .queued_ns = 20,
                   .held_ns = 30, .asleep_ns = MILLISECOND);
    }
    STREAM_ADD(stream, EVENT_CLOCK, 0, event, .size = 0);
}

static inline void stream_add_samples(struct stream *stream)
{
    STREAM_ADD(stream, EVENT_SAMPLER, 0, event_sampler, .head.flags = SAMPLER_TIMED,
               .sampler = SAMPLER_PERF, .frequency = 99);
    STREAM_TEXT(stream, "cpu-clock\0why");
    STREAM_ADD(stream, EVENT_SAMPLE, 1, event_sample, .weight = 1000, .stack = 1, .count = 1);
    STREAM_ADD(stream, EVENT_SAMPLE, 2, event_sample, .head.flags = SAMPLE_OFF_CPU | SAMPLE_IN_CALL,
               .weight = 5);
    STREAM_ADD(stream, EVENT_LOSS, 0, event_loss, .loss = LOSS_RECORDS, .count = 3);
    for (uint32_t id = 0; id < 2; id++) {
        STREAM_ADD(stream, EVENT_COUNTER, 0, event_counter, .id = id);
        stream_extend(stream, id ? "instructions\0" : "cycles\0\0\0\0\0\0\0", 14);
        STREAM_ADD(stream, EVENT_READING, id, event_reading, .counter = id, .cpu = -1, .count = 50,
                   .enabled_ns = 20, .running_ns = 10);
    }
}

static inline void stream_add_functions(struct stream *stream)
{
    STREAM_ADD(stream, EVENT_PROBE, 0, event_probe, .frame = 1);
    STREAM_ADD(stream, EVENT_FUNCTION, 1, event_function, .head.flags = FUNCTION_NESTS, .frame = 1);
    STREAM_ADD(stream, EVENT_HOLD, 1, event_hold, .address = STREAM_DATA, .frame = 2, .stack = 1);
    STREAM_ADD(stream, EVENT_HOLD, 1, event_hold, .head.flags = HOLD_RELEASED,
               .address = STREAM_DATA);
    STREAM_ADD(stream, EVENT_FUNCTION, 1, event_function, .head.flags = FUNCTION_RETURNED,
               .frame = 1, .duration_ns = MILLISECOND);
    STREAM_ADD(stream, EVENT_BLOCK, 1, event_block, .address = STREAM_DATA, .size = 100,
               .stack = 1);
    STREAM_ADD(stream, EVENT_BLOCK, 1, event_block, .address = 2 * STREAM_DATA,
               .former = STREAM_DATA);
    STREAM_ADD(stream, EVENT_TITLE, 1, event_title, .text = "a: b");
    STREAM_ADD(stream, EVENT_STALL, 1, event_stall, .stack = 1);
    STREAM_ADD(stream, EVENT_FAMILY_CPU, 0, event_cpu, .user_ticks = 1);
}

static inline void stream_add_end(struct stream *stream)
{
    STREAM_ADD(stream, EVENT_EXIT, 2, event_exit, .head.flags = EXIT_RELEASED);
    STREAM_ADD(stream, EVENT_EXIT, 1, event_exit, .status = SIGSEGV);
    STREAM_ADD(stream, EVENT_END, 0, event, .size = 0);
}

#endif
