#include "symbols/debuginfod.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"
#include "os/process/signals.h"
#include "symbols/object.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

typedef int progress_function(void *client, long done, long total);

/* Each build id is asked for once. */
struct answer {
    char *path; /* or null */
    UT_hash_handle hh;
    uint8_t id[];
};

static struct {
    void *client;
    int (*find)(void *client, const unsigned char *id, int size, char **path);
    struct answer *answers;
    const char *object;
    uint64_t next_notice;
    bool is_quiet;
    bool has_stopped;
} state;

#ifdef STATIC_PROGRAM

static bool load(struct error *error)
{
    return error_set(error, "--debuginfod needs libdebuginfod, which a static sctrace cannot load");
}

#else

static int show_progress(void *client, long done, long total)
{
    (void)client;
    /* Ctrl-C is acted on only when this has returned. */
    state.has_stopped |= signals_arrived();
    if (state.has_stopped)
        return 1;
    if (state.is_quiet || clock_now() < state.next_notice)
        return 0;
    state.next_notice = clock_now() + SECOND;
    if (total > 0)
        notice("fetching the debug file of %s: %.0f%%", state.object,
               100 * (double)done / (double)total);
    else
        notice("asking for the debug file of %s", state.object);
    return 0;
}

/* It brings libcurl and a TLS library, which would slow every start if it were linked. */
static bool load(struct error *error)
{
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);

    if (!library)
        return error_set(error, "--debuginfod needs libdebuginfod (Debian: libdebuginfod1): %s",
                         dlerror());
    void *(*begin)(void) = dlsym(library, "debuginfod_begin");
    void (*set_progress)(void *, progress_function *) = dlsym(library, "debuginfod_set_progressfn");

    state.find = dlsym(library, "debuginfod_find_debuginfo");
    state.client = begin();
    if (state.client)
        set_progress(state.client, show_progress);
    return state.client || error_set(error, "libdebuginfod cannot be started");
}

#endif

bool debuginfod_enable(bool is_quiet, struct error *error)
{
    const char *servers = getenv("DEBUGINFOD_URLS");

    state.is_quiet = is_quiet;
    if (!servers || !servers[strspn(servers, " ")])
        return error_set(error, "--debuginfod needs the address of a server in DEBUGINFOD_URLS");
    return load(error);
}

void debuginfod_fetch_for(pid_t pid)
{
    SCOPED_MAPS maps = {0};

    if (!state.client || !maps_read(pid, &maps))
        return;
    struct objects *objects = objects_create(READ_NAMES);

    FOR_EACH (mapping, &maps.mappings)
        if (mapping->permissions[2] == 'x')
            object_release(objects_open(objects, pid, mapping));
    objects_free(objects);
}

void debuginfod_stop_fetching(void)
{
    state.has_stopped = true;
}

const char *debuginfod_path(const void *id, size_t id_size, const char *object)
{
    enum { LONGEST_ID = 64 };
    struct answer *answer;

    HASH_FIND(hh, state.answers, id, id_size, answer);
    if (answer || !state.client || state.has_stopped || id_size > LONGEST_ID)
        return answer ? answer->path : NULL;
    answer = memory_zeroed(1, sizeof *answer + id_size);
    memcpy(answer->id, id, id_size);
    HASH_ADD_KEYPTR(hh, state.answers, answer->id, id_size, answer);
    state.object = basename(object);
    state.next_notice = clock_now() + SECOND / 2;
    int fd = state.find(state.client, id, (int)id_size, &answer->path);

    if (fd >= 0)
        close(fd);
    else if (fd != -ENOENT && !state.has_stopped && !state.is_quiet)
        notice("cannot fetch the debug file of %s: %s", state.object, strerror(-fd));
    return answer->path;
}
