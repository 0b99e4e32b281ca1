/* Address spaces, and the slots of their threads. */
#ifndef SOURCE_FAST_SPACE_H
#define SOURCE_FAST_SPACE_H

#include "source/fast/state.h"

/* The tracee's state, which is made on first use. */
struct fast_thread *space_thread(struct tracee *tracee);
void space_join(struct tracee *tracee, struct space *space);
/* What a child inherits through fork: our code and patches, but no slots. */
struct space *space_copy(const struct space *space);
/* Frees the tracee's state. It must have no slot. */
void space_leave(struct fast *fast, struct tracee *tracee);

void space_hold(struct fast_thread *thread);
void space_release_hold(struct fast_thread *thread);
void space_set_closing(struct fast_thread *thread, bool closing);

/* The slab with a free slot, which may be new and not yet mapped. Null if there can be no more. */
struct slab *space_find_slab(struct fast *fast, struct space *space);
/* These two only keep the books: the caller points the thread at its slot, or away from it. */
void space_give_slot(struct fast_thread *thread, struct slab *slab);
void space_take_slot(struct fast_thread *thread);

/* Null until the space has a slab. */
uint8_t *space_known_files(const struct space *space);

#endif
