#include "model/blocking.h"

#include "base/clock.h"
#include "event/event.h"
#include "event/evidence.h"

#include <linux/fcntl.h>
#include <linux/major.h>

/* Longer than such a call works. A file of unknown kind is more likely on a disk than a FIFO. */
#define LEAST_WAIT MILLISECOND
#define LEAST_WAIT_ON_UNKNOWN (100 * MILLISECOND)

/* Copying at less than 100 MB a second is not all work. */
enum { NANOSECONDS_A_BYTE = 10, SETLKW_64 = 14 };

static bool waited_on_file(const struct event_call *call, int argument)
{
    struct evidence evidence = evidence_of_call(call);
    struct file_facts file;

    evidence_file(&evidence, PHASE_ENTRY, (int)call->args[argument], &file);
    switch (file.kind) {
    case FILE_REGULAR:
    case FILE_DIRECTORY:
    case FILE_BLOCK_DEVICE:
        return false;
    case FILE_CHARACTER_DEVICE:
        return file.device_major != MEM_MAJOR;
    case FILE_UNKNOWN:
    case FILE_NOT_SOCKET:
        return call->duration_ns >= LEAST_WAIT_ON_UNKNOWN;
    default:
        return true;
    }
}

static bool waited_to_move(const struct event_call *call, const struct call_row *row)
{
    uint64_t bytes = event_call_succeeded(call) ? (uint64_t)call->result : 0;

    if ((call->duration_ns - LEAST_WAIT) / NANOSECONDS_A_BYTE < bytes)
        return false;
    if (!(row->traits & COPIES_BYTES))
        return call_moves_socket_data(row) || waited_on_file(call, 0);
    return waited_on_file(call, row->data.from) || waited_on_file(call, row->data.to);
}

bool blocking_command_waits(uint32_t command)
{
    return command == F_SETLKW || command == SETLKW_64 || command == F_OFD_SETLKW;
}

bool blocking_seen_in(const struct event_call *call, const struct call_row *row)
{
    if (call->duration_ns < LEAST_WAIT || !row || call->head.flags & CALL_DELAYED)
        return false;
    if (row->id == CALL_fcntl || row->id == CALL_fcntl64)
        return blocking_command_waits((uint32_t)call->args[1]);
    return row->traits & MAY_WAIT ||
           (row->traits & (READS_BYTES | WRITES_BYTES | COPIES_BYTES) && waited_to_move(call, row));
}
