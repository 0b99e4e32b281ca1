/* Debugging. */
#include "abi/calls/forms.h"
#include "abi/calls/memory.h"
#include "abi/calls/seccomp.h"
#include "abi/calls/signal.h"
#include "abi/calls/thread.h"
#include "abi/row.h"

enum { GETS_SET = 0x4204 };

/* The offset of a register in struct user. */
#define PLACE(word, index, symbol)                                   \
    {                                                                \
        .name = #word "*" #symbol, .value = UINT64_C(word) * (index) \
    }

static const struct constant places[] = {
    PLACE(8, 0, R15),  PLACE(8, 1, R14),      PLACE(8, 2, R13),      PLACE(8, 3, R12),
    PLACE(8, 4, RBP),  PLACE(8, 5, RBX),      PLACE(8, 6, R11),      PLACE(8, 7, R10),
    PLACE(8, 8, R9),   PLACE(8, 9, R8),       PLACE(8, 10, RAX),     PLACE(8, 11, RCX),
    PLACE(8, 12, RDX), PLACE(8, 13, RSI),     PLACE(8, 14, RDI),     PLACE(8, 15, ORIG_RAX),
    PLACE(8, 16, RIP), PLACE(8, 17, CS),      PLACE(8, 18, EFLAGS),  PLACE(8, 19, RSP),
    PLACE(8, 20, SS),  PLACE(8, 21, FS_BASE), PLACE(8, 22, GS_BASE), PLACE(8, 23, DS),
    PLACE(8, 24, ES),  PLACE(8, 25, FS),      PLACE(8, 26, GS),      END(NULL),
};
static const struct constant places_i386[] = {
    PLACE(4, 0, EBX),  PLACE(4, 1, ECX), PLACE(4, 2, EDX),     PLACE(4, 3, ESI),
    PLACE(4, 4, EDI),  PLACE(4, 5, EBP), PLACE(4, 6, EAX),     PLACE(4, 7, DS),
    PLACE(4, 8, ES),   PLACE(4, 9, FS),  PLACE(4, 10, GS),     PLACE(4, 11, ORIG_EAX),
    PLACE(4, 12, EIP), PLACE(4, 13, CS), PLACE(4, 14, EFLAGS), PLACE(4, 15, ESP),
    PLACE(4, 16, SS),  END(NULL),
};
static const struct constant options[] = {
    NAMED(0x1, PTRACE_O_TRACESYSGOOD),
    NAMED(0x2, PTRACE_O_TRACEFORK),
    NAMED(0x4, PTRACE_O_TRACEVFORK),
    NAMED(0x8, PTRACE_O_TRACECLONE),
    NAMED(0x10, PTRACE_O_TRACEEXEC),
    NAMED(0x20, PTRACE_O_TRACEVFORKDONE),
    NAMED(0x40, PTRACE_O_TRACEEXIT),
    NAMED(0x80, PTRACE_O_TRACESECCOMP),
    NAMED(0x100000, PTRACE_O_EXITKILL),
    NAMED(0x200000, PTRACE_O_SUSPEND_SECCOMP),
    END("PTRACE_O_???"),
};
static const struct constant peek_flags[] = {
    NAMED(0x1, PTRACE_PEEKSIGINFO_SHARED),
    END("PTRACE_PEEKSIGINFO_???"),
};
static const struct constant stops[] = {
    NAMED(0, PTRACE_SYSCALL_INFO_NONE), NAMED(1, PTRACE_SYSCALL_INFO_ENTRY),
    NAMED(2, PTRACE_SYSCALL_INFO_EXIT), NAMED(3, PTRACE_SYSCALL_INFO_SECCOMP),
    END("PTRACE_SYSCALL_INFO_???"),
};

static const struct type registers = {
    STRUCT(HEX64(r15), HEX64(r14), HEX64(r13), HEX64(r12), HEX64(rbp), HEX64(rbx), HEX64(r11),
           HEX64(r10), HEX64(r9), HEX64(r8), HEX64(rax), HEX64(rcx), HEX64(rdx), HEX64(rsi),
           HEX64(rdi), HEX64(orig_rax), HEX64(rip), HEX64(cs), HEX64(eflags), HEX64(rsp), HEX64(ss),
           HEX64(fs_base), HEX64(gs_base), HEX64(ds), HEX64(es), HEX64(fs), HEX64(gs))};
