/* Seccomp, and the classic BPF programs that it shares with sockets. */
#include "abi/calls/seccomp.h"

#include "abi/row.h"

enum { MAKES_LISTENER = 0x8 };

const struct constant filter_classes[] = {
    NAMED(0, BPF_LD),  NAMED(1, BPF_LDX), NAMED(2, BPF_ST),   NAMED(3, BPF_STX), NAMED(4, BPF_ALU),
    NAMED(5, BPF_JMP), NAMED(6, BPF_RET), NAMED(7, BPF_MISC), END(NULL),
};
const struct constant filter_loads[] = {
    FIELD(0x18, 0, BPF_W),      FIELD(0x18, 0x8, BPF_H),
    FIELD(0x18, 0x10, BPF_B),   FIELD(0xe0, 0, BPF_IMM),
    FIELD(0xe0, 0x20, BPF_ABS), FIELD(0xe0, 0x40, BPF_IND),
    FIELD(0xe0, 0x60, BPF_MEM), FIELD(0xe0, 0x80, BPF_LEN),
    FIELD(0xe0, 0xa0, BPF_MSH), END(NULL),
};
const struct constant filter_arithmetic[] = {
    FILTER_SOURCES,
    FILTER_ARITHMETIC,
    END(NULL),
};
const struct constant filter_jumps[] = {
    FILTER_SOURCES,
    FILTER_JUMPS,
    END(NULL),
};
const struct constant filter_returns[] = {
    FIELD(0x18, 0, BPF_K),
    FIELD(0x18, 0x8, BPF_X),
    FIELD(0x18, 0x10, BPF_A),
    END(NULL),
};
const struct constant filter_transfers[] = {
    FIELD(0xf8, 0, BPF_TAX),
    FIELD(0xf8, 0x80, BPF_TXA),
    END(NULL),
};
const struct constant seccomp_actions[] = {
    NAMED(0x80000000, SECCOMP_RET_KILL_PROCESS),
    NAMED(0, SECCOMP_RET_KILL_THREAD),
    NAMED(0x30000, SECCOMP_RET_TRAP),
    NAMED(0x50000, SECCOMP_RET_ERRNO),
    NAMED(0x7fc00000, SECCOMP_RET_USER_NOTIF),
    NAMED(0x7ff00000, SECCOMP_RET_TRACE),
    NAMED(0x7ffc0000, SECCOMP_RET_LOG),
    NAMED(0x7fff0000, SECCOMP_RET_ALLOW),
    END("SECCOMP_RET_???"),
};
const struct constant seccomp_filter_flags[] = {
    NAMED(0x1, SECCOMP_FILTER_FLAG_TSYNC),
    NAMED(0x2, SECCOMP_FILTER_FLAG_LOG),
    NAMED(0x4, SECCOMP_FILTER_FLAG_SPEC_ALLOW),
    NAMED(0x8, SECCOMP_FILTER_FLAG_NEW_LISTENER),
    NAMED(0x10, SECCOMP_FILTER_FLAG_TSYNC_ESRCH),
    NAMED(0x20, SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV),
    END("SECCOMP_FILTER_FLAG_???"),
};
const struct constant filter_extensions[] = {
    NAMED(0, SKF_AD_PROTOCOL),
    NAMED(4, SKF_AD_PKTTYPE),
    NAMED(8, SKF_AD_IFINDEX),
    NAMED(12, SKF_AD_NLATTR),
    NAMED(16, SKF_AD_NLATTR_NEST),
    NAMED(20, SKF_AD_MARK),
    NAMED(24, SKF_AD_QUEUE),
    NAMED(28, SKF_AD_HATYPE),
    NAMED(32, SKF_AD_RXHASH),
    NAMED(36, SKF_AD_CPU),
    NAMED(40, SKF_AD_ALU_XOR_X),
    NAMED(44, SKF_AD_VLAN_TAG),
    NAMED(48, SKF_AD_VLAN_TAG_PRESENT),
    NAMED(52, SKF_AD_PAY_OFFSET),
    NAMED(56, SKF_AD_RANDOM),
    NAMED(60, SKF_AD_VLAN_TPID),
    END("SKF_AD_???"),
};

#define INSTRUCTIONS(function) \
    .kind = TYPE_ARRAY,        \
    .target = TYPE(STRUCT(U16(code), HEX8(jt), HEX8(jf), HEX(k)), .show = (function))
#define PROGRAM(instructions) \
    STRUCT(U16(len), VALUE(filter, POINTER(IN, instructions, LEN(0)), FOLDED))

const struct type type_seccomp_instructions = {INSTRUCTIONS(show_seccomp_instruction)};
const struct type type_socket_instructions = {INSTRUCTIONS(show_socket_instruction)};
const struct type type_seccomp_program = {PROGRAM(&type_seccomp_instructions)};
const struct type type_socket_program = {PROGRAM(&type_socket_instructions)};
static const struct type notification_sizes = {
    STRUCT(U16(seccomp_notif), U16(seccomp_notif_resp), U16(seccomp_data))};

static const struct constant listeners[] = {
    COMMAND(MAKES_LISTENER, SECCOMP_FILTER_FLAG_NEW_LISTENER, RESULT(&type_fd)),
    END(NULL),
};
static const struct constant operations[] = {
    NAMED(0, SECCOMP_SET_MODE_STRICT),
    COMMAND(1, SECCOMP_SET_MODE_FILTER, FLAGS(flags, seccomp_filter_flags),
            IN(args, &type_seccomp_program), SWITCH_BITS(1, MAKES_LISTENER, listeners)),
    COMMAND(2, SECCOMP_GET_ACTION_AVAIL, HEX(flags), IN(args, ENUM_OF(4, seccomp_actions))),
    COMMAND(3, SECCOMP_GET_NOTIF_SIZES, HEX(flags), OUT(args, &notification_sizes)),
    END("SECCOMP_SET_MODE_???"),
};

CALL(seccomp, 0, 0, ENUM(operation, operations), SWITCH(0, operations), HEX(flags), ADDRESS(args));
