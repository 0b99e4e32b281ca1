#include "report/diagnose/deaths.h"

#include "abi/names.h"
#include "base/array.h"
#include "event/event.h"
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
    uint64_t address; /* of a fault */
    int32_t pid;
    int32_t sender; /* or 0 */
    bool is_fault;
    bool dumped_core;
};

void deaths_free(struct deaths *deaths)
{
    keyed_table_free(&deaths->by_name);
}

static bool may_be_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
}

static void note_origin(struct death *death, int signal, const struct latest_signal *latest)
{
    siginfo_t info;

    memcpy(&info, latest->info, sizeof info);
    if (info.si_signo != signal)
        return;
    if (info.si_code == SI_USER || info.si_code == SI_TKILL || info.si_code == SI_QUEUE) {
        death->sender = info.si_pid;
    } else if (may_be_fault(signal) && info.si_code > 0 && info.si_code != SI_KERNEL) {
        death->is_fault = true;
        death->address = (uintptr_t)info.si_addr;
    }
}

void deaths_observe(struct deaths *deaths, const struct observation *observation)
{
    const struct event *event = observation->event;

    if (event->kind != EVENT_SIGNAL && event->kind != EVENT_EXIT)
        return;
    const struct process *process = observation->task->process;
    struct latest_signal *latest = &deaths->recent[process->serial % DEATHS_RECENT];

    if (event->kind == EVENT_SIGNAL) {
        latest->process = process->serial;
        memcpy(latest->info, EVENT_AS(event_signal, event)->info, sizeof latest->info);
        return;
    }
    int status = EVENT_AS(event_exit, event)->status;

    if (event->flags & (EXIT_RELEASED | EXIT_SUPERSEDED) || process->tasks > 1 ||
        !WIFSIGNALED(status))
        return;
    deaths->by_name.figures_size = sizeof(struct death);
    struct death *death = keyed_row_figures(keyed_table_get(
        &deaths->by_name, (uint64_t)WTERMSIG(status), process->name, strlen(process->name)));

    if (death->count++)
        return;
    death->time_ns = event->time_ns;
    death->pid = process->pid;
    death->dumped_core = WCOREDUMP(status);
    if (latest->process == process->serial)
        note_origin(death, WTERMSIG(status), latest);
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
    if (death->is_fault)
        buffer_add_format(out, "It crashed on the address 0x%" PRIx64 ".", death->address);
    else if (signal == SIGPIPE && death->sender == death->pid)
        buffer_add_text(out, "It wrote to a pipe or socket whose reader had gone.");
    else if (death->sender == death->pid)
        buffer_add_format(out, "It sent the signal to itself%s.",
                          signal == SIGABRT ? ", as abort and a failed assertion do" : "");
    else if (death->sender)
        buffer_add_format(out, "Process %" PRId32 " sent the signal.", death->sender);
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
