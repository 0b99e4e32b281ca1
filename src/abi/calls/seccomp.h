/* Seccomp, and the classic BPF programs that it shares with sockets. */
#ifndef ABI_CALLS_SECCOMP_H
#define ABI_CALLS_SECCOMP_H

#include "abi/type.h"

/* The parts of an instruction's code that classic and extended BPF share. */
#define FILTER_SOURCES FIELD(0x8, 0, BPF_K), FIELD(0x8, 0x8, BPF_X)
#define FILTER_ARITHMETIC                                                                   \
    FIELD(0xf0, 0, BPF_ADD), FIELD(0xf0, 0x10, BPF_SUB), FIELD(0xf0, 0x20, BPF_MUL),        \
        FIELD(0xf0, 0x30, BPF_DIV), FIELD(0xf0, 0x40, BPF_OR), FIELD(0xf0, 0x50, BPF_AND),  \
        FIELD(0xf0, 0x60, BPF_LSH), FIELD(0xf0, 0x70, BPF_RSH), FIELD(0xf0, 0x80, BPF_NEG), \
        FIELD(0xf0, 0x90, BPF_MOD), FIELD(0xf0, 0xa0, BPF_XOR)
#define FILTER_JUMPS                                                                \
    FIELD(0xf0, 0, BPF_JA), FIELD(0xf0, 0x10, BPF_JEQ), FIELD(0xf0, 0x20, BPF_JGT), \
        FIELD(0xf0, 0x30, BPF_JGE), FIELD(0xf0, 0x40, BPF_JSET)

extern const struct constant filter_classes[];
extern const struct constant filter_loads[];
extern const struct constant filter_arithmetic[];
extern const struct constant filter_jumps[];
extern const struct constant filter_returns[];
extern const struct constant filter_transfers[];
extern const struct constant filter_extensions[];
extern const struct constant seccomp_actions[];
extern const struct constant seccomp_filter_flags[];

extern const struct type type_seccomp_program;
extern const struct type type_seccomp_instructions;
extern const struct type type_socket_program;
extern const struct type type_socket_instructions;

type_show show_seccomp_instruction;
type_show show_socket_instruction;

#endif
