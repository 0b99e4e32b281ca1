/* Tells the code of a C or language runtime from the code that it acts for. */
#ifndef UNWIND_RUNTIME_H
#define UNWIND_RUNTIME_H

#include "symbols/object.h"
#include "unwind/stack_interner.h"

/* The frame is in the object's code. */
bool runtime_has(const struct object *object, const struct frame_text *frame);

#endif
