#include "abi/calls/schedule.h"

#include "decode/walk.h"

void show_cpu_set(struct walk *walk, const struct value *value)
{
    emit_open(walk->out, GROUP_SET);
    for (size_t cpu = 0; cpu < 8 * value->size; cpu++) {
        if (value->bytes[cpu / 8] & 1U << cpu % 8)
            emit_number(walk->out, cpu, FORMAT_UNSIGNED);
    }
    if (value->cut)
        emit_more(walk->out);
    emit_close(walk->out);
}
