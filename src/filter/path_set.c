#include "filter/path_set.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#define WILDCARDS "*?["

/* A path is kept as its components, each ended by a NUL. */
enum pattern_kind {
    PATTERN_SPELLING, /* the text that the program gave, as a C string */
    PATTERN_EXACT,
    PATTERN_TREE, /* what lies below `start`, and begins with a match for `glob` */
};

struct pattern {
    enum pattern_kind kind;
    struct buffer start;
    struct buffer glob;
};

static void drop_component(struct buffer *parts)
{
    const char *end = parts->size ? memrchr(parts->data, '\0', parts->size - 1) : NULL;

    parts->size = end ? (size_t)(end - parts->data) + 1 : 0;
}

static void add_components(struct buffer *parts, const char *path, size_t size)
{
    for (size_t at = 0; at < size;) {
        const char *slash = memchr(path + at, '/', size - at);
        size_t length = slash ? (size_t)(slash - path) - at : size - at;

        if (length == 2 && memcmp(path + at, "..", 2) == 0) {
            drop_component(parts);
        } else if (length > 1 || (length == 1 && path[at] != '.')) {
            buffer_add(parts, path + at, length);
            buffer_add_char(parts, '\0');
        }
        at += length + 1;
    }
}

static struct pattern *add_pattern(struct path_set *set, enum pattern_kind kind)
{
    return vector_add(&set->patterns, (struct pattern){.kind = kind});
}

/* The file may not exist yet, so links are followed in as much of its path as does. */
static void add_resolved(struct buffer *parts, const char *path)
{
    for (size_t size = strlen(path); size; size--) {
        if (path[size] && path[size] != '/')
            continue;
        char *start = memory_copy_text(path, size);
        char *real = realpath(start, NULL);

        free(start);
        if (real) {
            add_components(parts, real, strlen(real));
            free(real);
            path += size;
            break;
        }
    }
    add_components(parts, path, strlen(path));
}

static void add_place(struct path_set *set, enum pattern_kind kind, const char *path,
                      const char *glob)
{
    for (int resolved = 0; resolved <= 1; resolved++) {
        struct pattern *pattern = add_pattern(set, kind);

        if (resolved)
            add_resolved(&pattern->start, path);
        else
            add_components(&pattern->start, path, strlen(path));
        add_components(&pattern->glob, glob, strlen(glob));
    }
}

/* `whole` is absolute, and ends with what was typed. */
static void add_glob(struct path_set *set, char *whole, const char *typed)
{
    SCOPED_BUFFER anywhere = {0};

    if (!strchr(typed, '/')) {
        buffer_add_format(&anywhere, "**/%s", typed);
        add_place(set, PATTERN_TREE, "/", buffer_text(&anywhere));
        return;
    }
    size_t plain = strlen(whole) - strlen(strpbrk(typed, WILDCARDS));
    char *slash = memrchr(whole, '/', plain);

    *slash = '\0';
    add_place(set, PATTERN_TREE, whole, slash + 1);
}

bool path_set_add(struct path_set *set, const char *text, struct error *error)
{
    bool exact = *text == '=';
    SCOPED_BUFFER whole = {0};

    text += exact;
    if (!*text)
        return error_set(error, "the path is empty");
    if (*text != '/') {
        char *directory = getcwd(NULL, 0);

        if (!directory)
            return error_set(error, "cannot find the working directory: %s", strerror(errno));
        buffer_add_format(&whole, "%s/", directory);
        free(directory);
        buffer_add_text(&add_pattern(set, PATTERN_SPELLING)->start, text);
    }
    buffer_add_text(&whole, text);
    /* A name may really have brackets or stars in it. */
    add_place(set, exact ? PATTERN_EXACT : PATTERN_TREE, buffer_text(&whole), "");
    if (!exact && strpbrk(text, WILDCARDS))
        add_glob(set, whole.data, text);
    return true;
}

void path_set_free(struct path_set *set)
{
    FOR_EACH (each, &set->patterns) {
        buffer_free(&each->start);
        buffer_free(&each->glob);
    }
    vector_free(&set->patterns);
}

static size_t after_component(const struct buffer *parts, size_t at)
{
    return at + strlen(parts->data + at) + 1;
}

/* Only the latest ** is ever tried again, so the time is at most quadratic. */
static bool glob_matches(const struct buffer *glob, const struct buffer *parts, size_t at)
{
    size_t retry_glob = 0;
    size_t retry_at = 0;

    for (size_t next = 0; next < glob->size;) {
        if (strcmp(glob->data + next, "**") == 0) {
            retry_glob = next = after_component(glob, next);
            retry_at = at;
        } else if (at < parts->size && fnmatch(glob->data + next, parts->data + at, 0) == 0) {
            next = after_component(glob, next);
            at = after_component(parts, at);
        } else if (retry_glob && retry_at < parts->size) {
            next = retry_glob;
            at = retry_at = after_component(parts, retry_at);
        } else {
            return false;
        }
    }
    return true;
}

static bool starts_with(const char *bytes, size_t size, const struct buffer *start)
{
    return !start->size || (size >= start->size && memcmp(bytes, start->data, start->size) == 0);
}

static bool place_matches(const struct pattern *pattern, const struct buffer *parts)
{
    if (!starts_with(parts->data, parts->size, &pattern->start))
        return false;
    return pattern->kind == PATTERN_EXACT
               ? parts->size == pattern->start.size
               : glob_matches(&pattern->glob, parts, pattern->start.size);
}

bool path_set_matches(const struct path_set *set, const char *directory, size_t directory_size,
                      const char *path, size_t path_size)
{
    bool absolute = path_size && path[0] == '/';
    bool placed = absolute || (directory_size && directory[0] == '/');
    SCOPED_BUFFER parts = {0};

    if (placed && !absolute)
        add_components(&parts, directory, directory_size);
    add_components(&parts, path, path_size);
    FOR_EACH (each, &set->patterns) {
        const struct pattern *pattern = each;

        if (pattern->kind == PATTERN_SPELLING
                ? path_size == pattern->start.size && starts_with(path, path_size, &pattern->start)
                : placed && place_matches(pattern, &parts))
            return true;
    }
    return false;
}
