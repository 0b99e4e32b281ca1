/* Requests to btrfs. */
#include "abi/calls/exchange.h"
#include "abi/calls/forms.h"
#include "abi/calls/ioctl.h"
#include "abi/row.h"

static const struct constant volume_flags[] = {
    NAMED(0x1, BTRFS_SUBVOL_CREATE_ASYNC),   NAMED(0x2, BTRFS_SUBVOL_RDONLY),
    NAMED(0x4, BTRFS_SUBVOL_QGROUP_INHERIT), NAMED(0x8, BTRFS_DEVICE_SPEC_BY_ID),
    NAMED(0x10, BTRFS_SUBVOL_SPEC_BY_ID),    END("BTRFS_SUBVOL_???"),
};
static const struct constant limit_flags[] = {
    NAMED(0x1, BTRFS_QGROUP_LIMIT_MAX_RFER),
    NAMED(0x2, BTRFS_QGROUP_LIMIT_MAX_EXCL),
    NAMED(0x4, BTRFS_QGROUP_LIMIT_RSV_RFER),
    NAMED(0x8, BTRFS_QGROUP_LIMIT_RSV_EXCL),
    NAMED(0x10, BTRFS_QGROUP_LIMIT_RFER_CMPR),
    NAMED(0x20, BTRFS_QGROUP_LIMIT_EXCL_CMPR),
    END("BTRFS_QGROUP_LIMIT_???"),
};
static const struct constant scrub_flags[] = {
    NAMED(0x1, BTRFS_SCRUB_READONLY),
    END("BTRFS_SCRUB_???"),
};
static const struct constant info_flags[] = {
    NAMED(0x1, BTRFS_FS_INFO_FLAG_CSUM_INFO),
    NAMED(0x2, BTRFS_FS_INFO_FLAG_GENERATION),
    NAMED(0x4, BTRFS_FS_INFO_FLAG_METADATA_UUID),
    END("BTRFS_FS_INFO_FLAG_???"),
};
static const struct constant readable_features[] = {
    NAMED(0x1, BTRFS_FEATURE_COMPAT_RO_FREE_SPACE_TREE),
    NAMED(0x2, BTRFS_FEATURE_COMPAT_RO_FREE_SPACE_TREE_VALID),
    NAMED(0x4, BTRFS_FEATURE_COMPAT_RO_VERITY),
    NAMED(0x8, BTRFS_FEATURE_COMPAT_RO_BLOCK_GROUP_TREE),
    END("BTRFS_FEATURE_COMPAT_RO_???"),
};
static const struct constant needed_features[] = {
    NAMED(0x1, BTRFS_FEATURE_INCOMPAT_MIXED_BACKREF),
    NAMED(0x2, BTRFS_FEATURE_INCOMPAT_DEFAULT_SUBVOL),
    NAMED(0x4, BTRFS_FEATURE_INCOMPAT_MIXED_GROUPS),
    NAMED(0x8, BTRFS_FEATURE_INCOMPAT_COMPRESS_LZO),
    NAMED(0x10, BTRFS_FEATURE_INCOMPAT_COMPRESS_ZSTD),
    NAMED(0x20, BTRFS_FEATURE_INCOMPAT_BIG_METADATA),
    NAMED(0x40, BTRFS_FEATURE_INCOMPAT_EXTENDED_IREF),
    NAMED(0x80, BTRFS_FEATURE_INCOMPAT_RAID56),
    NAMED(0x100, BTRFS_FEATURE_INCOMPAT_SKINNY_METADATA),
    NAMED(0x200, BTRFS_FEATURE_INCOMPAT_NO_HOLES),
    NAMED(0x400, BTRFS_FEATURE_INCOMPAT_METADATA_UUID),
    NAMED(0x800, BTRFS_FEATURE_INCOMPAT_RAID1C34),
    NAMED(0x1000, BTRFS_FEATURE_INCOMPAT_ZONED),
    NAMED(0x2000, BTRFS_FEATURE_INCOMPAT_EXTENT_TREE_V2),
    NAMED(0x4000, BTRFS_FEATURE_INCOMPAT_RAID_STRIPE_TREE),
    NAMED(0x10000, BTRFS_FEATURE_INCOMPAT_SIMPLE_QUOTA),
    END("BTRFS_FEATURE_INCOMPAT_???"),
};
static const struct constant balance_flags[] = {
    NAMED(0x1, BTRFS_BALANCE_DATA),     NAMED(0x2, BTRFS_BALANCE_SYSTEM),
    NAMED(0x4, BTRFS_BALANCE_METADATA), NAMED(0x8, BTRFS_BALANCE_FORCE),
    NAMED(0x10, BTRFS_BALANCE_RESUME),  END("BTRFS_BALANCE_???"),
};
static const struct constant balance_states[] = {
    NAMED(0x1, BTRFS_BALANCE_STATE_RUNNING),
    NAMED(0x2, BTRFS_BALANCE_STATE_PAUSE_REQ),
    NAMED(0x4, BTRFS_BALANCE_STATE_CANCEL_REQ),
    END("BTRFS_BALANCE_STATE_???"),
};
static const struct constant balance_filters[] = {
    NAMED(0x1, BTRFS_BALANCE_ARGS_PROFILES),      NAMED(0x2, BTRFS_BALANCE_ARGS_USAGE),
    NAMED(0x4, BTRFS_BALANCE_ARGS_DEVID),         NAMED(0x8, BTRFS_BALANCE_ARGS_DRANGE),
    NAMED(0x10, BTRFS_BALANCE_ARGS_VRANGE),       NAMED(0x20, BTRFS_BALANCE_ARGS_LIMIT),
    NAMED(0x40, BTRFS_BALANCE_ARGS_LIMIT_RANGE),  NAMED(0x80, BTRFS_BALANCE_ARGS_STRIPES_RANGE),
    NAMED(0x100, BTRFS_BALANCE_ARGS_CONVERT),     NAMED(0x200, BTRFS_BALANCE_ARGS_SOFT),
    NAMED(0x400, BTRFS_BALANCE_ARGS_USAGE_RANGE), END("BTRFS_BALANCE_ARGS_???"),
};
static const struct constant balance_controls[] = {
    NAMED(1, BTRFS_BALANCE_CTL_PAUSE),
    NAMED(2, BTRFS_BALANCE_CTL_CANCEL),
    END("BTRFS_BALANCE_CTL_???"),
};
static const struct constant group_flags[] = {
    NAMED(0x1, BTRFS_BLOCK_GROUP_DATA),
    NAMED(0x2, BTRFS_BLOCK_GROUP_SYSTEM),
    NAMED(0x4, BTRFS_BLOCK_GROUP_METADATA),
    NAMED(0x8, BTRFS_BLOCK_GROUP_RAID0),
    NAMED(0x10, BTRFS_BLOCK_GROUP_RAID1),
    NAMED(0x20, BTRFS_BLOCK_GROUP_DUP),
    NAMED(0x40, BTRFS_BLOCK_GROUP_RAID10),
    NAMED(0x80, BTRFS_BLOCK_GROUP_RAID5),
    NAMED(0x100, BTRFS_BLOCK_GROUP_RAID6),
    NAMED(0x200, BTRFS_BLOCK_GROUP_RAID1C3),
    NAMED(0x400, BTRFS_BLOCK_GROUP_RAID1C4),
    NAMED(0x1000000000000, BTRFS_AVAIL_ALLOC_BIT_SINGLE),
    NAMED(0x2000000000000, BTRFS_SPACE_INFO_GLOBAL_RSV),
    END("BTRFS_BLOCK_GROUP_???"),
};
static const struct constant defragment_flags[] = {
    NAMED(0x1, BTRFS_DEFRAG_RANGE_COMPRESS),
    NAMED(0x2, BTRFS_DEFRAG_RANGE_START_IO),
    END("BTRFS_DEFRAG_RANGE_???"),
};
static const struct constant counter_flags[] = {
    NAMED(0x1, BTRFS_DEV_STATS_RESET),
    END("BTRFS_DEV_STATS_???"),
};
static const struct constant counters[] = {
    NAMED(0, BTRFS_DEV_STAT_WRITE_ERRS),      NAMED(1, BTRFS_DEV_STAT_READ_ERRS),
    NAMED(2, BTRFS_DEV_STAT_FLUSH_ERRS),      NAMED(3, BTRFS_DEV_STAT_CORRUPTION_ERRS),
    NAMED(4, BTRFS_DEV_STAT_GENERATION_ERRS), END("BTRFS_DEV_STAT_???"),
};
static const struct constant quota_controls[] = {
    NAMED(1, BTRFS_QUOTA_CTL_ENABLE),
    NAMED(2, BTRFS_QUOTA_CTL_DISABLE),
    NAMED(4, BTRFS_QUOTA_CTL_ENABLE_SIMPLE_QUOTA),
    END("BTRFS_QUOTA_CTL_???"),
};
static const struct constant send_flags[] = {
    NAMED(0x1, BTRFS_SEND_FLAG_NO_FILE_DATA), NAMED(0x2, BTRFS_SEND_FLAG_OMIT_STREAM_HEADER),
    NAMED(0x4, BTRFS_SEND_FLAG_OMIT_END_CMD), NAMED(0x8, BTRFS_SEND_FLAG_VERSION),
    NAMED(0x10, BTRFS_SEND_FLAG_COMPRESSED),  END("BTRFS_SEND_FLAG_???"),
};
static const struct constant replace_commands[] = {
    NAMED(0, BTRFS_IOCTL_DEV_REPLACE_CMD_START),
    NAMED(1, BTRFS_IOCTL_DEV_REPLACE_CMD_STATUS),
    NAMED(2, BTRFS_IOCTL_DEV_REPLACE_CMD_CANCEL),
    END("BTRFS_IOCTL_DEV_REPLACE_CMD_???"),
};
static const struct constant replace_states[] = {
    NAMED(0, BTRFS_IOCTL_DEV_REPLACE_STATE_NEVER_STARTED),
    NAMED(1, BTRFS_IOCTL_DEV_REPLACE_STATE_STARTED),
    NAMED(2, BTRFS_IOCTL_DEV_REPLACE_STATE_FINISHED),
    NAMED(3, BTRFS_IOCTL_DEV_REPLACE_STATE_CANCELED),
    NAMED(4, BTRFS_IOCTL_DEV_REPLACE_STATE_SUSPENDED),
    END("BTRFS_IOCTL_DEV_REPLACE_STATE_???"),
};

