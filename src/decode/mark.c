/* The listing's own walk, with an emitter that writes nothing and marks the strings it is given.
 * The walk marks the numbers as it reads them. */
#include "decode/walk.h"

#include "abi/calls/signal.h"
#include "event/event.h"

struct marker {
    struct emitter emitter;
    struct evidence *evidence;
};

static void mark_string(struct emitter *emitter, const void *bytes, size_t size, unsigned style)
{
    (void)style;
    evidence_mark(((struct marker *)emitter)->evidence, bytes, size, MARK_READ);
}

static void skip_open(struct emitter *emitter, enum group_kind group, const char *name,
                      uint64_t number)
{
    (void)emitter, (void)group, (void)name, (void)number;
}

static void skip(struct emitter *emitter)
{
    (void)emitter;
}

static void skip_number(struct emitter *emitter, uint64_t number, enum format format)
{
    (void)emitter, (void)number, (void)format;
}

static void skip_symbol(struct emitter *emitter, const char *name, uint64_t number)
{
    (void)emitter, (void)name, (void)number;
}

static void skip_pointer(struct emitter *emitter, uint64_t address)
{
    (void)emitter, (void)address;
}

static void skip_text(struct emitter *emitter, const char *text)
{
    (void)emitter, (void)text;
}

static void skip_count(struct emitter *emitter, uint64_t count, const char *noun)
{
    (void)emitter, (void)count, (void)noun;
}

static void skip_file(struct emitter *emitter, const struct file_facts *facts)
{
    (void)emitter, (void)facts;
}

/* The levels are most of an emitter, and only methods write them, so in a static marker they stay
 * 0. */
static struct emitter *start_marker(struct marker *marker, struct evidence *evidence)
{
    static const struct emit_methods methods = {
        .open = skip_open,
        .close = skip,
        .number = skip_number,
        .symbol = skip_symbol,
        .string = mark_string,
        .pointer = skip_pointer,
        .truth = skip,
        .more = skip,
        .comment = skip_text,
        .count = skip_count,
        .file = skip_file,
        .task_name = skip_text,
    };

    memset(&marker->emitter, 0, offsetof(struct emitter, levels));
    marker->emitter.methods = &methods;
    marker->evidence = evidence;
    return &marker->emitter;
}

void decode_mark(const struct event_call *call, const struct call_row *row,
                 struct evidence *evidence, const struct decode_depth *depth)
{
    static struct marker marker;
    struct walk walk;

    walk_start(&walk, call, row, evidence, depth, start_marker(&marker, evidence));
    walk_arguments(&walk);
    if (event_call_succeeded(call))
        walk_result(&walk);
}

void decode_mark_signal(const struct event_signal *signal, uint8_t *marks)
{
    static const struct event_call no_call = {.head.size = sizeof no_call, .abi = ABI_X86_64};
    /* A siginfo leads to no memory and no files, so nothing looks for chunks in it. */
    struct evidence evidence = {.chunks = (const char *)signal->info, .size = sizeof signal->info};
    const struct decode_depth depth = {0};
    static struct marker marker;
    struct walk walk;

    evidence.marks = marks;
    walk_start(&walk, &no_call, NULL, &evidence, &depth, start_marker(&marker, &evidence));
    walk_bytes(&walk, &type_siginfo, signal->info, sizeof signal->info);
}
