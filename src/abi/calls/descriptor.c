/* Making, moving and closing descriptors. */
#include "abi/calls/descriptor.h"

#include "abi/calls/file.h"
#include "abi/row.h"

const struct constant seek_origins[] = {
    NAMED(0, SEEK_SET),  NAMED(1, SEEK_CUR),  NAMED(2, SEEK_END),
    NAMED(3, SEEK_DATA), NAMED(4, SEEK_HOLE), END("SEEK_???"),
};
static const struct constant close_range_flags[] = {
    NAMED(0x2, CLOSE_RANGE_UNSHARE),
    NAMED(0x4, CLOSE_RANGE_CLOEXEC),
    END("CLOSE_RANGE_???"),
};
static const struct constant lock_operations[] = {
    NAMED(0x1, LOCK_SH),    NAMED(0x2, LOCK_EX),     NAMED(0x4, LOCK_NB),
    NAMED(0x8, LOCK_UN),    NAMED(0x20, LOCK_MAND),  NAMED(0xc0, LOCK_RW),
    NAMED(0x40, LOCK_READ), NAMED(0x80, LOCK_WRITE), END("LOCK_???"),
};
static const struct constant file_advice[] = {
    NAMED(0, POSIX_FADV_NORMAL),   NAMED(1, POSIX_FADV_RANDOM),   NAMED(2, POSIX_FADV_SEQUENTIAL),
    NAMED(3, POSIX_FADV_WILLNEED), NAMED(4, POSIX_FADV_DONTNEED), NAMED(5, POSIX_FADV_NOREUSE),
    END("POSIX_FADV_???"),
};
static const struct constant allocation_modes[] = {
    NAMED(0x1, FALLOC_FL_KEEP_SIZE),
    NAMED(0x2, FALLOC_FL_PUNCH_HOLE),
    NAMED(0x4, FALLOC_FL_NO_HIDE_STALE),
    NAMED(0x8, FALLOC_FL_COLLAPSE_RANGE),
    NAMED(0x10, FALLOC_FL_ZERO_RANGE),
    NAMED(0x20, FALLOC_FL_INSERT_RANGE),
    NAMED(0x40, FALLOC_FL_UNSHARE_RANGE),
    NAMED(0x80, FALLOC_FL_WRITE_ZEROES),
    END("FALLOC_FL_???"),
};
static const struct constant eventfd_flags[] = {
    NAMED(0x1, EFD_SEMAPHORE),
    NAMED(0x80000, EFD_CLOEXEC),
    NAMED(0x800, EFD_NONBLOCK),
    END("EFD_???"),
};
static const struct constant memfd_flags[] = {
    NAMED(0x1, MFD_CLOEXEC),     NAMED(0x2, MFD_ALLOW_SEALING), NAMED(0x4, MFD_HUGETLB),
    NAMED(0x8, MFD_NOEXEC_SEAL), NAMED(0x10, MFD_EXEC),         END("MFD_???"),
};

static const struct type cachestat_range = {STRUCT(HEX64(off), U64(len))};
static const struct type cachestat = {STRUCT(U64(nr_cache), U64(nr_dirty), U64(nr_writeback),
                                             U64(nr_evicted), U64(nr_recently_evicted))};

CALL(close, CLASS_DESC, 0, FD(fd));
CALL(close_range, 0, 0, UINT(first), UINT(last), FLAGS(flags, close_range_flags));
CALL(dup, CLASS_DESC, RETURNS_FD, FD(oldfd));
CALL(dup2, CLASS_DESC, RETURNS_FD, FD(oldfd), FD(newfd));
CALL(dup3, CLASS_DESC, RETURNS_FD, FD(oldfd), FD(newfd), FLAGS(flags, descriptor_flags));
CALL(pipe, CLASS_DESC, 0, OUT(pipefd, ARRAY_OF(&type_fd, 2)));
CALL(pipe2, CLASS_DESC, 0, OUT(pipefd, ARRAY_OF(&type_fd, 2)), FLAGS(flags, descriptor_flags));
CALL(eventfd, CLASS_DESC, RETURNS_FD, UINT(initval));
CALL(eventfd2, CLASS_DESC, RETURNS_FD, UINT(initval), FLAGS(flags, eventfd_flags));
CALL(memfd_create, CLASS_DESC, RETURNS_FD, PATH(name), FLAGS(flags, memfd_flags));
CALL(memfd_secret, CLASS_DESC, RETURNS_FD, FLAGS(flags, descriptor_flags));

CALL(lseek, CLASS_DESC, 0, FD(fd), LONG(offset), ENUM(whence, seek_origins));
CALL(_llseek, CLASS_DESC, 0, FD(fd), OFFSET(offset, .high_first = true), OUT(result, &type_u64),
     ENUM(whence, seek_origins));
CALL_WITH(flock, CLASS_DESC, MAY_WAIT, (INTERRUPTED(RESTARTS)), FD(fd),
          FLAGS(operation, lock_operations));
CALL(fadvise64, CLASS_DESC, 0, FD(fd), OFFSET(offset), SIZE(len), ENUM(advice, file_advice));
CALL(fadvise64_64, CLASS_DESC, 0, FD(fd), OFFSET(offset), OFFSET(len), ENUM(advice, file_advice));
CALL(fallocate, CLASS_DESC, 0, FD(fd), FLAGS(mode, allocation_modes), OFFSET(offset), OFFSET(len));
CALL(readahead, CLASS_DESC, 0, FD(fd), OFFSET(offset), SIZE(count));
CALL(cachestat, CLASS_DESC, 0, FD(fd), IN(cstat_range, &cachestat_range), OUT(cstat, &cachestat),
     HEX(flags));
