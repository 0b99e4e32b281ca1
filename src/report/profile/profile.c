/* --profile: where the samples fell. */
#include "base/array.h"
#include "base/units.h"
#include "event/event.h"
#include "event/start.h"
#include "report/common/generated_code.h"
#include "report/common/report.h"
#include "report/profile/losses.h"
#include "report/profile/spot_tables.h"

#include <inttypes.h>

/* The kernel's accounts are in ticks, and fewer than this say little. */
enum { FEWEST_TICKS = 5, TICKS_TO_COMPARE = 25 };

struct profile {
    const struct report_options *options;
    struct event_sampler *sampler; /* a copy; or null */
    struct hot_spots spots;
    struct generated_code generated;
    struct owners owners;
    struct losses losses;
    struct spot_tables tables;
    uint64_t owner_weights[OWNERS_MAX + 1];
};

static uint32_t profile_wants(const struct report_options *options)
{
    return WANT_SAMPLES | (options->wall ? WANT_OFF_CPU | WANT_STACKS : 0) |
           (options->stacks ? WANT_STACKS : 0);
}

static void *profile_create(const struct report_options *options, struct error *error)
{
    struct profile *profile = memory_zeroed(1, sizeof *profile);

    (void)error;
    profile->options = options;
    profile->owners.grouping = options->grouping;
    hot_spots_init(&profile->spots, options);
    return profile;
}

static void profile_destroy(void *state)
{
    struct profile *profile = state;

    hot_spots_free(&profile->spots);
    owners_free(&profile->owners);
    free(profile->sampler);
    free(profile);
}

static bool has_flag(const struct profile *profile, enum sampler_flag flag)
{
    return profile->sampler && profile->sampler->head.flags & flag;
}

/* A recording of wall time holds a profile of CPU time too. */
static bool belongs(const struct profile *profile, uint16_t flags)
{
    return profile->options->wall ||
           !(flags & SAMPLE_OFF_CPU ||
             (flags & SAMPLE_KERNEL && has_flag(profile, SAMPLER_USER_ONLY)));
}

static void profile_observe(void *state, const struct observation *observation)
{
    struct profile *profile = state;
    const struct event *event = observation->event;

    if (event->kind == EVENT_SAMPLER && !profile->sampler)
        profile->sampler = memcpy(memory_zeroed(1, event->size), event, event->size);
    losses_observe(&profile->losses, event);
    if (event->kind != EVENT_SAMPLE || !belongs(profile, event->flags))
        return;
    uint32_t owner = owners_find(&profile->owners, observation->task);

    profile->owner_weights[owner] += EVENT_AS(event_sample, event)->weight;
    generated_code_add(&profile->generated, observation->task, observation->stack,
                       EVENT_AS(event_sample, event)->weight);
    hot_spots_add(&profile->spots, owner, EVENT_AS(event_sample, event), observation->stack);
}

static void add_title(const struct profile *profile, const struct model *model, struct sheet *sheet)
{
    const struct event_sampler *sampler = profile->sampler;
    bool timed = has_flag(profile, SAMPLER_TIMED);
    const char *subject = profile->options->wall ? "wall time" : timed ? "CPU time" : sampler->text;
    bool by_ptrace = sampler->sampler == SAMPLER_PTRACE;
    SCOPED_BUFFER pace = {0};

    if (sampler->frequency) {
        buffer_add_format(&pace, "%s%" PRIu32 " Hz", by_ptrace ? "up to " : "", sampler->frequency);
        sheet_add_number(sheet, "frequency", NULL, CELL_COUNT, sampler->frequency);
    } else {
        buffer_add_text(&pace, timed ? "every " : "1 in ");
        (timed ? units_add_duration : buffer_add_unsigned)(&pace, sampler->period);
        sheet_add_number(sheet, "period", NULL, CELL_COUNT, sampler->period);
    }
    sheet_add_text(sheet, ITEM_TITLE, "Profile of %s%s (%s, %s, %s)", report_execname(model),
                   sheet->final ? "" : " so far", subject,
                   by_ptrace ? "ptrace sampling" : "perf events", buffer_text(&pace));
    sheet_add_name(sheet, "engine", NULL, engine_name(model->start->engine));
    sheet_add_name(sheet, "sampler", NULL, by_ptrace ? "ptrace" : "perf");
    sheet_add_name(sheet, "event", NULL, profile->options->wall ? "wall" : sampler->text);
}

static void add_share(struct sheet *sheet, const char *key, const char *heading, uint64_t part,
                      uint64_t whole)
{
    sheet_add_real(sheet, key, heading, CELL_PERCENT, 100 * (double)part / (double)MAX(whole, 1));
}

static bool leaves_kernel_out(const struct profile *profile)
{
    return has_flag(profile, SAMPLER_USER_ONLY) && !profile->options->wall;
}

static uint64_t sampled_ticks(const struct profile *profile, const struct model *model)
{
    return model->user_ticks + model->overhead.user_ticks +
           (leaves_kernel_out(profile) ? 0 : model->kernel_ticks + model->overhead.kernel_ticks);
}

static uint64_t used_ns(const struct profile *profile, const struct model *model)
{
    return sampled_ticks(profile, model) * start_tick_ns(model->start);
}

/* A thread's first sample comes after a whole period, and its last part of one has none. Nor does
 * ptrace get one from a thread that it finds in a call. */
static bool misses_much(const struct profile *profile, const struct model *model)
{
    uint64_t ticks = sampled_ticks(profile, model);

    return has_flag(profile, SAMPLER_TIMED) && !profile->options->wall && ticks >= FEWEST_TICKS &&
           (double)profile->spots.weight <
               (ticks >= TICKS_TO_COMPARE ? 0.7 : 0.3) * (double)used_ns(profile, model);
}

