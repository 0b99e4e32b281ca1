/* Requests to block devices. Where a number holds the size of a long, each ABI has its own. */
#include "abi/calls/exchange.h"
#include "abi/calls/ioctl.h"
#include "abi/row.h"

static const struct constant partition_operations[] = {
    NAMED(1, BLKPG_ADD_PARTITION),
    NAMED(2, BLKPG_DEL_PARTITION),
    NAMED(3, BLKPG_RESIZE_PARTITION),
    END("BLKPG_???"),
};
static const struct constant loop_flags[] = {
    NAMED(0x1, LO_FLAGS_READ_ONLY),
    NAMED(0x4, LO_FLAGS_AUTOCLEAR),
    NAMED(0x8, LO_FLAGS_PARTSCAN),
    NAMED(0x10, LO_FLAGS_DIRECT_IO),
    END("LO_FLAGS_???"),
};

#define OLD_DEVICE(id) \
    RAW(id, VERBOSE, ONLY(X86_64)), HEX16(id, VERBOSE, ONLY(I386)), HEX(id, VERBOSE, ONLY(AARCH64))

static const struct type partition = {STRUCT(OFFSET(start), OFFSET(length), INT(pno),
                                             VALUE(devname, CHARS(64)), VALUE(volname, CHARS(64)))};
static const struct type partition_change = {
    STRUCT(ENUM(op, partition_operations), INT(flags), INT(datalen), IN(data, &partition))};
static const struct type geometry = {STRUCT(U8(heads), U8(sectors), U16(cylinders), SIZE(start))};
static const struct type zone_range = {STRUCT(U64(sector), U64(nr_sectors))};
static const struct type loop_info64 = {
    STRUCT(HEX64(lo_device, VERBOSE), U64(lo_inode, VERBOSE), HEX64(lo_rdevice, VERBOSE),
           HEX64(lo_offset), U64(lo_sizelimit, VERBOSE), UINT(lo_number),
           UINT(lo_encrypt_type, UNLESS_ZERO), UINT(lo_encrypt_key_size, UNLESS_ZERO),
           FLAGS(lo_flags, loop_flags), VALUE(lo_file_name, CHARS(64)), PADDING(112))};
static const struct type loop_info = {
    STRUCT(INT(lo_number), OLD_DEVICE(lo_device), SIZE(lo_inode, VERBOSE), OLD_DEVICE(lo_rdevice),
           HEX(lo_offset), INT(lo_encrypt_type, UNLESS_ZERO), INT(lo_encrypt_key_size, UNLESS_ZERO),
           FLAGS(lo_flags, loop_flags), VALUE(lo_name, CHARS(64)))};
static const struct type loop_config = {
    STRUCT(FD(fd), UINT(block_size), VALUE(info, &loop_info64))};

#define RANGE IN(arg, ARRAY_OF(&type_u64, 2))
#define TRACE_SETUP                                                                              \
    EXCHANGE(arg,                                                                                \
             STRUCT(VALUE(name, CHARS(32), ANSWER), U16(act_mask), UINT(buf_size), UINT(buf_nr), \
                    U64(start_lba), U64(end_lba), PID(pid)),                                     \
             ORDER("act_mask", "buf_size", "buf_nr", "start_lba", "end_lba", "pid", "name"))

