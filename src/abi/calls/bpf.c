/* The bpf call. Each command has its own view of union bpf_attr. */
#include "abi/calls/bpf.h"

#include "abi/calls/forms.h"
#include "abi/row.h"

enum { HAS_COMMON = 0x10000 };

static const struct constant command_flags[] = {
    NAMED(HAS_COMMON, BPF_COMMON_ATTRS),
    END(NULL),
};
static const struct constant test_flags[] = {
    NAMED(0x1, BPF_F_TEST_RUN_ON_CPU),
    NAMED(0x2, BPF_F_TEST_XDP_LIVE_FRAMES),
    NAMED(0x4, BPF_F_TEST_SKB_CHECKSUM_COMPLETE),
    END("BPF_F_???"),
};
static const struct constant query_flags[] = {
    NAMED(0x1, BPF_F_QUERY_EFFECTIVE),
    END("BPF_F_QUERY_???"),
};
static const struct constant probe_kinds[] = {
    NAMED(0, BPF_FD_TYPE_RAW_TRACEPOINT),
    NAMED(1, BPF_FD_TYPE_TRACEPOINT),
    NAMED(2, BPF_FD_TYPE_KPROBE),
    NAMED(3, BPF_FD_TYPE_KRETPROBE),
    NAMED(4, BPF_FD_TYPE_UPROBE),
    NAMED(5, BPF_FD_TYPE_URETPROBE),
    END("BPF_FD_TYPE_???"),
};
static const struct constant statistics[] = {
    NAMED(0, BPF_STATS_RUN_TIME),
    END("BPF_STATS_???"),
};

/* Its 64-bit members are aligned alike in every ABI. */
static const struct type address = {.format = FORMAT_ADDRESS, .size = 8, .alignment = 8};
static const struct type number = {.size = 8, .alignment = 8};
static const struct type element_flags = {
    .format = FORMAT_FLAGS, .size = 8, .alignment = 8, .constants = bpf_element_flags};

#define PLACE(id, ...) VALUE(id, &address, __VA_ARGS__)
#define TO(type, ...) TYPE(TYPE_POINTER, .size = 8, .alignment = 8, .target = (type), __VA_ARGS__)
#define SECTION_OF(id, of) GROWING(VALUE(id, of)), .show = show_bpf_section
#define SECTION(id, ...) SECTION_OF(id, TYPE(GROWING(__VA_ARGS__)))
#define ATTACH_TYPE(id) ENUM(id, bpf_attach_types)
/* The target of these kinds of attachment is a network interface. */
#define ON_INTERFACE(of)                                                 \
    ((const struct constant[]){VARIANT(UINT32_MAX, 37, BPF_XDP, of),     \
                               VARIANT(UINT32_MAX - 1, 46, BPF_TCX, of), \
                               VARIANT(UINT32_MAX - 1, 54, BPF_NETKIT, of), END(NULL)})
/* With BPF_F_ID it is no descriptor. */
#define PLACE_IN_CHAIN UINT(relative_fd, UNLESS_ZERO), U64(expected_revision, UNLESS_ZERO)
#define ATTACHMENT(target)                                       \
    GROWING(target, FD(attach_bpf_fd), ATTACH_TYPE(attach_type), \
            FLAGS(attach_flags, bpf_attach_flags), OPTIONAL_FD(replace_bpf_fd), PLACE_IN_CHAIN)
#define DETACHMENT(target)                                                                       \
    GROWING(target, FD(attach_bpf_fd, UNLESS_ZERO), ATTACH_TYPE(attach_type),                    \
            FLAGS(attach_flags, bpf_attach_flags, UNLESS_ZERO), FD(replace_bpf_fd, UNLESS_ZERO), \
            PLACE_IN_CHAIN)
#define QUERY(target)                                                               \
    GROWING(target, ATTACH_TYPE(attach_type), FLAGS(query_flags, query_flags),      \
            FLAGS(attach_flags, bpf_attach_flags), PLACE(prog_ids), UINT(prog_cnt), \
            PLACE(prog_attach_flags, UNLESS_ZERO), PLACE(link_ids, UNLESS_ZERO),    \
            PLACE(link_attach_flags, UNLESS_ZERO), U64(revision, UNLESS_ZERO))
