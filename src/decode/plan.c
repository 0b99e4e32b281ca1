#include "decode/plan.h"

#include "abi/arguments.h"
#include "abi/calls/socket.h"
#include "abi/calls/transfer.h"
#include "abi/layout.h"
#include "abi/row.h"
#include "base/array.h"

/* More than a record can hold: such a step copies all there is, or gives the call to the tracer. */
enum { UNLIMITED = 1 << 20 };

/* What show_msghdr reads, as data. */
static const struct type control_data = {.kind = TYPE_BLOB, .count = UNLIMITED};
static const struct type message = {STRUCT(
    VALUE(name, POINTER(INHERITED, &type_sockaddr, LEN_INT(1))), INT(name_size),
    VALUE(buffers, POINTER(INHERITED, &type_iovecs, LEN(3))), SIZE(buffer_count),
    VALUE(control, POINTER(INHERITED, &control_data, LEN(5))), SIZE(control_size), INT(flags))};
static const struct type batch_item = {STRUCT(VALUE(header, &message), UINT(length))};
static const struct type batch = {.kind = TYPE_ARRAY, .target = &batch_item};

struct planner {
    struct plan *plan;
    const struct decode_depth *depth;
    const uint64_t *args;
    enum step_time time;
    bool shallow;   /* follow no pointers within what is copied */
    bool unlimited; /* take all of an array, however little of it is shown */
    bool in_batch;  /* the result does not count bytes */
};

/* Where a pointer and its siblings are: in the arguments, or in a structure at an offset. */
struct holder {
    const struct record *record;
    unsigned offset;
};

static bool settles(const struct plan_condition *known, const struct plan_condition *asked)
{
    if (known->argument != asked->argument)
        return false;
    return known->equal ? (known->mask & asked->mask) == asked->mask
                        : known->mask == asked->mask && known->value == asked->value;
}

bool plan_depend_on(struct plan *plan, const uint64_t args[CALL_MAX_ARGS], unsigned argument,
                    uint64_t mask, uint64_t value)
{
    struct plan_condition condition = {mask, value, (uint8_t)argument,
                                       (args[argument] & mask) == value};

    for (size_t i = 0; i < plan->condition_count; i++)
        if (settles(&plan->conditions[i], &condition))
            return condition.equal;
    if (plan->condition_count < PLAN_MAX_CONDITIONS)
        plan->conditions[plan->condition_count++] = condition;
    else
        plan->stops = true;
    return condition.equal;
}

void plan_add_step(struct plan *plan, struct plan_step step)
{
    if (plan->step_count < PLAN_MAX_STEPS)
        plan->steps[plan->step_count++] = step;
    else
        plan->stops = true;
}

static bool is_descriptor(const struct type *type)
{
    return type->kind == TYPE_INTEGER &&
           (type->format == FORMAT_FD || type->format == FORMAT_DIRFD);
}

static bool set_length(const struct planner *planner, struct plan_step *step, struct length length,
                       struct holder holder)
{
    const struct record *record = holder.record;

    if (length.source == LENGTH_ARGUMENT)
        return false;
    step->sibling_offset = (uint16_t)(record ? holder.offset + record->offsets[length.sibling]
                                             : length.sibling * sizeof(uint64_t));
    step->sibling_size = (uint8_t)(record ? record->sizes[length.sibling] : sizeof(uint64_t));
    if (length.source == LENGTH_INT || length.source == LENGTH_BITS)
        step->sibling_size = sizeof(int32_t);
    switch (length.source) {
    case LENGTH_NATURAL:
        step->length = STEP_WHOLE;
        return true;
    case LENGTH_SIBLING:
    case LENGTH_INT:
        step->length = STEP_SIBLING;
        break;
    case LENGTH_BITS:
        step->length = STEP_BITS;
        break;
    case LENGTH_RESULT:
        step->length = STEP_RESULT;
        break;
    case LENGTH_POINTED:
        step->length = STEP_POINTED;
        break;
    case LENGTH_TRANSFER:
        step->length = planner->in_batch ? STEP_SIBLING : STEP_TRANSFER;
        break;
    default:
        return false;
    }
    return step->sibling_size == sizeof(int32_t) || step->sibling_size == sizeof(uint64_t);
}

