#include "tracer/functions/choice.h"

#include "tracer/core/code.h"
#include "tracer/core/emit.h"
#include "tracer/functions/heap.h"
#include "tracer/functions/holds.h"

#include <link.h>

struct tail_name {
    UT_hash_handle hh;
};

struct choosing {
    struct chooser *chooser;
    struct choice *choice;
    bool is_allocator;
};

static bool is_tail_name(const struct chooser *chooser, const char *name)
{
    struct tail_name *found;

    HASH_FIND(hh, chooser->tail_names, name, strlen(name), found);
    return found;
}

/* Aliases come one after the other, and share the probe of the first that is chosen. */
static struct func_probe *probe_for(struct choice *choice, const struct symbol *symbol)
{
    for (size_t i = choice->probes.count;
         i-- > 0 && choice->probes.items[i].offset == symbol->address;)
        if (choice->probes.items[i].is_indirect == symbol->is_indirect)
            return &choice->probes.items[i];
    vector_add(&choice->search.wanted,
               (struct wanted_function){symbol->address, .is_indirect = symbol->is_indirect});
    return vector_add(&choice->probes, (struct func_probe){.offset = symbol->address,
                                                           .is_indirect = symbol->is_indirect});
}

static struct wanted_function *wanted_of(const struct choice *choice,
                                         const struct func_probe *probe)
{
    return &choice->search.wanted.items[probe - choice->probes.items];
}

static void name_probe(struct func_probe *probe, const struct func_probe *role,
                       const struct symbol *symbol, const char *name)
{
    /* strrchr is better known than its weak alias rindex, but __write is not than write. */
    bool is_better = probe->is_weak && symbol->binding == STB_GLOBAL && name[0] != '_';

    if (probe->name && !(role->counted && (!probe->counted || is_better)) &&
        !(role->halts && !probe->counted && !probe->halts))
        return;
    probe->is_weak = symbol->binding == STB_WEAK;
    probe->object = role->object;
    free(probe->name);
    probe->name = memory_copy_text(name, strlen(name));
}

/* glibc's IFUNCs of these names choose the vDSO's functions. */
static const char *object_named_by_globs(const struct choosing *choosing, const char *name)
{
    static const char libc[] = "libc.so.6";
    const char *path = choosing->choice->path;

    return strcmp(path, "[vdso]") == 0 &&
                   (strcmp(name, "time") == 0 || strcmp(name, "gettimeofday") == 0) &&
                   globs_count(&choosing->chooser->globs, libc, name, name)
               ? libc
               : path;
}

static struct func_probe find_role(const struct choosing *choosing, const struct symbol *symbol,
                                   const char *name)
{
    struct globs *globs = &choosing->chooser->globs;
    uint32_t wants = globs->options->wants;
    const char *path = object_named_by_globs(choosing, name);

    return (struct func_probe){
        .object = path,
        .lock = wants & WANT_LOCK_HOLDS ? holds_find_function(symbol->name) : NULL,
        .heap = choosing->is_allocator ? heap_find_function(symbol->name) : NULL,
        .counted = globs_count(globs, path, name, symbol->name),
        .halts = globs_halt(globs, path, name, symbol->name),
        .is_loader_hook = !globs->is_judged && strcmp(symbol->name, "_dl_debug_state") == 0,
    };
}

static void add_needs(struct wanted_function *wanted, const struct func_probe *role, uint32_t wants)
{
    bool takes = (role->lock && holds_may_acquire(role->lock)) ||
                 (role->heap && heap_may_allocate(role->heap));

    wanted->wants_entry |=
        role->counted || role->halts || role->lock || role->heap || role->is_loader_hook;
    wanted->wants_returns |= takes || (role->counted && wants & WANT_RETURNS);
    wanted->flags |= (takes || (role->counted && wants & WANT_CALLERS) ? SITE_TAKES_STACK : 0) |
                     (role->halts || role->is_loader_hook ? SITE_STOPS : 0) |
                     (role->heap && heap_gives_place(role->heap) ? SITE_GIVES_PLACE : 0);
}

