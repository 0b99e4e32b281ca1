/* Requests to devices, rings and tracees, from the host's own structures where it has them. */
#include "synthetic.h"

#include <linux/btrfs.h>
#include <linux/dm-ioctl.h>
#include <linux/elf.h>
#include <linux/input.h>
#include <linux/io_uring.h>
#include <linux/loop.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

enum { OTHER = BASE + 0x400 };

static void a_probe_and_an_update_of_a_ring_show_their_lists(void **state)
{
    struct synthetic *tracee = *state;

    AFTER(tracee, BASE, (struct io_uring_probe){.last_op = IORING_OP_READV, .ops_len = 2});
    AFTER(tracee, BASE + 16,
          (struct io_uring_probe_op[]){{0, 0, IO_URING_OP_SUPPORTED, 0}, {.op = 1}});
    assert_has(LINE(tracee, 0, io_uring_register, 3, IORING_REGISTER_PROBE, BASE, 256),
               "ops_len=2, ops=[{op=IORING_OP_NOP, flags=IO_URING_OP_SUPPORTED}, "
               "{op=IORING_OP_READV, flags=0}]}, 256)");
    BEFORE(tracee, BASE, (struct io_uring_files_update){.offset = 1, .fds = OTHER});
    BEFORE(tracee, OTHER, (int[]){4, -1, 5});
    assert_has(LINE(tracee, 2, io_uring_register, 3, IORING_REGISTER_FILES_UPDATE, BASE, 2),
               "{offset=1, fds=[4, -1]}");
    BEFORE(tracee, BASE,
           (struct io_uring_restriction){.opcode = IORING_RESTRICTION_SQE_OP,
                                         .sqe_op = IORING_OP_FSYNC});
    assert_has(LINE(tracee, 0, io_uring_register, 3, IORING_REGISTER_RESTRICTIONS, BASE, 1),
               "SQE_OP, value=IORING_OP_FSYNC}]");
}

static void a_register_set_has_the_layout_that_its_size_tells(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (uint64_t[]){OTHER, 1024});
    AFTER(tracee, OTHER, (uint32_t[]){1, 2});
    assert_has(LINE(tracee, -ESRCH, ptrace, PTRACE_GETREGSET, 7, NT_PRSTATUS, BASE),
               "{iov_base=0x10400, iov_len=1024}");
    AFTER(tracee, BASE, (uint64_t[]){OTHER, 216});
    assert_has(LINE(tracee, 0, ptrace, PTRACE_GETREGSET, 7, NT_PRSTATUS, BASE),
               "{iov_base={r15=0x200000001, r14=0, ");
    AFTER(tracee, BASE, (uint64_t[]){OTHER, 68});
    assert_has(LINE(tracee, 0, ptrace, PTRACE_GETREGSET, 7, NT_PRSTATUS, BASE),
               "{iov_base={ebx=0x1, ecx=0x2, ");
    AFTER(tracee, BASE, (uint64_t[]){OTHER, 4});
    assert_has(LINE(tracee, 0, ptrace, PTRACE_GETREGSET, 7, NT_PRSTATUS, BASE),
               "{iov_base=\"\\x01\\x00\\x00\\x00\", iov_len=4}");
    tracee->call.abi = ABI_AARCH64;
    BEFORE(tracee, BASE, (uint64_t[]){OTHER, 272});
    assert_has(LINE(tracee, 0, ptrace, PTRACE_SETREGSET, 7, NT_PRSTATUS, BASE),
               "0], sp=0, pc=0, pstate=0}, iov_len=272}");
}

static void a_pidfd_answers_with_what_its_mask_and_size_allow(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (uint64_t){0x8});
    AFTER(tracee, BASE, (uint32_t[18]){0x19, [4] = 7, 7, 1, [15] = 3 << 8, 0x2});
    assert_has(LINE(tracee, 0, ioctl, 3, 0xc040ff0b, BASE),
               "PIDFD_GET_INFO, {mask=PIDFD_INFO_EXIT} => "
               "{mask=PIDFD_INFO_PID|PIDFD_INFO_EXIT|PIDFD_INFO_COREDUMP, pid=7, tgid=7, ppid=1, "
               "exit_code={WIFEXITED(s) && WEXITSTATUS(s) == 3}})");
    assert_has(LINE(tracee, 0, ioctl, 3, 0xc048ff0b, BASE), "coredump_mask=PIDFD_COREDUMP_SKIP})");
    assert_has(LINE(tracee, -ESRCH, ioctl, 3, 0xc048ff0b, BASE), "{mask=PIDFD_INFO_EXIT})");
}

static void faults_and_notifications_show_questions_and_answers(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (struct uffdio_register){{0x1000, 0x2000}, UFFDIO_REGISTER_MODE_WP, 0});
    AFTER(tracee, BASE + 24, (uint64_t){1 << _UFFDIO_WAKE});
    assert_has(
        LINE(tracee, 0, ioctl, 3, UFFDIO_REGISTER, BASE),
        "{range={start=0x1000, len=0x2000}, mode=UFFDIO_REGISTER_MODE_WP, ioctls=1<<_UFFDIO_WAKE}");
    AFTER(tracee, BASE, (struct seccomp_notif){1, 7, 0, {39, 0xc000003e, 0x10, {5}}});
    assert_has(LINE(tracee, 0, ioctl, 3, SECCOMP_IOCTL_NOTIF_RECV, BASE),
               "{id=0x1, pid=7, flags=0, data={nr=39, arch=AUDIT_ARCH_X86_64, "
               "instruction_pointer=0x10, args=[0x5, 0, ");
    BEFORE(tracee, BASE, (struct seccomp_notif_resp){.id = 1, .error = -EPERM});
    assert_has(LINE(tracee, 0, ioctl, 3, SECCOMP_IOCTL_NOTIF_SEND, BASE), "val=0, error=-EPERM, ");
}

