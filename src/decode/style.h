/* The choices in how the text of the listing spells values. */
#ifndef DECODE_STYLE_H
#define DECODE_STYLE_H

#include <stdbool.h>

enum hex_style {
    HEX_NEVER,
    HEX_ESCAPES,     /* in place of octal */
    HEX_BINARY_TEXT, /* every byte of a string that is not plain text: -x */
    HEX_ALWAYS,      /* -xx */
};

enum constant_style { CONSTANTS_NAMED, CONSTANTS_NUMERIC, CONSTANTS_BOTH };

/* A zeroed one is the usual way. */
struct listing_style {
    enum hex_style hex;            /* -x */
    enum constant_style constants; /* -X */
    bool argument_names;           /* -N */
};

#endif
