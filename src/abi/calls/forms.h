/* Forms of values that several families share. The macros are for use with abi/row.h. */
#ifndef ABI_CALLS_FORMS_H
#define ABI_CALLS_FORMS_H

#include "abi/type.h"

/* clang-format off */
/* A number, with its name in a comment. */
#define ANNOTATED(bytes, table) TYPE(.size = (bytes), .constants = (table), .show = show_annotated)
/* A signed number, of which a few have names. */
#define NAMED_OR_SIGNED(bytes, table) TYPE(.size = (bytes), .constants = (table), .show = show_named_or_signed)
/* Members that share an integer. The table has a FIELD for each, of which only the mask counts. */
#define BIT_FIELDS(bytes, table) TYPE(.size = (bytes), .constants = (table), .show = show_bit_fields)
/* A pointer to a structure whose member `size` says how long it is, with 0 for its first version. */
#define SELF_SIZED(to, first_size) TYPE(TYPE_IRREGULAR, .target = (to), .count = (first_size), .show = show_self_sized)
/* A pointer whose length the function works out from the argument at `position`. */
#define MEASURED(when, to, position, function, ...) TYPE(TYPE_IRREGULAR, .direction = DIRECTION_##when, .target = (to), LEN(position), .show = (function), __VA_ARGS__)
/* clang-format on */

type_show show_annotated;
type_show show_named_or_signed;
type_show show_bit_fields;
type_show show_self_sized;

/* For MEASURED. The argument is: */
type_show show_per_node;   /* one more than a number of bits; the elements are words */
type_show show_per_page;   /* a number of bytes, with an element for each page */
type_show show_per_member; /* the address of a structure, with the length at offset `count` */

#endif
