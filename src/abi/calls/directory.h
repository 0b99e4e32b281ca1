/* Entries of directories. Each type is the part before the name. */
#ifndef ABI_CALLS_DIRECTORY_H
#define ABI_CALLS_DIRECTORY_H

#include "abi/type.h"

extern const struct type type_dirent;
extern const struct type type_dirent64;
extern const struct constant dirent_kinds[];

type_show show_dirents;
type_show show_old_dirent;

#endif
