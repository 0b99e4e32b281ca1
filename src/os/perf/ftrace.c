#include "os/perf/ftrace.h"

#include "base/array.h"
#include "base/hash.h"
#include "os/perf/trace_files.h"

#include <errno.h>
#include <kbuffer.h>
#include <tracefs.h>
#include <unistd.h>

enum { BUFFER_KIB = 8 << 10, LARGEST_TOTAL_KIB = 128 << 10, MOST_PASSES = 8 };
enum { FIELD_TID, FIELD_ADDRESS };

struct tally {
    struct tally_key {
        uint64_t address;
        int32_t tid;
        uint32_t is_held;
    } key;
    uint64_t count;
    UT_hash_handle hh;
};

struct ftrace {
    struct tracefs_instance *instance;
    struct tracepoint format;
    struct id_list cpus;
    VECTOR(int) files; /* free_buffer, and then the pipe of each CPU */
    size_t buffer_kib;
    uint64_t clock_offset;
    struct kbuffer *reader;
    struct buffer page;
    struct tally *tallies;
};

static bool set(const struct ftrace *ftrace, const char *file, const char *text)
{
    return tracefs_instance_file_write(ftrace->instance, file, text) >= 0;
}

static bool add_number(const struct ftrace *ftrace, const char *file, const char *before,
                       int number)
{
    SCOPED_BUFFER text = {0};

    buffer_add_format(&text, "%s%d", before, number);
    return tracefs_instance_file_append(ftrace->instance, file, buffer_text(&text)) >= 0;
}

/* A line is "NAME" or "NAME [MODULE]". Adds the number of each wanted one, counted from 1. */
static void sift(char *list, const struct ftrace_choice *choice, struct u32_vector *wanted)
{
    static const char nameless[] = "__ftrace_invalid_address__";
    uint32_t number = 0;

    for (char *module; (module = strsep(&list, "\n")) && *module;) {
        const char *name = strsep(&module, " ");

        number++;
        if (strncmp(name, nameless, strlen(nameless)) != 0 &&
            choice->wants(choice->context, module ? strsep(&module, "]") + 1 : "kernel", name))
            vector_add(wanted, number);
    }
}

static bool find_functions(const struct ftrace_choice *choice, struct u32_vector *wanted,
                           struct error *reason)
{
    const char *directory = trace_files_directory(reason);
    SCOPED_BUFFER path = {0};
    SCOPED_BUFFER list = {0};

    if (!directory)
        return false;
    buffer_add_format(&path, "%s/available_filter_functions", directory);
    if (!procfs_read_path(buffer_text(&path), &list))
        return error_set(
            reason, errno == ENOENT
                        ? "this kernel has no function tracer; boot one with CONFIG_DYNAMIC_FTRACE"
                    : errno == EACCES ? TRACE_FILES_CLOSED
                                      : "the kernel refuses ftrace's list of functions, as it does "
                                        "under lockdown; boot one that allows it");
    sift(list.data, choice, wanted);
    if (wanted->count > choice->most)
        return error_set(reason, "%zu match, and the limit is %zu", wanted->count, choice->most);
    return wanted->count ||
           error_set(
               reason,
               "none that ftrace can trace matches; see available_filter_functions in tracefs");
}

/* By number, since the kernel searches all of its symbols for each name. */
static bool set_functions(const struct ftrace *ftrace, const struct u32_vector *wanted)
{
    int fd = tracefs_instance_file_open(ftrace->instance, "set_ftrace_filter", O_WRONLY | O_TRUNC);
    bool good = fd >= 0;

    FOR_EACH (number, wanted)
        good = good && dprintf(fd, "%u\n", *number) > 0;
    return fd >= 0 && close(fd) == 0 && good;
}

static bool keep_open(struct ftrace *ftrace, const char *file, int mode)
{
    int fd = tracefs_instance_file_open(ftrace->instance, file, mode | O_CLOEXEC);

    if (fd >= 0)
        vector_add(&ftrace->files, fd);
    return fd >= 0;
}

