#include "tracer/functions/planting.h"

#include "symbols/bindings.h"
#include "tracer/functions/activation.h"
#include "tracer/functions/image.h"
#include "tracer/functions/plan.h"

struct binder {
    struct trace *trace;
    struct image *image;
    size_t first_new; /* of the texts */
};

static bool is_part_of(const struct func_probe *part, const struct func_probe *probe)
{
    for (; probe; probe = probe->parts[0])
        if (probe == part || probe->parts[1] == part)
            return true;
    return false;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted, so that processes share a row in whatever order they bound the names. */
static void add_joint_name(const struct func_probe *first, const struct func_probe *second,
                           struct buffer *out)
{
    SCOPED struct text_vector names = {0};

    vector_add(&names, second->name);
    for (; first; first = first->parts[0])
        vector_add(&names, (first->parts[1] ?: first)->name);
    qsort(names.items, names.count, sizeof(char *), compare_names);
    FOR_EACH (name, &names) {
        buffer_add_format(out, "%s%s", out->size ? "=" : "", *name);
    }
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

    add_joint_name(first, second, &name);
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

void planting_bind(struct trace *trace, struct image *image, struct func_probe *probe,
                   uint64_t address)
{
    /* glibc has an IFUNC that chooses data. */
    if (!image->is_retired && image_find_text(image, address))
        plant_function(trace, image, probe, address);
}

void planting_add_text(struct trace *trace, struct image *image, const struct text *text)
{
    const struct breakpoint_plan *plan = text->plan;
    struct breakpoint *breakpoint;

    FOR_EACH (probe, &plan->probes) {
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
    FOR_EACH (site, &plan->watched_calls) {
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

    for (size_t i = binder->first_new; i < image_count_texts(binder->image); i++) {
        const struct text *text = image_text_at(binder->image, i);

        FOR_EACH (alias, &text->plan->indirect_names) {
            struct func_probe *probe = text->plan->probes.items + alias->probe;

            if (binding->name ? strcmp(binding->name, alias->name) == 0
                              : binding->resolver == probe->offset + text->bias)
                bind_if_chosen(binder, text, probe, binding);
        }
    }
}

void planting_read_bindings(struct trace *trace, struct image *image, size_t first_new, pid_t tid,
                            const struct maps *maps)
{
    struct binder *binder = &(struct binder){trace, image, first_new};
    bool has_indirect = false;

    for (size_t i = binder->first_new; i < image_count_texts(binder->image); i++)
        has_indirect |= image_text_at(binder->image, i)->plan->indirect_names.count != 0;
    FOR_EACH (text, &binder->image->texts) {
        if (has_indirect && maps_find(maps, text->start))
            bindings_visit(tid, maps_find(maps, text->start), text->bias, visit_binding, binder);
    }
}
