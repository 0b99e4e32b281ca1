/* The notation of the rows, types and constants under abi/calls/. See docs/decoding.md. */
#ifndef ABI_ROW_H
#define ABI_ROW_H

#include "abi/call.h"
#include "abi/scalars.h"

#include <errno.h>

#define CALL(call, class_bits, trait_bits, ...) \
    CALL_WITH(call, class_bits, trait_bits, (), __VA_ARGS__)

/* For a call that waits, polls or moves data. That is said in parentheses, with the macros below.
 */
#define CALL_WITH(call, class_bits, trait_bits, behaviour, ...)                 \
    const struct call_row call_row_##call = {.name = #call,                     \
                                             .id = CALL_##call,                 \
                                             .classes = (class_bits),           \
                                             .traits = (trait_bits),            \
                                             .arguments = MEMBERS(__VA_ARGS__), \
                                             UNWRAP behaviour}
#define UNWRAP(...) __VA_ARGS__

/* The formatter would spread each of these over several lines. */
/* clang-format off */
#define MEMBERS(...) ((const struct member[]){__VA_ARGS__, {0}})
#define NO_ARGUMENTS {0}

/* Behaviour: see abi/behaviour.h. */
#define INTERRUPTED(how) .wait.interruption = INTERRUPTION_##how
#define TIMED(form, position, expired) .wait.timeout = TIMEOUT_##form, .wait.argument = (position), .wait.result = (expired)
#define POLLS(family) .polls = true, .polling = POLLING_##family
#define MOVES(form, source, target, length, flags) .data.layout = DATA_##form, .data.from = (source), .data.to = (target), .data.size = (length), .data.socket_flags = (flags)
#define READS(form) MOVES(form, 0, NO_ARGUMENT, 2, NO_ARGUMENT)
#define WRITES(form) MOVES(form, NO_ARGUMENT, 0, 2, NO_ARGUMENT)
#define COPIES(source, target, length) MOVES(FILE, source, target, length, NO_ARGUMENT)
#define RECEIVES(form, flags) MOVES(form, 0, NO_ARGUMENT, 2, flags), RECEIVE_TIMEOUT
#define SENDS(form, flags) MOVES(form, NO_ARGUMENT, 0, 2, flags), SEND_TIMEOUT
#define RECEIVE_TIMEOUT INTERRUPTED(FAILS), TIMED(SO_RCVTIMEO, 0, -EAGAIN)
#define SEND_TIMEOUT INTERRUPTED(FAILS), TIMED(SO_SNDTIMEO, 0, -EAGAIN)
#define WITH_ADDRESS .data.has_address = true
#define KEEPS_SOURCE .data.keeps_source = true
#define FINISHED_BY(call) .data.can_be_finished = true, .data.finisher = CALL_##call

/* Tables of constants. */
#define NAMED(number, symbol) {.name = #symbol, .value = (number)}
#define NAMED_IN(set, number, symbol) {.name = #symbol, .value = (number), ONLY(set)}
#define BIT(number, symbol) {.name = "1<<" #symbol, .value = UINT64_C(1) << (number)}
#define FIELD(bits, number, symbol) {.name = #symbol, .value = (number), .mask = (bits)}
#define COMMAND(number, symbol, ...) {.name = #symbol, .value = (number), .members = MEMBERS(__VA_ARGS__)}
#define END(comment) {.unknown = (comment)}

/* Types. Each gives a pointer. A size of WORD is that of a long. */
#define WORD 0
#define TYPE(...) (&(const struct type){__VA_ARGS__})
#define ENUM_OF(bytes, table) TYPE(.format = FORMAT_ENUM, .size = (bytes), .constants = (table))
#define FLAGS_OF(bytes, table) TYPE(.format = FORMAT_FLAGS, .size = (bytes), .constants = (table))
#define SHOWN_BY(bytes, function) TYPE(.size = (bytes), .show = (function))
#define ARRAY_OF(element, number) TYPE(TYPE_ARRAY, .target = (element), .count = (number))
#define CHARS(number) TYPE(TYPE_STRING, .count = (number))
#define BLOB(most, function) TYPE(TYPE_BLOB, .count = (most), .show = (function))
#define IRREGULAR(function) TYPE(TYPE_IRREGULAR, .show = (function))
#define POINTER(when, to, ...) TYPE(TYPE_POINTER, .direction = DIRECTION_##when, .target = (to), __VA_ARGS__)

/* These go between the braces of a `struct type`. */
#define STRUCT(...) .kind = TYPE_STRUCT, .members = MEMBERS(__VA_ARGS__)
#define GROWING(...) STRUCT(__VA_ARGS__), .grows = true
#define ORDER(...) .order = ((const char *const[]){__VA_ARGS__, NULL})

/* The length behind a pointer. */
#define LEN(position) .length = {LENGTH_SIBLING, (position)}
#define LEN_INT(position) .length = {LENGTH_INT, (position)}
#define LEN_BITS(position) .length = {LENGTH_BITS, (position)}
#define LEN_RESULT(position) .length = {LENGTH_RESULT, (position)}
#define LEN_POINTED(position) .length = {LENGTH_POINTED, (position)}
#define LEN_TRANSFER(position) .length = {LENGTH_TRANSFER, (position)}
#define LEN_ARGUMENT(position) .length = {LENGTH_ARGUMENT, (position)}

