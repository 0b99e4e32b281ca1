/* Tells what to run to give a runtime's generated code its names, if much of it has none. */
#ifndef REPORT_COMMON_GENERATED_CODE_H
#define REPORT_COMMON_GENERATED_CODE_H

#include "report/common/input.h"
#include "table/sheet.h"

/* Zeroed, it is empty and ready. */
struct generated_code {
    uint64_t weight;
    uint64_t nameless_weight;
    const struct runtime *runtime; /* null until one is recognized */
    int32_t pid;
};

/* The stack may be null. */
void generated_code_add(struct generated_code *code, const struct task *task,
                        const struct stack *stack, uint64_t weight);
void generated_code_add_note(const struct generated_code *code, const struct model *model,
                             struct sheet *sheet);

#endif
