/* An address space's memory and its table of breakpoints. Adding to the table moves its entries. */
#ifndef TRACER_FUNCTIONS_IMAGE_H
#define TRACER_FUNCTIONS_IMAGE_H

#include "tracer/functions/state.h"

/* -1 on failure. */
int image_open_memory(pid_t tid);
struct image *image_create(pid_t tid);
/* For a forked child. If the parent's changed meanwhile, the child may have either state. */
struct image *image_copy(const struct image *parent, pid_t tid, bool changed);
void image_free(struct image *image);

/* These two work while all threads run, and the second on read-only memory too. */
bool image_read(const struct image *image, uint64_t address, void *out, size_t size);
bool image_write(struct image *image, uint64_t address, const void *bytes, size_t size);
/* The code as the program has it, without our breakpoints. Returns how much could be read. */
size_t image_read_code(const struct image *image, uint64_t address, uint8_t *out, size_t size);

/* Each is null if there is none. */
struct breakpoint *image_find(const struct image *image, uint64_t address);
const struct text *image_find_text(const struct image *image, uint64_t address);

/* Gives the one that is there, or a new one. Null if the place cannot have one. */
struct breakpoint *image_plant(struct image *image, uint64_t address);
void image_lift(struct image *image, struct breakpoint *breakpoint);
/* Lifts all. It allocates nothing, so that it can follow a crash. */
void image_retire(struct image *image);
/* Likewise, from the memory of a child that may have inherited them. */
void image_lift_copies(const struct image *image, int memory);
/* Forgets the text and its breakpoints, once it has been unmapped. */
void image_drop_text(struct image *image, size_t index);

static inline size_t image_count_texts(const struct image *image)
{
    return image->texts.count;
}

static inline const struct text *image_text_at(const struct image *image, size_t index)
{
    return image->texts.items + index;
}

#endif
