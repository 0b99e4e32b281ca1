/* Setting up and entering an io_uring. What passes through its rings makes no calls. */
#include "abi/calls/aio.h"
#include "abi/calls/exchange.h"
#include "abi/calls/signal.h"
#include "abi/calls/time.h"
#include "abi/calls/transfer.h"
#include "abi/row.h"

enum { SHARES_WORKERS = 0x20, EXTENDED_ARGUMENT = 0x8, REGISTERED_ARGUMENT = 0x40 };

static const struct constant setup_flags[] = {
    NAMED(0x1, IORING_SETUP_IOPOLL),           NAMED(0x2, IORING_SETUP_SQPOLL),
    NAMED(0x4, IORING_SETUP_SQ_AFF),           NAMED(0x8, IORING_SETUP_CQSIZE),
    NAMED(0x10, IORING_SETUP_CLAMP),           NAMED(0x20, IORING_SETUP_ATTACH_WQ),
    NAMED(0x40, IORING_SETUP_R_DISABLED),      NAMED(0x80, IORING_SETUP_SUBMIT_ALL),
    NAMED(0x100, IORING_SETUP_COOP_TASKRUN),   NAMED(0x200, IORING_SETUP_TASKRUN_FLAG),
    NAMED(0x400, IORING_SETUP_SQE128),         NAMED(0x800, IORING_SETUP_CQE32),
    NAMED(0x1000, IORING_SETUP_SINGLE_ISSUER), NAMED(0x2000, IORING_SETUP_DEFER_TASKRUN),
    NAMED(0x4000, IORING_SETUP_NO_MMAP),       NAMED(0x8000, IORING_SETUP_REGISTERED_FD_ONLY),
    NAMED(0x10000, IORING_SETUP_NO_SQARRAY),   NAMED(0x20000, IORING_SETUP_HYBRID_IOPOLL),
    NAMED(0x40000, IORING_SETUP_CQE_MIXED),    NAMED(0x80000, IORING_SETUP_SQE_MIXED),
    NAMED(0x100000, IORING_SETUP_SQ_REWIND),   END("IORING_SETUP_???"),
};
static const struct constant features[] = {
    NAMED(0x1, IORING_FEAT_SINGLE_MMAP),
    NAMED(0x2, IORING_FEAT_NODROP),
    NAMED(0x4, IORING_FEAT_SUBMIT_STABLE),
    NAMED(0x8, IORING_FEAT_RW_CUR_POS),
    NAMED(0x10, IORING_FEAT_CUR_PERSONALITY),
    NAMED(0x20, IORING_FEAT_FAST_POLL),
    NAMED(0x40, IORING_FEAT_POLL_32BITS),
    NAMED(0x80, IORING_FEAT_SQPOLL_NONFIXED),
    NAMED(0x100, IORING_FEAT_EXT_ARG),
    NAMED(0x200, IORING_FEAT_NATIVE_WORKERS),
    NAMED(0x400, IORING_FEAT_RSRC_TAGS),
    NAMED(0x800, IORING_FEAT_CQE_SKIP),
    NAMED(0x1000, IORING_FEAT_LINKED_FILE),
    NAMED(0x2000, IORING_FEAT_REG_REG_RING),
    NAMED(0x4000, IORING_FEAT_RECVSEND_BUNDLE),
    NAMED(0x8000, IORING_FEAT_MIN_TIMEOUT),
    NAMED(0x10000, IORING_FEAT_RW_ATTR),
    NAMED(0x20000, IORING_FEAT_NO_IOWAIT),
    END("IORING_FEAT_???"),
};
static const struct constant enter_flags[] = {
    NAMED(0x1, IORING_ENTER_GETEVENTS),
    NAMED(0x2, IORING_ENTER_SQ_WAKEUP),
    NAMED(0x4, IORING_ENTER_SQ_WAIT),
    NAMED(0x8, IORING_ENTER_EXT_ARG),
    NAMED(0x10, IORING_ENTER_REGISTERED_RING),
    NAMED(0x20, IORING_ENTER_ABS_TIMER),
    NAMED(0x40, IORING_ENTER_EXT_ARG_REG),
    NAMED(0x80, IORING_ENTER_NO_IOWAIT),
    END("IORING_ENTER_???"),
};
const struct constant uring_operations[] = {
    NAMED(0, IORING_OP_NOP),
    NAMED(1, IORING_OP_READV),
    NAMED(2, IORING_OP_WRITEV),
    NAMED(3, IORING_OP_FSYNC),
    NAMED(4, IORING_OP_READ_FIXED),
    NAMED(5, IORING_OP_WRITE_FIXED),
    NAMED(6, IORING_OP_POLL_ADD),
    NAMED(7, IORING_OP_POLL_REMOVE),
    NAMED(8, IORING_OP_SYNC_FILE_RANGE),
    NAMED(9, IORING_OP_SENDMSG),
    NAMED(10, IORING_OP_RECVMSG),
    NAMED(11, IORING_OP_TIMEOUT),
    NAMED(12, IORING_OP_TIMEOUT_REMOVE),
    NAMED(13, IORING_OP_ACCEPT),
    NAMED(14, IORING_OP_ASYNC_CANCEL),
    NAMED(15, IORING_OP_LINK_TIMEOUT),
    NAMED(16, IORING_OP_CONNECT),
    NAMED(17, IORING_OP_FALLOCATE),
    NAMED(18, IORING_OP_OPENAT),
    NAMED(19, IORING_OP_CLOSE),
    NAMED(20, IORING_OP_FILES_UPDATE),
    NAMED(21, IORING_OP_STATX),
    NAMED(22, IORING_OP_READ),
    NAMED(23, IORING_OP_WRITE),
    NAMED(24, IORING_OP_FADVISE),
    NAMED(25, IORING_OP_MADVISE),
    NAMED(26, IORING_OP_SEND),
    NAMED(27, IORING_OP_RECV),
    NAMED(28, IORING_OP_OPENAT2),
    NAMED(29, IORING_OP_EPOLL_CTL),
    NAMED(30, IORING_OP_SPLICE),
    NAMED(31, IORING_OP_PROVIDE_BUFFERS),
    NAMED(32, IORING_OP_REMOVE_BUFFERS),
    NAMED(33, IORING_OP_TEE),
    NAMED(34, IORING_OP_SHUTDOWN),
    NAMED(35, IORING_OP_RENAMEAT),
    NAMED(36, IORING_OP_UNLINKAT),
    NAMED(37, IORING_OP_MKDIRAT),
    NAMED(38, IORING_OP_SYMLINKAT),
    NAMED(39, IORING_OP_LINKAT),
    NAMED(40, IORING_OP_MSG_RING),
    NAMED(41, IORING_OP_FSETXATTR),
    NAMED(42, IORING_OP_SETXATTR),
    NAMED(43, IORING_OP_FGETXATTR),
    NAMED(44, IORING_OP_GETXATTR),
    NAMED(45, IORING_OP_SOCKET),
    NAMED(46, IORING_OP_URING_CMD),
    NAMED(47, IORING_OP_SEND_ZC),
    NAMED(48, IORING_OP_SENDMSG_ZC),
    NAMED(49, IORING_OP_READ_MULTISHOT),
    NAMED(50, IORING_OP_WAITID),
    NAMED(51, IORING_OP_FUTEX_WAIT),
    NAMED(52, IORING_OP_FUTEX_WAKE),
    NAMED(53, IORING_OP_FUTEX_WAITV),
    NAMED(54, IORING_OP_FIXED_FD_INSTALL),
    NAMED(55, IORING_OP_FTRUNCATE),
    NAMED(56, IORING_OP_BIND),
    NAMED(57, IORING_OP_LISTEN),
    NAMED(58, IORING_OP_RECV_ZC),
    NAMED(59, IORING_OP_EPOLL_WAIT),
    NAMED(60, IORING_OP_READV_FIXED),
    NAMED(61, IORING_OP_WRITEV_FIXED),
    NAMED(62, IORING_OP_PIPE),
    NAMED(63, IORING_OP_NOP128),
    NAMED(64, IORING_OP_URING_CMD128),
    END("IORING_OP_???"),
};
static const struct constant restriction_kinds[] = {
    NAMED(0, IORING_RESTRICTION_REGISTER_OP),
    NAMED(1, IORING_RESTRICTION_SQE_OP),
    NAMED(2, IORING_RESTRICTION_SQE_FLAGS_ALLOWED),
    NAMED(3, IORING_RESTRICTION_SQE_FLAGS_REQUIRED),
    END("IORING_RESTRICTION_???"),
};
static const struct constant resource_flags[] = {
    NAMED(0x1, IORING_RSRC_REGISTER_SPARSE),
    END("IORING_RSRC_REGISTER_???"),
};
static const struct constant buffer_ring_flags[] = {
    NAMED(0x1, IOU_PBUF_RING_MMAP),
    NAMED(0x2, IOU_PBUF_RING_INC),
    END("IOU_PBUF_RING_???"),
};
static const struct constant cancel_flags[] = {
    NAMED(0x1, IORING_ASYNC_CANCEL_ALL),
    NAMED(0x2, IORING_ASYNC_CANCEL_FD),
    NAMED(0x4, IORING_ASYNC_CANCEL_ANY),
    NAMED(0x8, IORING_ASYNC_CANCEL_FD_FIXED),
    NAMED(0x10, IORING_ASYNC_CANCEL_USERDATA),
    NAMED(0x20, IORING_ASYNC_CANCEL_OP),
    END("IORING_ASYNC_CANCEL_???"),
};

