/* Nothing shown is false, and whatever made the kernel refuse a call is there to see. */
#include "synthetic.h"

#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/filter.h>
#include <linux/io_uring.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>

enum { OTHER = BASE + 0x400 };

#define HIGH (UINT64_C(7) << 32)

static void an_index_or_interface_gets_no_path(void **state)
{
    enum { ATTACH = 8, QUERY = 16, LINK_CREATE = 28, XDP = 37, TCX_EGRESS = 47, NETKIT = 54 };
    struct synthetic *tracee = *state;

    tracee->options.paths = true;
    assert_has(LINE(tracee, 0, io_uring_register, 3, 1), "register(3</a");
    assert_has(LINE(tracee, 0, io_uring_register, 3, 0x80000001), "register(3, ");
    assert_has(LINE(tracee, 0, io_uring_enter, 3), "enter(3</a");
    assert_has(LINE(tracee, 0, io_uring_enter, 3, 0, 0, IORING_ENTER_REGISTERED_RING), "enter(3, ");
    assert_has(LINE(tracee, 3, io_uring_setup, 1, BASE), "= 3</a");
    BEFORE(tracee, BASE, (struct io_uring_params){.flags = 0x8000});
    assert_null(strstr(LINE(tracee, 3, io_uring_setup, 1, BASE), "</a"));
    BEFORE(tracee, BASE, (uint32_t[]){3, 4, 0, 0});
    assert_has(LINE(tracee, 0, bpf, ATTACH, BASE, 16), "{target_fd=3</a");
    BEFORE(tracee, BASE, (uint32_t[]){3, 4, TCX_EGRESS, 0});
    assert_has(LINE(tracee, 0, bpf, ATTACH, BASE, 16), "{target_ifindex=3, ");
    BEFORE(tracee, BASE, (uint32_t[]){4, 3, XDP, 0});
    assert_has(LINE(tracee, 5, bpf, LINK_CREATE, BASE, 16), "target_ifindex=3, ");
    BEFORE(tracee, BASE, (uint32_t[]){3, NETKIT, 0, 0});
    assert_has(LINE(tracee, 0, bpf, QUERY, BASE, 16), "{target_ifindex=3, ");
}

static void a_descriptor_is_no_process(void **state)
{
    struct synthetic *tracee = *state;

    tracee->options.paths = true;
    assert_has(LINE(tracee, 4, perf_event_open, 0, 3, 0, 9, 0x4), "(NULL, 3</a");
    assert_has(LINE(tracee, 4, perf_event_open, 0, 3, 0, 9, 0), "(NULL, 3, ");
    AFTER(tracee, BASE, (int){3});
    assert_has(LINE(tracee, 9, clone, 0x1000, 0, BASE), "parent_tid=[3</a");
    assert_has(LINE(tracee, 9, clone, CLONE_PARENT_SETTID, 0, BASE), "parent_tid=[3]");
}

static void an_argument_has_the_width_that_the_kernel_takes(void **state)
{
    struct synthetic *tracee = *state;

    assert_has(LINE(tracee, 0, rseq, 0, HIGH | 32, HIGH, HIGH | 0x1234), "(NULL, 32, 0, 0x1234)");
    assert_has(LINE(tracee, 0, readlink, 0, 0, HIGH | 9), "NULL, 9)");
    assert_has(LINE(tracee, 0, readv, 3, 0, HIGH | 2), "NULL, 2)");
    assert_has(LINE(tracee, 9, fcntl, 3, F_DUPFD, HIGH | 9), "F_DUPFD, 9)");
    assert_has(LINE(tracee, 9, clone, HIGH | CLONE_VM), "flags=CLONE_VM)");
    assert_has(LINE(tracee, -EOPNOTSUPP, mmap, 0, 1, 0, HIGH | 3, 3), "_VALIDATE|0x700000000, ");
    assert_has(LINE(tracee, -EIO, ptrace, PTRACE_CONT, 7, 0, HIGH | 9), "NULL, 30064771081)");
    assert_has(LINE(tracee, -EINVAL, prctl, PR_SET_PDEATHSIG, HIGH | 9), ", 30064771081)");
}

static void a_structure_ends_at_its_stated_size(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (uint32_t[]){8, SCHED_FIFO, 1});
    assert_has(LINE(tracee, -E2BIG, sched_setattr, 0, BASE), "{size=8, sched_policy=SCHED_FIFO}");
    BEFORE(tracee, BASE, (uint32_t[]){1, 8, 5});
    assert_has(LINE(tracee, -E2BIG, perf_event_open, BASE),
               "size=0x8 /* PERF_ATTR_SIZE_??? */, ...}");
    assert_has(LINE(tracee, -EINVAL, rseq, BASE, 8), "({cpu_id_start=1, cpu_id=8}, 8, ");
    assert_has(LINE(tracee, -EINVAL, io_uring_register, 3, IORING_REGISTER_FILES2, BASE, 4),
               "{nr=1}, 4)");
}

