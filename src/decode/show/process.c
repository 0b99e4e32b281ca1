#include "abi/calls/process.h"

#include "abi/scalars.h"
#include "base/array.h"
#include "decode/walk.h"

enum { EXIT_SIGNAL_BITS = 0xff, MOST_STRINGS = 1 << 18, LIST_STEP_BYTES = 512 };

void show_clone_flags(struct walk *walk, const struct value *value)
{
    uint64_t signal = value->number & EXIT_SIGNAL_BITS;

    emit_open_parts(walk->out, GROUP_FLAGS, value->number);
    uint64_t left = walk_flag_names(walk, clone_flags, value->number - signal);

    if (left)
        emit_number(walk->out, left, FORMAT_HEX);
    if (signal)
        walk_integer(walk, &type_signal, signal);
    emit_close(walk->out);
}

static void walk_clone_outputs(struct walk *walk, const struct record *request)
{
    uint64_t flags = walk_number(walk, request, "flags");

    if (!(flags & (CLONES_PIDFD | CLONES_PARENT_TID)) || !walk_call_succeeded(walk))
        return;
    walk->phase = PHASE_EXIT;
    emit_after(walk->out);
    emit_open(walk->out, GROUP_STRUCT);
    if (flags & CLONES_PIDFD) {
        emit_key(walk->out, "pidfd");
        walk_target(walk, &type_fd, walk_number(walk, request, "pidfd"), WALK_NATURAL_LENGTH);
    }
    if (flags & CLONES_PARENT_TID) {
        emit_key(walk->out, "parent_tid");
        walk_target(walk, &type_pid, walk_number(walk, request, "parent_tid"), WALK_NATURAL_LENGTH);
    }
    emit_close(walk->out);
}

void show_clone_args(struct walk *walk, const struct value *value)
{
    enum { FIRST_VERSION_SIZE = 64 };
    size_t size = MIN(walk->registers[1], layout_of(&type_clone_args, walk->abi).size);
    SCOPED_BUFFER copy = {0};
    struct fetched found =
        walk_fetch(walk, value->number, MIN(walk->registers[1], LAYOUT_MOST_GROWN), &copy);
    struct record request;

    if (size < FIRST_VERSION_SIZE || found.size < size) {
        emit_pointer(walk->out, value->number);
        return;
    }
    walk_bytes(walk, &type_clone_args, found.bytes, found.size);
    record_open(&request, &type_clone_args, walk->abi, found.bytes, size);
    walk_clone_outputs(walk, &request);
}

/* Gathers the pointers before the null one, a step at a time, since their number is not known.
 * The mark says whether they will be followed or only counted. */
static enum fetch_status fetch_list(struct walk *walk, uint64_t address, uint64_t most,
                                    enum byte_mark mark, struct buffer *list)
{
    size_t word = abi_word_size(walk->abi);

    for (;;) {
        struct fetched step = walk_fetch(walk, address + list->size, LIST_STEP_BYTES, NULL);

        for (size_t at = 0; step.size - at >= word; at += word) {
            walk_mark(walk, step.bytes + at, word, MARK_TESTED);
            if (layout_load(step.bytes + at, word) == 0)
                return FETCH_WHOLE;
            if (list->size / word == most)
                return FETCH_CUT;
            walk_mark(walk, step.bytes + at, word, mark);
            buffer_add(list, step.bytes + at, word);
        }
        if (step.status != FETCH_WHOLE)
            return step.status;
    }
}

void show_argument_list(struct walk *walk, const struct value *value)
{
    size_t word = abi_word_size(walk->abi);
    SCOPED_BUFFER list = {0};
    enum fetch_status status =
        fetch_list(walk, value->number, walk_element_limit(walk), MARK_READ, &list);

    if (list.size == 0 && (status == FETCH_FAULTED || status == FETCH_MISSING)) {
        emit_pointer(walk->out, value->number);
        return;
    }
    emit_open(walk->out, GROUP_ARRAY);
    for (size_t at = 0; at < list.size; at += word)
        walk_bytes(walk, &type_string_in, (const uint8_t *)list.data + at, word);
    if (status != FETCH_WHOLE)
        walk_cut_short(walk, status, value->number + list.size);
    emit_close(walk->out);
}

void show_environment(struct walk *walk, const struct value *value)
{
    if (walk->depth->verbose) {
        show_argument_list(walk, value);
        return;
    }
    SCOPED_BUFFER list = {0};
    enum fetch_status status = fetch_list(walk, value->number, MOST_STRINGS, MARK_TESTED, &list);
    size_t count = list.size / abi_word_size(walk->abi);

    emit_pointer(walk->out, value->number);
    if (status == FETCH_WHOLE)
        emit_count(walk->out, count, count == 1 ? "var" : "vars");
    else if (status == FETCH_FAULTED && count)
        emit_count(walk->out, count, count == 1 ? "var, unterminated" : "vars, unterminated");
}

static void emit_macro(struct emitter *out, const char *name)
{
    emit_key(out, name);
    emit_truth(out);
}

void show_wait_status(struct walk *walk, const struct value *value)
{
    enum { SIGNAL_BITS = 0x7f, CORE_BIT = 0x80, STOPPED = 0x7f, CONTINUED = 0xffff };
    uint64_t low = value->number & 0xff;
    uint64_t high = value->number >> 8 & 0xff;

    emit_open(walk->out, GROUP_CONDITION);
    if ((value->number & CONTINUED) == CONTINUED) {
        emit_macro(walk->out, "WIFCONTINUED");
    } else if (low == STOPPED) {
        emit_macro(walk->out, "WIFSTOPPED");
        emit_key(walk->out, "WSTOPSIG");
        walk_integer(walk, &type_signal, high);
    } else if (low & SIGNAL_BITS) {
        emit_macro(walk->out, "WIFSIGNALED");
        emit_key(walk->out, "WTERMSIG");
        walk_integer(walk, &type_signal, low & SIGNAL_BITS);
        if (low & CORE_BIT)
            emit_macro(walk->out, "WCOREDUMP");
    } else {
        emit_macro(walk->out, "WIFEXITED");
        emit_key(walk->out, "WEXITSTATUS");
        emit_number(walk->out, high, FORMAT_UNSIGNED);
    }
    emit_close(walk->out);
    emit_comment(walk->out, constant_find(ptrace_events, value->number >> 16)->name);
}
