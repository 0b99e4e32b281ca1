#include "cli/values.h"

#include "base/array.h"
#include "base/buffer.h"
#include "base/clock.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/types.h>

#define DIGITS "0123456789"
#define LONGEST_TIME (UINT64_C(1) << 62)

bool value_number(const char *text, uint64_t lowest, uint64_t highest, uint64_t *number,
                  struct error *error)
{
    errno = 0;
    *number = strtoull(text, NULL, 10);
    if (!*text || text[strspn(text, DIGITS)] || errno || *number < lowest || *number > highest)
        return error_set(error, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
                         lowest, highest);
    return true;
}

static uint64_t find_unit(const char *name)
{
    static const struct {
        const char *names;
        uint64_t nanoseconds;
    } units[] = {
        {"  s sec secs second seconds ", SECOND},       {" ms msec ", MILLISECOND},
        {" us usec \xc2\xb5s \xce\xbcs ", MICROSECOND}, {" ns nsec ", 1},
        {" m min mins minute minutes ", 60 * SECOND},   {" h hour hours ", 3600 * SECOND},
    };
    SCOPED_BUFFER word = {0};

    buffer_add_format(&word, " %s ", name);
    for (size_t i = 0; i < ARRAY_LENGTH(units) && !strchr(name, ' '); i++)
        if (strcasestr(units[i].names, buffer_text(&word)))
            return units[i].nanoseconds;
    return 0;
}

bool value_time(const char *text, uint64_t *nanoseconds, struct error *error)
{
    char *end;
    double value = strtod(text, &end);
    uint64_t unit = find_unit(end + strspn(end, " "));

    /* strtod takes signs, hexadecimal and "inf" as well. */
    if (end == text || strspn(text, DIGITS ".") == 0 || strpbrk(text, "xX") || !unit)
        return error_set(error,
                         "'%s' is not a time; give seconds, as in 2 or 0.5, or a unit, as in 500ms",
                         text);
    value *= (double)unit;
    if (value > (double)LONGEST_TIME)
        return error_set(error, "'%s' is too long a time", text);
    *nanoseconds = value > 0 && value < 1 ? 1 : (uint64_t)(value + 0.5);
    return true;
}

/* Reads a decimal number with no sign, and gives the word after it. Commas may only set off
 * thousands in a number that has no such word, since some write 1,5M for one and a half. */
static bool split_number(const char *text, long double *number, struct buffer *unit)
{
    enum { GROUP = 3 };
    SCOPED_BUFFER plain = {0};
    char *end;

    text += strspn(text, " \t");
    for (const char *at = text; *at; at++)
        if (!(at > text && isdigit((unsigned char)at[-1]) && strchr(",_", *at) &&
              strspn(at + 1, DIGITS) == GROUP))
            buffer_add_char(&plain, *at);
    while (plain.size && isspace((unsigned char)plain.data[plain.size - 1]))
        plain.size--;
    *number = strtold(buffer_text(&plain), &end);
    buffer_add_text(unit, end + strspn(end, " "));
    buffer_text(unit);
    return end > plain.data && strspn(text, DIGITS ".") && !strpbrk(text, "xX") &&
           !(unit->size && strchr(text, ','));
}

/* 0 if there is no such unit. */
static uint64_t find_multiple(const char *unit, bool of_bytes)
{
    static const char prefixes[] = "kmgt";
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    const char *rest = unit + (prefix != NULL);
    bool decimal = !of_bytes || strcasecmp(rest, "b") == 0;
    uint64_t multiple = 1;

    if (*rest && !(of_bytes && (decimal || (prefix && strcasecmp(rest, "ib") == 0))))
        return 0;
    for (const char *each = prefixes; prefix && each <= prefix; each++)
        multiple *= decimal ? 1000 : 1024;
    return multiple;
}

bool value_amount(const char *text, bool of_bytes, uint64_t *amount, struct error *error)
{
    SCOPED_BUFFER unit = {0};
    long double number;
    uint64_t multiple = split_number(text, &number, &unit) ? find_multiple(unit.data, of_bytes) : 0;

    if (!multiple)
        return error_set(error, "'%s' is not %s", text,
                         of_bytes ? "a number of bytes, such as 65536, 5e6 or 10M"
                                  : "a number, such as 2000, 5e6 or 10k");
    if (number * (long double)multiple > (long double)INT64_MAX)
        return error_set(error, "'%s' is too large", text);
    *amount = (uint64_t)(number * (long double)multiple + 0.5L);
    return multiple > 1 || (long double)*amount == number ||
           error_set(error, "'%s' is not a whole number", text);
}

bool value_percent(const char *text, double *percent, struct error *error)
{
    SCOPED_BUFFER unit = {0};
    long double number;

    if (strchr(text, ',') || !split_number(text, &number, &unit) ||
        (unit.size && strcmp(unit.data, "%") != 0) || number > INT32_MAX)
        return error_set(error, "'%s' is not a percentage, such as 10%% or 2.5%%", text);
    *percent = (double)number;
    if (!unit.size && number > 0 && number < 1)
        return error_set(error, "'%s' could mean %g%% or %g%%; write the sign", text, *percent,
                         100 * *percent);
    return true;
}

bool value_pids(const char *text, struct pid_vector *pids, struct error *error)
{
    static const char separators[] = ", \t\r\n";
    SCOPED_BUFFER copy = {0};
    size_t before = pids->count;
    char *state = NULL;

    buffer_add_text(&copy, text);
    for (char *word = strtok_r(buffer_text(&copy), separators, &state); word;
         word = strtok_r(NULL, separators, &state)) {
        uint64_t number;

        if (!value_number(word, 1, INT32_MAX, &number, error))
            return error_set(error, "'%s' is not a process id", word);
        vector_add(pids, (pid_t){(pid_t)number});
    }
    return pids->count > before || error_set(error, "the list of process ids is empty");
}

bool value_choice(const char *text, const char *const *choices, size_t count, unsigned *index,
                  struct error *error)
{
    SCOPED_BUFFER list = {0};

    for (*index = 0; *index < count; ++*index) {
        if (!choices[*index])
            continue;
        if (strcasecmp(text, choices[*index]) == 0)
            return true;
        buffer_add_format(&list, "%s%s", list.size ? ", " : "", choices[*index]);
    }
    return error_set(error, "'%s' is not one of %s", text, buffer_text(&list));
}

bool value_flags(const char *text, const struct flag_word *words, uint32_t *flags,
                 struct error *error)
{
    SCOPED struct text_vector names = {0};
    SCOPED_BUFFER copy = {0};
    size_t marks = strspn(text, "!");
    size_t count = 0;
    uint32_t all = 0;

    for (; words[count].name; count++) {
        vector_add(&names, words[count].name);
        all |= words[count].flags;
    }
    vector_add(&names, "all");
    vector_add(&names, "none");
    buffer_add_text(&copy, text + marks);
    *flags = 0;
    for (char *rest = buffer_text(&copy), *word; (word = strsep(&rest, ","));) {
        unsigned index;

        if (!value_choice(word, names.items, count + 2, &index, error))
            return false;
        if (index <= count)
            *flags |= index < count ? words[index].flags : all;
    }
    if (marks % 2)
        *flags ^= all;
    return true;
}
