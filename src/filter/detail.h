/* Which calls are shown in more or less detail than usual. The source and the listing share this,
 * so that what is shown has been captured. A zeroed detail, or a null one, changes nothing. */
#ifndef FILTER_DETAIL_H
#define FILTER_DETAIL_H

#include "decode/decode.h"
#include "filter/number_set.h"
#include "filter/selection.h"

struct detail {
    struct selection *raw; /* each of these two may be null */
    struct selection *shallow;
    struct number_set dumped_reads; /* descriptors */
    struct number_set dumped_writes;
    bool exec_arguments;
    bool exec_environment;
};

/* How far a stream has exec's lists. The rest is zero. */
struct detail detail_of_start(const struct event_start *start);
void detail_free(struct detail *detail);

/* In each of these, the row is null for an unknown call. */
void detail_deepen(const struct detail *detail, const struct call_row *row,
                   struct decode_depth *depth);
void detail_flatten(const struct detail *detail, const struct event_call *call,
                    const struct call_row *row, struct evidence *evidence,
                    struct decode_depth *depth);
bool detail_may_dump(const struct detail *detail, const struct call_row *row);
bool detail_dumps(const struct detail *detail, const struct event_call *call,
                  const struct call_row *row, struct evidence *evidence);

#endif
