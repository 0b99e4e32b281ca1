/* The table of descriptors against the kernel's own, as this process makes random calls. */
#include "model/descriptors.h"
#include "random.h"
#include "unit.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The test's own descriptors, such as its output, are below the first. */
enum { FIRST = 32, COUNT = 12, STEPS = 20000, RANGE_CLOEXEC = 4 };

/* Makes a call, and tells the table as the live source does. */
static int call(struct descriptors **table, enum call_id id, long number, long a, long b, long c)
{
    struct event_call event = {.args = {(uint64_t)a, (uint64_t)b, (uint64_t)c}};

    if (id == CALL_close)
        descriptors_begin_close(*table, (int)a);
    else if (id == CALL_close_range)
        descriptors_begin_close_range(*table, &event);
    long result = syscall(number, a, b, c, 0L);

    event.result = result < 0 ? -errno : result;
    descriptors_follow(table, &event, call_by_id(id));
    return (int)result;
}

#define MAKE(table, name, a, b, c) call(table, CALL_##name, SYS_##name, a, (long)(b), c)

static bool look_up(int fd, struct file_facts *facts)
{
    struct stat file;

    if (fstatat(fd, "", &file, AT_EMPTY_PATH) != 0)
        return false;
    *facts = (struct file_facts){.kind = S_ISSOCK(file.st_mode) ? FILE_SOCKET : FILE_OTHER,
                                 .inode = file.st_ino,
                                 .device_minor = (uint32_t)file.st_dev};
    return true;
}

/* It may know nothing, but what it knows is true. Returns whether it knows the very file. */
static bool assert_truthful(const struct descriptors *table, int fd)
{
    struct file_facts truth = {0};
    struct file_facts facts;
    bool exact;

    if (!descriptors_find(table, fd, &facts, &exact))
        return false;
    assert_true(look_up(fd, &truth));
    assert_int_equal(facts.kind == FILE_SOCKET, truth.kind == FILE_SOCKET);
    assert_true(!exact || (facts.inode == truth.inode && facts.device_minor == truth.device_minor));
    return exact;
}

static void make_file(struct descriptors **table, uint64_t choice)
{
    static const char *const paths[] = {"/", "/dev", "/dev/null", "/proc", "/dev/null/missing"};
    int pair[2];

    if (choice % 4 == 0)
        MAKE(table, socket, AF_UNIX, SOCK_DGRAM, 0);
    else if (choice % 4 == 1)
        MAKE(table, pipe2, (long)pair, 0, 0);
    else
        MAKE(table, openat, AT_FDCWD, paths[choice / 4 % 5], O_RDONLY);
}

static void take_step(struct descriptors **table, uint64_t *seed)
{
    static const long range_flags[] = {0, RANGE_UNSHARE, RANGE_CLOEXEC, 1};
    static const long commands[] = {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD};
    int fd = FIRST + (int)random_below(seed, COUNT);
    int other = FIRST + (int)random_below(seed, COUNT);
    /* The kernel reads only the low half of a descriptor's register. */
    long dirty = (long)(random_below(seed, 2) << 40) | fd;
    struct file_facts facts;

    switch (random_below(seed, 16)) {
    case 0:
        MAKE(table, close, dirty, 0, 0);
        break;
    case 1:
        MAKE(table, dup, dirty, 0, 0);
        break;
    case 2:
        MAKE(table, dup3, dirty, other, 0);
        break;
    case 3:
        MAKE(table, fcntl, dirty, commands[random_below(seed, 3)], other);
        break;
    case 4:
        MAKE(table, close_range, dirty, other, range_flags[random_below(seed, 4)]);
        break;
    case 5:
        MAKE(table, fchdir, dirty, 0, 0);
        break;
    case 6:
    case 7:
        make_file(table, random_next(seed));
        break;
    default:
        fd = other == FIRST ? AT_FDCWD : fd;
        if (look_up(fd, &facts))
            descriptors_learn(*table, fd, &facts);
    }
}

static void the_table_agrees_with_the_kernel(void **state)
{
    struct descriptors *table = descriptors_create();
    uint64_t seed = 1;
    size_t known = 0;

    while (open("/dev/null", O_RDONLY | O_CLOEXEC) < FIRST)
        assert_true(known++ <= FIRST);
    for (int step = 0; step < STEPS; step++) {
        take_step(&table, &seed);
        MAKE(&table, close, FIRST + COUNT, 0, 0);
        MAKE(&table, close, FIRST + COUNT + 1, 0, 0);
        known += assert_truthful(table, AT_FDCWD);
        for (int fd = FIRST; fd < FIRST + COUNT; fd++)
            known += assert_truthful(table, fd);
    }
    assert_true(known > STEPS);
    descriptors_release(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_agrees_with_the_kernel),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
