/* Calls that move bytes through descriptors, or sync them. */
#include "abi/calls/transfer.h"

#include "abi/row.h"

const struct constant transfer_flags[] = {
    NAMED(0x1, RWF_HIPRI),   NAMED(0x2, RWF_DSYNC),      NAMED(0x4, RWF_SYNC),
    NAMED(0x8, RWF_NOWAIT),  NAMED(0x10, RWF_APPEND),    NAMED(0x20, RWF_NOAPPEND),
    NAMED(0x40, RWF_ATOMIC), NAMED(0x80, RWF_DONTCACHE), NAMED(0x100, RWF_NOSIGNAL),
    END("RWF_???"),
};
static const struct constant splice_flags[] = {
    NAMED(0x1, SPLICE_F_MOVE), NAMED(0x2, SPLICE_F_NONBLOCK), NAMED(0x4, SPLICE_F_MORE),
    NAMED(0x8, SPLICE_F_GIFT), END("SPLICE_F_???"),
};
static const struct constant sync_flags[] = {
    NAMED(0x1, SYNC_FILE_RANGE_WAIT_BEFORE),
    NAMED(0x2, SYNC_FILE_RANGE_WRITE),
    NAMED(0x4, SYNC_FILE_RANGE_WAIT_AFTER),
    END("SYNC_FILE_RANGE_???"),
};

static const struct type iovec = {
    STRUCT(VALUE(iov_base, POINTER(INHERITED, &type_bytes, LEN_TRANSFER(1))), SIZE(iov_len))};
const struct type type_iovecs = {.kind = TYPE_ARRAY, .target = &iovec};
const struct type type_unfilled_iovecs = {.kind = TYPE_ARRAY,
                                          .target = TYPE(STRUCT(ADDRESS(iov_base), SIZE(iov_len)))};
static const struct type spliced_vector = {
    .kind = TYPE_IRREGULAR,
    .members = MEMBERS(IN(written, &type_iovecs, LEN(2)), OUT(read, &type_iovecs, LEN(2))),
    .show = show_spliced_vector};

#define IN_VECTOR FD(fd), IN(iov, &type_iovecs, LEN(2)), UINT(iovcnt)
#define OUT_VECTOR FD(fd), OUT(iov, &type_iovecs, LEN(2)), UINT(iovcnt)

CALL_WITH(read, CLASS_DESC | CLASS_IO, READS_BYTES,
          (READS(BUFFER), FINISHED_BY(read), RECEIVE_TIMEOUT), FD(fd),
          OUT_BYTES(buf, LEN_RESULT(2)), SIZE(count));
CALL_WITH(pread64, CLASS_DESC | CLASS_IO, READS_BYTES, (READS(BUFFER), FINISHED_BY(pread64)),
          FD(fd), OUT_BYTES(buf, LEN_RESULT(2)), SIZE(count), OFFSET(offset));
CALL_WITH(readv, CLASS_DESC | CLASS_IO, READS_BYTES,
          (READS(IOVECS), FINISHED_BY(read), RECEIVE_TIMEOUT), OUT_VECTOR);
CALL_WITH(preadv, CLASS_DESC | CLASS_IO, READS_BYTES, (READS(IOVECS), FINISHED_BY(read)),
          OUT_VECTOR, OFFSET(offset));
CALL_WITH(preadv2, CLASS_DESC | CLASS_IO, READS_BYTES,
          (READS(IOVECS), FINISHED_BY(read), RECEIVE_TIMEOUT), OUT_VECTOR, OFFSET(offset),
          FLAGS(flags, transfer_flags, AT(5)));

CALL_WITH(write, CLASS_DESC | CLASS_IO, WRITES_BYTES,
          (WRITES(BUFFER), FINISHED_BY(write), SEND_TIMEOUT), FD(fd), IN_BYTES(buf, LEN(2)),
          SIZE(count));
CALL_WITH(pwrite64, CLASS_DESC | CLASS_IO, WRITES_BYTES, (WRITES(BUFFER)), FD(fd),
          IN_BYTES(buf, LEN(2)), SIZE(count), OFFSET(offset));
CALL_WITH(writev, CLASS_DESC | CLASS_IO, WRITES_BYTES,
          (WRITES(IOVECS), FINISHED_BY(write), SEND_TIMEOUT), IN_VECTOR);
CALL_WITH(pwritev, CLASS_DESC | CLASS_IO, WRITES_BYTES, (WRITES(IOVECS)), IN_VECTOR,
          OFFSET(offset));
CALL_WITH(pwritev2, CLASS_DESC | CLASS_IO, WRITES_BYTES,
          (WRITES(IOVECS), FINISHED_BY(write), SEND_TIMEOUT), IN_VECTOR, OFFSET(offset),
          FLAGS(flags, transfer_flags, AT(5)));
CALL_WITH(vmsplice, CLASS_DESC | CLASS_IO, WRITES_BYTES, (WRITES(IOVECS)), FD(fd),
          VALUE(iov, &spliced_vector), UINT(iovcnt), FLAGS(flags, splice_flags));

CALL_WITH(sendfile, CLASS_DESC | CLASS_NET | CLASS_IO, COPIES_BYTES,
          (COPIES(1, 0, 3), FINISHED_BY(sendfile), SEND_TIMEOUT), FD(out_fd), FD(in_fd),
          VALUE(offset, POINTER(ADVANCED, &type_size)), SIZE(count));
CALL_WITH(sendfile64, CLASS_DESC | CLASS_NET | CLASS_IO, COPIES_BYTES,
          (COPIES(1, 0, 3), FINISHED_BY(sendfile64), SEND_TIMEOUT), FD(out_fd), FD(in_fd),
          VALUE(offset, POINTER(ADVANCED, &type_u64)), SIZE(count));
CALL_WITH(splice, CLASS_DESC | CLASS_IO, COPIES_BYTES,
          (COPIES(0, 2, 4), FINISHED_BY(splice), RECEIVE_TIMEOUT), FD(fd_in), IN(off_in, &type_s64),
          FD(fd_out), IN(off_out, &type_s64), SIZE(len), FLAGS(flags, splice_flags));
CALL_WITH(tee, CLASS_DESC | CLASS_IO, COPIES_BYTES, (COPIES(0, 1, 2), KEEPS_SOURCE), FD(fd_in),
          FD(fd_out), SIZE(len), FLAGS(flags, splice_flags));
CALL_WITH(copy_file_range, CLASS_DESC | CLASS_IO, COPIES_BYTES,
          (COPIES(0, 2, 4), FINISHED_BY(copy_file_range)), FD(fd_in), IN(off_in, &type_s64),
          FD(fd_out), IN(off_out, &type_s64), SIZE(len), UINT(flags));

CALL(fsync, CLASS_DESC | CLASS_IO | CLASS_SYNC, 0, FD(fd));
CALL(fdatasync, CLASS_DESC | CLASS_IO | CLASS_SYNC, 0, FD(fd));
CALL(syncfs, CLASS_DESC | CLASS_IO | CLASS_SYNC, 0, FD(fd));
CALL(sync_file_range, CLASS_DESC | CLASS_IO | CLASS_SYNC, 0, FD(fd), OFFSET(offset), OFFSET(nbytes),
     FLAGS(flags, sync_flags));
CALL(sync, CLASS_SYNC, 0, NO_ARGUMENTS);
