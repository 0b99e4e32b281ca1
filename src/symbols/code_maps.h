/* Where each process has its code, by pid. Nothing here needs ptrace. */
#ifndef SYMBOLS_CODE_MAPS_H
#define SYMBOLS_CODE_MAPS_H

#include "base/vector.h"
#include "symbols/object.h"

/* An executable mapping. It lasts until its map is next asked or told anything. */
struct region {
    struct mapping mapping;
    struct object *object; /* null for generated code, and for a file that cannot be read */
    uint64_t bias;         /* added to the object's addresses, it gives the process's */
    bool opened;
};

struct regions VECTOR_OF(struct region);

enum code_maps_kind {
    CODE_MAPS_READ, /* each reads /proc when it has to */
    CODE_MAPS_TOLD, /* each changes only when it is told to: for questions about the past */
};

struct code_maps;
struct code_map;

/* Several sets of maps may share the objects. */
struct code_maps *code_maps_create(struct objects *objects, enum code_maps_kind kind);
void code_maps_free(struct code_maps *code_maps);

/* Makes it if it is new. /proc will be asked about that thread, as the leader may have ended. */
struct code_map *code_maps_get(struct code_maps *code_maps, pid_t pid, pid_t tid);
/* After an exec or the last exit. */
void code_maps_forget(struct code_maps *code_maps, pid_t pid);
/* Gives the child what the parent has. Only code maps that are told need this. */
void code_maps_fork(struct code_maps *code_maps, pid_t parent, pid_t child);

/* Code may have been mapped, so /proc is to be read before the next answer, whatever the kind. */
void code_map_invalidate(struct code_map *map);
/* Tells it of an executable mapping, which takes the place of what it overlaps. */
void code_map_add_mapping(struct code_map *map, const struct mapping *mapping);

/* No other map has it, and it changes whenever the map does. Never 0. */
uint64_t code_map_version(struct code_map *map);

/* The thread through which its process is read. */
pid_t code_map_thread(const struct code_map *map);
/* All of them, with only those objects that have been asked for. */
const struct regions *code_map_regions(struct code_map *map);

/* Each is null if there is none. */
const struct region *code_map_find_code(struct code_map *map, uint64_t address);
/* A region of the object that has the address in any segment, .bss included. */
const struct region *code_map_find_data(struct code_map *map, uint64_t address);
/* The first that ends above the address: from 0, and then from each one's end, it gives all. */
const struct region *code_map_next(struct code_map *map, uint64_t address);
/* The name that the process gives to generated code. It lasts until the next such question. */
const struct symbol *code_map_find_generated(struct code_map *map, uint64_t address);

#endif
