/* Setting up and entering an io_uring. What passes through its rings makes no calls. */
#include "abi/calls/aio.h"
#include "abi/calls/exchange.h"
#include "abi/calls/forms.h"
#include "abi/calls/schedule.h"
#include "abi/calls/seccomp.h"
#include "abi/calls/signal.h"
#include "abi/calls/time.h"
#include "abi/calls/transfer.h"
#include "abi/row.h"

enum {
    SHARES_WORKERS = 0x20,
    EXTENDED_ARGUMENT = 0x8,
    ENTERS_BY_INDEX = 0x10,
    REGISTERED_ARGUMENT = 0x40
};
#define REGISTERS_BY_INDEX 0x80000000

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
static const struct constant registration_flags[] = {
    NAMED(REGISTERS_BY_INDEX, IORING_REGISTER_USE_REGISTERED_RING),
    END(NULL),
};
static const struct constant entry_flags[] = {
    NAMED(0x1, IOSQE_FIXED_FILE),
    NAMED(0x2, IOSQE_IO_DRAIN),
    NAMED(0x4, IOSQE_IO_LINK),
    NAMED(0x8, IOSQE_IO_HARDLINK),
    NAMED(0x10, IOSQE_ASYNC),
    NAMED(0x20, IOSQE_BUFFER_SELECT),
    NAMED(0x40, IOSQE_CQE_SKIP_SUCCESS),
    END("IOSQE_???"),
};
static const struct constant support_flags[] = {
    NAMED(0x1, IO_URING_OP_SUPPORTED),
    END("IO_URING_OP_???"),
};
static const struct constant napi_operations[] = {
    NAMED(0, IO_URING_NAPI_REGISTER_OP),
    NAMED(1, IO_URING_NAPI_STATIC_ADD_ID),
    NAMED(2, IO_URING_NAPI_STATIC_DEL_ID),
    END("IO_URING_NAPI_???"),
};
static const struct constant clone_flags[] = {
    NAMED(0x1, IORING_REGISTER_SRC_REGISTERED),
    NAMED(0x2, IORING_REGISTER_DST_REPLACE),
    END("IORING_REGISTER_???"),
};
static const struct constant region_flags[] = {
    NAMED(0x1, IORING_MEM_REGION_TYPE_USER),
    END("IORING_MEM_REGION_???"),
};
static const struct constant region_uses[] = {
    NAMED(0x1, IORING_MEM_REGION_REG_WAIT_ARG),
    END("IORING_MEM_REGION_???"),
};
static const struct constant area_flags[] = {
    NAMED(0x1, IORING_ZCRX_AREA_DMABUF),
    END("IORING_ZCRX_AREA_???"),
};
static const struct constant receive_flags[] = {
    NAMED(0x1, ZCRX_REG_IMPORT),
    NAMED(0x2, ZCRX_REG_NODEV),
    END("ZCRX_REG_???"),
};
static const struct constant receive_controls[] = {
    NAMED(0, ZCRX_CTRL_FLUSH_RQ), NAMED(1, ZCRX_CTRL_EXPORT), NAMED(2, ZCRX_CTRL_ARM_EVENT),
    NAMED(3, ZCRX_CTRL_ADD_AREA), END("ZCRX_CTRL_???"),
};
static const struct constant queries[] = {
    NAMED(0, IO_URING_QUERY_OPCODES), NAMED(1, IO_URING_QUERY_ZCRX),
    NAMED(2, IO_URING_QUERY_SCQ),     NAMED(3, IO_URING_QUERY_ZCRX_EVENT),
    END("IO_URING_QUERY_???"),
};
static const struct constant filter_commands[] = {
    NAMED(1, IO_URING_BPF_CMD_FILTER),
    END("IO_URING_BPF_CMD_???"),
};
static const struct constant filter_flags[] = {
    NAMED(0x1, IO_URING_BPF_FILTER_DENY_REST),
    NAMED(0x2, IO_URING_BPF_FILTER_SZ_STRICT),
    END("IO_URING_BPF_FILTER_???"),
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

#define PARAMETERS(id)                                                                          \
    EXCHANGE(id,                                                                                \
             STRUCT(UINT(sq_entries, ASKED_AND_ANSWERED), UINT(cq_entries, ASKED_AND_ANSWERED), \
                    FLAGS(flags, setup_flags), UINT(sq_thread_cpu), UINT(sq_thread_idle),       \
                    FLAGS(features, features, ANSWER), FD(wq_fd, IF_SET(2, SHARES_WORKERS)),    \
                    RESERVED(resv, 12), VALUE(sq_off, &submission_offsets, ANSWER),             \
                    VALUE(cq_off, &completion_offsets, ANSWER)),                                \
             ORDER("flags", "sq_thread_cpu", "sq_thread_idle", "wq_fd", "resv", "sq_entries",   \
                   "cq_entries", "features", "sq_off", "cq_off"))

static const struct type descriptors = {.kind = TYPE_ARRAY, .target = &type_fd};
static const struct type tags = {.kind = TYPE_ARRAY, .target = &type_hex64};

#define RESOURCES(list)                                                     \
    TYPE(STRUCT(UINT(nr), FLAGS(flags, resource_flags), RESERVED(resv2, 8), \
                AT_ADDRESS(data, list, LEN(0)), AT_ADDRESS(tags, &tags, LEN(0))))
#define UPDATE(list)                                                             \
    TYPE(STRUCT(UINT(offset), RESERVED(resv, 4), AT_ADDRESS(data, list, LEN(4)), \
                AT_ADDRESS(tags, &tags, LEN(4)), UINT(nr), RESERVED(resv2, 4)))
#define OPERATION(id, bytes, ...) VALUE(id, ENUM_OF(bytes, uring_operations), __VA_ARGS__)
#define RESTRICTION(of) \
    STRUCT(VALUE(opcode, ENUM_OF(2, restriction_kinds)), VALUE(value, of), PADDING(13))
#define FOLLOWED(id, when, ...) VALUE(id, POINTER(when, __VA_ARGS__, .size = 8))
#define QUERY(answer)                                                                     \
    STRUCT(VALUE(next_entry, &type_address64), FOLLOWED(query_data, OUT, answer, LEN(3)), \
           ENUM(query_op, queries), UINT(size), INT(result), RESERVED(__resv, 12))
#define CONTROL(...) \
    STRUCT(UINT(zcrx_id), ENUM(op, receive_controls), RESERVED(__resv, 16), __VA_ARGS__)

static const struct constant restrictions[] = {
    VARIANT(UINT16_MAX, 0, REGISTER_OP, TYPE(RESTRICTION(ENUM_OF(1, uring_registrations)))),
    VARIANT(UINT16_MAX, 1, SQE_OP, TYPE(RESTRICTION(ENUM_OF(1, uring_operations)))),
    VARIANT(UINT16_MAX - 1, 2, SQE_FLAGS, TYPE(RESTRICTION(FLAGS_OF(1, entry_flags)))),
    END(NULL),
};

static const struct type files_update = {
    STRUCT(UINT(offset), RESERVED(resv, 4), AT_ADDRESS(fds, &descriptors, LEN_ARGUMENT(3)))};
static const struct type probe = {
    STRUCT(OPERATION(last_op, 1), U8(ops_len), RESERVED(resv, 2), RESERVED(resv2, 12))};
static const struct type probed = {
    STRUCT(OPERATION(op, 1), PADDING(1), VALUE(flags, FLAGS_OF(2, support_flags)), PADDING(4))};
static const struct type restriction = {RESTRICTION(&type_u8), BY_MEMBER(0, restrictions)};
static const struct type task_restriction = {STRUCT(HEX16(flags), U16(nr_res), RESERVED(resv, 12))};
static const struct type ring_slot = {STRUCT(INT(offset), RESERVED(resv, 4), FD(data), PADDING(4))};
static const struct type freed_ring_slot = {
    STRUCT(INT(offset), RESERVED(resv, 4), U64(data, UNLESS_ZERO))};
static const struct type buffer_ring = {
    STRUCT(VALUE(ring_addr, &type_address64), UINT(ring_entries), U16(bgid),
           VALUE(flags, FLAGS_OF(2, buffer_ring_flags), IF_NONZERO(3)), RESERVED(resv, 24))};
static const struct type cancellation = {
    STRUCT(HEX64(addr), INT(fd), FLAGS(flags, cancel_flags), VALUE(timeout, &type_timespec64),
           OPERATION(opcode, 1, IF_SET(2, 0x20)), RESERVED(pad, 7), RESERVED(pad2, 24))};
static const struct type index_range = {STRUCT(UINT(off), UINT(len), RESERVED(resv, 8))};
static const struct type napi = {STRUCT(UINT(busy_poll_to), U8(prefer_busy_poll),
                                        VALUE(opcode, ENUM_OF(1, napi_operations)),
                                        RESERVED(pad, 2), UINT(op_param), RESERVED(resv, 4))};
static const struct type ring_clock = {STRUCT(ENUM(clockid, clock_ids), RESERVED(__resv, 12))};
static const struct type cloned_buffers = {STRUCT(INT(src_fd), FLAGS(flags, clone_flags),
                                                  UINT(src_off), UINT(dst_off), UINT(nr),
                                                  RESERVED(pad, 12))};
static const struct type message = {
    STRUCT(OPERATION(opcode, 1), VALUE(flags, FLAGS_OF(1, entry_flags)), U16(ioprio, UNLESS_ZERO),
           FD(fd), HEX64(off), HEX64(addr), UINT(len), HEX(msg_ring_flags), HEX64(user_data),
           U16(buf_index, UNLESS_ZERO), U16(personality, UNLESS_ZERO),
           UINT(file_index, UNLESS_ZERO), HEX64(addr3, UNLESS_ZERO))};
static const struct type region = {STRUCT(VALUE(user_addr, &type_address64), U64(size),
                                          FLAGS(flags, region_flags), UINT(id), HEX64(mmap_offset),
                                          RESERVED(__resv, 32))};
static const struct type memory_region = {STRUCT(FOLLOWED(region_uptr, ANSWERED, &region),
                                                 VALUE(flags, FLAGS_OF(8, region_uses)),
                                                 RESERVED(__resv, 16))};
static const struct type receive_area = {
    STRUCT(VALUE(addr, &type_address64), U64(len), HEX64(rq_area_token), FLAGS(flags, area_flags),
           FD(dmabuf_fd, IF_SET(3, 0x1)), RESERVED(__resv2, 16))};
static const struct type receive_queue = {STRUCT(
    UINT(if_idx), UINT(if_rxq), UINT(rq_entries), FLAGS(flags, receive_flags),
    FOLLOWED(area_ptr, INHERITED, &receive_area), FOLLOWED(region_ptr, INHERITED, &region),
    VALUE(offsets, TYPE(STRUCT(UINT(head), UINT(tail), UINT(rqes), PADDING(20)))), UINT(zcrx_id),
    UINT(rx_buf_len), VALUE(event_desc, &type_address64, UNLESS_ZERO), RESERVED(__resv, 16))};
static const struct type abilities = {STRUCT(
    UINT(nr_request_opcodes), UINT(nr_register_opcodes),
    VALUE(feature_flags, FLAGS_OF(8, features)), VALUE(ring_setup_flags, FLAGS_OF(8, setup_flags)),
    VALUE(enter_flags, FLAGS_OF(8, enter_flags)), VALUE(sqe_flags, FLAGS_OF(8, entry_flags)),
    UINT(nr_query_opcodes))};
static const struct type receive_abilities = {STRUCT(
    VALUE(register_flags, FLAGS_OF(8, receive_flags)), VALUE(area_flags, FLAGS_OF(8, area_flags)),
    UINT(nr_ctrl_opcodes), HEX(features), UINT(rq_hdr_size), UINT(rq_hdr_alignment))};
static const struct type ring_header = {STRUCT(U64(hdr_size), U64(hdr_alignment))};
static const struct type filter = {
    STRUCT(OPERATION(opcode, 4), FLAGS(flags, filter_flags), UINT(filter_len), U8(pdu_size),
           RESERVED(resv, 3),
           VALUE(filter_ptr, POINTER(IN, &type_socket_instructions, LEN(2), .size = 8), FOLDED),
           RESERVED(resv2, 40))};
static const struct type filter_command = {STRUCT(VALUE(cmd_type, ENUM_OF(2, filter_commands)),
                                                  HEX16(cmd_flags), RESERVED(resv, 4),
                                                  VALUE(filter, &filter))};

static const struct constant answers[] = {
    VARIANT(UINT32_MAX, 0, OPCODES, TYPE(QUERY(&abilities))),
    VARIANT(UINT32_MAX, 1, ZCRX, TYPE(QUERY(&receive_abilities))),
    VARIANT(UINT32_MAX, 2, SCQ, TYPE(QUERY(&ring_header))),
    END(NULL),
};
static const struct constant controls[] = {
    VARIANT(UINT32_MAX, 1, EXPORT, TYPE(CONTROL(OPTIONAL_FD(zcrx_fd), RESERVED(__resv1, 44)))),
    END(NULL),
};

static const struct type query = {QUERY(&type_hex_bytes), BY_MEMBER(2, answers)};
static const struct type receive_control = {CONTROL(RESERVED(data, 48)), BY_MEMBER(1, controls)};
static const struct type wait_argument = {STRUCT(AT_ADDRESS(sigmask, &type_sigset, LEN(1)),
                                                 UINT(sigmask_sz), UINT(min_wait_usec),
                                                 AT_ADDRESS(ts, &type_timespec64))};

#define REGISTER(number, symbol, argument) COMMAND(number, symbol, argument, UINT(nr_args))
#define LIST(of) IN(arg, ARRAY_OF(of, 0), LEN_INT(3))

/* With no ring, they bind the task. */
static const struct constant ringless_restrictions[] = {
    REGISTER(UINT32_MAX, task,
             VALUE(arg, TRAILED(IN, &task_restriction, restrictions, &restriction, 1, 1))),
    END(NULL),
};

const struct constant uring_registrations[] = {
    REGISTER(0, IORING_REGISTER_BUFFERS, IN(arg, &type_unfilled_iovecs, LEN_INT(3))),
    NAMED(1, IORING_UNREGISTER_BUFFERS),
    REGISTER(2, IORING_REGISTER_FILES, LIST(&type_fd)),
    NAMED(3, IORING_UNREGISTER_FILES),
    REGISTER(4, IORING_REGISTER_EVENTFD, LIST(&type_fd)),
    NAMED(5, IORING_UNREGISTER_EVENTFD),
    REGISTER(6, IORING_REGISTER_FILES_UPDATE, IN(arg, &files_update)),
    REGISTER(7, IORING_REGISTER_EVENTFD_ASYNC, LIST(&type_fd)),
    REGISTER(8, IORING_REGISTER_PROBE, VALUE(arg, TRAILED(ANSWERED, &probe, ops, &probed, 1, 1))),
    NAMED(9, IORING_REGISTER_PERSONALITY),
    NAMED(10, IORING_UNREGISTER_PERSONALITY),
    COMMAND(11, IORING_REGISTER_RESTRICTIONS, SWITCH(0, ringless_restrictions), LIST(&restriction),
            UINT(nr_args)),
    NAMED(12, IORING_REGISTER_ENABLE_RINGS),
    REGISTER(13, IORING_REGISTER_FILES2, IN(arg, RESOURCES(&descriptors), LEN(3))),
    REGISTER(14, IORING_REGISTER_FILES_UPDATE2, IN(arg, UPDATE(&descriptors), LEN(3))),
    REGISTER(15, IORING_REGISTER_BUFFERS2, IN(arg, RESOURCES(&type_unfilled_iovecs), LEN(3))),
    REGISTER(16, IORING_REGISTER_BUFFERS_UPDATE, IN(arg, UPDATE(&type_unfilled_iovecs), LEN(3))),
    REGISTER(17, IORING_REGISTER_IOWQ_AFF, IN(arg, &type_cpu_set, LEN_INT(3))),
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
            EXCHANGE(arg, STRUCT(UINT(buf_group), UINT(head, ANSWER), RESERVED(resv, 32))),
            UINT(nr_args)),
    REGISTER(27, IORING_REGISTER_NAPI, IN_OUT(arg, &napi)),
    REGISTER(28, IORING_UNREGISTER_NAPI, OUT(arg, &napi)),
    REGISTER(29, IORING_REGISTER_CLOCK, IN(arg, &ring_clock)),
    REGISTER(30, IORING_REGISTER_CLONE_BUFFERS, IN(arg, &cloned_buffers)),
    REGISTER(31, IORING_REGISTER_SEND_MSG_RING, IN(arg, &message)),
    REGISTER(32, IORING_REGISTER_ZCRX_IFQ, ANSWERED(arg, &receive_queue)),
    COMMAND(33, IORING_REGISTER_RESIZE_RINGS, PARAMETERS(arg), UINT(nr_args)),
    REGISTER(34, IORING_REGISTER_MEM_REGION, IN_OUT(arg, &memory_region)),
    REGISTER(35, IORING_REGISTER_QUERY, ANSWERED(arg, &query)),
    REGISTER(36, IORING_REGISTER_ZCRX_CTRL, ANSWERED(arg, &receive_control)),
    REGISTER(37, IORING_REGISTER_BPF_FILTER, IN(arg, &filter_command)),
    END("IORING_REGISTER_???"),
};

