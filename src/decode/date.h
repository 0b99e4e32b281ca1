/* The comment that gives a time as a date in the local zone. */
#ifndef DECODE_DATE_H
#define DECODE_DATE_H

#include "decode/walk.h"

/* The fraction has that many digits. Adds nothing for a time that is zero or not valid. */
void date_comment(struct walk *walk, int64_t seconds, uint64_t fraction, unsigned digits);

#endif
