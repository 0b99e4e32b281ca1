#include "abi/calls/signal.h"

#include "abi/names.h"
#include "abi/scalars.h"
#include "decode/walk.h"

enum { CODE_USER = 0, CODE_TIMER = -2, CODE_SIGIO = -5, CODE_TKILL = -6, CODE_EXITED = 1 };
enum { SIGNAL_CHILD = 17, SIGNAL_POLL = 29, SIGNAL_FILTER = 31 };

static void walk_code(struct walk *walk, int32_t signal, int32_t code)
{
    const struct constant *own = siginfo_codes(signal);

    emit_key(walk->out, "si_code");
    walk_enum(walk, own && constant_find(own, (uint32_t)code)->name ? own : siginfo_general_codes,
              (uint32_t)code);
}

static const struct type *details_type(int32_t signal, int32_t code)
{
    if (code == CODE_USER || code == CODE_TKILL)
        return &type_siginfo_sender;
    if (code == CODE_TIMER)
        return &type_siginfo_timer;
    if (code == CODE_SIGIO)
        return &type_siginfo_poll;
    if (code < 0 || !siginfo_codes(signal))
        return &type_siginfo_queued;
    if (signal == SIGNAL_POLL)
        return constant_find(siginfo_codes(signal), (uint32_t)code)->name ? &type_siginfo_poll
                                                                          : NULL;
    if (signal == SIGNAL_CHILD)
        return &type_siginfo_child;
    return signal == SIGNAL_FILTER ? &type_siginfo_filter : &type_siginfo_fault;
}

static void walk_exited_child(struct walk *walk, const struct record *child)
{
    walk_member(walk, child, "si_pid");
    walk_member(walk, child, "si_uid");
    emit_key(walk->out, "si_status");
    walk_integer(walk, &type_int, walk_number(walk, child, "si_status"));
    walk_member(walk, child, "si_utime");
    walk_member(walk, child, "si_stime");
}

/* ABI_COUNT if it is none of ours. */
static enum abi abi_of_machine(uint16_t machine)
{
    static const uint16_t machines[ABI_COUNT] = {
        [ABI_X86_64] = 0x3e, [ABI_I386] = 0x3, [ABI_AARCH64] = 0xb7};
    enum abi abi = 0;

    while (abi < ABI_COUNT && machines[abi] != machine)
        abi++;
    return abi;
}

static void walk_filtered_call(struct walk *walk, const struct record *filtered)
{
    enum abi abi = abi_of_machine((uint16_t)walk_number(walk, filtered, "si_arch"));
    uint64_t number = walk_number(walk, filtered, "si_syscall");
    const struct call_row *row = call_by_number(abi, (int32_t)number);
    SCOPED_BUFFER name = {0};

    walk_member(walk, filtered, "si_call_addr");
    if (row) {
        buffer_add_text(&name, "__NR_");
        buffer_add_text(&name, row->name);
        emit_key(walk->out, "si_syscall");
        emit_symbol(walk->out, buffer_text(&name), number);
    } else {
        walk_member(walk, filtered, "si_syscall");
    }
    walk_member(walk, filtered, "si_arch");
}

static void walk_details(struct walk *walk, int32_t signal, int32_t code, const uint8_t *info)
{
    const struct type *type = details_type(signal, code);
    size_t start = abi_word_size(walk->abi) == 8 ? 16 : 12;
    struct record details;

    if (!type)
        return;
    record_open(&details, type, walk->abi, info + start, EVENT_SIGINFO_SIZE - start);
    if (type == &type_siginfo_child && code == CODE_EXITED)
        walk_exited_child(walk, &details);
    else if (type == &type_siginfo_filter)
        walk_filtered_call(walk, &details);
    else if (type != &type_siginfo_queued || code < 0 || walk_load(walk, details.bytes, 8))
        walk_members(walk, &details);
}

void show_siginfo(struct walk *walk, const struct value *value)
{
    int32_t signal = (int32_t)walk_load(walk, value->bytes, 4);
    int32_t error = (int32_t)walk_load(walk, value->bytes + 4, 4);
    int32_t code = (int32_t)walk_load(walk, value->bytes + 8, 4);

    emit_open(walk->out, GROUP_STRUCT);
    if (signal) {
        emit_key(walk->out, "si_signo");
        walk_integer(walk, &type_signal, (uint32_t)signal);
        walk_code(walk, signal, code);
        if (error)
            emit_key(walk->out, "si_errno");
        if (errno_name(error))
            emit_symbol(walk->out, errno_name(error), (uint32_t)error);
        else if (error)
            emit_number(walk->out, (uint32_t)error, FORMAT_UNSIGNED);
        walk_details(walk, signal, code, value->bytes);
    }
    emit_close(walk->out);
}

void decode_signal_info(const struct event_signal *signal, const struct decode_depth *depth,
                        struct emitter *out)
{
    static const struct event_call no_call = {.head.size = sizeof no_call, .abi = ABI_X86_64};
    struct evidence evidence = evidence_of_call(&no_call);
    struct walk walk;

    walk_start(&walk, &no_call, NULL, &evidence, depth, out);
    emit_key(out, "info");
    walk_bytes(&walk, &type_siginfo, signal->info, sizeof signal->info);
}
