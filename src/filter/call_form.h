/* Some calls do the work of two C functions, and only their arguments tell which. Each such call
 * has two named forms that can be selected apart, as in "clone:thread". */
#ifndef FILTER_CALL_FORM_H
#define FILTER_CALL_FORM_H

#include "abi/call.h"
#include "event/evidence.h"

/* A set of forms. A call that has no forms is selected with both or none. */
enum call_form { FORM_NONE = 0, FORM_FIRST = 1, FORM_SECOND = 2, FORM_BOTH = 3 };

/* Asks the evidence about the entry phase only. */
enum call_form call_form_of(const struct event_call *call, enum call_id id,
                            struct evidence *evidence);

/* Null, and FORM_NONE, if the call has no such form. */
const char *call_form_name(enum call_id id, enum call_form form);
enum call_form call_form_by_name(enum call_id id, const char *name);

#endif
