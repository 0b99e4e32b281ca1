/* What the frames of a HotSpot JVM say. Its perf map names stubs and the interpreter beside Java's
 * methods. */
#ifndef MODEL_HOTSPOT_H
#define MODEL_HOTSPOT_H

#include "model/stacks.h"

/* Whether stack_caller is the JVM itself. Here and below, the stack may be null. */
bool hotspot_is_caller(const struct stack *stack);
/* HotSpot parks a thread alike for a monitor and for work. Only its callers tell which. */
bool hotspot_enters_monitor(const struct stack *stack);
/* Whether it stands for any method that has not been compiled. */
bool hotspot_is_interpreter(const struct frame *frame);

/* The innermost method outside the JDK, or else the innermost within it, or else the interpreter;
 * null if there is none. Nothing beyond a method of unknown name counts. */
const struct frame *hotspot_find_method(const struct stack *stack);

#endif
