/* The words for a block device's requests. */
#ifndef EVENT_REQUEST_H
#define EVENT_REQUEST_H

#include "sctrace/event.h"

const char *disk_operation_name(enum disk_operation operation);

#endif