static void an_input_request_has_its_parameters_in_its_number(void **state)
{
    struct synthetic *tracee = *state;

    AFTER(tracee, BASE, "mouse");
    assert_has(LINE(tracee, 6, ioctl, 3, EVIOCGNAME(80), BASE), "EVIOCGNAME(80), \"mouse\")");
    AFTER(tracee, BASE, (uint64_t[]){1 << KEY_ESC | 1 << KEY_A, UINT64_MAX});
    assert_has(LINE(tracee, 8, ioctl, 3, EVIOCGBIT(EV_KEY, 8), BASE),
               "EVIOCGBIT(EV_KEY, 8), [KEY_ESC KEY_A])");
    AFTER(tracee, BASE, (struct input_absinfo){.value = -1, .maximum = 9});
    assert_has(LINE(tracee, 0, ioctl, 3, EVIOCGABS(ABS_Y), BASE),
               "EVIOCGABS(ABS_Y), {value=-1, minimum=0, maximum=9, ");
    BEFORE(tracee, BASE, (struct ff_effect){.type = FF_RUMBLE, .u.rumble = {1, 2}});
    assert_has(LINE(tracee, 0, ioctl, 3, EVIOCSFF, BASE),
               "rumble={strong_magnitude=1, weak_magnitude=2}}");
}

struct target {
    struct dm_target_spec spec;
    char parameters[8];
};

static void a_mapper_s_table_shows_only_with_v(void **state)
{
    struct synthetic *tracee = *state;
    struct dm_ioctl head = {.version = {4},
                            .data_size = 312 + 3 * sizeof(struct target),
                            .data_start = 312,
                            .target_count = 3,
                            .name = "a"};
    struct target targets[] = {{{0, 8, 0, 48, "linear"}, "7:0 0"},
                               {{8, 8, 0, 48, "zero"}, ""},
                               {{16, 8, 0, 0, "error"}, ""}};
    const char *table =
        "data=[{sector_start=0, length=8, target_type=\"linear\", string=\"7:0 0\"}, "
        "{sector_start=8, length=8, target_type=\"zero\", string=\"\"}, "
        "{sector_start=16, length=8, target_type=\"error\", string=\"\"}]}";

    BEFORE(tracee, BASE, head);
    BEFORE(tracee, BASE + 312, targets);
    assert_has(LINE(tracee, -EINVAL, ioctl, 3, DM_TABLE_LOAD, BASE),
               "target_count=3, flags=0, name=\"a\", ...})");
    tracee->verbose = true;
    assert_has(LINE(tracee, -EINVAL, ioctl, 3, DM_TABLE_LOAD, BASE), table);
    /* In an answer, offsets are from the first target. */
    targets[1].spec.next = 96;
    AFTER(tracee, BASE + 312, targets);
    assert_has(strstr(LINE(tracee, 0, ioctl, 3, DM_TABLE_STATUS, BASE), " => "), table);
}

static void a_subvolume_has_a_name_or_a_number_as_its_flags_say(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE,
           (struct btrfs_ioctl_vol_args_v2){.fd = 4, .flags = BTRFS_SUBVOL_RDONLY, .name = "snap"});
    assert_has(LINE(tracee, 0, ioctl, 3, BTRFS_IOC_SNAP_CREATE_V2, BASE),
               "{fd=4, flags=BTRFS_SUBVOL_RDONLY, name=\"snap\"}");
    BEFORE(tracee, BASE,
           (struct btrfs_ioctl_vol_args_v2){.flags = BTRFS_SUBVOL_SPEC_BY_ID, .subvolid = 257});
    assert_has(LINE(tracee, 0, ioctl, 3, BTRFS_IOC_SNAP_DESTROY_V2, BASE),
               "{flags=BTRFS_SUBVOL_SPEC_BY_ID, subvolid=257}");
    AFTER(tracee, BASE, (uint64_t[]){1, 3, 0x1, 100, 50});
    assert_has(
        LINE(tracee, 0, ioctl, 3, BTRFS_IOC_SPACE_INFO, BASE),
        "total_spaces=3, spaces=[{flags=BTRFS_BLOCK_GROUP_DATA, total_bytes=100, used_bytes=50}]}");
    AFTER(tracee, BASE, (struct btrfs_ioctl_fs_info_args){.fsid = {1, [15] = 2}});
    assert_has(LINE(tracee, 0, ioctl, 3, BTRFS_IOC_FS_INFO, BASE),
               "fsid=\"01000000-0000-0000-0000-000000000002\"");
}

static void a_loop_device_shows_the_encryption_that_is_refused(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (struct loop_info64){.lo_encrypt_type = 1});
    assert_has(LINE(tracee, -EINVAL, ioctl, 3, LOOP_SET_STATUS64, BASE), "lo_encrypt_type=1, ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(a_probe_and_an_update_of_a_ring_show_their_lists),
        SYNTHETIC_TEST(a_register_set_has_the_layout_that_its_size_tells),
        SYNTHETIC_TEST(a_pidfd_answers_with_what_its_mask_and_size_allow),
        SYNTHETIC_TEST(faults_and_notifications_show_questions_and_answers),
        SYNTHETIC_TEST(an_input_request_has_its_parameters_in_its_number),
        SYNTHETIC_TEST(a_mapper_s_table_shows_only_with_v),
        SYNTHETIC_TEST(a_subvolume_has_a_name_or_a_number_as_its_flags_say),
        SYNTHETIC_TEST(a_loop_device_shows_the_encryption_that_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
