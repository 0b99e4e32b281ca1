#include "filter/set_item.h"

#include "base/array.h"
#include "base/spelling.h"
#include "base/vector.h"
#include "filter/call_words.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

enum { WORD_SIZE = 64, EVERY_WIDTH = (1 << WIDTH_COUNT) - 1 };

struct edit {
    struct call_set *sets;
    unsigned widths; /* a bit for each that is to change */
    bool included;
    bool optional; /* naming nothing is no error */
};

static void put_all(const struct edit *edit, bool included)
{
    for (unsigned width = 0; width < WIDTH_COUNT; width++)
        if (edit->widths & 1U << width)
            call_set_put_all(&edit->sets[width], included);
}

static void put(const struct edit *edit, enum call_id id, enum call_form forms)
{
    for (unsigned width = 0; width < WIDTH_COUNT; width++)
        if (edit->widths & 1U << width)
            call_set_put(&edit->sets[width], id, forms, edit->included);
}

/* The word is a name, with or without a form. This and the like return whether they knew it. */
static bool put_call(const struct edit *edit, const char *prefix, const char *word,
                     const char *suffix)
{
    const char *colon = strchrnul(word, ':');
    char name[WORD_SIZE];

    snprintf(name, sizeof name, "%s%.*s%s", prefix, (int)MIN(colon - word, WORD_SIZE), word,
             suffix);
    const struct call_row *row = call_by_name(name);

    if (!row)
        return false;
    enum call_form forms = *colon ? call_form_by_name(row->id, colon + 1) : FORM_BOTH;

    put(edit, row->id, forms);
    return forms != FORM_NONE;
}

static bool put_variants(const struct edit *edit, const char *word)
{
    static const char *const prefixes[] = {"", "rt_", "old"};
    static const char *const suffixes[] = {"", "64", "32", "_time64"};
    bool known = false;

    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++)
        for (size_t j = 0; j < ARRAY_LENGTH(suffixes); j++)
            known |= put_call(edit, prefixes[i], word, suffixes[j]);
    return known;
}

/* Copies the first word of a list, and steps over it. */
static bool take_word(const char **list, char word[WORD_SIZE])
{
    const char *end = strchrnul(*list, ' ');

    snprintf(word, WORD_SIZE, "%.*s", (int)(end - *list), *list);
    *list = *end ? end + 1 : end;
    return word[0];
}

static const struct call_family *find_family(const char *function)
{
    char word[WORD_SIZE];

    for (const struct call_family *family = call_families; family->functions; family++)
        for (const char *list = family->functions; take_word(&list, word);)
            if (strcmp(word, function) == 0)
                return family;
    return NULL;
}

static bool put_function(const struct edit *edit, const char *function)
{
    const struct call_family *family = find_family(function);
    char word[WORD_SIZE];

    if (!family)
        return put_variants(edit, function);
    for (const char *list = family->calls; take_word(&list, word);)
        put_variants(edit, word);
    return true;
}

static const struct class_word *find_class(const char *name)
{
    for (const struct class_word *word = class_words; word->name; word++)
        if (strcmp(name, word->name + (name[0] != '%')) == 0)
            return word;
    return NULL;
}

static void put_class(const struct edit *edit, enum call_class class)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++)
        if (call_by_id(id)->classes & class)
            put(edit, id, FORM_BOTH);
}

static bool put_pattern(const struct edit *edit, const char *pattern, struct error *error)
{
    regex_t expression;
    bool matched = false;
    int failure = regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB | REG_ICASE);

    if (failure) {
        char reason[2 * WORD_SIZE];

        regerror(failure, &expression, reason, sizeof reason);
        return error_set(error, "bad pattern '/%s': %s", pattern, reason);
    }
    for (enum call_id id = 0; id < CALL_COUNT; id++) {
        if (regexec(&expression, call_by_id(id)->name, 0, NULL, 0) == 0) {
            put(edit, id, FORM_BOTH);
            matched = true;
        }
    }
    regfree(&expression);
    return matched || edit->optional || error_set(error, "no system call matches '/%s'", pattern);
}

static bool put_number(const struct edit *edit, const char *digits, struct error *error)
{
    enum width width = edit->widths == 1U << WIDTH_32 ? WIDTH_32 : WIDTH_64;
    char *end;
    unsigned long long value = strtoull(digits, &end, digits[1] == 'x' ? 16 : 10);

    if (*end || value > UINT32_MAX)
        return edit->optional || error_set(error, "bad system call number '%s'", digits);
    const struct call_row *row = call_by_number(width_host_abi(width), (int32_t)value);

    if (row)
        put(edit, row->id, FORM_BOTH);
    else if (edit->widths &&
             !call_set_put_unknown(&edit->sets[width], (int32_t)value, edit->included))
        return error_set(error, "more than %d unknown system call numbers",
                         CALL_SET_MAX_EXCEPTIONS);
    return true;
}

