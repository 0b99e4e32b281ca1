/* Values in strace's syntax. */
#include "decode/color.h"
#include "decode/emit.h"
#include "decode/quote.h"

static const struct {
    const char *open;
    const char *separator;
    const char *close;
    const char *assign; /* between a key and its value */
    bool labels;
} punctuation[GROUP_COUNT] = {
    [GROUP_OUTSIDE] = {"", "", "", "=", false},
    [GROUP_ARGUMENTS] = {"(", ", ", ")", "=", false},
    [GROUP_STRUCT] = {"{", ", ", "}", "=", true},
    [GROUP_ARRAY] = {"[", ", ", "]", "=", false},
    [GROUP_INDEXED] = {"[", ", ", "]", "]=", true},
    [GROUP_SET] = {"[", " ", "]", "=", false},
    [GROUP_COMPLEMENT] = {"~[", " ", "]", "=", false},
    [GROUP_BOX] = {"[", ", ", "]", "=", false},
    [GROUP_FLAGS] = {"", "|", "", "=", false},
    [GROUP_MODES] = {"", "|", "", "=", false},
    [GROUP_SHIFTED] = {"", "|", "<<", "=", false},
    [GROUP_SPELLING] = {"", "|", "", "=", false},
    [GROUP_FUNCTION] = {"(", ", ", ")", "=", false},
    [GROUP_WRAPPER] = {"(", ", ", ")", "=", false},
    [GROUP_INET6] = {"inet_pton(AF_INET6, ", ", ", "", "=", false},
    [GROUP_CONDITION] = {"{", " && ", "}", "(s) == ", true},
    [GROUP_NOTE] = {" (", ", ", ")", " ", false},
    [GROUP_RESUMING] = {"<... resuming interrupted ", " ", " ...>", "=", false},
};

/* Punctuation is too short for strlen and memcpy to pay. */
static inline void add_short(struct buffer *out, const char *text)
{
    while (*text)
        buffer_add_char(out, *text++);
}

static inline void begin_value(struct emitter *emitter)
{
    struct emit_level *level = emitter_level(emitter);
    struct emit_key key = emitter->key;
    struct buffer *out = emitter->out;

    if (level->filled)
        add_short(out, key.after ? " => " : punctuation[level->group].separator);
    level->filled = true;
    emitter->last = key;
    emitter->key = (struct emit_key){0};
    if (!key.name || key.label == LABEL_HIDDEN ||
        (key.label == LABEL_BY_GROUP && !punctuation[level->group].labels &&
         !(emitter->style.argument_names && level->group == GROUP_ARGUMENTS)))
        return;
    if (level->group == GROUP_INDEXED)
        buffer_add_char(out, '[');
    buffer_add_text(out, key.name);
    add_short(out, punctuation[level->group].assign);
}

static void text_open(struct emitter *emitter, enum group_kind group, const char *name,
                      uint64_t number)
{
    if (group == GROUP_INET6)
        emitter->key.label = LABEL_HIDDEN;
    begin_value(emitter);
    if (name)
        buffer_add_text(emitter->out, name);
    add_short(emitter->out, punctuation[group].open);
    emitter->depth++;
    *emitter_level(emitter) = (struct emit_level){
        .key = emitter->last, .group = (uint8_t)group, .shift = (uint8_t)number};
}

static void text_close(struct emitter *emitter)
{
    const struct emit_level *level = emitter_level(emitter);

    if (level->group == GROUP_FLAGS && !level->filled)
        buffer_add_char(emitter->out, '0');
    add_short(emitter->out, punctuation[level->group].close);
    if (level->group == GROUP_SHIFTED)
        buffer_add_unsigned(emitter->out, level->shift);
    if (level->group == GROUP_INET6) {
        if (level->key.name) {
            buffer_add_text(emitter->out, ", &");
            buffer_add_text(emitter->out, level->key.name);
        }
        buffer_add_char(emitter->out, ')');
    }
    emitter->depth--;
}

static void add_hex(struct buffer *out, uint64_t number, size_t width)
{
    if (number)
        buffer_add(out, "0x", 2);
    buffer_add_digits(out, number, 16, number && width ? width - 2 : width);
}

