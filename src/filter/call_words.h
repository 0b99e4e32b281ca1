/* The words that stand for several calls: C functions and classes. */
#ifndef FILTER_CALL_WORDS_H
#define FILTER_CALL_WORDS_H

#include "abi/call.h"

/* Each list is words with a space between. A call may have a form, as in "statx:fd", and stands for
 * its variants too: with 64, 32 or _time64 behind it, or rt_ or old in front. */
struct call_family {
    const char *functions;
    const char *calls;
};

struct class_word {
    const char *name; /* with its percent signs */
    enum call_class class;
    bool outranks_call; /* bare, as in strace, even where a call has the same name */
};

/* Each table ends with a zeroed entry. */
extern const struct call_family call_families[];
extern const struct class_word class_words[];

#endif
