#include "os/perf/perf_names.h"

#include "base/array.h"
#include "base/spelling.h"
#include "os/perf/perf_library.h"
#include "os/perf/trace_files.h"

#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <strings.h>

#define SOFTWARE(event) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##event
#define HARDWARE(event) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##event

static const struct generic {
    const char *name;
    const char *alias;
    uint32_t type;
    uint32_t config;
    enum thread_figure figure;
    bool in_kernel;
} generics[] = {
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), FIGURE_CPU_TIME},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), FIGURE_CPU_TIME},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), FIGURE_FAULTS},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), FIGURE_MINOR_FAULTS},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), FIGURE_MAJOR_FAULTS},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), FIGURE_SWITCHES, true},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), FIGURE_MIGRATIONS, true},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS)},
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS)},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES)},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES)},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES)},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES)},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
};

static const char *const caches[] = {
    [PERF_COUNT_HW_CACHE_L1D] = "L1-dcache", [PERF_COUNT_HW_CACHE_L1I] = "L1-icache",
    [PERF_COUNT_HW_CACHE_LL] = "LLC",        [PERF_COUNT_HW_CACHE_DTLB] = "dTLB",
    [PERF_COUNT_HW_CACHE_ITLB] = "iTLB",     [PERF_COUNT_HW_CACHE_BPU] = "branch",
    [PERF_COUNT_HW_CACHE_NODE] = "node",
};

/* By operation, and then by result. */
static const char *const accesses[][PERF_COUNT_HW_CACHE_RESULT_MAX] = {
    [PERF_COUNT_HW_CACHE_OP_READ] = {"loads", "load-misses"},
    [PERF_COUNT_HW_CACHE_OP_WRITE] = {"stores", "store-misses"},
    [PERF_COUNT_HW_CACHE_OP_PREFETCH] = {"prefetches", "prefetch-misses"},
};

enum { ACCESS_COUNT = ARRAY_LENGTH(accesses) * PERF_COUNT_HW_CACHE_RESULT_MAX };
enum { CACHE_EVENT_COUNT = ARRAY_LENGTH(caches) * ACCESS_COUNT };

/* Appends the name of one of the cache events, and returns its config. */
static uint64_t add_cache_event(size_t index, struct buffer *name)
{
    size_t cache = index / ACCESS_COUNT;
    size_t operation = index % ACCESS_COUNT / PERF_COUNT_HW_CACHE_RESULT_MAX;
    size_t result = index % PERF_COUNT_HW_CACHE_RESULT_MAX;

    buffer_add_format(name, "%s-%s%c", caches[cache], accesses[operation][result], '\0');
    return cache | operation << 8 | result << 16;
}

static bool find_generic(const char *name, struct perf_meaning *meaning)
{
    for (const struct generic *each = generics; each < generics + ARRAY_LENGTH(generics); each++) {
        if (strcasecmp(name, each->name) != 0 &&
            (!each->alias || strcasecmp(name, each->alias) != 0))
            continue;
        meaning->attr.type = each->type;
        meaning->attr.config = each->config;
        meaning->figure = each->figure;
        meaning->timed = each->figure == FIGURE_CPU_TIME;
        meaning->in_kernel = each->in_kernel;
        return true;
    }
    return false;
}

static bool find_cache_event(const char *name, struct perf_event_attr *attr)
{
    for (size_t i = 0; i < CACHE_EVENT_COUNT; i++) {
        SCOPED_BUFFER candidate = {0};
        uint64_t config = add_cache_event(i, &candidate);

        if (strcasecmp(name, candidate.data) == 0) {
            attr->type = PERF_TYPE_HW_CACHE;
            attr->config = config;
            return true;
        }
    }
    return false;
}

static bool find_raw(const char *name, struct perf_event_attr *attr)
{
    size_t digits = name[0] == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;

    if (digits == 0 || digits > 2 * sizeof attr->config || name[1 + digits])
        return false;
    attr->type = PERF_TYPE_RAW;
    attr->config = strtoull(name + 1, NULL, 16);
    return true;
}

static bool may_be_tracepoint(const char *name)
{
    const char *colon = strchr(name, ':');

    return colon && colon != name && colon[1] && !strchr(colon + 1, ':') && !strpbrk(name, "/.") &&
           !isupper((unsigned char)name[0]);
}

