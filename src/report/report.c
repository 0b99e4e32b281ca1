#include "report/report.h"

#include "event/start.h"

const char *report_execname(const struct model *model)
{
    const char *name = start_property(model->start, PROPERTY_EXECNAME);

    return name ? name : "unknown";
}

void report_add_gaps(struct sheet *sheet, const struct model *model)
{
    static const char *const notes[GAP_COUNT] = {
        [GAP_IO_URING] = "the program uses io_uring, whose operations and bytes are not seen.",
        [GAP_OUTER_FILTER] = "calls that an outer seccomp filter refuses may be missing.",
        [GAP_UNREADABLE_MEMORY] =
            "a process is not dumpable, so its memory and files are not seen.",
        [GAP_UNTRACED_CHILD] = "a child made with CLONE_UNTRACED is not counted.",
    };

    for (unsigned gap = 0; gap < GAP_COUNT; gap++)
        if (model->gaps & 1U << gap)
            sheet_add_text(sheet, ITEM_NOTE, "%s", notes[gap]);
}
