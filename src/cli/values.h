/* The values of options. An error says what is wrong with the text; the caller names the option. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "base/diagnostic.h"
#include "base/vector.h"

bool value_number(const char *text, uint64_t lowest, uint64_t highest, uint64_t *number,
                  struct error *error);

/* Seconds, perhaps with a fraction, or with a unit: ns, us, ms, s, m or min, h. */
bool value_time(const char *text, uint64_t *nanoseconds, struct error *error);

/* A whole number, which may be written as 5e6, 5,000,000, 5_000_000 or 5M. Of bytes, K, M, G, T and
 * KiB and so on are powers of 1024, and KB and so on of 1000; of anything else, all are of 1000. */
bool value_amount(const char *text, bool of_bytes, uint64_t *amount, struct error *error);

/* With or without the sign. */
bool value_percent(const char *text, double *percent, struct error *error);

/* Adds process ids that are separated by commas or white space. */
bool value_pids(const char *text, struct pid_vector *pids, struct error *error);

/* Gives the index of the word. Null choices are skipped. */
bool value_choice(const char *text, const char *const *choices, size_t count, unsigned *index,
                  struct error *error);

struct flag_word {
    const char *name;
    uint32_t flags;
};

/* A comma-separated list of the words, which end with a null name; or `all` or `none`. A leading !
 * gives all the others. */
bool value_flags(const char *text, const struct flag_word *words, uint32_t *flags,
                 struct error *error);

#endif
