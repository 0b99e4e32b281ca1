/* The trace's interner of frames and stacks, and its knowledge of each process's code. Both are
 * made when first asked for. What the interner defines is queued like any event, so ask it for ids
 * only while the stage is STAGE_TRACING. */
#ifndef TRACER_CORE_CODE_H
#define TRACER_CORE_CODE_H

#include "tracer/core/trace.h"
#include "unwind/unwind.h"

struct stack_interner *code_interner(struct trace *trace);
/* Keeps up with exec and exit; with new mappings too, if WANT_STACKS is set. */
struct code_map *code_map_of(struct trace *trace, const struct tracee *tracee);
/* Likewise, before it is attached to. */
struct code_map *code_map_of_process(struct trace *trace, pid_t pid);
void code_free(struct trace *trace);
/* After an exec, or the last exit of a process. */
void code_forget(struct trace *trace, pid_t pid);

/* The frame for a variable's address, or 0 if it is in no object. */
uint32_t code_frame_of_data(struct trace *trace, const struct tracee *tracee, uint64_t address);

/* Whether we must see the call if its third argument has PROT_EXEC. */
bool code_may_be_mapped_by(const struct live_options *options, const struct call_row *row);
/* Whether some use of the call needs a stack, for which it must stop. */
bool code_may_need_stack(const struct live_options *options, const struct call_row *row);

/* Where a hook's copy of the tracee's stack is to end; 0 if each stack takes a stop. */
uint64_t code_end_of_copies(struct trace *trace, const struct tracee *tracee);

/* The id of a stack that a hook has recorded, and of a stopped tracee's. */
uint32_t code_stack_of_copy(struct trace *trace, struct tracee *tracee,
                            const struct stack_copy *copy, enum address_kind kind);
uint32_t code_stack_at_stop(struct trace *trace, struct tracee *tracee,
                            const struct registers *registers, enum address_kind kind);

/* At the entry of a selected call: adds CHUNK_STACK if it is wanted. */
void code_enter_call(struct trace *trace, struct tracee *tracee, struct evidence *evidence,
                     const struct stack_copy *copy);
/* The stack of a tracee that a signal has stopped, if that is wanted; otherwise 0. */
uint32_t code_stack_at_signal(struct trace *trace, const struct tracee *tracee);
/* Whether the pending call may map code, so that its exit must be seen. */
bool code_needs_exit(const struct trace *trace, const struct tracee *tracee);
void code_leave_call(struct trace *trace, const struct tracee *tracee);

#endif
