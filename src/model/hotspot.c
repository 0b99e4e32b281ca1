#include "model/hotspot.h"

#include "base/array.h"

#include <string.h>

bool hotspot_is_caller(const struct stack *stack)
{
    const struct frame *caller = stack_caller(stack);

    return caller && strcmp(frame_object_name(caller), "libjvm.so") == 0;
}

bool hotspot_enters_monitor(const struct stack *stack)
{
    enum { PARKING_DEPTH = 8 };

    for (size_t i = 0; stack && i < MIN(stack->depth, (size_t)PARKING_DEPTH); i++)
        if (strcasestr(stack->frames[i]->symbol, "ObjectMonitor::enter") ||
            strcasestr(stack->frames[i]->symbol, "ObjectMonitor::reenter"))
            return true;
    return false;
}

bool hotspot_is_interpreter(const struct frame *frame)
{
    return !*frame->object && strcmp(frame->symbol, "Interpreter") == 0;
}

/* A method is "TYPE CLASS.NAME(TYPES)". Returns where its class begins, or null for a stub. */
static const char *class_of(const char *symbol)
{
    const char *space = strchr(symbol, ' ');

    return space && space[1] != '(' && space[1 + strcspn(space + 1, " (")] == '(' ? space + 1
                                                                                  : NULL;
}

static bool is_in_jdk(const char *class)
{
    static const char *const packages[] = {"java.", "jdk.", "sun."};

    for (size_t i = 0; i < ARRAY_LENGTH(packages); i++)
        if (strncmp(class, packages[i], strlen(packages[i])) == 0)
            return true;
    return false;
}

const struct frame *hotspot_find_method(const struct stack *stack)
{
    const struct frame *library = NULL;

    for (size_t i = 0; stack && i < stack->depth; i++) {
        const struct frame *frame = stack->frames[i];
        const char *class = *frame->object ? NULL : class_of(frame->symbol);

        if (hotspot_is_interpreter(frame))
            return library ?: frame;
        if (!*frame->object && !*frame->symbol)
            break;
        if (class && !is_in_jdk(class))
            return frame;
        if (class && !library)
            library = frame;
    }
    return library;
}
