/* The rules of a frame, as rules.c makes them and rules_apply.c follows them. */
#ifndef SYMBOLS_RULES_FORM_H
#define SYMBOLS_RULES_FORM_H

#include "symbols/rules.h"

enum { MOST_OPERATIONS = 32, FRAME_ADDRESS = FRAME_REGISTER_COUNT };

/* The operations of a DWARF expression. Each that ends one stores its value. */
struct operation {
    uint64_t operand;
    uint8_t code;
    uint8_t source; /* a register */
    uint8_t target; /* a register, or FRAME_ADDRESS */
    bool is_last;
};

enum rules_kind { RULES_OPERATIONS, RULES_OUTERMOST, RULES_SIZE, RULES_CONTEXT };

struct frame_rules {
    enum rules_kind kind;
    bool ends_signal;
    uint8_t return_register;
    uint32_t size;
    struct signal_context context;
    size_t count;
    struct operation operations[];
};

#endif
