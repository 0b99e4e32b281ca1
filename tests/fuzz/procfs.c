/* The parsers of /proc. The first byte of an input picks one, and the rest is every file it reads.
 */
#include "os/proc/procfs.h"
#include "fuzz.h"
#include "os/net/endpoints.h"
#include "os/net/socket_peer.h"
#include "os/proc/holders.h"
#include "os/proc/maps.h"
#include "os/proc/mounts.h"
#include "os/proc/sleeper.h"

#include <errno.h>
#include <fcntl.h>

enum { INODE = 77, MOUNT = 25 };

static struct memory_file file;

int __real_open(const char *path, int flags, ...);
int __wrap_open(const char *path, int flags, ...);
int __wrap_socket(int family, int type, int protocol);
ssize_t __wrap_getxattr(const char *path, const char *name, void *value, size_t size);

int __wrap_open(const char *path, int flags, ...)
{
    return __real_open(strncmp(path, "/proc/", strlen("/proc/")) == 0 ? file.path : path, flags,
                       0600);
}

/* With no way to ask the kernel, the tables in /proc/net must do. */
int __wrap_socket(int family, int type, int protocol)
{
    errno = EAFNOSUPPORT;
    return -1;
}

ssize_t __wrap_getxattr(const char *path, const char *name, void *value, size_t size)
{
    return snprintf(value, size, "TCP");
}

/* Whatever a process calls itself, its figures are read right. */
static void read_stat_with_name(const char *name)
{
    SCOPED_BUFFER text = {0};
    struct procfs_stat stat;

    buffer_add_format(&text, "1 (%s) S", name);
    for (int field = 4; field <= 52; field++)
        buffer_add_format(&text, " %d", field);
    REQUIRE(procfs_parse_stat(buffer_text(&text), &stat));
    REQUIRE(stat.parent == 4 && stat.user_ticks == 14 && stat.kernel_ticks == 15 && stat.cpu == 39);
}

static void read_task(const char *text)
{
    char name[EVENT_NAME_SIZE];

    procfs_name(NO_SUCH_PID, name);
    REQUIRE(name[EVENT_NAME_SIZE - 1] == '\0');
    procfs_status(NO_SUCH_PID, &(struct procfs_status){0});
    procfs_process_stat(NO_SUCH_PID, &(struct procfs_stat){0});
    procfs_limits_address_space(NO_SUCH_PID);
}

static void read_sleeper(const char *text)
{
    sleeper_read_call(NO_SUCH_PID, &(struct event_call){0});
    sleeper_kind(NO_SUCH_PID);
    sleeper_slept_through(NO_SUCH_PID, &(struct sleeper){.since = 1});
}

static void read_maps(const char *text)
{
    SCOPED_MAPS maps = {0};

    REQUIRE(maps_read(NO_SUCH_PID, &maps));
    const struct mapping *items = maps.mappings.items;

    for (size_t i = 0; i < maps.mappings.count; i++) {
        const struct mapping *found = maps_find(&maps, items[i].start);

        REQUIRE(strlen(items[i].permissions) <= 4 && !strstr(items[i].path, "\\012"));
        REQUIRE(!found || (found->start <= items[i].start && items[i].start < found->end));
        maps_free_page_below(&maps, items[i].end, 4096);
    }
}

static void read_mounts(const char *text)
{
    mounts_is_local(&(struct mounts){0}, NO_SUCH_PID,
                    &(struct statx){.stx_mask = STATX_MNT_ID, .stx_mnt_id = MOUNT});
    mounts_is_local(&(struct mounts){0}, NO_SUCH_PID, &(struct statx){.stx_dev_major = 8});
}

