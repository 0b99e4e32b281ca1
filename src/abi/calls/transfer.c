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

#define IN_VECTOR FD(fd), IN(iov, &type_iovecs, LEN(2)), SIZE(iovcnt)
#define OUT_VECTOR FD(fd), OUT(iov, &type_iovecs, LEN(2)), SIZE(iovcnt)

CALL(read, CLASS_DESC | CLASS_IO, READS_BYTES, FD(fd), OUT_BYTES(buf, LEN_RESULT(2)), SIZE(count));
CALL(pread64, CLASS_DESC | CLASS_IO, READS_BYTES, FD(fd), OUT_BYTES(buf, LEN_RESULT(2)),
     SIZE(count), OFFSET(offset));
CALL(readv, CLASS_DESC | CLASS_IO, READS_BYTES, OUT_VECTOR);
CALL(preadv, CLASS_DESC | CLASS_IO, READS_BYTES, OUT_VECTOR, OFFSET(offset));
CALL(preadv2, CLASS_DESC | CLASS_IO, READS_BYTES, OUT_VECTOR, OFFSET(offset),
     FLAGS(flags, transfer_flags, AT(5)));

CALL(write, CLASS_DESC | CLASS_IO, WRITES_BYTES, FD(fd), IN_BYTES(buf, LEN(2)), SIZE(count));
CALL(pwrite64, CLASS_DESC | CLASS_IO, WRITES_BYTES, FD(fd), IN_BYTES(buf, LEN(2)), SIZE(count),
     OFFSET(offset));
CALL(writev, CLASS_DESC | CLASS_IO, WRITES_BYTES, IN_VECTOR);
CALL(pwritev, CLASS_DESC | CLASS_IO, WRITES_BYTES, IN_VECTOR, OFFSET(offset));
CALL(pwritev2, CLASS_DESC | CLASS_IO, WRITES_BYTES, IN_VECTOR, OFFSET(offset),
     FLAGS(flags, transfer_flags, AT(5)));
CALL(vmsplice, CLASS_DESC | CLASS_IO, WRITES_BYTES, IN_VECTOR, FLAGS(flags, splice_flags));

CALL(sendfile, CLASS_DESC | CLASS_NET | CLASS_IO, COPIES_BYTES, FD(out_fd), FD(in_fd),
     VALUE(offset, POINTER(ADVANCED, &type_size)), SIZE(count));
CALL(sendfile64, CLASS_DESC | CLASS_NET | CLASS_IO, COPIES_BYTES, FD(out_fd), FD(in_fd),
     VALUE(offset, POINTER(ADVANCED, &type_u64)), SIZE(count));
CALL(splice, CLASS_DESC | CLASS_IO, COPIES_BYTES, FD(fd_in), IN(off_in, &type_s64), FD(fd_out),
     IN(off_out, &type_s64), SIZE(len), FLAGS(flags, splice_flags));
CALL(tee, CLASS_DESC | CLASS_IO, COPIES_BYTES, FD(fd_in), FD(fd_out), SIZE(len),
     FLAGS(flags, splice_flags));
CALL(copy_file_range, CLASS_DESC | CLASS_IO, COPIES_BYTES, FD(fd_in), IN(off_in, &type_s64),
     FD(fd_out), IN(off_out, &type_s64), SIZE(len), UINT(flags));

CALL(fsync, CLASS_DESC | CLASS_IO | CLASS_SYNC, 0, FD(fd));
CALL(fdatasync, CLASS_DESC | CLASS_IO | CLASS_SYNC, 0, FD(fd));
CALL(syncfs, CLASS_DESC | CLASS_IO | CLASS_SYNC, 0, FD(fd));
CALL(sync_file_range, CLASS_DESC | CLASS_IO | CLASS_SYNC, 0, FD(fd), OFFSET(offset), OFFSET(nbytes),
     FLAGS(flags, sync_flags));
CALL(sync, CLASS_SYNC, 0, NO_ARGUMENTS);
