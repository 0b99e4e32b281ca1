/* The notation of the rows under abi/calls/. */
#ifndef ABI_ROW_H
#define ABI_ROW_H

#include "abi/call.h"

#define CALL(call, class_bits, trait_bits, ...) \
    const struct call_row call_row_##call = {   \
        .name = #call, .id = CALL_##call, .classes = (class_bits), .traits = (trait_bits)}

#endif
