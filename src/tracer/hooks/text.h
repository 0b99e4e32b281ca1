/* Writes hooks into an object's code, and takes them out. No thread may run that code meanwhile. */
#ifndef TRACER_HOOKS_TEXT_H
#define TRACER_HOOKS_TEXT_H

#include "os/proc/maps.h"
#include "tracer/hooks/state.h"

/* Writes our own code into a mapping of ours. Fails if a killed tracer has left other code there.
 */
bool text_fill(pid_t tid, uint64_t address, const void *code, size_t size);

enum text_state { TEXT_ORIGINAL, TEXT_HOOKED, TEXT_ALTERED };

/* It is TEXT_HOOKED if any of its patches is in. */
enum text_state text_examine(pid_t tid, const struct hooked *object);
/* Writes the trampolines, the pads and the jumps, in that order, so that no jump leads to unwritten
 * code if we are killed. */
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
