#include "tracer/functions/plan.h"

#include "tracer/functions/holds.h"
#include "tracer/functions/image.h"
#include "tracer/functions/watch.h"

#include <link.h>
#include <unistd.h>

enum glob_state { GLOB_HAS_OBJECT = 1 << 0, GLOB_HAS_FUNCTION = 1 << 1 };

static bool match_set(const struct function_set *set, uint8_t *states, const char *path,
                      const char *name, const char *raw_name)
{
    bool found = false;

    for (size_t i = 0; i < set->count; i++) {
        const struct function_glob *glob = &set->globs[i];

        if ((function_glob_has_name(glob, name) || strcmp(glob->name, raw_name) == 0) &&
            function_glob_has_object(glob, path)) {
            states[i] |= GLOB_HAS_FUNCTION;
            found = true;
        }
    }
    return found;
}

static void note_object(const struct function_set *set, uint8_t *states, const char *path)
{
    for (size_t i = 0; i < set->count; i++)
        if (function_glob_has_object(&set->globs[i], path))
            states[i] |= GLOB_HAS_OBJECT;
}

/* Aliases come one after the other, and share the probe of the first that is chosen. */
static struct func_probe *probe_for(struct breakpoint_plan *plan, const struct symbol *symbol)
{
    struct func_probe *probes = plan->probes.items;
    size_t count = plan->probes.count;
    struct func_probe probe = {.offset = symbol->address,
                               .size = symbol->size,
                               .object = plan->path,
                               .is_indirect = symbol->is_indirect};

    for (size_t i = count; i-- > 0 && probes[i].offset == symbol->address;)
        if (probes[i].is_indirect == symbol->is_indirect)
            return &probes[i];
    vector_add(&plan->probes, probe);
    return plan->probes.items + count;
}

static void consider(const struct trace *trace, struct breakpoint_plan *plan,
                     const struct symbol *symbol, const char *name)
{
    const struct live_options *options = trace->options;
    uint8_t *states = trace->breakpoints->glob_states;
    bool counted = match_set(&options->functions, states, plan->path, name, symbol->name);
    bool halts = match_set(&options->halting_functions, states + options->functions.count,
                           plan->path, name, symbol->name);
    const struct lock_function *lock =
        options->wants & WANT_LOCK_HOLDS ? holds_find_function(name) : NULL;

    if (!counted && !halts && !lock)
        return;
    struct func_probe *probe = probe_for(plan, symbol);
    /* strrchr is better known than its weak alias rindex, but __write is not than write. */
    bool is_better = probe->is_weak && symbol->binding == STB_GLOBAL && name[0] != '_';

    if (!probe->name || (counted && (!probe->counted || is_better))) {
        probe->is_weak = symbol->binding == STB_WEAK;
        free(probe->name);
        probe->name = memory_copy_text(name, strlen(name));
    }
    plan->chosen += (counted || halts) && !probe->counted && !probe->halts;
    probe->counted |= counted;
    probe->halts |= halts;
    probe->lock = probe->lock ?: lock;
}

/* A caller may be bound to an IFUNC by another of its names than the one that was chosen. */
static void add_indirect_names(struct breakpoint_plan *plan, struct symbol_list symbols)
{
    const struct func_probe *probes = plan->probes.items;
    size_t count = plan->probes.count;
    size_t index = 0;

    for (const struct symbol *each = symbols.items; count && each < symbols.items + symbols.count;
         each++) {
        while (index < count &&
               (probes[index].offset < each->address || !probes[index].is_indirect))
            index++;
        if (index == count || !each->is_indirect || probes[index].offset != each->address)
            continue;
        struct plan_alias alias = {memory_copy_text(each->name, strlen(each->name)), index};

        vector_add(&plan->indirect_names, alias);
    }
}

static void read_symbols(const struct trace *trace, struct breakpoint_plan *plan,
                         struct symbol_list symbols)
{
    SCOPED_BUFFER name = {0};

