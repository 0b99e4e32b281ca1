/* The generated tables behind abi/call.h. A call that lacks a row fails to link. */
#ifndef ABI_NUMBERS_H
#define ABI_NUMBERS_H

#include "abi/call.h"

extern const struct call_row *const call_rows[CALL_COUNT];
extern const struct call_row *const call_rows_x86_64[CALL_NUMBER_LIMIT];
extern const struct call_row *const call_rows_i386[CALL_NUMBER_LIMIT];
extern const struct call_row *const call_rows_aarch64[CALL_NUMBER_LIMIT];

#endif