static void consider(const struct choosing *choosing, const struct symbol *symbol, const char *name)
{
    struct choice *choice = choosing->choice;
    struct func_probe role = find_role(choosing, symbol, name);
    bool matches = role.counted || role.halts;
    bool is_tail = is_tail_name(choosing->chooser, symbol->name);

    if (!matches && !role.lock && !role.heap && !role.is_loader_hook && !is_tail)
        return;
    struct func_probe *probe = probe_for(choice, symbol);

    if (matches && !probe->counted && !probe->halts && ++choice->matches > FUNCTION_LIMIT)
        probe->state = PROBE_OVER_LIMIT;
    name_probe(probe, &role, symbol, name);
    probe->counted |= role.counted;
    probe->halts |= role.halts;
    probe->is_loader_hook |= role.is_loader_hook;
    probe->lock = probe->lock ?: role.lock;
    probe->heap = probe->heap ?: role.heap;
    if (probe->state == PROBE_OVER_LIMIT)
        role.counted = role.halts = false;
    add_needs(wanted_of(choice, probe), &role, choosing->chooser->trace->options->wants);
    wanted_of(choice, probe)->wants_returns |= is_tail;
}

static void read_symbols(struct choosing *choosing, struct symbol_list symbols)
{
    const struct live_options *options = choosing->chooser->trace->options;
    const struct symbol *end = symbols.items + symbols.count;
    struct choice *choice = choosing->choice;
    SCOPED_BUFFER name = {0};

    for (const struct symbol *each = symbols.items; options->wants & WANT_HEAP && each < end;
         each++)
        choosing->is_allocator |= each->is_function && heap_marks_allocator(each->name);
    for (const struct symbol *each = symbols.items; each < end; each++) {
        if (strcmp(each->name, "_r_debug") == 0)
            choice->loader_state = each->address + offsetof(struct r_debug, r_state);
        if (!each->is_function)
            continue;
        vector_add(&choice->search.symbols, each->address);
        /* The cold part of a function is jumped to, not called. */
        if (strstr(each->name, ".cold"))
            continue;
        name.size = 0;
        if (options->functions.count || options->halting_functions.count)
            symbol_add_demangled(each->name, &name);
        consider(choosing, each, name.size ? buffer_text(&name) : each->name);
    }
}

static struct object *open_object(const struct chooser *chooser, pid_t tid,
                                  const struct mapping *mapping)
{
    return objects_open(interner_objects(code_interner(chooser->trace)), tid, mapping);
}

struct choice *choice_make(struct chooser *chooser, pid_t tid, const struct mapping *mapping)
{
    struct choice *choice = memory_zeroed(1, sizeof *choice);
    struct object *object = open_object(chooser, tid, mapping);

    choice->path = memory_copy_text(mapping->path, strlen(mapping->path));
    choice->search.skips_calls = chooser->skips_calls;
    choice->tail_names = HASH_COUNT(chooser->tail_names);
    choice->is_go = object && object_is_go(object);
    globs_note_object(&chooser->globs, choice->path);
    if (object && symbols_list(object_symbols(object)).count)
        read_symbols(&(struct choosing){chooser, choice, false},
                     symbols_list(object_symbols(object)));
    object_release(object);
    return choice;
}

static int compare_wanted(const void *address, const void *item)
{
    uint64_t one = *(const uint64_t *)address;
    uint64_t other = ((const struct wanted_function *)item)->address;

    return (one > other) - (one < other);
}

bool choice_is_outdated(struct chooser *chooser, struct choice *choice, pid_t tid,
                        const struct mapping *mapping)
{
    if (choice->tail_names == HASH_COUNT(chooser->tail_names))
        return false;
    struct object *object = open_object(chooser, tid, mapping);
    struct symbol_list symbols =
        object ? symbols_list(object_symbols(object)) : (struct symbol_list){0};
    bool is_outdated = false;

    choice->tail_names = HASH_COUNT(chooser->tail_names);
    for (size_t i = 0; !is_outdated && i < symbols.count; i++) {
        const struct symbol *symbol = &symbols.items[i];

        if (!symbol->is_function || !is_tail_name(chooser, symbol->name))
            continue;
        const struct wanted_function *wanted =
            vector_search(&choice->search.wanted, &symbol->address, compare_wanted);

        is_outdated = !wanted || !wanted->wants_returns;
    }
    object_release(object);
    return is_outdated;
}

