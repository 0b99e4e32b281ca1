/* The expected lines are strace's for the same calls. */
#include "synthetic.h"

#define CWD ((uint64_t)-100)

static void a_read_shows_only_the_bytes_that_came(void **state)
{
    AFTER(*state, BASE,
          "\0"
          "1\t\"\\\377x");
    assert_string_equal(LINE(*state, 6, read, 3, BASE, 100),
                        "read(3, \"\\0001\\t\\\"\\\\\\377\", 100)         = 6");
    assert_string_equal(
        LINE(*state, -EAGAIN, read, 3, BASE, 100),
        "read(3, 0x10000, 100)                   = -1 EAGAIN (Resource temporarily unavailable)");
}

static void data_is_cut_at_the_limit_but_a_path_is_not(void **state)
{
    struct synthetic *tracee = *state;

    tracee->options.string_limit = 2;
    BEFORE(tracee, BASE, "/etc/app.conf");
    assert_string_equal(LINE(tracee, 3, write, 1, BASE, 3),
                        "write(1, \"/e\"..., 3)                    = 3");
    assert_string_equal(
        LINE(tracee, 3, openat, CWD, BASE, 02000101, 0644),
        "openat(AT_FDCWD, \"/etc/app.conf\", O_WRONLY|O_CREAT|O_CLOEXEC, 0644) = 3");
}

static void garbage_beyond_an_arguments_width_is_ignored(void **state)
{
    assert_string_equal(LINE(*state, 0, flock, 0xdeadbeef00000003, 0xdeadbeef00000002),
                        "flock(3, LOCK_EX)                       = 0");
}

static void what_has_no_name_is_a_number(void **state)
{
    struct synthetic *tracee = *state;

    assert_string_equal(LINE(tracee, 0, dup3, 1, 0, 0x3),
                        "dup3(1, 0, 0x3 /* O_??? */)             = 0");
    assert_string_equal(LINE(tracee, 0, fcntl, 1, 2, 3),
                        "fcntl(1, F_SETFD, FD_CLOEXEC|0x2)       = 0");
    assert_string_equal(LINE(tracee, 0, ioctl, 1, 0xc010ffff, 1),
                        "ioctl(1, _IOC(_IOC_READ|_IOC_WRITE, 0xff, 0xff, 0x10), 0x1) = 0");
    tracee->call.number = 9999;
    assert_string_equal(synthetic_run(tracee), "syscall_0x270f(0x1, 0xc010ffff, 0x1, 0, 0, 0) = 0");
}

static void half_mapped_memory_gives_an_address_or_a_marked_cut(void **state)
{
    BEFORE(*state, LIMIT - 16, (uint64_t[]){LIMIT - 1, 2});
    assert_string_equal(LINE(*state, 0, writev, 1, LIMIT - 16, 2),
                        "writev(1, [{iov_base=0x10fff, iov_len=2}, ... /* 0x11000 */], 2) = 0");
}

static void an_address_is_as_long_as_both_its_lengths_allow(void **state)
{
    BEFORE(*state, BASE, (int32_t){128});
    AFTER(*state, BASE, (int32_t){16});
    AFTER(*state, BASE + 8, (uint8_t[]){2, 0, 0, 80, 127, 0, 0, 1});
    assert_string_equal(LINE(*state, 4, accept4, 3, BASE + 8, BASE, 02000000),
                        "accept4(3, {sa_family=AF_INET, sin_port=htons(80), "
                        "sin_addr=inet_addr(\"127.0.0.1\")}, [128 => 16], SOCK_CLOEXEC) = 4");
}

static void a_received_message_spreads_over_its_buffers(void **state)
{
    BEFORE(*state, BASE, (uint64_t[]){0, 0, BASE + 64, 2, BASE + 128, 64, 0});
    BEFORE(*state, BASE + 64, (uint64_t[]){BASE + 256, 2, BASE + 258, 9});
    AFTER(*state, BASE + 40, (uint64_t){24});
    AFTER(*state, BASE + 128, (uint32_t[]){20, 0, 1, 1, 5});
    AFTER(*state, BASE + 256, "abcdef");
    assert_string_equal(LINE(*state, 3, recvmsg, 3, BASE, 0),
                        "recvmsg(3, {msg_name=NULL, msg_namelen=0, msg_iov=[{iov_base=\"ab\", "
                        "iov_len=2}, {iov_base=\"c\", iov_len=9}], msg_iovlen=2, "
                        "msg_control=[{cmsg_len=20, cmsg_level=SOL_SOCKET, cmsg_type=SCM_RIGHTS, "
                        "cmsg_data=[5]}], msg_controllen=24, msg_flags=0}, 0) = 3");
}

