/* All that the live view shows, and what the keys have made of it. */
#ifndef UI_DASHBOARD_H
#define UI_DASHBOARD_H

#include "report/reports.h"
#include "ui/screen.h"
#include "ui/tab.h"

enum target { TARGET_COMMAND, TARGET_PROCESSES, TARGET_RECORDING };

enum { FILTER_SIZE = 64 };

/* Zeroed but for the target, it is empty and ready. */
struct dashboard {
    enum target target;
    struct headline headline;
    struct trend calls;
    struct trend errors;
    struct trend cpu;
    struct tab tabs[REPORT_COUNT];
    size_t tab_count; /* the output is one more tab, after these */
    size_t current;
    struct buffer output; /* the end of what the command and sctrace have written */
    uint64_t output_size;
    uint64_t output_seen;
    size_t output_scroll; /* from the end */
    size_t page_rows;     /* as last drawn */
    char filter[FILTER_SIZE];
    char ending[SNAPSHOT_NAME_SIZE]; /* how the run ended, once it has */
    bool is_typing;
    bool is_paused;
    bool is_hurried;
    bool shows_help;
};

void dashboard_update(struct dashboard *dashboard, const void *snapshot);
/* Returns false for the key that quits. */
bool dashboard_take_key(struct dashboard *dashboard, int key);
void dashboard_draw(struct dashboard *dashboard, const struct screen *screen);

/* The name of a tab, or of the output. */
const char *dashboard_tab_name(const struct dashboard *dashboard, size_t index);

static inline bool dashboard_shows_output(const struct dashboard *dashboard)
{
    return dashboard->current == dashboard->tab_count;
}

#endif