static const struct constant wait_arguments[] = {
    COMMAND(0, sigmask, IN(arg, &type_sigset, LEN(5)), SIZE(argsz)),
    COMMAND(EXTENDED_ARGUMENT, IORING_ENTER_EXT_ARG, IN(arg, &wait_argument, LEN(5)), SIZE(argsz)),
    END(NULL),
};

/* With the flag, it is an index among the rings that the thread has registered. */
#define WHICH_RING(position, flag) \
    FD(fd, IF_EQUAL(position, flag, 0)), UINT(fd, AT(0), IF_SET(position, flag))

CALL(io_uring_setup, CLASS_DESC, RETURNS_FD, UINT(entries), PARAMETERS(params),
     RESULT(IRREGULAR(show_new_ring)));
CALL_WITH(io_uring_enter, CLASS_DESC | CLASS_SIGNAL, MAY_WAIT,
          (MOVES(RING, NO_ARGUMENT, NO_ARGUMENT, 1, NO_ARGUMENT), FINISHED_BY(io_uring_enter),
           INTERRUPTED(FAILS), TIMED(URING, 4, -ETIME)),
          WHICH_RING(3, ENTERS_BY_INDEX), UINT(to_submit), UINT(min_complete),
          FLAGS(flags, enter_flags),
          SWITCH_BITS(3, EXTENDED_ARGUMENT | REGISTERED_ARGUMENT, wait_arguments), RAW(arg),
          SIZE(argsz));
CALL(io_uring_register, CLASS_DESC | CLASS_MEMORY, 0, WHICH_RING(1, REGISTERS_BY_INDEX),
     VALUE(opcode, ENUM_WITH(uring_registrations, registration_flags)),
     SWITCH_BITS(1, INT32_MAX, uring_registrations), ADDRESS(arg), UINT(nr_args));
