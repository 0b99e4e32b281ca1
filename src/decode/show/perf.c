#include "abi/calls/perf.h"

#include "decode/walk.h"

enum {
    SOURCE_HARDWARE = 0,
    SOURCE_SOFTWARE = 1,
    SOURCE_TRACEPOINT = 2,
    SOURCE_CACHE = 3,
    SOURCE_BREAKPOINT = 5
};
enum {
    USES_FREQUENCY = 0x400,
    USES_WATERMARK = 0x4000,
    PRECISION = 0x18000,
    USES_CLOCK = 0x2000000
};
enum { SAMPLES_BRANCHES = 0x800, SAMPLES_USER_STACK = 0x2000 };

void show_perf_options(struct walk *walk, const struct value *value)
{
    static const char *const precisions[] = {"arbitrary skid", "constant skid",
                                             "requested to have 0 skid", "must have 0 skid"};
    uint64_t left = value->number;

    for (const struct constant *field = value->type->constants; field->name; field++) {
        uint64_t number = (value->number & field->mask) >> __builtin_ctzll(field->mask);
        /* The fields beyond the first 38 are young, and seldom mean anything when they are 0. */
        bool due = field->mask == PRECISION || (walk->depth->verbose && field->mask >> 38 == 0);

        left &= ~field->mask;
        if (!number && !due)
            continue;
        emit_key(walk->out, field->name);
        emit_number(walk->out, number, FORMAT_UNSIGNED);
        if (field->mask == PRECISION)
            emit_comment(walk->out, precisions[number]);
    }
    if (left) {
        emit_key(walk->out, "unknown_options");
        emit_number(walk->out, left, FORMAT_HEX);
    }
}

static void walk_cache_event(struct walk *walk, uint64_t config)
{
    emit_open_parts(walk->out, GROUP_SPELLING, config);
    emit_open_shifted(walk->out, 16);
    walk_enum(walk, perf_cache_results, config >> 16);
    emit_close(walk->out);
    emit_open_shifted(walk->out, 8);
    walk_enum(walk, perf_cache_operations, config >> 8 & 0xff);
    emit_close(walk->out);
    walk_enum(walk, perf_caches, config & 0xff);
    emit_close(walk->out);
}

static void walk_event(struct walk *walk, uint64_t source, uint64_t config)
{
    emit_key(walk->out, "config");
    if (source == SOURCE_HARDWARE)
        walk_enum(walk, perf_hardware_events, config);
    else if (source == SOURCE_SOFTWARE)
        walk_enum(walk, perf_software_events, config);
    else if (source == SOURCE_CACHE)
        walk_cache_event(walk, config);
    else
        emit_number(walk->out, config, source == SOURCE_TRACEPOINT ? FORMAT_UNSIGNED : FORMAT_HEX);
}

/* A member that goes by another name if the condition holds. */
static void walk_either(struct walk *walk, const struct record *event, const char *name,
                        bool condition, const char *other, enum format format)
{
    if (condition && record_holds(event, record_find(event, name))) {
        emit_key(walk->out, other);
        emit_number(walk->out, walk_number(walk, event, name), format);
    } else {
        walk_member(walk, event, name);
    }
}

static void walk_if(struct walk *walk, const struct record *event, const char *name, bool due)
{
    if (due || walk_number(walk, event, name))
        walk_member(walk, event, name);
}

static void walk_details(struct walk *walk, const struct record *event)
{
    uint64_t options = walk_number(walk, event, "options");
    uint64_t parts = walk_number(walk, event, "sample_type");
    bool breakpoint = walk_number(walk, event, "type") == SOURCE_BREAKPOINT;

    walk_either(walk, event, "wakeup_events", options & USES_WATERMARK, "wakeup_watermark",
                FORMAT_UNSIGNED);
    if (breakpoint)
        walk_member(walk, event, "bp_type");
    walk_either(walk, event, "config1", breakpoint, "bp_addr", FORMAT_HEX);
    walk_either(walk, event, "config2", breakpoint, "bp_len", FORMAT_UNSIGNED);
    if (parts & SAMPLES_BRANCHES)
        walk_member(walk, event, "branch_sample_type");
    walk_member(walk, event, "sample_regs_user");
    walk_if(walk, event, "sample_stack_user", parts & SAMPLES_USER_STACK);
    walk_if(walk, event, "clockid", options & USES_CLOCK);
    walk_member(walk, event, "sample_regs_intr");
    walk_member(walk, event, "aux_watermark");
    walk_member(walk, event, "sample_max_stack");
    walk_if(walk, event, "__reserved_2", false);
    walk_member(walk, event, "aux_sample_size");
    walk_if(walk, event, "aux_action", false);
    walk_member(walk, event, "sig_data");
    walk_member(walk, event, "config3");
    walk_member(walk, event, "config4");
}

void show_perf_attributes(struct walk *walk, const struct value *value)
{
    struct record event;

    record_open(&event, value->type, walk->abi, value->bytes, value->size);
    emit_open(walk->out, GROUP_STRUCT);
    walk_member(walk, &event, "type");
    walk_member(walk, &event, "size");
    if (record_holds(&event, record_find(&event, "config")))
        walk_event(walk, walk_number(walk, &event, "type"), walk_number(walk, &event, "config"));
    walk_either(walk, &event, "sample_period",
                walk_number(walk, &event, "options") & USES_FREQUENCY, "sample_freq",
                FORMAT_UNSIGNED);
    walk_member(walk, &event, "sample_type");
    walk_member(walk, &event, "read_format");
    walk_member(walk, &event, "options");
    if (walk->depth->verbose)
        walk_details(walk, &event);
    walk_tail(walk, &event);
    if (!walk->depth->verbose)
        emit_more(walk->out);
    emit_close(walk->out);
}
