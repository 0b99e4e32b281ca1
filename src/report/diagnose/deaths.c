#include "report/diagnose/deaths.h"

#include "abi/names.h"
#include "event/event.h"
#include "model/fatal_signal.h"
#include "report/common/ranking.h"
#include "report/common/report.h"

#include <signal.h>
#include <sys/wait.h>

/* All but the count is of the first to die so. */
struct death {
    uint64_t count;
    uint64_t time_ns;
    struct signal_origin origin;
    int32_t pid;
    bool dumped_core;
};

void deaths_free(struct deaths *deaths)
{
    keyed_table_free(&deaths->by_name);
}

void deaths_observe(struct deaths *deaths, const struct observation *observation)
{
    const struct event *event = observation->event;

    if (event->kind != EVENT_EXIT || event->flags & (EXIT_RELEASED | EXIT_SUPERSEDED))
        return;
    const struct process *process = observation->task->process;
    int status = EVENT_AS(event_exit, event)->status;

    if (process->tasks > 1 || !WIFSIGNALED(status))
        return;
    deaths->by_name.figures_size = sizeof(struct death);
    struct death *death = keyed_row_figures(keyed_table_get(
        &deaths->by_name, (uint64_t)WTERMSIG(status), process->name, strlen(process->name)));

    if (death->count++)
        return;
    death->time_ns = event->time_ns;
    death->origin = process->last_signal;
    death->pid = process->pid;
    death->dumped_core = WCOREDUMP(status);
}

static uint64_t gravity_of(struct keyed_row *row)
{
    return fatal_signal_is_crash((int)row->tag) ? 2 : row->tag != SIGPIPE;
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

        fatal_signal_add_cause(&cause, (int)row->tag, &death->origin);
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
