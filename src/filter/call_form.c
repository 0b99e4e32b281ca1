#include "filter/call_form.h"

#include <fcntl.h>
#include <sched.h>

struct split {
    const char *first;
    const char *second;
    bool (*is_second)(const struct event_call *call, uint64_t argument, struct evidence *evidence);
    unsigned argument; /* the one that decides */
};

static bool is_on_descriptor(const struct event_call *call, uint64_t flags,
                             struct evidence *evidence)
{
    char first;

    if (call->args[1] == 0)
        return true;
    /* Without the flag an empty path is only a missing file, so most paths need not be read. */
    if (!(flags & AT_EMPTY_PATH))
        return false;
    return !evidence_copy(evidence, PHASE_ENTRY, call->args[1], &first, 1) || first == '\0';
}

static bool makes_thread(const struct event_call *call, uint64_t flags, struct evidence *evidence)
{
    (void)call, (void)evidence;
    return flags & CLONE_THREAD;
}

static bool asks_for_thread(const struct event_call *call, uint64_t clone_args,
                            struct evidence *evidence)
{
    uint64_t flags;

    return evidence_copy(evidence, PHASE_ENTRY, clone_args, &flags, sizeof flags) &&
           makes_thread(call, flags, evidence);
}

static bool removes_directory(const struct event_call *call, uint64_t flags,
                              struct evidence *evidence)
{
    (void)call, (void)evidence;
    return flags & AT_REMOVEDIR;
}

static bool sets_limit(const struct event_call *call, uint64_t new_limit, struct evidence *evidence)
{
    (void)call, (void)evidence;
    return new_limit != 0;
}

static struct split split_of(enum call_id id)
{
    switch (id) {
    case CALL_newfstatat:
    case CALL_fstatat64:
    case CALL_utimensat:
    case CALL_utimensat_time64:
        return (struct split){"path", "fd", is_on_descriptor, 3};
    case CALL_statx:
        return (struct split){"path", "fd", is_on_descriptor, 2};
    case CALL_clone:
        return (struct split){"process", "thread", makes_thread, 0};
    case CALL_clone3:
        return (struct split){"process", "thread", asks_for_thread, 0};
    case CALL_unlinkat:
        return (struct split){"file", "directory", removes_directory, 2};
    case CALL_prlimit64:
        return (struct split){"get", "set", sets_limit, 2};
    default:
        return (struct split){0};
    }
}

enum call_form call_form_of(const struct event_call *call, enum call_id id,
                            struct evidence *evidence)
{
    struct split split = split_of(id);

    if (!split.is_second)
        return FORM_BOTH;
    return split.is_second(call, call->args[split.argument], evidence) ? FORM_SECOND : FORM_FIRST;
}

const char *call_form_name(enum call_id id, enum call_form form)
{
    if (form == FORM_FIRST)
        return split_of(id).first;
    return form == FORM_SECOND ? split_of(id).second : NULL;
}

enum call_form call_form_by_name(enum call_id id, const char *name)
{
    struct split split = split_of(id);

    if (split.first && strcmp(name, split.first) == 0)
        return FORM_FIRST;
    return split.second && strcmp(name, split.second) == 0 ? FORM_SECOND : FORM_NONE;
}
