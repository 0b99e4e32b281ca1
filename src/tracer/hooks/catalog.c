#include "tracer/hooks/catalog.h"

#include "base/hash.h"
#include "base/memory.h"
#include "os/process/signals.h"
#include "symbols/mapped_file.h"

#include <sys/auxv.h>
#include <unistd.h>

/* Each queued entry holds a descriptor. */
enum { LONGEST_QUEUE = 128 };
enum { LARGE_CODE = 4 << 20 };

struct identity {
    uint64_t device;
    uint64_t inode;
    int64_t size;
    int64_t changed;
};

struct entry {
    struct identity identity;
    enum lookup state;
    struct catalog_item item;
    struct entry *outdated; /* which it has replaced, and which some space may still use */
    /* While it is pending: its file; or -1, and where to copy it from. */
    int fd;
    pid_t tid;
    struct mapping mapping;
    UT_hash_handle hh;
};

/* The planner thread owns the queue and its entries, with no lock: do not call catalog_find until
 * catalog_is_working is false. */
struct catalog {
    struct chooser *chooser;
    struct entry *entries;
    struct entry *queue[LONGEST_QUEUE];
    size_t queued;
    pthread_t planner;
    bool has_planner;
};

struct catalog *catalog_create(struct chooser *chooser)
{
    struct catalog *catalog = memory_zeroed(1, sizeof *catalog);

    *catalog = (struct catalog){.chooser = chooser};
    return catalog;
}

static bool plan(struct entry *entry)
{
    struct function_search *search = entry->item.choice ? &entry->item.choice->search : NULL;
    struct object_sites *sites = &entry->item.sites;
    SCOPED_BUFFER image = {0};

    if (entry->fd >= 0)
        return sites_of_file(entry->fd, search, sites);
    if (entry->mapping.inode)
        return mapped_file_copy(entry->tid, &entry->mapping, &image) &&
               sites_of_image(image.data, image.size, search, sites);
    /* Our own vDSO is the same, and has never had hooks. */
    const void *vdso = (const void *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(*-no-int-to-ptr) */
    struct maps own = {0};
    const struct mapping *mapping =
        maps_read(gettid(), &own) ? maps_find(&own, (uintptr_t)vdso) : NULL;

    if (mapping)
        buffer_add(&image, vdso, mapping->end - mapping->start);
    maps_free(&own);
    return image.size && sites_of_image(image.data, image.size, search, sites);
}

static void *plan_queue(void *argument)
{
    struct catalog *catalog = argument;

    while (catalog->queued) {
        struct entry *entry = catalog->queue[--catalog->queued];

        entry->state = plan(entry) ? LOOKUP_FOUND : LOOKUP_FAILED;
        if (entry->item.choice)
            choice_adopt(catalog->chooser, entry->item.choice, entry->item.sites.plan);
        if (entry->fd >= 0)
            close(entry->fd);
    }
    return NULL;
}

void catalog_work(struct catalog *catalog, bool waits)
{
    catalog->has_planner =
        !waits && signals_start_thread(&catalog->planner, 0, plan_queue, catalog);
    if (!catalog->has_planner)
        plan_queue(catalog);
}

bool catalog_is_working(struct catalog *catalog)
{
    if (catalog->has_planner && pthread_tryjoin_np(catalog->planner, NULL) == 0)
        catalog->has_planner = false;
    return catalog->has_planner;
}

enum lookup catalog_find(struct catalog *catalog, pid_t tid, const struct mapping *mapping,
                         bool is_pristine, bool may_plan_large, const struct catalog_item **item)
{
    struct stat status;
    int fd = mapping->inode ? mapped_file_open(tid, mapping, &status) : -1;
    struct identity identity = {mapping->device, mapping->inode, 0, 0};
    struct entry *outdated = NULL;
    struct entry *entry;

    if (fd >= 0) {
        identity.size = status.st_size;
        identity.changed = status.st_ctim.tv_sec * 1000000000 + status.st_ctim.tv_nsec;
    } else if (mapping->inode) {
        identity.size = (int64_t)(mapping->end - mapping->start);
    }
    HASH_FIND(hh, catalog->entries, &identity, sizeof identity, entry);
    if (entry && entry->state == LOOKUP_FOUND && entry->item.choice &&
        (fd >= 0 || !mapping->inode) && catalog->queued < LONGEST_QUEUE &&
        choice_is_outdated(catalog->chooser, entry->item.choice, tid, mapping)) {
        HASH_DEL(catalog->entries, entry);
        outdated = entry;
        entry = NULL;
    }
    if (!entry && fd < 0 && mapping->inode && !is_pristine)
        return LOOKUP_FAILED;
    bool is_too_large = !may_plan_large && mapping->end - mapping->start > LARGE_CODE;

    if (!entry && !is_too_large && catalog->queued < LONGEST_QUEUE) {
        entry = catalog->queue[catalog->queued++] = memory_zeroed(1, sizeof *entry);
        *entry = (struct entry){identity, LOOKUP_PENDING, .outdated = outdated,
                                .fd = fd, .tid = tid,     .mapping = *mapping};
        entry->mapping.path = "";
        entry->item.choice = catalog->chooser ? choice_make(catalog->chooser, tid, mapping) : NULL;
        *item = &entry->item;
        HASH_ADD(hh, catalog->entries, identity, sizeof identity, entry);
        return LOOKUP_PENDING;
    }
    if (fd >= 0)
        close(fd);
    if (!entry)
        return is_too_large ? LOOKUP_LARGE : LOOKUP_PENDING;
    *item = &entry->item;
    return entry->state;
}
