/* Mounts, asynchronous I/O, ioctl and sockets, from the host's own structures where it has them. */
#include "abi/calls/ioctl.h"
#include "abi/ioctl_names.h"
#include "base/array.h"
#include "synthetic.h"

#include <linux/aio_abi.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <sys/ioctl.h>

enum { OTHER = BASE + 0x400, THIRD = BASE + 0x800 };

static void mount_follows_only_the_pointers_that_the_kernel_does(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, "a");
    assert_has(LINE(tracee, 0, mount, BASE, BASE, BASE, 0xc0ed0001, BASE),
               "(\"a\", \"a\", \"a\", MS_MGC_VAL|MS_RDONLY, \"a\")");
    assert_has(LINE(tracee, 0, mount, BASE, BASE, BASE, 0x20, BASE), "0x10000, MS_REMOUNT, \"a\")");
    assert_has(LINE(tracee, 0, mount, BASE, BASE, BASE, 0x1000, BASE),
               "0x10000, MS_BIND, 0x10000)");
}

static void statmount_shows_the_strings_behind_its_offsets(void **state)
{
    struct synthetic *tracee = *state;

    AFTER(tracee, OTHER, (uint32_t[]){520, 0, 0x30});
    AFTER(tracee, OTHER + 36, (uint32_t){1});
    AFTER(tracee, OTHER + 108, (uint32_t){6});
    AFTER(tracee, OTHER + 512, "\0ext4\0/");
    assert_has(LINE(tracee, 0, statmount, BASE, OTHER, 1024, 0),
               "{size=520, mask=STATMOUNT_MNT_POINT|STATMOUNT_FS_TYPE, fs_type=\"ext4\", "
               "mnt_point=\"/\"}");
}

static void getxattrat_shows_the_value_behind_its_arguments(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (uint32_t[]){OTHER, 0, 64, 0});
    AFTER(tracee, OTHER, "value and more");
    for (tracee->call.abi = 0; tracee->call.abi < ABI_COUNT; tracee->call.abi++)
        assert_has(LINE(tracee, 5, getxattrat, 3, 0, 0, 0, BASE, 16),
                   "{value=\"value\", size=64, flags=0}");
}

static void an_aio_request_shows_what_its_operation_uses(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (uint64_t){OTHER});
    BEFORE(tracee, OTHER,
           (struct iocb){.aio_lio_opcode = IOCB_CMD_PWRITE,
                         .aio_fildes = 4,
                         .aio_buf = THIRD,
                         .aio_nbytes = 2,
                         .aio_offset = 9});
    BEFORE(tracee, THIRD, "abc");
    for (tracee->call.abi = 0; tracee->call.abi < ABI_COUNT; tracee->call.abi++)
        assert_has(LINE(tracee, 1, io_submit, 1, 1, BASE),
                   "IOCB_CMD_PWRITE, aio_fildes=4, aio_buf=\"ab\", aio_nbytes=2, aio_offset=9}]");
}

static void requests_have_the_names_of_their_abi(void **state)
{
    assert_string_equal(ioctl_name(ABI_X86_64, BLKGETSIZE64), "BLKGETSIZE64");
    assert_string_equal(ioctl_name(ABI_I386, 0x80041272), "BLKGETSIZE64");
    assert_null(ioctl_name(ABI_I386, BLKGETSIZE64));
    assert_string_equal(ioctl_name(ABI_I386, TCSETS), "SNDCTL_TMR_START or TCSETS");
    assert_null(ioctl_name(ABI_X86_64, UINT32_MAX));
}

static void requests_with_contents_agree_with_the_headers(void **state)
{
    const struct constant *const tables[] = {
        ioctl_terminal_requests, ioctl_file_requests,  ioctl_socket_requests, ioctl_block_requests,
        ioctl_process_requests,  ioctl_input_requests, ioctl_mapper_requests, ioctl_btrfs_requests};

    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
        for (const struct constant *request = tables[i]; request->name; request++) {
            const char *wide = ioctl_name(ABI_X86_64, (uint32_t)request->value);
            const char *narrow = ioctl_name(ABI_I386, (uint32_t)request->value);

            if (!(wide && strstr(wide, request->name)) &&
                !(narrow && strstr(narrow, request->name)))
                fail_msg("%s has another number in the headers", request->name);
        }
    }
}

static void a_failed_request_still_shows_what_it_asked(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (struct ifreq){.ifr_name = "lo"});
    AFTER(tracee, BASE, (struct ifreq){.ifr_name = "lo", .ifr_ifindex = 1});
    assert_has(LINE(tracee, 0, ioctl, 3, SIOCGIFINDEX, BASE), "{ifr_name=\"lo\", ifr_ifindex=1}");
    assert_has(LINE(tracee, -ENODEV, ioctl, 3, SIOCGIFINDEX, BASE), "{ifr_name=\"lo\"})");
}

static void no_more_extents_are_shown_than_there_was_room_for(void **state)
{
    struct synthetic *tracee = *state;

    tracee->verbose = true;
    BEFORE(tracee, BASE, (struct fiemap){.fm_extent_count = 1});
    AFTER(tracee, BASE, (struct fiemap){.fm_mapped_extents = 5});
    AFTER(tracee, BASE + sizeof(struct fiemap),
          (struct fiemap_extent){1, 2, 3, .fe_flags = FIEMAP_EXTENT_LAST});
    assert_has(
        LINE(tracee, 0, ioctl, 3, FS_IOC_FIEMAP, BASE),
        "fm_extents=[{fe_logical=1, fe_physical=2, fe_length=3, fe_flags=FIEMAP_EXTENT_LAST}]");
}

static void a_packet_address_may_end_with_its_link_address(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE,
           (struct sockaddr_ll){AF_PACKET, 0x300, 2, 1, PACKET_OUTGOING, 2, {0xa, 0xb}});
    assert_has(LINE(tracee, 0, bind, 3, BASE, 14),
               "htons(ETH_P_ALL), sll_ifindex=2, sll_hatype=ARPHRD_ETHER, "
               "sll_pkttype=PACKET_OUTGOING, sll_halen=2, sll_addr=[0xa, 0xb]}");
    assert_has(LINE(tracee, 0, bind, 3, BASE, 13), "sll_addr=[0xa, ...]}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(mount_follows_only_the_pointers_that_the_kernel_does),
        SYNTHETIC_TEST(statmount_shows_the_strings_behind_its_offsets),
        SYNTHETIC_TEST(getxattrat_shows_the_value_behind_its_arguments),
        SYNTHETIC_TEST(an_aio_request_shows_what_its_operation_uses),
        SYNTHETIC_TEST(requests_have_the_names_of_their_abi),
        SYNTHETIC_TEST(requests_with_contents_agree_with_the_headers),
        SYNTHETIC_TEST(a_failed_request_still_shows_what_it_asked),
        SYNTHETIC_TEST(no_more_extents_are_shown_than_there_was_room_for),
        SYNTHETIC_TEST(a_packet_address_may_end_with_its_link_address),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