/* The tracer comes last: with no filter it would trace every function. */
static bool set_up(struct ftrace *ftrace, const struct u32_vector *wanted)
{
    bool good = keep_open(ftrace, "free_buffer", O_WRONLY) && set(ftrace, "tracing_on", "0") &&
                set(ftrace, "trace_options", "disable_on_free") &&
                set(ftrace, "trace_options", "function-fork") &&
                set(ftrace, "trace_clock", "mono") &&
                add_number(ftrace, "buffer_size_kb", "", (int)ftrace->buffer_kib) &&
                set_functions(ftrace, wanted) && set(ftrace, "current_tracer", "function");

    /* Otherwise each read could make a record to read. Linux has this since 5.7. */
    add_number(ftrace, "set_ftrace_notrace_pid", "", gettid());
    for (size_t i = 0; good && i < ftrace->cpus.count; i++) {
        SCOPED_BUFFER path = {0};

        buffer_add_format(&path, "per_cpu/cpu%d/trace_pipe_raw", ftrace->cpus.ids[i]);
        good = keep_open(ftrace, buffer_text(&path), O_RDONLY | O_NONBLOCK);
    }
    return good;
}

/* The inode of the first pid namespace is a constant of the kernel's. */
static bool is_in_first_namespace(void)
{
    SCOPED_BUFFER link = {0};

    return !procfs_read_link(gettid(), "ns/pid", &link) ||
           strcmp(link.data, "pid:[4026531836]") == 0;
}

struct ftrace *ftrace_create(const struct ftrace_choice *choice, struct error *reason)
{
    SCOPED struct u32_vector wanted = {0};
    SCOPED_BUFFER name = {0};
    struct tracepoint format;

    if (!is_in_first_namespace()) {
        error_set(reason,
                  "ftrace knows only the host's pids; run sctrace outside this pid namespace");
        return NULL;
    }
    if (!find_functions(choice, &wanted, reason) ||
        !tracepoint_find("ftrace:function",
                         choice->by_caller ? "common_pid parent_ip" : "common_pid ip", &format,
                         reason))
        return NULL;
    struct ftrace *ftrace = memory_zeroed(1, sizeof *ftrace);

    buffer_add_format(&name, TRACE_FILES_INSTANCE "%d-%s", getpid(), choice->purpose);
    *ftrace = (struct ftrace){.format = format,
                              .cpus = perf_online_cpus(),
                              .clock_offset = perf_clock_offset(),
                              .reader = kbuffer_alloc(KBUFFER_LSIZE_8, KBUFFER_ENDIAN_LITTLE)};
    ftrace->buffer_kib = MIN(BUFFER_KIB, LARGEST_TOTAL_KIB / MAX(ftrace->cpus.count, 1));
    ftrace->instance = tracefs_instance_create(buffer_text(&name));
    if (ftrace->instance && set_up(ftrace, &wanted))
        return ftrace;
    error_set(reason,
              errno == EACCES ? TRACE_FILES_CLOSED : "an ftrace instance cannot be set up: %s",
              strerror(errno));
    ftrace_free(ftrace);
    return NULL;
}

void ftrace_free(struct ftrace *ftrace)
{
    if (!ftrace)
        return;
    while (ftrace->files.count)
        close(ftrace->files.items[--ftrace->files.count]);
    if (ftrace->instance)
        tracefs_instance_destroy(ftrace->instance);
    tracefs_instance_free(ftrace->instance);
    kbuffer_free(ftrace->reader);
    HASH_RELEASE(ftrace->tallies, free);
    vector_free(&ftrace->files);
    buffer_free(&ftrace->page);
    free(ftrace->cpus.ids);
    free(ftrace);
}

void ftrace_visit_functions(struct ftrace *ftrace,
                            bool (*visit)(void *context, const char *module, const char *name),
                            void *context)
{
    char *list = tracefs_instance_file_read(ftrace->instance, "set_ftrace_filter", NULL);
    SCOPED struct u32_vector ignored = {0};

    sift(list, &(struct ftrace_choice){.wants = visit, .context = context}, &ignored);
    free(list);
}

/* A thread that is born of a followed one is followed, so this ends when a pass finds no new one.
 */
bool ftrace_follow(struct ftrace *ftrace, pid_t pid)
{
    SCOPED struct pid_vector followed = {0};
    bool good = true;

    for (unsigned passes = 0, is_new = true; good && is_new && passes < MOST_PASSES; passes++) {
        struct id_list threads = procfs_threads(pid);
        SCOPED_BUFFER text = {0};

        for (size_t i = 0; i < threads.count; i++) {
            if (procfs_family_has(&followed, threads.ids[i]))
                continue;
            vector_add(&followed, threads.ids[i]);
            buffer_add_format(&text, "%d ", threads.ids[i]);
        }
        free(threads.ids);
        is_new = text.size != 0;
        good = !is_new || tracefs_instance_file_append(ftrace->instance, "set_ftrace_pid",
                                                       buffer_text(&text)) >= 0;
    }
    return good && followed.count;
}