#define BITS(id, table, ...) VALUE(id, FLAGS_OF(8, table), __VA_ARGS__)
#define UUID(id, ...) VALUE(id, BLOB(16, show_uuid), __VA_ARGS__)
#define WIDE_FD(id) FD(id), PADDING(4)
/* Only a snapshot has a source. */
#define NO_FD PADDING(8)
#define NAMED_VOLUME(source) STRUCT(source, VALUE(name, CHARS(4088)))
#define VOLUME(source, ...)                                                              \
    STRUCT(source, BITS(flags, volume_flags), U64(size, IF_SET(1, 0x4)),                 \
           ADDRESS(qgroup_inherit, IF_SET(1, 0x4)), PADDING(4, ONLY(I386)), PADDING(16), \
           __VA_ARGS__)
#define REPLACEMENT(...) STRUCT(VALUE(cmd, ENUM_OF(8, replace_commands)), U64(result), __VA_ARGS__)

static const struct type volume = {NAMED_VOLUME(NO_FD)};
static const struct type snapshot = {NAMED_VOLUME(WIDE_FD(fd))};
static const struct type source = {STRUCT(WIDE_FD(fd), PADDING(8))};
static const struct type new_snapshot = {
    VOLUME(VALUE(source, &source, .flattened = true), VALUE(name, CHARS(4040)))};

