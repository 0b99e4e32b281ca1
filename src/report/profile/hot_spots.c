#include "report/profile/hot_spots.h"

#include "base/array.h"

#include <fnmatch.h>

struct known_function {
    struct function function;
    bool chosen;
};

void hot_spots_init(struct hot_spots *spots, const struct report_options *options)
{
    *spots = (struct hot_spots){.options = options,
                                .functions.figures_size = sizeof(struct known_function)};
    for (size_t i = 0; i < SPOTS_COUNT; i++)
        spots->tables[i].figures_size = sizeof(struct spot);
}

void hot_spots_free(struct hot_spots *spots)
{
    for (size_t i = 0; i < SPOTS_COUNT; i++)
        keyed_table_free(&spots->tables[i]);
    call_tree_free(&spots->tree);
    keyed_table_free(&spots->functions);
    keyed_table_free(&spots->sources);
    script_names_free(&spots->scripts);
    buffer_free(&spots->by_frame);
}

/* Names such as "[kernel]" and "operator[]" mean something else as globs. */
static bool matches(const char *glob, const char *text)
{
    return strcmp(glob, text) == 0 || fnmatch(glob, text, 0) == 0;
}

/* So "libc" is libc.so.6, and "ext4" is the module [ext4]. */
static bool matches_object(const char *glob, const struct function *function)
{
    SCOPED_BUFFER stem = {0};
    const char *name = function->object + (function->object[0] == '[');

    buffer_add(&stem, name, strcspn(name, "]"));
    char *version = strstr(buffer_text(&stem), ".so");

    if (version)
        *version = '\0';
    return matches(glob, function->object) || matches(glob, stem.data) ||
           (strchr(glob, '/') && matches(glob, function->path));
}

static const struct known_function *intern(struct hot_spots *spots, const char *symbol,
                                           const char *path)
{
    const struct report_options *options = spots->options;
    SCOPED_BUFFER key = {0};

    buffer_add_format(&key, "%s%c%s", symbol, '\0', path);
    struct keyed_row *row = keyed_table_get(&spots->functions, 0, key.data, key.size);
    struct known_function *known = keyed_row_figures(row);
    struct function *function = &known->function;

    if (function->symbol)
        return known;
    *function = (struct function){"(other)", "", "", &spots->scripts};
    if (row != spots->functions.other) {
        function->symbol = row->path;
        function->path = row->path + strlen(row->path) + 1;
        function->object = basename(function->path);
    }
    known->chosen = (!options->symbol_glob || matches(options->symbol_glob, function->symbol)) &&
                    (!options->object_glob || matches_object(options->object_glob, function));
    return known;
}

static const struct known_function *function_of(struct hot_spots *spots, const struct frame *frame)
{
    struct buffer *cache = &spots->by_frame;
    size_t needed = ((size_t)frame->id + 1) * sizeof(void *);
    SCOPED_BUFFER name = {0};

    buffer_add_repeated(cache, 0, needed - MIN(needed, cache->size));
    const struct known_function **slot = (const struct known_function **)cache->data + frame->id;

    if (!*slot) {
        frame_add_function(frame, &name);
        *slot = intern(spots, buffer_text(&name), *frame->object ? frame->object : "[anonymous]");
        if (frame->flags & FRAME_INTERPRETED)
            script_names_add(&spots->scripts, (*slot)->function.path);
    }
    return *slot;
}

/* A function that a stack holds twice has still been sampled only once. */
static struct spot *add_to(struct hot_spots *spots, enum spot_table table, uint32_t owner,
                           struct spot_key key, const struct event_sample *sample)
{
    struct spot *spot = keyed_row_figures(
        keyed_table_get(&spots->tables[table], owner, (const char *)&key, sizeof key));

    if (spot->last_sample != spots->samples_seen) {
        spot->key = key;
        spot->weight += sample->weight;
        spot->count += sample->count;
        spot->last_sample = spots->samples_seen;
    }
    return spot;
}

/* Inlined code counts for the function that holds it, so that -kk changes no other table. */
static size_t skip_inlined(const struct stack *stack, size_t index)
{
    while (index + 1 < stack->depth && stack->frames[index]->flags & FRAME_INLINED)
        index++;
    return index;
}

