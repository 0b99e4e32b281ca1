/* Tells the code of a C or language runtime from the code that it acts for. */
#ifndef SOURCE_STACKS_RUNTIME_H
#define SOURCE_STACKS_RUNTIME_H

#include "os/code/object.h"
#include "source/stacks/book.h"

/* The frame is in the object's code. */
bool runtime_has(const struct object *object, const struct frame_text *frame);

#endif