#define AT_ADDRESS(id, ...) VALUE(id, POINTER(IN, __VA_ARGS__, .size = 8))
#define USER_ADDRESS VALUE(user_addr, &type_address64, IF_NONZERO(8))

static const struct type submission_offsets = {
    STRUCT(UINT(head), UINT(tail), UINT(ring_mask), UINT(ring_entries), UINT(flags), UINT(dropped),
           UINT(array), PADDING(4), USER_ADDRESS)};
static const struct type completion_offsets = {
    STRUCT(UINT(head), UINT(tail), UINT(ring_mask), UINT(ring_entries), UINT(overflow), UINT(cqes),
           UINT(flags), PADDING(4), USER_ADDRESS)};

#define PARAMETERS(id)                                                                             \
    EXCHANGE(id,                                                                                   \
             STRUCT(UINT(sq_entries, ANSWER), UINT(cq_entries, ANSWER), FLAGS(flags, setup_flags), \
                    UINT(sq_thread_cpu), UINT(sq_thread_idle), FLAGS(features, features, ANSWER),  \
                    FD(wq_fd, IF_SET(2, SHARES_WORKERS)), PADDING(12),                             \
                    VALUE(sq_off, &submission_offsets, ANSWER),                                    \
                    VALUE(cq_off, &completion_offsets, ANSWER)),                                   \
             ORDER("flags", "sq_thread_cpu", "sq_thread_idle", "wq_fd", "sq_entries",              \
                   "cq_entries", "features", "sq_off", "cq_off"))

