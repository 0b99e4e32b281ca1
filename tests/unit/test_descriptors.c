/* The table of descriptors against a plain array that stands for the kernel's. */
#include "model/descriptors.h"
#include "random.h"
#include "unit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

enum { DESCRIPTORS = 12, PATH_SIZE = 24 };

struct task {
    struct descriptors *table;
    uint64_t files[DESCRIPTORS]; /* 0 if closed; odd for a socket */
};

static void follow(struct task *task, enum call_id id, int first, int second, int result)
{
    struct event_call call = {.args = {(uint64_t)first, (uint64_t)second}, .result = result};

    descriptors_follow(&task->table, &call, call_by_id(id));
}

static struct file_facts facts_of(uint64_t file, char path[PATH_SIZE])
{
    return (struct file_facts){.kind = file % 2 ? FILE_SOCKET : FILE_REGULAR,
                               .inode = file,
                               .path = path,
                               .path_size = (size_t)snprintf(path, PATH_SIZE, "/%" PRIu64, file)};
}

/* It may know nothing, but what it knows is true. Returns how many files it knows exactly. */
static size_t assert_truthful(const struct task *task)
{
    size_t known = 0;

    for (int fd = 0; fd < DESCRIPTORS; fd++) {
        char path[PATH_SIZE];
        struct file_facts truth = facts_of(task->files[fd], path);
        struct file_facts facts;
        bool exact;

        if (!descriptors_find(task->table, fd, &facts, &exact))
            continue;
        assert_true(task->files[fd] != 0);
        assert_int_equal(facts.kind == FILE_SOCKET, truth.kind == FILE_SOCKET);
        if (!exact)
            continue;
        known++;
        assert_int_equal(facts.inode, truth.inode);
        assert_int_equal(facts.path_size, truth.path_size);
        assert_memory_equal(facts.path, truth.path, truth.path_size);
    }
    return known;
}

static void make_file(struct task *task, int fd, uint64_t file)
{
    task->files[fd] = file;
    /* The others come from calls that the table does not follow, such as socketpair. */
    if (file % 3)
        follow(task, file % 2 ? CALL_socket : CALL_openat, 0, 0, fd);
}

static void learn(const struct task *task, int fd)
{
    char path[PATH_SIZE];
    struct file_facts facts = facts_of(task->files[fd], path);
    bool exact = false;

    descriptors_learn(task->table, fd, &facts);
    assert_true(descriptors_find(task->table, fd, &facts, &exact) && exact);
}

static void use_file(struct task *task, int fd, int other, uint64_t choice)
{
    switch (choice % 8) {
    case 0:
        descriptors_begin_close(task->table, fd);
        /* Another thread may yet look it up. */
        if (other % 2)
            learn(task, fd);
        task->files[fd] = 0;
        follow(task, CALL_close, fd, 0, other % 3 ? 0 : -EIO);
        break;
    case 1:
        task->files[other] = task->files[fd];
        follow(task, CALL_dup2, fd, other, other);
        break;
    case 2:
        follow(task, CALL_dup2, fd, other, -EBUSY);
        follow(task, CALL_fcntl, fd, F_GETFL, other);
        break;
    case 3:
        descriptors_begin_close_range(
            task->table, &(struct event_call){.args = {(uint64_t)fd, (uint64_t)other}});
        for (int each = fd; each <= other; each++)
            task->files[each] = 0;
        follow(task, CALL_close_range, fd, other, fd <= other ? 0 : -EINVAL);
        break;
    case 4:
        follow(task, CALL_connect, fd, 0, -EINPROGRESS);
        break;
    default:
        learn(task, fd);
    }
}

static void replace_task(struct task *task, const struct task *parent, bool by_fork)
{
    descriptors_release(task->table);
    *task = *parent;
    task->table = by_fork ? descriptors_fork(parent->table) : descriptors_share(parent->table);
    if (!by_fork)
        follow(task, CALL_unshare, CLONE_FILES, 0, 0);
}

static void the_table_never_tells_of_another_file(void **state)
{
    struct task tasks[] = {{.table = descriptors_create()}, {.table = descriptors_create()}};
    uint64_t seed = 1;
    size_t known = 0;

    for (uint64_t step = 1; step <= 50000; step++) {
        size_t which = random_below(&seed, 2);
        struct task *task = &tasks[which];
        int fd = (int)random_below(&seed, DESCRIPTORS);
        int other = (int)random_below(&seed, DESCRIPTORS);

        if (random_below(&seed, 100) == 0)
            replace_task(task, &tasks[!which], other % 2);
        else if (task->files[fd])
            use_file(task, fd, other, random_next(&seed));
        else
            make_file(task, fd, step);
        known += assert_truthful(&tasks[0]) + assert_truthful(&tasks[1]);
    }
    assert_true(known > 100000);
    descriptors_release(tasks[0].table);
    descriptors_release(tasks[1].table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_never_tells_of_another_file),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