static enum perf_lookup find_tracepoint(const char *name, struct perf_meaning *meaning,
                                        struct error *error)
{
    struct tracepoint point;

    if (!tracepoint_find(name, "", &point, error)) {
        if (errno != ENOENT)
            return PERF_HIDDEN;
        error_set(error, "this kernel has no tracepoint '%s' (see --list-events)", name);
        return PERF_UNKNOWN;
    }
    meaning->attr.type = PERF_TYPE_TRACEPOINT;
    meaning->attr.config = point.id;
    meaning->in_kernel = true;
    return PERF_FOUND;
}

static void refuse_name(const char *name, const char *library_fault, struct error *error)
{
    SCOPED_BUFFER names = {0};
    SCOPED struct text_vector list = {0};

    perf_names_add_generic(&names);
    for (char *each = names.data; each < names.data + names.size; each += strlen(each) + 1)
        vector_add(&list, each);
    const char *nearest = spelling_nearest(name, list.items, list.count);

    if (nearest)
        error_set(error, "unknown event '%s'; did you mean '%s'?", name, nearest);
    else
        error_set(error, "unknown event '%s' (see --list-events)%s%s", name,
                  *library_fault ? "; " : "", library_fault);
}

enum perf_lookup perf_names_find(const char *name, struct perf_meaning *meaning,
                                 struct error *error)
{
    const char *mode = strrchr(name, ':');
    bool user_only = mode && strcmp(mode, ":u") == 0;
    bool kernel_only = mode && strcmp(mode, ":k") == 0;
    SCOPED_BUFFER bare = {0};
    struct error library_fault = {""};
    enum perf_lookup lookup = PERF_FOUND;

    *meaning = (struct perf_meaning){.mode_chosen = user_only || kernel_only};
    buffer_add(&bare, name, meaning->mode_chosen ? (size_t)(mode - name) : strlen(name));
    name = buffer_text(&bare);
    if (find_generic(name, meaning) || find_cache_event(name, &meaning->attr) ||
        find_raw(name, &meaning->attr)) {
        lookup = PERF_FOUND;
    } else if (may_be_tracepoint(name)) {
        lookup = find_tracepoint(name, meaning, error);
        if (lookup != PERF_FOUND && perf_library_encode(name, &meaning->attr, &library_fault))
            lookup = PERF_FOUND;
    } else if (!perf_library_encode(name, &meaning->attr, &library_fault)) {
        refuse_name(name, library_fault.text, error);
        return PERF_UNKNOWN;
    }
    /* The library takes modes in other forms too, such as :u=1. Given both, it counts in both. */
    if (meaning->attr.exclude_kernel ? kernel_only : meaning->attr.exclude_user && user_only)
        meaning->attr.exclude_kernel = meaning->attr.exclude_user = user_only = kernel_only = false;
    meaning->attr.exclude_kernel |= user_only;
    meaning->attr.exclude_user |= kernel_only;
    meaning->attr.exclude_hv = meaning->attr.exclude_kernel;
    meaning->mode_chosen |= meaning->attr.exclude_kernel || meaning->attr.exclude_user;
    return lookup;
}

void perf_names_add_generic(struct buffer *names)
{
    for (size_t i = 0; i < ARRAY_LENGTH(generics); i++)
        buffer_add(names, generics[i].name, strlen(generics[i].name) + 1);
    for (size_t i = 0; i < CACHE_EVENT_COUNT; i++)
        add_cache_event(i, names);
}

bool perf_names_add_tracepoints(struct buffer *names, struct error *reason)
{
    const char *directory = trace_files_directory(reason);
    SCOPED_BUFFER pattern = {0};
    glob_t found;

    if (!directory)
        return false;
    buffer_add_format(&pattern, "%s/events/*/*/id", directory);
    if (glob(buffer_text(&pattern), 0, NULL, &found) != 0)
        return error_set(reason, "tracefs shows none");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *name = found.gl_pathv[i] + strlen(directory) + strlen("/events/");

        *strrchr(name, '/') = '\0';
        *strchrnul(name, '/') = ':';
        buffer_add(names, name, strlen(name) + 1);
    }
    globfree(&found);
    return true;
}