static void read_descriptor(const char *text)
{
    static const char pidfd[] = "anon_inode:[pidfd]";
    const struct holder holder = {.pid = NO_SUCH_PID};
    SCOPED_BUFFER room = {0};

    holder_can(&holder, true);
    holder_blocks(&holder, NO_SUCH_PID, &(struct lock_request){.whole_file = true, .last = 9});
    holder_blocks(&holder, 1, &(struct lock_request){.by_process = true, .first = 5, .last = 9});
    endpoints_add(&(struct socket_place){NO_SUCH_PID, NO_SUCH_PID, 3, INODE}, true,
                  &(struct file_facts){.path = pidfd, .path_size = strlen(pidfd)}, &room);
}

static void read_sockets(const char *text)
{
    const struct socket_place place = {NO_SUCH_PID, NO_SUCH_PID, 3, INODE};
    struct socket_ends ends;
    SCOPED_BUFFER room = {0};

    if (socket_read_ends(&place, &ends))
        socket_flags(&ends);
    endpoints_add(&place, true, &(struct file_facts){.kind = FILE_SOCKET}, &room);
    REQUIRE(fuzz_is_harmless(&room));
    struct tcp_table sockets = {0};

    socket_peer(&sockets, NO_SUCH_PID, INODE, &(bool){0});
    vector_free(&sockets.rows);
    socket_unix_listener(NO_SUCH_PID, "\0a", 2);
}

static const struct parser {
    void (*read)(const char *text);
    const char *seed;
} parsers[] = {
    {read_stat_with_name, "a) b (c"},
    {read_task, "9 (a) b (c) S 1 9 9 0 -1 4 8 0 0 0 3 2 0 0 20 0 1 0 7 8 9 1 1 1 1 0 0 0 0 0 0 0 0 "
                "0 17 1 0\n"},
    {read_task, "Name:\ta) b (c\nState:\tS (sleeping)\nTgid:\t9\nPPid:\t1\nTracerPid:\t0\n"
                "Uid:\t1\t2\t3\t4\nNSpid:\t9\t2\nSigPnd:\t0100\nCapEff:\t01ff\nSeccomp:\t2\n"},
    {read_task, "Limit  Soft  Hard\nMax address space   4096   unlimited   bytes\n"},
    {read_sleeper, "202 0x7f00 0x80 0x2 0x0 0x0 0x0 0x7ffc10 0x401020\n"},
    {read_sleeper, "a) b (c (9, #threads: 1)\nse.exec_start  :  12.5\nnr_voluntary_switches : 3\n"},
    {read_maps, "400000-401000 r-xp 00001000 08:01 77    /a b (deleted)\n"
                "7f0000-7f2000 rw-p 00000000 00:00 0 \n"},
    {read_mounts, "25 1 8:0 / /a\\040-\\040b rw shared:1 - ext4 /dev/sda rw\n"},
    {read_descriptor, "flags:\t02\nPid:\t9\nlock:\t1: POSIX  ADVISORY  WRITE 9 08:01:77 0 EOF\n"
                      "lock:\t2: FLOCK  ADVISORY  READ 9 08:01:77 3 7\n"},
    {read_sockets, " 0: 0100007F:0050 0100007F:0FA0 01 0:0 0:0 0 1 0 77 1\n"
                   " 1: 0100007F:0FA0 0100007F:0050 01 0:0 0:0 0 1 0 0 1\n"
                   " 2: 00000000:0FA0 00000000:0000 0A 0:0 0:0 0 1 0 78 1\n"},
    {read_sockets, "0000: 00000002 00000000 00010000 0001 01 78 @a\n"},
};

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    file = memory_file_create();
    for (size_t i = 0; i < ARRAY_LENGTH(parsers); i++) {
        SCOPED_BUFFER seed = {0};

        buffer_add_char(&seed, (char)i);
        buffer_add_text(&seed, parsers[i].seed);
        fuzz_add_seed(seed.data, seed.size);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_BUFFER text = {0};
    uint8_t choice;

    fuzz_take(&data, &size, &choice, sizeof choice);
    memory_file_write(&file, data, size);
    buffer_add(&text, data, size);
    parsers[choice % ARRAY_LENGTH(parsers)].read(buffer_text(&text));
    return 0;
}
