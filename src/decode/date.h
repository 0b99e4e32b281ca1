/* Times as dates in the local zone. A fraction of a second comes with its number of digits. */
#ifndef DECODE_DATE_H
#define DECODE_DATE_H

#include "decode/walk.h"

/* Both add nothing for a time that is zero or not valid. */
void date_add(struct buffer *out, int64_t seconds, uint64_t fraction, unsigned digits);
void date_comment(struct walk *walk, int64_t seconds, uint64_t fraction, unsigned digits);

#endif