static void bytes_after_the_known_members_show_unless_they_are_zero(void **state)
{
    const char *tail = "tail={offset=200, bytes=\"\\x01\\x00\\x02\"}";
    struct synthetic *tracee = *state;

    assert_null(strstr(LINE(tracee, 3, openat2, 3, 0, BASE, 256), "tail"));
    BEFORE(tracee, BASE + 200, (uint8_t[]){1, 0, 2});
    assert_null(strstr(LINE(tracee, 3, openat2, 3, 0, BASE, 200), "tail"));
    assert_has(LINE(tracee, -E2BIG, openat2, 3, 0, BASE, 256), tail);
    assert_has(LINE(tracee, -E2BIG, clone3, BASE, 256), tail);
    assert_has(LINE(tracee, -E2BIG, mount_setattr, 3, 0, 0, BASE, 256), tail);
    assert_has(LINE(tracee, -E2BIG, landlock_create_ruleset, BASE, 256), tail);
    assert_has(LINE(tracee, -E2BIG, setxattrat, 3, 0, 0, 0, BASE, 256), tail);
    assert_has(LINE(tracee, -E2BIG, file_setattr, 3, 0, BASE, 256), tail);
    for (uint64_t command = 0; command <= 39; command++)
        assert_has(LINE(tracee, -E2BIG, bpf, command, BASE, 256), tail);
    BEFORE(tracee, BASE, (uint32_t[]){256, 256});
    assert_has(LINE(tracee, -E2BIG, sched_setattr, 0, BASE), tail);
    assert_has(LINE(tracee, -E2BIG, perf_event_open, BASE), tail);
    assert_has(LINE(tracee, -E2BIG, statmount, BASE), tail);
    assert_has(LINE(tracee, -E2BIG, listns, BASE), tail);
}

static void a_member_that_the_kernel_knows_is_no_tail(void **state)
{
    enum { DETACH = 9, BTF_BY_ID = 19 };
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (uint32_t[]){3, 0, 0, 0x48, 0, 5, 7});
    assert_has(LINE(tracee, 0, bpf, DETACH, BASE, 64),
               "BPF_F_BEFORE|BPF_F_PREORDER, relative_fd=5, expected_revision=7}");
    BEFORE(tracee, BASE, (uint32_t[8]){9, 0, 0x10000, 4});
    assert_has(LINE(tracee, 5, bpf, BTF_BY_ID, BASE, 64), "BPF_F_TOKEN_FD, fd_by_id_token_fd=4}");
}

static void a_member_that_must_be_zero_shows_if_it_is_not(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (uint64_t[]){O_RDONLY, 0644, 0});
    assert_has(LINE(tracee, -EINVAL, openat2, 3, 0, BASE, 24), "O_RDONLY, mode=0644, ");
    BEFORE(tracee, BASE, (uint64_t[11]){[9] = 2});
    assert_has(LINE(tracee, -EINVAL, clone3, BASE, 88), "set_tid_size=2}");
    BEFORE(tracee, BASE, (struct io_uring_params){.resv = {1}});
    assert_has(LINE(tracee, -EINVAL, io_uring_setup, 1, BASE), "resv=\"\\x01\\x00");
    BEFORE(tracee, BASE, (struct flock){.l_pid = 5});
    assert_has(LINE(tracee, -EINVAL, fcntl, 3, F_OFD_SETLK, BASE), "l_pid=5}");
    BEFORE(tracee, OTHER,
           (struct iocb){.aio_lio_opcode = IOCB_CMD_FSYNC, .aio_nbytes = 1, .aio_reserved2 = 2});
    BEFORE(tracee, BASE, (uint64_t){OTHER});
    assert_has(LINE(tracee, -EINVAL, io_submit, 1, 1, BASE), "aio_nbytes=1, aio_reserved2=\"\\x02");
    assert_has(LINE(tracee, -EINVAL, prctl, PR_GET_SPECULATION_CTRL, 0, 0, 0, 1), ", arg5=0x1)");
}

