/* Turns the records in the rings into events. */
#ifndef TRACER_HOOKS_DRAIN_H
#define TRACER_HOOKS_DRAIN_H

#include "tracer/hooks/state.h"

/* For a slot that has just been taken, and for one whose thread may have woken. */
void drain_start(struct hooks *hooks, struct hooks_thread *thread);
void drain_watch(struct hooks *hooks, struct hooks_thread *thread);
/* Takes the last records of a thread that is stopped or gone. */
void drain_finish(struct hooks *hooks, struct hooks_thread *thread);

/* Takes all rings' records up to that time, in the order of time. */
void drain_all(struct hooks *hooks, uint64_t until);

/* Converts a reading of the stub's clock to the trace's time. */
uint64_t drain_time(const struct hooks *hooks, uint64_t reading);

#endif
