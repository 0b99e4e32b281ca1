#include "abi/scalars.h"

enum { LONGEST_PATH = 4095 };

const struct type type_u8 = {.size = 1};
const struct type type_u16 = {.size = 2};
const struct type type_short = {.format = FORMAT_SIGNED, .size = 2};
const struct type type_int = {.format = FORMAT_SIGNED, .size = 4};
const struct type type_uint = {.size = 4};
const struct type type_hex8 = {.format = FORMAT_HEX, .size = 1};
const struct type type_hex16 = {.format = FORMAT_HEX, .size = 2};
const struct type type_hex = {.format = FORMAT_HEX, .size = 4};
const struct type type_s64 = {.format = FORMAT_SIGNED, .size = 8};
const struct type type_u64 = {.size = 8};
const struct type type_hex64 = {.format = FORMAT_HEX, .size = 8};
const struct type type_long = {.format = FORMAT_SIGNED};
const struct type type_size = {.format = FORMAT_UNSIGNED};
const struct type type_raw = {.format = FORMAT_HEX};
const struct type type_address = {.format = FORMAT_ADDRESS};
const struct type type_address64 = {.format = FORMAT_ADDRESS, .size = 8};
const struct type type_fd = {.format = FORMAT_FD, .size = 4};
const struct type type_optional_fd = {.format = FORMAT_OPTIONAL_FD, .size = 4};
const struct type type_dirfd = {.format = FORMAT_DIRFD, .size = 4};
const struct type type_pid = {.format = FORMAT_PID, .size = 4};
const struct type type_id = {.format = FORMAT_ID, .size = 4};
const struct type type_old_id = {.format = FORMAT_ID, .size = 4, .narrow_size = 2};
const struct type type_mode = {.format = FORMAT_OCTAL, .size = 2};
const struct type type_signal = {.format = FORMAT_SIGNAL, .size = 4};
const struct type type_bytes = {.kind = TYPE_BYTES};
const struct type type_hex_bytes = {.kind = TYPE_BYTES, .style = TEXT_HEX};
const struct type type_string = {.kind = TYPE_STRING};
const struct type type_path = {.kind = TYPE_STRING, .count = LONGEST_PATH};
const struct type type_string_in = {.kind = TYPE_POINTER, .target = &type_string};
const struct type type_path_in = {.kind = TYPE_POINTER, .target = &type_path};
