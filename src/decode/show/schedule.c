#include "abi/calls/schedule.h"

#include "decode/walk.h"

void show_cpu_set(struct walk *walk, const struct value *value)
{
    walk_mark(walk, value->bytes, value->size, MARK_READ);
    emit_open(walk->out, GROUP_SET);
    for (size_t cpu = 0; cpu < 8 * value->size; cpu++) {
        if (value->bytes[cpu / 8] & 1U << cpu % 8)
            emit_number(walk->out, cpu, FORMAT_UNSIGNED);
    }
    if (value->cut)
        emit_more(walk->out);
    emit_close(walk->out);
}

void show_io_priority(struct walk *walk, const struct value *value)
{
    enum { CLASS_SHIFT = 13 };

    emit_open_named(walk->out, GROUP_FUNCTION, "IOPRIO_PRIO_VALUE");
    emit_key(walk->out, "class");
    walk_enum(walk, io_priority_classes, value->number >> CLASS_SHIFT);
    emit_key(walk->out, "data");
    emit_number(walk->out, value->number % (1U << CLASS_SHIFT), FORMAT_UNSIGNED);
    emit_close(walk->out);
}
