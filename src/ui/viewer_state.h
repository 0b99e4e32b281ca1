/* What the two files of the viewer share. */
#ifndef UI_VIEWER_STATE_H
#define UI_VIEWER_STATE_H

#include "ui/spool.h"
#include "ui/viewer.h"

#include <sys/types.h>

struct viewer {
    struct viewer_options options;
    struct spool spool;
    struct screen screen;
    struct dashboard dashboard;
    struct feed *feed;
    int signals;
    pid_t child;
    int status;
    int stop_signal;   /* of the child, while it is stopped */
    uint64_t shown_at; /* when the last snapshot was taken up; 0 before the first */
    bool child_has_ended;
    bool is_to_suspend;
    bool has_quit;
    bool has_terminal;
    bool is_stale;
};

_Noreturn void viewer_run(struct viewer *viewer);

#endif
