#include "output/perfetto_code.h"

#include "base/json.h"
#include "event/event.h"
#include "output/perfetto_event.h"
#include "table/stack_text.h"

struct open_call {
    struct event_function entry;
    const struct frame *frame;
    const struct stack *stack; /* or null */
};

struct thread_calls {
    uint64_t task;
    int32_t pid;
    int32_t tid;
    uint64_t exec_ns;              /* when an exec ended them all; or 0 */
    VECTOR(struct open_call) open; /* the outermost first */
    UT_hash_handle hh;
};

static void add_stack(struct buffer *out, const struct stack *stack)
{
    SCOPED_BUFFER name = {0};

    json_open_array(out, "stack");
    for (size_t i = 0; i < stack->depth; i++, name.size = 0) {
        frame_add_label(stack->frames[i], true, &name);
        json_bytes(out, NULL, name.data, name.size);
    }
    json_close_array(out);
}

static void add_object(struct buffer *out, const struct frame *frame)
{
    json_text(out, "object", frame_object_name(frame));
}

/* Opens its "args". With no end, it is an instant. */
static void open_call(struct buffer *out, const struct thread_calls *thread,
                      const struct open_call *call, const uint64_t *end_ns)
{
    uint64_t start_ns = call->entry.head.time_ns;

    trace_event_open(out, end_ns ? "X" : "i", call->frame->symbol, thread->pid, thread->tid,
                     start_ns);
    if (end_ns)
        trace_event_add_time(out, "dur", MAX(*end_ns, start_ns) - start_ns);
    else
        json_text(out, "s", "t");
    json_text(out, "cat", "function");
    json_open_object(out, "args");
    add_object(out, call->frame);
    json_open_array(out, "args");
    for (size_t i = 0; i < FUNCTION_ARGUMENTS; i++)
        json_signed(out, NULL, (int64_t)call->entry.values[i]);
    json_close_array(out);
    if (call->stack)
        add_stack(out, call->stack);
}

static const struct open_call *innermost(const struct thread_calls *thread)
{
    return thread->open.count ? &thread->open.items[thread->open.count - 1] : NULL;
}

/* Those at that depth or deeper have not been seen to return, and now never will. */
static void abandon(struct buffer *out, struct thread_calls *thread, uint64_t depth,
                    uint64_t time_ns)
{
    for (; innermost(thread) && innermost(thread)->entry.depth >= depth; thread->open.count--) {
        open_call(out, thread, innermost(thread), &time_ns);
        json_boolean(out, "unfinished", true);
        trace_event_end_line(out);
    }
}

static void leave(struct buffer *out, struct thread_calls *thread,
                  const struct event_function *event)
{
    abandon(out, thread, (uint64_t)event->depth + 1, event->head.time_ns);
    const struct open_call *call = innermost(thread);

    /* The entry may be before the start of what a recording kept. */
    if (!call || call->entry.depth != event->depth || call->entry.frame != event->frame)
        return;
    thread->open.count--;
    if (event->head.flags & FUNCTION_UNDONE)
        return;
    open_call(out, thread, call, &event->head.time_ns);
    if (event->head.flags & FUNCTION_RETURNED)
        json_signed(out, "ret", (int64_t)event->values[0]);
    else
        json_boolean(out, "unwound", true);
    trace_event_end_line(out);
}

static void enter(struct buffer *out, struct thread_calls *thread,
                  const struct event_function *event, const struct model *model)
{
    struct open_call call = {*event, stacks_find_frame(&model->stacks, event->frame),
                             model->visit.stack};

    if (event->head.flags & FUNCTION_NESTS) {
        abandon(out, thread, event->depth, event->head.time_ns);
        vector_add(&thread->open, call);
    } else {
        open_call(out, thread, &call, NULL);
        trace_event_end_line(out);
    }
}

static void close_thread(struct perfetto_code *code, struct thread_calls *thread, uint64_t time_ns,
                         struct buffer *out)
{
    abandon(out, thread, 0, time_ns);
    HASH_DEL(code->threads, thread);
    vector_free(&thread->open);
    free(thread);
}

static void add_sample(const struct perfetto_code *code, const struct event_sample *sample,
                       const struct model *model, const struct task *task, struct buffer *out)
{
    const struct stack *stack = stacks_find(&model->stacks, sample->stack);
    const struct frame *frame = stack && stack->depth ? stack->frames[0] : NULL;
    SCOPED_BUFFER name = {0};
    char room[CALL_NAME_SIZE];
    const char *leaf = sample_leaf(sample, room);

    if (frame)
        frame_add_function(frame, &name);
    else
        buffer_add_text(&name, leaf ?: "[unknown]");
    trace_event_open(out, "i", buffer_text(&name), task->process->pid, task->tid,
                     sample->head.time_ns);
    json_text(out, "s", "t");
    json_text(out, "cat", "sample");
    json_open_object(out, "args");
    json_unsigned(out, code->counts_events ? "events" : "time_ns", sample->weight);
    json_unsigned(out, "samples", sample->count);
    json_text(out, "state",
              !(sample->head.flags & SAMPLE_OFF_CPU) ? "running"
              : sample->head.flags & SAMPLE_QUEUED   ? "queued"
                                                     : "asleep");
    if (sample->head.flags & SAMPLE_IN_CALL)
        json_text(out, "call", leaf);
    if (frame) {
        add_object(out, frame);
        add_stack(out, stack);
    }
    trace_event_end_line(out);
}

void perfetto_code_add(struct perfetto_code *code, const struct event *event,
                       const struct model *model, const struct task *task, struct buffer *out)
{
    struct thread_calls *thread;

    if (event->kind == EVENT_SAMPLE)
        add_sample(code, EVENT_AS(event_sample, event), model, task, out);
    HASH_FIND(hh, code->threads, &event->task, sizeof event->task, thread);
    if (thread && thread->exec_ns && (event->kind == EVENT_CALL || event->kind == EVENT_FUNCTION)) {
        /* The exec's own slice is within them, and ends a little later. */
        bool is_exec = event->kind == EVENT_CALL &&
                       event_call_start(EVENT_AS(event_call, event)) <= thread->exec_ns;

        close_thread(code, thread, is_exec ? event->time_ns : thread->exec_ns, out);
        thread = NULL;
    }
    if (!thread && event->kind == EVENT_FUNCTION) {
        thread = memory_zeroed(1, sizeof *thread);
        *thread = (struct thread_calls){event->task, task->process->pid, .tid = task->tid};
        HASH_ADD(hh, code->threads, task, sizeof thread->task, thread);
    }
    if (!thread)
        return;
    if (event->kind == EVENT_EXEC)
        thread->exec_ns = thread->exec_ns ?: event->time_ns;
    else if (event->kind == EVENT_EXIT)
        close_thread(code, thread, thread->exec_ns ?: event->time_ns, out);
    else if (event->kind == EVENT_FUNCTION && function_event_is_entry(event))
        enter(out, thread, EVENT_AS(event_function, event), model);
    else if (event->kind == EVENT_FUNCTION)
        leave(out, thread, EVENT_AS(event_function, event));
}

void perfetto_code_close(struct perfetto_code *code, const struct model *model, struct buffer *out)
{
    while (code->threads)
        close_thread(code, code->threads, code->threads->exec_ns ?: model->time_ns, out);
}