#define NEW_LINK(target) GROWING(FD(prog_fd), target, ATTACH_TYPE(attach_type), HEX(flags))

static const struct type instruction = {STRUCT(VALUE(code, SHOWN_BY(1, show_bpf_code)),
                                               VALUE(registers, SHOWN_BY(1, show_bpf_registers)),
                                               VALUE(off, &type_short), HEX(imm))};

static const struct type new_map = {GROWING(
    ENUM(map_type, bpf_map_types), UINT(key_size), UINT(value_size), UINT(max_entries),
    FLAGS(map_flags, bpf_map_flags), OPTIONAL_FD(inner_map_fd), UINT(numa_node, IF_SET(4, 0x4)),
    VALUE(map_name, CHARS(16)), UINT(map_ifindex), OPTIONAL_FD(btf_fd), UINT(btf_key_type_id),
    UINT(btf_value_type_id), UINT(btf_vmlinux_value_type_id), VALUE(map_extra, &number),
    FD(value_type_btf_obj_fd, UNLESS_ZERO), FD(map_token_fd, UNLESS_ZERO),
    PLACE(excl_prog_hash, UNLESS_ZERO), UINT(excl_prog_hash_size, UNLESS_ZERO))};
static const struct type map = {GROWING(FD(map_fd))};
static const struct type key = {GROWING(FD(map_fd), PLACE(key))};
static const struct type next_key = {GROWING(FD(map_fd), PLACE(key), PLACE(next_key))};
static const struct type element = {
    GROWING(FD(map_fd), PLACE(key), PLACE(value), VALUE(flags, &element_flags))};
static const struct type batch = {SECTION(batch, PLACE(in_batch), PLACE(out_batch), PLACE(keys),
                                          PLACE(values), UINT(count), FD(map_fd),
                                          VALUE(elem_flags, &element_flags), HEX64(flags))};
static const struct type program = {GROWING(
    ENUM(prog_type, bpf_program_types), UINT(insn_cnt),
    VALUE(insns, TO(ARRAY_OF(&instruction, 0), LEN(1)), FOLDED), VALUE(license, TO(&type_string)),
    UINT(log_level), UINT(log_size), PLACE(log_buf),
    VALUE(kern_version, SHOWN_BY(4, show_kernel_version)), FLAGS(prog_flags, bpf_program_flags),
    VALUE(prog_name, CHARS(16)), UINT(prog_ifindex), ATTACH_TYPE(expected_attach_type),
    OPTIONAL_FD(prog_btf_fd), UINT(func_info_rec_size), PLACE(func_info), UINT(func_info_cnt),
    UINT(line_info_rec_size), PLACE(line_info), UINT(line_info_cnt), UINT(attach_btf_id),
    OPTIONAL_FD(attach_prog_fd), UINT(core_relo_cnt, UNLESS_ZERO), PLACE(fd_array),
    PLACE(core_relos, UNLESS_ZERO), UINT(core_relo_rec_size, UNLESS_ZERO),
    UINT(log_true_size, UNLESS_ZERO), FD(prog_token_fd, UNLESS_ZERO),
    UINT(fd_array_cnt, UNLESS_ZERO), PLACE(signature, UNLESS_ZERO),
    UINT(signature_size, UNLESS_ZERO), INT(keyring_id, UNLESS_ZERO))};
static const struct type object = {GROWING(VALUE(pathname, TO(&type_path)), OPTIONAL_FD(bpf_fd),
                                           FLAGS(file_flags, bpf_map_flags),
                                           DIRFD(path_fd, UNLESS_ZERO))};
static const struct type interface_attachment = {ATTACHMENT(UINT(target_ifindex))};
static const struct type attachment = {ATTACHMENT(FD(target_fd)),
                                       BY_MEMBER(2, ON_INTERFACE(&interface_attachment))};
static const struct type interface_detachment = {DETACHMENT(UINT(target_ifindex))};
static const struct type detachment = {DETACHMENT(FD(target_fd)),
                                       BY_MEMBER(2, ON_INTERFACE(&interface_detachment))};
