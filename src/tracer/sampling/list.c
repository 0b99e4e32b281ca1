/* --list-events */
#include "os/perf/perf_library.h"
#include "tracer/sampling/method.h"

#include <fnmatch.h>

struct listing {
    const char *glob;
    const struct event_lister *lister;
};

static const char *remark_on(const struct counter *counter)
{
    if (counter->flags & COUNTER_FROM_PROC)
        return "from /proc, and not for --event";
    return counter->flags & COUNTER_USER_ONLY ? "user mode only" : "";
}

static bool is_software(const char *name)
{
    struct perf_meaning meaning;
    struct error ignored;

    perf_names_find(name, &meaning, &ignored);
    return meaning.attr.type == PERF_TYPE_SOFTWARE;
}

/* Closing a tracepoint is slow, so there the first one tried speaks for all that are `alike`. */
static void list_kind(const struct listing *listing, const char *kind, const struct buffer *names,
                      bool alike)
{
    struct counter counter = {0};
    bool tried = false;
    bool found = false;

    for (size_t at = 0; at < names->size; at += strlen(names->data + at) + 1) {
        const char *name = names->data + at;

        if (listing->glob && fnmatch(listing->glob, name, FNM_CASEFOLD) != 0)
            continue;
        if (!(alike && tried) && !method_for_counter(name, false, &counter, &(struct error){""}))
            continue;
        tried = true;
        if (counter.flags & COUNTER_UNAVAILABLE)
            continue;
        found = true;
        listing->lister->add(listing->lister->context, name, kind, remark_on(&counter));
    }
    if (tried && !found)
        listing->lister->lack(listing->lister->context, kind, counter.reason.text);
}

static void list_found(const struct listing *listing, const char *kind,
                       bool (*add_names)(struct buffer *names, struct error *reason), bool alike)
{
    SCOPED_BUFFER names = {0};
    struct error reason;

    if (add_names(&names, &reason))
        list_kind(listing, kind, &names, alike);
    else
        listing->lister->lack(listing->lister->context, kind, reason.text);
}

void sampling_list_events(const char *glob, const struct event_lister *lister)
{
    struct listing listing = {glob, lister};
    SCOPED_BUFFER generic = {0};
    SCOPED_BUFFER software = {0};
    SCOPED_BUFFER hardware = {0};

    perf_names_add_generic(&generic);
    for (char *name = generic.data; name < generic.data + generic.size; name += strlen(name) + 1)
        buffer_add(is_software(name) ? &software : &hardware, name, strlen(name) + 1);
    list_kind(&listing, "software", &software, false);
    list_kind(&listing, "hardware", &hardware, false);
    list_found(&listing, "CPU-specific", perf_library_add_names, false);
    list_found(&listing, "tracepoint", perf_names_add_tracepoints, true);
}
