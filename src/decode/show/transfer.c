#include "abi/calls/transfer.h"

#include "decode/walk.h"

/* On a pipe's reading end, the buffers mean nothing until the call has filled them. */
void show_spliced_vector(struct walk *walk, const struct value *value)
{
    struct file_facts pipe;

    evidence_file(walk->evidence, PHASE_ENTRY, (int)walk->registers[0], &pipe);
    walk_pointer(walk, value->type->members[pipe.flags & FILE_READ_ONLY ? 1 : 0].type,
                 value->number, NULL);
}