static bool set_extent(const struct planner *planner, struct plan_step *step,
                       const struct type *target)
{
    uint32_t shown = MIN(planner->depth->string_limit, UNLIMITED);
    bool natural = step->length == STEP_WHOLE;
    struct layout layout;

    step->unit = 1;
    switch (target->kind) {
    case TYPE_STRING:
        step->kind = STEP_STRING;
        step->limit = target->count ? target->count : MAX(shown, 1);
        return true;
    case TYPE_BYTES:
        step->limit = shown + (target->style & TEXT_NO_FINAL_NUL ? 1 : 0);
        step->limit = natural && target->count ? MIN(step->limit, target->count) : step->limit;
        return true;
    case TYPE_ARRAY:
        step->unit = layout_of(target->target, ABI_X86_64).size;
        step->limit =
            target->count || planner->unlimited || planner->depth->verbose ? UNLIMITED : shown;
        step->limit = natural && target->count ? target->count : step->limit;
        return true;
    default:
        layout = layout_of(target, ABI_X86_64);
        step->unit = natural ? layout.size : 1;
        step->limit = natural ? 1 : target->grows ? LAYOUT_MOST_GROWN : layout.size;
        return natural || !layout.has_pointers;
    }
}

/* NOLINTBEGIN(misc-no-recursion): types nest, but only as deep as their tables do. */
static void add_pointer(struct planner *planner, const struct type *pointer, unsigned offset,
                        struct holder holder);

static bool fits_time(enum direction direction, enum step_time time)
{
    return direction == DIRECTION_INHERITED ||
           direction == (time == STEP_AT_ENTRY ? DIRECTION_IN : DIRECTION_OUT);
}

static void add_contents(struct planner *planner, const struct type *type, struct holder holder,
                         unsigned offset)
{
    struct record record;

    if (type->kind == TYPE_POINTER && fits_time(type->direction, planner->time)) {
        add_pointer(planner, type, offset, holder);
        return;
    }
    if (type->kind != TYPE_IRREGULAR && !layout_of(type, ABI_X86_64).has_pointers)
        return;
    /* A show function may take a pointer for something other than its type says. */
    if (type->kind != TYPE_STRUCT || type->is_union || type->show) {
        planner->plan->stops = true;
        return;
    }
    record_open(&record, type, ABI_X86_64, NULL, layout_of(type, ABI_X86_64).size);
    for (int i = 0; type->members[i].type; i++) {
        const struct member *member = &type->members[i];
        uint8_t before = planner->plan->step_count;

        if (record_holds(&record, i) && member->role != ROLE_HIDDEN &&
            (!member->folded || planner->depth->verbose))
            add_contents(planner, member->type, (struct holder){&record, offset},
                         offset + record.offsets[i]);
        /* A plan's conditions cannot look into memory. */
        planner->plan->stops |= member->test.mask && planner->plan->step_count != before;
    }
}

static void add_pointer(struct planner *planner, const struct type *pointer, unsigned offset,
                        struct holder holder)
{
    struct plan *plan = planner->plan;
    const struct type *target = pointer->target;
    struct plan_step step = {.time = (uint8_t)planner->time, .pointer_offset = (uint16_t)offset};
    uint8_t index = plan->step_count;

    if (!set_length(planner, &step, pointer->length, holder) || !set_extent(planner, &step, target))
        plan->stops = true;
    /* Control data may hold descriptors, whose files only the tracer can look up. */
    if (target == &control_data && planner->depth->paths)
        step.kind = STEP_REFUSAL;
    plan_add_step(plan, step);
    if (plan->stops || planner->shallow)
        return;
    add_contents(planner, target->kind == TYPE_ARRAY ? target->target : target, (struct holder){0},
                 0);
    plan->steps[index].descendants = (uint8_t)(plan->step_count - index - 1);
}
/* NOLINTEND(misc-no-recursion) */

static void add_at(struct planner planner, enum step_time time, const struct type *pointer,
                   unsigned slot)
{
    planner.time = time;
    add_pointer(&planner, pointer, slot * sizeof(uint64_t), (struct holder){0});
}

