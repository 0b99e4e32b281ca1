/* Times, as other families use them. The plain ones are made of longs; *64 is so in every ABI. */
#ifndef ABI_CALLS_TIME_H
#define ABI_CALLS_TIME_H

#include "abi/type.h"

extern const struct constant clock_ids[];

extern const struct type type_timespec;
extern const struct type type_timespec64;
extern const struct type type_timeval;
extern const struct type type_seconds; /* since the epoch, with the date */
extern const struct type type_ticks;
extern const struct type type_sigevent;

type_show show_seconds;
type_show show_ticks;
type_show show_date;      /* alone, for a note */
type_show show_time_left; /* for a note: the later state of a revised timeout */
type_show show_dated;     /* a structure of seconds and their fraction, with the date */
type_show show_file_time; /* likewise, or UTIME_NOW or UTIME_OMIT */
type_show show_sigevent;

#endif
