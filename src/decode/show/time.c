#include "abi/calls/time.h"

#include "decode/date.h"

enum {
    TICKS_PER_SECOND = 100, /* fixed by the ABI, whatever the kernel's own rate */
    TIME_NOW = (1 << 30) - 1,
    TIME_OMITTED = (1 << 30) - 2,
    NOTIFY_THREAD = 2,
    NOTIFY_THREAD_ID = 4,
};

static int64_t extend(uint64_t number, size_t size)
{
    return size == sizeof(int32_t) ? (int32_t)number : (int64_t)number;
}

void show_seconds(struct walk *walk, const struct value *value)
{
    int64_t seconds = extend(value->number, layout_scalar_size(value->type, walk->abi));

    emit_number(walk->out, (uint64_t)seconds, FORMAT_SIGNED);
    date_comment(walk, seconds, 0, 0);
}

void show_date(struct walk *walk, const struct value *value)
{
    SCOPED_BUFFER text = {0};

    date_add(&text, extend(value->number, abi_word_size(walk->abi)), 0, 0);
    emit_symbol(walk->out, buffer_text(&text), value->number);
}

void show_ticks(struct walk *walk, const struct value *value)
{
    SCOPED_BUFFER text = {0};

    emit_number(walk->out, value->number, FORMAT_UNSIGNED);
    if (value->number == 0)
        return;
    buffer_add_unsigned(&text, value->number / TICKS_PER_SECOND);
    buffer_add_char(&text, '.');
    buffer_add_digits(&text, value->number % TICKS_PER_SECOND, 10, 2);
    buffer_add_text(&text, " s");
    emit_comment(walk->out, buffer_text(&text));
}

void show_dated(struct walk *walk, const struct value *value)
{
    struct record time;

    record_open(&time, value->type, walk->abi, value->bytes, value->size);
    emit_open(walk->out, GROUP_STRUCT);
    walk_members(walk, &time);
    emit_close(walk->out);
    date_comment(walk, extend(walk_number_at(walk, &time, 0), time.sizes[0]),
                 walk_number_at(walk, &time, 1), record_find(&time, "tv_usec") < 0 ? 9 : 6);
}

void show_file_time(struct walk *walk, const struct value *value)
{
    struct record time;

    record_open(&time, value->type, walk->abi, value->bytes, value->size);
    uint64_t fraction = walk_number(walk, &time, "tv_nsec");

    if (fraction == TIME_NOW || fraction == TIME_OMITTED)
        emit_symbol(walk->out, fraction == TIME_NOW ? "UTIME_NOW" : "UTIME_OMIT", fraction);
    else
        show_dated(walk, value);
}

void show_sigevent(struct walk *walk, const struct value *value)
{
    struct record event;

    record_open(&event, value->type, walk->abi, value->bytes, value->size);
    uint64_t notify = walk_number(walk, &event, "sigev_notify");
    uint64_t target = walk_number(walk, &event, "target");

    emit_open(walk->out, GROUP_STRUCT);
    if (walk_number(walk, &event, "sigev_value"))
        walk_member(walk, &event, "sigev_value");
    walk_member(walk, &event, "sigev_signo");
    walk_member(walk, &event, "sigev_notify");
    if (notify == NOTIFY_THREAD_ID) {
        emit_key(walk->out, "sigev_notify_thread_id");
        emit_number(walk->out, (uint64_t)(int32_t)target, FORMAT_SIGNED);
    } else if (notify == NOTIFY_THREAD) {
        emit_key(walk->out, "sigev_notify_function");
        emit_number(walk->out, target, FORMAT_ADDRESS);
        walk_member(walk, &event, "sigev_notify_attributes");
    }
    emit_close(walk->out);
}

void show_time_left(struct walk *walk, const struct value *value)
{
    struct arguments arguments = arguments_of(walk->row, walk->abi, walk->registers);

    (void)value;
    for (struct argument argument; arguments_next(&arguments, &argument);) {
        const struct type *type = argument.member->type;

        if (type->kind == TYPE_ARGUMENT_BLOCK) {
            arguments.slot = 0;
        } else if (type->direction == DIRECTION_REVISED && type->target->kind == TYPE_STRUCT &&
                   argument.value) {
            emit_key_as(walk->out, "left", LABEL_SHOWN);
            walk_target(walk, type->target, argument.value, WALK_NATURAL_LENGTH);
        }
    }
}
