/* System V IPC. */
#ifndef ABI_CALLS_IPC_H
#define ABI_CALLS_IPC_H

#include "abi/type.h"

enum { IPC_WIDE = 0x100 }; /* IPC_64, in a command */

type_show show_ipc_flags; /* names, then the mode */
type_show show_ipc_command;
type_show show_ipc_state; /* a structure, or its type's target if the call uses the old layout */
type_show show_queued_message;
type_show show_attached_address;

#endif