bool ftrace_start_at_exec(struct ftrace *ftrace, pid_t pid)
{
    return add_number(ftrace, "events/sched/sched_process_exec/trigger", "traceon if pid == ", pid);
}

void ftrace_start(struct ftrace *ftrace)
{
    set(ftrace, "tracing_on", "1");
}

static void add_calls(struct ftrace *ftrace, struct tally_key key, uint64_t count)
{
    unsigned hash = (unsigned)hash_mix(key.address, (uint64_t)key.tid << 1 | key.is_held);
    struct tally *tally;

    HASH_FIND_BYHASHVALUE(hh, ftrace->tallies, &key, sizeof key, hash, tally);
    if (!tally) {
        tally = memory_zeroed(1, sizeof *tally);
        tally->key = key;
        HASH_ADD_BYHASHVALUE(hh, ftrace->tallies, key, sizeof key, hash, tally);
    }
    tally->count += count;
}

/* Returns whether the page reaches past that time. */
static bool read_page(struct ftrace *ftrace, uint64_t until)
{
    unsigned long long time = 0;

    kbuffer_load_subbuffer(ftrace->reader, ftrace->page.data);
    for (const uint8_t *record = kbuffer_read_event(ftrace->reader, &time); record;
         record = kbuffer_next_event(ftrace->reader, &time)) {
        uint16_t type;

        memcpy(&type, record, sizeof type);
        if (type == ftrace->format.id)
            add_calls(
                ftrace,
                (struct tally_key){tracepoint_number(&ftrace->format, record, FIELD_ADDRESS),
                                   (int32_t)tracepoint_number(&ftrace->format, record, FIELD_TID),
                                   time + ftrace->clock_offset > until},
                1);
    }
    return time + ftrace->clock_offset > until;
}

void ftrace_read(struct ftrace *ftrace, uint64_t until)
{
    size_t size = (size_t)getpagesize();

    for (struct tally *tally = ftrace->tallies; tally; tally = tally->hh.next) {
        if (!tally->key.is_held)
            continue;
        add_calls(ftrace, (struct tally_key){tally->key.address, tally->key.tid, false},
                  tally->count);
        tally->count = 0;
    }
    for (size_t i = 1; i < ftrace->files.count; i++)
        while (read(ftrace->files.items[i], buffer_reserve(&ftrace->page, size), size) > 0 &&
               !read_page(ftrace, until))
            continue;
}

void ftrace_take(struct ftrace *ftrace, pid_t tid,
                 void (*visit)(void *context, struct ftrace_tally tally), void *context)
{
    SCOPED VECTOR(struct ftrace_tally) taken = {0};

    for (struct tally *tally = ftrace->tallies, *next; tally; tally = next) {
        next = tally->hh.next;
        if (tally->count && (tid == PERF_ANY ? tally->key.is_held : tally->key.tid != tid))
            continue;
        if (tally->count)
            vector_add(&taken,
                       (struct ftrace_tally){tally->key.tid, tally->key.address, tally->count});
        HASH_DEL(ftrace->tallies, tally); // NOLINT(clang-analyzer-unix.Malloc)
        free(tally);
    }
    FOR_EACH (tally, &taken)
        visit(context, *tally);
}

uint64_t ftrace_count_lost(const struct ftrace *ftrace)
{
    static const char *const keys[] = {"overrun", "commit overrun", "dropped events"};
    uint64_t lost = 0;

    for (size_t i = 0; ftrace && i < ftrace->cpus.count; i++) {
        SCOPED_BUFFER path = {0};

        buffer_add_format(&path, "per_cpu/cpu%d/stats", ftrace->cpus.ids[i]);
        char *text = tracefs_instance_file_read(ftrace->instance, buffer_text(&path), NULL);

        for (size_t j = 0; text && j < ARRAY_LENGTH(keys); j++)
            lost += strtoull(procfs_field(text, keys[j]), NULL, 10);
        free(text);
    }
    return lost;
}
