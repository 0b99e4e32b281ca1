#include "abi/call.h"

#include "abi/numbers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUBCALL(number, call) [number] = &call_rows[CALL_##call]

static const struct call_row *const *const socket_subcalls[CALL_SUBCALL_LIMIT] = {
    SUBCALL(1, socket),    SUBCALL(2, bind),        SUBCALL(3, connect),     SUBCALL(4, listen),
    SUBCALL(5, accept),    SUBCALL(6, getsockname), SUBCALL(7, getpeername), SUBCALL(8, socketpair),
    SUBCALL(9, send),      SUBCALL(10, recv),       SUBCALL(11, sendto),     SUBCALL(12, recvfrom),
    SUBCALL(13, shutdown), SUBCALL(14, setsockopt), SUBCALL(15, getsockopt), SUBCALL(16, sendmsg),
    SUBCALL(17, recvmsg),  SUBCALL(18, accept4),    SUBCALL(19, recvmmsg),   SUBCALL(20, sendmmsg),
};

static const struct call_row *const *const ipc_subcalls[CALL_SUBCALL_LIMIT] = {
    SUBCALL(1, semop),   SUBCALL(2, semget),  SUBCALL(3, semctl),  SUBCALL(4, semtimedop),
    SUBCALL(11, msgsnd), SUBCALL(12, msgrcv), SUBCALL(13, msgget), SUBCALL(14, msgctl),
    SUBCALL(21, shmat),  SUBCALL(22, shmdt),  SUBCALL(23, shmget), SUBCALL(24, shmctl),
};

const struct call_row *call_by_id(enum call_id id)
{
    return call_rows[id];
}

static int compare_with_row(const void *name, const void *row)
{
    return strcmp(name, (*(const struct call_row *const *)row)->name);
}

const struct call_row *call_by_name(const char *name)
{
    const struct call_row *const *found =
        bsearch(name, call_rows, CALL_COUNT, sizeof(const struct call_row *), compare_with_row);

    return found ? *found : NULL;
}

const struct call_row *call_by_number(enum abi abi, int32_t number)
{
    static const struct call_row *const *const tables[ABI_COUNT] = {
        [ABI_X86_64] = call_rows_x86_64,
        [ABI_I386] = call_rows_i386,
        [ABI_AARCH64] = call_rows_aarch64,
    };

    return number >= 0 && number < call_number_limit(abi) ? tables[abi][number] : NULL;
}

const struct call_row *call_by_subcall(enum call_id multiplexer, uint32_t subcall)
{
    if (subcall >= CALL_SUBCALL_LIMIT ||
        (multiplexer != CALL_socketcall && multiplexer != CALL_ipc))
        return NULL;
    const struct call_row *const *row =
        multiplexer == CALL_ipc ? ipc_subcalls[subcall] : socket_subcalls[subcall];

    return row ? *row : NULL;
}

const struct call_row *call_of_event(const struct event_call *call)
{
    const struct call_row *row = call_by_number(call->abi, call->number);
    const struct call_row *inner =
        row && call->subcall ? call_by_subcall(row->id, call->subcall) : NULL;

    return inner ? inner : row;
}

int32_t call_number_limit(enum abi abi)
{
    return abi < ABI_COUNT ? CALL_NUMBER_LIMIT : 0;
}

const char *call_name(const struct event_call *call, char room[CALL_NAME_SIZE])
{
    const struct call_row *row = call_of_event(call);

    if (row)
        return row->name;
    snprintf(room, CALL_NAME_SIZE, "syscall_%#" PRIx32, (uint32_t)call->number);
    return room;
}
