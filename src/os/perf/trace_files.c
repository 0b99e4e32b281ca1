#include "os/perf/trace_files.h"

#include "os/proc/procfs.h"
#include "os/seccomp/seccomp_probe.h"

#include <errno.h>
#include <linux/mount.h>
#include <sys/syscall.h>
#include <tracefs.h>
#include <unistd.h>

/* A mount that is attached nowhere: the command does not see it, and it goes when we do. */
static const char *mount_privately(struct error *reason)
{
    static char path[PROCFS_PATH_SIZE];
    int context = (int)OPTIONAL_CALL(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);
    int mount =
        context >= 0 && syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0
            ? (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0)
            : -1;
    int cause = errno;

    if (context >= 0)
        close(context);
    if (mount < 0) {
        error_set(reason, cause == ENODEV ? "this kernel has no tracefs (CONFIG_FTRACE)"
                                          : "tracefs is not mounted, and mounting it takes root");
        return NULL;
    }
    snprintf(path, sizeof path, "/proc/self/fd/%d", mount);
    return tracefs_set_tracing_dir(path) == 0 ? path : NULL;
}

/* The kernel refuses to remove one whose files are open, so a live run's is safe whatever its pid
 * means here. The pid only spares one that has just been made. */
static int remove_if_left(const char *name, void *context)
{
    SCOPED_BUFFER ours = {0};
    SCOPED_BUFFER theirs = {0};
    SCOPED_BUFFER path = {0};

    if (strncmp(name, TRACE_FILES_INSTANCE, strlen(TRACE_FILES_INSTANCE)) != 0)
        return 0;
    pid_t owner = (pid_t)strtol(name + strlen(TRACE_FILES_INSTANCE), NULL, 10);

    if (owner == getpid() || !procfs_read_link(owner, "exe", &theirs) ||
        !procfs_read_link(gettid(), "exe", &ours) || strcmp(ours.data, theirs.data) != 0) {
        buffer_add_format(&path, "%s/instances/%s", (const char *)context, name);
        rmdir(buffer_text(&path));
    }
    return 0;
}

const char *trace_files_directory(struct error *reason)
{
    static const char *directory;
    static bool is_open;
    SCOPED_BUFFER events = {0};

    if (is_open)
        return directory;
    tracefs_set_loglevel(TEP_LOG_NONE);
    /* Unless told not to, the library would mount it for everybody. */
    if (!directory && tracefs_tracing_dir_is_mounted(false, &directory) != 1 &&
        !(directory = mount_privately(reason)))
        return NULL;
    buffer_add_format(&events, "%s/events", directory);
    if (faccessat(AT_FDCWD, buffer_text(&events), R_OK | X_OK, AT_EACCESS) != 0) {
        error_set(reason, TRACE_FILES_CLOSED);
        return NULL;
    }
    is_open = true;
    tracefs_instances_walk(remove_if_left, (void *)directory);
    return directory;
}

static void find_fields(struct tep_event *event, const char *names, struct tracepoint *point)
{
    SCOPED_BUFFER copy = {0};

    buffer_add_text(&copy, names);
    char *rest = buffer_text(&copy);

    for (size_t i = 0; rest && i < TRACEPOINT_FIELDS; i++) {
        const struct tep_format_field *field = tep_find_any_field(event, strsep(&rest, " "));

        if (field)
            point->fields[i] =
                (struct tracepoint_field){(uint16_t)field->offset, (uint16_t)field->size};
    }
}

bool tracepoint_find(const char *name, const char *fields, struct tracepoint *point,
                     struct error *reason)
{
    const char *directory = trace_files_directory(reason);
    int system_size = (int)strcspn(name, ":");
    SCOPED_BUFFER path = {0};
    SCOPED_BUFFER format = {0};
    struct tep_event *event = NULL;

    errno = EACCES;
    if (!directory)
        return false;
    buffer_add_format(&path, "%s/events/%.*s/%s/format", directory, system_size, name,
                      name + system_size + 1);
    if (!procfs_read_path(buffer_text(&path), &format)) {
        bool is_closed = errno == EACCES || errno == EPERM;

        error_set(reason, is_closed ? TRACE_FILES_CLOSED : "this kernel has no tracepoint '%s'",
                  name);
        errno = is_closed ? EACCES : ENOENT;
        return false;
    }
    struct tep_handle *parser = tep_alloc();

    tep_parse_format(parser, &event, format.data, format.size, "");
    if (event) {
        *point = (struct tracepoint){.id = (uint16_t)event->id};
        find_fields(event, fields, point);
    }
    tep_free(parser);
    errno = EINVAL;
    return event || error_set(reason, "libtraceevent cannot read the format of %s", name);
}
