/* Mounts, swap and quotas. */
#ifndef ABI_CALLS_MOUNT_H
#define ABI_CALLS_MOUNT_H

#include "abi/type.h"

/* The part of a struct statmount before its strings. A member of type_statmount_text is the offset
 * of one string among them, and a member of type_statmount_texts follows the count of several. */
extern const struct type type_statmount;
extern const struct type type_statmount_text;
extern const struct type type_statmount_texts;

extern const struct constant quota_commands[]; /* in their place, above the kind of quota */
extern const struct constant quota_kinds[];

type_show show_statmount;
type_show show_swap_flags;
type_show show_quota_command;

#endif
