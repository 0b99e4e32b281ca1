/* A program may unmap, protect or map over memory that it did not map, even while other threads are
 * in calls, and may then run code of its own there. With an argument, it only takes it away. */
#include "added.h"
#include "busy.h"

enum way { UNMAP, PROTECT, REPLACE, DISCARD, WAYS };

static void remove_mapping(struct added mapping, enum way way)
{
    if (way == PROTECT) {
        CHECK(mprotect(mapping.start, mapping.size, PROT_NONE) == 0);
    } else if (way == DISCARD) {
        CHECK(madvise(mapping.start, mapping.size, MADV_DONTNEED) == 0);
    } else if (way == UNMAP) {
        CHECK(munmap(mapping.start, mapping.size) == 0);
    } else {
        CHECK_EQ(mmap(mapping.start, mapping.size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
                 mapping.start);
        run_traps(mapping.start, 80);
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    guard();
    for (enum way way = 0; way < (argc > 1 ? REPLACE : WAYS); way++) {
        pid_t child = fork_child();
        struct bystanders others;
        struct added found[MOST_ADDED];

        if (child) {
            CHECK_EQ(reap(child), 0);
            continue;
        }
        warm_up();
        start_bystanders(&others);
        for (int count = find_added(found); count--;)
            remove_mapping(found[count], way);
        CHECK(getppid() > 0);
        stop_bystanders(&others);
        break;
    }
    return 0;
}