static const struct type descriptors = {.kind = TYPE_ARRAY, .target = &type_fd};
static const struct type tags = {.kind = TYPE_ARRAY, .target = &type_hex64};

#define RESOURCES(list)                                             \
    TYPE(STRUCT(UINT(nr), FLAGS(flags, resource_flags), PADDING(8), \
                AT_ADDRESS(data, list, LEN(0)), AT_ADDRESS(tags, &tags, LEN(0))))
#define UPDATE(list)                                                      \
    TYPE(STRUCT(UINT(offset), PADDING(4), AT_ADDRESS(data, list, LEN(4)), \
                AT_ADDRESS(tags, &tags, LEN(4)), UINT(nr), PADDING(4)))

static const struct type files_update = {
    STRUCT(UINT(offset), PADDING(4), VALUE(fds, &type_address64))};
static const struct type probe = {
    STRUCT(VALUE(last_op, ENUM_OF(1, uring_operations)), U8(ops_len), PADDING(14))};
static const struct type restriction = {
    STRUCT(VALUE(opcode, ENUM_OF(2, restriction_kinds)), U8(value), PADDING(13))};
static const struct type ring_slot = {STRUCT(INT(offset), PADDING(4), U64(data))};
static const struct type freed_ring_slot = {STRUCT(INT(offset), PADDING(12))};
static const struct type buffer_ring = {
    STRUCT(VALUE(ring_addr, &type_address64), UINT(ring_entries), U16(bgid),
           VALUE(flags, FLAGS_OF(2, buffer_ring_flags), IF_NONZERO(3)), PADDING(24))};
