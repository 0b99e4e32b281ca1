/* A wait in plain words. */
#ifndef REPORT_DIAGNOSE_WAIT_WORDS_H
#define REPORT_DIAGNOSE_WAIT_WORDS_H

#include "report/diagnose/wait_graph.h"

/* As in "thread 812 (worker)". */
void wait_words_add_thread(struct buffer *out, int32_t tid, int32_t pid, const char *name);

/* What follows that, as in "waits for the mutex at 0x4040, which thread 813 (main) holds". */
void wait_words_add_wait(struct buffer *out, const struct waiting_thread *thread);

/* For JSON. */
const char *wait_words_kind(const struct waiting_thread *thread);

#endif
