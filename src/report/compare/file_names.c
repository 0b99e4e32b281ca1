#include "report/compare/file_names.h"

#include "base/array.h"

#include <ctype.h>

enum { DEEPEST = 64, BOTH_RUNS = 3, SHORTEST_RANDOM = 6, FIRST_EPHEMERAL_PORT = 32768 };

struct text {
    const char *at;
    const char *end;
};

static size_t span_of(struct text text, int (*belongs)(int))
{
    const char *at = text.at;

    while (at < text.end && belongs((unsigned char)*at))
        at++;
    return (size_t)(at - text.at);
}

static bool skip(struct text *text, const char *word)
{
    size_t size = strlen(word);

    if ((size_t)(text->end - text->at) < size || memcmp(text->at, word, size) != 0)
        return false;
    text->at += size;
    return true;
}

/* Takes the prefix and a number that fills a component. */
static bool replace_number(struct text *text, const char *prefix, const char *word,
                           struct buffer *out)
{
    struct text rest = *text;

    if (!skip(&rest, prefix))
        return false;
    size_t digits = span_of(rest, isdigit);

    rest.at += digits;
    if (!digits || (rest.at < rest.end && *rest.at != '/'))
        return false;
    buffer_add_text(out, prefix);
    buffer_add_text(out, word);
    *text = rest;
    return true;
}

static void normalise_path(struct text *text, struct buffer *out)
{
    struct text own = *text;

    if (skip(&own, "/proc/self/") || skip(&own, "/proc/thread-self/")) {
        buffer_add_text(out, "/proc/PID");
        text->at = own.at - 1;
    } else if (!replace_number(text, "/proc/", "PID", out)) {
        (void)(replace_number(text, "/dev/fd/", "N", out) ||
               replace_number(text, "/dev/pts/", "N", out));
        return;
    }
    replace_number(text, "/task/", "TID", out);
    (void)(replace_number(text, "/fd/", "N", out) || replace_number(text, "/fdinfo/", "N", out));
}

static void normalise_other(struct text *text, struct buffer *out)
{
    const char *colon = memrchr(text->at, ':', (size_t)(text->end - text->at));
    struct text rest = *text;
    unsigned port = 0;

    if (skip(&rest, "pipe:[") || skip(&rest, "socket:[")) {
        text->end = rest.at - strlen(":[");
        return;
    }
    if (!colon || text->end - colon != sizeof "65535")
        return;
    for (const char *digit = colon + 1; digit < text->end; digit++)
        port = isdigit((unsigned char)*digit) ? 10 * port + (unsigned)(*digit - '0') : 0;
    if (port >= FIRST_EPHEMERAL_PORT) {
        buffer_add(out, text->at, (size_t)(colon - text->at));
        buffer_add_text(out, ":PORT");
        text->at = text->end;
    }
}

void file_names_normalise(const char *path, size_t size, struct buffer *out)
{
    struct text text = {path, path + size};

    if (size && path[0] == '/')
        normalise_path(&text, out);
    else
        normalise_other(&text, out);
    buffer_add(out, text.at, (size_t)(text.end - text.at));
}

static int is_word_character(int character)
{
    return isalnum(character) || character == '_';
}

/* Replaces the last word that is long enough to hold the letters that mkstemp makes up. */
static bool add_template(struct text name, struct buffer *out)
{
    struct text word = {NULL, NULL};

    for (struct text rest = name; rest.at < rest.end;) {
        size_t size = span_of(rest, is_word_character);

        if (size >= SHORTEST_RANDOM)
            word = (struct text){rest.at, rest.at + size};
        rest.at += MAX(size, 1);
    }
    if (!word.at)
        return false;
    skip(&word, "tmp");
    buffer_add(out, name.at, (size_t)(word.at - name.at));
    buffer_add_char(out, '*');
    buffer_add(out, word.end, (size_t)(name.end - word.end));
    return true;
}

static int class_of(char character)
{
    return isdigit((unsigned char)character) ? 0 : isupper((unsigned char)character) ? 1 : 2;
}

/* A number, a hash, or letters and digits that change about too often for a word. */
static bool looks_made_up(struct text word)
{
    enum { SHORTEST_HASH = 8, FEWEST_CHANGES = 3 };
    size_t size = (size_t)(word.end - word.at);
    size_t changes = 0;

    if (span_of(word, isdigit) == size ||
        (size >= SHORTEST_HASH && span_of(word, isxdigit) == size))
        return true;
    for (size_t i = 1; i < size; i++)
        changes += class_of(word.at[i]) != class_of(word.at[i - 1]) &&
                   !(class_of(word.at[i - 1]) == 1 && class_of(word.at[i]) == 2);
    return size >= SHORTEST_RANDOM && changes >= FEWEST_CHANGES;
}

static void add_without_serial_numbers(struct text word, struct buffer *out)
{
    enum { SHORTEST_SERIAL = 3 };

    for (size_t size; word.at < word.end; word.at += size) {
        size = MAX(span_of(word, isdigit), 1);
        if (size >= SHORTEST_SERIAL)
            buffer_add_char(out, '*');
        else
            buffer_add(out, word.at, size);
    }
}

static void add_pattern(struct text name, bool temporary, struct buffer *out)
{
    struct text start = name;

    skip(&start, "/");
    skip(&start, ".");
    if ((temporary || skip(&start, "tmp")) && add_template(name, out))
        return;
    for (size_t size; name.at < name.end; name.at += MAX(size, 1)) {
        size = span_of(name, isalnum);
        struct text word = {name.at, name.at + MAX(size, 1)};

        if (size && looks_made_up(word))
            buffer_add_char(out, '*');
        else
            add_without_serial_numbers(word, out);
    }
}

/* With the slash before it. The deepest has all the rest. */
static struct text next_component(const struct run_file *file, unsigned depth)
{
    struct text rest = {file->row->path + file->used, file->row->path + file->row->path_size};
    const char *slash = memchr(rest.at + 1, '/', (size_t)(rest.end - rest.at - 1));

    return (struct text){rest.at, slash && depth < DEEPEST ? slash : rest.end};
}

static bool is_done(const struct run_file *file)
{
    return file->used == file->row->path_size;
}

static uint64_t *runs_with(struct keyed_table *seen, const struct buffer *pattern)
{
    return keyed_row_figures(keyed_table_get(seen, 0, pattern->data, pattern->size));
}

void file_names_generalise(struct run_file *files, size_t count,
                           is_temporary_function *is_temporary, void *context)
{
    for (unsigned depth = 1; depth <= DEEPEST; depth++) {
        struct keyed_table seen = {.figures_size = sizeof(uint64_t)};

        for (struct run_file *file = files; file < files + count; file++) {
            if (is_done(file))
                continue;
            struct text name = next_component(file, depth);

            buffer_add(&file->pattern, name.at, (size_t)(name.end - name.at));
            *runs_with(&seen, &file->pattern) |= 1U << file->run;
        }
        for (struct run_file *file = files; seen.count && file < files + count; file++) {
            if (is_done(file))
                continue;
            struct text name = next_component(file, depth);

            file->used = (size_t)(name.end - file->row->path);
            if (*runs_with(&seen, &file->pattern) == BOTH_RUNS)
                continue;
            file->pattern.size -= (size_t)(name.end - name.at);
            add_pattern(name, is_temporary(context, file->run, file->row->path, file->used),
                        &file->pattern);
        }
        keyed_table_free(&seen);
    }
}
