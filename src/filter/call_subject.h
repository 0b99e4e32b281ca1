/* What a call is about, as one name: its first path, made absolute; or the address that it connects
 * or binds to; or the file behind its first descriptor. */
#ifndef FILTER_CALL_SUBJECT_H
#define FILTER_CALL_SUBJECT_H

#include "abi/call.h"
#include "event/evidence.h"

enum subject_kind { SUBJECT_NONE, SUBJECT_PATH, SUBJECT_ADDRESS, SUBJECT_DESCRIPTOR };

/* Asks, at a call's entry, for the directories at which its relative paths start. In both of these
 * the row is null for an unknown call. */
void call_subject_capture(const struct event_call *call, const struct call_row *row,
                          struct evidence *evidence);

/* Replaces the contents of `name`. A path whose directory is not known stays relative. */
enum subject_kind call_subject(const struct event_call *call, const struct call_row *row,
                               struct evidence *evidence, struct buffer *name);

/* Adds a path as call_subject gives it. */
void call_subject_add_path(struct buffer *name, struct evidence *evidence, int directory,
                           const char *path, size_t size);

#endif
