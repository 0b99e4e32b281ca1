/* /proc as old kernels, strict mounts and odd names make it. */
#include "unit.h"

#include "base/array.h"
#include "os/net/socket.h"
#include "os/net/socket_peer.h"
#include "os/perf/perf.h"
#include "os/perf/thread_figures.h"
#include "os/proc/files.h"
#include "os/proc/maps.h"
#include "os/ptrace/refusal.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NO_SUCH_PID = 1 << 23, INODE = 1 << 30 };

/* A path that ends with one of these names has that text. */
static struct staged_file {
    const char *name;
    const char *text;
    size_t size;
} staged[2];
static bool hides_tasks;

#define STAGE(index, name, text) \
    (staged[index] = (struct staged_file){name, text, sizeof(text) - 1})

int __real_open(const char *path, int flags, ...);
int __wrap_open(const char *path, int flags, ...);
int __real_access(const char *path, int mode);
int __wrap_access(const char *path, int mode);
ssize_t __wrap_getxattr(const char *path, const char *name, void *value, size_t size);

static bool is_hidden(const char *path)
{
    errno = ENOENT;
    return hides_tasks && strstr(path, "/task/");
}

int __wrap_open(const char *path, int flags, ...)
{
    for (const struct staged_file *file = staged; file < staged + ARRAY_LENGTH(staged); file++) {
        if (!file->name || strlen(path) < strlen(file->name) ||
            strcmp(path + strlen(path) - strlen(file->name), file->name) != 0)
            continue;
        int fd = memfd_create("staged", MFD_CLOEXEC);

        assert_int_equal(pwrite(fd, file->text, file->size, 0), file->size);
        return fd;
    }
    return is_hidden(path) ? -1 : __real_open(path, flags, 0600);
}

int __wrap_access(const char *path, int mode)
{
    return is_hidden(path) ? -1 : __real_access(path, mode);
}

/* The protocol of every Unix socket, before Linux 5.15. */
ssize_t __wrap_getxattr(const char *path, const char *name, void *value, size_t size)
{
    return snprintf(value, size, "UNIX");
}

static int clear_stage(void **state)
{
    memset(staged, 0, sizeof staged);
    hides_tasks = false;
    return 0;
}

#define STAT_AFTER_FLAGS " 0 0 0 0 0 0 0 0 20 0 1 0 7 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 0\n"

static void a_kernel_thread_is_known_without_its_field(void **state)
{
    struct procfs_status status;

    STAGE(0, "/status", "Name:\tkthreadd\nState:\tS (sleeping)\nTgid:\t2\n");
    STAGE(1, "/stat", "2 (kthreadd) S 0 0 0 0 -1 2129984" STAT_AFTER_FLAGS);
    assert_true(procfs_status(NO_SUCH_PID, &status) && status.kernel_thread);
    STAGE(1, "/stat", "2 (ending) R 0 0 0 0 -1 4194308" STAT_AFTER_FLAGS);
    assert_true(procfs_status(NO_SUCH_PID, &status) && !status.kernel_thread);
}

static void a_schedstat_of_zeros_is_no_figure(void **state)
{
    uint64_t value;

    STAGE(0, "/schedstat", "0 0 0\n");
    assert_false(thread_figures_read(gettid(), FIGURE_CPU_TIME, &value));
    /* Another thread may have yet to run. */
    assert_true(thread_figures_read(NO_SUCH_PID, FIGURE_CPU_TIME, &value));
    STAGE(0, "/schedstat", "700 20 1\n");
    assert_true(thread_figures_read(gettid(), FIGURE_CPU_TIME, &value));
    assert_int_equal(value, 700);
}

static void a_hidden_task_is_not_taken_for_gone(void **state)
{
    struct error reason;

    assert_false(procfs_hides(getpid()));
    hides_tasks = true;
    assert_false(procfs_hides(NO_SUCH_PID));
    struct refusal refusal = refusal_gather(getpid(), EPERM);

    refusal_explain(&refusal, &reason);
    assert_non_null(strstr(reason.text, "hidepid"));
}

static void a_tracer_is_named_by_its_process(void **state)
{
    STAGE(0, "/8388608/status", "Tgid:\t8388608\nTracerPid:\t8388611\n");
    STAGE(1, "/8388611/status", "Tgid:\t8388610\n");
    assert_int_equal(refusal_gather(NO_SUCH_PID, EPERM).target.tracer, 8388610);
}

static void a_mapped_path_gets_its_newlines_back(void **state)
{
    SCOPED_MAPS maps = {0};

    STAGE(0, "/maps",
          "1000-2000 r-xp 00000000 08:01 7   /a\\012b\\012\\01/c d\n"
          "2000-3000 r-xp 00000000 00:00 0 \n");
    assert_true(maps_read(NO_SUCH_PID, &maps));
    assert_string_equal(maps_find(&maps, 0x1000)->path, "/a\nb\n\\01/c d");
    assert_string_equal(maps_find(&maps, 0x2000)->path, "");
}

