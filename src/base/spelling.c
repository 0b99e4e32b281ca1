#include "base/spelling.h"

#include "base/array.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_WORD = 63, MOST_SLIPS = 3 };

static bool same_letter(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

/* A slip adds, drops or changes a letter, or swaps two neighbours. */
static size_t count_slips(const char *typed, size_t rows, const char *word, size_t columns)
{
    uint8_t slips[LONGEST_WORD + 1][LONGEST_WORD + 1];

    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                slips[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = slips[i - 1][j - 1] + !same_letter(typed[i - 1], word[j - 1]);

            best = MIN(best, MIN(slips[i - 1][j], slips[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(typed[i - 1], word[j - 2]) &&
                same_letter(typed[i - 2], word[j - 1]))
                best = MIN(best, slips[i - 2][j - 2] + 1);
            slips[i][j] = (uint8_t)best;
        }
    }
    return slips[rows][columns];
}

const char *spelling_nearest(const char *typed, const char *const *candidates, size_t count)
{
    size_t length = strlen(typed);
    /* Two slips turn any short word into another, so longer words are allowed more. */
    size_t too_many = MIN((length + 1) / 3, MOST_SLIPS) + 1;
    const char *nearest = NULL;

    if (length > LONGEST_WORD)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        if (!candidates[i] || strlen(candidates[i]) > LONGEST_WORD)
            continue;
        size_t slips = count_slips(typed, length, candidates[i], strlen(candidates[i]));

        if (slips < too_many) {
            too_many = slips;
            nearest = candidates[i];
        }
    }
    return nearest;
}