static const struct type registers_i386 = {
    STRUCT(HEX(ebx), HEX(ecx), HEX(edx), HEX(esi), HEX(edi), HEX(ebp), HEX(eax), HEX(xds), HEX(xes),
           HEX(xfs), HEX(xgs), HEX(orig_eax), HEX(eip), HEX(xcs), HEX(eflags), HEX(esp), HEX(xss))};
static const struct type registers_aarch64 = {
    STRUCT(VALUE(regs, ARRAY_OF(&type_hex64, 31)), HEX64(sp), HEX64(pc), HEX64(pstate))};
static const struct type float_registers_aarch64 = {
    STRUCT(VALUE(vregs, ARRAY_OF(&type_hex64, 64), VERBOSE), HEX(fpsr), HEX(fpcr), PADDING(8))};
static const struct type float_registers = {
    STRUCT(HEX16(cwd), HEX16(swd), HEX16(ftw), HEX16(fop), HEX64(rip), HEX64(rdp), HEX(mxcsr),
           HEX(mxcr_mask), VALUE(st_space, ARRAY_OF(&type_hex, 32), VERBOSE),
           VALUE(xmm_space, ARRAY_OF(&type_hex, 64), VERBOSE),
           VALUE(padding, ARRAY_OF(&type_hex, 24), VERBOSE))};
static const struct type float_registers_i386 = {STRUCT(HEX(cwd), HEX(swd), HEX(twd), HEX(fip),
                                                        HEX(fcs), HEX(foo), HEX(fos),
                                                        VALUE(st_space, ARRAY_OF(&type_hex, 20)))};
static const struct type peek_request = {STRUCT(U64(off), FLAGS(flags, peek_flags), INT(nr))};
static const struct type filter_metadata = {
    STRUCT(U64(filter_off), VALUE(flags, FLAGS_OF(8, seccomp_filter_flags)))};
static const struct type rseq_configuration = {STRUCT(VALUE(rseq_abi_pointer, &type_address64),
                                                      UINT(rseq_abi_size), HEX(signature),
                                                      HEX(flags), PADDING(4))};
static const struct type dispatch_configuration = {
    STRUCT(U64(mode), VALUE(selector, &type_address64), HEX64(offset), HEX64(len))};
static const struct type epoll_slot = {STRUCT(INT(efd), INT(tfd), UINT(toff))};

/* The kernel fills in no more than the kind of stop needs, so these have no padding at the end. */
#define STOP                                                                         \
    VALUE(op, ENUM_OF(1, stops)), RESERVED(pad, 3), ENUM(arch, audit_architectures), \
        HEX64(instruction_pointer), HEX64(stack_pointer)
#define ENTRY U64(nr), VALUE(args, ARRAY_OF(&type_hex64, 6))
#define STOP_OF(kind, id, ...)                                                                    \
    VALUE(                                                                                        \
        id##_stop,                                                                                \
        TYPE(STRUCT(STOP, VALUE(id, TYPE(STRUCT(__VA_ARGS__), .alignment = 1))), .alignment = 1), \
        .flattened = true, IF_EQUAL(0, 0xff, kind))

static const struct type call_info = {
    STRUCT(U8(op, HIDDEN),
           VALUE(other_stop, TYPE(STRUCT(STOP)), .flattened = true, IF_EQUAL(0, 0xff, 0)),
           STOP_OF(1, entry, ENTRY), STOP_OF(2, exit, OFFSET(rval), U8(is_error)),
           STOP_OF(3, seccomp, ENTRY, HEX(ret_data))),
    .is_union = true};