const struct constant ioctl_block_requests[] = {
    COMMAND(0x301, HDIO_GETGEO, OUT(arg, &geometry)),
    COMMAND(0x125d, BLKROSET, IN(arg, &type_int)),
    COMMAND(0x125e, BLKROGET, OUT(arg, &type_int)),
    COMMAND(0x125f, BLKRRPART, NO_ARGUMENTS),
    COMMAND(0x1260, BLKGETSIZE, OUT(arg, &type_size)),
    COMMAND(0x1261, BLKFLSBUF, NO_ARGUMENTS),
    COMMAND(0x1262, BLKRASET, SIZE(arg)),
    COMMAND(0x1263, BLKRAGET, OUT(arg, &type_long)),
    COMMAND(0x1264, BLKFRASET, SIZE(arg)),
    COMMAND(0x1265, BLKFRAGET, OUT(arg, &type_long)),
    COMMAND(0x1267, BLKSECTGET, OUT(arg, &type_u16)),
    COMMAND(0x1268, BLKSSZGET, OUT(arg, &type_int)),
    COMMAND(0x1269, BLKPG, IN(arg, &partition_change)),
    COMMAND(0x1274, BLKTRACESTART, NO_ARGUMENTS),
    COMMAND(0x1275, BLKTRACESTOP, NO_ARGUMENTS),
    COMMAND(0x1276, BLKTRACETEARDOWN, NO_ARGUMENTS),
    COMMAND(0x1277, BLKDISCARD, RANGE),
    COMMAND(0x1278, BLKIOMIN, OUT(arg, &type_uint)),
    COMMAND(0x1279, BLKIOOPT, OUT(arg, &type_uint)),
    COMMAND(0x127a, BLKALIGNOFF, OUT(arg, &type_int)),
    COMMAND(0x127b, BLKPBSZGET, OUT(arg, &type_uint)),
    COMMAND(0x127c, BLKDISCARDZEROES, OUT(arg, &type_uint)),
    COMMAND(0x127d, BLKSECDISCARD, RANGE),
    COMMAND(0x127e, BLKROTATIONAL, OUT(arg, &type_u16)),
    COMMAND(0x127f, BLKZEROOUT, RANGE),
    COMMAND(0x4c00, LOOP_SET_FD, FD(arg)),
    COMMAND(0x4c01, LOOP_CLR_FD, NO_ARGUMENTS),
    COMMAND(0x4c02, LOOP_SET_STATUS, IN(arg, &loop_info)),
    COMMAND(0x4c03, LOOP_GET_STATUS, OUT(arg, &loop_info)),
    COMMAND(0x4c04, LOOP_SET_STATUS64, IN(arg, &loop_info64)),
    COMMAND(0x4c05, LOOP_GET_STATUS64, OUT(arg, &loop_info64)),
    COMMAND(0x4c06, LOOP_CHANGE_FD, FD(arg)),
    COMMAND(0x4c07, LOOP_SET_CAPACITY, NO_ARGUMENTS),
    COMMAND(0x4c08, LOOP_SET_DIRECT_IO, SIZE(arg)),
    COMMAND(0x4c09, LOOP_SET_BLOCK_SIZE, SIZE(arg)),
    COMMAND(0x4c0a, LOOP_CONFIGURE, IN(arg, &loop_config)),
    COMMAND(0x4c80, LOOP_CTL_ADD, INT(arg)),
    COMMAND(0x4c81, LOOP_CTL_REMOVE, INT(arg)),
    COMMAND(0x4c82, LOOP_CTL_GET_FREE, NO_ARGUMENTS),
    COMMAND(0x40041271, BLKBSZSET, IN(arg, &type_int)),
    COMMAND(0x40081271, BLKBSZSET, IN(arg, &type_int)),
    COMMAND(0x40101283, BLKRESETZONE, IN(arg, &zone_range)),
    COMMAND(0x40101286, BLKOPENZONE, IN(arg, &zone_range)),
    COMMAND(0x40101287, BLKCLOSEZONE, IN(arg, &zone_range)),
    COMMAND(0x40101288, BLKFINISHZONE, IN(arg, &zone_range)),
    COMMAND(0x80041270, BLKBSZGET, OUT(arg, &type_int)),
    COMMAND(0x80041272, BLKGETSIZE64, OUT(arg, &type_u64)),
    COMMAND(0x80041284, BLKGETZONESZ, OUT(arg, &type_uint)),
    COMMAND(0x80041285, BLKGETNRZONES, OUT(arg, &type_uint)),
    COMMAND(0x80081270, BLKBSZGET, OUT(arg, &type_int)),
    COMMAND(0x80081272, BLKGETSIZE64, OUT(arg, &type_u64)),
    COMMAND(0x80081280, BLKGETDISKSEQ, OUT(arg, &type_u64)),
    COMMAND(0xc0401273, BLKTRACESETUP, TRACE_SETUP),
    COMMAND(0xc0481273, BLKTRACESETUP, TRACE_SETUP),
    END(NULL),
};
