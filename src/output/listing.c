#include "output/listing.h"

#include "base/array.h"
#include "base/clock.h"
#include "event/event.h"
#include "model/operation.h"
#include "output/listing_ids.h"
#include "output/listing_line.h"

#include <stdlib.h>
#include <sys/wait.h>

/* What a task's next line depends on. Most tasks need none. */
struct memo {
    uint64_t task;
    const char *interrupted; /* a call that restart_syscall will take up again */
    uint64_t previous_ns;
    uint32_t nesting;
    struct line_split split;
    int32_t begun_as;   /* the id under which a call's first part was written, or 0 */
    uint64_t open_task; /* with -ff, as in the listing */
    UT_hash_handle hh;
};

struct listing {
    struct listing_options options;
    struct writer *out;
    struct emitter emitter;
    struct wall_clock clock;
    struct emit_methods methods;
    void (*add)(const struct listing_line *line);
    void *context;
    struct memo *memos;
    struct listing_ids ids;
    struct buffer frame_texts;
    bool has_functions;   /* the other forms of the listing have none */
    uint64_t previous_ns; /* of the last line; NEVER before the first */
    uint64_t open_task;   /* whose blocked call has a line with no end yet; or 0 */
};

struct listing *listing_create(const struct listing_options *options, struct writer *out)
{
    struct listing *listing = memory_zeroed(1, sizeof *listing);

    listing->options = *options;
    listing->out = out;
    listing->previous_ns = NEVER;
    listing->add = options->json ? listing_add_json : listing_add_text;
    if (options->json) {
        emitter_start_json(&listing->emitter, &out->pending);
    } else {
        emitter_start_text(&listing->emitter, &out->pending, options->color);
        emitter_set_style(&listing->emitter, options->style, &listing->methods);
    }
    return listing;
}

void listing_free(struct listing *listing)
{
    if (!listing)
        return;
    HASH_RELEASE(listing->memos, free);
    listing_ids_free(&listing->ids);
    listing_free_frame_texts(&listing->frame_texts);
    free(listing);
}

void listing_set_form(struct listing *listing, void (*add)(const struct listing_line *line),
                      void *context)
{
    listing->add = add;
    listing->context = context;
}

void listing_redirect(struct listing *listing, struct writer *out)
{
    listing->out = out;
    listing->emitter.out = &out->pending;
}

static struct memo *find_memo(struct listing *listing, uint64_t task, bool create)
{
    struct memo *found;

    HASH_FIND(hh, listing->memos, &task, sizeof task, found);
    if (!found && create) {
        found = memory_zeroed(1, sizeof *found);
        *found = (struct memo){.task = task, .previous_ns = NEVER};
        HASH_ADD(hh, listing->memos, task, sizeof task, found);
    }
    return found;
}

/* The name is null if the task's last call was not interrupted. */
static void note_interruption(struct listing *listing, uint64_t task, const char *name)
{
    struct memo *memo = find_memo(listing, task, name);

    if (memo)
        memo->interrupted = name;
}

/* A call that began before the previous line did counts at its end, as strace's "resumed" does. */
static void find_relative_time(struct listing *listing, struct listing_line *line)
{
    uint64_t *previous = listing->options.relative_by_thread
                             ? &find_memo(listing, line->event->task, true)->previous_ns
                             : &listing->previous_ns;
    uint64_t from = *previous == NEVER ? line->time_ns : *previous;
    uint64_t to = line->time_ns >= from ? line->time_ns : MAX(line->event->time_ns, from);

    line->relative_ns = to - from;
    if (line->event->kind != EVENT_BLOCKED || line->part != PART_WHOLE)
        *previous = to;
}

static uint64_t *find_open_task(struct listing *listing, uint64_t task)
{
    return listing->options.separately ? &find_memo(listing, task, true)->open_task
                                       : &listing->open_task;
}

static void end_open_line(struct listing *listing, uint64_t *open_task)
{
    if (*open_task)
        buffer_add_text(&listing->out->pending, LISTING_UNFINISHED "\n");
    *open_task = 0;
}

void listing_end_line(struct listing *listing)
{
    end_open_line(listing, &listing->open_task);
}

bool listing_has_open_file(struct listing *listing, uint64_t task)
{
    const struct memo *memo = find_memo(listing, task, false);

    return memo && memo->open_task;
}

static void add_line(struct listing *listing, struct listing_line *line)
{
    uint64_t *open_task = find_open_task(listing, line->event->task);

    if (line->part != PART_REST)
        end_open_line(listing, open_task);
    *open_task = line->part == PART_OPEN ? line->event->task : 0;
    if (listing->options.relative_times && line->part != PART_REST)
        find_relative_time(listing, line);
    line->frame_texts = &listing->frame_texts;
    line->context = listing->context;
    listing->add(line);
    if (line->part != PART_OPEN)
        buffer_add_char(&listing->out->pending, '\n');
    writer_commit(listing->out);
}

