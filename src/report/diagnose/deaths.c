#include "report/diagnose/deaths.h"

#include "abi/names.h"
#include "base/array.h"
#include "base/hash.h"
#include "event/event.h"
#include "event/start.h"
#include "report/common/ranking.h"
#include "report/common/report.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

_Static_assert(sizeof(siginfo_t) == EVENT_SIGINFO_SIZE, "the host has the layout of the events");

/* All but the count is of the first to die so. */
struct death {
    uint64_t count;
    uint64_t time_ns;
    struct signal_origin origin;
    int32_t pid;
    bool dumped_core;
};

struct inner_process {
    uint64_t serial;
    int32_t pid; /* as it knows itself */
    UT_hash_handle hh;
};

void deaths_free(struct deaths *deaths)
{
    keyed_table_free(&deaths->by_name);
    HASH_RELEASE(deaths->inner_processes, free);
}

static bool may_be_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
}

static struct inner_process *find_inner(const struct deaths *deaths, uint64_t serial)
{
    struct inner_process *found;

    HASH_FIND(hh, deaths->inner_processes, &serial, sizeof serial, found);
    return found;
}

static void note_task(struct deaths *deaths, const struct event_task *task)
{
    size_t depth = (task->head.size - sizeof *task) / sizeof(struct inner_id);

    if (!depth || task->tid != task->pid || find_inner(deaths, task->process))
        return;
    struct inner_process *inner = memory_zeroed(1, sizeof *inner);

    inner->serial = task->process;
    inner->pid = ((const struct inner_id *)(task + 1))[depth - 1].tid;
    HASH_ADD(hh, deaths->inner_processes, serial, sizeof inner->serial, inner);
}

/* The kernel gives the sender's id as the receiver would know it, or 0 if it would not. */
static enum sender identify(const struct deaths *deaths, const struct observation *observation,
                            int32_t pid)
{
    const struct process *process = observation->task->process;
    const struct inner_process *inner = find_inner(deaths, process->serial);
    const char *tracer = start_property(observation->model->start, PROPERTY_TRACER);

    if (!pid)
        return SENDER_UNKNOWN;
    if (pid == (inner ? inner->pid : process->pid))
        return SENDER_ITSELF;
    if (inner)
        return SENDER_INNER_PROCESS;
    return tracer && strtol(tracer, NULL, 10) == pid ? SENDER_TRACER : SENDER_PROCESS;
}

static void note_signal(struct deaths *deaths, const struct observation *observation)
{
    uint64_t process = observation->task->process->serial;
    struct latest_signal *latest = &deaths->recent[process % DEATHS_RECENT];
    siginfo_t info;

    memcpy(&info, EVENT_AS(event_signal, observation->event)->info, sizeof info);
    struct signal_origin origin = {.signal = info.si_signo};

    if (info.si_code == SI_USER || info.si_code == SI_TKILL || info.si_code == SI_QUEUE) {
        origin.sender = identify(deaths, observation, info.si_pid);
        origin.pid = info.si_pid;
    } else if (may_be_fault(origin.signal) && info.si_code > 0 && info.si_code != SI_KERNEL) {
        origin.sender = SENDER_FAULT;
        origin.address = (uintptr_t)info.si_addr;
    }
    /* A crash handler prints its report, and then raises the signal again. */
    bool is_repeat = origin.sender == SENDER_ITSELF && latest->process == process &&
                     latest->origin.signal == origin.signal &&
                     latest->origin.sender == SENDER_FAULT;

    if (!is_repeat)
        *latest = (struct latest_signal){process, origin};
}

static void note_death(struct deaths *deaths, const struct process *process,
                       const struct event_exit *end)
{
    const struct latest_signal *latest = &deaths->recent[process->serial % DEATHS_RECENT];
    int status = end->status;

    deaths->by_name.figures_size = sizeof(struct death);
    struct death *death = keyed_row_figures(keyed_table_get(
        &deaths->by_name, (uint64_t)WTERMSIG(status), process->name, strlen(process->name)));

    if (death->count++)
        return;
    death->time_ns = end->head.time_ns;
    death->pid = process->pid;
    death->dumped_core = WCOREDUMP(status);
    if (latest->process == process->serial && latest->origin.signal == WTERMSIG(status))
        death->origin = latest->origin;
}