static const struct constant numbered_volumes[] = {
    VARIANT(0x8, 0x8, DEVICE, TYPE(VOLUME(PADDING(16), U64(devid)))),
    VARIANT(0x10, 0x10, SUBVOL, TYPE(VOLUME(PADDING(16), U64(subvolid)))),
    END(NULL),
};
static const struct constant replacements[] = {
    VARIANT(
        UINT64_MAX, 0, START,
        TYPE(REPLACEMENT(VALUE(start, TYPE(STRUCT(U64(srcdevid), U64(cont_reading_from_srcdev_mode),
                                                  VALUE(srcdev_name, CHARS(1025)),
                                                  VALUE(tgtdev_name, CHARS(1025)))))))),
    VARIANT(UINT64_MAX, 1, STATUS,
            TYPE(REPLACEMENT(VALUE(
                status, TYPE(STRUCT(VALUE(replace_state, ENUM_OF(8, replace_states)),
                                    U64(progress_1000), U64(time_started), U64(time_stopped),
                                    U64(num_write_errors), U64(num_uncorrectable_read_errors))))))),
    END(NULL),
};

static const struct type any_volume = {VOLUME(PADDING(16), VALUE(name, CHARS(4040))),
                                       BY_MEMBER(1, numbered_volumes)};
static const struct type replacement = {REPLACEMENT(PADDING(2068), PADDING(4, ONLY(WIDE))),
                                        BY_MEMBER(0, replacements)};
