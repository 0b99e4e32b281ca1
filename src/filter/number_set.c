#include "filter/number_set.h"

#include "abi/names.h"
#include "base/array.h"
#include "base/spelling.h"
#include "event/event.h"

#include <stdlib.h>
#include <strings.h>

enum { LAST_SIGNAL = 64, LAST_NAMED_ERRNO = 530 };

static bool read_digits(const char *word, int32_t lowest, int32_t highest, int32_t *number)
{
    long long value = strtoll(word, NULL, 10);

    *number = (int32_t)value;
    return *word && !word[strspn(word, "0123456789")] && value >= lowest && value <= highest;
}

bool number_read_descriptor(const char *word, int32_t *number, struct error *error)
{
    return read_digits(word, 0, INT32_MAX, number) ||
           error_set(error, "'%s' is not a descriptor", word);
}

static bool read_name(const char *word, const char *const *names, int32_t count, const char *kind,
                      int32_t *number, struct error *error)
{
    for (*number = 1; *number < count; ++*number)
        if (names[*number] && strcasecmp(word, names[*number]) == 0)
            return true;
    const char *nearest = spelling_nearest(word, names, (size_t)count);

    if (nearest)
        return error_set(error, "unknown %s '%s'; did you mean '%s'?", kind, word, nearest);
    return error_set(error, "unknown %s '%s'", kind, word);
}

bool number_read_signal(const char *word, int32_t *number, struct error *error)
{
    const char *names[LAST_SIGNAL + 1] = {0};
    size_t skipped = strncasecmp(word, "SIG", strlen("SIG")) == 0 ? 0 : strlen("SIG");

    for (int signal = 1; signal <= LAST_SIGNAL; signal++)
        names[signal] = signal_name(signal) + skipped;
    return read_digits(word, 1, LAST_SIGNAL, number) ||
           read_name(word, names, ARRAY_LENGTH(names), "signal", number, error);
}

bool number_read_errno(const char *word, int32_t *number, struct error *error)
{
    static const struct {
        const char *name;
        int32_t number;
    } aliases[] = {{"EWOULDBLOCK", EWOULDBLOCK}, {"EDEADLOCK", EDEADLOCK}, {"ENOTSUP", ENOTSUP}};
    const char *names[LAST_NAMED_ERRNO + 1];

    for (size_t i = 0; i < ARRAY_LENGTH(aliases); i++) {
        *number = aliases[i].number;
        if (strcasecmp(word, aliases[i].name) == 0)
            return true;
    }
    for (int i = 0; i <= LAST_NAMED_ERRNO; i++)
        names[i] = errno_name(i);
    return read_digits(word, 1, ERRNO_MAX, number) ||
           read_name(word, names, ARRAY_LENGTH(names), "error", number, error);
}

bool number_set_parse(struct number_set *set, const char *text, number_reader *reader,
                      struct error *error)
{
    SCOPED_BUFFER copy = {0};
    size_t marks = strspn(text, "!");
    char *state = NULL;
    bool named = false;
    bool all = false;

    set->members.count = 0;
    buffer_add_text(&copy, text + marks);
    for (char *word = strtok_r(buffer_text(&copy), ", ", &state); word;
         word = strtok_r(NULL, ", ", &state)) {
        int32_t number;

        named = true;
        if (strcasecmp(word, "all") == 0) {
            all = true;
        } else if (strcasecmp(word, "none") != 0) {
            if (!reader(word, &number, error))
                return false;
            number_set_add(set, number);
        }
    }
    if (all)
        set->members.count = 0;
    set->inverted = all != marks % 2;
    return named || error_set(error, "the list is empty");
}

void number_set_add(struct number_set *set, int32_t number)
{
    vector_add(&set->members, number);
}

void number_set_free(struct number_set *set)
{
    vector_free(&set->members);
}

bool number_set_has(const struct number_set *set, int32_t number)
{
    FOR_EACH (member, &set->members)
        if (*member == number)
            return !set->inverted;
    return set->inverted;
}
