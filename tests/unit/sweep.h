/* Hostile arguments and memory for a call, and what must hold of its lines whatever they are. */
#ifndef UNIT_SWEEP_H
#define UNIT_SWEEP_H

#include "abi/arguments.h"
#include "abi/layout.h"
#include "base/array.h"
#include "event/start.h"
#include "filter/call_data.h"
#include "filter/event_filter.h"
#include "filter/trim.h"
#include "forms.h"

enum { MAX_NESTING = 64 };

struct sweep {
    struct synthetic *tracee;
    uint64_t seed;
    size_t lines;
};

static inline uint64_t next_random(struct sweep *sweep)
{
    sweep->seed = sweep->seed * 6364136223846793005U + 1442695040888963407U;
    return sweep->seed >> 32 | sweep->seed << 32;
}

static inline uint64_t hostile_word(struct sweep *sweep)
{
    static const uint64_t edges[] = {0,          1,          8,         LIMIT,
                                     LIMIT - 1,  LIMIT - 20, INT32_MAX, 0x80000000,
                                     UINT32_MAX, UINT64_MAX, INT64_MAX};
    uint64_t choice = next_random(sweep);

    switch (next_random(sweep) % 6) {
    case 0:
        return edges[choice % ARRAY_LENGTH(edges)];
    case 1:
        return choice;
    case 2:
        return choice % 4;
    case 3:
        return choice % 130;
    default:
        return BASE + choice % MAPPED / 8 * 8;
    }
}

static inline void scramble_memory(struct sweep *sweep)
{
    size_t word = abi_word_size(sweep->tracee->call.abi);

    for (size_t at = 0; at < MAPPED; at += word) {
        enum phase from = next_random(sweep) % 8 ? PHASE_ENTRY : PHASE_EXIT;

        synthetic_put(sweep->tracee, from, BASE + at, &(uint64_t){hostile_word(sweep)}, word);
    }
}

/* Brackets pair up outside strings, and nothing is a control character. */
static inline void assert_well_formed(const char *line)
{
    char expected[MAX_NESTING] = "";
    size_t depth = 0;
    bool quoted = false;
    bool sound = true;

    for (const char *at = line; *at && sound; at++) {
        if ((uint8_t)*at < ' ')
            sound = false;
        else if (*at == '\\')
            sound = *++at != '\0';
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && strchr("([{", *at) && depth < MAX_NESTING)
            expected[depth++] = (char)(*at == '(' ? ')' : *at + 2);
        else if (!quoted && strchr(")]}", *at))
            sound = depth && expected[--depth] == *at;
    }
    if (!sound || depth || quoted)
        fail_msg("malformed: %s", line);
}

/* In JSON, what cannot be read and what was not captured look the same. So the line from the
 * captured chunks must equal the line from all of memory, or capture has missed something. */
static inline void assert_capture_is_complete(struct synthetic *tracee, const char *captured)
{
    SCOPED_BUFFER expected = {0};
    SCOPED_BUFFER chunks = {0};
    struct event_call call = *(const struct event_call *)(const void *)tracee->event.data;

    buffer_add_text(&expected, captured);
    for (enum phase phase = PHASE_ENTRY; phase <= PHASE_EXIT; phase++) {
        struct chunk_memory chunk = {
            {sizeof chunk + MAPPED, CHUNK_MEMORY, (uint8_t)phase, MEMORY_FAULTED}, BASE};

        buffer_add(&chunks, &chunk, sizeof chunk);
        buffer_add(&chunks, tracee->memory[phase], MAPPED);
        struct evidence evidence = evidence_to_capture(&chunks, NULL, phase);

        evidence_add_file(&evidence, 3, &(struct file_facts){.flags = tracee->file_flags});
    }
    assert_string_equal(buffer_text(&expected), synthetic_list_call(tracee, call, &chunks));
}

static inline void run_in_another_style(struct synthetic *tracee, uint64_t choice)
{
    struct selection *all = selection_create();
    struct listing_options usual = tracee->options;

    assert_true(selection_apply(all, "all", NAMING_EXACT, &(struct error){0}));
    tracee->options.detail = &(struct detail){.raw = choice % 8 == 0 ? all : NULL,
                                              .shallow = choice % 8 == 1 ? all : NULL};
    tracee->options.style =
        (struct listing_style){choice / 8 % 4, 1 + choice / 32 % 2, choice / 64 % 2};
    tracee->options.task_names = true;
    assert_well_formed(synthetic_run(tracee));
    tracee->options = usual;
    selection_free(all);
}

static inline void check_piece(void *context, const struct data_piece *piece)
{
    (void)context;
    assert_in_range(piece->data.size, 0, MIN(piece->size, MAPPED));
}

/* What a recording captures of files must be all that a event filter asks for. */
static inline void sift_and_dump(struct synthetic *tracee)
{
    const struct call_row *row = call_of_event(&tracee->call);
    struct probe probe = {synthetic_read, synthetic_describe, tracee};
    SCOPED_BUFFER chunks = {0};
    struct evidence evidence = evidence_to_capture(&chunks, &probe, tracee->phase = PHASE_ENTRY);
    struct event_filter event_filter = {0};

    assert_true(path_set_add(&event_filter.paths, "/**/a?b", &(struct error){0}));
    event_filter_capture_files(&tracee->call, row, &evidence);
    size_t recorded = chunks.size;

    event_filter_passes_files(&event_filter, &tracee->call, row, &evidence);
    assert_int_equal(chunks.size, recorded);
    event_filter_free(&event_filter);
    evidence = evidence_to_capture(&chunks, &probe, tracee->phase = PHASE_EXIT);
    if (row && call_data_directions(row))
        call_data_visit(&tracee->call, row, &evidence, check_piece, NULL);
}

static inline struct trim *start_trim(const struct synthetic *tracee)
{
    static const struct detail no_dumps;
    struct trim *trim = trim_create(UINT32_MAX, &no_dumps);
    struct event_start start = {.head.kind = EVENT_START,
                                .wants = WANT_LOCKS,
                                .string_limit = tracee->options.string_limit};
    SCOPED_BUFFER event = {0};

    buffer_add(&event, &start, sizeof start);
    start_add_property(&event, PROPERTY_CALLS, "all");
    if (tracee->verbose)
        start_add_property(&event, PROPERTY_VERBOSE, "all");
    assert_true(trim_event(trim, event_seal(&event, 0))->flags & START_TRIMMED);
    return trim;
}

/* Captures and lists the call as text and as JSON, with options that the choice picks. */
static inline void sweep_check_call(struct synthetic *tracee, uint64_t choice)
{
    tracee->call.head.flags = choice % 11 ? 0 : CALL_UNFINISHED;
    if (choice >> 24 & 1)
        synthetic_use_netlink(tracee, (choice >> 25 & 7) * 4);
    else
        tracee->file_flags = 0;
    tracee->verbose = choice >> 8 & 1;
    tracee->options.string_limit = choice >> 9 & 3 ? 32 : (uint32_t)(choice >> 11 & 1);
    tracee->options.json = false;
    tracee->options.paths = choice >> 12 & 1;
    assert_well_formed(synthetic_run(tracee));
    run_in_another_style(tracee, choice >> 13);
    sift_and_dump(tracee);
    tracee->options.json = true;
    tracee->options.paths = false;
    const char *line = synthetic_run(tracee);

    assert_well_formed(line);
    assert_capture_is_complete(tracee, line);
}

#endif
