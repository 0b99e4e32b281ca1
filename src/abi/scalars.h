/* The plain types that every family of calls uses. */
#ifndef ABI_SCALARS_H
#define ABI_SCALARS_H

#include "abi/type.h"

extern const struct type type_u8;
extern const struct type type_u16;
extern const struct type type_short;
extern const struct type type_int;
extern const struct type type_uint;
extern const struct type type_hex8;
extern const struct type type_hex16;
extern const struct type type_hex;
extern const struct type type_s64;
extern const struct type type_u64;
extern const struct type type_hex64;
extern const struct type type_long;
extern const struct type type_size;      /* an unsigned long */
extern const struct type type_raw;       /* a word in hexadecimal */
extern const struct type type_address;   /* a pointer that is not followed */
extern const struct type type_address64; /* one that has 64 bits in every ABI */
extern const struct type type_fd;
extern const struct type type_optional_fd; /* 0 stands for none */
extern const struct type type_dirfd;
extern const struct type type_pid;
extern const struct type type_id;     /* of a user or group */
extern const struct type type_old_id; /* in the calls that have a twin named *32 */
extern const struct type type_mode;
extern const struct type type_signal;
extern const struct type type_bytes;
extern const struct type type_hex_bytes;
extern const struct type type_string;
extern const struct type type_path;
extern const struct type type_string_in;
extern const struct type type_path_in;

#endif
