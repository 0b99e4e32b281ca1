#include "unwind/stack_interner.h"

#include "base/array.h"
#include "base/hash.h"
#include "event/event.h"
#include "unwind/interpreter.h"
#include "unwind/quick.h"
#include "unwind/runtime.h"

enum { DEFAULT_FRAME_LIMIT = 256, LONGEST_TEXT = 4096 };

struct entry {
    uint32_t id;
    struct u32_vector inlined; /* of a place: the ids of the frames that come before its own */
    UT_hash_handle hh;
    char key[];
};

struct known_address {
    uint64_t object;
    uint64_t address;
    uint32_t kind;
    uint32_t flags; /* FRAME_GUESSED, or 0 */
};

struct stack_interner {
    interner_sender *send;
    void *context;
    struct objects *objects;
    size_t frame_limit;
    bool with_lines;
    struct entry *places; /* frames by struct known_address, so that each is named once */
    struct entry *frames; /* these two by their events, with an id of 0 */
    struct entry *stacks;
    struct buffer event;
    struct quick_table *quick;
    struct interpreters *interpreters;
};

struct stack_interner *interner_create(interner_sender *send, void *context, bool with_lines,
                                       size_t frame_limit)
{
    struct stack_interner *interner = memory_zeroed(1, sizeof *interner);

    interner->send = send;
    interner->context = context;
    interner->objects = objects_create(with_lines ? READ_LINES : READ_NAMES);
    interner->frame_limit = frame_limit ?: DEFAULT_FRAME_LIMIT;
    interner->with_lines = with_lines;
    interner->quick = quick_table_create();
    interner->interpreters = interpreters_create();
    return interner;
}

static void free_entry(struct entry *entry)
{
    vector_free(&entry->inlined);
    free(entry);
}

void interner_free(struct stack_interner *interner)
{
    if (!interner)
        return;
    HASH_RELEASE(interner->places, free_entry);
    HASH_RELEASE(interner->frames, free_entry);
    HASH_RELEASE(interner->stacks, free_entry);
    objects_free(interner->objects);
    buffer_free(&interner->event);
    free(interner->quick);
    free(interner->interpreters);
    free(interner);
}

struct objects *interner_objects(const struct stack_interner *interner)
{
    return interner->objects;
}

struct quick_table *interner_quick_table(const struct stack_interner *interner)
{
    return interner->quick;
}

struct interpreters *interner_interpreters(const struct stack_interner *interner)
{
    return interner->interpreters;
}

size_t interner_frame_limit(const struct stack_interner *interner)
{
    return interner->frame_limit;
}

/* A new entry has the id 0. */
static struct entry *find_entry(struct entry **table, const void *key, size_t size)
{
    struct entry *entry;

    HASH_FIND(hh, *table, key, size, entry);
    if (!entry) {
        entry = memory_zeroed(1, sizeof *entry + size);
        memcpy(entry->key, key, size);
        HASH_ADD_KEYPTR(hh, *table, entry->key, size, entry);
    }
    return entry;
}

static uint32_t define(struct stack_interner *interner, struct entry **table)
{
    _Static_assert(offsetof(struct event_frame, id) == offsetof(struct event_stack, id),
                   "both events have their id in one place");
    struct buffer *bytes = &interner->event;
    struct event_stack *event = (void *)event_seal(bytes, 0);
    struct entry *entry = find_entry(table, bytes->data, bytes->size);

    if (!entry->id) {
        event->id = entry->id = HASH_COUNT(*table);
        interner->send(interner->context, &event->head);
    }
    return entry->id;
}

static uint16_t size_of_text(const char *text)
{
    return text ? (uint16_t)strnlen(text, LONGEST_TEXT) : 0;
}

static void add_text(struct buffer *event, const char *text, size_t size)
{
    const char *mark = size && text[size] ? "..." : "";

    buffer_add(event, text, size - strlen(mark));
    buffer_add_text(event, mark);
}

uint32_t interner_frame_named(struct stack_interner *interner, const struct frame_text *text)
{
    struct event_frame event = {
        .head = {.kind = EVENT_FRAME, .flags = text->flags},
        .line = text->line,
        .offset = text->offset,
        .symbol_offset = text->symbol_offset,
        .object_size = size_of_text(text->object),
        .symbol_size = size_of_text(text->symbol),
        .source_size = size_of_text(text->source),
    };

    interner->event.size = 0;
    buffer_add(&interner->event, &event, sizeof event);
    add_text(&interner->event, text->object, event.object_size);
    add_text(&interner->event, text->symbol, event.symbol_size);
    add_text(&interner->event, text->source, event.source_size);
    return define(interner, &interner->frames);
}