/* Options, which may follow the name of a member. */
#define VERBOSE .verbose = true
#define UNLESS_ZERO .sparse = true
#define OR_NONZERO .sparse = true
#define FOLDED .folded = true
#define LABELED .labeled = true
#define HIDDEN .role = ROLE_HIDDEN
#define ONLY(set) .abis = ABIS_##set
#define AT(position) .slot = ((position) + 1)
#define IF_SET(position, bits) .test = {(bits), 0, (position), true}
#define IF_NONZERO(position) IF_SET(position, UINT64_MAX)
#define IF_RESULT IF_NONZERO(SIBLING_RESULT)
#define IF_EQUAL(position, bits, number) .test = {(bits), (number), (position), false}
#define IF_DIFFERENT(position, bits, number) .test = {(bits), (number), (position), true}

/* Members. */
#define VALUE(id, of, ...) {.name = #id, .type = (of), __VA_ARGS__}
#define INT(id, ...) {.name = #id, .type = &type_int, __VA_ARGS__}
#define UINT(id, ...) {.name = #id, .type = &type_uint, __VA_ARGS__}
#define HEX(id, ...) {.name = #id, .type = &type_hex, __VA_ARGS__}
#define LONG(id, ...) {.name = #id, .type = &type_long, __VA_ARGS__}
#define SIZE(id, ...) {.name = #id, .type = &type_size, __VA_ARGS__}
#define RAW(id, ...) {.name = #id, .type = &type_raw, __VA_ARGS__}
#define U8(id, ...) {.name = #id, .type = &type_u8, __VA_ARGS__}
#define U16(id, ...) {.name = #id, .type = &type_u16, __VA_ARGS__}
#define SHORT(id, ...) {.name = #id, .type = &type_short, __VA_ARGS__}
#define HEX8(id, ...) {.name = #id, .type = &type_hex8, __VA_ARGS__}
#define HEX16(id, ...) {.name = #id, .type = &type_hex16, __VA_ARGS__}
#define U64(id, ...) {.name = #id, .type = &type_u64, __VA_ARGS__}
#define HEX64(id, ...) {.name = #id, .type = &type_hex64, __VA_ARGS__}
#define OFFSET(id, ...) {.name = #id, .type = &type_s64, __VA_ARGS__}
#define ADDRESS(id, ...) {.name = #id, .type = &type_address, __VA_ARGS__}
#define FD(id, ...) {.name = #id, .type = &type_fd, __VA_ARGS__}
#define OPTIONAL_FD(id, ...) {.name = #id, .type = &type_optional_fd, __VA_ARGS__}
#define DIRFD(id, ...) {.name = #id, .type = &type_dirfd, __VA_ARGS__}
#define PID(id, ...) {.name = #id, .type = &type_pid, __VA_ARGS__}
#define ID(id, ...) {.name = #id, .type = &type_id, __VA_ARGS__}
#define MODE(id, ...) {.name = #id, .type = &type_mode, __VA_ARGS__}
#define SIGNAL(id, ...) {.name = #id, .type = &type_signal, __VA_ARGS__}
#define PATH(id, ...) {.name = #id, .type = &type_path_in, __VA_ARGS__}
#define STRING(id, ...) {.name = #id, .type = &type_string_in, __VA_ARGS__}
#define ENUM(id, table, ...) {.name = #id, .type = ENUM_OF(4, table), __VA_ARGS__}
#define FLAGS(id, table, ...) {.name = #id, .type = FLAGS_OF(4, table), __VA_ARGS__}
#define PADDING(bytes, ...) {.name = "", .type = TYPE(TYPE_BYTES, .count = (bytes)), HIDDEN, __VA_ARGS__}
#define RESERVED(id, bytes) {.name = #id, .type = TYPE(TYPE_BYTES, .count = (bytes), .style = TEXT_HEX), UNLESS_ZERO}

/* Pointers. What follows the target is its length; for options, use VALUE and POINTER. */
#define IN(id, to, ...) {.name = #id, .type = POINTER(IN, to, __VA_ARGS__)}
#define OUT(id, to, ...) {.name = #id, .type = POINTER(OUT, to, __VA_ARGS__)}
#define IN_OUT(id, to, ...) {.name = #id, .type = POINTER(IN_OUT, to, __VA_ARGS__)}
#define ANSWERED(id, to, ...) {.name = #id, .type = POINTER(ANSWERED, to, __VA_ARGS__)}
#define IN_BYTES(id, length) {.name = #id, .type = POINTER(IN, &type_bytes, length)}
#define OUT_BYTES(id, length) {.name = #id, .type = POINTER(OUT, &type_bytes, length)}

/* Members that only a call has. */
#define RESULT(of) {.name = "ret", .type = (of), .role = ROLE_RESULT}
#define NOTE(id, of, ...) {.name = #id, .type = (of), .role = ROLE_NOTE, __VA_ARGS__}
#define SWITCH_BITS(position, bits, table) {.type = TYPE(TYPE_SWITCH, .constants = (table)), .test = {.mask = (bits), .sibling = (position)}}
#define SWITCH(position, table) SWITCH_BITS(position, UINT32_MAX, table)
#define UNTYPED(number) {.type = TYPE(TYPE_UNTYPED, .count = (number))}
#define ARGUMENT_BLOCK(number, ...) {.name = "arguments", .type = TYPE(TYPE_ARGUMENT_BLOCK, .count = (number)), __VA_ARGS__}
/* clang-format on */

#endif
