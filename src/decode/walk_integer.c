/* Numbers and their names. */
#include "decode/walk.h"

#include "abi/names.h"

enum { WORKING_DIRECTORY = -100 };

void walk_enum(struct walk *walk, const struct constant *table, uint64_t number)
{
    const struct constant *found = constant_find(table, number);

    if (found->name) {
        emit_symbol(walk->out, found->name, number);
    } else {
        emit_number(walk->out, number, FORMAT_HEX);
        emit_comment(walk->out, found->unknown);
    }
}

static bool flag_applies(const struct constant *flag, uint64_t number, uint64_t left)
{
    if (flag->mask)
        return (number & flag->mask) == flag->value;
    return flag->value ? (left & flag->value) == flag->value : number == 0;
}

uint64_t walk_flag_names(struct walk *walk, const struct constant *table, uint64_t number)
{
    uint64_t left = number;

    for (const struct constant *flag = table; flag->name; flag++) {
        if (flag_applies(flag, number, left) && (!flag->abis || flag->abis & 1U << walk->abi)) {
            emit_symbol(walk->out, flag->name, flag->value);
            left &= ~flag->value;
        }
    }
    return left;
}

static const char *unknown_comment(const struct constant *table)
{
    while (table->name)
        table++;
    return table->unknown;
}

void walk_flags(struct walk *walk, const struct constant *table, uint64_t number)
{
    if (!walk->out)
        return;
    emit_open_parts(walk->out, GROUP_FLAGS, number);
    uint64_t left = walk_flag_names(walk, table, number);
    bool named = emitter_level(walk->out)->filled;

    if (left)
        emit_number(walk->out, left, FORMAT_HEX);
    if (left && !named)
        emit_comment(walk->out, unknown_comment(table));
    emit_close(walk->out);
}

static enum file_detail detail_of_endpoints(const struct file_facts *facts)
{
    if (facts->kind == FILE_SOCKET || facts->kind == FILE_SIGNALS)
        return facts->kind == FILE_SOCKET ? DETAIL_SOCKET : DETAIL_SIGNALFD;
    return facts->endpoints_size && facts->endpoints[0] == '{' ? DETAIL_EVENTFD : DETAIL_PIDFD;
}

/* Leaves in the facts only what was asked for. */
static void show_file(const struct walk *walk, struct file_facts *facts)
{
    uint32_t details = walk->depth->file_details ? walk->depth->file_details : DETAIL_PATH;
    bool is_device = facts->kind == FILE_CHARACTER_DEVICE || facts->kind == FILE_BLOCK_DEVICE;
    bool as_device = is_device && details & DETAIL_DEVICE;

    if (!(details & detail_of_endpoints(facts)))
        facts->endpoints_size = 0;
    if (is_device && !as_device)
        facts->kind = FILE_OTHER;
    if (details & DETAIL_PATH || as_device || facts->endpoints_size)
        emit_file(walk->out, facts);
}

static void walk_task(struct walk *walk, int64_t tid)
{
    const struct decode_depth *depth = walk->depth;

    emit_number(walk->out, (uint64_t)tid, FORMAT_SIGNED);
    if (depth->find_outer_id && tid > 0)
        tid = depth->find_outer_id(depth->viewer, (int32_t)tid);
    if (depth->name_of_task && tid > 0)
        emit_task_name(walk->out, depth->name_of_task(depth->model, (int32_t)tid));
    if (depth->find_outer_id && depth->outer_ids && tid > 0)
        walk->out->methods->outer_id(walk->out, (int32_t)tid);
}

static void walk_descriptor(struct walk *walk, int fd, bool is_directory)
{
    bool working = is_directory && fd == WORKING_DIRECTORY;
    struct file_facts facts;

    if (working)
        emit_symbol(walk->out, "AT_FDCWD", (uint64_t)fd);
    else
        emit_number(walk->out, (uint64_t)fd, FORMAT_SIGNED);
    if (walk->depth->paths && (fd >= 0 || working) &&
        evidence_file(walk->evidence, walk->phase, fd, &facts) && facts.path_size)
        show_file(walk, &facts);
}

static void walk_signal(struct walk *walk, int64_t number)
{
    const char *name = number == (int)number ? signal_name((int)number) : NULL;

    if (name)
        emit_symbol(walk->out, name, (uint64_t)number);
    else
        emit_number(walk->out, (uint64_t)number, FORMAT_SIGNED);
}

void walk_integer(struct walk *walk, const struct type *type, uint64_t number)
{
    /* The kernel ignores the bits of a register that lie beyond the type, and so must we. */
    unsigned unused = 64 - 8 * layout_scalar_size(type, walk->abi);
    int64_t extended = (int64_t)(number << unused) >> unused;

    number = number << unused >> unused;
    if (type->show) {
        if (walk->out)
            type->show(walk, &(struct value){.type = type, .number = number});
        return;
    }
    /* Looking up names would be most of the cost of marking. */
    if (walk->evidence->marks)
        return;
    switch (type->format) {
    case FORMAT_SIGNED:
        emit_number(walk->out, (uint64_t)extended, FORMAT_SIGNED);
        break;
    case FORMAT_PID:
        walk_task(walk, extended);
        break;
    case FORMAT_ID:
        emit_number(walk->out, extended == -1 ? UINT64_MAX : number, FORMAT_SIGNED);
        break;
    case FORMAT_ENUM:
        walk_enum(walk, type->constants, number);
        break;
    case FORMAT_FLAGS:
        walk_flags(walk, type->constants, number);
        break;
    case FORMAT_FD:
    case FORMAT_DIRFD:
        walk_descriptor(walk, (int)extended, type->format == FORMAT_DIRFD);
        break;
    case FORMAT_OPTIONAL_FD:
        if (number)
            walk_descriptor(walk, (int)extended, false);
        else
            emit_number(walk->out, 0, FORMAT_SIGNED);
        break;
    case FORMAT_SIGNAL:
        walk_signal(walk, extended);
        break;
    default:
        emit_number(walk->out, number, type->format);
        break;
    }
}