static const struct type test = {SECTION(
    test, FD(prog_fd), UINT(retval), UINT(data_size_in), UINT(data_size_out), PLACE(data_in),
    PLACE(data_out), UINT(repeat), UINT(duration), UINT(ctx_size_in), UINT(ctx_size_out),
    PLACE(ctx_in), PLACE(ctx_out), FLAGS(flags, test_flags), UINT(cpu), UINT(batch_size))};
static const struct type next_id = {
    GROWING(UINT(start_id), UINT(next_id), FLAGS(open_flags, bpf_map_flags))};
static const struct type program_id = {
    GROWING(UINT(prog_id), UINT(next_id), FLAGS(open_flags, bpf_map_flags))};
static const struct type map_id = {
    GROWING(UINT(map_id), UINT(next_id), FLAGS(open_flags, bpf_map_flags))};
static const struct type btf_id = {GROWING(UINT(btf_id), UINT(next_id, UNLESS_ZERO),
                                           FLAGS(open_flags, bpf_map_flags, UNLESS_ZERO),
                                           FD(fd_by_id_token_fd, UNLESS_ZERO))};
static const struct type link_id = {GROWING(UINT(link_id))};
static const struct type info = {SECTION(info, FD(bpf_fd), UINT(info_len), PLACE(info))};
static const struct type interface_query = {QUERY(UINT(target_ifindex))};
static const struct type query = {
    SECTION_OF(query, TYPE(QUERY(FD(target_fd)), BY_MEMBER(1, ON_INTERFACE(&interface_query))))};
static const struct type tracepoint = {SECTION(raw_tracepoint, VALUE(name, TO(&type_string)),
                                               FD(prog_fd), VALUE(cookie, &number, UNLESS_ZERO))};
static const struct type btf = {
    GROWING(VALUE(btf, TO(&type_bytes, LEN(2))), PLACE(btf_log_buf), UINT(btf_size),
            UINT(btf_log_size), UINT(btf_log_level), UINT(btf_log_true_size, UNLESS_ZERO),
            FLAGS(btf_flags, bpf_map_flags, UNLESS_ZERO), FD(btf_token_fd, UNLESS_ZERO))};
static const struct type task_query = {
    SECTION(task_fd_query, PID(pid), INT(fd), UINT(flags), UINT(buf_len), PLACE(buf), UINT(prog_id),
            ENUM(fd_type, probe_kinds), HEX64(probe_offset), HEX64(probe_addr))};
static const struct type interface_link = {NEW_LINK(UINT(target_ifindex))};
static const struct type new_link = {
    SECTION_OF(link_create, TYPE(NEW_LINK(OPTIONAL_FD(target_fd)),
                                 BY_MEMBER(2, ON_INTERFACE(&interface_link))))};
static const struct type link_change = {SECTION(link_update, FD(link_fd), FD(new_prog_fd),
                                                FLAGS(flags, bpf_attach_flags),
                                                FD(old_prog_fd, IF_SET(2, 0x4), OR_NONZERO))};
static const struct type link = {SECTION(link_detach, FD(link_fd))};
static const struct type counting = {SECTION(enable_stats, ENUM(type, statistics))};
static const struct type iterator = {SECTION(iter_create, FD(link_fd), HEX(flags))};
static const struct type binding = {SECTION(prog_bind_map, FD(prog_fd), FD(map_fd), HEX(flags))};
static const struct type token = {SECTION(token_create, HEX(flags), FD(bpffs_fd))};
static const struct type stream = {SECTION(prog_stream_read, PLACE(stream_buf),
                                           UINT(stream_buf_len), UINT(stream_id), FD(prog_fd))};
static const struct type new_stream = {
    SECTION(prog_stream_open, FD(prog_fd), UINT(stream_id), HEX(flags))};
static const struct type common = {
    GROWING(PLACE(log_buf), UINT(log_size), UINT(log_level), UINT(log_true_size))};
static const struct type association = {
    SECTION(prog_assoc_struct_ops, FD(map_fd), FD(prog_fd), HEX(flags))};

#define SIZE_AND_LOG                                                                         \
    UINT(size), VALUE(attr_common, POINTER(IN, &common, LEN_INT(4)), IF_SET(0, HAS_COMMON)), \
        UINT(size_common, IF_SET(0, HAS_COMMON))
