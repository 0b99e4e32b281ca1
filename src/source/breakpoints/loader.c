#include "source/breakpoints/loader.h"

#include "os/code/bindings.h"
#include "source/breakpoints/activation.h"
#include "source/breakpoints/image.h"
#include "source/breakpoints/plan.h"
#include "source/breakpoints/sigtrap.h"
#include "source/live/emit.h"

#include <link.h>

struct binder {
    struct trace *trace;
    struct image *image;
    size_t first_new; /* of the texts */
};

static size_t count_texts(const struct image *image)
{
    return image->texts.size / sizeof(struct text);
}

static const struct text *text_at(const struct image *image, size_t index)
{
    return (const struct text *)(void *)image->texts.data + index;
}

static bool is_part_of(const struct func_probe *part, const struct func_probe *probe)
{
    for (; probe; probe = probe->parts[0])
        if (probe == part || probe->parts[1] == part)
            return true;
    return false;
}

/* No call of the one can be told from a call of the other, so the row says that it has both. */
static struct func_probe *join(struct func_probe *first, struct func_probe *second)
{
    SCOPED_BUFFER name = {0};

    if (is_part_of(second, first) || strcmp(first->name, second->name) == 0)
        return first;
    /* The other is the code's own name, such as __strlen_avx2, and less well known. */
    if (first->is_indirect != second->is_indirect && first->counted && second->counted &&
        !first->halts && !second->halts)
        return first->is_indirect ? first : second;
    for (struct func_probe *known = second->next_joint; known; known = known->next_joint)
        if (known->parts[0] == first && known->parts[1] == second)
            return known;
    struct func_probe *joint = memory_zeroed(1, sizeof *joint);

    buffer_add_format(&name, "%s=%s", first->name, second->name);
    *joint = (struct func_probe){
        .offset = first->offset,
        .name = memory_copy_text(name.data, name.size),
        .object = first->object,
        .counted = first->counted || second->counted,
        .halts = first->halts || second->halts,
        .is_indirect = true,
        .parts = {first, second},
        .next_joint = second->next_joint,
    };
    second->next_joint = joint;
    return joint;
}

static void plant_function(struct trace *trace, struct image *image, struct func_probe *probe,
                           uint64_t address)
{
    uint8_t bytes[STEP_PROLOGUE_SIZE];
    struct code code = {bytes, address, image_read_code(image, address, bytes, sizeof bytes)};
    size_t check = step_stack_check_size(&code);
    struct breakpoint *breakpoint = NULL;

    if (image->functions >= FUNCTION_LIMIT && !probe->lock) {
        activation_tell(trace, probe, PROBE_OVER_LIMIT);
    } else if (!(breakpoint = image_plant(image, address + check))) {
        activation_tell(trace, probe, PROBE_UNSAFE);
    } else {
        image->functions += !breakpoint->function;
        breakpoint->function = breakpoint->function ? join(breakpoint->function, probe) : probe;
        breakpoint->stack_moves = check != 0;
        activation_tell(trace, probe, PROBE_WATCHED);
    }
}

void loader_bind(struct trace *trace, struct image *image, struct func_probe *probe,
                 uint64_t address)
{
    /* glibc has an IFUNC that chooses data. */
    if (!image->is_retired && image_find_text(image, address))
        plant_function(trace, image, probe, address);
}

static void plant_text(struct trace *trace, struct image *image, const struct text *text)
{
    const struct plan *plan = text->plan;
    struct breakpoint *breakpoint;

    FOR_EACH_IN (struct func_probe, probe, &plan->probes) {
        uint64_t address = probe->offset + text->bias;

        if (address < text->start || address >= text->end)
            continue;
        if (!probe->is_indirect) {
            plant_function(trace, image, probe, address);
            continue;
        }
        if ((breakpoint = image_plant(image, address)))
            breakpoint->resolver = probe;
        activation_tell(trace, probe, breakpoint ? PROBE_WATCHED : PROBE_UNSAFE);
    }
    if (plan->loader_hook && (breakpoint = image_plant(image, plan->loader_hook + text->bias))) {
        breakpoint->is_loader_hook = true;
        if (plan->loader_state && !image->loader_state)
            image->loader_state = plan->loader_state + text->bias;
    }
    FOR_EACH_IN (const uint64_t, site, &plan->watched_calls) {
        if (!trace->breakpoints->sees_all_calls &&
            (breakpoint = image_plant(image, *site + text->bias)))
            breakpoint->is_watched_call = true;
    }
}

