/* The listing as JSON Lines. docs/json.md lists the keys. */
#include "output/listing_line.h"

#include "abi/names.h"
#include "base/json.h"
#include "event/event.h"

#include <sys/wait.h>

static void add_head(const struct listing_line *line, const char *type)
{
    struct buffer *out = line->emitter->out;

    json_open_object(out, NULL);
    json_text(out, "type", type);
    json_signed(out, "pid", line->task->process->pid);
    json_signed(out, "tid", line->task->tid);
    json_unsigned(out, "time_ns", line->time_ns);
    if (line->options->task_names)
        json_bytes(out, "comm", line->task->name, strlen(line->task->name));
    if (line->options->instructions && listing_instruction(line))
        json_unsigned(out, "instruction", listing_instruction(line));
}

static void add_name_or_number(struct buffer *out, const char *key, const char *name, int number)
{
    if (name)
        json_text(out, key, name);
    else
        json_signed(out, key, number);
}

static void add_signal_name(struct buffer *out, int number)
{
    add_name_or_number(out, "signal", signal_name(number), number);
}

void listing_add_error_json(struct buffer *out, const struct event_call *call)
{
    int number = event_call_errno(call);

    if (number) {
        json_signed(out, "ret", -1);
        add_name_or_number(out, "errno", errno_name(number), number);
    } else {
        json_null(out, "ret");
    }
    if (result_is_restart(call->result))
        json_text(out, "restart", errno_name((int)-call->result));
}

void listing_add_result_json(struct buffer *out, struct walk *walk)
{
    const struct event_call *call = walk->call;

    if (call->head.flags & CALL_UNFINISHED) {
        json_null(out, "ret");
        json_boolean(out, call->head.flags & CALL_RELEASED ? "released" : "unfinished", true);
    } else if (!result_is_error(call->result)) {
        walk_result(walk);
    } else if (walk->row && walk->row->traits & NEVER_FAILS) {
        json_signed(out, "ret", call->result);
    } else {
        listing_add_error_json(out, call);
    }
}

static void add_call(const struct listing_line *line, struct buffer *out)
{
    const struct event_call *call = line->walk->call;
    bool blocked = call->head.kind == EVENT_BLOCKED;
    char room[CALL_NAME_SIZE];

    add_head(line, blocked ? "blocked" : "call");
    json_text(out, "name", call_name(call, room));
    if (line->options->numbers)
        json_signed(out, "number", call->number);
    if (call->abi != ABI_X86_64)
        json_text(out, "abi", call->abi == ABI_I386 ? "i386" : "aarch64");
    walk_arguments(line->walk);
    if (!blocked)
        listing_add_result_json(out, line->walk);
    json_unsigned(out, "duration_ns", call->duration_ns);
    if (call->head.flags & CALL_AT_ATTACH)
        json_boolean(out, "joined", true);
    if (call->head.flags & CALL_INJECTED)
        json_boolean(out, "injected", true);
    if (call->head.flags & CALL_POKED)
        json_boolean(out, "poked", true);
    if (call->head.flags & CALL_DELAYED)
        json_boolean(out, "delayed", true);
    if (line->dumps)
        listing_add_dump_json(line);
}

void listing_add_exit_json(struct buffer *out, const struct event_exit *end)
{
    if (end->head.flags & EXIT_RELEASED) {
        json_boolean(out, "released", true);
    } else if (end->head.flags & EXIT_SUPERSEDED) {
        json_signed(out, "superseded_by", end->status);
    } else if (WIFSIGNALED(end->status)) {
        add_signal_name(out, WTERMSIG(end->status));
        json_boolean(out, "core_dumped", WCOREDUMP(end->status));
    } else {
        json_signed(out, "status", WEXITSTATUS(end->status));
    }
}

void listing_add_json(const struct listing_line *line)
{
    struct buffer *out = line->emitter->out;

    if (line->walk) {
        add_call(line, out);
    } else if (line->event->kind == EVENT_OPERATION) {
        add_head(line, "operation");
        listing_add_operation_json(line);
    } else if (line->event->kind == EVENT_FUNCTION) {
        add_head(line, listing_function_type(line->event));
        listing_add_function_json(line);
    } else if (line->event->kind == EVENT_SIGNAL) {
        add_head(line, "signal");
        add_signal_name(out, EVENT_AS(event_signal, line->event)->number);
        decode_signal_info(EVENT_AS(event_signal, line->event), &line->depth, line->emitter);
    } else if (line->event->kind == EVENT_STOP) {
        add_head(line, "stop");
        add_signal_name(out, EVENT_AS(event_stop, line->event)->signal);
    } else {
        add_head(line, "exit");
        listing_add_exit_json(out, EVENT_AS(event_exit, line->event));
    }
    if (line->stack)
        listing_add_stack_json(line);
    json_close_object(out);
}