    for (size_t i = 0; i < symbols.count; i++) {
        const struct symbol *symbol = &symbols.items[i];

        if (strcmp(symbol->name, "_r_debug") == 0)
            plan->loader_state = symbol->address + offsetof(struct r_debug, r_state);
        /* The cold part of a function is jumped to, not called. */
        if (!symbol->is_function || strstr(symbol->name, ".cold"))
            continue;
        if (strcmp(symbol->name, "_dl_debug_state") == 0)
            plan->loader_hook = symbol->address;
        name.size = 0;
        symbol_add_demangled(symbol->name, &name);
        consider(trace, plan, symbol, buffer_text(&name));
    }
    add_indirect_names(plan, symbols);
}

static size_t measure_tail(const struct object *object, uint64_t end)
{
    size_t size = 0;

    while (size < (size_t)getpagesize() && !object_contains(object, end - size - 1))
        size++;
    return size - size % STEP_SLOT_SIZE;
}

const struct breakpoint_plan *plan_find(struct trace *trace, const struct image *image, pid_t tid,
                                        const struct mapping *mapping, uint64_t *bias)
{
    struct breakpoints *breakpoints = trace->breakpoints;
    const struct live_options *options = trace->options;
    struct object *object = strcmp(mapping->permissions, "r-xp") == 0
                                ? objects_open(interner_objects(code_interner(trace)), tid, mapping)
                                : NULL;
    struct breakpoint_plan *plan;

    if (!object || !object_find_bias(object, mapping, bias)) {
        object_release(object);
        return NULL;
    }
    uint64_t serial = object_serial(object);

    HASH_FIND(hh, breakpoints->plans, &serial, sizeof serial, plan);
    if (!plan) {
        plan = memory_zeroed(1, sizeof *plan);
        plan->serial = serial;
        plan->path = memory_copy_text(mapping->path, strlen(mapping->path));
        HASH_ADD(hh, breakpoints->plans, serial, sizeof serial, plan);
        note_object(&options->functions, breakpoints->glob_states, plan->path);
        note_object(&options->halting_functions,
                    breakpoints->glob_states + options->functions.count, plan->path);
        plan->tail_end = mapping->end - *bias;
        plan->tail_size = measure_tail(object, mapping->end - *bias);
        read_symbols(trace, plan, symbols_list(object_symbols(object)));
        watch_find_sites(object, image, mapping, &plan->watched_calls);
        FOR_EACH (site, &plan->watched_calls)
            *site -= *bias;
    }
    object_release(object);
    return plan;
}

static bool judge_set(const struct function_set *set, const uint8_t *states, const char *program,
                      struct error *error)
{
    for (size_t i = 0; i < set->count; i++) {
        const struct function_glob *glob = &set->globs[i];

        if (states[i] & GLOB_HAS_FUNCTION)
            continue;
        if (!glob->object)
            return error_set(error,
                             "no function matches '%s' in %s or its libraries; for one that is "
                             "loaded or run later, give 'OBJECT:%s' or '*:%s'",
                             glob->text, program, glob->name, glob->name);
        if (states[i] & GLOB_HAS_OBJECT && strcmp(glob->object, "*") != 0)
            return error_set(error,
                             "no function matches '%s': %s is loaded, and has no such symbol",
                             glob->text, glob->object);
    }
    return true;
}

static void announce_waiting(const struct function_set *set, const uint8_t *states)
{
    for (size_t i = 0; i < set->count; i++)
        if (!(states[i] & GLOB_HAS_FUNCTION))
            notice("nothing matches '%s' yet; looking in what is loaded or run later",
                   set->globs[i].text);
}

bool plan_judge_globs(const struct trace *trace, size_t chosen, const char *program,
                      struct error *error)
{
    const struct live_options *options = trace->options;
    const uint8_t *states = trace->breakpoints->glob_states;
    const uint8_t *halting_states = states + options->functions.count;

    if (chosen > FUNCTION_LIMIT)
        return error_set(error,
                         "%zu functions match in %s and its libraries, and the limit is %d; "
                         "narrow the glob, as in 'libc:str*'",
                         chosen, program, FUNCTION_LIMIT);
    if (!judge_set(&options->functions, states, program, error) ||
        !judge_set(&options->halting_functions, halting_states, program, error))
        return false;
    if (!options->quiet) {
        announce_waiting(&options->functions, states);
        announce_waiting(&options->halting_functions, halting_states);
    }
    return true;
}