uint32_t interner_stack(struct stack_interner *interner, const uint32_t *frames, size_t depth,
                        uint16_t flags)
{
    struct event_stack event = {.head = {.kind = EVENT_STACK, .flags = flags},
                                .depth = (uint32_t)depth};

    interner->event.size = 0;
    buffer_add(&interner->event, &event, sizeof event);
    buffer_add(&interner->event, frames, depth * sizeof *frames);
    return define(interner, &interner->stacks);
}

/* The name may be null. */
static uint32_t name_code(struct stack_interner *interner, const struct object *object,
                          struct frame_text text, const char *name)
{
    SCOPED_BUFFER symbol = {0};

    symbol_add_demangled(name ?: "", &symbol);
    text.symbol = buffer_text(&symbol);
    if (object && runtime_has(object, &text))
        text.flags |= FRAME_WRAPPER;
    else if (object && runtime_is_queue(text.object, text.symbol))
        text.flags |= FRAME_WRAPPER | FRAME_QUEUE;
    return interner_frame_named(interner, &text);
}

static void name_place(struct stack_interner *interner, const struct region *region,
                       const struct known_address *place, struct entry *entry)
{
    bool is_code = place->kind != ADDRESS_DATA;
    uint64_t within = place->address - (place->kind == ADDRESS_RETURN);
    const struct frame_rules *rules = is_code ? object_find_rules(region->object, within) : NULL;
    struct frame_text text = {
        .object = region->mapping.path, .offset = place->address, .flags = (uint16_t)place->flags};
    struct source_line lines[MOST_SOURCE_LINES] = {0};

    /* No call precedes the code that a handler returns to. */
    if (rules && rules_end_signal(rules)) {
        text.flags |= FRAME_SIGNAL | FRAME_WRAPPER;
        within = place->address;
    }
    if (place->kind == ADDRESS_RETURN && object_follows_no_code(region->object, place->address))
        within = place->address;
    const struct symbol *symbol = symbols_find(object_symbols(region->object), within);
    size_t count =
        is_code && interner->with_lines ? object_find_lines(region->object, within, lines) : 1;

    for (size_t i = 0; i + 1 < count; i++) {
        struct frame_text inlined = {.object = text.object,
                                     .source = lines[i].file,
                                     .line = lines[i].number,
                                     .offset = text.offset,
                                     .flags = (uint16_t)(FRAME_INLINED | place->flags)};
        uint32_t id = name_code(interner, region->object, inlined, lines[i].inlined);

        vector_add(&entry->inlined, id);
    }
    text.source = lines[count - 1].file;
    text.line = lines[count - 1].number;
    uint64_t start = symbol    ? symbol->address
                     : is_code ? object_find_function(region->object, within)
                               : 0;

    text.symbol_offset = symbol || start ? place->address - start : 0;
    text.flags |= !symbol && start ? FRAME_BOUNDED : 0;
    entry->id =
        name_code(interner, is_code ? region->object : NULL, text, symbol ? symbol->name : NULL);
}

static uint32_t name_outside_objects(struct stack_interner *interner, struct code_map *map,
                                     const struct region *region, uint64_t address, uint64_t within,
                                     uint16_t flags)
{
    struct frame_text text = {.offset = address, .flags = flags};

    if (!region)
        return interner_frame_named(interner, &text);
    const struct symbol *symbol = code_map_find_generated(map, within);

    if (region->mapping.inode) {
        text.object = region->mapping.path;
        text.offset = address - region->mapping.start + region->mapping.offset;
    }
    if (symbol) {
        text.symbol = symbol->name;
        text.symbol_offset = address - symbol->address;
    }
    return interner_frame_named(interner, &text);
}

/* Adds the inlined frames, if it is given a buffer for them. */
static uint32_t find_frame(struct stack_interner *interner, struct code_map *map, uint64_t address,
                           enum address_kind kind, uint16_t flags, struct u32_vector *inlined)
{
    uint64_t within = address - (kind == ADDRESS_RETURN);
    const struct region *region =
        kind == ADDRESS_DATA ? code_map_find_data(map, address) : code_map_find_code(map, within);

    if (!region || !region->object)
        return name_outside_objects(interner, map, region, address, within, flags);
    struct known_address place = {object_serial(region->object), address - region->bias, kind,
                                  flags};
    struct entry *entry = find_entry(&interner->places, &place, sizeof place);

    if (!entry->id)
        name_place(interner, region, &place, entry);
    if (inlined)
        vector_add_all(inlined, entry->inlined.items, entry->inlined.count);
    return entry->id;
}

uint32_t interner_frame_at(struct stack_interner *interner, struct code_map *map, uint64_t address,
                           enum address_kind kind)
{
    return find_frame(interner, map, address, kind, 0, NULL);
}

void interner_add_frames_at(struct stack_interner *interner, struct code_map *map, uint64_t address,
                            enum address_kind kind, bool is_guessed, struct u32_vector *frames)
{
    uint32_t id = find_frame(interner, map, address, kind, is_guessed ? FRAME_GUESSED : 0, frames);

    vector_add(frames, id);
}
