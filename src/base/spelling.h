/* Suggests the word that was probably meant. */
#ifndef BASE_SPELLING_H
#define BASE_SPELLING_H

#include <stddef.h>

/* The candidate that the fewest slips of the hand separate from what was typed, whatever its case.
 * The earliest wins a tie. Null if none is near. Null candidates are skipped. */
const char *spelling_nearest(const char *typed, const char *const *candidates, size_t count);

#endif
