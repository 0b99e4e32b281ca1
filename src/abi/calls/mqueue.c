/* POSIX message queues. */
#include "abi/calls/file.h"
#include "abi/calls/time.h"
#include "abi/row.h"

enum { CREATES = 0100 };

static const struct constant queue_flags[] = {
    NAMED(0x800, O_NONBLOCK),
    END("O_???"),
};

#define LIMITS LONG(mq_maxmsg), LONG(mq_msgsize), LONG(mq_curmsgs)

static const struct type attributes = {
    STRUCT(VALUE(mq_flags, FLAGS_OF(WORD, queue_flags)), LIMITS)};
/* mq_open ignores the flags. */
static const struct type first_attributes = {STRUCT(RAW(mq_flags), LIMITS)};

#define SEND FD(mqdes), IN_BYTES(msg_ptr, LEN(2)), SIZE(msg_len), UINT(msg_prio)
#define RECEIVE \
    FD(mqdes), OUT_BYTES(msg_ptr, LEN_RESULT(2)), SIZE(msg_len), OUT(msg_prio, &type_uint)

CALL(mq_open, CLASS_DESC, RETURNS_FD, STRING(name), FLAGS(oflag, open_flags),
     MODE(mode, IF_SET(1, CREATES)),
     VALUE(attr, POINTER(IN, &first_attributes), IF_SET(1, CREATES)));
CALL(mq_unlink, 0, 0, STRING(name));
CALL(mq_getsetattr, CLASS_DESC, 0, FD(mqdes), IN(newattr, &attributes), OUT(oldattr, &attributes));
CALL(mq_notify, CLASS_DESC, 0, FD(mqdes), IN(sevp, &type_sigevent));
CALL_WITH(mq_timedsend, CLASS_DESC, MAY_WAIT, (INTERRUPTED(RESTARTS), WRITES(QUEUED)), SEND,
          IN(abs_timeout, &type_timespec));
CALL_WITH(mq_timedsend_time64, CLASS_DESC, MAY_WAIT, (INTERRUPTED(RESTARTS), WRITES(QUEUED)), SEND,
          IN(abs_timeout, &type_timespec64));
CALL_WITH(mq_timedreceive, CLASS_DESC, MAY_WAIT, (INTERRUPTED(RESTARTS), READS(QUEUED)), RECEIVE,
          IN(abs_timeout, &type_timespec));
CALL_WITH(mq_timedreceive_time64, CLASS_DESC, MAY_WAIT, (INTERRUPTED(RESTARTS), READS(QUEUED)),
          RECEIVE, IN(abs_timeout, &type_timespec64));