static void bind_if_chosen(struct binder *binder, const struct text *text, struct func_probe *probe,
                           const struct binding *binding)
{
    uint64_t address = 0;

    image_read(binder->image, binding->word, &address, sizeof address);
    const struct text *chosen = image_find_text(binder->image, address);

    /* Another object may define the name too. Only the vDSO, with no inode, stands in for one. */
    if (chosen && (address < binding->stubs_start || address >= binding->stubs_end) &&
        (!binding->name || chosen->plan == text->plan || !chosen->inode))
        plant_function(binder->trace, binder->image, probe, address);
}

static void visit_binding(void *context, const struct binding *binding)
{
    struct binder *binder = context;

    for (size_t i = binder->first_new; i < count_texts(binder->image); i++) {
        const struct text *text = text_at(binder->image, i);

        FOR_EACH_IN (const struct plan_alias, alias, &text->plan->indirect_names) {
            struct func_probe *probe =
                (struct func_probe *)(void *)text->plan->probes.data + alias->probe;

            if (binding->name ? strcmp(binding->name, alias->name) == 0
                              : binding->resolver == probe->offset + text->bias)
                bind_if_chosen(binder, text, probe, binding);
        }
    }
}

/* What IFUNCs chose before they had breakpoints is to be read from their callers. */
static void bind_new_texts(struct binder *binder, pid_t tid, const struct maps *maps)
{
    bool has_indirect = false;

    for (size_t i = binder->first_new; i < count_texts(binder->image); i++)
        has_indirect |= text_at(binder->image, i)->plan->indirect_names.size != 0;
    FOR_EACH_IN (const struct text, text, &binder->image->texts) {
        if (has_indirect && maps_find(maps, text->start))
            bindings_visit(tid, maps_find(maps, text->start), text->bias, visit_binding, binder);
    }
}

static void drop_unmapped(struct image *image, const struct maps *maps)
{
    for (size_t i = count_texts(image); i-- > 0;) {
        const struct text *text = text_at(image, i);
        const struct mapping *now = maps_find(maps, text->start);

        if (!now || now->inode != text->inode ||
            now->start - now->offset != text->start - text->offset)
            image_drop_text(image, i);
    }
}

static void add_texts(struct trace *trace, struct image *image, pid_t tid, const struct maps *maps)
{
    FOR_EACH_IN (const struct mapping, mapping, &maps->items) {
        struct text text = {mapping->start, mapping->end, mapping->offset, mapping->inode, 0, NULL};

        if (!image_find_text(image, mapping->start) &&
            (text.plan = plan_find(trace, image, tid, mapping, &text.bias)))
            buffer_add(&image->texts, &text, sizeof text);
    }
}

static size_t count_chosen(const struct image *image)
{
    size_t chosen = 0;

    FOR_EACH_IN (const struct text, text, &image->texts)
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
                         &breakpoints->refusal))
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
    vector.size -= vector.size % sizeof(Elf64_auxv_t);
    FOR_EACH_IN (const Elf64_auxv_t, entry, &vector) {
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
    struct binder binder = {trace, image, count_texts(image)};

    add_texts(trace, image, tid, &maps);
    if (occasion != AT_HOOK)
        sigtrap_learn_action(stepper, occasion == AT_EXEC);
    if ((occasion != AT_EXEC || !awaits_loader(image, tid)) && !judge(trace, stepper))
        return;
    for (size_t i = binder.first_new; i < count_texts(image); i++)
        plant_text(trace, image, text_at(image, i));
    if (occasion != AT_EXEC)
        bind_new_texts(&binder, tid, &maps);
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

    image->is_scanned = true;
    image->is_retired = obstacle;
    if (!obstacle) {
        scan(trace, stepper, after_exec ? AT_EXEC : AT_ATTACH);
    } else if (breakpoints->is_judged) {
        emit_gap(trace, GAP_NO_BREAKPOINTS);
    } else {
        error_set(&breakpoints->refusal, "cannot put breakpoints in %s: %s",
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

bool breakpoints_check_seized(struct trace *trace, struct error *error)
{
    size_t most = 0;
    char name[EVENT_NAME_SIZE];

    trace->breakpoints->is_judged = true;
    FOR_EACH_TRACEE (tracee, &trace->tracees) {
        SCOPED_MAPS maps = {0};

        if (tracee->process->serial != tracee->serial || !maps_read(tracee->tid, &maps))
            continue;
        struct image *image = image_create(tracee->tid);

        image->users = 1;
        add_texts(trace, image, tracee->tid, &maps);
        most = MAX(most, count_chosen(image));
        image_release(image);
    }
    procfs_name(trace->tracees.by_tid->tid, name);
    return plan_judge_globs(trace, most, name, error);
}
