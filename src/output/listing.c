#include "output/listing.h"

#include "event/event.h"
#include "output/listing_line.h"

#include <stdlib.h>

/* A call that restart_syscall will take up again. */
struct interruption {
    uint64_t task;
    const char *name;
    UT_hash_handle hh;
};

struct listing {
    struct listing_options options;
    struct writer *out;
    struct emitter emitter;
    struct wall_clock clock;
    struct interruption *interruptions;
};

struct listing *listing_create(const struct listing_options *options, struct writer *out)
{
    struct listing *listing = memory_zeroed(1, sizeof *listing);

    listing->options = *options;
    listing->out = out;
    if (options->json)
        emitter_start_json(&listing->emitter, &out->pending);
    else
        emitter_start_text(&listing->emitter, &out->pending, options->color);
    return listing;
}

void listing_free(struct listing *listing)
{
    if (!listing)
        return;
    struct interruption *next = listing->interruptions;

    HASH_CLEAR(hh, listing->interruptions);
    while (next) {
        struct interruption *interruption = next;

        next = interruption->hh.next;
        free(interruption);
    }
    free(listing);
}

static struct interruption *find_interruption(const struct listing *listing, uint64_t task)
{
    struct interruption *found;

    HASH_FIND(hh, listing->interruptions, &task, sizeof task, found);
    return found;
}

/* With no name, forgets the task. */
static void note_interruption(struct listing *listing, uint64_t task, const char *name)
{
    struct interruption *found = find_interruption(listing, task);

    if (name && !found) {
        found = memory_zeroed(1, sizeof *found);
        found->task = task;
        HASH_ADD(hh, listing->interruptions, task, sizeof task, found);
    }
    if (name) {
        found->name = name;
    } else if (found) {
        HASH_DEL(listing->interruptions, found);
        free(found);
    }
}

static void add_line(struct listing *listing, const struct listing_line *line)
{
    if (listing->options.json)
        listing_add_json(line);
    else
        listing_add_text(line);
    buffer_add_char(&listing->out->pending, '\n');
    writer_commit(listing->out);
}

static void show_call(struct listing *listing, struct listing_line line)
{
    const struct listing_options *options = &listing->options;
    const struct event_call *call = EVENT_AS(event_call, line.event);
    const struct call_row *row = call_of_event(call);
    struct evidence evidence = evidence_of_call(call);
    struct decode_depth depth = {
        .string_limit = options->string_limit,
        .verbose = options->verbose && selection_matches(options->verbose, call, row, &evidence),
        .paths = options->paths,
    };
    struct event_call preview;
    struct walk walk;

    if (call->head.kind == EVENT_BLOCKED) {
        preview = *call;
        preview.head.flags |= CALL_UNFINISHED;
        call = &preview;
    }
    walk_start(&walk, call, row, &evidence, &depth, &listing->emitter);
    bool resumes = row && row->id == CALL_restart_syscall;
    const struct interruption *earlier =
        resumes ? find_interruption(listing, call->head.task) : NULL;

    walk.resumed = earlier ? earlier->name : NULL;
    line.walk = &walk;
    line.time_ns = event_call_start(call);
    add_line(listing, &line);
    if (call->head.flags & CALL_UNFINISHED)
        return;
    if (!row || call->result != -ERESTART_RESTARTBLOCK)
        note_interruption(listing, call->head.task, NULL);
    else if (!resumes)
        note_interruption(listing, call->head.task, row->name);
}

void listing_show(struct listing *listing, const struct event *event, const struct model *model,
                  const struct task *task)
{
    struct listing_line line = {
        .options = &listing->options,
        .event = event,
        .model = model,
        .task = task,
        .emitter = &listing->emitter,
        .clock = &listing->clock,
        .time_ns = event->time_ns,
    };

    switch (event->kind) {
    case EVENT_CALL:
    case EVENT_BLOCKED:
        show_call(listing, line);
        break;
    case EVENT_SIGNAL:
    case EVENT_STOP:
        add_line(listing, &line);
        break;
    case EVENT_EXIT:
        note_interruption(listing, event->task, NULL);
        /* Being let go is not something that the program did, so the text has no line for it. */
        if (listing->options.json || !(event->flags & EXIT_RELEASED))
            add_line(listing, &line);
        break;
    default:
        break;
    }
}
