#include "symbols/debuginfod.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"
#include "os/proc/procfs.h"
#include "os/process/signals.h"
#include "os/process/spawn.h"
#include "symbols/object.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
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
    uint64_t delay_ns;
    unsigned misses;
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

void debuginfod_fetch_for_processes(const pid_t *pids, size_t count, bool descendants)
{
    struct objects *objects = objects_create(READ_NAMES);
    struct pid_vector family = {0};

    for (size_t i = 0; i < count; i++)
        vector_add(&family, pids[i]);
    if (descendants)
        procfs_add_descendants(&family);
    FOR_EACH (pid, &family) {
        SCOPED_MAPS maps = {0};

        maps_read(*pid, &maps);
        FOR_EACH (mapping, &maps.mappings)
            if (mapping->permissions[2] == 'x')
                object_release(objects_open(objects, *pid, mapping));
    }
    vector_free(&family);
    objects_free(objects);
    state.delay_ns = 0;
}

void debuginfod_fetch_for_command(const char *name)
{
    SCOPED_BUFFER path = {0};
    char real_path[PATH_MAX];
    struct stat file;

    if (spawn_find(name, &path, &(struct error){""}) != 0 ||
        !realpath(buffer_text(&path), real_path) || stat(real_path, &file) != 0)
        return;
    struct objects *objects = objects_create(READ_NAMES);

    object_release(objects_open(
        objects, getpid(),
        &(struct mapping){.device = file.st_dev, .inode = file.st_ino, .path = real_path}));
    objects_free(objects);
    state.delay_ns = 0;
}

uint64_t debuginfod_delay_ns(void)
{
    return state.delay_ns;
}

void debuginfod_stop_fetching(void)
{
    state.has_stopped = true;
}

/* The library gives ENOENT for any HTTP error, and for one that it remembers. */
static void tell_failure(int error)
{
    enum { MOST_TOLD = 4 };

    if (state.has_stopped || state.is_quiet || (error == ENOENT && *state.object == '['))
        return;
    if (error != ENOENT)
        notice("cannot fetch the debug file of %s: %s", state.object, strerror(error));
    else if (++state.misses <= MOST_TOLD)
        notice("no server gave the debug file of %s%s", state.object,
               state.misses == MOST_TOLD ? "; no more such are listed" : "");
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
    uint64_t began = clock_now();

    state.next_notice = began + SECOND / 2;
    int fd = state.find(state.client, id, (int)id_size, &answer->path);

    state.delay_ns += clock_now() - began;
    if (fd >= 0)
        close(fd);
    else
        tell_failure(-fd);
    return answer->path;
}

void debuginfod_reject(const void *id, size_t id_size, const char *object)
{
    struct answer *answer;

    HASH_FIND(hh, state.answers, id, id_size, answer);
    if (!answer || !answer->path)
        return;
    if (!state.is_quiet)
        notice("what the server gave is not the debug file of %s", basename(object));
    unlink(answer->path);
    free(answer->path);
    answer->path = NULL;
}
