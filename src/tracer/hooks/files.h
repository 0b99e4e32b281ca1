/* Which descriptors the stub may take for known. By the time that we read a record, a descriptor
 * may be another file, so a call on one that we do not know yet must stop. */
#ifndef TRACER_HOOKS_FILES_H
#define TRACER_HOOKS_FILES_H

#include "tracer/hooks/state.h"

bool files_are_wanted(const struct live_options *options);

/* Whether the call must be recorded though it is not selected; and whether it must stop. */
bool files_are_changed_by(const struct hooks *hooks, const struct call_row *row);
bool files_must_stop_at(const struct hooks *hooks, const struct call_row *row);

/* At the stops of the pending call. */
void files_enter_call(const struct hooks *hooks, struct hooks_thread *thread);
void files_leave_call(const struct hooks *hooks, struct hooks_thread *thread);
void files_end_closing(struct hooks_thread *thread);

void files_note_known(const struct hooks_thread *thread, int fd, const struct file_facts *facts);

#endif
