#include "abi/calls/signal.h"

#include "abi/names.h"
#include "decode/walk.h"

/* Where the saved mask lies, counted from the stack pointer at the time of the call. */
enum {
    FRAME_MASK_X86_64 = 296,
    FRAME_MASK_I386 = 248,
    FRAME_MASK_AARCH64 = 168,
    OLD_FRAME_LOW_MASK = 80,
    OLD_FRAME_HIGH_MASK = 712,
};

static void emit_signals(struct emitter *out, uint64_t set, int bits)
{
    bool nearly_full = __builtin_popcountll(set) >= bits * 2 / 3;

    if (nearly_full)
        set = ~set & UINT64_MAX >> (64 - bits);
    emit_open(out, nearly_full ? GROUP_COMPLEMENT : GROUP_SET);
    for (; set; set &= set - 1) {
        int number = __builtin_ctzll(set) + 1;

        emit_symbol(out, signal_name(number) + strlen("SIG"), (uint64_t)number);
    }
    emit_close(out);
}

void show_sigset(struct walk *walk, const struct value *value)
{
    if (value->size == value->type->count && !value->cut)
        emit_signals(walk->out, walk_load(walk, value->bytes, value->size), 8 * (int)value->size);
    else
        emit_pointer(walk->out, value->number);
}

void show_sigset_word(struct walk *walk, const struct value *value)
{
    emit_signals(walk->out, value->number, 32);
}

void show_signal_handler(struct walk *walk, const struct value *value)
{
    if (value->number <= 1)
        emit_symbol(walk->out, value->number ? "SIG_IGN" : "SIG_DFL", value->number);
    else if (value->number == UINT64_MAX >> (64 - 8 * abi_word_size(walk->abi)))
        emit_symbol(walk->out, "SIG_ERR", value->number);
    else
        emit_number(walk->out, value->number, FORMAT_HEX);
}

static bool fetch_saved_mask(struct walk *walk, uint64_t *mask)
{
    uint64_t stack = walk->call->stack;
    uint64_t high;

    if (walk->row->id == CALL_rt_sigreturn) {
        static const uint16_t offsets[ABI_COUNT] = {[ABI_X86_64] = FRAME_MASK_X86_64,
                                                    [ABI_I386] = FRAME_MASK_I386,
                                                    [ABI_AARCH64] = FRAME_MASK_AARCH64};

        stack += offsets[walk->abi];
        return walk_fetch_number(walk, PHASE_ENTRY, stack, 8, mask);
    }
    if (!walk_fetch_number(walk, PHASE_ENTRY, stack + OLD_FRAME_LOW_MASK, 4, mask) ||
        !walk_fetch_number(walk, PHASE_ENTRY, stack + OLD_FRAME_HIGH_MASK, 4, &high))
        return false;
    *mask |= high << 32;
    return true;
}

void show_signal_frame(struct walk *walk, const struct value *value)
{
    uint64_t mask;

    (void)value;
    if (!fetch_saved_mask(walk, &mask)) {
        emit_pointer(walk->out, walk->call->stack);
        return;
    }
    emit_open(walk->out, GROUP_STRUCT);
    emit_key(walk->out, "mask");
    emit_signals(walk->out, mask, 64);
    emit_close(walk->out);
}

void show_resumed_call(struct walk *walk, const struct value *value)
{
    (void)value;
    emit_open(walk->out, GROUP_RESUMING);
    emit_symbol(walk->out, walk->resumed ? walk->resumed : "system call", 0);
    emit_close(walk->out);
}