static const struct type defragmentation = {STRUCT(
    U64(start), U64(len), BITS(flags, defragment_flags), UINT(extent_thresh), UINT(compress_type))};
static const struct type search_key = {STRUCT(U64(tree_id), U64(min_objectid), U64(max_objectid),
                                              U64(min_offset), U64(max_offset), U64(min_transid),
                                              U64(max_transid), UINT(min_type), UINT(max_type),
                                              UINT(nr_items), PADDING(36))};
static const struct type search = {STRUCT(VALUE(key, &search_key))};
static const struct type sized_search = {STRUCT(VALUE(key, &search_key), U64(buf_size))};
static const struct type spaces = {STRUCT(U64(space_slots), U64(total_spaces))};
static const struct type space = {
    STRUCT(BITS(flags, group_flags), U64(total_bytes), U64(used_bytes))};
static const struct type progress = {STRUCT(
    U64(data_extents_scrubbed), U64(tree_extents_scrubbed), U64(data_bytes_scrubbed),
    U64(tree_bytes_scrubbed), U64(read_errors), U64(csum_errors), U64(verify_errors), U64(no_csum),
    U64(csum_discards), U64(super_errors), U64(malloc_errors), U64(uncorrectable_errors),
    U64(corrected_errors), U64(last_physical), U64(unverified_errors))};
static const struct type file_system = {STRUCT(
    U64(max_id), U64(num_devices), UUID(fsid), UINT(nodesize), UINT(sectorsize),
    UINT(clone_alignment), U16(csum_type, IF_SET(8, 0x1)), U16(csum_size, IF_SET(8, 0x1)),
    BITS(flags, info_flags), U64(generation, IF_SET(8, 0x2)), UUID(metadata_uuid, IF_SET(8, 0x4)))};
static const struct type balance_part = {
    STRUCT(BITS(profiles, group_flags, IF_SET(8, 0x1)), U64(usage, IF_SET(8, 0x402)),
           U64(devid, IF_SET(8, 0x4)), U64(pstart, IF_SET(8, 0x8)), U64(pend, IF_SET(8, 0x8)),
           U64(vstart, IF_SET(8, 0x10)), U64(vend, IF_SET(8, 0x10)),
           BITS(target, group_flags, IF_SET(8, 0x100)), BITS(flags, balance_filters),
           U64(limit, IF_SET(8, 0x60)), UINT(stripes_min, IF_SET(8, 0x80)),
           UINT(stripes_max, IF_SET(8, 0x80)), PADDING(48))};
static const struct type balance = {
    STRUCT(BITS(flags, balance_flags), BITS(state, balance_states),
           VALUE(data, &balance_part, IF_SET(0, 0x1)), VALUE(meta, &balance_part, IF_SET(0, 0x4)),
           VALUE(sys, &balance_part, IF_SET(0, 0x2)),
           VALUE(stat, TYPE(STRUCT(U64(expected), U64(considered), U64(completed)))))};
static const struct type inode_paths = {
    STRUCT(U64(inum), U64(size), PADDING(32), VALUE(fspath, &type_address64))};
static const struct type logical_inodes = {STRUCT(U64(logical), U64(size), RESERVED(reserved, 24),
                                                  HEX64(flags), VALUE(inodes, &type_address64))};
static const struct type instant = {STRUCT(U64(sec), UINT(nsec))};
static const struct type received = {STRUCT(UUID(uuid), U64(stransid), U64(rtransid),
                                            VALUE(stime, &instant), VALUE(rtime, &instant),
                                            HEX64(flags))};
static const struct type sending = {STRUCT(
    WIDE_FD(send_fd), U64(clone_sources_count), IN(clone_sources, ARRAY_OF(&type_u64, 0), LEN(2)),
    U64(parent_root), BITS(flags, send_flags), UINT(version, IF_SET(5, 0x8)))};
static const struct type subvolume = {
    STRUCT(U64(treeid), VALUE(name, CHARS(256)), U64(parent_id), U64(dirid), U64(generation),
           HEX64(flags), UUID(uuid), UUID(parent_uuid, VERBOSE), UUID(received_uuid, VERBOSE),
           U64(ctransid, VERBOSE), U64(otransid, VERBOSE), U64(stransid, VERBOSE),
           U64(rtransid, VERBOSE), VALUE(ctime, &instant, VERBOSE), VALUE(otime, &instant, VERBOSE),
           VALUE(stime, &instant, VERBOSE), VALUE(rtime, &instant, VERBOSE))};