static void a_refused_question_shows_as_it_was_asked(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (struct flock){.l_type = 9});
    AFTER(tracee, BASE, (struct flock){.l_type = F_UNLCK});
    assert_has(LINE(tracee, -EINVAL, fcntl, 3, F_GETLK, BASE), "{l_type=0x9 ");
    assert_has(LINE(tracee, 0, fcntl, 3, F_GETLK, BASE), "{l_type=F_UNLCK, ");
    BEFORE(tracee, BASE, (struct io_uring_params){.flags = IORING_SETUP_CQSIZE, .cq_entries = 3});
    AFTER(tracee, BASE, (struct io_uring_params){.sq_entries = 2, .cq_entries = 4});
    assert_has(LINE(tracee, -EINVAL, io_uring_setup, 8, BASE), "_idle=0, cq_entries=3}");
    assert_has(LINE(tracee, 3, io_uring_setup, 2, BASE), "sq_entries=2, cq_entries=4, ");
    BEFORE(tracee, BASE, (struct msghdr){.msg_iovlen = 1025});
    assert_has(LINE(tracee, -EMSGSIZE, recvmsg, 3, BASE), "msg_iovlen=1025}");
}

static void four_bytes_of_an_option_need_not_be_an_int(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, (uint32_t){50000U << 16 | 40000});
    assert_has(LINE(tracee, 0, setsockopt, 3, SOL_IP, 51, BASE, 4), "{low=40000, high=50000}");
    assert_has(LINE(tracee, 0, setsockopt, 3, SOL_SOCKET, SO_MARK, BASE, 4), "[3276840000]");
    BEFORE(tracee, BASE, (uint8_t[]){0, 0, 0, 2});
    assert_has(LINE(tracee, 0, setsockopt, 3, SOL_IP, IP_UNICAST_IF, BASE, 4), "[htonl(2)]");
    assert_has(LINE(tracee, 0, setsockopt, 3, SOL_IP, IP_MULTICAST_IF, BASE, 4), "\"0.0.0.2\"");
    assert_has(LINE(tracee, 0, setsockopt, 3, SOL_IP, IP_OPTIONS, BASE, 4), "\"\\0\\0\\0\\2\"");
}

static void a_socket_s_filter_is_counted_in_instructions_and_returns_no_action(void **state)
{
    struct synthetic *tracee = *state;

    AFTER(tracee, BASE,
          (struct sock_filter[]){
              BPF_STMT(BPF_LD | BPF_H | BPF_ABS, (uint32_t)SKF_AD_OFF + SKF_AD_CPU),
              BPF_JUMP(BPF_JMP | BPF_JEQ, 1, 0, 1), BPF_STMT(BPF_RET, 0x7fff0000)});
    BEFORE(tracee, OTHER, (int){8});
    AFTER(tracee, OTHER, (int){3});
    assert_has(LINE(tracee, 0, getsockopt, 3, SOL_SOCKET, SO_GET_FILTER, BASE, OTHER),
               "SO_GET_FILTER, [BPF_STMT(BPF_LD|BPF_H|BPF_ABS, SKF_AD_OFF|SKF_AD_CPU), "
               "BPF_JUMP(BPF_JMP|BPF_K|BPF_JEQ, 0x1, 0, 0x1), BPF_STMT(BPF_RET|BPF_K, "
               "0x7fff0000)], [8 => 3])");
}

static void a_recording_with_the_start_of_a_structure_shows_that(void **state)
{
    struct synthetic *tracee = *state;
    struct chunk_memory start = {{sizeof start + 8, CHUNK_MEMORY, PHASE_ENTRY, 0}, BASE};
    SCOPED_BUFFER chunks = {0};

    LINE(tracee, 0, rseq, BASE, 32);
    assert_has(synthetic_list_call(tracee, tracee->call, &chunks), "rseq(0x10000, 32, ");
    buffer_add(&chunks, &start, sizeof start);
    buffer_add(&chunks, (uint32_t[]){0, UINT32_MAX}, 8);
    assert_has(synthetic_list_call(tracee, tracee->call, &chunks),
               "({cpu_id_start=0, cpu_id=RSEQ_CPU_ID_UNINITIALIZED, ...}, 32, ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(an_index_or_interface_gets_no_path),
        SYNTHETIC_TEST(a_descriptor_is_no_process),
        SYNTHETIC_TEST(an_argument_has_the_width_that_the_kernel_takes),
        SYNTHETIC_TEST(a_structure_ends_at_its_stated_size),
        SYNTHETIC_TEST(bytes_after_the_known_members_show_unless_they_are_zero),
        SYNTHETIC_TEST(a_member_that_the_kernel_knows_is_no_tail),
        SYNTHETIC_TEST(a_member_that_must_be_zero_shows_if_it_is_not),
        SYNTHETIC_TEST(a_refused_question_shows_as_it_was_asked),
        SYNTHETIC_TEST(four_bytes_of_an_option_need_not_be_an_int),
        SYNTHETIC_TEST(a_socket_s_filter_is_counted_in_instructions_and_returns_no_action),
        SYNTHETIC_TEST(a_recording_with_the_start_of_a_structure_shows_that),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
