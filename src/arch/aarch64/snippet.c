#include "arch/snippet.h"

#include "event/event.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

enum { NO_CALL = -1, NUMBER_REGISTER = 8, FD_REGISTER = 9, INSTRUCTION_SIZE = 4 };
enum { BRANCH = 0x14000000, BRANCH_OFFSET = 0x03ffffff, BRANCH_REACH = 128 << 20 };

extern const uint8_t snippet_remote_open[], snippet_remote_call[], snippet_remote_jump[];

/* No register is free for an indirect branch. */
bool snippet_reaches(uint64_t address, uint64_t target)
{
    return (address < target ? target - address : address - target) < BRANCH_REACH - SNIPPET_SIZE;
}

/* Any call discards the SVE registers, and replaces the first argument that the kernel keeps for a
 * restart. By a signal's stop or a trap, the restart has been set up in the registers. */
bool snippet_suits(pid_t tid, const struct registers *own, bool at_call_stop)
{
    if (own->narrow)
        return false;
    if (at_call_stop)
        return own->number == NO_CALL || !result_is_restart((int64_t)own->raw.regs[0]);
    return !(getauxval(AT_HWCAP) & HWCAP_SVE) ||
           registers_recall_call(tid, own, &(struct event_call){0});
}

static size_t distance(const uint8_t *from, const uint8_t *to)
{
    return (uintptr_t)to - (uintptr_t)from;
}

static void encode_branch(struct snippet *snippet, uint64_t address, size_t offset, uint64_t target)
{
    uint64_t from = address + SNIPPET_CODE + offset;
    uint32_t branch = BRANCH | (uint32_t)((target - from) / INSTRUCTION_SIZE & BRANCH_OFFSET);

    memcpy(snippet->code + offset, &branch, sizeof branch);
}

void snippet_encode_remote(struct snippet *snippet, uint64_t address, const struct registers *own)
{
    for (unsigned i = 0; i < CALL_MAX_ARGS; i++)
        snippet->saved[i] = own->raw.regs[i];
    snippet->saved[CALL_MAX_ARGS] = own->raw.regs[NUMBER_REGISTER];
    snippet->saved[CALL_MAX_ARGS + 1] = own->raw.regs[FD_REGISTER];
    memcpy(snippet->code, snippet_remote_open, sizeof snippet->code);
    encode_branch(snippet, address, distance(snippet_remote_open, snippet_remote_jump),
                  own->raw.pc);
}

void snippet_prepare_call(struct registers *registers, uint64_t address,
                          const struct snippet_call *call)
{
    struct user_regs_struct *raw = &registers->raw;

    raw->pc = address + SNIPPET_CODE;
    if (!call->opens)
        raw->pc += distance(snippet_remote_open, snippet_remote_call);
    if (call->at_entry)
        raw->pc += INSTRUCTION_SIZE;
    registers->number = call->at_entry ? call->number : NO_CALL;
    raw->regs[NUMBER_REGISTER] = (uint32_t)call->number;
    raw->regs[FD_REGISTER] = (unsigned long long)call->fd;
    for (unsigned i = 0; i < CALL_MAX_ARGS; i++)
        raw->regs[i] = call->args[i];
}

/* No transfer is finished here: see HOST_RESULT_IN_ARGUMENT. */
void snippet_encode_sum(struct snippet *snippet, const struct registers *own,
                        const struct snippet_piece *first)
{
    (void)snippet, (void)own, (void)first;
    abort();
}

void snippet_prepare_piece(struct registers *registers, uint64_t address,
                           const struct snippet_piece *piece)
{
    (void)registers, (void)address, (void)piece;
    abort();
}