static void a_command_decides_the_arguments_and_the_result(void **state)
{
    BEFORE(*state, BASE, (uint64_t[]){1, 2});
    AFTER(*state, BASE + 16, (uint16_t[]){24, 80});
    assert_string_equal(LINE(*state, 0, futex, BASE, 0x189, 0, BASE, 0, UINT32_MAX),
                        "futex(0x10000, FUTEX_WAIT_BITSET_PRIVATE|FUTEX_CLOCK_REALTIME, 0, "
                        "{tv_sec=1, tv_nsec=2}, FUTEX_BITSET_MATCH_ANY) = 0");
    assert_string_equal(
        LINE(*state, 0, ioctl, 1, 0x5413, BASE + 16),
        "ioctl(1, TIOCGWINSZ, {ws_row=24, ws_col=80, ws_xpixel=0, ws_ypixel=0}) = 0");
    assert_string_equal(
        LINE(*state, 0x8002, fcntl, 1, 3),
        "fcntl(1, F_GETFL)                       = 0x8002 (flags O_RDWR|O_LARGEFILE)");
}

static void exec_shows_its_environment_when_verbose(void **state)
{
    struct synthetic *tracee = *state;

    BEFORE(tracee, BASE, "ls\0A=1");
    BEFORE(tracee, BASE + 8, (uint64_t[]){BASE, 0, BASE + 3, 0});
    memset(tracee->memory[PHASE_EXIT], 0, MAPPED);
    assert_string_equal(LINE(tracee, 0, execve, BASE, BASE + 8, BASE + 24),
                        "execve(\"ls\", [\"ls\"], 0x10018 /* 1 var */) = 0");
    tracee->verbose = true;
    assert_string_equal(LINE(tracee, 0, execve, BASE, BASE + 8, BASE + 24),
                        "execve(\"ls\", [\"ls\"], [\"A=1\"])           = 0");
}

static void poll_finds_ready_descriptors_beyond_those_shown(void **state)
{
    struct synthetic *tracee = *state;

    tracee->options.string_limit = 1;
    BEFORE(tracee, BASE, (uint32_t[]){3, 1, 4, 1});
    AFTER(tracee, BASE + 14, (uint16_t){1});
    assert_string_equal(LINE(tracee, 1, poll, BASE, 2, 0),
                        "poll([{fd=3, events=POLLIN}, ...], 2, 0) = 1 ([{fd=4, revents=POLLIN}])");
}

static void i386_has_register_pairs_and_its_own_layouts(void **state)
{
    struct synthetic *tracee = *state;

    tracee->call.abi = ABI_I386;
    BEFORE(tracee, BASE + 8, (int32_t[]){-1, 2});
    AFTER(tracee, BASE, (uint64_t){0x100000002});
    assert_string_equal(LINE(tracee, 0, _llseek, 3, 1, 2, BASE, 0),
                        "_llseek(3, 4294967298, [4294967298], SEEK_SET) = 0");
    assert_string_equal(LINE(tracee, 0, pwrite64, 3, 0, 0, 2, 1),
                        "pwrite64(3, NULL, 0, 4294967298)        = 0");
    assert_string_equal(LINE(tracee, 0, nanosleep, BASE + 8, 0),
                        "nanosleep({tv_sec=-1, tv_nsec=2}, NULL) = 0");
}

static void a_subcall_is_shown_as_the_call_that_it_stands_for(void **state)
{
    struct synthetic *tracee = *state;

    tracee->call.abi = ABI_I386;
    BEFORE(tracee, BASE, (uint32_t[]){3, BASE + 16, 1, 0, 'x'});
    assert_string_equal(LINE(tracee, 1, socketcall, 9, BASE),
                        "send(3, \"x\", 1, 0)                      = 1");
    assert_string_equal(LINE(tracee, 0, socketcall, 9, 4),
                        "socketcall(SYS_SEND, 0x4)               = 0");
    LINE(tracee, 0, ipc, 1, 5, 6, 0, BASE);
    const struct event_call *call = (const void *)tracee->event.data;

    assert_string_equal(call_of_event(call)->name, "semop");
    assert_memory_equal(call->args, ((uint64_t[]){5, BASE, 6}), 3 * sizeof(uint64_t));
}

static void descriptors_show_their_files_on_request(void **state)
{
    struct synthetic *tracee = *state;

    tracee->options.paths = true;
    assert_string_equal(LINE(tracee, 3, dup2, 4, 3),
                        "dup2(4, 3</a\\76b>)                      = 3</a\\76b>");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SYNTHETIC_TEST(a_read_shows_only_the_bytes_that_came),
        SYNTHETIC_TEST(data_is_cut_at_the_limit_but_a_path_is_not),
        SYNTHETIC_TEST(garbage_beyond_an_arguments_width_is_ignored),
        SYNTHETIC_TEST(what_has_no_name_is_a_number),
        SYNTHETIC_TEST(half_mapped_memory_gives_an_address_or_a_marked_cut),
        SYNTHETIC_TEST(an_address_is_as_long_as_both_its_lengths_allow),
        SYNTHETIC_TEST(a_received_message_spreads_over_its_buffers),
        SYNTHETIC_TEST(a_command_decides_the_arguments_and_the_result),
        SYNTHETIC_TEST(exec_shows_its_environment_when_verbose),
        SYNTHETIC_TEST(poll_finds_ready_descriptors_beyond_those_shown),
        SYNTHETIC_TEST(i386_has_register_pairs_and_its_own_layouts),
        SYNTHETIC_TEST(a_subcall_is_shown_as_the_call_that_it_stands_for),
        SYNTHETIC_TEST(descriptors_show_their_files_on_request),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
