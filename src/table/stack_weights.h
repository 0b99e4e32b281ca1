/* Sums of weights by stack, which make folded stacks and flame graphs. Zeroed, it is ready. */
#ifndef TABLE_STACK_WEIGHTS_H
#define TABLE_STACK_WEIGHTS_H

#include "model/stacks.h"

struct stack_weights {
    struct stack_weight *by_key;
    struct buffer key;
};

/* The root goes before the outermost frame, as a command's name does, and the leaf after the
 * innermost, as a call's. The stack and the leaf may be null. The stack must outlive the table. */
void stack_weights_add(struct stack_weights *weights, const char *root, const struct stack *stack,
                       const char *leaf, uint64_t weight);
void stack_weights_free(struct stack_weights *weights);

/* The path is escaped names, outermost first, with semicolons between them and none within. An
 * interpreted function is "NAME (FILE)". */
typedef void stack_weights_visitor(void *context, const char *path, uint64_t weight);

/* Visits each path once, in the order of strcmp. Stacks that differ only in addresses share one. */
void stack_weights_visit(const struct stack_weights *weights, stack_weights_visitor *visit,
                         void *context);
/* Appends a line for each path: "PATH WEIGHT". */
void stack_weights_fold(const struct stack_weights *weights, struct buffer *out);

#endif