static void add_call_in_parts(struct listing *listing, struct listing_line *line)
{
    uint64_t task = line->event->task;
    bool blocked = line->event->kind == EVENT_BLOCKED;
    struct memo *memo = find_memo(listing, task, blocked);

    /* An exec can give a thread another id, and with -ff another file. */
    if (memo && memo->begun_as != line->task->tid && listing->options.separately) {
        memo->open_task = 0;
        memo->begun_as = 0;
    }
    if (blocked) {
        line->part = listing->options.owns_file && !line->stack ? PART_OPEN : PART_UNFINISHED;
    } else if (memo && memo->begun_as) {
        line->part = *find_open_task(listing, task) == task ? PART_REST : PART_RESUMED;
        line->split = memo->split;
        if (line->part == PART_RESUMED)
            line->time_ns = line->event->time_ns;
    }
    add_line(listing, line);
    if (memo)
        memo->begun_as = blocked ? line->task->tid : 0;
    if (blocked)
        memo->split = listing_split_of(line->walk);
}

static void show_call(struct listing *listing, struct listing_line line)
{
    const struct listing_options *options = &listing->options;
    const struct event_call *call = EVENT_AS(event_call, line.event);
    const struct call_row *row = call_of_event(call);
    struct evidence evidence = evidence_of_call(call);
    struct decode_depth *depth = &line.depth;
    struct event_call preview;
    struct walk walk;

    depth->verbose = options->verbose && selection_matches(options->verbose, call, row, &evidence);
    detail_deepen(options->detail, row, depth);
    detail_flatten(options->detail, call, row, &evidence, depth);
    line.dumps = detail_dumps(options->detail, call, row, &evidence);
    if (call->head.kind == EVENT_BLOCKED) {
        preview = *call;
        preview.head.flags |= CALL_UNFINISHED;
        call = &preview;
    }
    walk_start(&walk, call, row, &evidence, depth, &listing->emitter);
    bool resumes = row && row->id == CALL_restart_syscall;
    const struct memo *earlier = resumes ? find_memo(listing, call->head.task, false) : NULL;

    walk.resumed = earlier ? earlier->interrupted : NULL;
    line.walk = &walk;
    if (options->stacks)
        line.stack = stacks_of_call(&line.model->stacks, EVENT_AS(event_call, line.event));
    line.time_ns = event_call_start(call);
    if (options->to_file && listing->add == listing_add_text)
        add_call_in_parts(listing, &line);
    else
        add_line(listing, &line);
    if (call->head.flags & CALL_UNFINISHED)
        return;
    if (!row || call->result != -ERESTART_RESTARTBLOCK)
        note_interruption(listing, call->head.task, NULL);
    else if (!resumes)
        note_interruption(listing, call->head.task, row->name);
}

static bool shows_exit(const struct listing_options *options, const struct event_exit *end)
{
    /* Being let go is not something that the program did, so the text has no line for it. */
    if (end->head.flags & EXIT_RELEASED)
        return options->json && !options->hides_exits;
    if (end->head.flags & EXIT_SUPERSEDED)
        return !options->hides_superseded;
    return WIFSIGNALED(end->status) || !options->hides_exits;
}

static uint32_t follow_nesting(struct listing *listing, const struct event *event)
{
    struct memo *memo = find_memo(listing, event->task, true);

    if (event->kind == EVENT_EXEC)
        memo->nesting = 0;
    if (event->kind != EVENT_FUNCTION)
        return memo->nesting;
    uint32_t depth = EVENT_AS(event_function, event)->depth;

    memo->nesting = depth + (event->flags & FUNCTION_NESTS ? 1 : 0);
    return depth;
}

void listing_skip(struct listing *listing, const struct event *event)
{
    bool ends_call = event->kind == EVENT_CALL || event->kind == EVENT_EXIT;
    struct memo *memo = ends_call ? find_memo(listing, event->task, false) : NULL;

    listing_ids_observe(&listing->ids, event);
    if (memo)
        memo->begun_as = 0;
    if (memo && event->kind == EVENT_EXIT) {
        end_open_line(listing, &memo->open_task);
        HASH_DEL(listing->memos, memo);
        free(memo);
    }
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
        .depth.string_limit = listing->options.string_limit,
        .depth.paths = listing->options.paths,
        .depth.file_details = listing->options.file_details,
        .depth.name_of_task = listing->options.task_names ? model_name_of_task : NULL,
        .depth.model = model,
        .depth.outer_ids = listing->options.outer_ids,
    };

    if (listing->options.task_names || listing->options.outer_ids)
        listing_ids_lend(&listing->ids, event->task, &line.depth);
    listing->has_functions |= event->kind == EVENT_FUNCTION && !listing->context;
    if (listing->has_functions && task && event->kind != EVENT_EXIT)
        line.nesting = follow_nesting(listing, event);
    switch (event->kind) {
    case EVENT_FUNCTION:
        if (listing->options.stacks && function_event_is_entry(event))
            line.stack = model->visit.stack;
        if (listing->has_functions)
            add_line(listing, &line);
        break;
    case EVENT_CALL:
    case EVENT_BLOCKED:
        show_call(listing, line);
        break;
    case EVENT_SIGNAL:
        if (listing->options.stacks)
            line.stack = stacks_of_trailer(&model->stacks, event, sizeof(struct event_signal));
        add_line(listing, &line);
        break;
    case EVENT_OPERATION:
        if (operation_was_submitted(EVENT_AS(event_call, event)) && !listing->context)
            add_line(listing, &line);
        break;
    case EVENT_TASK:
        listing_skip(listing, event);
        break;
    case EVENT_STOP:
        add_line(listing, &line);
        break;
    case EVENT_EXIT:
        if (shows_exit(&listing->options, EVENT_AS(event_exit, event)))
            add_line(listing, &line);
        listing_skip(listing, event);
        break;
    default:
        break;
    }
}
