/* The text of --list-calls. */
#ifndef CLI_CALL_LIST_H
#define CLI_CALL_LIST_H

#include "filter/selection.h"

/* One call a line, by name, each spelt so that it is a SET of its own. */
void call_list_add(struct buffer *out, const struct selection *selection);
/* Says that no call matched, and which other calls -t would select for an exact SET, if one is
 * given. */
void call_list_note_no_match(const struct selection *selection, const char *exact_set);

#endif
