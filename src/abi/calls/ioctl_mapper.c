/* Requests to the device mapper. Each has the same header, and data at the offset that it gives. */
#include "abi/calls/exchange.h"
#include "abi/calls/file.h"
#include "abi/calls/forms.h"
#include "abi/calls/ioctl.h"
#include "abi/row.h"

static const struct constant flags[] = {
    NAMED(0x1, DM_READONLY_FLAG),
    NAMED(0x2, DM_SUSPEND_FLAG),
    NAMED(0x8, DM_PERSISTENT_DEV_FLAG),
    NAMED(0x10, DM_STATUS_TABLE_FLAG),
    NAMED(0x20, DM_ACTIVE_PRESENT_FLAG),
    NAMED(0x40, DM_INACTIVE_PRESENT_FLAG),
    NAMED(0x100, DM_BUFFER_FULL_FLAG),
    NAMED(0x200, DM_SKIP_BDGET_FLAG),
    NAMED(0x400, DM_SKIP_LOCKFS_FLAG),
    NAMED(0x800, DM_NOFLUSH_FLAG),
    NAMED(0x1000, DM_QUERY_INACTIVE_TABLE_FLAG),
    NAMED(0x2000, DM_UEVENT_GENERATED_FLAG),
    NAMED(0x4000, DM_UUID_FLAG),
    NAMED(0x8000, DM_SECURE_DATA_FLAG),
    NAMED(0x10000, DM_DATA_OUT_FLAG),
    NAMED(0x20000, DM_DEFERRED_REMOVE),
    NAMED(0x40000, DM_INTERNAL_SUSPEND_FLAG),
    NAMED(0x80000, DM_IMA_MEASUREMENT_FLAG),
    END("DM_???"),
};

#define VERSION VALUE(version, ARRAY_OF(&type_uint, 3))

static const struct type device = {.size = 8, .show = show_device};
static const struct type header = {
    STRUCT(VERSION, UINT(data_size), UINT(data_start), UINT(target_count, UNLESS_ZERO),
           INT(open_count, UNLESS_ZERO), FLAGS(flags, flags), UINT(event_nr, UNLESS_ZERO),
           PADDING(4), VALUE(dev, &device, UNLESS_ZERO), VALUE(name, CHARS(128), IF_SET(9, 0xff)),
           VALUE(uuid, CHARS(129), IF_SET(10, 0xff)))};
static const struct type target = {STRUCT(U64(sector_start), U64(length), INT(status, UNLESS_ZERO),
                                          UINT(next, HIDDEN), VALUE(target_type, CHARS(16)))};
static const struct type listed_device = {STRUCT(VALUE(dev, &device), UINT(next, HIDDEN)),
                                          .alignment = 1};
static const struct type listed_version = {STRUCT(UINT(next, HIDDEN), VERSION)};
static const struct type message = {STRUCT(U64(sector))};
static const struct type dependencies = {STRUCT(UINT(count), PADDING(4))};

/* The name of a structure's member here is the key of the text that follows it. */
#define REQUEST(...)                                                                    \
    VALUE(arg, TYPE(TYPE_IRREGULAR, .target = &header, .members = MEMBERS(__VA_ARGS__), \
                    .show = show_mapper_request))
#define PLAIN REQUEST(NO_ARGUMENTS)
#define TEXT(...) VALUE(data, &type_string, __VA_ARGS__)

const struct constant ioctl_mapper_requests[] = {
    COMMAND(0xc138fd00, DM_VERSION, PLAIN),
    COMMAND(0xc138fd01, DM_REMOVE_ALL, PLAIN),
    COMMAND(0xc138fd02, DM_LIST_DEVICES, REQUEST(VALUE(name, &listed_device, ANSWER))),
    COMMAND(0xc138fd03, DM_DEV_CREATE, PLAIN),
    COMMAND(0xc138fd04, DM_DEV_REMOVE, PLAIN),
    COMMAND(0xc138fd05, DM_DEV_RENAME, REQUEST(TEXT())),
    COMMAND(0xc138fd06, DM_DEV_SUSPEND, PLAIN),
    COMMAND(0xc138fd07, DM_DEV_STATUS, PLAIN),
    COMMAND(0xc138fd08, DM_DEV_WAIT, REQUEST(VALUE(string, &target, ANSWER))),
    COMMAND(0xc138fd09, DM_TABLE_LOAD, REQUEST(VALUE(string, &target))),
    COMMAND(0xc138fd0a, DM_TABLE_CLEAR, PLAIN),
    COMMAND(0xc138fd0b, DM_TABLE_DEPS,
            REQUEST(VALUE(data, TRAILED(INHERITED, &dependencies, dev, &device, 0, 0), ANSWER))),
    COMMAND(0xc138fd0c, DM_TABLE_STATUS, REQUEST(VALUE(string, &target, ANSWER))),
    COMMAND(0xc138fd0d, DM_LIST_VERSIONS, REQUEST(VALUE(name, &listed_version, ANSWER))),
    COMMAND(0xc138fd0e, DM_TARGET_MSG, REQUEST(VALUE(message, &message), TEXT(ANSWER))),
    COMMAND(0xc138fd0f, DM_DEV_SET_GEOMETRY, REQUEST(TEXT())),
    COMMAND(0xc138fd10, DM_DEV_ARM_POLL, PLAIN),
    COMMAND(0xc138fd11, DM_GET_TARGET_VERSION, REQUEST(VALUE(name, &listed_version, ANSWER))),
    END(NULL),
};
