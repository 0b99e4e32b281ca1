/* Flags and modes of files. */
#ifndef ABI_CALLS_FILE_H
#define ABI_CALLS_FILE_H

#include "abi/type.h"

extern const struct constant open_flags[];
extern const struct constant descriptor_flags[]; /* those of open, without the access mode */
extern const struct constant at_flags[];
extern const struct constant file_mode_bits[];
extern const struct constant extended_file_flags[]; /* FS_XFLAG_* */

extern const struct type type_file_mode; /* its kind and its permissions */
extern const struct type type_device;

type_show show_file_mode;
type_show show_device;
type_show show_given_handle;
type_show show_taken_handle;

#endif
