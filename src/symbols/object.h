/* The ELF objects that processes have mapped, each read once however many map it. Their files are
 * untrusted: what cannot be read is left out. No file stays open, which would keep its file system
 * busy. Addresses here are those at which the object was linked. */
#ifndef SYMBOLS_OBJECT_H
#define SYMBOLS_OBJECT_H

#include "arch/code.h"
#include "symbols/contents.h"

struct objects;
struct object;

struct objects *objects_create(enum reading_depth depth);
/* After everything that uses them. */
void objects_free(struct objects *objects);
/* A number that nothing else which uses these objects has had. */
uint64_t objects_next_serial(struct objects *objects);

/* The object behind a mapping of the thread's process, which may be gone. Null if neither the very
 * file nor the memory can be read, or if it is not ELF. */
struct object *objects_open(struct objects *objects, pid_t tid, const struct mapping *mapping);
/* An object lasts until each opening and each hold has been released. Either takes null. */
struct object *object_hold(struct object *object);
void object_release(struct object *object);

/* No other object of the run has it. */
uint64_t object_serial(const struct object *object);
/* What to add to the object's addresses to get those of the process. */
bool object_find_bias(const struct object *object, const struct mapping *mapping, uint64_t *bias);
/* Whether a segment has the address, as code or as data. */
bool object_contains(const struct object *object, uint64_t address);

/* With those of its separate debug file. */
const struct symbols *object_symbols(const struct object *object);
bool object_is_64_bit(const struct object *object);
bool object_is_go(const struct object *object);
/* Whether it is a static program, and the address is among the code that libc gave it. */
bool object_has_libc_at(const struct object *object, uint64_t address);
/* As source_lines_find. Only if the objects were made with READ_LINES. */
size_t object_find_lines(struct object *object, uint64_t address,
                         struct source_line lines[MOST_SOURCE_LINES]);
/* Where the function with that address begins, even if it has no symbol; 0 if that is not known. */
uint64_t object_find_function(struct object *object, uint64_t address);
/* Adds a struct code_range of the process's addresses, in order, for each function that overlaps
 * the range. Returns false if the object is null, or the mapping is not its code. */
bool object_add_functions(struct object *object, const struct mapping *mapping,
                          struct code_range range, struct code_ranges *functions);
/* Whether a function with rules begins there, after a gap. No call returns to such a place:
 * makecontext gives one to a coroutine, as the end of its stack. */
bool object_follows_no_code(struct object *object, uint64_t address);
/* Whether its .eh_frame_hdr is a sorted table in the form that linkers write. */
bool object_has_usual_index(const struct object *object);
/* Null if no unwind table covers the address. */
const struct frame_rules *object_find_rules(struct object *object, uint64_t address);

#endif
