/* Gives frames and stacks their ids, and sends the event that defines each before its id is first
 * returned. So a stream has one interner, and an id is asked for before the event that uses it is
 * begun. No id is 0. */
#ifndef UNWIND_STACK_INTERNER_H
#define UNWIND_STACK_INTERNER_H

#include "base/vector.h"
#include "symbols/code_maps.h"

/* The event lasts only for the call, and its time is left for the callee to set. */
typedef void interner_sender(void *context, const struct event *event);

enum address_kind {
    ADDRESS_INSTRUCTION, /* that was about to run */
    ADDRESS_RETURN,      /* after a call or a system call, and named by the byte before it */
    ADDRESS_DATA,        /* this may read /proc, so keep the answer */
};

struct stack_interner;

/* Stacks are cut at `frame_limit`; 0 gives the default. */
struct stack_interner *interner_create(interner_sender *send, void *context, bool with_lines,
                                       size_t frame_limit);
void interner_free(struct stack_interner *interner);

/* The interner's own, for making code maps. They are to be freed before the interner. */
struct objects *interner_objects(const struct stack_interner *interner);
struct quick_table *interner_quick_table(const struct stack_interner *interner);
struct interpreters *interner_interpreters(const struct stack_interner *interner);
size_t interner_frame_limit(const struct stack_interner *interner);

/* An address in no object, as on the heap, gets a frame that has only the address. */
uint32_t interner_frame_at(struct stack_interner *interner, struct code_map *map, uint64_t address,
                           enum address_kind kind);
/* Appends the ids of the functions that were inlined there, if the interner has lines, and then
 * that.
 */
void interner_add_frames_at(struct stack_interner *interner, struct code_map *map, uint64_t address,
                            enum address_kind kind, bool is_guessed, struct u32_vector *frames);

struct frame_text {
    const char *object; /* each text may be null */
    const char *symbol;
    const char *source;
    uint32_t line;
    uint64_t offset;
    uint64_t symbol_offset;
    uint16_t flags; /* enum frame_flag */
};

uint32_t interner_frame_named(struct stack_interner *interner, const struct frame_text *text);

/* The frames come innermost first, and the flags are enum stack_flag. */
uint32_t interner_stack(struct stack_interner *interner, const uint32_t *frames, size_t depth,
                        uint16_t flags);

#endif
