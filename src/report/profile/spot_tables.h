/* The tables of a profile. */
#ifndef REPORT_PROFILE_SPOT_TABLES_H
#define REPORT_PROFILE_SPOT_TABLES_H

#include "report/profile/hot_spots.h"

enum { SPOT_COLUMN_COUNT = 24 };

struct spot_tables {
    const struct hot_spots *spots;
    const struct owners *owners;
    const uint64_t *owner_weights; /* by number */
    bool timed;
    bool wall;
    struct column columns[SPOTS_COUNT][SPOT_COLUMN_COUNT]; /* room that outlives the sheet */
};

void spot_tables_add(struct spot_tables *tables, struct sheet *sheet);

#endif
