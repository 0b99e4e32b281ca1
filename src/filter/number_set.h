/* A set of descriptors, signals, errors or words, as typed after an option. A zeroed set is empty.
 */
#ifndef FILTER_NUMBER_SET_H
#define FILTER_NUMBER_SET_H

#include "base/diagnostic.h"
#include "base/vector.h"

struct number_set {
    VECTOR(int32_t) members; /* of int32_t */
    bool inverted;           /* it holds all but those */
};

/* Reads one member, or says why the word is none. */
typedef bool number_reader(const char *word, int32_t *number, struct error *error);

number_reader number_read_descriptor;
/* By number or name, in any case. A signal's name needs no SIG. */
number_reader number_read_signal;
number_reader number_read_errno;

/* Replaces the set with a comma-separated list, `all` or `none`. A leading ! inverts it. */
bool number_set_parse(struct number_set *set, const char *text, number_reader *reader,
                      struct error *error);
void number_set_add(struct number_set *set, int32_t number);
void number_set_free(struct number_set *set);

bool number_set_has(const struct number_set *set, int32_t number);

static inline bool number_set_is_empty(const struct number_set *set)
{
    return !set->inverted && !set->members.count;
}

#endif
