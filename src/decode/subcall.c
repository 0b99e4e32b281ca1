/* i386's two multiplexers. */
#include "decode/decode.h"

#include "abi/call.h"

enum { IPC_VERSION_SHIFT = 16 };

static bool unpack_socketcall(const struct event_call *call, uint32_t subcall,
                              struct evidence *evidence, uint32_t inner[CALL_MAX_ARGS])
{
    static const uint8_t counts[CALL_SUBCALL_LIMIT] = {0, 3, 3, 3, 2, 3, 3, 3, 4, 4, 4,
                                                       6, 6, 2, 5, 5, 3, 3, 4, 5, 4};

    return evidence_copy(evidence, PHASE_ENTRY, (uint32_t)call->args[1], inner,
                         counts[subcall] * sizeof *inner);
}

/* The outer call is ipc(call, first, second, third, pointer, fifth). */
static bool unpack_ipc(const struct event_call *call, enum call_id id, struct evidence *evidence,
                       uint32_t inner[CALL_MAX_ARGS])
{
    /* Where each inner argument comes from; 0 ends the list. */
    static const struct {
        enum call_id id;
        uint8_t from[CALL_MAX_ARGS];
    } orders[] = {
        {CALL_semop, {1, 4, 2}},     {CALL_semtimedop, {1, 4, 2, 5}},
        {CALL_semget, {1, 2, 3}},    {CALL_semctl, {1, 2, 3, 4}},
        {CALL_msgsnd, {1, 4, 2, 3}}, {CALL_msgrcv, {1, 4, 2, 5, 3}},
        {CALL_msgget, {1, 2}},       {CALL_msgctl, {1, 2, 4}},
        {CALL_shmat, {1, 4, 2, 3}},  {CALL_shmdt, {4}},
        {CALL_shmget, {1, 2, 3}},    {CALL_shmctl, {1, 2, 4}},
    };
    uint32_t pointer = (uint32_t)call->args[4];
    size_t row = 0;

    while (orders[row].id != id)
        row++;
    for (size_t i = 0; orders[row].from[i]; i++)
        inner[i] = (uint32_t)call->args[orders[row].from[i]];
    if (id == CALL_semctl)
        return evidence_copy(evidence, PHASE_ENTRY, pointer, &inner[3], sizeof *inner);
    if (id != CALL_msgrcv || (uint32_t)call->args[0] >> IPC_VERSION_SHIFT)
        return true;
    /* The oldest form has its buffer and its type behind the pointer. */
    return evidence_copy(evidence, PHASE_ENTRY, pointer, &inner[1], sizeof *inner) &&
           evidence_copy(evidence, PHASE_ENTRY, pointer + sizeof *inner, &inner[3], sizeof *inner);
}

void decode_unpack_subcall(struct event_call *call, struct evidence *evidence)
{
    if (call->abi != ABI_I386 || call->subcall)
        return;
    const struct call_row *outer = call_by_number(ABI_I386, call->number);

    if (!outer)
        return;
    uint32_t subcall = outer->id == CALL_ipc ? (uint16_t)call->args[0] : (uint32_t)call->args[0];
    const struct call_row *row = call_by_subcall(outer->id, subcall);
    uint32_t inner[CALL_MAX_ARGS] = {0};

    if (!row || !(outer->id == CALL_ipc ? unpack_ipc(call, row->id, evidence, inner)
                                        : unpack_socketcall(call, subcall, evidence, inner)))
        return;
    call->subcall = (uint16_t)subcall;
    for (size_t i = 0; i < CALL_MAX_ARGS; i++)
        call->args[i] = inner[i];
}
