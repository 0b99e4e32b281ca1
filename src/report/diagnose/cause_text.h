/* Puts the cause of a failure into words. They hold untrusted names, and are not escaped. */
#ifndef REPORT_DIAGNOSE_CAUSE_TEXT_H
#define REPORT_DIAGNOSE_CAUSE_TEXT_H

#include "base/buffer.h"
#include "sctrace/event.h"

/* The path is the one that the reader has just seen, and is not repeated. A cause of a kind that
 * is not known adds nothing. */
/* Returns the offset at which a guess at the name that was meant begins, or else the size. */
size_t cause_text_add(struct buffer *out, const struct chunk_cause *cause, const char *path);

#endif
