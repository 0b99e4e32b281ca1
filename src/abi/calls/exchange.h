/* Structures in which the program fills some members, and the kernel the others. */
#ifndef ABI_CALLS_EXCHANGE_H
#define ABI_CALLS_EXCHANGE_H

#include "abi/type.h"

/* A pointer to one. Its ANSWER members are shown only after success, as the call left them. */
/* clang-format off */
#define EXCHANGE(id, ...) VALUE(id, POINTER(REVISED, TYPE(__VA_ARGS__, .show = show_exchange)))
#define ANSWER .answer = true
/* For one that the program may fill too. A refused call shows that question, unless it is 0. */
#define ASKED_AND_ANSWERED ANSWER, UNLESS_ZERO
/* clang-format on */

type_show show_exchange;

#endif