static const struct type cancellation = {
    STRUCT(HEX64(addr), INT(fd), FLAGS(flags, cancel_flags), VALUE(timeout, &type_timespec64),
           VALUE(opcode, ENUM_OF(1, uring_operations), IF_SET(2, 0x20)))};
static const struct type index_range = {STRUCT(UINT(off), UINT(len), PADDING(8))};
static const struct type napi = {STRUCT(UINT(busy_poll_to), U8(prefer_busy_poll), U8(opcode),
                                        PADDING(2), UINT(op_param), PADDING(4))};
static const struct type ring_clock = {STRUCT(ENUM(clockid, clock_ids), PADDING(12))};
static const struct type cloned_buffers = {
    STRUCT(INT(src_fd), HEX(flags), UINT(src_off), UINT(dst_off), UINT(nr), PADDING(12))};
static const struct type memory_region = {
    STRUCT(VALUE(region_uptr, &type_address64), HEX64(flags), PADDING(16))};
static const struct type wait_argument = {STRUCT(AT_ADDRESS(sigmask, &type_sigset, LEN(1)),
                                                 UINT(sigmask_sz), UINT(min_wait_usec),
                                                 AT_ADDRESS(ts, &type_timespec64))};

#define REGISTER(number, symbol, argument) COMMAND(number, symbol, argument, UINT(nr_args))
#define LIST(of) IN(arg, ARRAY_OF(of, 0), LEN_INT(3))

