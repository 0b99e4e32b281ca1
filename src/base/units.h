/* Figures for people to read: three significant digits and a unit, in ASCII with no space. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include "base/buffer.h"

/* 850ns, 12.3us, 1.00ms, 59.9s; and from 1000 seconds, whole ones. */
void units_add_duration(struct buffer *out, uint64_t nanoseconds);

/* 512B, 1.50KiB, 1000KiB, 12.0GiB */
void units_add_bytes(struct buffer *out, uint64_t bytes);

/* 0.0%, 12.3%, 100% */
void units_add_percent(struct buffer *out, double percent);

#endif
