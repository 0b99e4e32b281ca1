#include "abi/calls/ioctl.h"

#include "abi/ioctl_names.h"
#include "decode/walk.h"

static void add_input_code(struct buffer *text, const char *request, const struct constant *names,
                           uint64_t code)
{
    const char *name = constant_find(names, code)->name;

    if (name)
        buffer_add_format(text, "%s(%s", request, name);
    else
        buffer_add_format(text, "%s(%#x", request, (unsigned)code);
}

/* The macro with its parameters is one symbol, so that JSON has its name as for any other. */
static bool walk_input_request(struct walk *walk, uint64_t request)
{
    enum { FIRST_KIND = 0x20 };
    const char *query = constant_find(ioctl_input_queries, request & IOCTL_WITHOUT_SIZE)->name;
    const char *axis = constant_find(ioctl_axis_requests, request & IOCTL_WITHOUT_AXIS)->name;

    if (!query && !axis)
        return false;
    SCOPED_BUFFER text = {0};

    if (axis) {
        add_input_code(&text, axis, input_axes, request & ~(uint64_t)IOCTL_WITHOUT_AXIS);
    } else if ((request & 0xff) >= FIRST_KIND) {
        add_input_code(&text, query, input_event_kinds, (request & 0xff) - FIRST_KIND);
        buffer_add_format(&text, ", %u", ioctl_size_of(request));
    } else {
        buffer_add_format(&text, "%s(%u", query, ioctl_size_of(request));
    }
    buffer_add_char(&text, ')');
    emit_symbol(walk->out, buffer_text(&text), request);
    return true;
}

void show_ioctl_request(struct walk *walk, const struct value *value)
{
    uint64_t request = value->number;
    const char *name = ioctl_name(walk->abi, (uint32_t)request);

    if (!name)
        name = constant_find(ioctl_extensible_requests, request & IOCTL_WITHOUT_SIZE)->name;
    if (name) {
        emit_symbol(walk->out, name, request);
        return;
    }
    if (walk_input_request(walk, request))
        return;
    emit_open_named(walk->out, GROUP_FUNCTION, "_IOC");
    emit_key(walk->out, "dir");
    walk_flags(walk, ioctl_directions, request >> 30);
    emit_key(walk->out, "type");
    emit_number(walk->out, request >> 8 & 0xff, FORMAT_HEX);
    emit_key(walk->out, "nr");
    emit_number(walk->out, request & 0xff, FORMAT_HEX);
    emit_key(walk->out, "size");
    emit_number(walk->out, ioctl_size_of(request), FORMAT_HEX);
    emit_close(walk->out);
}

/* Unlike other flags, these are blank when none is set. */
void show_terminal_flags(struct walk *walk, const struct value *value)
{
    emit_open_parts(walk->out, GROUP_MODES, value->number);
    uint64_t left = walk_flag_names(walk, value->type->constants, value->number);

    if (left)
        emit_number(walk->out, left, FORMAT_HEX);
    emit_close(walk->out);
}

void show_request_sized(struct walk *walk, const struct value *value)
{
    const struct member *form = value->type->members;
    bool asks = !form->answer;
    uint64_t length = ioctl_size_of(walk->registers[1]);

    if (form->type->kind == TYPE_ARRAY)
        length /= layout_of(form->type->target, walk->abi).size;
    if (asks)
        walk_target(walk, form++->type, value->number, length);
    if (!walk_enter(walk, DIRECTION_OUT) || !length) {
        if (!asks)
            emit_pointer(walk->out, value->number);
        return;
    }
    if (asks)
        emit_after(walk->out);
    walk_target(walk, form->type, value->number, length);
}

void show_named_bits(struct walk *walk, const struct value *value)
{
    walk_mark(walk, value->bytes, value->size, MARK_READ);
    emit_open(walk->out, GROUP_SET);
    for (size_t bit = 0; bit < 8 * value->size; bit++) {
        if (!(value->bytes[bit / 8] & 1U << bit % 8))
            continue;
        const char *name = constant_find(value->type->constants, bit)->name;

        if (name)
            emit_symbol(walk->out, name, bit);
        else
            emit_number(walk->out, bit, FORMAT_UNSIGNED);
    }
    if (value->cut)
        emit_more(walk->out);
    emit_close(walk->out);
}

void show_uuid(struct walk *walk, const struct value *value)
{
    SCOPED_BUFFER text = {0};

    for (size_t i = 0; i < value->size; i++) {
        if (i >= 4 && i <= 10 && i % 2 == 0)
            buffer_add_char(&text, '-');
        buffer_add_digits(&text, walk_load(walk, value->bytes + i, 1), 16, 2);
    }
    emit_string(walk->out, text.data, text.size, 0);
}
