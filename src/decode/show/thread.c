#include "abi/calls/thread.h"

#include "decode/walk.h"

/* The kernel writes the entry that it chose into the request. */
void show_segment_entry(struct walk *walk, const struct value *value)
{
    uint64_t entry;

    (void)value;
    if (!walk_fetch_number(walk, PHASE_EXIT, walk->registers[0], sizeof(uint32_t), &entry)) {
        emit_pointer(walk->out, walk->registers[0]);
        return;
    }
    emit_open_parts(walk->out, GROUP_SPELLING, entry);
    emit_key_as(walk->out, "entry_number", LABEL_SHOWN);
    emit_number(walk->out, entry, FORMAT_UNSIGNED);
    emit_close(walk->out);
}
