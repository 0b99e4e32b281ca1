/* Where decoded values go. The walker says what things are; an emitter owns all punctuation.
 *
 * Every function accepts a null emitter and then does nothing: that is the capturing pass. */
#ifndef DECODE_EMIT_H
#define DECODE_EMIT_H

#include "abi/type.h"
#include "base/buffer.h"
#include "decode/style.h"
#include "event/evidence.h"

enum { EMIT_MAX_DEPTH = 32 };

/* Each with its text, and its JSON. */
enum group_kind {
    GROUP_OUTSIDE,    /* outside all groups */
    GROUP_ARGUMENTS,  /* (a, b); an object */
    GROUP_STRUCT,     /* {x=a, y=b}; an object */
    GROUP_ARRAY,      /* [a, b]; an array */
    GROUP_INDEXED,    /* [[X]=a, [Y]=b]; an object */
    GROUP_SET,        /* [a b]; an array */
    GROUP_COMPLEMENT, /* ~[a b]; an array in "except" */
    GROUP_BOX,        /* [a], the value behind a pointer; the value */
    GROUP_FLAGS,      /* A|B; an array */
    GROUP_MODES,      /* likewise, but blank in place of 0 */
    GROUP_SHIFTED,    /* a<<n, within a spelling */
    GROUP_SPELLING,   /* A|b; the number that the parts spell */
    GROUP_FUNCTION,   /* name(a, b); an object */
    GROUP_WRAPPER,    /* name(a); the value */
    GROUP_INET6,      /* inet_pton(AF_INET6, a, &key); the value */
    GROUP_CONDITION,  /* {X(s) && Y(s) == a}; an object */
    GROUP_NOTE,       /* (x a, y b) after a result; an object */
    GROUP_RESUMING,   /* <... resuming interrupted a ...>; the value */
    GROUP_COUNT
};

/* Whether the text shows a key. JSON always does. */
enum label { LABEL_BY_GROUP, LABEL_SHOWN, LABEL_HIDDEN };

struct emit_key {
    const char *name;
    uint8_t label;
    bool after; /* the value is the later state of the one before it */
};

struct emit_level {
    struct emit_key key;
    uint8_t group;
    uint8_t shift;
    bool filled;
    bool cut;
};

/* While the names of a number's parts are being written after it. */
struct numeric_state {
    size_t start; /* of their comment, in the output */
    size_t invisible;
    const char *comment; /* for a number that turns out to have no names */
    bool named;
    bool octal;
};

struct emitter {
    const struct emit_methods *methods;
    struct buffer *out;
    struct emit_key key;  /* of the next value */
    struct emit_key last; /* of the value before it */
    unsigned depth;
    unsigned muted;   /* the depth of the group whose contents are dropped, or 0 */
    bool color;       /* of text */
    size_t invisible; /* a running count of the bytes that went into colours */
    struct listing_style style;
    struct numeric_state numeric;
    struct emit_level levels[EMIT_MAX_DEPTH];
};

/* A symbol or group comes with the number that it stands for, so an emitter may show that. */
struct emit_methods {
    void (*open)(struct emitter *emitter, enum group_kind group, const char *name, uint64_t number);
    void (*close)(struct emitter *emitter);
    void (*number)(struct emitter *emitter, uint64_t number, enum format format);
    void (*symbol)(struct emitter *emitter, const char *name, uint64_t number);
    void (*string)(struct emitter *emitter, const void *bytes, size_t size, unsigned style);
    void (*pointer)(struct emitter *emitter, uint64_t address);
    void (*truth)(struct emitter *emitter);
    void (*more)(struct emitter *emitter);
    void (*comment)(struct emitter *emitter, const char *text);
    void (*count)(struct emitter *emitter, uint64_t count, const char *noun);
    void (*file)(struct emitter *emitter, const struct file_facts *facts);
    void (*task_name)(struct emitter *emitter, const char *name);
    void (*outer_id)(struct emitter *emitter, int32_t id);
};

extern const struct emit_methods emit_text_methods;

