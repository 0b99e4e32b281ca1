/* One item of a SET: a name, number, class or pattern, with its ? and @ABI but without its !. */
#ifndef FILTER_SET_ITEM_H
#define FILTER_SET_ITEM_H

#include "filter/call_set.h"
#include "filter/selection.h"

/* Puts the item's calls in the sets, or takes them out. The item has no spaces, and is changed. */
bool set_item_apply(struct call_set sets[WIDTH_COUNT], char *item, bool included,
                    enum selection_naming naming, struct error *error);

/* Adds the item that means just these forms of the call with NAMING_EXACT. */
void set_item_add_call(struct buffer *out, enum call_id id, enum call_form forms);
/* What confines an item to the width. */
const char *set_item_suffix(enum width width);

#endif
