#include "event/request.h"

const char *disk_operation_name(enum disk_operation operation)
{
    static const char *const names[DISK_OPERATIONS] = {"read", "write", "flush", "discard",
                                                       "other"};

    return names[operation];
}