static const struct type quota_control = {STRUCT(VALUE(cmd, ENUM_OF(8, quota_controls)))};
static const struct type assignment = {STRUCT(U64(assign), HEX64(src), HEX64(dst))};
static const struct type new_group = {STRUCT(U64(create), HEX64(qgroupid))};
static const struct type group_limit = {
    STRUCT(HEX64(qgroupid), VALUE(lim, TYPE(STRUCT(BITS(flags, limit_flags), U64(max_rfer),
                                                   U64(max_excl), U64(rsv_rfer), U64(rsv_excl)))))};
static const struct type rescan = {STRUCT(HEX64(flags), U64(progress))};
static const struct type features = {STRUCT(HEX64(compat_flags),
                                            BITS(compat_ro_flags, readable_features),
                                            BITS(incompat_flags, needed_features))};

const struct constant ioctl_btrfs_requests[] = {
    COMMAND(0x50009401, BTRFS_IOC_SNAP_CREATE, IN(arg, &snapshot)),
    COMMAND(0x50009402, BTRFS_IOC_DEFRAG, ADDRESS(arg)),
    COMMAND(0x50009403, BTRFS_IOC_RESIZE, IN(arg, &volume)),
    COMMAND(0x50009404, BTRFS_IOC_SCAN_DEV, IN(arg, &volume)),
    COMMAND(0x50009405, BTRFS_IOC_FORGET_DEV, IN(arg, &volume)),
    COMMAND(0x5000940a, BTRFS_IOC_ADD_DEV, IN(arg, &volume)),
    COMMAND(0x5000940b, BTRFS_IOC_RM_DEV, IN(arg, &volume)),
    COMMAND(0x5000940e, BTRFS_IOC_SUBVOL_CREATE, IN(arg, &volume)),
    COMMAND(0x5000940f, BTRFS_IOC_SNAP_DESTROY, IN(arg, &volume)),
    COMMAND(0x90009427, BTRFS_IOC_DEVICES_READY, IN(arg, &volume)),
    COMMAND(0x9408, BTRFS_IOC_SYNC, NO_ARGUMENTS),
    COMMAND(0x941c, BTRFS_IOC_SCRUB_CANCEL, NO_ARGUMENTS),
    COMMAND(0x942e, BTRFS_IOC_QUOTA_RESCAN_WAIT, NO_ARGUMENTS),
    COMMAND(0x40309410, BTRFS_IOC_DEFRAG_RANGE, IN(arg, &defragmentation)),
    COMMAND(0xd0009411, BTRFS_IOC_TREE_SEARCH, IN_OUT(arg, &search)),
    COMMAND(0xc0709411, BTRFS_IOC_TREE_SEARCH_V2, IN_OUT(arg, &sized_search)),
    COMMAND(0xd0009412, BTRFS_IOC_INO_LOOKUP,
            IN_OUT(arg, TYPE(STRUCT(U64(treeid), U64(objectid),
                                    VALUE(name, CHARS(4080), IF_SET(2, 0xff)))))),
    COMMAND(0xd000943e, BTRFS_IOC_INO_LOOKUP_USER,
            EXCHANGE(arg, STRUCT(U64(dirid), U64(treeid), VALUE(name, CHARS(256), ANSWER),
                                 VALUE(path, CHARS(3824), ANSWER)))),
    COMMAND(0x40089413, BTRFS_IOC_DEFAULT_SUBVOL, IN(arg, &type_u64)),
    COMMAND(0xc0109414, BTRFS_IOC_SPACE_INFO,
            VALUE(arg, TRAILED(OUT, &spaces, spaces, &space, 1, 0))),
    COMMAND(0x80089418, BTRFS_IOC_START_SYNC, OUT(arg, &type_u64)),
    COMMAND(0x40089416, BTRFS_IOC_WAIT_SYNC, IN(arg, &type_u64)),
    COMMAND(0x50009417, BTRFS_IOC_SNAP_CREATE_V2, IN(arg, &new_snapshot)),
    COMMAND(0x50009418, BTRFS_IOC_SUBVOL_CREATE_V2, IN(arg, &any_volume)),
    COMMAND(0x5000943a, BTRFS_IOC_RM_DEV_V2, IN(arg, &any_volume)),
    COMMAND(0x5000943f, BTRFS_IOC_SNAP_DESTROY_V2, IN(arg, &any_volume)),
    COMMAND(0x80089419, BTRFS_IOC_SUBVOL_GETFLAGS, OUT(arg, FLAGS_OF(8, volume_flags))),
    COMMAND(0x4008941a, BTRFS_IOC_SUBVOL_SETFLAGS, IN(arg, FLAGS_OF(8, volume_flags))),
    COMMAND(0xc400941b, BTRFS_IOC_SCRUB,
            EXCHANGE(arg, STRUCT(U64(devid), U64(start), U64(end), BITS(flags, scrub_flags),
                                 VALUE(progress, &progress, ANSWER)))),
    COMMAND(0xc400941d, BTRFS_IOC_SCRUB_PROGRESS,
            EXCHANGE(arg, STRUCT(U64(devid), PADDING(24), VALUE(progress, &progress, ANSWER)))),
    COMMAND(0xd000941e, BTRFS_IOC_DEV_INFO,
            EXCHANGE(arg, STRUCT(U64(devid), UUID(uuid, ANSWER), U64(bytes_used, ANSWER),
                                 U64(total_bytes, ANSWER), PADDING(3032),
                                 VALUE(path, CHARS(1024), ANSWER)))),
    COMMAND(0x8400941f, BTRFS_IOC_FS_INFO, OUT(arg, &file_system)),
    COMMAND(0xc4009420, BTRFS_IOC_BALANCE_V2, ANSWERED(arg, &balance)),
    COMMAND(0x40049421, BTRFS_IOC_BALANCE_CTL, ENUM(arg, balance_controls)),
    COMMAND(0x84009422, BTRFS_IOC_BALANCE_PROGRESS, OUT(arg, &balance)),
    COMMAND(0xc0389423, BTRFS_IOC_INO_PATHS, IN(arg, &inode_paths)),
    COMMAND(0xc0389424, BTRFS_IOC_LOGICAL_INO, IN(arg, &logical_inodes)),
    COMMAND(0xc038943b, BTRFS_IOC_LOGICAL_INO_V2, IN(arg, &logical_inodes)),
    COMMAND(0xc0c09425, BTRFS_IOC_SET_RECEIVED_SUBVOL, ANSWERED(arg, &received)),
    COMMAND(0xc0c89425, BTRFS_IOC_SET_RECEIVED_SUBVOL, ANSWERED(arg, &received)),
    COMMAND(0x40449426, BTRFS_IOC_SEND, IN(arg, &sending)),
    COMMAND(0x40489426, BTRFS_IOC_SEND, IN(arg, &sending)),
    COMMAND(0xc0109428, BTRFS_IOC_QUOTA_CTL, IN(arg, &quota_control)),
    COMMAND(0x40189429, BTRFS_IOC_QGROUP_ASSIGN, IN(arg, &assignment)),
    COMMAND(0x4010942a, BTRFS_IOC_QGROUP_CREATE, IN(arg, &new_group)),
    COMMAND(0x8030942b, BTRFS_IOC_QGROUP_LIMIT, IN(arg, &group_limit)),
    COMMAND(0x4040942c, BTRFS_IOC_QUOTA_RESCAN, IN(arg, &rescan)),
    COMMAND(0x8040942d, BTRFS_IOC_QUOTA_RESCAN_STATUS, OUT(arg, &rescan)),
    COMMAND(0xc4089434, BTRFS_IOC_GET_DEV_STATS,
            EXCHANGE(arg, STRUCT(U64(devid), U64(nr_items), BITS(flags, counter_flags),
                                 VALUE(values, INDEXED(40, &type_u64, counters), ANSWER)))),
    COMMAND(0xca289435, BTRFS_IOC_DEV_REPLACE, ANSWERED(arg, &replacement)),
    COMMAND(0x80189439, BTRFS_IOC_GET_FEATURES, OUT(arg, &features)),
    COMMAND(0x40309439, BTRFS_IOC_SET_FEATURES, IN(arg, ARRAY_OF(&features, 2))),
    COMMAND(0x80489439, BTRFS_IOC_GET_SUPPORTED_FEATURES, OUT(arg, ARRAY_OF(&features, 3))),
    COMMAND(0x81f8943c, BTRFS_IOC_GET_SUBVOL_INFO, OUT(arg, &subvolume)),
    END(NULL),
};