static const struct constant registrations[] = {
    REGISTER(0, IORING_REGISTER_BUFFERS, IN(arg, &type_unfilled_iovecs, LEN_INT(3))),
    NAMED(1, IORING_UNREGISTER_BUFFERS),
    REGISTER(2, IORING_REGISTER_FILES, LIST(&type_fd)),
    NAMED(3, IORING_UNREGISTER_FILES),
    REGISTER(4, IORING_REGISTER_EVENTFD, LIST(&type_fd)),
    NAMED(5, IORING_UNREGISTER_EVENTFD),
    REGISTER(6, IORING_REGISTER_FILES_UPDATE, IN(arg, &files_update)),
    REGISTER(7, IORING_REGISTER_EVENTFD_ASYNC, LIST(&type_fd)),
    REGISTER(8, IORING_REGISTER_PROBE, OUT(arg, &probe)),
    NAMED(9, IORING_REGISTER_PERSONALITY),
    NAMED(10, IORING_UNREGISTER_PERSONALITY),
    REGISTER(11, IORING_REGISTER_RESTRICTIONS, LIST(&restriction)),
    NAMED(12, IORING_REGISTER_ENABLE_RINGS),
    REGISTER(13, IORING_REGISTER_FILES2, IN(arg, RESOURCES(&descriptors))),
    REGISTER(14, IORING_REGISTER_FILES_UPDATE2, IN(arg, UPDATE(&descriptors))),
    REGISTER(15, IORING_REGISTER_BUFFERS2, IN(arg, RESOURCES(&type_unfilled_iovecs))),
    REGISTER(16, IORING_REGISTER_BUFFERS_UPDATE, IN(arg, UPDATE(&type_unfilled_iovecs))),
    REGISTER(17, IORING_REGISTER_IOWQ_AFF, IN(arg, &type_hex_bytes, LEN_INT(3))),
    NAMED(18, IORING_UNREGISTER_IOWQ_AFF),
    REGISTER(19, IORING_REGISTER_IOWQ_MAX_WORKERS,
             IN_OUT(arg, TYPE(STRUCT(UINT(bound), UINT(unbound))))),
    REGISTER(20, IORING_REGISTER_RING_FDS, LIST(&ring_slot)),
    REGISTER(21, IORING_UNREGISTER_RING_FDS, LIST(&freed_ring_slot)),
    REGISTER(22, IORING_REGISTER_PBUF_RING, IN(arg, &buffer_ring)),
    REGISTER(23, IORING_UNREGISTER_PBUF_RING, IN(arg, &buffer_ring)),
    REGISTER(24, IORING_REGISTER_SYNC_CANCEL, IN(arg, &cancellation)),
    REGISTER(25, IORING_REGISTER_FILE_ALLOC_RANGE, IN(arg, &index_range)),
    COMMAND(26, IORING_REGISTER_PBUF_STATUS,
            EXCHANGE(arg, STRUCT(UINT(buf_group), UINT(head, ANSWER))), UINT(nr_args)),
    REGISTER(27, IORING_REGISTER_NAPI, IN_OUT(arg, &napi)),
    REGISTER(28, IORING_UNREGISTER_NAPI, OUT(arg, &napi)),
    REGISTER(29, IORING_REGISTER_CLOCK, IN(arg, &ring_clock)),
    REGISTER(30, IORING_REGISTER_CLONE_BUFFERS, IN(arg, &cloned_buffers)),
    NAMED(31, IORING_REGISTER_SEND_MSG_RING),
    NAMED(32, IORING_REGISTER_ZCRX_IFQ),
    COMMAND(33, IORING_REGISTER_RESIZE_RINGS, PARAMETERS(arg), UINT(nr_args)),
    REGISTER(34, IORING_REGISTER_MEM_REGION, IN(arg, &memory_region)),
    NAMED(35, IORING_REGISTER_QUERY),
    NAMED(36, IORING_REGISTER_ZCRX_CTRL),
    NAMED(37, IORING_REGISTER_BPF_FILTER),
    END("IORING_REGISTER_???"),
};

static const struct constant wait_arguments[] = {
    COMMAND(0, sigmask, IN(arg, &type_sigset, LEN(5)), SIZE(argsz)),
    COMMAND(EXTENDED_ARGUMENT, IORING_ENTER_EXT_ARG, IN(arg, &wait_argument, LEN(5)), SIZE(argsz)),
    END(NULL),
};

CALL(io_uring_setup, CLASS_DESC, RETURNS_FD, UINT(entries), PARAMETERS(params));
CALL_WITH(io_uring_enter, CLASS_DESC | CLASS_SIGNAL, MAY_WAIT,
          (MOVES(RING, NO_ARGUMENT, NO_ARGUMENT, 1, NO_ARGUMENT), FINISHED_BY(io_uring_enter),
           INTERRUPTED(FAILS), TIMED(URING, 4, -ETIME)),
          FD(fd), UINT(to_submit), UINT(min_complete), FLAGS(flags, enter_flags),
          SWITCH_BITS(3, EXTENDED_ARGUMENT | REGISTERED_ARGUMENT, wait_arguments), RAW(arg),
          SIZE(argsz));
CALL(io_uring_register, CLASS_DESC | CLASS_MEMORY, 0, FD(fd),
     VALUE(opcode, TYPE(.size = 4, .constants = registrations, .show = show_ring_registration)),
     SWITCH_BITS(1, INT32_MAX, registrations), ADDRESS(arg), UINT(nr_args));
