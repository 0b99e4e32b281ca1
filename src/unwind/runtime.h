/* Tells the code of a C or language runtime from the code that it acts for. */
#ifndef UNWIND_RUNTIME_H
#define UNWIND_RUNTIME_H

#include "symbols/object.h"
#include "unwind/stack_interner.h"

/* The frame is in the object's code. */
bool runtime_has(const struct object *object, const struct frame_text *frame);
/* Whether the code is that of Python's queue.SimpleQueue. The symbol may be null. */
bool runtime_is_queue(const char *object, const char *symbol);

#endif