void emitter_start_text(struct emitter *emitter, struct buffer *out, bool color);
/* For an emitter of text, which the room must outlive. */
void emitter_set_style(struct emitter *emitter, struct listing_style style,
                       struct emit_methods *room);
void emitter_start_json(struct emitter *emitter, struct buffer *out);

/* Groups that nest deeper than there is room for share the last level. */
static inline struct emit_level *emitter_level(struct emitter *emitter)
{
    return &emitter->levels[emitter->depth < EMIT_MAX_DEPTH ? emitter->depth : EMIT_MAX_DEPTH - 1];
}

/* Names the next value. */
static inline void emit_key_as(struct emitter *emitter, const char *name, enum label label)
{
    if (emitter)
        emitter->key = (struct emit_key){name, (uint8_t)label, false};
}

static inline void emit_key(struct emitter *emitter, const char *name)
{
    emit_key_as(emitter, name, LABEL_BY_GROUP);
}

/* The next value is what the call changed the last one to. */
static inline void emit_after(struct emitter *emitter)
{
    if (emitter)
        emitter->key = (struct emit_key){emitter->last.name, LABEL_HIDDEN, true};
}

static inline void emit_open(struct emitter *emitter, enum group_kind group)
{
    if (emitter)
        emitter->methods->open(emitter, group, NULL, 0);
}

static inline void emit_open_named(struct emitter *emitter, enum group_kind group, const char *name)
{
    if (emitter)
        emitter->methods->open(emitter, group, name, 0);
}

/* For GROUP_FLAGS, GROUP_MODES and GROUP_SPELLING. */
static inline void emit_open_parts(struct emitter *emitter, enum group_kind group, uint64_t number)
{
    if (emitter)
        emitter->methods->open(emitter, group, NULL, number);
}

/* A GROUP_SPELLING whose number people read in octal. */
static inline void emit_open_octal_parts(struct emitter *emitter, uint64_t number)
{
    if (emitter)
        emitter->numeric.octal = true;
    emit_open_parts(emitter, GROUP_SPELLING, number);
}

static inline void emit_open_shifted(struct emitter *emitter, unsigned shift)
{
    if (emitter)
        emitter->methods->open(emitter, GROUP_SHIFTED, NULL, shift);
}

static inline void emit_close(struct emitter *emitter)
{
    if (emitter)
        emitter->methods->close(emitter);
}

static inline void emit_number(struct emitter *emitter, uint64_t number, enum format format)
{
    if (emitter)
        emitter->methods->number(emitter, number, format);
}

/* The name is the program's own text. */
static inline void emit_symbol(struct emitter *emitter, const char *name, uint64_t number)
{
    if (emitter)
        emitter->methods->symbol(emitter, name, number);
}

/* The style is a set of enum text_style. */
static inline void emit_string(struct emitter *emitter, const void *bytes, size_t size,
                               unsigned style)
{
    if (emitter)
        emitter->methods->string(emitter, bytes, size, style);
}

/* A pointer, in place of what it points to. */
static inline void emit_pointer(struct emitter *emitter, uint64_t address)
{
    if (emitter)
        emitter->methods->pointer(emitter, address);
}

/* In GROUP_CONDITION: the key is true. */
static inline void emit_truth(struct emitter *emitter)
{
    if (emitter)
        emitter->methods->truth(emitter);
}

/* The group has more than was emitted. */
static inline void emit_more(struct emitter *emitter)
{
    if (emitter)
        emitter->methods->more(emitter);
}

/* The last four add to the value before them. A comment is for the eye, so JSON drops it. */
static inline void emit_comment(struct emitter *emitter, const char *text)
{
    if (emitter && text)
        emitter->methods->comment(emitter, text);
}

static inline void emit_count(struct emitter *emitter, uint64_t count, const char *noun)
{
    if (emitter)
        emitter->methods->count(emitter, count, noun);
}

static inline void emit_file(struct emitter *emitter, const struct file_facts *facts)
{
    if (emitter)
        emitter->methods->file(emitter, facts);
}

static inline void emit_task_name(struct emitter *emitter, const char *name)
{
    if (emitter && name)
        emitter->methods->task_name(emitter, name);
}

#endif
