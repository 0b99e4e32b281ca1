/* Text in which constants are numbers, with or without their names in a comment. It changes a few
 * of the methods of plain text, and calls those for the rest of the work. */
#include "decode/color.h"
#include "decode/emit.h"

#include "abi/names.h"

static bool is_of_parts(enum group_kind group)
{
    return group == GROUP_FLAGS || group == GROUP_MODES || group == GROUP_SPELLING;
}

static void open_names(struct emitter *emitter)
{
    emitter->numeric.start = emitter->out->size;
    emitter->numeric.invisible = emitter->invisible;
    buffer_add_text(emitter->out, " /* ");
    emitter_level(emitter)->filled = false;
}

static void close_names(struct emitter *emitter, bool keep)
{
    emitter_level(emitter)->filled = true;
    if (keep && emitter->style.constants == CONSTANTS_BOTH) {
        buffer_add_text(emitter->out, " */");
    } else {
        emitter->out->size = emitter->numeric.start;
        emitter->invisible = emitter->numeric.invisible;
    }
}

static void numeric_open(struct emitter *emitter, enum group_kind group, const char *name,
                         uint64_t number)
{
    if (!emitter->muted && is_of_parts(group)) {
        emit_text_methods.number(emitter, number,
                                 emitter->numeric.octal ? FORMAT_OCTAL : FORMAT_HEX);
        open_names(emitter);
        emitter->numeric.named = false;
        emitter->numeric.comment = NULL;
        emitter->muted = emitter->depth + 1;
    }
    emitter->numeric.octal = false;
    emit_text_methods.open(emitter, group, name, number);
}

static void numeric_comment(struct emitter *emitter, const char *text)
{
    if (emitter->muted)
        emitter->numeric.comment = text;
    else if (emitter->style.constants == CONSTANTS_BOTH)
        emit_text_methods.comment(emitter, text);
}

static void numeric_close(struct emitter *emitter)
{
    bool ends_parts = emitter->muted == emitter->depth;

    emit_text_methods.close(emitter);
    if (!ends_parts)
        return;
    emitter->muted = 0;
    close_names(emitter, emitter->numeric.named);
    if (!emitter->numeric.named && emitter->numeric.comment)
        numeric_comment(emitter, emitter->numeric.comment);
}

static void numeric_number(struct emitter *emitter, uint64_t number, enum format format)
{
    emit_text_methods.number(emitter, number, format == FORMAT_KIBI ? FORMAT_UNSIGNED : format);
}

static enum format format_of_symbol(struct emitter *emitter, const char *name, uint64_t number)
{
    enum { LAST_SIGNAL = 64 };
    enum group_kind group = emitter_level(emitter)->group;

    if (group == GROUP_SET || group == GROUP_COMPLEMENT || strcmp(name, "AT_FDCWD") == 0 ||
        (number <= LAST_SIGNAL && name == signal_name((int)number)))
        return FORMAT_SIGNED;
    return FORMAT_HEX;
}

static void numeric_symbol(struct emitter *emitter, const char *name, uint64_t number)
{
    if (emitter->muted) {
        emitter->numeric.named = true;
        emit_text_methods.symbol(emitter, name, number);
    } else if (emitter_level(emitter)->group == GROUP_RESUMING ||
               emitter_level(emitter)->group == GROUP_NOTE) {
        emit_text_methods.symbol(emitter, name, number);
    } else {
        emit_text_methods.number(emitter, number, format_of_symbol(emitter, name, number));
        numeric_comment(emitter, name);
    }
}

void emitter_set_style(struct emitter *emitter, struct listing_style style,
                       struct emit_methods *room)
{
    emitter->style = style;
    if (style.constants == CONSTANTS_NAMED)
        return;
    *room = emit_text_methods;
    room->open = numeric_open;
    room->close = numeric_close;
    room->number = numeric_number;
    room->symbol = numeric_symbol;
    room->comment = numeric_comment;
    emitter->methods = room;
}