#define TAKES(type) IN(attr, &(type), LEN_INT(2)), SIZE_AND_LOG
#define UPDATES(type) IN_OUT(attr, &(type), LEN_INT(2)), SIZE_AND_LOG
#define OPENS(type) TAKES(type), RESULT(&type_fd)

static const struct constant commands[] = {
    COMMAND(0, BPF_MAP_CREATE, OPENS(new_map)),
    COMMAND(1, BPF_MAP_LOOKUP_ELEM, TAKES(element)),
    COMMAND(2, BPF_MAP_UPDATE_ELEM, TAKES(element)),
    COMMAND(3, BPF_MAP_DELETE_ELEM, TAKES(key)),
    COMMAND(4, BPF_MAP_GET_NEXT_KEY, TAKES(next_key)),
    COMMAND(5, BPF_PROG_LOAD, OPENS(program)),
    COMMAND(6, BPF_OBJ_PIN, TAKES(object)),
    COMMAND(7, BPF_OBJ_GET, OPENS(object)),
    COMMAND(8, BPF_PROG_ATTACH, TAKES(attachment)),
    COMMAND(9, BPF_PROG_DETACH, TAKES(detachment)),
    COMMAND(10, BPF_PROG_TEST_RUN, UPDATES(test)),
    COMMAND(11, BPF_PROG_GET_NEXT_ID, UPDATES(next_id)),
    COMMAND(12, BPF_MAP_GET_NEXT_ID, UPDATES(next_id)),
    COMMAND(13, BPF_PROG_GET_FD_BY_ID, OPENS(program_id)),
    COMMAND(14, BPF_MAP_GET_FD_BY_ID, OPENS(map_id)),
    COMMAND(15, BPF_OBJ_GET_INFO_BY_FD, UPDATES(info)),
    COMMAND(16, BPF_PROG_QUERY, UPDATES(query)),
    COMMAND(17, BPF_RAW_TRACEPOINT_OPEN, OPENS(tracepoint)),
    COMMAND(18, BPF_BTF_LOAD, OPENS(btf)),
    COMMAND(19, BPF_BTF_GET_FD_BY_ID, OPENS(btf_id)),
    COMMAND(20, BPF_TASK_FD_QUERY, UPDATES(task_query)),
    COMMAND(21, BPF_MAP_LOOKUP_AND_DELETE_ELEM, TAKES(element)),
    COMMAND(22, BPF_MAP_FREEZE, TAKES(map)),
    COMMAND(23, BPF_BTF_GET_NEXT_ID, UPDATES(next_id)),
    COMMAND(24, BPF_MAP_LOOKUP_BATCH, UPDATES(batch)),
    COMMAND(25, BPF_MAP_LOOKUP_AND_DELETE_BATCH, UPDATES(batch)),
    COMMAND(26, BPF_MAP_UPDATE_BATCH, UPDATES(batch)),
    COMMAND(27, BPF_MAP_DELETE_BATCH, UPDATES(batch)),
    COMMAND(28, BPF_LINK_CREATE, OPENS(new_link)),
    COMMAND(29, BPF_LINK_UPDATE, TAKES(link_change)),
    COMMAND(30, BPF_LINK_GET_FD_BY_ID, OPENS(link_id)),
    COMMAND(31, BPF_LINK_GET_NEXT_ID, UPDATES(next_id)),
    COMMAND(32, BPF_ENABLE_STATS, OPENS(counting)),
    COMMAND(33, BPF_ITER_CREATE, OPENS(iterator)),
    COMMAND(34, BPF_LINK_DETACH, TAKES(link)),
    COMMAND(35, BPF_PROG_BIND_MAP, TAKES(binding)),
    COMMAND(36, BPF_TOKEN_CREATE, OPENS(token)),
    COMMAND(37, BPF_PROG_STREAM_READ_BY_FD, TAKES(stream)),
    COMMAND(38, BPF_PROG_ASSOC_STRUCT_OPS, TAKES(association)),
    COMMAND(39, BPF_PROG_STREAM_OPEN, OPENS(new_stream)),
    END("BPF_???"),
};

CALL(bpf, CLASS_DESC, 0, VALUE(cmd, ENUM_WITH(commands, command_flags)),
     SWITCH_BITS(0, UINT32_MAX - HAS_COMMON, commands), ADDRESS(attr), SIZE_AND_LOG);
