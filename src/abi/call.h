/* System calls: one row for each, keyed by name and shared by every ABI that has the call. */
#ifndef ABI_CALL_H
#define ABI_CALL_H

#include "abi/behaviour.h"
#include "abi/call_id.h" /* enum call_id: CALL_read and so on, then CALL_COUNT */
#include "sctrace/event.h"

#include <stdbool.h>
#include <stddef.h>

/* What %NAME selects. */
enum call_class {
    CLASS_FILE = 1 << 0,
    CLASS_DESC = 1 << 1,
    CLASS_NET = 1 << 2,
    CLASS_PROCESS = 1 << 3,
    CLASS_SIGNAL = 1 << 4,
    CLASS_IPC = 1 << 5,
    CLASS_MEMORY = 1 << 6,
    CLASS_CREDS = 1 << 7,
    CLASS_CLOCK = 1 << 8,
    CLASS_PURE = 1 << 9,
    CLASS_STAT = 1 << 10,
    CLASS_LSTAT = 1 << 11,
    CLASS_FSTAT = 1 << 12,
    CLASS_ANY_STAT = 1 << 13,
    CLASS_STATFS = 1 << 14,
    CLASS_FSTATFS = 1 << 15,
    CLASS_ANY_STATFS = 1 << 16,
    CLASS_POLL = 1 << 17, /* the calls of the seven polling families */
    CLASS_IO = 1 << 18,   /* those that move bytes through a descriptor, or sync them */
    CLASS_SYNC = 1 << 19,
};

enum call_trait {
    READS_BYTES = 1 << 0,   /* from the descriptor in its first argument */
    WRITES_BYTES = 1 << 1,  /* to that descriptor */
    COPIES_BYTES = 1 << 2,  /* from one descriptor to another */
    WAITS = 1 << 3,         /* its purpose is to wait, so its time is not work */
    NEVER_RETURNS = 1 << 4, /* exit and exit_group */
    RETURNS_FD = 1 << 5,    /* every successful result is a new descriptor */
    NEVER_FAILS = 1 << 6,   /* a result that looks like an error is not one: sigreturn */
    RESERVED_ONLY = 1 << 7, /* Linux gave it a number, and never a meaning or any arguments */
    MAY_WAIT = 1 << 8,      /* it usually works, and if it takes long has waited for somebody */
};

struct member;

struct call_row {
    const char *name;
    enum call_id id;
    uint32_t classes;
    uint32_t traits;
    const struct member *arguments; /* see abi/arguments.h */
    struct call_wait wait;
    struct call_data data;
    bool polls; /* these two go with CLASS_POLL */
    enum polling_family polling;
};

const struct call_row *call_by_id(enum call_id id);
/* These three return null for a call that is not known. */
const struct call_row *call_by_name(const char *name);
const struct call_row *call_by_number(enum abi abi, int32_t number);
/* A subcall gives its own row. */
const struct call_row *call_of_event(const struct event_call *call);

/* The call that i386's socketcall or ipc stands for. Null for any other multiplexer or subcall. */
enum { CALL_SUBCALL_LIMIT = 25 };
const struct call_row *call_by_subcall(enum call_id multiplexer, uint32_t subcall);

/* Every number that has a row in the ABI is below this. */
int32_t call_number_limit(enum abi abi);

/* Room for the name of a call that is not known, such as syscall_0x270f. */
enum { CALL_NAME_SIZE = 32 };
const char *call_name(const struct event_call *call, char room[CALL_NAME_SIZE]);

/* The send and receive calls, whose first argument is a socket. */
static inline bool call_moves_socket_data(const struct call_row *row)
{
    return row->classes & CLASS_NET && row->traits & (READS_BYTES | WRITES_BYTES);
}

#endif
