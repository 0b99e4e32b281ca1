#include "filter/function_set.h"

#include "base/memory.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

/* The first colon that is no part of a "::" or of brackets. */
static const char *find_separator(const char *text)
{
    const char *colon = text + strcspn(text, ":[");

    while (*colon == '[' && strchr(colon, ']'))
        colon = strchr(colon, ']') + strcspn(strchr(colon, ']') + 1, ":[") + 1;
    return *colon == ':' && colon[1] != ':' ? colon : NULL;
}

static bool add_glob(struct function_set *set, const char *text, size_t size, struct error *error)
{
    set->globs = memory_extend(set->globs, set->count, sizeof *set->globs);
    struct function_glob *glob = &set->globs[set->count++];

    *glob = (struct function_glob){.text = memory_copy_text(text, size)};
    const char *separator = find_separator(glob->text);

    glob->name = separator ? separator + 1 : glob->text;
    if (separator && separator != glob->text)
        glob->object = memory_copy_text(text, (size_t)(separator - glob->text));
    return *glob->name ||
           error_set(error, "'%s' names no function; give one such as malloc or 'libc:str*'",
                     glob->text);
}

bool function_set_add(struct function_set *set, const char *list, struct error *error)
{
    const char *item = list;
    int depth = 0;

    for (const char *at = list;; at++) {
        if (!*at || (*at == ',' && !depth)) {
            item += strspn(item, " ");
            if (!add_glob(set, item, (size_t)(at - item), error))
                return false;
            item = at + 1;
        }
        if (!*at)
            return true;
        /* A template's arguments have commas, but "operator<" opens nothing. */
        depth += (*at == '(' || *at == '[' || (*at == '<' && strchr(at, '>'))) -
                 (depth && (*at == ')' || *at == ']' || *at == '>'));
    }
}

void function_set_free(struct function_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        free(set->globs[i].text);
        free(set->globs[i].object);
    }
    free(set->globs);
    *set = (struct function_set){0};
}

void function_set_describe(const struct function_set *set, struct buffer *out)
{
    for (size_t i = 0; i < set->count; i++)
        buffer_add_format(out, "%s%s", out->size ? "," : "", set->globs[i].text);
}

void function_set_move(struct function_set *from, size_t index, struct function_set *to)
{
    to->globs = memory_extend(to->globs, to->count, sizeof *to->globs);
    to->globs[to->count++] = from->globs[index];
    memmove(from->globs + index, from->globs + index + 1,
            (--from->count - index) * sizeof *from->globs);
}

static bool matches_start(const char *glob, const char *text, const char *end)
{
    SCOPED_BUFFER start = {0};

    buffer_add(&start, text, (size_t)(end - text));
    return fnmatch(glob, buffer_text(&start), 0) == 0;
}

bool function_glob_has_object(const struct function_glob *glob, const char *path)
{
    if (!glob->object)
        return true;
    const char *name = strchr(glob->object, '/') ? path : basename(path);

    for (const char *at = name; *at; at++)
        if ((*at == '.' || (*at == '-' && isdigit((unsigned char)at[1]))) &&
            matches_start(glob->object, name, at))
            return true;
    return fnmatch(glob->object, name, 0) == 0;
}

bool function_glob_has_name(const struct function_glob *glob, const char *name)
{
    return strcmp(glob->name, name) == 0 || fnmatch(glob->name, name, 0) == 0;
}

bool function_set_has(const struct function_set *set, const char *path, const char *name)
{
    for (const struct function_glob *glob = set->globs; glob != set->globs + set->count; glob++) {
        for (const char *part = name; function_glob_has_object(glob, path); part++) {
            const char *end = strchrnul(part, '=');

            if (matches_start(glob->name, part, end) || function_glob_has_name(glob, part))
                return true;
            if (!*(part = end))
                break;
        }
    }
    return false;
}

bool function_set_has_in_kernel(const struct function_set *set, const char *module,
                                const char *name)
{
    return function_set_has(set, module, name) || function_set_has(set, "kernel", name);
}