/* A set has the layout of the traced task's ABI, which only its size tells. */
#define LAYOUTS(most, name)                                                                        \
    .kind = TYPE_BLOB, .count = (most), .show = show_by_size,                                      \
    .members = MEMBERS(VALUE(x86_64, &(name), ONLY(X86_64)), VALUE(i386, &name##_i386, ONLY(X86)), \
                       VALUE(aarch64, &name##_aarch64, ONLY(AARCH64)))
#define TAKEN_SET(set) POINTER(ANSWERED, TYPE(STRUCT(OUT(iov_base, set, LEN(1)), SIZE(iov_len))))
#define GIVEN_SET(set) POINTER(IN, TYPE(STRUCT(IN(iov_base, set, LEN(1)), SIZE(iov_len))))
#define SET_OF(set)                                                 \
    VALUE(data, TAKEN_SET(set), IF_EQUAL(0, UINT32_MAX, GETS_SET)), \
        VALUE(data, GIVEN_SET(set), AT(3), IF_DIFFERENT(0, UINT32_MAX, GETS_SET))

static const struct type general_set = {LAYOUTS(272, registers)};
static const struct type float_set = {LAYOUTS(528, float_registers)};

static const struct constant register_sets[] = {
    COMMAND(0x1, NT_PRSTATUS, SET_OF(&general_set)),
    COMMAND(0x2, NT_PRFPREG, SET_OF(&float_set)),
    NAMED(0x46e62b7f, NT_PRXFPREG),
    NAMED(0x200, NT_386_TLS),
    NAMED(0x201, NT_386_IOPERM),
    NAMED(0x202, NT_X86_XSTATE),
    NAMED(0x204, NT_X86_SHSTK),
    NAMED(0x205, NT_X86_XSAVE_LAYOUT),
    NAMED(0x400, NT_ARM_VFP),
    NAMED(0x401, NT_ARM_TLS),
    NAMED(0x402, NT_ARM_HW_BREAK),
    NAMED(0x403, NT_ARM_HW_WATCH),
    NAMED(0x404, NT_ARM_SYSTEM_CALL),
    NAMED(0x405, NT_ARM_SVE),
    NAMED(0x406, NT_ARM_PAC_MASK),
    NAMED(0x407, NT_ARM_PACA_KEYS),
    NAMED(0x408, NT_ARM_PACG_KEYS),
    NAMED(0x409, NT_ARM_TAGGED_ADDR_CTRL),
    NAMED(0x40a, NT_ARM_PAC_ENABLED_KEYS),
    NAMED(0x40b, NT_ARM_SSVE),
    NAMED(0x40c, NT_ARM_ZA),
    NAMED(0x40d, NT_ARM_ZT),
    NAMED(0x40e, NT_ARM_FPMR),
    NAMED(0x40f, NT_ARM_POE),
    NAMED(0x410, NT_ARM_GCS),
    END("NT_???"),
};

#define REGISTER_SET \
    PID(pid), ENUM(type, register_sets), SWITCH(2, register_sets), SET_OF(&type_hex_bytes)
#define TARGET PID(pid), ADDRESS(addr)
#define SIZED PID(pid), SIZE(size)
#define USER_PLACE                                              \
    PID(pid), VALUE(addr, ENUM_OF(WORD, places), ONLY(X86_64)), \
        VALUE(addr, ENUM_OF(WORD, places_i386), ONLY(I386)), ADDRESS(addr, ONLY(AARCH64))
#define RESUME TARGET, VALUE(signal, TYPE(.format = FORMAT_SIGNAL))
#define OPTIONS TARGET, VALUE(options, FLAGS_OF(WORD, options))
#define REGISTERS(when, wide)                                           \
    PID(pid), VALUE(data, POINTER(when, &(wide)), AT(3), ONLY(X86_64)), \
        VALUE(data, POINTER(when, &wide##_i386), AT(3), ONLY(I386)),    \
        ADDRESS(data, AT(3), ONLY(AARCH64))

static const struct constant requests[] = {
    COMMAND(0, PTRACE_TRACEME, NO_ARGUMENTS),
    COMMAND(1, PTRACE_PEEKTEXT, TARGET, OUT(data, &type_address)),
    COMMAND(2, PTRACE_PEEKDATA, TARGET, OUT(data, &type_address)),
    COMMAND(3, PTRACE_PEEKUSER, USER_PLACE, OUT(data, &type_address)),
    COMMAND(4, PTRACE_POKETEXT, TARGET, RAW(data)),
    COMMAND(5, PTRACE_POKEDATA, TARGET, RAW(data)),
    COMMAND(6, PTRACE_POKEUSER, USER_PLACE, RAW(data)),
    COMMAND(7, PTRACE_CONT, RESUME),
    COMMAND(8, PTRACE_KILL, PID(pid)),
    COMMAND(9, PTRACE_SINGLESTEP, RESUME),
    COMMAND(12, PTRACE_GETREGS, REGISTERS(OUT, registers)),
    COMMAND(13, PTRACE_SETREGS, REGISTERS(IN, registers)),
    COMMAND(14, PTRACE_GETFPREGS, REGISTERS(OUT, float_registers)),
    COMMAND(15, PTRACE_SETFPREGS, REGISTERS(IN, float_registers)),
    COMMAND(16, PTRACE_ATTACH, PID(pid)),
    COMMAND(17, PTRACE_DETACH, RESUME),
    NAMED(18, PTRACE_GETFPXREGS),
    NAMED(19, PTRACE_SETFPXREGS),
    COMMAND(21, PTRACE_OLDSETOPTIONS, OPTIONS),
    COMMAND(24, PTRACE_SYSCALL, RESUME),
    COMMAND(25, PTRACE_GET_THREAD_AREA, PID(pid), INT(index), OUT(data, &type_user_desc)),
    COMMAND(26, PTRACE_SET_THREAD_AREA, PID(pid), INT(index), IN(data, &type_user_desc)),
    NAMED(30, PTRACE_ARCH_PRCTL),
    COMMAND(31, PTRACE_SYSEMU, RESUME),
    COMMAND(32, PTRACE_SYSEMU_SINGLESTEP, RESUME),
    COMMAND(33, PTRACE_SINGLEBLOCK, RESUME),
    COMMAND(0x4200, PTRACE_SETOPTIONS, OPTIONS),
    COMMAND(0x4201, PTRACE_GETEVENTMSG, TARGET, OUT(data, &type_size)),
    COMMAND(0x4202, PTRACE_GETSIGINFO, TARGET, OUT(data, &type_siginfo)),
    COMMAND(0x4203, PTRACE_SETSIGINFO, TARGET, IN(data, &type_siginfo)),
    COMMAND(0x4204, PTRACE_GETREGSET, REGISTER_SET),
    COMMAND(0x4205, PTRACE_SETREGSET, REGISTER_SET),
    COMMAND(0x4206, PTRACE_SEIZE, OPTIONS),
    COMMAND(0x4207, PTRACE_INTERRUPT, PID(pid)),
    COMMAND(0x4208, PTRACE_LISTEN, PID(pid)),
    COMMAND(0x4209, PTRACE_PEEKSIGINFO, PID(pid), IN(addr, &peek_request),
            OUT(data, ARRAY_OF(&type_siginfo, 0), LEN_RESULT(3))),
    COMMAND(0x420a, PTRACE_GETSIGMASK, SIZED, OUT(data, &type_sigset, LEN(2))),
    COMMAND(0x420b, PTRACE_SETSIGMASK, SIZED, IN(data, &type_sigset, LEN(2))),
    COMMAND(0x420c, PTRACE_SECCOMP_GET_FILTER, PID(pid), SIZE(index),
            OUT(data, &type_seccomp_instructions, LEN_RESULT(3))),
    COMMAND(0x420d, PTRACE_SECCOMP_GET_METADATA, SIZED, ANSWERED(data, &filter_metadata, LEN(2))),
    COMMAND(0x420e, PTRACE_GET_SYSCALL_INFO, SIZED, OUT(data, &call_info, LEN_RESULT(2))),
    COMMAND(0x420f, PTRACE_GET_RSEQ_CONFIGURATION, SIZED,
            OUT(data, &rseq_configuration, LEN_RESULT(2))),
    COMMAND(0x4210, PTRACE_SET_SYSCALL_USER_DISPATCH_CONFIG, SIZED,
            IN(data, &dispatch_configuration, LEN(2))),
    COMMAND(0x4211, PTRACE_GET_SYSCALL_USER_DISPATCH_CONFIG, SIZED,
            OUT(data, &dispatch_configuration, LEN(2))),
    COMMAND(0x4212, PTRACE_SET_SYSCALL_INFO, SIZED, IN(data, &call_info, LEN(2))),
    END("PTRACE_???"),
};
static const struct constant comparisons[] = {
    COMMAND(0, KCMP_FILE, INT(idx1), INT(idx2)),
    COMMAND(1, KCMP_VM, NO_ARGUMENTS),
    COMMAND(2, KCMP_FILES, NO_ARGUMENTS),
    COMMAND(3, KCMP_FS, NO_ARGUMENTS),
    COMMAND(4, KCMP_SIGHAND, NO_ARGUMENTS),
    COMMAND(5, KCMP_IO, NO_ARGUMENTS),
    COMMAND(6, KCMP_SYSVSEM, NO_ARGUMENTS),
    COMMAND(7, KCMP_EPOLL_TFD, INT(idx1), IN(idx2, &epoll_slot)),
    END("KCMP_???"),
};

CALL(ptrace, 0, 0, VALUE(request, ENUM_OF(WORD, requests)), SWITCH(0, requests), TARGET,
     ADDRESS(data));
CALL(kcmp, 0, 0, PID(pid1), PID(pid2), ENUM(type, comparisons), SWITCH(2, comparisons), RAW(idx1),
     RAW(idx2));
CALL(uprobe, 0, NEVER_FAILS, NO_ARGUMENTS);
CALL(uretprobe, 0, NEVER_FAILS, NO_ARGUMENTS);
