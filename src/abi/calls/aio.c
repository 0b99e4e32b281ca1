/* Asynchronous input and output. */
#include "abi/calls/aio.h"

#include "abi/calls/poll.h"
#include "abi/calls/signal.h"
#include "abi/calls/time.h"
#include "abi/calls/transfer.h"
#include "abi/row.h"

enum { READS = 0, WRITES = 1, POLLS = 5, READS_VECTOR = 7, WRITES_VECTOR = 8 };

const struct constant aio_operations[] = {
    NAMED(0, IOCB_CMD_PREAD),  NAMED(1, IOCB_CMD_PWRITE), NAMED(2, IOCB_CMD_FSYNC),
    NAMED(3, IOCB_CMD_FDSYNC), NAMED(4, IOCB_CMD_PREADX), NAMED(5, IOCB_CMD_POLL),
    NAMED(6, IOCB_CMD_NOOP),   NAMED(7, IOCB_CMD_PREADV), NAMED(8, IOCB_CMD_PWRITEV),
    END("IOCB_CMD_???"),
};
static const struct constant request_flags[] = {
    NAMED(0x1, IOCB_FLAG_RESFD),
    NAMED(0x2, IOCB_FLAG_IOPRIO),
    END("IOCB_FLAG_???"),
};

/* The buffer, its size and the offset come between these. */
#define HEAD                                                \
    HEX64(aio_data), UINT(aio_key, IF_NONZERO(1)),          \
        FLAGS(aio_rw_flags, transfer_flags, IF_NONZERO(2)), \
        VALUE(aio_lio_opcode, ENUM_OF(2, aio_operations)),  \
        VALUE(aio_reqprio, &type_short, IF_NONZERO(4)), FD(aio_fildes)
#define TAIL                                                                     \
    RESERVED(aio_reserved2, 8), FLAGS(aio_flags, request_flags, IF_NONZERO(10)), \
        FD(aio_resfd, IF_SET(10, 0x1))
#define NO_EXTENT U64(aio_nbytes, UNLESS_ZERO), OFFSET(aio_offset, UNLESS_ZERO)
#define BUFFER(of) VALUE(aio_buf, POINTER(IN, of, LEN(7), .size = 8))

static const struct type plain_request = {
    STRUCT(HEAD, HEX64(aio_buf, UNLESS_ZERO), NO_EXTENT, TAIL)};
static const struct type read_request = {
    STRUCT(HEAD, VALUE(aio_buf, &type_address64), U64(aio_nbytes), OFFSET(aio_offset), TAIL)};
static const struct type write_request = {
    STRUCT(HEAD, BUFFER(&type_bytes), U64(aio_nbytes), OFFSET(aio_offset), TAIL)};
static const struct type poll_request = {
    STRUCT(HEAD, VALUE(aio_buf, FLAGS_OF(8, poll_events)), NO_EXTENT, TAIL)};
static const struct type readv_request = {
    STRUCT(HEAD, BUFFER(&type_unfilled_iovecs), U64(aio_nbytes, HIDDEN), OFFSET(aio_offset), TAIL)};
static const struct type writev_request = {
    STRUCT(HEAD, BUFFER(&type_iovecs), U64(aio_nbytes, HIDDEN), OFFSET(aio_offset), TAIL)};

const struct type *aio_request_type(uint16_t operation)
{
    switch (operation) {
    case READS:
        return &read_request;
    case WRITES:
        return &write_request;
    case POLLS:
        return &poll_request;
    case READS_VECTOR:
        return &readv_request;
    case WRITES_VECTOR:
        return &writev_request;
    default:
        return &plain_request;
    }
}

/* Its pointer has the show function run when capturing too. */
static const struct type any_request = {
    STRUCT(HEAD, BUFFER(&type_bytes), PADDING(8), PADDING(8), TAIL), .show = show_aio_request};
static const struct type io_event = {
    STRUCT(HEX64(data), VALUE(obj, &type_address64), OFFSET(res), OFFSET(res2))};
static const struct type aio_sigset = {STRUCT(IN(sigmask, &type_sigset, LEN(1)), SIZE(sigsetsize))};

#define EVENTS(time)                                                                         \
    RAW(ctx_id), LONG(min_nr), LONG(nr), OUT(events, ARRAY_OF(&io_event, 0), LEN_RESULT(2)), \
        IN(timeout, time)

CALL(io_setup, CLASS_MEMORY, 0, UINT(nr_events), OUT(ctx_idp, &type_raw));
CALL(io_destroy, CLASS_MEMORY, 0, RAW(ctx_id));
CALL(io_submit, 0, 0, RAW(ctx_id), LONG(nr),
     IN(iocbpp, ARRAY_OF(POINTER(IN, &any_request), 0), LEN_INT(1)));
CALL(io_cancel, 0, 0, RAW(ctx_id), IN(iocb, TYPE(STRUCT(HEAD))), OUT(result, &io_event));
CALL_WITH(io_getevents, 0, WAITS, (INTERRUPTED(FAILS), TIMED(TIMESPEC, 4, 0)),
          EVENTS(&type_timespec));
CALL_WITH(io_pgetevents, 0, WAITS, (INTERRUPTED(FAILS), TIMED(TIMESPEC, 4, 0)),
          EVENTS(&type_timespec), IN(usig, &aio_sigset));
CALL_WITH(io_pgetevents_time64, 0, WAITS, (INTERRUPTED(FAILS), TIMED(TIMESPEC64, 4, 0)),
          EVENTS(&type_timespec64), IN(usig, &aio_sigset));