static void add_pointer_argument(struct planner planner, const struct type *type, unsigned slot)
{
    const struct type *target = type->target;

    switch (type->direction) {
    case DIRECTION_IN:
    case DIRECTION_INHERITED:
        add_at(planner, STEP_AT_ENTRY, type, slot);
        break;
    case DIRECTION_OUT:
    case DIRECTION_OUT_POSITIVE:
        planner.plan->stops |= planner.depth->paths &&
                               is_descriptor(target->kind == TYPE_ARRAY ? target->target : target);
        add_at(planner, type->direction == DIRECTION_OUT ? STEP_ON_SUCCESS : STEP_ON_POSITIVE, type,
               slot);
        break;
    case DIRECTION_OUT_INTERRUPTED:
        /* The tracer finishes every call that is interrupted. */
        break;
    case DIRECTION_ANSWERED:
    case DIRECTION_IN_OUT:
    case DIRECTION_ADVANCED:
        add_at(planner, STEP_AT_ENTRY, type, slot);
        add_at(planner, STEP_ON_SUCCESS, type, slot);
        break;
    case DIRECTION_REVISED:
        /* A filter by file looks at every descriptor of a set. */
        planner.unlimited = planner.depth->paths;
        add_at(planner, STEP_AT_ENTRY, type, slot);
        planner.unlimited = true;
        add_at(planner, target->kind == TYPE_STRUCT ? STEP_ON_SUCCESS : STEP_ON_POSITIVE, type,
               slot);
        break;
    default:
        planner.plan->stops = true;
    }
}

static void add_messages(struct planner planner, const struct call_row *row, bool is_batch,
                         unsigned slot)
{
    struct type pointer = {.kind = TYPE_POINTER, .target = is_batch ? &batch : &message};
    bool receives = row->traits & READS_BYTES;

    planner.in_batch = is_batch;
    if (is_batch)
        pointer.length = (struct length){LENGTH_INT, (uint8_t)(slot + 1)};
    planner.shallow = receives;
    add_at(planner, STEP_AT_ENTRY, &pointer, slot);
    if (is_batch)
        pointer.length.source = LENGTH_RESULT;
    planner.shallow = !receives;
    if (receives || is_batch)
        add_at(planner, STEP_ON_SUCCESS, &pointer, slot);
}

static bool needs_capture(const struct planner *planner, const struct type *type)
{
    return type->kind != TYPE_INTEGER || (planner->depth->paths && is_descriptor(type));
}

static void note_choice(void *context, const struct member *member)
{
    const struct planner *planner = context;
    const struct test *test = &member->test;

    if (member->type->kind == TYPE_SWITCH)
        plan_depend_on(planner->plan, planner->args, test->sibling, test->mask,
                       planner->args[test->sibling] & test->mask);
    else if (needs_capture(planner, member->type))
        plan_depend_on(planner->plan, planner->args, test->sibling, test->mask, test->value);
}

void plan_add_arguments(struct plan *plan, const struct call_row *row,
                        const uint64_t args[CALL_MAX_ARGS], const struct decode_depth *depth)
{
    struct planner planner = {.plan = plan, .depth = depth, .args = args};
    struct arguments arguments = arguments_of(row, ABI_X86_64, args);

    arguments.on_choice = note_choice;
    arguments.context = &planner;
    for (struct argument argument; arguments_next(&arguments, &argument);) {
        const struct type *type = argument.member->type;

        if (type->kind == TYPE_POINTER)
            add_pointer_argument(planner, type, argument.slot);
        else if (type->show == show_msghdr || type->show == show_mmsghdrs)
            add_messages(planner, row, type->show == show_mmsghdrs, argument.slot);
        else if (is_descriptor(type) && depth->paths)
            plan->descriptors |= (uint8_t)(1U << argument.slot);
        else if (type->kind != TYPE_INTEGER && type->kind != TYPE_UNTYPED)
            plan->stops = true;
    }
    const struct type *result = arguments.result ? arguments.result->type : NULL;

    if ((result && result->kind != TYPE_INTEGER) ||
        (arguments.note && arguments.note->type->kind != TYPE_INTEGER))
        plan->stops = true;
    if (depth->paths && (result ? is_descriptor(result) : row->traits & RETURNS_FD))
        plan->effect = EFFECT_HANDS_OVER;
}