static void add_candidate(struct text_vector *candidates, const char *word)
{
    vector_add(candidates, word);
}

static bool refuse_name(const char *name, enum selection_naming naming, struct error *error)
{
    SCOPED_BUFFER functions = {0};
    SCOPED struct text_vector candidates = {0};
    const char *kind = name[0] == '%' ? "class of calls" : "system call";
    char *rest;

    if (find_family(name))
        return error_set(error, "'%s' is not a system call; -t %s selects the calls behind it",
                         name, name);
    for (enum call_id id = 0; name[0] != '%' && id < CALL_COUNT; id++)
        add_candidate(&candidates, call_by_id(id)->name);
    for (const struct class_word *word = class_words; word->name; word++)
        add_candidate(&candidates, word->name);
    if (name[0] != '%' && naming == NAMING_FUNCTIONS)
        for (const struct call_family *family = call_families; family->functions; family++)
            buffer_add_format(&functions, "%s ", family->functions);
    for (char *word = strtok_r(buffer_text(&functions), " ", &rest); word;
         word = strtok_r(NULL, " ", &rest))
        add_candidate(&candidates, word);
    const char *nearest = spelling_nearest(name, candidates.items, candidates.count);

    if (nearest)
        return error_set(error, "unknown %s '%s'; did you mean '%s'?", kind, name, nearest);
    return error_set(error, "unknown %s '%s'", kind, name);
}

static bool put_name(const struct edit *edit, const char *name, enum selection_naming naming)
{
    const struct class_word *word = find_class(name);

    if (strcmp(name, "all") == 0 || strcmp(name, "none") == 0) {
        put_all(edit, edit->included == (name[0] == 'a'));
        return true;
    }
    if ((!word || !word->outranks_call) &&
        (naming == NAMING_EXACT ? put_call(edit, "", name, "") : put_function(edit, name)))
        return true;
    if (word)
        put_class(edit, word->class);
    return word;
}

static bool cut_suffix(char *item, const char *suffix)
{
    size_t length = strlen(item);

    if (length <= strlen(suffix) || strcasecmp(item + length - strlen(suffix), suffix) != 0)
        return false;
    item[length - strlen(suffix)] = '\0';
    return true;
}

static unsigned cut_widths(char *item)
{
    for (enum width width = 0; width < WIDTH_COUNT; width++)
        if (cut_suffix(item, set_item_suffix(width)))
            return 1U << width;
    /* Scripts written for strace name x32, whose calls have no names here. */
    return cut_suffix(item, "@x32") ? 0 : EVERY_WIDTH;
}

bool set_item_apply(struct call_set sets[WIDTH_COUNT], char *item, bool included,
                    enum selection_naming naming, struct error *error)
{
    static const char unknown_prefix[] = "syscall_";
    struct edit edit = {sets, cut_widths(item), included, item[0] == '?'};

    item += strspn(item, "?");
    if (item[0] == '/')
        return put_pattern(&edit, item + 1, error);
    (void)(cut_suffix(item, "()") || cut_suffix(item, "(2)") || cut_suffix(item, "(3)"));
    for (char *letter = item; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    /* As C headers and the kernel's source spell a call. */
    if (strncmp(item, "sys_", strlen("sys_")) == 0 || strncmp(item, "__nr_", strlen("__nr_")) == 0)
        *(item = strchr(item + 2, '_')) = '=';
    if (item[0] == '=')
        return put_call(&edit, "", item + 1, "") || edit.optional ||
               refuse_name(item + 1, NAMING_EXACT, error);
    if (strncmp(item, unknown_prefix, strlen(unknown_prefix)) == 0 &&
        isdigit((unsigned char)item[strlen(unknown_prefix)]))
        item += strlen(unknown_prefix);
    if (isdigit((unsigned char)item[0]))
        return put_number(&edit, item, error);
    return put_name(&edit, item, naming) || edit.optional || refuse_name(item, naming, error);
}

void set_item_add_call(struct buffer *out, enum call_id id, enum call_form forms)
{
    const char *name = call_by_id(id)->name;
    const struct class_word *word = find_class(name);

    buffer_add_format(out, "%s%s", word && word->outranks_call ? "=" : "", name);
    if (forms != FORM_BOTH)
        buffer_add_format(out, ":%s", call_form_name(id, forms));
}

const char *set_item_suffix(enum width width)
{
    return width == WIDTH_32 ? "@32" : "@64";
}