static void old_unix_sockets_are_found_and_told_apart(void **state)
{
    STAGE(0, "/net/unix",
          "Num       RefCount Protocol Flags    Type St Inode Path\n"
          "0000: 00000002 00000000 00010000 0001 01   700 @a\0b\n"
          "0000: 00000002 00000000 00000000 0002 01   701\n"
          "0000: 00000002 00000000 00000000 0001 03   702\n");
    assert_int_equal(socket_unix_listener(NO_SUCH_PID, "\0a\0b", 4), 700);
    assert_false(socket_is_stream(NO_SUCH_PID, 3, 701));
    assert_true(socket_is_stream(NO_SUCH_PID, 3, 702));
}

#define TCP_ROW(local, remote, state, inode) \
    " 0: " local " " remote " " state " 0:0 0:0 0 1 0 " inode " 1\n"
#define ANY_SIX "00000000000000000000000000000000"

static void a_peer_is_found_by_its_whole_address(void **state)
{
    bool unaccepted;

    /* From 2001:db8:1::1 to 2001:db8:2::1, which is not the listener here. */
    STAGE(0, "/net/tcp6",
          TCP_ROW("B80D0120000001000000000001000000:1000", "B80D0120000002000000000001000000:0050",
                  "01", "1073741824") TCP_ROW(ANY_SIX ":0050", ANY_SIX ":0000", "0A", "5"));
    struct tcp_table table = {0};

    assert_int_equal(socket_peer(&table, NO_SUCH_PID, INODE, &unaccepted), 0);
    table.tid = 0;
    STAGE(0, "/net/tcp6",
          TCP_ROW("0000000000000000FFFF00000100007F:0050", "0000000000000000FFFF00000100007F:1000",
                  "01", "6"));
    STAGE(1, "/net/tcp", TCP_ROW("0100007F:1000", "0100007F:0050", "01", "1073741824"));
    assert_int_equal(socket_peer(&table, NO_SUCH_PID, INODE, &unaccepted), 6);
    vector_free(&table.rows);
}

static bool is_shown_deleted(int fd, const char *name)
{
    SCOPED_BUFFER room = {0};
    struct file_facts facts = {0};

    files_add_path(gettid(), fd, &facts, &room);
    assert_true(facts.path_size > strlen(name));
    assert_memory_equal(facts.path + facts.path_size - strlen(name), name, strlen(name));
    return facts.flags & FILE_DELETED;
}

static void a_name_is_deleted_though_its_file_has_another(void **state)
{
    const uint64_t cached[] = {O_PATH, 0, 0x20};
    char folder[] = "/tmp/test_procfs.XXXXXX";
    int root = (int)syscall(SYS_openat2, AT_FDCWD, "/", cached, sizeof cached);

    if (root < 0)
        skip_because("this takes openat2 with RESOLVE_CACHED");
    close(root);
    assert_int_equal(chdir(mkdtemp(folder)), 0);
    int first = open("first", O_CREAT | O_WRONLY, 0600);

    assert_int_equal(link("first", "second (deleted)") | unlink("first"), 0);
    int second = open("second (deleted)", O_RDONLY);

    assert_true(is_shown_deleted(first, "/first"));
    assert_false(is_shown_deleted(second, "/second (deleted)"));
    assert_int_equal(unlink("second (deleted)") | chdir("/") | rmdir(folder), 0);
    assert_true(is_shown_deleted(second, "/second (deleted)"));
    close(first);
    close(second);
}

static bool has_cpu(const struct id_list *cpus, int cpu)
{
    for (size_t i = 0; i < cpus->count; i++)
        if (cpus->ids[i] == cpu)
            return true;
    return false;
}

static void our_own_cpu_is_measured_whatever_the_list_says(void **state)
{
    STAGE(0, "/cpu/online", "8000-8001,8005\n");
    struct id_list cpus = perf_online_cpus();

    assert_true(has_cpu(&cpus, sched_getcpu()));
    assert_true(has_cpu(&cpus, 8001) && has_cpu(&cpus, 8005) && !has_cpu(&cpus, 8002));
    free(cpus.ids);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_kernel_thread_is_known_without_its_field, clear_stage),
        cmocka_unit_test_teardown(a_schedstat_of_zeros_is_no_figure, clear_stage),
        cmocka_unit_test_teardown(a_hidden_task_is_not_taken_for_gone, clear_stage),
        cmocka_unit_test_teardown(a_tracer_is_named_by_its_process, clear_stage),
        cmocka_unit_test_teardown(a_mapped_path_gets_its_newlines_back, clear_stage),
        cmocka_unit_test_teardown(old_unix_sockets_are_found_and_told_apart, clear_stage),
        cmocka_unit_test_teardown(a_peer_is_found_by_its_whole_address, clear_stage),
        cmocka_unit_test_teardown(our_own_cpu_is_measured_whatever_the_list_says, clear_stage),
        cmocka_unit_test(a_name_is_deleted_though_its_file_has_another),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