static void text_number(struct emitter *emitter, uint64_t number, enum format format)
{
    struct buffer *out = emitter->out;

    begin_value(emitter);
    if (format == FORMAT_SIGNED) {
        buffer_add_signed(out, (int64_t)number);
    } else if (format == FORMAT_ADDRESS && number == 0) {
        buffer_add_text(out, "NULL");
    } else if (format == FORMAT_HEX || format == FORMAT_ADDRESS || format == FORMAT_MASK) {
        add_hex(out, number, format == FORMAT_MASK ? 8 : 0);
    } else if (format == FORMAT_WIDE_MASK) {
        add_hex(out, number, 16);
    } else if (format == FORMAT_OCTAL) {
        buffer_add_char(out, '0');
        buffer_add_digits(out, number, 8, 2);
    } else if (format == FORMAT_KIBI && number > 1024 && number % 1024 == 0) {
        buffer_add_unsigned(out, number / 1024);
        buffer_add_text(out, "*1024");
    } else {
        buffer_add_unsigned(out, number);
    }
}

static void text_symbol(struct emitter *emitter, const char *name, uint64_t number)
{
    (void)number;
    begin_value(emitter);
    color_add_text(emitter, COLOR_SYMBOL, name);
}

static void text_string(struct emitter *emitter, const void *bytes, size_t size, unsigned style)
{
    struct buffer *out = emitter->out;

    begin_value(emitter);
    color_set(emitter, COLOR_STRING);
    if (style & TEXT_ABSTRACT)
        buffer_add_char(out, '@');
    buffer_add_char(out, '"');
    quote_add(out, bytes, size, style & TEXT_HEX ? HEX_ALWAYS : emitter->style.hex, false);
    buffer_add_char(out, '"');
    color_set(emitter, COLOR_END);
    if (style & TEXT_CUT)
        buffer_add_text(out, "...");
}

static void text_pointer(struct emitter *emitter, uint64_t address)
{
    text_number(emitter, address, FORMAT_ADDRESS);
}

static void text_truth(struct emitter *emitter)
{
    emitter->key.label = LABEL_HIDDEN;
    begin_value(emitter);
    buffer_add_text(emitter->out, emitter->last.name);
    buffer_add_text(emitter->out, "(s)");
}

static void text_more(struct emitter *emitter)
{
    emit_key(emitter, NULL);
    begin_value(emitter);
    buffer_add_text(emitter->out, "...");
}

static void begin_comment(struct emitter *emitter)
{
    color_set(emitter, COLOR_QUIET);
    buffer_add_text(emitter->out, " /* ");
}

static void end_comment(struct emitter *emitter, const char *text)
{
    buffer_add_text(emitter->out, text);
    buffer_add_text(emitter->out, " */");
    color_set(emitter, COLOR_END);
}

static void text_comment(struct emitter *emitter, const char *text)
{
    begin_comment(emitter);
    end_comment(emitter, text);
}

static void text_count(struct emitter *emitter, uint64_t count, const char *noun)
{
    begin_comment(emitter);
    buffer_add_unsigned(emitter->out, count);
    buffer_add_char(emitter->out, ' ');
    end_comment(emitter, noun);
}

static void text_file(struct emitter *emitter, const struct file_facts *facts)
{
    struct buffer *out = emitter->out;

    color_set(emitter, COLOR_QUIET);
    buffer_add_char(out, '<');
    if (facts->endpoints_size)
        quote_add_endpoints(out, facts->endpoints, facts->endpoints_size, emitter->style.hex);
    else
        quote_add(out, facts->path, facts->path_size, emitter->style.hex, true);
    if (facts->kind == FILE_CHARACTER_DEVICE || facts->kind == FILE_BLOCK_DEVICE)
        buffer_add_format(out, "<%s %u:%u>", facts->kind == FILE_BLOCK_DEVICE ? "block" : "char",
                          facts->device_major, facts->device_minor);
    buffer_add_text(out, facts->flags & FILE_DELETED ? ">(deleted)" : ">");
    color_set(emitter, COLOR_END);
}

static void text_task_name(struct emitter *emitter, const char *name)
{
    text_file(emitter, &(struct file_facts){.path = name, .path_size = strlen(name)});
}

static void text_outer_id(struct emitter *emitter, int32_t id)
{
    text_count(emitter, (uint32_t)id, "in strace's PID NS");
}

const struct emit_methods emit_text_methods = {
    .open = text_open,
    .close = text_close,
    .number = text_number,
    .symbol = text_symbol,
    .string = text_string,
    .pointer = text_pointer,
    .truth = text_truth,
    .more = text_more,
    .comment = text_comment,
    .count = text_count,
    .file = text_file,
    .task_name = text_task_name,
    .outer_id = text_outer_id,
};

void emitter_start_text(struct emitter *emitter, struct buffer *out, bool color)
{
    *emitter = (struct emitter){.methods = &emit_text_methods, .out = out, .color = color};
}
