/* Values as JSON. What the text adds to a value becomes a member beside it, named KEY_SUFFIX. */
#include "decode/emit.h"

#include "base/array.h"
#include "base/json.h"

enum { KEY_SIZE = 96 };

enum shape { SHAPE_OBJECT, SHAPE_ARRAY, SHAPE_VALUE };

static enum shape shape_of(enum group_kind group)
{
    switch (group) {
    case GROUP_ARRAY:
    case GROUP_SET:
    case GROUP_COMPLEMENT:
    case GROUP_FLAGS:
    case GROUP_MODES:
        return SHAPE_ARRAY;
    case GROUP_BOX:
    case GROUP_SHIFTED:
    case GROUP_SPELLING:
    case GROUP_WRAPPER:
    case GROUP_INET6:
    case GROUP_RESUMING:
        return SHAPE_VALUE;
    default:
        return SHAPE_OBJECT;
    }
}

/* Null for an element of an array. */
static const char *spell_key(struct emit_key key, const char *suffix, char room[KEY_SIZE])
{
    if (!key.name || (!key.after && !*suffix))
        return key.name;
    char *end = mempcpy(room, key.name, MIN(strlen(key.name), KEY_SIZE / 2));

    stpcpy(key.after ? stpcpy(end, "_after") : end, suffix);
    return room;
}

static const char *take_key(struct emitter *emitter, char room[KEY_SIZE])
{
    emitter->last = emitter->key;
    emitter->key = (struct emit_key){0};
    return spell_key(emitter->last, "", room);
}

static void json_emit_open(struct emitter *emitter, enum group_kind group, const char *name,
                           uint64_t number)
{
    struct emit_key key = emitter->key;
    char room[KEY_SIZE];

    (void)name;
    emitter->depth++;
    *emitter_level(emitter) = (struct emit_level){.key = key, .group = (uint8_t)group};
    if (emitter->muted)
        return;
    if (group == GROUP_SPELLING) {
        json_unsigned(emitter->out, take_key(emitter, room), number);
        emitter->muted = emitter->depth;
    } else if (group == GROUP_COMPLEMENT) {
        json_open_object(emitter->out, take_key(emitter, room));
        json_open_array(emitter->out, "except");
    } else if (shape_of(group) == SHAPE_ARRAY) {
        json_open_array(emitter->out, take_key(emitter, room));
    } else if (shape_of(group) == SHAPE_OBJECT) {
        json_open_object(emitter->out, take_key(emitter, room));
    }
}

static void json_emit_close(struct emitter *emitter)
{
    struct emit_level level = *emitter_level(emitter);
    bool muted = emitter->muted;
    char room[KEY_SIZE];

    if (emitter->muted == emitter->depth--)
        emitter->muted = 0;
    emitter->key = (struct emit_key){0};
    emitter->last = level.key;
    if (muted)
        return;
    if (shape_of(level.group) == SHAPE_ARRAY)
        json_close_array(emitter->out);
    if (shape_of(level.group) == SHAPE_OBJECT || level.group == GROUP_COMPLEMENT)
        json_close_object(emitter->out);
    if (level.cut && level.key.name)
        json_boolean(emitter->out, spell_key(level.key, "_cut", room), true);
}

static void json_emit_number(struct emitter *emitter, uint64_t number, enum format format)
{
    char room[KEY_SIZE];

    if (emitter->muted)
        return;
    if (format == FORMAT_SIGNED)
        json_signed(emitter->out, take_key(emitter, room), (int64_t)number);
    else
        json_unsigned(emitter->out, take_key(emitter, room), number);
}

static void json_emit_symbol(struct emitter *emitter, const char *name, uint64_t number)
{
    char room[KEY_SIZE];

    (void)number;
    if (!emitter->muted)
        json_text(emitter->out, take_key(emitter, room), name);
}

