#include "config.h"

#include "os/perf/perf_library.h"

#ifdef HAVE_LIBPFM

#include <dlfcn.h>
#include <perfmon/pfmlib.h>

/* pfm_perf_encode_arg_t, whose header brings its own copy of the kernel's definitions. */
struct encoding {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index;
    int cpu;
    int flags;
    int padding;
};

struct library {
    __typeof__(pfm_initialize) *initialize;
    __typeof__(pfm_get_os_event_encoding) *get_os_event_encoding;
    __typeof__(pfm_get_pmu_info) *get_pmu_info;
    __typeof__(pfm_get_event_info) *get_event_info;
    __typeof__(pfm_get_event_attr_info) *get_event_attr_info;
    __typeof__(pfm_get_event_next) *get_event_next;
};

#ifdef LIBPFM_IS_LINKED
#define FIND(library, name) ((library)->name = pfm_##name, true)
#else
#define FIND(library, name) ((library)->name = dlsym(handle, "pfm_" #name))
#endif

/* It stays loaded, and its initialization may be repeated. */
static bool load(struct library *library, struct error *fault)
{
#ifndef LIBPFM_IS_LINKED
    void *handle = dlopen("libpfm.so.4", RTLD_NOW);

    if (!handle) {
        error_set(fault, "the CPU's own events need libpfm4, which is not installed");
        return false;
    }
#endif
    if (FIND(library, initialize) && FIND(library, get_os_event_encoding) &&
        FIND(library, get_pmu_info) && FIND(library, get_event_info) &&
        FIND(library, get_event_attr_info) && FIND(library, get_event_next) &&
        library->initialize() == PFM_SUCCESS)
        return true;
    error_set(fault, "libpfm4 does not work on this machine");
    return false;
}

bool perf_library_encode(const char *name, struct perf_event_attr *attr, struct error *fault)
{
    struct library library;
    /* With room to spare, in case the library knows of a longer structure. */
    struct perf_event_attr encoded[2] = {{.size = sizeof *attr}};
    struct encoding encoding = {.attr = encoded, .size = sizeof encoding};

    if (!load(&library, fault) ||
        library.get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) !=
            PFM_SUCCESS)
        return false;
    attr->type = encoded->type;
    attr->config = encoded->config;
    attr->config1 = encoded->config1;
    attr->config2 = encoded->config2;
    attr->exclude_user = encoded->exclude_user;
    attr->exclude_kernel = encoded->exclude_kernel;
    return true;
}

static void add_event(const struct library *library, int index, struct buffer *names)
{
    pfm_event_info_t event = {.size = sizeof event};
    size_t before = names->size;

    if (library->get_event_info(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
        return;
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};

        if (library->get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask) == PFM_SUCCESS &&
            mask.type == PFM_ATTR_UMASK)
            buffer_add_format(names, "%s:%s%c", event.name, mask.name, '\0');
    }
    if (names->size == before)
        buffer_add(names, event.name, strlen(event.name) + 1);
}

bool perf_library_add_names(struct buffer *names, struct error *fault)
{
    struct library library;
    size_t before = names->size;

    if (!load(&library, fault))
        return false;
    for (pfm_pmu_t unit = PFM_PMU_NONE; unit < PFM_PMU_MAX; unit++) {
        pfm_pmu_info_t info = {.size = sizeof info};

        if (library.get_pmu_info(unit, &info) != PFM_SUCCESS || !info.is_present ||
            info.type != PFM_PMU_TYPE_CORE)
            continue;
        for (int index = info.first_event; index >= 0; index = library.get_event_next(index))
            add_event(&library, index, names);
    }
    return names->size > before || error_set(fault, "libpfm4 does not know this CPU");
}

#else

bool perf_library_add_names(struct buffer *names, struct error *fault)
{
    (void)names;
    return error_set(fault, "this build lacks libpfm4, which names the CPU's own events");
}

bool perf_library_encode(const char *name, struct perf_event_attr *attr, struct error *fault)
{
    (void)name, (void)attr;
    return perf_library_add_names(NULL, fault);
}

#endif