static void add_times(const struct profile *profile, const struct model *model, struct sheet *sheet)
{
    const char *heading = profile->options->wall       ? "thread time"
                          : leaves_kernel_out(profile) ? "user time"
                                                       : "CPU time";
    bool is_part = misses_much(profile, model);

    sheet_add_number(sheet, "time_ns", is_part ? "sampled" : heading, CELL_DURATION,
                     profile->spots.weight);
    if (is_part)
        sheet_add_number(sheet, "used_ns", heading, CELL_DURATION, used_ns(profile, model));
}

static void add_facts(const struct profile *profile, const struct model *model, struct sheet *sheet)
{
    const struct hot_spots *spots = &profile->spots;
    uint64_t ticks = model->user_ticks + model->kernel_ticks;
    bool timed = has_flag(profile, SAMPLER_TIMED);

    sheet_add_number(sheet, "samples", "samples", CELL_COUNT, spots->count);
    if (timed)
        add_times(profile, model, sheet);
    else
        sheet_add_number(sheet, "events", "events", CELL_COUNT, spots->weight);
    sheet_add_number(sheet, "elapsed_ns", "elapsed", CELL_DURATION, model->time_ns);
    if (profile->options->wall)
        add_share(sheet, "off_cpu_percent", "off the CPU", spots->off_cpu_weight, spots->weight);
    if (!leaves_kernel_out(profile))
        add_share(sheet, "kernel_percent", "in the kernel", spots->kernel_weight, spots->weight);
    else if (timed && ticks >= FEWEST_TICKS)
        add_share(sheet, "kernel_percent", "in the kernel", model->kernel_ticks, ticks);
    if (profile->options->object_glob || profile->options->symbol_glob)
        add_share(sheet, "matching_percent", "matching", spots->chosen_weight, spots->weight);
}

static void note_coverage(const struct profile *profile, const struct model *model,
                          struct sheet *sheet)
{
    bool was_stopping =
        profile->sampler->sampler == SAMPLER_PTRACE && !report_calls_were_spared(model);

    if (misses_much(profile, model))
        sheet_add_text(sheet, ITEM_NOTE, "samples cover %.0f%% of the time used; %s.",
                       100 * (double)profile->spots.weight / (double)used_ns(profile, model),
                       was_stopping ? "a run that traces no calls gets more"
                                    : "brief threads need a higher --frequency");
}

static void add_notes(const struct profile *profile, const struct model *model, struct sheet *sheet)
{
    enum { NOTABLE_PART = 20 };
    const struct hot_spots *spots = &profile->spots;
    const char *reason = profile->sampler->text + strlen(profile->sampler->text) + 1;

    if (*reason)
        sheet_add_text(sheet, ITEM_NOTE, "sampled with stops, not perf events: %s.", reason);
    if (leaves_kernel_out(profile) && spots->weight)
        sheet_add_text(sheet, ITEM_NOTE, "shares are of user mode; sampling the kernel takes %s.",
                       profile->sampler->sampler == SAMPLER_PTRACE ? "perf events and root"
                                                                   : "root or CAP_PERFMON");
    if (spots->broken_weight > spots->weight / NOTABLE_PART)
        sheet_add_text(sheet, ITEM_NOTE,
                       "%.0f%% of the stacks end early, so outer functions' totals are too low.",
                       100 * (double)spots->broken_weight / (double)MAX(spots->weight, 1));
    if (profile->options->stacks == STACKS_LINES && spots->chosen_weight &&
        !spots->tables[SPOTS_LINES].count)
        sheet_add_text(sheet, ITEM_NOTE, "no source lines are known; compile with -g.");
    if (hot_spots_overflowed(spots))
        sheet_add_text(sheet, ITEM_NOTE, "rows after the first %d of a table are left out.",
                       KEYED_TABLE_MAX_ROWS);
    generated_code_add_note(&profile->generated, model, sheet);
    note_coverage(profile, model, sheet);
    owners_add_note(&profile->owners, sheet);
    losses_add_notes(&profile->losses, true, sheet);
    report_add_calls_stopped(sheet, model);
}

static void profile_fill(void *state, const struct model *model, struct sheet *sheet)
{
    struct profile *profile = state;
    const struct hot_spots *spots = &profile->spots;

    profile->tables = (struct spot_tables){
        .spots = spots,
        .owners = &profile->owners,
        .owner_weights = profile->owner_weights,
        .timed = has_flag(profile, SAMPLER_TIMED),
        .wall = profile->options->wall,
    };
    if (profile->sampler) {
        add_title(profile, model, sheet);
        add_facts(profile, model, sheet);
    }
    if (!spots->weight)
        sheet_add_text(sheet, ITEM_LINE, "No sample was taken%s.",
                       profile->tables.timed && !profile->options->wall &&
                               sampled_ticks(profile, model) < FEWEST_TICKS
                           ? ": it hardly ran. --profile=wall shows where it waits"
                           : "");
    else if (!spots->chosen_weight && !spots->tables[SPOTS_GRAPH].count)
        sheet_add_text(sheet, ITEM_LINE, "No sample fell in a function that matches.");
    spot_tables_add(&profile->tables, sheet);
    if (profile->sampler)
        add_notes(profile, model, sheet);
}

const struct report profile_report = {
    .type = "profile",
    .on_machine = &profile_report,
    .name = "Profile",
    .takes = TAKES_STACKS | TAKES_ROWS | TAKES_GROUPING,
    .calls = "none",
    .wants = profile_wants,
    .create = profile_create,
    .destroy = profile_destroy,
    .observe = profile_observe,
    .fill = profile_fill,
};