static void json_emit_string(struct emitter *emitter, const void *bytes, size_t size,
                             unsigned style)
{
    /* An element of an array has no key to put a mark beside. */
    bool wrapped = !emitter->key.name && style & (TEXT_CUT | TEXT_ABSTRACT);
    char room[KEY_SIZE];

    if (emitter->muted)
        return;
    if (wrapped) {
        json_open_object(emitter->out, NULL);
        emit_key(emitter, "text");
    }
    json_bytes(emitter->out, take_key(emitter, room), bytes, size);
    if (style & TEXT_CUT)
        json_boolean(emitter->out, spell_key(emitter->last, "_cut", room), true);
    if (style & TEXT_ABSTRACT)
        json_boolean(emitter->out, spell_key(emitter->last, "_abstract", room), true);
    if (wrapped) {
        json_close_object(emitter->out);
        emitter->last = (struct emit_key){0};
    }
}

static void json_emit_pointer(struct emitter *emitter, uint64_t address)
{
    char room[KEY_SIZE];

    if (emitter->muted)
        return;
    if (address == 0) {
        json_null(emitter->out, take_key(emitter, room));
        return;
    }
    json_open_object(emitter->out, take_key(emitter, room));
    json_unsigned(emitter->out, "address", address);
    json_close_object(emitter->out);
}

static void json_emit_truth(struct emitter *emitter)
{
    char room[KEY_SIZE];

    if (!emitter->muted)
        json_boolean(emitter->out, take_key(emitter, room), true);
}

static void json_emit_more(struct emitter *emitter)
{
    emitter_level(emitter)->cut = true;
}

static void json_emit_comment(struct emitter *emitter, const char *text)
{
    (void)emitter;
    (void)text;
}

static void json_emit_count(struct emitter *emitter, uint64_t count, const char *noun)
{
    char room[KEY_SIZE];

    (void)noun;
    if (!emitter->muted && emitter->last.name)
        json_unsigned(emitter->out, spell_key(emitter->last, "_count", room), count);
}

static void json_emit_file(struct emitter *emitter, const struct file_facts *facts)
{
    char room[KEY_SIZE];

    if (emitter->muted || !emitter->last.name)
        return;
    json_bytes(emitter->out, spell_key(emitter->last, "_path", room), facts->path,
               facts->path_size);
    if (facts->endpoints_size)
        json_bytes(emitter->out, spell_key(emitter->last, "_endpoints", room), facts->endpoints,
                   facts->endpoints_size);
    if (facts->kind == FILE_CHARACTER_DEVICE || facts->kind == FILE_BLOCK_DEVICE) {
        json_open_object(emitter->out, spell_key(emitter->last, "_device", room));
        json_unsigned(emitter->out, "major", facts->device_major);
        json_unsigned(emitter->out, "minor", facts->device_minor);
        json_close_object(emitter->out);
    }
}

static void json_emit_task_name(struct emitter *emitter, const char *name)
{
    char room[KEY_SIZE];

    if (!emitter->muted && emitter->last.name)
        json_bytes(emitter->out, spell_key(emitter->last, "_comm", room), name, strlen(name));
}

static void json_emit_outer_id(struct emitter *emitter, int32_t id)
{
    char room[KEY_SIZE];

    if (!emitter->muted && emitter->last.name)
        json_signed(emitter->out, spell_key(emitter->last, "_outer", room), id);
}

void emitter_start_json(struct emitter *emitter, struct buffer *out)
{
    static const struct emit_methods methods = {
        .open = json_emit_open,
        .close = json_emit_close,
        .number = json_emit_number,
        .symbol = json_emit_symbol,
        .string = json_emit_string,
        .pointer = json_emit_pointer,
        .truth = json_emit_truth,
        .more = json_emit_more,
        .comment = json_emit_comment,
        .count = json_emit_count,
        .file = json_emit_file,
        .task_name = json_emit_task_name,
        .outer_id = json_emit_outer_id,
    };

    *emitter = (struct emitter){.methods = &methods, .out = out};
}