static void add_to_graph(struct hot_spots *spots, uint32_t owner, const struct event_sample *sample,
                         const struct stack *stack)
{
    size_t innermost = skip_inlined(stack, 0);

    for (size_t i = innermost, next; i < stack->depth; i = next) {
        const struct known_function *known = function_of(spots, stack->frames[i]);
        struct spot_key key = {.function = &known->function};

        next = skip_inlined(stack, i + 1);
        if (!known->chosen)
            continue;
        add_to(spots, SPOTS_GRAPH, owner, key, sample)->self += i == innermost ? sample->weight : 0;
        if (next < stack->depth) {
            key.caller = &function_of(spots, stack->frames[next])->function;
            add_to(spots, SPOTS_CALLERS, owner, key, sample);
        }
    }
    if (stack->flags & (STACK_BROKEN | STACK_CUT))
        spots->broken_weight += sample->weight;
}

static void add_to_tree(struct hot_spots *spots, uint32_t owner, uint64_t weight,
                        const struct stack *stack)
{
    struct branch *branch = call_tree_enter(&spots->tree, owner, weight);

    for (size_t i = stack->depth; i--;)
        if (skip_inlined(stack, i) == i)
            branch = call_tree_descend(&spots->tree, branch,
                                       &function_of(spots, stack->frames[i])->function, weight);
    call_tree_end(branch, weight);
}

static void add_own_time(struct hot_spots *spots, uint32_t owner, const struct event_sample *sample,
                         const struct stack *stack)
{
    uint16_t flags = sample->head.flags;
    size_t index = 0;

    /* The call says what the C library's wrapper would, so its caller says more. */
    while (stack && flags & SAMPLE_IN_CALL && stack->frames[index] != stack_caller(stack))
        index++;
    const struct frame *frame = stack ? stack->frames[index] : NULL;
    const struct known_function *known =
        frame                   ? function_of(spots, stack->frames[skip_inlined(stack, index)])
        : flags & SAMPLE_KERNEL ? intern(spots, "", "[kernel]")
                                : intern(spots, "", "");
    struct spot_key key = {
        .function = &known->function,
        .number = flags & SAMPLE_IN_CALL ? sample->number : -1,
        .abi = sample->abi,
        .state = flags & SAMPLE_QUEUED    ? SPOT_QUEUED
                 : flags & SAMPLE_OFF_CPU ? SPOT_ASLEEP
                                          : SPOT_RUNNING,
    };

    if (!known->chosen)
        return;
    spots->chosen_weight += sample->weight;
    add_to(spots, SPOTS_SELF, owner, key, sample);
    if (!frame)
        return;
    key = (struct spot_key){.function = &intern(spots, "", known->function.path)->function};
    add_to(spots, SPOTS_OBJECTS, owner, key, sample);
    if (spots->options->stacks == STACKS_LINES && *frame->source) {
        key = (struct spot_key){
            .function = &known->function,
            .source =
                keyed_table_get(&spots->sources, 0, frame->source, strlen(frame->source))->path,
            .line = frame->line,
        };
        add_to(spots, SPOTS_LINES, owner, key, sample);
    }
}

void hot_spots_add(struct hot_spots *spots, uint32_t owner, const struct event_sample *sample,
                   const struct stack *stack)
{
    uint16_t flags = sample->head.flags;

    spots->samples_seen++;
    spots->weight += sample->weight;
    spots->count += sample->count;
    spots->kernel_weight += flags & SAMPLE_KERNEL ? sample->weight : 0;
    spots->off_cpu_weight += flags & SAMPLE_OFF_CPU ? sample->weight : 0;
    if (stack && !stack->depth)
        stack = NULL;
    add_own_time(spots, owner, sample, stack);
    if (stack && spots->options->stacks)
        add_to_graph(spots, owner, sample, stack);
    if (stack && spots->options->stacks && !spots->options->json)
        add_to_tree(spots, owner, sample->weight, stack);
}

/* All that tells apart an object's unnamed functions is at the end, which a narrow column loses. */
void hot_spots_add_name(struct buffer *out, const struct function *function)
{
    enum { LONGEST_WHOLE = 16, KEPT = 9 };
    size_t length = strlen(function->object);

    if (length > LONGEST_WHOLE && strncmp(function->symbol, function->object, length) == 0 &&
        function->symbol[length] == '+')
        buffer_add_format(out, "%.*s...%s", KEPT, function->symbol, function->symbol + length);
    else
        buffer_add_text(out, function->symbol);
}

const struct spot *hot_spots_find(const struct hot_spots *spots, enum spot_table table,
                                  uint32_t owner, struct spot_key key)
{
    struct keyed_row *row =
        keyed_table_find(&spots->tables[table], owner, (const char *)&key, sizeof key);

    return row ? keyed_row_figures(row) : NULL;
}

bool hot_spots_overflowed(const struct hot_spots *spots)
{
    bool overflowed = spots->functions.other;

    for (size_t i = 0; i < SPOTS_COUNT; i++)
        overflowed |= spots->tables[i].other != NULL;
    return overflowed;
}
