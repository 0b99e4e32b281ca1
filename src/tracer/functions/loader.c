#include "tracer/functions/loader.h"

#include "tracer/core/emit.h"
#include "tracer/core/sync_step.h"
#include "tracer/functions/image.h"
#include "tracer/functions/plan.h"
#include "tracer/functions/planting.h"
#include "tracer/functions/sigtrap.h"

#include <link.h>

static void drop_unmapped(struct image *image, const struct maps *maps)
{
    for (size_t i = image_count_texts(image); i-- > 0;) {
        const struct text *text = image_text_at(image, i);
        const struct mapping *now = maps_find(maps, text->start);

        if (!now || now->inode != text->inode ||
            now->start - now->offset != text->start - text->offset)
            image_drop_text(image, i);
    }
}

static void add_texts(struct trace *trace, struct image *image, pid_t tid, const struct maps *maps)
{
    FOR_EACH (mapping, &maps->mappings) {
        struct text text = {mapping->start, mapping->end, mapping->offset, mapping->inode, 0, NULL};

        if (!image_find_text(image, mapping->start) &&
            (text.plan = plan_find(trace, image, tid, mapping, &text.bias)))
            vector_add(&image->texts, text);
    }
}

static size_t count_chosen(const struct image *image)
{
    size_t chosen = 0;

    FOR_EACH (text, &image->texts)
        chosen += text->plan->chosen;
    return chosen;
}

static void refuse(struct trace *trace, const struct stepper *stepper)
{
    kill(stepper->tracee->process->pid, SIGKILL);
    emit_fall_silent(trace);
}

/* The first look that finds a launched command with all its libraries decides on the globs. */
static bool judge(struct trace *trace, const struct stepper *stepper)
{
    struct breakpoints *breakpoints = trace->breakpoints;

    if (breakpoints->is_judged)
        return true;
    breakpoints->is_judged = true;
    if (plan_judge_globs(trace, count_chosen(stepper->image), basename(trace->options->command[0]),
                         &trace->refusal))
        return true;
    refuse(trace, stepper);
    return false;
}

/* A static program has no loader, and another's has nothing to call unless it is known to us. */
static bool awaits_loader(const struct image *image, pid_t tid)
{
    const struct text *text = image_find_text(image, ptrace_instruction(tid));
    SCOPED_BUFFER vector = {0};

    procfs_read(tid, "auxv", &vector);
    for (size_t i = 0; i < vector.size / sizeof(Elf64_auxv_t); i++) {
        const Elf64_auxv_t *entry = (const Elf64_auxv_t *)(void *)vector.data + i;

        if (entry->a_type == AT_BASE)
            return entry->a_un.a_val && text && text->plan->loader_hook;
    }
    return false;
}

enum occasion { AT_EXEC, AT_ATTACH, AT_HOOK };

static void scan(struct trace *trace, struct stepper *stepper, enum occasion occasion)
{
    struct image *image = stepper->image;
    pid_t tid = stepper->tracee->tid;
    SCOPED_MAPS maps = {0};

    if (!maps_read(tid, &maps))
        return;
    drop_unmapped(image, &maps);
    size_t first_new = image_count_texts(image);

    add_texts(trace, image, tid, &maps);
    if (occasion != AT_HOOK)
        sigtrap_learn_action(stepper, occasion == AT_EXEC);
    if ((occasion != AT_EXEC || !awaits_loader(image, tid)) && !judge(trace, stepper))
        return;
    for (size_t i = first_new; i < image_count_texts(image); i++)
        planting_add_text(trace, image, image_text_at(image, i));
    if (occasion != AT_EXEC)
        planting_read_bindings(trace, image, first_new, tid, &maps);
}

static bool is_on_its_way(const struct tracee *tracee)
{
    struct procfs_status status;

    return tracee->awaits_first_stop && procfs_status(tracee->tid, &status) &&
           status.state != 't' && status.state != 'Z';
}

/* A child that was made just before we attached is not traced, and may be running in this very
 * memory. Its parent does not stop until that is over. */
static bool may_share_with_stranger(const struct trace *trace, const struct tracee *tracee)
{
    FOR_EACH_TRACEE (other, &trace->tracees) {
        bool late;

        while ((late = is_on_its_way(other)) && sync_step_pause(trace->origin + SYNC_STEP_PATIENCE))
            continue;
        const struct call_row *row =
            late && other->process == tracee->process
                ? call_by_number(ABI_NATIVE, sleeper_call_number(other->tid))
                : NULL;

        if (row && row->classes & CLASS_PROCESS)
            return true;
    }
    return false;
}

static const char *find_obstacle(const struct image *image, pid_t tid)
{
    struct registers registers;

    if (image->memory < 0)
        return "its memory cannot be opened";
    return registers_get(tid, &registers) && !step_suits(&registers) ? "it is a 32-bit program"
                                                                     : NULL;
}

void loader_begin(struct trace *trace, struct stepper *stepper, bool after_exec)
{
    struct breakpoints *breakpoints = trace->breakpoints;
    struct image *image = stepper->image;
    const char *obstacle = find_obstacle(image, stepper->tracee->tid);

    if (!after_exec && may_share_with_stranger(trace, stepper->tracee))
        obstacle = "it is waiting for a child of vfork";
    image->is_scanned = true;
    image->is_retired = obstacle;
    if (!obstacle) {
        scan(trace, stepper, after_exec ? AT_EXEC : AT_ATTACH);
    } else if (breakpoints->is_judged) {
        emit_gap(trace, GAP_NO_BREAKPOINTS);
    } else {
        error_set(&trace->refusal, "cannot put breakpoints in %s: %s",
                  basename(trace->options->command[0]), obstacle);
        refuse(trace, stepper);
    }
}

void loader_at_hook(struct trace *trace, struct stepper *stepper)
{
    struct image *image = stepper->image;
    int state = RT_CONSISTENT;

    if (image->loader_state)
        image_read(image, image->loader_state, &state, sizeof state);
    if (state == RT_CONSISTENT && !image->is_retired)
        scan(trace, stepper, AT_HOOK);
}

size_t breakpoints_study(struct trace *trace, pid_t tid)
{
    struct image *image = image_create(tid);
    SCOPED_MAPS maps = {0};

    if (maps_read(tid, &maps))
        add_texts(trace, image, tid, &maps);
    size_t chosen = count_chosen(image);

    image_free(image);
    return chosen;
}

bool breakpoints_check_seized(struct trace *trace, struct error *error)
{
    size_t most = 0;
    char name[EVENT_NAME_SIZE];

    trace->breakpoints->is_judged = true;
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        size_t chosen =
            tracee->process->serial == tracee->serial ? breakpoints_study(trace, tracee->tid) : 0;

        most = MAX(most, chosen);
    }
    procfs_name(trace->tracees.by_tid->tid, name);
    return plan_judge_globs(trace, most, name, error);
}
