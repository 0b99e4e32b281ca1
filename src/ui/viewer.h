/* --top: the process that the shell started becomes the viewer, and the rest of sctrace its child.
 *
 * So the tracer never waits for the terminal, and however it ends, the viewer is there to restore
 * the terminal before the shell's prompt. The viewer stops and ends as its child does. */
#ifndef UI_VIEWER_H
#define UI_VIEWER_H

#include "ui/dashboard.h"
#include "ui/feed.h"

struct viewer_options {
    enum target target;
    bool color;
    bool lingers; /* the last snapshot stays until the user quits */
    /* Ends this process as a status from wait describes. */
    void (*end_as)(int status);
};

/* Forks, and returns in the child only. Null if there can be no live view. */
struct feed *viewer_start(const struct viewer_options *options, struct error *error);

#endif
