#include "symbols/code_maps.h"

#include "base/clock.h"
#include "base/hash.h"
#include "symbols/jit_names.h"

/* A damaged stack has addresses that no reading of /proc will find. */
#define REST_AFTER_MISS (100 * MILLISECOND)

struct code_map {
    pid_t pid;
    pid_t tid;
    struct code_maps *owner;
    uint64_t version;            /* 0 until it is asked for */
    struct regions regions;      /* in order; each owns its path */
    struct jit_names *jit_names; /* null until they are needed */
    bool stale;
    uint64_t next_miss; /* when an unknown address is next a reason to read /proc */
    UT_hash_handle hh;
};

struct code_maps {
    struct objects *objects;
    enum code_maps_kind kind;
    struct code_map *by_pid;
};

static struct region *region_at(const struct regions *regions, size_t index)
{
    return index < regions->count ? regions->items + index : NULL;
}

static size_t index_above(const struct regions *regions, uint64_t address)
{
    size_t first = 0;

    for (size_t end = regions->count; first < end;) {
        size_t middle = first + (end - first) / 2;

        if (region_at(regions, middle)->mapping.end <= address)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static void add_copy(struct regions *regions, struct region region)
{
    region.mapping.path = memory_copy_text(region.mapping.path, strlen(region.mapping.path));
    object_hold(region.object);
    vector_add(regions, region);
}

static void replace_regions(struct code_map *map, struct regions regions)
{
    for (size_t i = 0; i < map->regions.count; i++) {
        struct region *region = region_at(&map->regions, i);

        free((char *)region->mapping.path);
        object_release(region->object);
    }
    vector_free(&map->regions);
    map->regions = regions;
    map->version = 0;
}

struct code_maps *code_maps_create(struct objects *objects, enum code_maps_kind kind)
{
    struct code_maps *code_maps = memory_zeroed(1, sizeof *code_maps);

    *code_maps = (struct code_maps){.objects = objects, .kind = kind};
    return code_maps;
}

void code_maps_free(struct code_maps *code_maps)
{
    while (code_maps && code_maps->by_pid)
        code_maps_forget(code_maps, code_maps->by_pid->pid);
    free(code_maps);
}

static struct code_map *find_map(const struct code_maps *code_maps, pid_t pid)
{
    struct code_map *map;

    HASH_FIND(hh, code_maps->by_pid, &pid, sizeof pid, map);
    return map;
}

struct code_map *code_maps_get(struct code_maps *code_maps, pid_t pid, pid_t tid)
{
    struct code_map *map = find_map(code_maps, pid);

    if (!map) {
        map = memory_zeroed(1, sizeof *map);
        *map = (struct code_map){
            .pid = pid, .owner = code_maps, .stale = code_maps->kind == CODE_MAPS_READ};
        HASH_ADD(hh, code_maps->by_pid, pid, sizeof pid, map);
    }
    map->tid = tid;
    return map;
}

void code_maps_forget(struct code_maps *code_maps, pid_t pid)
{
    struct code_map *map = find_map(code_maps, pid);

    if (!map)
        return;
    HASH_DEL(code_maps->by_pid, map);
    replace_regions(map, (struct regions){0});
    jit_names_free(map->jit_names);
    free(map);
}

void code_maps_fork(struct code_maps *code_maps, pid_t parent, pid_t child)
{
    const struct code_map *original = find_map(code_maps, parent);
    struct regions regions = {0};

    for (size_t i = 0; original && i < original->regions.count; i++)
        add_copy(&regions, *region_at(&original->regions, i));
    replace_regions(code_maps_get(code_maps, child, child), regions);
}

void code_map_invalidate(struct code_map *map)
{
    map->stale = true;
}

/* A library may be unloaded, written over and loaded in the same place, so a region is opened anew,
 * which reads no file again unless it has changed. One that is deleted keeps what was read of it.
 */
static struct region renew(const struct code_map *map, const struct mapping *mapping)
{
    const struct region *old = region_at(&map->regions, index_above(&map->regions, mapping->start));
    struct region region = {.mapping = *mapping};

    if (old && old->object && old->mapping.inode == mapping->inode &&
        old->mapping.device == mapping->device && strstr(mapping->path, " (deleted)") &&
        old->mapping.start - old->mapping.offset == mapping->start - mapping->offset)
        region = (struct region){*mapping, old->object, old->bias, true};
    return region;
}

static void refresh(struct code_map *map)
{
    SCOPED_MAPS maps = {0};
    struct regions regions = {0};

    if (!map->stale)
        return;
    map->stale = false;
    if (!maps_read(map->tid, &maps) || !maps.mappings.count)
        return;
    for (const struct mapping *each = maps_next(&maps, 0); each; each = maps_next(&maps, each->end))
        if (each->permissions[2] == 'x')
            add_copy(&regions, renew(map, each));
    replace_regions(map, regions);
}

void code_map_add_mapping(struct code_map *map, const struct mapping *mapping)
{
    struct regions regions = {0};

    refresh(map);
    for (size_t i = 0; i < map->regions.count; i++) {
        struct region below = *region_at(&map->regions, i);

        if (below.mapping.end > mapping->start)
            below.mapping.end = mapping->start;
        if (below.mapping.start < below.mapping.end)
            add_copy(&regions, below);
    }
    add_copy(&regions, (struct region){.mapping = *mapping});
    for (size_t i = index_above(&map->regions, mapping->end); i < map->regions.count; i++) {
        struct region above = *region_at(&map->regions, i);

        if (above.mapping.start < mapping->end) {
            above.mapping.offset += mapping->end - above.mapping.start;
            above.mapping.start = mapping->end;
        }
        add_copy(&regions, above);
    }
    replace_regions(map, regions);
}

static const struct region *open_region(struct code_map *map, size_t index)
{
    struct region *region = region_at(&map->regions, index);

    if (!region || region->opened)
        return region;
    region->opened = true;
    region->object = objects_open(map->owner->objects, map->tid, &region->mapping);
    if (region->object && !object_find_bias(region->object, &region->mapping, &region->bias)) {
        object_release(region->object);
        region->object = NULL;
    }
    return region;
}

uint64_t code_map_version(struct code_map *map)
{
    refresh(map);
    if (!map->version)
        map->version = objects_next_serial(map->owner->objects);
    return map->version;
}

pid_t code_map_thread(const struct code_map *map)
{
    return map->tid;
}

const struct regions *code_map_regions(struct code_map *map)
{
    refresh(map);
    return &map->regions;
}

const struct region *code_map_next(struct code_map *map, uint64_t address)
{
    refresh(map);
    return open_region(map, index_above(&map->regions, address));
}

static const struct region *find_known_code(struct code_map *map, uint64_t address)
{
    refresh(map);
    size_t index = index_above(&map->regions, address);
    const struct region *region = region_at(&map->regions, index);

    return region && region->mapping.start <= address ? open_region(map, index) : NULL;
}

const struct region *code_map_find_code(struct code_map *map, uint64_t address)
{
    const struct region *region = find_known_code(map, address);

    if (region || map->owner->kind == CODE_MAPS_TOLD || clock_now() < map->next_miss)
        return region;
    map->next_miss = clock_now() + REST_AFTER_MISS;
    map->stale = true;
    return find_known_code(map, address);
}

static const struct region *find_known_data(struct code_map *map, uint64_t address)
{
    refresh(map);
    size_t above = index_above(&map->regions, address);

    for (size_t index = above ? above - 1 : 0; index <= above; index++) {
        const struct region *region = open_region(map, index);

        if (region && region->object && object_contains(region->object, address - region->bias))
            return region;
    }
    return NULL;
}

const struct region *code_map_find_data(struct code_map *map, uint64_t address)
{
    if (!find_known_data(map, address))
        return NULL;
    /* Nobody tells us of unloading, and the heap may have taken the place. */
    map->stale = map->owner->kind == CODE_MAPS_READ;
    return find_known_data(map, address);
}

const struct symbol *code_map_find_generated(struct code_map *map, uint64_t address)
{
    if (!map->jit_names)
        map->jit_names = jit_names_create(map->pid);
    return jit_names_find(map->jit_names, map->tid, address);
}
