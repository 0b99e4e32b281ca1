/* The samples of a profile by the whole chain of callers, for text. */
#ifndef REPORT_PROFILE_CALL_TREE_H
#define REPORT_PROFILE_CALL_TREE_H

#include "report/common/owners.h"

struct function;

/* Zeroed, it is empty and ready. Once it is full, a new chain counts only as far as it is known. */
struct call_tree {
    struct keyed_table branches;
};

/* An owner's root, and from there a branch for each function, outermost first. Each call adds the
 * weight, and gives null if the tree is full or too deep. A function that calls itself is one
 * branch. */
struct branch *call_tree_enter(struct call_tree *tree, uint32_t owner, uint64_t weight);
struct branch *call_tree_descend(struct call_tree *tree, struct branch *caller,
                                 const struct function *function, uint64_t weight);
void call_tree_end(struct branch *innermost, uint64_t weight);
void call_tree_free(struct call_tree *tree);

/* Shares are of the `whole`. Small branches are folded until the tree is short. */
void call_tree_add_table(const struct call_tree *tree, const struct owners *owners, uint64_t whole,
                         const struct report_options *options, struct sheet *sheet);

#endif
