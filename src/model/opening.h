/* The flags with which a call opens a path. */
#ifndef MODEL_OPENING_H
#define MODEL_OPENING_H

#include "abi/call.h"
#include "event/evidence.h"

#include <fcntl.h>

/* Returns false for any other call. The row may be null. */
static inline bool opening_flags(const struct event_call *call, const struct call_row *row,
                                 struct evidence *evidence, uint64_t *flags)
{
    enum call_id id = row ? row->id : CALL_COUNT;

    if (id == CALL_openat2)
        return evidence_copy(evidence, PHASE_ENTRY, call->args[2], flags, sizeof *flags);
    *flags = id == CALL_creat ? O_WRONLY | O_CREAT | O_TRUNC : call->args[id == CALL_open ? 1 : 2];
    return id == CALL_creat || id == CALL_open || id == CALL_openat;
}

#endif
