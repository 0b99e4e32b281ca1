/* Feeds staged events to a model and reports, as the run loop does, and reads what they print. */
#ifndef UNIT_REPORTING_H
#define UNIT_REPORTING_H

#include "event/start.h"
#include "report/reports.h"
#include "staged.h"

#include <sys/mman.h>
#include <unistd.h>

struct run {
    struct stage stage;
    struct model model;
    struct reports *reports;
    uint64_t task; /* of the events to come */
    bool unselected;
    struct buffer output;
};

static inline void run_feed(struct run *run, struct event *event)
{
    struct observation observation = {.event = event, .selected = !run->unselected};

    event->task = run->task;
    assert_true(model_apply(&run->model, event, &observation.task));
    if (event->kind == EVENT_CALL)
        observation.row = call_of_event(EVENT_AS(event_call, event));
    reports_observe(run->reports, &observation);
}

/* Its id is its serial plus 100, and it becomes the task of the events to come. */
static inline void run_add_task(struct run *run, uint64_t serial, uint64_t process,
                                const char *name)
{
    struct event_task task = {{.size = sizeof task, .kind = EVENT_TASK},
                              .process = process,
                              .tid = (int32_t)serial + 100,
                              .pid = (int32_t)process + 100};

    memcpy(task.name, name, strlen(name));
    run->task = serial;
    run_feed(run, &task.head);
}

static inline void run_begin(struct run *run, struct report_options options)
{
    union {
        struct event_start start;
        char room[sizeof(struct event_start) + 24];
    } first = {.room = {0}};
    struct error error;

    *run = (struct run){.reports = reports_create(&options, &error)};
    assert_non_null(run->reports);
    first.start.head = (struct event){.size = sizeof first, .kind = EVENT_START};
    first.start.engine = ENGINE_PTRACE;
    first.start.ticks_per_second = 100;
    memcpy(first.room + sizeof first.start, PROPERTY_EXECNAME "=my_binary", 19);
    run_feed(run, &first.start.head);
    run_add_task(run, 1, 1, "my_binary");
}

static inline void run_timed(struct run *run, struct event_call *call, uint64_t duration_ns)
{
    call->duration_ns = duration_ns;
    call->head.time_ns = run->model.time_ns + duration_ns;
    run_feed(run, &call->head);
}

#define RUN_CALL(run, duration_ns, ...) \
    run_timed(run, STAGE_CALL(&(run)->stage, __VA_ARGS__), duration_ns)

static inline void run_ticks(struct run *run, uint64_t kernel, uint64_t user)
{
    struct event_cpu cpu = {{.size = sizeof cpu, .kind = EVENT_CPU}, user, kernel};

    run_feed(run, &cpu.head);
}

/* Valid until the next print. */
static inline const char *run_print(struct run *run, bool final)
{
    struct writer out = {.fd = memfd_create("report", 0)};

    reports_print(run->reports, &run->model, final, &out);
    assert_true(writer_finish(&out));
    size_t size = (size_t)lseek(out.fd, 0, SEEK_CUR);

    run->output.size = 0;
    assert_int_equal(pread(out.fd, buffer_reserve(&run->output, size), size, 0), size);
    run->output.size = size;
    buffer_free(&out.pending);
    close(out.fd);
    return buffer_text(&run->output);
}

static inline void assert_printed(const struct run *run, const char *text)
{
    if (!strstr(run->output.data, text))
        fail_msg("no '%s' in:\n%.4000s", text, run->output.data);
}

static inline void run_end(struct run *run)
{
    reports_free(run->reports);
    model_free(&run->model);
    buffer_free(&run->output);
}

#endif
