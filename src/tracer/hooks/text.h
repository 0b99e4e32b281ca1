/* Writes hooks into an object's code, and takes them out. No thread may run that code meanwhile. */
#ifndef TRACER_HOOKS_TEXT_H
#define TRACER_HOOKS_TEXT_H

#include "os/proc/maps.h"
#include "tracer/hooks/state.h"

/* The mapping that has an object's trampolines, and after them a log of its patches. With the log,
 * a later tracer can undo a plan that it does not have. */
struct text_area {
    uint64_t address;
    uint64_t size;
    uint64_t bias;
    uint64_t digest; /* the plan's */
    uint64_t log;    /* an offset */
};

uint64_t text_area_size(const struct hook_plan *plan);
struct text_area text_area_of(const struct hooked *object);
/* Whether it is for that plan, with the object in that place. */
bool text_area_suits(const struct text_area *area, const struct hooked *object);

/* Appends the patches of an area that was left. Returns false if it is no longer ours. */
bool text_read_log(pid_t tid, const struct text_area *area, struct code_patches *patches);
/* Takes out those that are still in. */
bool text_undo(pid_t tid, const struct code_patches *patches);

/* Writes our own code into a mapping of ours. Fails if a killed tracer has left other code there.
 */
bool text_fill(pid_t tid, uint64_t address, const void *code, size_t size);

enum text_state { TEXT_ORIGINAL, TEXT_HOOKED, TEXT_ALTERED };

/* It is TEXT_HOOKED if any of its patches is in. */
enum text_state text_examine(pid_t tid, const struct hooked *object);
/* The area is written first, then the pads, then the jumps, so that no jump leads to unwritten code
 * if we are killed. */
bool text_write_area(pid_t tid, const struct hooked *object);
bool text_hook(pid_t tid, const struct hooked *object);
/* Bytes that are no longer ours are left alone. */
bool text_restore(pid_t tid, const struct hooked *object, enum patch_role role);

/* Appends the code_ranges of the pages that we have made private, and that are again just what
 * the file holds. */
void text_find_clean_pages(pid_t tid, const struct maps *maps, const struct hooked *object,
                           struct code_ranges *ranges);

/* A relative jump leads elsewhere once it is copied, so this puts the original bytes into copies of
 * hooked code in the range. */
void text_repair_copies(pid_t tid, const struct hooks_space *space, struct code_range range);

#endif
