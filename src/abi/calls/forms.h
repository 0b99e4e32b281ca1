/* Forms of values that several families share. The macros are for use with abi/row.h. */
#ifndef ABI_CALLS_FORMS_H
#define ABI_CALLS_FORMS_H

#include "abi/type.h"

/* clang-format off */
/* A number, with its name in a comment. */
#define ANNOTATED(bytes, table) TYPE(.size = (bytes), .constants = (table), .show = show_annotated)
/* A signed number, of which a few have names. */
#define NAMED_OR_SIGNED(bytes, table) TYPE(.size = (bytes), .constants = (table), .show = show_named_or_signed)
/* An int that is 0, or an error such as -EPERM. */
#define NEGATED_ERROR SHOWN_BY(4, show_negated_error)
/* Members that share an integer. The table has a FIELD for each, of which only the mask counts. */
#define BIT_FIELDS(bytes, table) TYPE(.size = (bytes), .constants = (table), .show = show_bit_fields)
/* One of the table's values, to which flags of the other table may be added. */
#define ENUM_WITH(table, flags) TYPE(.size = 4, .constants = (table), .target = FLAGS_OF(4, flags), .show = show_enum_with_flags)
/* An integer of that many bytes and that type, with its most significant byte first. */
#define NETWORK_ORDER(bytes, of) TYPE(.size = (bytes), .target = (of), .show = show_network_order)
/* At most that many bytes of elements, whose positions have the table's names. */
#define INDEXED(most, element, table) TYPE(TYPE_BLOB, .count = (most), .target = (element), .constants = (table), .show = show_indexed)
/* Whichever of the members has just as many bytes as there are, or else those bytes. */
#define BY_SIZE(most, ...) TYPE(TYPE_BLOB, .count = (most), .members = MEMBERS(__VA_ARGS__), .show = show_by_size)
/* Between the braces of a structure: it has the type of the first VARIANT that this member matches, if any. */
#define BY_MEMBER(position, table) LEN(position), .constants = (table), .show = show_variant
#define VARIANT(bits, number, symbol, of) {.name = #symbol, .value = (number), .mask = (bits), .type = (of)}
/* A pointer to a structure that an array follows. The least of the members at these positions is its length. */
#define TRAILED(when, head, id, element, position, room) TYPE(TYPE_IRREGULAR, .direction = DIRECTION_##when, .target = (head), .members = MEMBERS(VALUE(id, ARRAY_OF(element, 0))), LEN(position), .count = (room), .show = show_trailed)
/* A pointer to a structure whose member `size` says how long it is, with 0 for its first version. */
#define SELF_SIZED(to, first_size) TYPE(TYPE_IRREGULAR, .target = (to), .count = (first_size), .show = show_self_sized)
/* A pointer whose length the function works out from the argument at `position`. */
#define MEASURED(when, to, position, function, ...) TYPE(TYPE_IRREGULAR, .direction = DIRECTION_##when, .target = (to), LEN(position), .show = (function), __VA_ARGS__)
/* clang-format on */

type_show show_annotated;
type_show show_named_or_signed;
type_show show_negated_error;
type_show show_bit_fields;
type_show show_enum_with_flags;
type_show show_network_order;
type_show show_indexed;
type_show show_by_size;
type_show show_variant;
type_show show_trailed;
type_show show_self_sized;

/* For MEASURED. The argument is: */
type_show show_per_node;   /* one more than a number of bits; the elements are words */
type_show show_per_page;   /* a number of bytes, with an element for each page */
type_show show_per_member; /* the address of a structure, with the length at offset `count` */

#endif
