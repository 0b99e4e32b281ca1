#include "output/perfetto_machine.h"

#include "abi/names.h"
#include "base/json.h"
#include "event/event.h"
#include "event/request.h"
#include "output/perfetto_event.h"

enum { MACHINE_PID = 0 }; /* no process has it */

static void open_request(struct buffer *out, const char *phase, const struct event_request *request,
                         uint64_t id, uint64_t time_ns)
{
    SCOPED_BUFFER name = {0};

    buffer_add_format(&name, "%.*s %s", (int)sizeof request->device, request->device,
                      disk_operation_name(request->operation));
    trace_event_open(out, phase, buffer_text(&name), MACHINE_PID, MACHINE_PID, time_ns);
    json_text(out, "cat", "disk");
    json_unsigned(out, "id", id);
    json_open_object(out, "args");
}

/* Requests overlap, which only asynchronous slices may. */
static void add_request(struct buffer *out, const struct event_request *request, uint64_t id,
                        const struct task *task)
{
    open_request(out, "b", request, id, request->head.time_ns - request->duration_ns);
    json_unsigned(out, "bytes", request->bytes);
    json_unsigned(out, "queued_ns", request->queued_ns);
    if (request->error)
        json_text(out, "errno", errno_name(request->error) ?: "unknown");
    if (task) {
        json_signed(out, "tid", task->tid);
        json_text(out, "thread", task->name);
    }
    trace_event_end_line(out);
    open_request(out, "e", request, id, request->head.time_ns);
    trace_event_end_line(out);
}

static void add_pages(struct buffer *out, struct event_pages *sum, const struct event_pages *pages)
{
    trace_event_open(out, "C", "page cache", MACHINE_PID, MACHINE_PID, pages->head.time_ns);
    json_open_object(out, "args");
    json_unsigned(out, "hit_bytes", sum->hit_bytes += pages->hit_bytes);
    json_unsigned(out, "missed_bytes", sum->missed_bytes += pages->missed_bytes);
    json_unsigned(out, "disk_bytes", sum->disk_bytes += pages->disk_bytes);
    json_unsigned(out, "dirtied_bytes", sum->dirtied_bytes += pages->dirtied_bytes);
    json_unsigned(out, "cached_bytes", pages->cached_bytes);
    trace_event_end_line(out);
}

void perfetto_machine_add(struct perfetto_machine *machine, const struct event *event,
                          const struct task *task, struct buffer *out)
{
    if (event->kind == EVENT_START) {
        trace_event_open(out, "M", "process_name", MACHINE_PID, MACHINE_PID, 0);
        json_open_object(out, "args");
        json_text(out, "name", "the machine");
        trace_event_end_line(out);
    } else if (event->kind == EVENT_REQUEST) {
        add_request(out, EVENT_AS(event_request, event), ++machine->requests, task);
    } else if (event->kind == EVENT_PAGES) {
        add_pages(out, &machine->pages, EVENT_AS(event_pages, event));
    }
}