static void note_exit(struct deaths *deaths, const struct process *process,
                      const struct event_exit *end)
{
    struct inner_process *inner = find_inner(deaths, process->serial);

    if (inner) {
        HASH_DEL(deaths->inner_processes, inner);
        free(inner);
    }
    if (!(end->head.flags & EXIT_RELEASED) && WIFSIGNALED(end->status))
        note_death(deaths, process, end);
}

void deaths_observe(struct deaths *deaths, const struct observation *observation)
{
    const struct event *event = observation->event;

    if (event->kind == EVENT_TASK)
        note_task(deaths, EVENT_AS(event_task, event));
    else if (event->kind == EVENT_SIGNAL)
        note_signal(deaths, observation);
    else if (event->kind == EVENT_EXIT && !(event->flags & EXIT_SUPERSEDED) &&
             observation->task->process->tasks <= 1)
        note_exit(deaths, observation->task->process, EVENT_AS(event_exit, event));
}

static bool is_crash(int signal)
{
    return may_be_fault(signal) || signal == SIGABRT || signal == SIGSYS || signal == SIGTRAP;
}

static uint64_t gravity_of(struct keyed_row *row)
{
    return is_crash((int)row->tag) ? 2 : row->tag != SIGPIPE;
}

static void add_cause(struct buffer *out, int signal, const struct death *death)
{
    enum sender sender = death->origin.sender;

    if (sender == SENDER_FAULT)
        buffer_add_format(out, "It crashed on the address 0x%" PRIx64 ".", death->origin.address);
    else if (sender == SENDER_ITSELF && signal == SIGPIPE)
        buffer_add_text(out, "It wrote to a pipe or socket whose reader had gone.");
    else if (sender == SENDER_ITSELF)
        buffer_add_format(out, "It sent the signal to itself%s.",
                          signal == SIGABRT ? ", as abort and a failed assertion do" : "");
    else if (sender == SENDER_TRACER)
        buffer_add_format(out, "sctrace %s.",
                          signal == SIGTERM ? "ended it after --duration, or passed this signal on"
                                            : "got this signal, and passed it on");
    else if (sender != SENDER_UNKNOWN)
        buffer_add_format(out, "Process %" PRId32 "%s sent the signal.", death->origin.pid,
                          sender == SENDER_INNER_PROCESS ? " of its pid namespace" : "");
    else if (signal == SIGKILL)
        buffer_add_text(out, "Its sender cannot be seen; dmesg tells if memory ran out.");
    if (is_crash(signal))
        buffer_add_format(out, "%sRun it with --stop-on %s to hold it there for gdb.",
                          out->size ? " " : "", signal_name(signal));
}

void deaths_add_table(struct deaths *deaths, const struct report_options *options,
                      struct sheet *sheet)
{
    enum { SIGNAL, COUNT, PID, TIME, CORE, COMMAND, CAUSE, COLUMNS };
    static const struct column columns[COLUMNS] = {
        [SIGNAL] = {"signal", "killed by", CELL_TEXT, 0},
        [COUNT] = {"count", "processes", CELL_COUNT, 0},
        [PID] = {"pid", "first pid", CELL_COUNT, COLUMN_IS_ID},
        [TIME] = {"time_ns", "after", CELL_DURATION, 0},
        [CORE] = {"core_dumped", NULL, CELL_FLAG, 0},
        [COMMAND] = {"command", "command", CELL_TEXT, 0},
        [CAUSE] = {"cause", "cause", CELL_REMARK, 0},
    };
    struct table *table = sheet_add_table(sheet, "deaths", columns, COLUMNS);
    size_t shown = ranking_shown(options, deaths->by_name.count);

    keyed_table_sort(&deaths->by_name, gravity_of);
    for (size_t i = 0; i < shown; i++) {
        struct keyed_row *row = deaths->by_name.rows[i];
        const struct death *death = keyed_row_figures(row);
        struct cell *cells = table_add_row(table, 0, ROW_DATA);
        SCOPED_BUFFER cause = {0};

        add_cause(&cause, (int)row->tag, death);
        cell_set_text(&cells[SIGNAL], signal_name((int)row->tag) ?: "unknown");
        cell_set_number(&cells[COUNT], death->count);
        cell_set_number(&cells[PID], (uint32_t)death->pid);
        cell_set_number(&cells[TIME], death->time_ns);
        cell_set_number(&cells[CORE], death->dumped_core);
        cell_set_text(&cells[COMMAND], row->path);
        cell_set_text(&cells[CAUSE], buffer_text(&cause));
    }
    report_add_rows_left_out(sheet, deaths->by_name.count - shown);
}