static int compare_entries(const void *first, const void *second)
{
    const struct found_entry *one = first;
    const struct found_entry *other = second;

    return (one->address > other->address) - (one->address < other->address);
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* No call of one of these functions can be told from a call of another, so the row says that it has
 * all. The code's own name, such as __strlen_avx2, is less well known than an IFUNC's. */
static struct func_probe *join(struct choice *choice, const struct found_entry *entries,
                               size_t count)
{
    struct func_probe *joint = memory_zeroed(1, sizeof *joint);
    SCOPED struct text_vector names = {0};
    SCOPED_BUFFER name = {0};

    *joint = choice->probes.items[entries->wanted];
    for (size_t i = 0; i < count; i++) {
        const struct func_probe *part = &choice->probes.items[entries[i].wanted];

        joint->counted |= part->counted;
        joint->halts |= part->halts;
        joint->lock = joint->lock ?: part->lock;
        joint->heap = joint->heap ?: part->heap;
        if (part->is_indirect)
            vector_add(&names, part->name);
    }
    vector_sort(&names, compare_names);
    for (size_t i = 0; i < names.count; i++)
        if (i == 0 || strcmp(names.items[i - 1], names.items[i]) != 0)
            buffer_add_format(&name, "%s%s", i ? "=" : "", names.items[i]);
    if (name.size)
        joint->name = memory_copy_text(name.data, name.size);
    return joint;
}

static void use_sites(struct choice *choice, const struct function_sites *sites, bool *is_found)
{
    const struct found_entry *entries = choice->search.entries.items;
    size_t next = 0;

    choice->uses = memory_zeroed(sites->count + 1, sizeof *choice->uses);
    for (size_t i = 0; i < sites->count; i++) {
        size_t first = next;

        while (next < choice->search.entries.count &&
               entries[next].address == sites->items[i].address) {
            struct func_probe *probe = &choice->probes.items[entries[next].wanted];

            is_found[entries[next++].wanted] = true;
            if (!sites->items[i].resume && probe->state == PROBE_WATCHED)
                probe->state = PROBE_UNSAFE;
            choice->has_loader_hook |= probe->is_loader_hook && sites->items[i].resume;
        }
        if (next > first)
            choice->uses[i] =
                (struct site_use){next - first == 1 ? &choice->probes.items[entries[first].wanted]
                                                    : join(choice, entries + first, next - first),
                                  entries[first].stack_moves};
    }
}

void choice_adopt(struct chooser *chooser, struct choice *choice, const struct hook_plan *plan)
{
    bool *is_found = memory_zeroed(choice->probes.count + 1, sizeof *is_found);

    vector_sort(&choice->search.entries, compare_entries);
    if (plan)
        use_sites(choice, hook_function_sites(plan), is_found);
    for (size_t i = 0; i < choice->probes.count; i++)
        if (!is_found[i] && choice->probes.items[i].state == PROBE_WATCHED)
            choice->probes.items[i].state = PROBE_UNSAFE;
    free(is_found);
    vector_free(&choice->search.symbols);
    FOR_EACH (name, &choice->search.tail_names) {
        if (is_tail_name(chooser, *name))
            continue;
        struct tail_name *added = memory_zeroed(1, sizeof *added);

        HASH_ADD_KEYPTR(hh, chooser->tail_names, *name, strlen(*name), added);
    }
}

uint32_t choice_frame(struct trace *trace, struct func_probe *probe)
{
    if (!probe->frame)
        probe->frame = interner_frame_named(code_interner(trace),
                                            &(struct frame_text){.object = probe->object,
                                                                 .symbol = probe->name,
                                                                 .offset = probe->offset});
    return probe->frame;
}

void choice_tell(struct trace *trace, struct choice *choice, bool has_room)
{
    if ((has_room && choice->is_told) || trace->stage != STAGE_TRACING)
        return;
    choice->is_told |= has_room;
    FOR_EACH (probe, &choice->probes) {
        struct event_probe event = {.state = has_room ? probe->state : PROBE_NO_ROOM};

        if ((probe->lock || probe->heap || probe->halts) && event.state != PROBE_WATCHED)
            emit_gap(trace, GAP_MISSED_FUNCTIONS);
        if (!probe->counted)
            continue;
        event.frame = choice_frame(trace, probe);
        emit_plain(trace, NULL, EVENT_PROBE, &event, sizeof event);
    }
}
